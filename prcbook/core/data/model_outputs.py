"""What a model said about some items, without the truth: all that a policy needs."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.errors import MissingInputError, listing
from prcbook._utils.types import Array, Label, Task
from prcbook.core.data.labels import code_type, rest_of

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class OutputSpec(ABC):
    """Which outputs a model gave and what they mean, without their values.

    Classes are positions in `labels`, and `pos` is the positive one. A lone score is for the class
    `score_class`. `tie_order` lists the classes as they win a tie, if that order is unusual.
    `lower_is_positive` is explained in `direction`.
    """

    labels: tuple[Label, ...]
    pos: int | None = None
    score_class: int | None = None
    is_probability: bool = True
    tie_order: tuple[Label, ...] | None = None
    lower_is_positive: bool = False

    @property
    @abstractmethod
    def score_ndim(self) -> int:
        """0 without scores, 1 for a lone score, and 2 for a score for each class."""

    @property
    @abstractmethod
    def has_pred(self) -> bool:
        """Whether predicted classes were given."""

    @property
    @abstractmethod
    def has_top(self) -> bool:
        """Whether the confidence in them was given."""

    @property
    @abstractmethod
    def abstains(self) -> bool:
        """Whether the model itself left some item without an answer."""

    @property
    @abstractmethod
    def score_type(self) -> np.dtype[Any] | None:
        """The float type of the scores, if there are any."""

    @property
    @abstractmethod
    def score_range(self) -> tuple[float, float]:
        """The lowest and the highest score that was given."""

    @abstractmethod
    def without_pred(self) -> Self:
        """The same outputs, with the scores alone deciding."""

    @abstractmethod
    def reinterpreted(self, score_type: np.dtype[Any] | None = None, **meaning: Any) -> Self:
        """The same numbers with another meaning, or rounded to a narrower float type."""

    @property
    def task(self) -> Task:
        return "binary" if len(self.labels) == 2 else "multiclass"

    @property
    def pos_label(self) -> Label | None:
        return None if self.pos is None else self.labels[self.pos]

    @property
    def has_scores(self) -> bool:
        """Whether every class has a score, which PR and ROC curves need."""
        return self.score_ndim > 0

    @property
    def has_decisions(self) -> bool:
        """Whether the model decides without a policy. A lone logit does not."""
        return self.has_pred or self._scores_compare

    @property
    def has_top_score(self) -> bool:
        """Whether each decision has a confidence, which a minimum score needs."""
        return self.has_top or self._scores_compare

    @property
    def _scores_compare(self) -> bool:
        return self.score_ndim == 2 or (self.has_scores and self.is_probability)

    @property
    def ties(self) -> list[int]:
        """The classes in the order in which they win a tie."""
        if self.tie_order is not None and set(self.tie_order) == set(self.labels):
            places = {label: at for at, label in enumerate(self.labels)}
            return [places[label] for label in self.tie_order]
        return [1, 0] if self.pos == 1 and self.is_probability else list(range(len(self.labels)))

    def positive(self) -> int:
        """The positive class, for what cannot do without one."""
        if self.pos is None:
            raise MissingInputError(
                f"This needs a positive class. Give `pos_label=`: one of {listing(self.labels)}."
            )
        return self.pos

    @property
    def chooses_for_all(self) -> bool:
        """Whether the model has a choice of class for every item."""
        return self._scores_compare or (self.has_pred and not self.abstains)

    @property
    def default_threshold(self) -> float | None:
        """The threshold behind the model's own decisions, if a threshold is what decides."""
        by_score = not self.has_pred and self.has_scores and self.is_probability
        return DEFAULT_THRESHOLD if by_score and self.pos is not None else None

    def with_positive(self, index: int) -> Self:
        """The same binary task with the other, or a first, positive class."""
        return self if index == self.pos else replace(self, pos=index)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ModelOutputs(OutputSpec):
    """Each item's scores, its predicted class `pred`, and the confidence `top` in that class.

    In `pred`, the number of labels stands for no answer. There is then no `top`.
    """

    scores: Array | None = None
    pred: Array | None = None
    top: Array | None = None

    @property
    def score_ndim(self) -> int:
        return 0 if self.scores is None else self.scores.ndim

    @property
    def has_pred(self) -> bool:
        return self.pred is not None

    @property
    def has_top(self) -> bool:
        return self.top is not None

    def without_pred(self) -> Self:
        return replace(self, pred=None)

    @property
    def length(self) -> int:
        return next(len(x) for x in (self.scores, self.top, self.pred) if x is not None)

    @property
    def score_type(self) -> np.dtype[Any] | None:
        values = self.scores if self.top is None else self.top
        return None if values is None else values.dtype

    @cached_property
    def score_range(self) -> tuple[float, float]:
        values = self.scores if self.top is None else self.top
        assert values is not None
        return float(values.min()), float(values.max())

    def class_scores(self, index: int, rows: Array | slice = slice(None)) -> Array:
        """The score of all or some items for one class."""
        if self.scores is None:
            raise MissingInputError(
                "This needs a score for each class, but these predictions have "
                f"{'classes only' if self.top is None else 'the top score only'}. "
                "Give the scores as well."
            )
        if self.scores.ndim == 2:
            return self.scores[:, index][rows]
        if index == self.score_class:
            return self.scores[rows]
        return 1 - self.scores[rows] if self.is_probability else -self.scores[rows]

    @cached_property
    def abstains(self) -> bool:
        return self.pred is not None and bool(self.pred.max(initial=0) == len(self.labels))

    @property
    def answers(self) -> Array:
        """What each item gets without a policy: a class, or the number of labels for none."""
        return self.decided if self.pred is None else self.pred

    @cached_property
    def decided(self) -> Array:
        """The model's choice of class, which a minimum score lets through or withholds.

        An unanswered item has the class that its scores favour or, if they cannot say, no answer.
        """
        if self.pred is not None:
            if not (self.abstains and self._scores_compare):
                return self.pred
            favoured = self.without_pred().decided
            return np.where(self.pred == len(self.labels), favoured, self.pred)
        if self.scores is None or not self.has_decisions:
            raise MissingInputError(
                "These scores are not probabilities, so 0.5 is no natural threshold. Choose one "
                "with choose_threshold(), or give one with at(pb.Threshold(...)) or `policy=`."
            )
        ties = np.array(self.ties)
        if self.pos is not None and self.is_probability:
            flagged = self.class_scores(ties[0]) >= DEFAULT_THRESHOLD
            return (flagged if ties[0] else ~flagged).astype(np.int8)
        scores, ties = self.scores, ties.astype(code_type(len(self.labels)))
        columns = slice(None) if self.tie_order is None else ties
        return by_blocks(lambda rows: ties[scores[rows, columns].argmax(axis=1)], *scores.shape)

    @property
    def top_score(self) -> Array:
        """Each item's score for the class in `decided`. It is worked out anew for each use."""
        return self.top_scores(slice(None))

    def top_scores(self, rows: Array | slice) -> Array:
        """`top_score` of some rows, given as a slice or by position."""
        if self.top is not None:
            return self.top[rows]
        if self.scores is None or not self.has_top_score:
            raise MissingInputError(
                "This needs the confidence in each prediction. Give probabilities, a score for "
                "each class, or `top_score=`."
            )
        return self.scores_of(self.decided[rows], rows)

    def scores_of(self, classes: Array, rows: Array | slice = slice(None)) -> Array:
        """The score of each of some rows for a class of its own."""
        assert self.scores is not None
        if self.scores.ndim == 1:
            return np.where(classes == 1, self.class_scores(1, rows), self.class_scores(0, rows))
        places = np.arange(*rows.indices(len(self.scores))) if isinstance(rows, slice) else rows
        return np.asarray(self.scores[places, classes])

    def reinterpreted(self, score_type: np.dtype[Any] | None = None, **meaning: Any) -> Self:
        scores, top = (
            x if x is None or score_type is None else x.astype(score_type)
            for x in (self.scores, self.top)
        )
        if top is not None and scores is not None and self.pred is not None:
            is_probability = meaning.get("is_probability", self.is_probability)
            scores = scores_of_two(self.pred, top) if is_probability else None
        return replace(self, scores=scores, top=top, **meaning)

    def one_vs_rest(self, index: int) -> "ModelOutputs":
        """One class as a binary task. The model's own decisions carry over."""
        changes = self._against_rest(index)
        return replace(self, **changes) if changes else self

    def _against_rest(self, index: int) -> dict[str, Any]:
        ties = tuple(self.labels[at] for at in self.ties)
        if self.task == "binary":
            pred = self.answers if self.has_decisions else None
            return {} if index == self.pos else {"pos": index, "pred": pred, "tie_order": ties}
        label = self.labels[index]
        pred = (self.answers == index).astype(np.int8)
        if self.abstains:
            pred[self.answers == len(self.labels)] = 2
        return {
            "labels": (rest_of(label), label),
            "pos": 1,
            "scores": np.ascontiguousarray(self.class_scores(index)) if self.has_scores else None,
            "score_class": 1,
            "pred": pred,
            "top": None,
            "tie_order": ties,
        }


class Decider(Hashable, Protocol):
    """A policy, as far as predictions need to know one."""

    def decide(self, outputs: ModelOutputs) -> Array: ...


def scores_of_two(pred: Array, top: Array) -> Array:
    """Both classes' probabilities, from the predicted class and the confidence in it."""
    return np.where(pred[:, None] == np.arange(2), top[:, None], 1 - top[:, None])
