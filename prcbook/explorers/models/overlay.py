"""Compared models as an explorer sees them: each is one ranking of the items, with one cut."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, MissingInputError, listing, quote
from prcbook.core.data.labels import position
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.matching import match, reads_alike
from prcbook.core.policy.policies import MinScore, Policy, Threshold
from prcbook.core.tally.cache import TallyCache
from prcbook.explorers.bundle import with_classes
from prcbook.explorers.payload import Payload, kind_of
from prcbook.explorers.rules import anchor_of

MOST_MODELS = 8


@dataclass(frozen=True, eq=False)
class Ranking:
    """One model. A `kind` of policy cuts its `predictions`, and `payload` has the counts."""

    name: str
    kind: type[Threshold] | type[MinScore]
    predictions: Predictions
    given: Policy | None
    terms: str

    @cached_property
    def payload(self) -> Payload:
        ranked = self.predictions if self.kind is Threshold else _right_or_wrong(self.predictions)
        return Payload(Decisions(ranked), None, self.terms)

    @property
    def opening(self) -> Policy:
        if self.given is not None:
            return self.checked(self.given)
        if self.kind is Threshold:
            return self.checked(self.payload.opening_policy())
        lowest = self.payload.class_counts[0]["stops"][-1]
        return self.checked(MinScore(min(lowest, 0.0)))

    def checked(self, policy: Any) -> Policy:
        """The policy with its classes, if one handle can stand for it."""
        wanted = f"pb.{self.kind.__name__}"
        if not isinstance(policy, self.kind) or isinstance(cut_of(policy), Mapping):
            raise InputError(
                f"A comparison's explorer gives each model one handle, so it cannot show "
                f"{quote(self.name)} at {policy!r}. Give it a {wanted} of one number, or compare "
                "the evaluations; a model's own explore() shows any policy."
            )
        predictions, matched = match(policy, self.predictions)
        if not reads_alike(predictions, self.predictions):
            raise InputError(
                f"The policy for {quote(self.name)} has another positive class than the "
                f"comparison's, {quote(self.predictions.pos_label)}. Give a {wanted} for it."
            )
        return with_classes(matched, self.predictions)

    def at(self, cut: float) -> Policy:
        return self.kind(cut).bound_to(self.predictions)

    def anchor(self, cut: float) -> dict[str, Any]:
        return anchor_of(self.payload, self.ranked_at(cut))

    def ranked_at(self, cut: float) -> Decisions:
        return Decisions(self.payload.predictions, Threshold(cut))


def cut_of(policy: Policy) -> Any:
    """The cut on the model's ranking."""
    return next(iter(policy.oriented.rule.values()))


def rankings_of(models: Mapping[str, Decisions], label: Any, terms: str) -> Sequence[Ranking]:
    """Thresholds for a binary task or one `label` against the rest; else minimum scores."""
    if len(models) > MOST_MODELS:
        raise InputError(
            f"An explorer shows at most {MOST_MODELS} models, and there are {len(models)}. Compare "
            "the best of them."
        )
    rankings = [_ranking(name, model, label, terms) for name, model in models.items()]
    if len({one.kind for one in rankings}) > 1:
        cut = listing(one.name for one in rankings if one.kind is Threshold)
        raise InputError(
            f"A threshold cuts {cut}, but a minimum score cuts the others, so they share no curve. "
            "Compare policies of one kind, on models with the same kind of scores."
        )
    return rankings


def _ranking(name: str, model: Decisions, label: Any, terms: str) -> Ranking:
    predictions, policy = model.predictions, model.policy
    if not (predictions.has_scores or predictions.has_top_score):
        raise MissingInputError(
            f"There is no threshold to explore for {quote(name)}, which has predicted classes "
            "only. Give its scores, or leave it out. The comparison's own display needs no scores."
        )
    if label is not None:
        index = position(label, predictions.labels, "`label=`")
        if not predictions.has_scores:
            raise MissingInputError(
                f"{quote(name)} has no score for each class, so {quote(label)} has no curve. Leave "
                "out `label=` to explore the minimum score."
            )
        if predictions.task == "multilabel":
            policy = model.members[index].policy
        elif predictions.pos != index or isinstance(policy, MinScore):
            policy = None  # It says nothing of this class's own threshold.
        return Ranking(name, Threshold, predictions.one_vs_rest(index), policy, terms)
    if not isinstance(predictions, Predictions):
        raise InputError(
            "Each label of a multilabel task has its own curve. Choose one with `label=`, as in "
            f"explore(label={predictions.labels[0]!r})."
        )
    is_binary = predictions.task == "binary" and kind_of(model) == "binary"
    if not (is_binary or predictions.has_rows):
        raise MissingInputError(
            f"Exploring the minimum score needs the rows, but {quote(name)} has only counts. "
            "Choose a class with `label=`."
        )
    return Ranking(name, Threshold if is_binary else MinScore, predictions, policy, terms)


def _right_or_wrong(predictions: Predictions) -> Predictions:
    """The binary task in which the top score flags right answers.

    A threshold on it keeps the items that a minimum score does. Its precision is the accuracy of
    those answers, and its flagged share is the coverage.
    """
    rows = predictions.need_rows()
    return replace(
        rows,
        labels=("wrong", "right"),
        truth=(rows.decided == rows.truth).astype(np.int8),
        scores=np.ascontiguousarray(rows.top_score),
        pos=1,
        score_class=1,
        pred=None,
        top=None,
        tie_order=None,
        dropped=None,
        tally_cache=TallyCache(),
    )
