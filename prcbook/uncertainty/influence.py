"""The variance of an area from each item's influence on it. For ROC AUC this is DeLong's method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions, known_in
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.sampling import EVERY_ROW, sampling_of
from prcbook.core.metrics.query import Query
from prcbook.core.tally.confusion import add_up
from prcbook.core.tally.counts import divide
from prcbook.core.tally.tally import Tally
from prcbook.uncertainty.effective_size import class_column, squared_weights, tally_behind

# Past this many scores, how the classes' areas move together is measured on a sample of rows.
MOST_SCORES = 2_000_000
_FEWEST_ROWS = 2_000

# An area of one model, and the sign that it has in a sum.
Signed = tuple[int, AnyPredictions, Query]


@dataclass(frozen=True, eq=False)
class Influence:
    """How a figure moves with the weight of a positive or a negative at each step of a tally.

    The area that `query` names makes up a `share` of the figure, and a positive adds `pull`.
    """

    predictions: AnyPredictions
    query: Query
    share: float = 1.0
    pull: float = 0.0

    @property
    def classes(self) -> Sequence[int]:
        index = self.query.index
        return range(len(self.predictions.labels)) if index is None else [index]

    def on(self, scores: Array, positive: Array) -> Array:
        """The influence of some items."""

        def part(rows: slice) -> Array:
            steps = self._tally.places(scores[rows]).clip(max=len(self._tally) - 1)
            return np.where(positive[rows], *self._at(steps))

        return by_blocks(part, len(scores))

    def on_rows(self, index: int, rows: Array | slice) -> Array:
        """The influence of some rows through one class. One whose label is unknown has none."""
        moves = self.on(*class_column(self.predictions.need_rows(), index, rows))
        known = known_in(self.predictions, index)
        return moves if known is None else np.where(known[rows], moves, 0.0)

    @cached_property
    def variance(self) -> float:
        def of_steps(rows: slice) -> list[float]:
            (found, alarms), (up, down) = self._tally.gains(rows), self._at(np.r_[rows])
            return [(found * up**2 + alarms * down**2).sum()]

        if not sampling_of(self.predictions).is_weighted:
            return float(by_blocks(of_steps, len(self._tally)).sum())
        items = squared_weights(self.predictions, self.query)
        return float(sum(self.on(scores, own) ** 2 @ squares for scores, own, squares in items))

    @cached_property
    def _tally(self) -> Tally:
        return tally_behind(self.predictions, self.query)

    def _at(self, steps: Array) -> tuple[Array, Array]:
        tally = self._tally
        tp, fp = tally.tp[steps], tally.fp[steps]
        positives, negatives = tally.positives, tally.negatives
        if self.query.metric.interval == "delong":
            tp_before, fp_before = tally.at(steps)
            up = (1 - (fp_before + fp) / 2 / negatives - tally.roc_auc) / positives
            down = ((tp_before + tp) / 2 / positives - tally.roc_auc) / negatives
            up, down = up * self._bessel[0], down * self._bessel[1]
        else:
            later_tp, later_fp = self._later[:, steps]
            up = (tp / (tp + fp) - tally.average_precision + later_fp) / positives
            down = -later_tp / positives
        return self.share * up + self.pull, self.share * down

    @cached_property
    def _later(self) -> Array:
        """From each step on, how the positives' precisions move with a negative and a positive."""
        tally = self._tally
        kept = tally.tp + tally.fp
        terms = np.stack([tally.tp, tally.fp], dtype=np.float64)
        terms /= kept
        terms *= tally.gains()[0] / kept
        for upwards in terms[:, ::-1]:
            np.cumsum(upwards, out=upwards)
        return terms

    @cached_property
    def _bessel(self) -> Array:
        """For positives and negatives, the factor that gives a variance DeLong's divisor, n - 1."""
        sums = squares = np.array([self._tally.positives, self._tally.negatives])
        if sampling_of(self.predictions).is_weighted:
            items = squared_weights(self.predictions, self.query)
            squares = np.sum([np.bincount(~own, weights, 2) for _, own, weights in items], axis=0)
        one_item = squares / sums**2
        return np.asarray(1 / np.sqrt(1 - one_item * (one_item <= 0.5)))


def area_variance(predictions: AnyPredictions, query: Query) -> float:
    """The variance of ROC AUC or average precision, for one class or an average."""
    if query.average == "ovo":
        return sampling_of(predictions).variance(_one_against_one(predictions))
    if query.index is not None:
        return Influence(predictions, query).variance
    if not predictions.has_rows:
        # Tallies do not say how classes move together, so assume the worst: in step.
        parts = _influences(predictions, query)
        return float(sum(np.sqrt(part.variance * len(part.classes)) for part in parts) ** 2)
    return _joint_variance([(1, predictions, query)])


def gap_variance(
    first: tuple[AnyPredictions, Query], second: tuple[AnyPredictions, Query]
) -> float:
    """The variance of the difference between two models' areas on the same rows."""
    if first[1].average == "ovo":
        gaps = _one_against_one(second[0]) - _one_against_one(first[0])
        return sampling_of(first[0]).variance(gaps)
    return _joint_variance([(-1, *first), (1, *second)])


def _influences(predictions: AnyPredictions, query: Query) -> Iterator[Influence]:
    """The areas that a figure is made of, one at a time, since each holds on to a tally."""
    if query.average in (None, "micro"):
        yield Influence(predictions, query)
        return
    predictions.rank_classes()
    areas = np.array([query.metric.compute(one) for one in predictions.class_areas])
    weighted = query.average == "weighted"
    sizes = ~np.isnan(areas) * (predictions.support if weighted else 1)
    shares = sizes / sizes.sum()
    # In a weighted mean, an item also adds to the weight of its own class.
    pulls = (areas - np.nansum(areas * shares)) / sizes.sum() * weighted
    for k in map(int, np.flatnonzero(shares)):
        yield Influence(predictions, replace(query, index=k, average=None), shares[k], pulls[k])


def of_rows(models: Sequence[Signed]) -> tuple[Array, Array | slice]:
    """The influence of all rows, or of a sample of them, on a signed sum of areas."""
    if models[0][2].average == "ovo":
        return np.sum([sign * _one_against_one(one) for sign, one, _ in models], axis=0), EVERY_ROW
    rows = _rows_to_measure(*models[0][1:])
    moves = (
        sign * part.on_rows(index, rows)
        for sign, predictions, query in models
        for part in _influences(predictions, query)
        for index in part.classes
    )
    return np.asarray(sum(moves)), rows


def _rows_to_measure(predictions: AnyPredictions, query: Query) -> Array | slice:
    columns = len(predictions.labels) if query.index is None else 1
    most = max(MOST_SCORES // columns, _FEWEST_ROWS)
    if columns > 1 and len(predictions.need_rows().truth) > most:
        return sampling_of(predictions).some_rows(most)
    return EVERY_ROW


def _joint_variance(models: Sequence[Signed]) -> float:
    """The variance of a signed sum of areas that share their rows."""
    shared, rows = models[0][1].need_rows(), _rows_to_measure(*models[0][1:])
    size, sampled = len(shared.truth[rows]), not isinstance(rows, slice)
    together, apart, exact = np.zeros(size), np.zeros(size * sampled), 0.0
    for sign, predictions, query in models:
        for part in _influences(predictions, query):
            for index in part.classes:
                moves = part.on_rows(index, rows)
                together += sign * moves
                if sampled:
                    apart += moves**2
            exact += part.variance if sampled else 0.0
    joint = sampling_of(shared).variance(together, rows)
    if not sampled:
        return joint
    # Each area's own variance is exact; the sample only says how far they add or cancel.
    separate = sampling_of(shared).variance(np.sqrt(apart), rows)
    return exact * joint / separate if separate else exact


def _one_against_one(predictions: AnyPredictions) -> Array:
    """Each row's influence on Hand and Till's AUC."""
    assert isinstance(predictions, Predictions)
    predictions = predictions.need_rows("The interval of a one-against-one AUC")
    truth, support = predictions.truth, predictions.support
    present = np.flatnonzero(support)
    unit = np.nan_to_num(divide(1.0, support))[truth]
    balanced = unit if predictions.weights is None else unit * predictions.weights
    moves = np.zeros(len(truth))
    for index in map(int, present):
        scores, own = class_column(predictions.need_rows(), index)
        tally = Tally.of(np.ascontiguousarray(scores), own, balanced).drop_intermediate()
        found, alarms = tally.gains()
        steps = tally.places(scores).clip(max=len(tally) - 1)
        beats = tally.negatives - (tally.fp - alarms / 2)
        moves += np.where(own, beats[steps], (tally.tp - found / 2)[steps])
    moves -= add_up(truth, len(support), moves * balanced)[truth]
    influence: Array = moves * unit / (len(present) * (len(present) - 1))
    return influence
