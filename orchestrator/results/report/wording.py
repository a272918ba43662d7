"""Figures as a report words them."""

from collections.abc import Sequence
from typing import Any

NOTHING = "\N{EN DASH}"

DAG_METRICS = {
    "tips_mean": "Mean tips",
    "orphan_rate": "Orphans",
    "embedded_rate": "Embedded",
    "lazy_rate": "Approvals of lazy blocks",
    "wait_p50_s": "Median wait for approval",
    "wait_p99_s": "99th percentile of the wait",
    "attacker_approval_rate": "Approvals of attackers' blocks",
}
METRICS = {
    "forked_rate": "Runs that forked",
    "stalled_rate": "Runs that stalled",
    "agreement": "Agreement",
    "confirmed_rate": "Valid transactions confirmed",
    "undecided_rate": "Undecided",
    "forks": "Forks",
    "split_verdicts": "Split verdicts",
    "invalid_confirmed": "Invalid transactions confirmed",
    "unsettled_conflicts": "Unsettled conflicts",
    "voided_conflicts": "Voided conflicts",
    "rounds": "Voting rounds",
    "confirm_p50_s": "Median confirmation",
    "confirm_p99_s": "99th percentile of confirmation",
    "health": "Health",
    "reversals": "Reversals",
    "conflict_p50_s": "Median time to settle a conflict",
    **DAG_METRICS,
    "attackers": "Attackers",
    "latency_s": "Latency",
    "cpu_s": "CPU time",
    "cpu_utilisation": "CPU utilisation",
    "hashes": "Hashes tried",
    "expected_hashes": "Expected hashes",
    "inclusion_s": "Time to inclusion",
}


def title(metric: str) -> str:
    return METRICS.get(metric, metric)


def axis_title(metric: str) -> str:
    return title(metric) + (" (s)" if metric.endswith("_s") else "")


def is_share(metric: str) -> bool:
    return metric.endswith(("_rate", "agreement", "utilisation", "saving"))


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


def quantity(metric: str, value: float | None) -> str:
    if is_share(metric):
        return percent(value)
    return number(value) + (" s" if metric.endswith("_s") and value is not None else "")


def estimate(metric: str, value: float | None, low: float | None, high: float | None) -> str:
    interval = "" if low is None else f" ({quantity(metric, low)} to {quantity(metric, high)})"
    return quantity(metric, value) + interval


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[Any], most: int = 8) -> str:
    words = [*map(str, items[:most]), *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
