"""Runs a study's trials: hands groups to submitters, watches inclusion, posts the load, and keeps the log."""

import asyncio
import os
import time
from collections import deque
from contextlib import AsyncExitStack, aclosing
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from orchestrator.errors import InputError
from orchestrator.submission.clients import Client, ClientSettings, Outlook, open_client
from orchestrator.submission.rest import Rest, State
from orchestrator.submission.transfer import POLL
from orchestrator.submission.trials.crew import Member, crew
from orchestrator.submission.trials.folder import TrialFolder, fingerprint
from orchestrator.submission.trials.log import Log, Row
from orchestrator.submission.trials.settings import Embedded, Series, Site
from orchestrator.submission.trials.studies import Study, Trial
from orchestrator.words import Notify, Progress, counted, duration

_LOAD_BYTES = 64


async def run_trials(
    study: Study,
    series: Series,
    site: Site,
    out: Path,
    progress: Progress = lambda done, total: None,
    notify: Notify = lambda message: None,
) -> pl.DataFrame:
    """Make the trials that `out` lacks, and return all of them. Repeats may be added to finished ones."""
    folder = TrialFolder(out, _settings(study, series, site))
    async with crew(site) as members:
        outlooks = [await member.call("outlook") for member in members]
        _check_score(study, Log(out), outlooks)
        with folder:
            run = _Run(study, series, Log(out), progress)
            for caveat in dict.fromkeys(
                text for outlook in outlooks for text in study.caveats(outlook.terms)
            ):
                notify(caveat)
            notify(f"{run.forecast(outlooks)} To resume after a stop, add --out {out}")
            try:
                await run.complete(members)
            except ExceptionGroup as errors:
                raise _first(errors) from None
            finally:
                run.log.save()
            study.conclude(run.log)
            if run.load_rate is not None:
                folder.notes["load_reached"] = run.load_rate
                notify(f"The load came to {run.load_rate:.2f} blocks a second, of {series.load:g} asked for.")
    return run.log.table()


class _Run:
    def __init__(self, study: Study, series: Series, log: Log, progress: Progress) -> None:
        self._study, self._series, self.log, self._progress = study, series, log, progress
        for row in log.rows:
            study.observe(row)
        done = {row["trial"] for row in log.rows}
        groups = ([trial for trial in group if trial.trial not in done] for group in study.groups(series))
        self._groups = deque(filter(None, groups))
        self._total = len(done) + sum(map(len, self._groups))
        self._loaded = 0
        self.load_rate: float | None = None

    def forecast(self, outlooks: list[Outlook]) -> str:
        trials = [trial for group in self._groups for trial in group]
        alone = np.zeros(len(outlooks))  # seconds that each submitter would take for all
        for trial in trials:
            chunks, _ = self._study.decide(trial, outlooks[0].terms, self._rng(trial))
            alone += [outlook.seconds(chunks) for outlook in outlooks]
        seconds = 1 / (1 / alone).sum() if trials else 0
        return f"{counted(len(trials), 'trial')} to make, in about {duration(seconds)}."

    async def complete(self, members: list[Member]) -> None:
        if not self._groups:
            return
        async with AsyncExitStack() as stack:
            rests = [await stack.enter_async_context(aclosing(Rest(member.endpoint))) for member in members]
            loader = await stack.enter_async_context(
                open_client(members[0].endpoint, ClientSettings(workers=1))
            )
            score = (await loader.outlook()).info.score if self._series.load else 0
            async with asyncio.TaskGroup() as tasks:
                began, load = time.monotonic(), tasks.create_task(self._post_load(loader, score))
                await asyncio.wait(
                    [tasks.create_task(self._work(*pair)) for pair in zip(members, rests, strict=True)]
                )
                load.cancel()
            if self._series.load:
                self.load_rate = self._loaded / (time.monotonic() - began)

    async def _work(self, member: Member, rest: Rest) -> None:
        async with asyncio.TaskGroup() as watchers:
            while self._groups:
                for trial in self._groups.popleft():
                    terms = (await member.call("outlook")).terms
                    rng, began = self._rng(trial), time.perf_counter()
                    chunks, row = self._study.decide(trial, terms, rng)
                    row["decision_s"] = time.perf_counter() - began
                    ids, columns = await member.call("measure", chunks, terms.score)
                    accepted = time.monotonic()
                    row |= trial._asdict() | columns | {"blocks": len(chunks), "largest_block": max(chunks)}
                    row["nominal_hashes"] = terms.expected_hashes(chunks)
                    row |= self._study.observe(row)
                    self.log.add(row)
                    self._progress(len(self.log.rows), self._total)
                    if self._series.wait:
                        watchers.create_task(self._watch(rest, ids, row, accepted))

    async def _watch(self, rest: Rest, ids: list[bytes], row: Row, accepted: float) -> None:
        """Nothing is reattached, since that would add work to a later trial."""
        included = 0
        for block_id in reversed(ids):
            while (state := await rest.state(block_id)) is State.PENDING:
                if time.monotonic() - accepted > self._series.wait:
                    break
                await asyncio.sleep(POLL)
            included += state is State.INCLUDED
        row["included"] = included
        if included == len(ids):
            row["inclusion_s"] = row["latency_s"] + time.monotonic() - accepted
        self.log.amend(row)

    async def _post_load(self, client: Client, score: int) -> None:
        """Small blocks at Poisson times, mined on one thread here, as fast as that allows."""
        rng, due = np.random.default_rng(self._series.seed), time.monotonic()
        while self._series.load:
            due += rng.exponential(1 / self._series.load)
            await asyncio.sleep(due - time.monotonic())
            await client.post(os.urandom(_LOAD_BYTES), score)
            self._loaded += 1

    def _rng(self, trial: Trial) -> np.random.Generator:
        return np.random.default_rng([self._series.seed, trial.trial])


def _check_score(study: Study, log: Log, outlooks: list[Outlook]) -> None:
    """A node may have been set up anew at the same address, and means over two scores mean nothing."""
    before, now = {row["score"] for row in log.rows}, {outlook.info.score for outlook in outlooks}
    if before and not study.learns and not before <= now:
        raise InputError(
            f"{log.path} was made at score {min(before - now)}, and the node's is {min(now)}. "
            "Name a new folder"
        )


def _settings(study: Study, series: Series, site: Site) -> dict[str, Any]:
    if isinstance(site.nodes, Embedded):
        scenario = site.nodes.scenario
        where = site.nodes.settings.model_dump(include={"pow_score", "slots"}) | {
            "scenario": scenario.settings.model_dump(exclude_none=True),
            "scenario files": {name: fingerprint(content) for name, content in scenario.files.items()},
        }
    else:
        where = {"node": [endpoint.url for endpoint in site.nodes]}
    own = {"command": study.name} | study.settings()
    return own | series.model_dump(exclude={"repeats"}) | site.client.model_dump() | where


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
