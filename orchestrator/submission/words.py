"""Telling the user how things stand."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # how many are done, and in all
Notify = Callable[[str], None]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
