"""Telling the user how things stand."""

from collections.abc import Callable, Sequence
from typing import Any

NOTHING = "\N{EN DASH}"

Progress = Callable[[int, int], None]  # how many are done, and in all
Notify = Callable[[str], None]


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def number(value: float | None) -> str:
    """Three significant digits, or all those before the point."""
    if value is None:
        return NOTHING
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace(
        "-", "\N{MINUS SIGN}", value < 0
    )


def percent(share: float | None) -> str:
    """100% means all, and 0% none."""
    if share is None:
        return NOTHING
    return ">99.9%" if 0.999 < share < 1 else "<0.01%" if 0 < share < 0.0001 else f"{number(share * 100)}%"


def listed(items: Sequence[Any], most: int = 8) -> str:
    words = [*map(str, items[:most]), *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
