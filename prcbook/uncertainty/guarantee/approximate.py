"""The guarantee for groups and strata: each cut is tested on its effective counts.

No proof covers this. docs/sampling.md says how often it misses in simulations.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.uncertainty.guarantee import sequential, weighted

# The share of the risk that the tests spend. The rest is a margin for the estimated design effects.
_SPENT = 0.7
_MOST_TESTS = 4000


@dataclass(frozen=True, eq=False)
class RankedRows:
    """The rows behind a tally. `read` gives their positions, scores, and which are positives.

    `index` is the class that they are ranked for, or None for right against wrong answers.
    """

    predictions: Predictions
    read: Callable[[RowPredictions], tuple[Array, Array, Array]]
    index: int | None = None
    _known: dict[str, tuple[Array, Array]] = field(default_factory=dict, init=False)

    @classmethod
    def of_class(cls, predictions: Predictions, index: int) -> "RankedRows":
        """One class against the rest, by its score."""

        def read(rows: RowPredictions) -> tuple[Array, Array, Array]:
            return np.arange(len(rows.truth)), rows.class_scores(index), rows.truth == index

        return cls(predictions, read, index)

    @classmethod
    def of_answers(cls, predictions: Predictions, classes: list[int] | None = None) -> "RankedRows":
        """Right against wrong answers by top score: all, or those of some predicted classes."""

        def read(rows: RowPredictions) -> tuple[Array, Array, Array]:
            own = np.flatnonzero(np.isin(rows.decided, classes or range(len(rows.labels))))
            return own, rows.top_scores(own), rows.decided[own] == rows.truth[own]

        return cls(predictions, read)

    @cached_property
    def side_weights(self) -> tuple[float, float] | None:
        """The weight of every positive and of every negative, if there is one for each."""
        sampling = sampling_of(self.predictions)
        weights = sampling.class_weights() if sampling.is_weighted else None
        if weights is None:
            return None
        if self.index is not None:
            return float(weights[self.index]), float(weights[1 - self.index])
        return (float(weights[0]),) * 2 if np.allclose(weights, weights[0], atol=0) else None

    @cached_property
    def as_sampled(self) -> "RankedRows":
        """The same rows, each counted once."""
        rows = self.predictions.need_rows("A guarantee")
        assert rows.sample_weight is not None
        counts = (rows.sample_weight > 0) * (1 if rows.counts is None else rows.counts)
        return replace(self, predictions=replace(rows, sample_weight=None, counts=counts))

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
        if sampling.is_independent and sampling.is_weighted:
            order = np.argsort(scores)[:: -1 if among in ("flagged", "negatives") else 1]
            return self._running_weights(among, rows[order], positive[order])
        if among in ("positives", "negatives"):
            own = positive == (among == "positives")
            rows, scores = rows[own], scores[own]
        order = np.argsort(scores)[:: -1 if among in ("flagged", "negatives") else 1]
        is_wrong = {"flagged": ~positive, "cleared": positive}.get(among)
        return sampling.running_effects(rows[order], None if is_wrong is None else is_wrong[order])

    def _running_weights(self, among: str, rows: Array, positive: Array) -> tuple[Array, Array]:
        """The same for weighted rows in order, where a design effect is one item's weight."""
        sample, strata = self.predictions.need_rows(), sampling_of(self.predictions).strata
        assert sample.sample_weight is not None
        assert sample.weights is not None
        each, mass = sample.sample_weight[rows], sample.weights[rows]
        is_wrong = positive == (among in ("cleared", "positives"))
        # The heaviest row that could have been a mistake before each cut.
        heaviest = np.full(len(rows), float(sample.sample_weight.max()))
        if strata is not None and strata.by_score:
            heaviest = np.maximum.accumulate(each)
        elif strata is not None and strata.by_class and self.index is not None and is_wrong.any():
            heaviest[:] = each[is_wrong].max()

        def running(mask: Array) -> Array:
            return np.pad(np.cumsum([mass * mask, mass * each * mask], axis=1), ((0, 0), (1, 0)))

        wrong = running(is_wrong)
        if among in ("flagged", "cleared"):
            right, heaviest = running(~is_wrong), np.r_[heaviest[:1], heaviest]
            sizes = right[0] + wrong[0]
        else:
            # A cut that misses k of these items may miss any row before the next one.
            ends = np.r_[np.flatnonzero(is_wrong), len(rows)]
            wrong, heaviest = wrong[:, ends], heaviest[ends.clip(max=len(rows) - 1)]
            right, sizes = wrong[:, -1:] - wrong, wrong[0]
        return sizes * (1 + 1e-9), weighted.item_weights(right, wrong, heaviest.clip(min=1e-100))


def proven_precise(
    right: Array, wrong: Array, effects: Array, level: float, risk: float, effort: float = 1.0
) -> Array:
    """As `sequential.proven_precise`, with each cut's counts divided by its design effect."""
    return sequential.passes_anywhere(
        right / effects, wrong / effects, level, _SPENT * risk, effort
    )


def most_misses(
    total: float, effects: Callable[[Array], Array], level: float, risk: float, whole: bool = True
) -> float:
    """As `sequential.most_misses`, given the design effect at each number of misses.

    Those are `whole` numbers, unless they are sums of weights.
    """
    from scipy.special import betainc

    most = (1 - level) * total
    misses = np.linspace(0, math.floor(most) if whole else most, _MOST_TESTS)
    misses = np.unique(misses.round()) if whole else misses
    own = effects(misses)
    passed = betainc((total - misses) / own, misses / own + 1, level) <= _SPENT * risk
    # Testing in a fixed order, and stopping at the first failure, spends the risk only once.
    return float(misses[np.logical_and.accumulate(passed)].max(initial=-1))
