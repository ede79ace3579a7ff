"""The variance of an area from each item's influence on it. For ROC AUC this is DeLong's method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prcbook.core.confusion import add_up
from prcbook.core.counts import divide
from prcbook.core.multilabel import AnyPredictions
from prcbook.core.predictions import Predictions
from prcbook.core.query import Query
from prcbook.core.tally import Tally
from prcbook.core.types import Array
from prcbook.core.work import blocks
from prcbook.uncertainty.evidence import class_column, gains_at, step_of, tally_behind

# Past this many scores, how the classes' areas move together is measured on a sample of rows.
MOST_SCORES = 2_000_000
_FEWEST_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Influence:
    """How a figure moves with the weight of a positive or a negative at each step of a tally."""

    classes: Sequence[int]
    thresholds: Array
    of_positive: Array
    of_negative: Array
    variance: float

    def on(self, predictions: AnyPredictions, index: int, rows: Array | slice) -> Array:
        """The influence of some rows through their scores for one class."""
        scores, positive = class_column(predictions, index, rows)
        steps = step_of(scores, self.thresholds).clip(max=len(self.thresholds) - 1)
        moves: Array = np.where(positive, self.of_positive[steps], self.of_negative[steps])
        return moves


def area_variance(predictions: AnyPredictions, query: Query) -> float:
    """The variance of ROC AUC or average precision, for one class or an average."""
    if query.average == "ovo":
        return _sum_of_squares(predictions, _one_against_one(predictions), slice(None))
    if query.index is not None and query.metric.name == "roc_auc":
        return _delong(*(tally_behind(side, query) for side in (predictions, predictions.squared)))
    parts = _influences(predictions, query)
    if query.index is not None:
        return parts[0].variance
    if not predictions.has_rows:
        # Tallies do not say how classes move together, so assume the worst: in step.
        errors = sum(np.sqrt(part.variance * len(part.classes)) for part in parts)
        return float(errors**2)
    return _joint_variance([(1, predictions, parts)])


def gap_variance(
    first: tuple[AnyPredictions, Query], second: tuple[AnyPredictions, Query]
) -> float:
    """The variance of the difference between two models' areas on the same rows."""
    if first[1].average == "ovo":
        gaps = _one_against_one(second[0]) - _one_against_one(first[0])
        return _sum_of_squares(first[0], gaps, slice(None))
    return _joint_variance(
        [(-1, first[0], _influences(*first)), (1, second[0], _influences(*second))]
    )


def _delong(tally: Tally, squares: Tally) -> float:
    """The variance of one ROC AUC, a block of thresholds at a time to spare memory."""
    variance = 0.0
    for rows in blocks(len(tally)):
        # The threshold before a block gives its first gains, and is then dropped.
        overlap = min(rows.start, 1)
        some = slice(rows.start - overlap, rows.stop)
        piece = tally.take(some)
        up, down = _placements(tally, piece, squares)
        found, alarms = gains_at(piece if squares is tally else squares, piece.thresholds)
        variance += float((found * up**2 + alarms * down**2)[overlap:].sum())
    return variance


def _placements(tally: Tally, piece: Tally, squares: Tally) -> tuple[Array, Array]:
    """The influence on ROC AUC of a positive and a negative, at a run of a tally's thresholds."""
    found, alarms = gains_at(piece, piece.thresholds)
    positives, negatives = tally.positives, tally.negatives
    up = (1 - (piece.fp - alarms / 2) / negatives - tally.roc_auc) / positives
    down = ((piece.tp - found / 2) / positives - tally.roc_auc) / negatives
    return up * _bessel(positives, squares.positives), down * _bessel(negatives, squares.negatives)


def _influences(predictions: AnyPredictions, query: Query) -> list[Influence]:
    squared = predictions.squared
    if query.average in (None, "micro"):
        classes = range(len(predictions.labels)) if query.index is None else [query.index]
        tally, squares = (tally_behind(source, query) for source in (predictions, squared))
        corners = tally.corners()
        return [_influence(query, classes, corners, corners if squares is tally else squares)]
    tallies = predictions.corner_tallies
    areas = np.array([query.metric.compute(tally) for tally in tallies])
    weighted = query.average == "weighted"
    sizes = ~np.isnan(areas) * (predictions.support if weighted else 1)
    shares = sizes / sizes.sum()
    # In a weighted mean, an item also adds to the weight of its own class.
    pulls = (areas - np.nansum(areas * shares)) / sizes.sum() * weighted
    return [
        _influence(query, [k], tallies[k], squared.corner_tallies[k], shares[k], pulls[k])
        for k in map(int, np.flatnonzero(shares))
    ]


def _influence(
    query: Query,
    classes: Sequence[int],
    tally: Tally,
    squares: Tally,
    share: float = 1.0,
    pull: float = 0.0,
) -> Influence:
    found, alarms = gains_at(tally, tally.thresholds)
    if query.metric.name == "roc_auc":
        up, down = _placements(tally, tally, squares)
    else:
        kept = (tally.tp + tally.fp).astype(np.float64)
        later_tp, later_fp = (
            np.cumsum((found / kept * (column / kept))[::-1])[::-1]
            for column in (tally.tp, tally.fp)
        )
        up = (tally.tp / kept - tally.average_precision + later_fp) / tally.positives
        down = -later_tp / tally.positives
    up, down = share * up + pull, share * down
    if squares is not tally:
        found, alarms = gains_at(squares, tally.thresholds)
    variance = float((found * up**2).sum() + (alarms * down**2).sum())
    return Influence(classes, tally.thresholds, up, down, variance)


def _bessel(total: float, squares: float) -> float:
    """The factor that gives a variance DeLong's divisor, n - 1."""
    items = total**2 / squares
    return float(np.sqrt(items / (items - 1))) if items >= 2 else 1.0


def _joint_variance(models: list[tuple[int, AnyPredictions, list[Influence]]]) -> float:
    """The variance of a signed sum of areas that share their rows."""
    shared = models[0][1]
    size = len(shared.truth)
    columns = sum(len(part.classes) for part in models[0][2])
    most = max(MOST_SCORES // columns, _FEWEST_ROWS)
    sampled = columns > 1 and size > most
    rows = np.sort(np.random.default_rng(0).choice(size, most, False)) if sampled else slice(None)
    together, apart = np.zeros((2, most if sampled else size))
    for sign, predictions, parts in models:
        for part in parts:
            for index in part.classes:
                moves = part.on(predictions, index, rows)
                together += sign * moves
                apart += moves**2
    joint = _sum_of_squares(shared, together, rows)
    if not sampled:
        return joint
    # Each area's own variance is exact; the sample only says how far they add or cancel.
    exact = sum(part.variance for _, _, parts in models for part in parts)
    separate = _sum_of_squares(shared, np.sqrt(apart), rows)
    return exact * joint / separate if separate else exact


def _sum_of_squares(predictions: AnyPredictions, moves: Array, rows: Array | slice) -> float:
    weights = predictions.squared.weights
    return float((moves**2 if weights is None else moves**2 * weights[rows]).sum())


def _one_against_one(predictions: AnyPredictions) -> Array:
    """Each row's influence on Hand and Till's AUC."""
    assert isinstance(predictions, Predictions)
    predictions.need_rows("The interval of a one-against-one AUC")
    truth, support = predictions.truth, predictions.support
    present = np.flatnonzero(support)
    unit = np.nan_to_num(divide(1.0, support))[truth]
    balanced = unit if predictions.weights is None else unit * predictions.weights
    moves = np.zeros(len(truth))
    for index in map(int, present):
        scores, own = class_column(predictions, index)
        tally = Tally.of(np.ascontiguousarray(scores), own, balanced).corners()
        found, alarms = gains_at(tally, tally.thresholds)
        steps = step_of(scores, tally.thresholds).clip(max=len(tally) - 1)
        beats = tally.negatives - (tally.fp - alarms / 2)
        moves += np.where(own, beats[steps], (tally.tp - found / 2)[steps])
    moves -= add_up(truth, len(support), moves * balanced)[truth]
    influence: Array = moves * unit / (len(present) * (len(present) - 1))
    return influence
