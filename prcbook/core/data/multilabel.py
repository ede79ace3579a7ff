"""Predictions of any number of labels for each item: one binary task for each label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from prcbook._utils.chunking import in_parallel
from prcbook._utils.errors import InputError, listing
from prcbook._utils.types import Array, Label, Task
from prcbook.core.data import classes, numbers
from prcbook.core.data.fingerprints import fingerprint_of
from prcbook.core.data.items import ItemRows
from prcbook.core.data.labels import rest_of
from prcbook.core.data.origin import Origin
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.tally.counts import divide
from prcbook.core.tally.tally import Areas, Tally

UNKNOWN = -1


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class MultilabelPredictions(ItemRows):
    """`truth`, `scores` and `pred` have a row for each item and a column for each label.

    Where the truth is `UNKNOWN`, the row counts for nothing in that label's figures.
    """

    labels: tuple[Label, ...]
    scores: Array | None = None
    pred: Array | None = None
    is_probability: bool = True
    task: Task = "multilabel"
    pos: None = None
    pos_label: None = None
    has_top_score: bool = False

    @property
    def has_scores(self) -> bool:
        return self.scores is not None

    @property
    def has_pred(self) -> bool:
        return self.pred is not None

    @property
    def score_type(self) -> np.dtype[Any] | None:
        return None if self.scores is None else self.scores.dtype

    @cached_property
    def score_range(self) -> tuple[float, float]:
        assert self.scores is not None
        return float(self.scores.min()), float(self.scores.max())

    def reinterpreted(self, score_type: np.dtype[Any] | None = None, **meaning: Any) -> Self:
        """The same numbers with another meaning, or rounded to a narrower float type."""
        assert self.scores is not None
        scores = self.scores if score_type is None else self.scores.astype(score_type)
        return replace(self, scores=scores, **meaning)

    @property
    def has_decisions(self) -> bool:
        return self.members[0].has_decisions

    @property
    def abstains(self) -> bool:
        return any(member.abstains for member in self.members)

    @property
    def chooses_for_all(self) -> bool:
        return all(member.chooses_for_all for member in self.members)

    @property
    def default_threshold(self) -> float | None:
        return self.members[0].default_threshold

    @cached_property
    def known(self) -> Array | None:
        """Whether each label of each item is known, or None if all are."""
        return None if self.truth.min(initial=0) != UNKNOWN else self.truth != UNKNOWN

    @cached_property
    def members(self) -> list[RowPredictions]:
        """Each label as a binary task. All have every row; an unknown one stands for no items."""
        if self.known is None:
            return self._over_all_rows
        counts = np.int64(1) if self.counts is None else self.counts
        return [
            replace(member, truth=member.truth.clip(min=0), counts=counts * known)
            for member, known in zip(self._over_all_rows, self.known.T, strict=True)
        ]

    @cached_property
    def _over_all_rows(self) -> list[RowPredictions]:
        return [
            RowPredictions(
                labels=(rest_of(label), label),
                pos=1,
                truth=self.truth[:, index],
                scores=None if self.scores is None else self.scores[:, index],
                score_class=1,
                pred=None if self.pred is None else self.pred[:, index],
                is_probability=self.is_probability,
                sample_weight=self.sample_weight,
                counts=self.counts,
                carried=self.carried,
                data=self.data,
                row_numbers=self.row_numbers,
                data_rows=self.data_rows,
                dropped=self.dropped and self.dropped.one_vs_rest(index),
                origin=self.origin,
            )
            for index, label in enumerate(self.labels)
        ]

    @cached_property
    def support(self) -> Array:
        """The weight of the items that have each label."""
        return np.array([member.support[1] for member in self.members])

    @cached_property
    def every_item(self) -> RowPredictions:
        """A binary task that counts all the items, for their number and their sampling."""
        first = self._over_all_rows[0]
        return first if self.known is None else replace(first, truth=first.truth.clip(min=0))

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.scores, self.support)

    @property
    def blanks(self) -> int:
        """The items for which the model left some label without an answer."""
        if self.pred is None:
            return 0
        return self._items_in(((self.pred == 2) & (self.truth != UNKNOWN)).any(axis=1))

    def one_vs_rest(self, index: int) -> RowPredictions:
        return self.members[index]

    def class_tally(self, index: int) -> Tally:
        return self.members[index].class_tally(1)

    def area_tally(self, index: int) -> Tally:
        if index not in self._reduced_tallies:
            member = self.members[index]
            tally = Tally.of(member.class_scores(1), member.truth == 1, member.weights)
            self._reduced_tallies[index] = tally.drop_intermediate()
        return self._reduced_tallies[index]

    def rank_classes(self) -> None:
        if len(self._reduced_tallies) < len(self.members):
            in_parallel(self.area_tally, range(len(self.labels)), self.truth.size, "Ranking labels")

    def areas(self, index: int) -> Areas:
        return self.area_tally(index).areas

    @property
    def class_areas(self) -> Sequence[Areas]:
        self.rank_classes()
        return [self.areas(index) for index in range(len(self.labels))]

    @cached_property
    def _reduced_tallies(self) -> dict[int, Tally]:
        return {}

    @cached_property
    def pooled_tally(self) -> Tally:
        scores = np.concatenate([member.class_scores(1) for member in self.members])
        each = [member.weights for member in self.members if member.weights is not None]
        weights = np.concatenate(each) if each else None
        return Tally.of(scores, self.truth.ravel("F") == 1, weights).drop_intermediate()

    @property
    def why_not_probabilities(self) -> str | None:
        return self.members[0].why_not_probabilities

    def mean_loss(self, name: str, k: int = 1) -> float:
        """The mean over labels of each one's binary loss."""
        losses = [member.mean_loss(name, k) for member in self.members if member.total_weight]
        return float(np.mean(losses)) if losses else np.nan

    def take(self, index: Array) -> Self:
        return replace(self, **self._taken(index, "scores", "pred"))


AnyPredictions = Predictions | MultilabelPredictions
AnyRows = RowPredictions | MultilabelPredictions


def known_in(predictions: AnyPredictions, index: int) -> Array | None:
    """A mask of the rows whose truth is known for one class or label, or None if all are."""
    known = predictions.known if isinstance(predictions, MultilabelPredictions) else None
    return None if known is None else known[:, index]


def class_totals(predictions: AnyPredictions) -> Array:
    """For each class or label, the weight of the items that its support is a share of."""
    if isinstance(predictions, MultilabelPredictions):
        return np.array([member.support.sum() for member in predictions.members], np.float64)
    return np.full(len(predictions.labels), predictions.support.sum(), np.float64)


def class_shares(predictions: AnyPredictions) -> Array:
    """Each class's or label's share of the items where it is known; NaN if there are none."""
    return np.asarray(divide(predictions.support, class_totals(predictions)))


def every_item(predictions: AnyPredictions) -> Predictions:
    """A task with one class for each of the same items."""
    return predictions.every_item if isinstance(predictions, MultilabelPredictions) else predictions


def build_multilabel(
    y_true: Any,
    y_score: Any = None,
    *,
    y_pred: Any = None,
    labels: Sequence[Any] | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    data: Any = None,
    origin: Origin | None = None,
    notes: Sequence[str] = (),
    partly_known: bool = False,
) -> MultilabelPredictions:
    """Validate matrices of indicators and scores whose columns follow `labels`.

    NaN in `y_pred` is no answer for that label. If the truth is `partly_known`, NaN there is
    a label that is unknown.

    >>> build_multilabel([[1, 0], [1, 1]], [[0.9, 0.2], [0.6, 0.7]], labels=["a", "b"]).support
    array([2, 1])
    """
    origin = origin or Origin()
    if y_score is None and y_pred is None:
        raise InputError("There is nothing to evaluate. Give `y_score=`, or labels as `y_pred=`.")
    truth = _indicators(y_true, "truth", origin, UNKNOWN if partly_known else None)
    rows, width = truth.shape
    names = classes.declared_labels(range(width) if labels is None else labels, (), "`labels=`")
    if len(names) != width:
        raise InputError(f"`labels=` has {len(names)} names for {width} columns. Name each once.")
    if partly_known and (empty := (truth == UNKNOWN).all(axis=0)).any():
        raise InputError(
            f"The truth of {listing(x for x, gone in zip(names, empty, strict=True) if gone)} is "
            "blank in every row. Fill it in, or leave that label's columns out."
        )
    scores = None if y_score is None else numbers.as_numbers(y_score, "score", origin)
    pred = None if y_pred is None else _indicators(y_pred, "pred", origin, 2)
    for role, matrix in (("score", scores), ("pred", pred)):
        if matrix is not None and matrix.shape != truth.shape:
            raise InputError(
                f"{origin.what(role)} has shape {matrix.shape} but {origin.what('truth')} has "
                f"{truth.shape}. Give a row for each item and a column for each label."
            )
    if data is not None:
        numbers.check_length(data, rows, "data", origin)
    weights, repeats = numbers.as_weights(sample_weight, counts, rows, origin)
    return MultilabelPredictions(
        labels=tuple(names),
        truth=truth,
        scores=scores,
        pred=pred,
        is_probability=scores is None or numbers.are_probabilities(scores, "score", origin),
        sample_weight=weights,
        counts=repeats,
        data=data,
        origin=origin,
        notes=(*notes, *classes.check_spellings(names, names)),
    )


def _indicators(values: Any, role: str, origin: Origin, if_blank: int | None) -> Array:
    exact = isinstance(values, np.ndarray) and values.dtype.kind in "biu"
    matrix = values if exact else numbers.as_numbers(values, role, origin)
    if matrix.ndim != 2:
        raise InputError(f"{origin.what(role)} must have a column of 0 and 1 for each label.")
    blank = np.isnan(matrix) if if_blank is not None and not exact else None
    matrix = matrix if blank is None else np.where(blank, 0, matrix)
    numbers.finite_range(matrix, role, origin)
    other = (matrix != 0) & (matrix != 1)
    if other.any():
        row, column = divmod(int(other.argmax()), matrix.shape[1])
        raise InputError(
            f"{origin.what(role, column)} is {matrix[row, column]:g} at {origin.where(row)}, but "
            "a label is either there (1) or not (0). For soft labels, use pb.cross_entropy()."
        )
    indicators: Array = matrix.astype(np.int8, order="F")
    if blank is not None:
        indicators[blank] = if_blank
    return indicators
