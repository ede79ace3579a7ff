"""The outcomes of decisions about one class: what every decision metric is a formula of."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.types import Array


@dataclass(frozen=True, eq=False)
class Counts:
    """One class against the rest. Fields are floats, or float arrays that broadcast together.

    The last axis may run over classes, and others over thresholds or bootstrap draws.
    tp, fp, fn and tn cover the classified items. Of the `unclassified` ones,
    `unclassified_positives` truly belong to the class and `withheld` would have been given it.
    """

    tp: Any
    fp: Any
    fn: Any
    tn: Any
    unclassified: Any = 0.0
    unclassified_positives: Any = 0.0
    withheld: Any = 0.0

    @classmethod
    def of_classes(
        cls, right: Array, actual: Array, predicted: Array, unclassified: Array, withheld: Array
    ) -> "Counts":
        """From a confusion matrix's diagonal and margins, with classes on the last axis."""
        right, actual, predicted = (part.astype(np.float64) for part in (right, actual, predicted))
        classified = actual.sum(axis=-1, keepdims=True)
        neither = classified - actual - predicted + right
        if actual.shape[-1] == 2:
            neither = right[..., ::-1]
        return cls(
            tp=right,
            fp=predicted - right,
            fn=actual - right,
            # Sums of weights leave a rounding error where the true value is zero.
            tn=np.where(neither > 1e-15 * classified, neither, 0.0),
            unclassified=unclassified.sum(axis=-1, keepdims=True).astype(np.float64),
            unclassified_positives=unclassified.astype(np.float64),
            withheld=withheld.astype(np.float64),
        )

    @classmethod
    def of_answers(cls, right: Any, wrong: Any, unclassified: Any) -> "Counts":
        """All classes as one, which is enough for a ratio of sums over the classes."""
        return cls(right, False, wrong, False, unclassified).map(lambda part: part[..., None])

    @property
    def actual(self) -> Any:
        """Classified items that belong to the class."""
        return self.tp + self.fn

    @property
    def predicted(self) -> Any:
        """Items that were given the class."""
        return self.tp + self.fp

    @property
    def classified(self) -> Any:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def support(self) -> Any:
        """All items that belong to the class."""
        return self.actual + self.unclassified_positives

    @property
    def occurs(self) -> Any:
        """Whether the class is in the truth, or in the predictions before any abstention."""
        return (self.support > 0) | (self.predicted > 0) | (self.withheld > 0)

    def map(self, function: Callable[[Array], Any]) -> "Counts":
        """Apply one function to every field, after broadcasting them to one shape."""
        parts = np.broadcast_arrays(*self.parts)
        return Counts(*(function(part) for part in parts))

    def of_class(self, index: int) -> "Counts":
        """Pick one class from the last axis."""
        if isinstance(self.tp, np.ndarray) and self.tp.ndim == 1:
            return Counts(*self._by_class[index])
        return self.map(lambda part: part[..., index][()])

    @cached_property
    def _by_class(self) -> Array:
        """Tables ask for each of many classes several times, so they are broadcast once."""
        return np.column_stack(np.broadcast_arrays(*self.parts))

    @property
    def parts(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]

    def both_classes(self, positive: int = 1) -> "Counts":
        """Add a last axis for the two classes of a binary task, the positive at `positive`."""
        other = Counts(
            self.tn,
            self.fn,
            self.fp,
            self.tp,
            self.unclassified,
            self.unclassified - self.unclassified_positives,
            self.unclassified - self.withheld,
        )
        return stack([other, self] if positive else [self, other])

    @property
    def never_answered(self) -> Any:
        """Whether a label has no answer on any item, while some other label has."""
        answers = self.classified.sum(axis=-1)
        if isinstance(answers, np.ndarray):
            answers = answers[..., None]
        return (self.classified == 0) & (answers > 0)

    def over_labels(self) -> "Counts":
        """The counts behind a figure of all labels: one that is never answered is never given.

        Left out, it would take its misses with it, and giving up on a label would raise recall.
        """
        given_up = self.never_answered
        items, missed = self.unclassified * given_up, self.unclassified_positives * given_up
        return Counts(
            self.tp,
            self.fp,
            self.fn + missed,
            self.tn + (items - missed),
            self.unclassified - items,
            self.unclassified_positives - missed,
            self.withheld,
        )

    def by_chance(self) -> "Counts":
        """What to expect from giving out the same answers without looking at the items."""
        total = np.where(self.classified > 0, self.classified, 1.0)
        given = self.predicted / total
        others = self.fp + self.tn
        return Counts(
            tp=self.actual * given,
            fp=others * given,
            fn=self.actual * (1 - given),
            tn=others * (1 - given),
            unclassified=self.unclassified,
            unclassified_positives=self.unclassified_positives,
            withheld=self.withheld,
        )


def stack(classes: list[Counts]) -> Counts:
    """Put the counts of several classes on a new last axis."""
    shaped = [counts.map(np.asarray) for counts in classes]
    return Counts(
        *(
            np.stack([getattr(one, field.name) for one in shaped], axis=-1)
            for field in fields(Counts)
        )
    )


def divide(part: Any, whole: Any) -> Any:
    """`part / whole`, and NaN without a warning where `whole` is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(whole == 0, np.nan, np.true_divide(part, whole))[()]
