"""Whether stored data agree with the same data worked out again, perhaps on another kind of processor."""

import math


def close(old: object, new: object) -> bool:
    """Whether `new` holds all that `old` does, up to rounding. Its mappings may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(close(value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(close, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-7)
    return old == new


def same(old: object, new: object) -> bool:
    """Whether the two are equal up to rounding."""
    return old == new or (close(old, new) and close(new, old))


def without_intervals(data: object) -> object:
    """Stored data with only the mean of each estimate, since a later version may draw its interval better."""
    if isinstance(data, dict):
        is_estimate = data.keys() == {"mean", "low", "high"}
        return {key: without_intervals(value) for key, value in data.items() if key == "mean" or not is_estimate}
    return [*map(without_intervals, data)] if isinstance(data, list) else data
