"""Figures as a report words them."""

from orchestrator.words import number, percent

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


def quantity(metric: str, value: float | None) -> str:
    if is_share(metric):
        return percent(value)
    return number(value) + (" s" if metric.endswith("_s") and value is not None else "")


def estimate(metric: str, value: float | None, low: float | None, high: float | None) -> str:
    interval = "" if low is None else f" ({quantity(metric, low)} to {quantity(metric, high)})"
    return quantity(metric, value) + interval
