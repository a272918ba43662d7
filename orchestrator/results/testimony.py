"""What one host hands in at the end of a run."""

from typing import NamedTuple

import numpy as np

from nodes.record import Record


class Usage(NamedTuple):
    """A row of resources.csv. Of a lost actor, only the first four fields and the last are known."""

    host: str
    pid: int
    cores: float
    peers: int
    cpu_s: float | None = None
    load: float | None = None
    voting_cpu_s: float | None = None
    selecting_cpu_s: float | None = None
    selections: int | None = None  # blocks whose parents the selector chose
    peak_memory_mb: float | None = None
    mail_bytes: int | None = None  # sent to other actors
    max_lag_s: float | None = None  # the most that it fell behind the wall clock
    lost_s: float | None = None


class Silence(NamedTuple):
    """A time in which another actor's mail did not get through."""

    sender: int
    start: float
    end: float  # infinity if it lasted to the end


class Testimony(NamedTuple):
    record: Record | None  # None if the actor was lost
    traffic: np.ndarray  # per peer: messages and bytes sent
    usage: Usage
    silences: tuple[Silence, ...] = ()
