"""Small statistics. What does not apply is None, never 0."""

import numpy as np

Metric = str | int | float | None


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def quantiles(values: np.ndarray, levels: list[float]) -> list[float | None]:
    """Interpolated as NumPy does by default. Reorders the values."""
    return np.quantile(values, levels, overwrite_input=True).tolist() if len(values) else [None] * len(levels)
