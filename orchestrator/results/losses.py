"""Restates a run that lost actors as one in which their peers crashed for good."""

from dataclasses import replace

import numpy as np

from nodes.faults import Faults
from nodes.opinions import UNSEEN
from nodes.record import Record
from nodes.setup import NONE, Schedule, Setup
from nodes.tangle.blocks import Bodies
from orchestrator.results.testimony import Testimony

_PER_BLOCK = ("status", "liked", "decided_at", "overturned", "weights")


def with_losses_as_crashes(setup: Setup, testimonies: list[Testimony]) -> tuple[Setup, list[Record]]:
    """A record for each actor, over the transactions that exist for the survivors.

    A lost peer's transaction that no survivor saw may never have been issued. It is left out, and the
    others are numbered anew.
    """
    survivors = [testimony.record for testimony in testimonies if testimony.record]
    if len(survivors) == len(testimonies):
        return setup, survivors
    counts = [testimony.usage.peers for testimony in testimonies]
    lost = np.repeat([testimony.record is None for testimony in testimonies], counts)
    seen = np.any([(record.status != UNSEEN).any(axis=0) for record in survivors], axis=0)
    kept = seen | ~lost[setup.schedule.issuer]
    new_ids = np.append(np.where(kept, np.cumsum(kept) - 1, NONE), NONE).astype(np.int32)  # NONE stays NONE
    records = [
        _narrowed(testimony.record or _blank(survivors[0], count), kept, new_ids)
        for testimony, count in zip(testimonies, counts, strict=True)
    ]
    schedule = Schedule(*(column[kept] for column in setup.schedule))
    crash = Faults(np.zeros(1), np.full(1, np.inf), np.ones(1, np.bool_), lost[None])
    return replace(
        setup,
        schedule=schedule._replace(rival=new_ids[schedule.rival]),
        faults=Faults(*map(np.concatenate, zip(setup.faults, crash, strict=True))),
    ), records


def _arrays(record: Record) -> dict[str, np.ndarray]:
    return {name: getattr(record, name) for name in _PER_BLOCK if getattr(record, name) is not None}


def _blank(model: Record, peers: int) -> Record:
    blank = {name: np.zeros((peers, array.shape[1]), array.dtype) for name, array in _arrays(model).items()}
    return model._replace(standings=np.zeros_like(model.standings), **blank)  # type: ignore[arg-type]


def _narrowed(record: Record, kept: np.ndarray, new_ids: np.ndarray) -> Record:
    ids, parents, issued_at = (column[kept[record.stored.ids]] for column in record.stored)
    arrays = {name: array.compress(kept, axis=1) for name, array in _arrays(record).items()}
    return record._replace(stored=Bodies(new_ids[ids], new_ids[parents], issued_at), **arrays)  # type: ignore[arg-type]
