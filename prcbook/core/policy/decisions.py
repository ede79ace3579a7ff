"""Predictions under a policy, with the counts that follow, computed once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.policy.matching import match
from prcbook.core.policy.policies import Policy
from prcbook.core.tally.confusion import Confusion
from prcbook.core.tally.counts import Counts, stack


@dataclass(frozen=True, eq=False, repr=False)
class Decisions:
    """What is being judged. Without a policy, the decisions are the model's own."""

    predictions: AnyPredictions
    policy: Policy | None = None

    @classmethod
    def at(cls, predictions: AnyPredictions, policy: Policy | None) -> "Decisions":
        """Match the policy to the predictions first."""
        return cls(predictions) if policy is None else cls(*match(policy, predictions))

    @property
    def exist(self) -> bool:
        """False for a lone logit with no policy."""
        return self.policy is not None or self.predictions.has_decisions

    @property
    def optimistic(self) -> bool:
        """Whether this is the data that chose the policy."""
        chosen_on = self.policy and self.policy.chosen_on
        return chosen_on is not None and chosen_on == self.predictions.fingerprint

    @cached_property
    def members(self) -> "list[Decisions]":
        """Each label of a multilabel task as a binary one; any other task is its only member."""
        predictions = self.predictions
        if not isinstance(predictions, MultilabelPredictions):
            return [self]
        if self.policy is None:
            return [Decisions(member) for member in predictions.members]
        policies = self.policy.for_each_label(predictions.labels)
        return [Decisions(*pair) for pair in zip(predictions.members, policies, strict=True)]

    @cached_property
    def confusion(self) -> Confusion:
        """The matrix of a single-label task. A multilabel one has one for each member."""
        assert not isinstance(self.predictions, MultilabelPredictions)
        return self.predictions.confusion(self.policy)

    @cached_property
    def counts(self) -> Counts:
        """The outcomes of each class or label, on the last axis."""
        if isinstance(self.predictions, MultilabelPredictions):
            return stack([member.counts.of_class(1) for member in self.members])
        return self.confusion.per_class

    @cached_property
    def given(self) -> Array:
        """Each row's class, or the number of classes for no answer; 0, 1 or 2 for each label."""
        predictions = self.predictions.need_rows()
        if isinstance(predictions, MultilabelPredictions):
            return np.column_stack([member.given for member in self.members])
        return predictions.answers if self.policy is None else self.policy.decide(predictions)

    @cached_property
    def item_counts(self) -> Counts:
        """The outcomes of each item of a multilabel task, on the terms of `Counts.over_labels`."""
        marks, given = self.predictions.need_rows().truth, self.given
        truth, absent = marks == 1, marks == 0
        if (given_up := self.counts.never_answered).any():
            given = np.where(given_up, 0, given)

        def total(actual: Array, answer: int) -> Array:
            sums: Array = (actual & (given == answer)).sum(axis=1, dtype=np.float64)
            return sums

        return Counts(
            tp=total(truth, 1),
            fp=total(absent, 1),
            fn=total(truth, 0),
            tn=total(absent, 0),
            unclassified=total(truth | absent, 2),
            unclassified_positives=total(truth, 2),
        )


def decisions_of(subject: object) -> Decisions:
    """The decisions behind an evaluation or an operating point, for code outside `api`."""
    decisions = getattr(subject, "_decisions", subject)
    if not isinstance(decisions, Decisions):
        raise InputError(f"Give an evaluation or an operating point, not {type(subject).__name__}.")
    return decisions
