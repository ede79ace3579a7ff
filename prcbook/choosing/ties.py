"""Compare floating-point sums within a relative tolerance, and break ties."""

from typing import Any

import numpy as np

from prcbook._utils.types import Array

# Two figures this close, relative to their size, are the same figure summed in another order.
TOLERANCE = 1e-12


def reaches(part: Any, whole: Any, target: float) -> Any:
    """Whether `part / whole` is defined and at least the target."""
    return (whole > 0) & (part >= (target - TOLERANCE) * whole)


def best_of(objective_value: Array, errors: Array) -> int:
    """The position of the best objective value; ties go to fewer errors, then to the first.

    An undefined value loses to any other.

    >>> best_of(np.array([np.nan, 0.3, 0.1 + 0.2, 0.3]), np.array([0, 2, 2, 1]))
    3
    """
    objective_value = np.where(np.isnan(objective_value), -np.inf, objective_value)
    tied = np.flatnonzero(near_top(objective_value))
    return int(tied[near_top(-errors[tied]).argmax()])


def near_top(values: Array) -> Array:
    """Which values tie with the largest."""
    top = values.max()
    tied: Array = (
        values >= top - TOLERANCE * (abs(top) + 1e-3) if np.isfinite(top) else values == top
    )
    return tied


def ranks(values: Array, slack: float) -> Array:
    """Whole numbers in the order of the values, equal for values within `slack` of each other."""
    order = np.argsort(values)
    ranked = np.zeros(len(values), np.int64)
    ranked[order[1:]] = np.cumsum(np.diff(values[order]) > slack)
    return ranked
