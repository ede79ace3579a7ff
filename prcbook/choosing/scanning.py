"""Scan the allowed cuts of a long ranking in blocks, to bound memory."""

from collections.abc import Callable, Iterator

import numpy as np

from prcbook._utils.chunking import blocks
from prcbook._utils.types import Array

# A value at each of some ascending positions.
AtCuts = Callable[[Array], Array]


def positions(allowed: Array, pieces: list[slice] | None = None) -> Iterator[Array]:
    """The allowed positions of each block that has any."""
    found = (rows.start + np.flatnonzero(allowed[rows]) for rows in pieces or blocks(len(allowed)))
    return (some for some in found if len(some))


def last_allowed(allowed: Array) -> int:
    return len(allowed) - 1 - int(allowed[::-1].argmax())


def winner(allowed: Array, best: Callable[[Array], int], pieces: list[slice] | None = None) -> int:
    """The best allowed position, where `best` gives the index of the best among some.

    >>> winner(np.array([True, False, True]), lambda some: (some % 2 + some).argmax())
    2
    """
    winners = np.array([some[best(some)] for some in positions(allowed, pieces)])
    return int(winners[best(winners)])


def spread_over(allowed: Array, mass: AtCuts, most: int) -> tuple[Array, float]:
    """About `most` allowed positions, evenly spaced in cumulative mass, and that spacing."""
    if np.count_nonzero(allowed) <= most:
        return np.flatnonzero(allowed), 0.0
    low, high = mass(np.array([allowed.argmax(), last_allowed(allowed)]))
    marks, step = np.linspace(low, high, most, retstep=True)
    chosen = []
    for some in positions(allowed):
        reached = mass(some)
        passed = np.searchsorted(marks, reached[-1], side="right")
        places, marks = np.searchsorted(reached, marks[:passed]), marks[passed:]
        chosen.append(some[places[np.diff(places, prepend=-1) > 0]])
    return np.concatenate(chosen), float(step)
