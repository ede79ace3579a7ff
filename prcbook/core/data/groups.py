"""Which rows belong together, such as those of one customer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row's group as a whole number from 0."""

    numbers: Array

    @cached_property
    def codes(self) -> Array:
        """The same groups, numbered without gaps."""
        if 8 * len(self.numbers) < self.numbers.max(initial=0):
            return np.unique(self.numbers, return_inverse=True)[1]
        present = np.bincount(self.numbers) > 0
        return self.numbers if present.all() else (present.cumsum() - 1)[self.numbers]

    @cached_property
    def count(self) -> int:
        return int(self.codes.max(initial=-1)) + 1


def running_in_group(codes: Array, *values: Array) -> list[Array]:
    """For each row, the sum over it and the earlier rows of its group.

    >>> running_in_group(np.array([1, 0, 1]), np.array([1, 2, 4]))
    [array([1, 2, 5])]
    """
    order = np.argsort(codes.astype(np.int64) * len(codes) + np.arange(len(codes)))
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    lengths, found = np.diff(starts, append=len(codes)), []
    for each in values:
        ordered = each[order]
        sums = ordered.cumsum()
        sums -= np.repeat(sums[starts] - ordered[starts], lengths)
        ordered[order] = sums
        found.append(ordered)
    return found
