"""Weighted kappa: agreement between ordered classes, where a near miss counts less."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prcbook._utils.chunking import blocks
from prcbook._utils.errors import MissingInputError, listing
from prcbook._utils.types import Array
from prcbook.core.data.labels import spelled_like
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.tally.confusion import SparseTable


@dataclass(frozen=True, eq=False)
class Grades:
    """Answers on a scale, on which class k stands at `places[k]`.

    `weights` has the weight of each pair of a `true` and a `given` class on its last axis. Any
    axis before it runs over resamples.
    """

    places: Array
    true: Array
    given: Array
    weights: Array

    @classmethod
    def of(cls, places: Array, matrix: SparseTable) -> "Grades":
        """From a square confusion matrix."""
        return cls(places, matrix.rows, matrix.columns, matrix.values.astype(np.float64))

    def kappa(self, power: int) -> tuple[Any, Any]:
        """Its numerator and denominator, where a mistake weighs its distance to this power."""
        places = self.places
        actual, predicted = (self._by_class(side) for side in (self.true, self.given))
        expected: Any = 0.0
        for some in blocks(len(places), len(places)):
            distances = np.abs(places[:, None] - places[some]) ** power
            expected = expected + ((actual @ distances) * predicted[..., some]).sum(axis=-1)
        missed_by = np.abs(places[self.true] - places[self.given]) ** power
        return expected - (self.weights @ missed_by) * actual.sum(axis=-1), expected

    def _by_class(self, classes: Array) -> Array:
        totals = np.zeros((len(self.places), *self.weights.shape[:-1]))
        np.add.at(totals, classes, self.weights.T)
        return totals.T


def is_order_given(predictions: AnyPredictions) -> bool:
    """Whether the caller listed these very classes in `labels`."""
    given: Any = predictions.origin.options.get("labels") or ()
    return [spelled_like(name, predictions.labels) for name in given] == list(predictions.labels)


def places_of(predictions: AnyPredictions) -> Array | None:
    """Where each class stands, or None if that is not known.

    Numbers stand at their values, so that a grade which no item has still takes up its step.
    """
    labels = predictions.labels
    if len(labels) == 2 or is_order_given(predictions):
        return np.arange(len(labels), dtype=np.float64)
    return None if any(isinstance(x, str) for x in labels) else np.array(labels, np.float64)


def need_places(predictions: AnyPredictions, name: str = "A weighted kappa") -> Array:
    """The same, or an error that says how to give the order."""
    if predictions.task == "multilabel":
        raise MissingInputError(f"{name} needs one class for each item, not a multilabel task.")
    if (places := places_of(predictions)) is None:
        raise MissingInputError(
            f"{name} needs the order of the classes {listing(predictions.labels)}, which are not "
            "numbers. List them from lowest to highest in `labels=` when you read the data."
        )
    return places
