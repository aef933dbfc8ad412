"""Averages of figures that may be missing."""

from collections.abc import Sequence


def mean(values: Sequence[float]) -> float | None:
    """The plain mean, or None of no values."""
    return sum(values) / len(values) if values else None
