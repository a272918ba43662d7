"""Training a policy on measurements, and tuning how."""

import itertools
import os
import time
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import polars as pl
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from orchestrator.errors import InputError
from orchestrator.results.files import write_csv
from orchestrator.submission.abs_td3.offline import Training
from orchestrator.submission.abs_td3.settings import Hyper, hyper_with
from orchestrator.submission.abs_td3.trained import Trained
from orchestrator.submission.measurements import FORMAT, Measurements, read_measurements
from orchestrator.submission.trials.folder import TrialFolder, fingerprint
from orchestrator.words import Notify, Progress, counted, duration

_PROBE = 100  # episodes that are timed for a forecast
_REPORTS = 10  # to the pruner, in a whole training
_SEARCHED: dict[str, optuna.distributions.BaseDistribution] = {
    "actor_rate": optuna.distributions.FloatDistribution(1e-5, 1e-2, log=True),
    "critic_rate": optuna.distributions.FloatDistribution(1e-5, 1e-2, log=True),
    "capacity": optuna.distributions.CategoricalDistribution([2000, 5000, 20_000]),
    "batch": optuna.distributions.CategoricalDistribution([32, 64, 128, 256]),
    "policy_delay": optuna.distributions.IntDistribution(1, 4),
    "retrieved": optuna.distributions.IntDistribution(1, 32),
    "embedding": optuna.distributions.CategoricalDistribution([8, 16, 32, 64]),
}


def train(
    data: Path,
    out: Path,
    changes: Mapping[str, Any] | None = None,
    seed: int = 1,
    progress: Progress = lambda done, total: None,
    notify: Notify = lambda message: None,
) -> Trained:
    """Write `policy.npz` and `training.csv`. The same data and seed give the same policy."""
    measurements, hyper = read_measurements(data), hyper_with(changes or {})
    if hyper.episodes < (least := hyper.batch + hyper.policy_delay - 1):
        raise InputError(f"--hyper episodes: the actor would never learn. Allowed: {least} or more")
    with TrialFolder(out, _settings("train", data, hyper, seed)):
        notify(f"{counted(hyper.episodes, 'episode')}, in about {duration(_seconds(measurements, hyper))}.")
        training, episodes = Training(measurements, hyper, seed), []
        for episode in training.episodes():
            episodes.append({"format": FORMAT} | episode._asdict())
            progress(episode.episode, hyper.episodes)
        write_csv(out / "training.csv", pl.DataFrame(episodes, infer_schema_length=None))
        policy = training.policy()
        policy.save(out / "policy.npz")
    return policy


def tune(
    data: Path,
    out: Path,
    changes: Mapping[str, Any] | None = None,
    seed: int = 1,
    candidates: int = 100,
    progress: Progress = lambda done, total: None,
    notify: Notify = lambda message: None,
) -> dict[str, Any]:
    """A random search with Hyperband's pruning, over what `changes` leaves open. Returns the best."""
    if candidates < 1:
        raise InputError(f"--candidates: {candidates} is not allowed. Allowed: a whole number from 1")
    measurements, changes = read_measurements(data), dict(changes or {})
    base = hyper_with(changes)
    searched = {name: values for name, values in _SEARCHED.items() if name not in changes}
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with TrialFolder(out, _settings("tune", data, base, seed) | {"searched": list(searched)}):
        study = optuna.create_study(
            study_name="abs-td3",
            storage=_storage(out / "optuna.log"),
            direction="maximize",
            pruner=optuna.pruners.HyperbandPruner(max(base.episodes // 5, 1), base.episodes),
            load_if_exists=True,
        )
        made = len(_ended(study))
        most = duration(max(candidates - made, 0) * _seconds(measurements, base))
        notify(
            f"{counted(max(candidates - made, 0), 'candidate')} to try, in about {most}, less what is pruned."
        )
        for done in range(made + 1, candidates + 1):
            # Seeded for each candidate, or a resumed search would draw the first ones again.
            study.sampler = optuna.samplers.RandomSampler(
                int(np.random.default_rng([seed, done]).integers(2**32))
            )
            candidate = study.ask(searched)
            training = Training(measurements, hyper_with(candidate.params, base), seed + done)
            _judge(study, candidate, training, base.episodes)
            write_csv(out / "tuning.csv", _table(study))
            progress(done, candidates)
        write_csv(out / "tuning.csv", _table(study))  # A kill may have come just before the last one's.
    return changes | study.best_params


def _storage(path: Path) -> JournalStorage:
    """Optuna cannot read past a line that was cut short, and waits out the lock of a killed process."""
    path.touch()
    os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
    path.with_name(f"{path.name}.lock").unlink(missing_ok=True)
    return JournalStorage(JournalFileBackend(str(path)))


def _judge(study: optuna.Study, candidate: optuna.Trial, training: Training, episodes: int) -> None:
    """By its mean reward over the latest tenth of a whole training."""
    window = max(episodes // _REPORTS, 1)
    rewards: deque[float] = deque(maxlen=window)
    for episode in training.episodes():
        rewards.append(episode.reward)
        if episode.episode % window == 0 or episode.episode == episodes:
            candidate.report(float(np.mean(rewards)), episode.episode)
            if episode.episode < episodes and candidate.should_prune():
                study.tell(candidate, state=TrialState.PRUNED)
                return
    study.tell(candidate, float(np.mean(rewards)))


def _ended(study: optuna.Study) -> list[optuna.trial.FrozenTrial]:
    return study.get_trials(states=(TrialState.COMPLETE, TrialState.PRUNED))


def _table(study: optuna.Study) -> pl.DataFrame:
    return pl.DataFrame(
        {"format": FORMAT, "candidate": number, "pruned": trial.state == TrialState.PRUNED}
        | {"episodes": trial.last_step, "reward": trial.value}
        | trial.params
        for number, trial in enumerate(_ended(study), 1)
    )


def _seconds(measurements: Measurements, hyper: Hyper) -> float:
    episodes = Training(measurements, hyper, 0).episodes()
    deque(itertools.islice(episodes, hyper.batch + hyper.policy_delay), 0)  # until updates are under way
    began = time.perf_counter()
    deque(itertools.islice(episodes, _PROBE), 0)
    return (time.perf_counter() - began) / _PROBE * hyper.episodes


def _settings(command: str, data: Path, hyper: Hyper, seed: int) -> dict[str, Any]:
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed: {seed} is not allowed. Allowed: a whole number from 0, under 2**32")
    return {"command": command, "data": fingerprint(data.read_bytes()), "seed": seed} | hyper.model_dump()
