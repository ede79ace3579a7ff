"""The smallest value in each of many windows of one array."""

import numpy as np

from prcbook._utils.types import Array
from prcbook.choosing.ties import ranks
from prcbook.core.data.slicing import positions_by_code


class Windows:
    """The inclusive ranges `first[i]` to `last[i]`, none of them empty.

    Each is covered by two runs whose length is a power of two, and the minimum of every such run
    follows from those of half the length. So all windows together take n log n steps.

    >>> Windows(np.array([0, 2]), np.array([2, 3])).minima(np.array([3.0, 1.0, 4.0, 2.0]))
    array([1., 2.])
    """

    def __init__(self, first: Array, last: Array) -> None:
        self.first, self.last = first, last
        power = (np.frexp(last - first + 1)[1] - 1).astype(np.uint8)
        self._by_power = [
            (members, first[members], last[members] + 1 - (1 << exponent))
            for exponent, members in enumerate(positions_by_code(power))
        ]

    def minima(self, values: Array) -> Array:
        """The smallest value in each window."""
        found = np.empty(len(self.first))
        runs = values
        for exponent, (members, left, right) in enumerate(self._by_power):
            if exponent:
                half = 1 << (exponent - 1)
                runs = np.minimum(runs[:-half], runs[half:])
            found[members] = np.minimum(runs[left], runs[right])
        return found

    def last_places(self, values: Array, which: Array, minima: Array, slack: float) -> Array:
        """Where each of some windows last reaches its minimum, to within `slack`."""
        places = np.flatnonzero((values >= minima.min() - slack) & (values <= minima.max() + slack))
        levels = ranks(np.concatenate([values[places], minima]), slack) * len(values)
        keys = np.sort(levels[: len(places)] + places)
        wanted = levels[len(places) :] + self.last[which]
        found: Array = keys[np.searchsorted(keys, wanted, side="right") - 1] % len(values)
        return found
