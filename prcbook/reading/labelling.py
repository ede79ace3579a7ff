"""Applying a policy to a file that has scores but no truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array, Label
from prcbook.core.data import names
from prcbook.core.data.class_columns import match_names
from prcbook.core.data.classes import complete_pair, declared_labels, infer_positive
from prcbook.core.data.labels import Coded, spelled_like
from prcbook.core.data.numbers import finite_range
from prcbook.core.data.spelling import fold, spell
from prcbook.core.policy.applying import decide_with_classes
from prcbook.core.policy.matching import is_multilabel, known_classes, model_classes
from prcbook.core.policy.policies import Policy
from prcbook.reading.assembling import complete_rows
from prcbook.reading.columns.policy_columns import with_policy_columns
from prcbook.reading.columns.preview import previewed_in_errors
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles, asked_roles, with_pred, with_scores
from prcbook.reading.columns.score_columns import match_each
from prcbook.reading.extracting import Extractor
from prcbook.reading.labelled import Labelled
from prcbook.reading.layouts.class_rows import with_class_columns
from prcbook.reading.options import Dialect
from prcbook.reading.request import Request
from prcbook.reading.sources import load_table
from prcbook.reading.table import Table
from prcbook.reading.values.classes import typed
from prcbook.reading.values.cleaning import Cleaner
from prcbook.reading.values.role_values import Columns

# Names that files use for the truth and for a model's answer alike.
_EITHER_SIDE = frozenset({"label", "labels", "class", "category", "sentiment"})


def label_table(
    policy: Policy, source: Any, request: Request, dialect: Dialect, column: str = "decision"
) -> Labelled:
    """What a policy decides for each row of a file or table.

    >>> from prcbook.core.policy.policies import Band
    >>> table = {"id": ["a", "b"], "score": [0.9, 0.5]}
    >>> label_table(Band(0.2, 0.7), table, Request(), Dialect()).answers["decision"].tolist()
    [1, None]
    """
    table = load_table(source, dialect, request.wanted, verbatim=True)
    with table.named_in_errors():
        table, request = with_class_columns(table, request, dialect)
    if dialect.scored_class is not None:  # The pivoted scores are numbers, and no file's text.
        table = replace(table, sep=None)
    with table.named_in_errors(), previewed_in_errors(table, request, has_truth=False):
        return Labeller.of(policy, table, request, dialect, column).label(table)


class ScoredRows(NamedTuple):
    """The values that a policy needs, from these `rows` of a table."""

    columns: Columns
    rows: Array
    notes: list[str]


@dataclass(frozen=True)
class Labeller:
    """A policy with the columns that it reads, for any number of tables that have them."""

    policy: Policy
    request: Request
    roles: Roles
    dialect: Dialect
    column: str

    @classmethod
    def of(
        cls, policy: Policy, table: Table, request: Request, dialect: Dialect, column: str
    ) -> Self:
        """Find the columns in this table."""
        policy = with_positive(policy, request.pos_label)
        is_named = bool(request.wanted)
        request = with_policy_columns(replace(request, policy=policy), table.columns)
        profile = _renamed(table, request)
        roles = _find_roles(policy, profile, request)
        if not is_named:
            _check_labelled_rows(policy, profile, roles)
        return cls(policy, request, roles, dialect, column)

    def dropping(self) -> Self:
        return replace(self, request=replace(self.request, drop_missing=True))

    def read(self, table: Table, finite: bool = True) -> ScoredRows:
        """Refuses a missing score unless asked to drop it and, with `finite`, an infinite one."""
        roles, request = self.roles, self.request
        origin, profile = replace(table.origin, roles=roles.by_role), _renamed(table, request)
        extractor = Extractor(profile, roles, origin, request.labels, self.dialect.decimal)
        columns = extractor.columns(model_classes(self.policy), Cleaner(request, origin))
        if profile.table.classes is not None:
            columns = columns.with_classes(profile.table.classes)
        notes = [roles.sentence, *table.notes, *roles.notes, *extractor.notes]
        rows = np.arange(len(table.frame))
        extractor.check_cells(columns, request.drop_missing)
        if request.drop_missing and (keep := complete_rows(columns, origin)) is not None:
            columns, rows = columns.keeping(keep), rows[keep]
            notes.append(f"Dropped {counted((~keep).sum(), 'row')} without a readable value.")
        for role in ("score", "top_score"):
            if finite and (numbers := getattr(columns, role)) is not None:
                finite_range(numbers.values, role, replace(origin, kept=rows))
        return ScoredRows(columns, rows, notes)

    def label(self, table: Table) -> Labelled:
        columns, rows, notes = self.read(table)
        answers, classes = _decide(self.policy, columns, self.request, self.column)
        if taken := [name for name in answers if fold(name) in map(fold, table.columns)]:
            raise InputError(
                f"There is already a column {quote(taken[0])}. Name the new one with `column=`."
            )
        scored = (*self.roles.score, *self.roles.by_role.get("top_score", ()))
        return Labelled(table, rows, answers, notes, scored, classes)


def _renamed(table: Table, request: Request) -> ColumnProfile:
    """Score columns under the policy's names. The policy itself renames predicted classes."""
    if not request.rename_pred:
        return ColumnProfile(table)
    cleaner = Cleaner(request, table.origin)
    classes = table.classes and tuple(cleaner.headings(table.classes, "score"))
    header = tuple(map(spell, cleaner.headings(table.header, "score")))
    return ColumnProfile(replace(table, header=header, classes=classes))


def with_positive(policy: Policy, pos_label: Any) -> Policy:
    """The policy with the user's positive class, which must not contradict its own."""
    if pos_label is None:
        return policy
    label = spelled_like(pos_label, known_classes(policy))
    if policy.pos_label not in (None, label) or is_multilabel(policy):
        raise InputError("The policy already says what is positive. Leave `pos_label=` out.")
    return replace(policy, pos_label=label)


def _find_roles(policy: Policy, profile: ColumnProfile, request: Request) -> Roles:
    classes = model_classes(policy) or list(request.labels or ()) or _scored_classes(profile)
    roles = replace(asked_roles(profile.table, request), multilabel=is_multilabel(policy))
    if not roles.multilabel:
        roles = with_pred(profile, roles)
    try:
        roles = with_scores(profile, roles, replace(request, pos_label=policy.pos_label), classes)
    except InputError as error:
        if policy.labels is not None:
            error.args = (f"{error} The policy is for the classes {listing(policy.labels)}.",)
        raise
    if not roles.score and not roles.top_score:
        raise InputError(
            f"A policy needs scores, but only the predicted classes in {listing(roles.pred)} were "
            "found. Name the scores with `score=` or `top_score=`."
        )
    return replace(roles, pred=()) if roles.multilabel else roles


def _scored_classes(profile: ColumnProfile) -> list[Label]:
    """For a policy that names no classes, those in names such as prob_<c>."""
    texts = [
        text
        for family, members in profile.families.items()
        for name, text in members.items()
        if family not in names.TRUTH_FAMILIES
        and profile.keys[name] not in names.SCORE | names.CONFIDENCE
        and names.key(text) not in names.NOT_CLASSES
        and profile.is_fractional(name)
        and profile.is_probability(name)
    ]
    return list(typed(texts).values())


def _check_labelled_rows(policy: Policy, profile: ColumnProfile, roles: Roles) -> None:
    """Unnamed scores fit any policy, so a column of labels is the only sign of another meaning."""
    if roles.score_classes is not None or roles.pred or roles.multilabel:
        return
    labels = model_classes(policy)
    for name in profile.named(names.TRUTH, profile.keys)[:1]:
        seen = [spell(label) for label in profile.labels(name)]
        if policy.labels is not None and seen and not match_names(seen, labels):
            raise InputError(
                f"The policy is for the classes {listing(labels)}, but column {quote(name)} has "
                f"{listing(seen)}. If this is the right file, name its scores with `score=`."
            )
        if profile.keys[name] in _EITHER_SIDE and _may_be_confidence(policy, profile, roles, name):
            raise InputError(
                f"Column {quote(roles.score[0])} is never below 0.5, whatever {quote(name)} is, "
                f"so it may be the confidence in {quote(name)}. If so, give them as `top_score=` "
                "and `pred=`. If it is one class's score, give it as `score=`."
            )


def _may_be_confidence(policy: Policy, profile: ColumnProfile, roles: Roles, name: str) -> bool:
    """Text classifiers write their answer as `label`, and the confidence in it as `score`."""
    inputs = policy.inputs
    if roles.score_is_vector or len(roles.score) != 1 or (inputs and inputs.range[0] >= 0.5):
        return False
    scores = profile.numbers(roles.score[0])
    if not profile.is_probability(roles.score[0]) or (scores < 0.5).any():
        return False
    labels = known_classes(policy) or profile.labels(name)
    if len(labels) == 1:
        labels = complete_pair(labels[0], None)
    scored = inputs.score_class if inputs and inputs.score_class is not None else policy.pos_label
    at = infer_positive(labels) if scored is None else match_each([scored], labels)[0]
    given = match_each(profile.cells(name), labels)
    return bool(((given >= 0) & (given != at)).any())


def decision_inputs(
    policy: Policy, columns: Columns, request: Request
) -> tuple[Policy, Array, list[Label] | None, Coded | None, bool]:
    """The arguments of `applying.decide` for these columns."""
    scores = columns.score or columns.top_score
    assert scores is not None
    classes = list(scores.classes or request.labels or ()) or None
    pred = columns.pred if isinstance(columns.pred, Coded) else None
    if columns.top_score is not None:
        if pred is None:
            raise InputError("`top_score=` is the confidence in a predicted class. Give `pred=`.")
        classes = classes or model_classes(policy) or sorted(pred.values, key=str)
    elif scores.values.ndim == 1 and policy.labels is None and not is_multilabel(policy):
        scored = scores.classes[0] if scores.classes else None
        if scored is None and pred is not None:
            scored = 1 if policy.pos_label is None else policy.pos_label
        if scored is not None:
            policy, classes = _about(policy, scored, request, pred), [scored]
    if classes is not None:
        classes = declared_labels(classes, model_classes(policy), "The list of score columns")
    return policy, scores.values, classes, pred, columns.top_score is not None


def _decide(
    policy: Policy, columns: Columns, request: Request, column: str
) -> tuple[dict[str, Array], Sequence[Label]]:
    """The new columns by name, and the values that they can hold."""
    policy, scores, classes, pred, is_top = decision_inputs(policy, columns, request)
    answers, possible = decide_with_classes(policy, scores, classes, pred, is_top)
    if answers.ndim == 1:
        return {column: answers}, possible
    marks = np.array([0, 1, None], object)[np.where(pd.isna(answers), 2, answers.astype(bool))]
    labels = classes or known_classes(policy)
    return {f"{column}_{label}": marks[:, at] for at, label in enumerate(labels)}, (0, 1)


def _about(policy: Policy, scored: Label, request: Request, pred: Coded | None) -> Policy:
    """A policy that names no classes, given those that a lone score implies."""
    seen = known_classes(policy) or list(request.labels or (pred.values if pred else ()))
    scored = spelled_like(scored, seen)
    others = [label for label in (*seen, policy.pos_label) if label not in (scored, None)]
    pair = complete_pair(scored, None) if not others else [others[0], scored]
    positive = scored if policy.pos_label is None else policy.pos_label
    return replace(policy, labels=tuple(pair), pos_label=positive)
