"""The guarantee for rows that are not independent: each cut is tested on its effective counts.

No proof covers this. docs/sampling.md says how often it misses in simulations.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.uncertainty.guarantee import sequential

# The share of the risk that the tests spend. The rest is a margin for the estimated design effects.
_SPENT = 0.7
_MOST_TESTS = 4000


@dataclass(frozen=True, eq=False)
class RankedRows:
    """The rows behind a tally. `read` gives their positions, scores, and which are positives."""

    predictions: Predictions
    read: Callable[[RowPredictions], tuple[Array, Array, Array]]
    _known: dict[str, tuple[Array, Array]] = field(default_factory=dict)

    @classmethod
    def of_class(cls, predictions: Predictions, index: int) -> "RankedRows":
        """One class against the rest, by its score."""

        def read(rows: RowPredictions) -> tuple[Array, Array, Array]:
            return np.arange(len(rows.truth)), rows.class_scores(index), rows.truth == index

        return cls(predictions, read)

    @classmethod
    def of_answers(cls, predictions: Predictions, classes: list[int] | None = None) -> "RankedRows":
        """Right against wrong answers by top score: all, or those of some predicted classes."""

        def read(rows: RowPredictions) -> tuple[Array, Array, Array]:
            own = np.flatnonzero(np.isin(rows.decided, classes or range(len(rows.labels))))
            return own, rows.top_scores(own), rows.decided[own] == rows.truth[own]

        return cls(predictions, read)

    def design_effects(self, among: str, items: Array) -> Array:
        """That of a share of the items in `among`, at the cuts given by a number of `items`.

        Those count what is "flagged" or "cleared", or the "positives" or "negatives" missed.
        """
        if among not in self._known:
            self._known[among] = self._running(among)
        sizes, effects = self._known[among]
        return np.asarray(effects[np.searchsorted(sizes, items).clip(max=len(sizes) - 1)])

    def _running(self, among: str) -> tuple[Array, Array]:
        sampling = sampling_of(self.predictions)
        rows, scores, positive = self.read(self.predictions.need_rows("A guarantee"))
        if among in ("positives", "negatives"):
            own = positive == (among == "positives")
            rows, scores = rows[own], scores[own]
        order = np.argsort(scores)[:: -1 if among in ("flagged", "negatives") else 1]
        is_wrong = {"flagged": ~positive, "cleared": positive}.get(among)
        return sampling.running_effects(rows[order], None if is_wrong is None else is_wrong[order])


def proven_precise(
    right: Array, wrong: Array, effects: Array, level: float, risk: float, effort: float = 1.0
) -> Array:
    """As `sequential.proven_precise`, with each cut's counts divided by its design effect."""
    return sequential.passes_anywhere(
        right / effects, wrong / effects, level, _SPENT * risk, effort
    )


def most_misses(
    total: float, effects: Callable[[Array], Array], level: float, risk: float
) -> float:
    """As `sequential.most_misses`, given the design effect at each number of misses."""
    from scipy.special import betainc

    most = math.floor((1 - level) * total)
    misses = np.unique(np.linspace(0, most, _MOST_TESTS).round())
    own = effects(misses)
    passed = betainc((total - misses) / own, misses / own + 1, level) <= _SPENT * risk
    # Testing in a fixed order, and stopping at the first failure, spends the risk only once.
    return float(misses[np.logical_and.accumulate(passed)].max(initial=-1))
