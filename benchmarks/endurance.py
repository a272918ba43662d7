"""Twenty minutes under the wall clock, on two actors: whether later rounds cost more than earlier ones."""

import itertools
from collections.abc import Iterator

import psutil

import orchestrator
from benchmarks.study import Figure, publish_figures

ROUNDS, PART = 1200, 240
SCENARIO = {
    "clock": "wall",
    "network": {"peers": 100, "jitter": 0.02, "loss": 0.01},
    "workload": {"transactions": 20 * ROUNDS, "rate": 20.0, "invalid": 100},
    "attacks": [{"strategy": "berserk-split", "share": 0.2}],
}


def endurance() -> Iterator[Figure]:
    used: dict[int, tuple[float, int]] = {}  # by part: the actors' CPU seconds and memory at its start

    def note(rounds: int, _: int) -> None:
        if rounds and rounds // PART not in used:
            family = psutil.Process().children(recursive=True)
            actors = [member for member in family if "HostActor" in member.name()]
            cpu = sum(sum(actor.cpu_times()[:2]) for actor in actors)
            used[rounds // PART] = cpu, sum(actor.memory_info().rss for actor in actors)

    results = orchestrator.run(SCENARIO, actors=2, progress=note)
    assert results.verdict == "pass"
    waits = results.transactions.select("issued_s", "last_confirmed_s").drop_nulls()
    for part, ((before, _), (after, memory)) in enumerate(itertools.pairwise(used.values())):
        rounds, own = f"rounds to {(part + 1) * PART:,}", waits.filter(waits["issued_s"] // PART == part)
        yield rounds, 1000 * (after - before) / PART, "ms of CPU each"
        yield rounds, memory / 1e6, "MB"
        yield rounds, sum(own["last_confirmed_s"] - own["issued_s"]) / len(own), "s to confirm"
    yield "the most that an actor fell behind", max(results.resources["max_lag_s"]), "s"


if __name__ == "__main__":
    publish_figures("speed", endurance)
