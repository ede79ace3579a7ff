"""Which column is the truth, which the scores and which the predictions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data import names
from prcbook.core.data.class_columns import classes_of_columns, match_names
from prcbook.core.data.column_roles import CARRIED, ROLES
from prcbook.core.data.labels import tidy
from prcbook.core.data.names import check_no_weights
from prcbook.core.data.origin import ColumnsNote
from prcbook.core.data.spelling import fold, spell
from prcbook.reading.columns.group_columns import find_groups, groups_note
from prcbook.reading.columns.label_columns import find_truth, only, pred_candidates
from prcbook.reading.columns.long_tables import check_one_row_each
from prcbook.reading.columns.no_scores import no_scores_error
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.score_columns import Group, Search, is_confidence
from prcbook.reading.formats.margins import FRACTION
from prcbook.reading.request import Request, find_columns
from prcbook.reading.table import Table
from prcbook.reading.values.classes import find_gaps, holds_lists, typed
from prcbook.reading.values.lists import find_separator, split_labels


@dataclass(frozen=True)
class Roles:
    """The columns that play each role.

    `score_classes` gives the class of each score column, where their names say. `label_sep` joins
    the labels in a cell of a multilabel table.
    """

    truth: Group = ()
    score: Group = ()
    pred: Group = ()
    top_score: str | None = None
    carried: Mapping[str, str] = field(default_factory=dict)
    score_classes: tuple[Any, ...] | None = None
    score_is_vector: bool = False
    multilabel: bool = False
    label_sep: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def by_role(self) -> dict[str, Group]:
        given = {x: self.carried.get(x) if x in CARRIED else getattr(self, x) for x in ROLES}
        return {role: x if isinstance(x, tuple) else (x,) for role, x in given.items() if x}

    @property
    def sentence(self) -> str:
        """Which columns were used as what."""
        parts = [f"{listing(x, 6)} as {ROLES[role].noun}" for role, x in self.by_role.items()]
        return ColumnsNote(f"Columns used: {'; '.join(parts)}.")


def find_sides(profile: ColumnProfile, request: Request, label_sep: str | None = None) -> Roles:
    """The roles that were named, the truth, the predictions, and whether those hold lists."""
    roles = asked_roles(profile.table, request)
    if not roles.truth:
        roles = replace(roles, truth=find_truth(profile, _free(profile, roles), roles.pred))
    roles = with_pred(profile, roles)
    _check_headed(profile, roles)
    return _with_task(profile, roles, label_sep, bool(request.no_answer))


def _check_headed(profile: ColumnProfile, roles: Roles) -> None:
    """A first item that is taken for the header would be lost without a sign."""
    named = [*roles.truth, *roles.pred, *roles.score]
    if not profile.table.headed or len(roles.truth) > 1 or any(map(names.kind_of, named)):
        return
    headings = [profile.table.written(name) for name in named]
    classes = {spell(x) for name in named[: 1 + bool(roles.pred)] for x in profile.labels(name)}
    is_a_score = len(roles.score) == 1 and FRACTION.fullmatch(headings[-1])
    are_classes = len(named) > 1 and classes.issuperset(headings)
    # pandas heads the columns that nobody named 0, 1 and so on.
    if is_a_score or (are_classes and profile.table.columns[:2] != ["0", "1"]):
        raise InputError(
            f"The headings {listing(headings)} look like the first item. If so, give "
            "`header=False` and name the columns by number, from 1. If not, rename the columns."
        )


def find_roles(
    profile: ColumnProfile, request: Request, roles: Roles, classes: Sequence[Any] = ()
) -> Roles:
    """Every role in a table, or in a sample of one. `classes` adds any that the sample lacks.

    >>> from prcbook.reading.frames import from_memory
    >>> profile = ColumnProfile(from_memory({"Label": ["a", "b"], "prob_b": [0.2, 0.9]}))
    >>> find_roles(profile, Request(), find_sides(profile, Request())).sentence
    "Columns used: 'Label' as the truth; 'prob_b' as the scores."
    """
    if not roles.multilabel:
        for name in (*roles.truth, *roles.pred):
            profile.check_variety(name)
    roles = with_scores(profile, roles, request, classes)
    unjudged = [*_free(profile, roles), *roles.by_role.get("groups", ())]
    check_one_row_each(profile, unjudged, roles.truth, roles.score)
    if "groups" not in (*roles.carried, *request.declined):
        roles = _with_groups(profile, roles)
    if "sample_weight" not in (*roles.carried, *request.declined):
        roles = _without_weights(profile, roles)
    return _noting_counts(profile, roles)


def _with_groups(profile: ColumnProfile, roles: Roles) -> Roles:
    """Rows that share an id are alike, and taking them as independent would overstate certainty."""
    written = {name: profile.table.written(name) for name in _free(profile, roles)}
    if (name := find_groups(profile.table.frame, written)) is None:
        return roles
    carried = {**roles.carried, "groups": name}
    return replace(roles, carried=carried, notes=(*roles.notes, groups_note(name)))


def _without_weights(profile: ColumnProfile, roles: Roles) -> Roles:
    """Weights are never assumed, and a column that is plainly weights is never passed over."""
    free = _free(profile, roles)
    check_no_weights(map(profile.table.written, free))
    unused = list(filter(profile.is_numeric, profile.named(names.PERHAPS_WEIGHTS, free)))
    if not unused:
        return roles
    note = f"Rows count equally. If {quote(unused[0])} weights them, give it as `sample_weight=`."
    return replace(roles, notes=(*roles.notes, note))


def _noting_counts(profile: ColumnProfile, roles: Roles) -> Roles:
    """A table of counts read as one item a row would give wrong figures without a sign."""
    unused = profile.named(names.COUNTS, _free(profile, roles))
    is_weighted = roles.carried.keys() & {"counts", "sample_weight"}
    if is_weighted or not unused or profile.is_fractional(unused[0]):
        return roles
    if _is_tally(profile, roles, unused[0]):
        raise InputError(
            f"The table seems to have a row for each pair of classes, counted in "
            f"{quote(unused[0])}. Give that column as `counts=` or, if each row is one item, "
            "remove it."
        )
    note = f"Each row is one item. If {quote(unused[0])} counts items, give it as `counts=`."
    return replace(roles, notes=(*roles.notes, note))


def _is_tally(profile: ColumnProfile, roles: Roles, counts: str) -> bool:
    """Whether rows are a matrix's cells, perhaps for each slice: no two are alike, without ids."""
    others = [name for name in _free(profile, roles) if name != counts]
    if roles.score or roles.top_score or roles.multilabel or len(others) > 2:
        return False
    if not (profile.numbers(counts) > 1).any() or any(map(profile.lists, others)):
        return False
    frame = profile.table.frame
    slices = [name for name in others if 2 * frame[name].nunique() <= len(frame)]
    return not frame.duplicated([*roles.truth, *roles.pred, *slices]).any()


def asked_roles(table: Table, request: Request) -> Roles:
    """The roles that the caller gave."""
    found: dict[str, Any] = {}
    for role in ROLES:
        columns = [
            x for name in request.names(role) for x in find_columns(name, table.columns, role)
        ]
        if ROLES[role].is_group:
            found[role] = tuple(columns)
        elif len(columns) > 1:
            raise InputError(f"`{role}=` takes one column, not {listing(columns)}. Name one.")
        elif columns:
            found[role] = columns[0]
    carried = {role: found.pop(role) for role in CARRIED if role in found}
    roles = Roles(carried=carried, **found)
    uses = Counter(x for role, own in roles.by_role.items() if role != "strata" for x in own)
    if twice := [name for name, times in uses.items() if times > 1]:
        raise InputError(f"The column {quote(twice[0])} is named twice. Give it one role.")
    return roles


def _free(profile: ColumnProfile, roles: Roles) -> list[str]:
    used = {name for columns in roles.by_role.values() for name in columns}
    # A sample may be stratified by its truth or its predictions, which are still to be found.
    if (strata := roles.carried.get("strata")) and names.kind_of(strata) in ("truth", "pred"):
        used = {x for role, own in roles.by_role.items() if role != "strata" for x in own}
    return [name for name in profile.table.columns if name not in used]


def with_pred(profile: ColumnProfile, roles: Roles) -> Roles:
    """The roles with the column of predicted classes found, if there is one."""
    if roles.pred:
        return roles
    free = _free(profile, roles)
    found = pred_candidates(profile, free, roles.truth)
    if not found and len(roles.truth) == 1:
        classes = profile.labels(roles.truth[0])
        for name in profile.named(names.PRED_AT_A_PINCH, free):
            given = [spell(label) for label in profile.labels(name)]
            found += [name] if 2 * len(match_names(given, classes)) >= len(given) > 0 else []
    if found and roles.score and (rivals := _rivals(profile, free, roles.score)):
        note = (
            f"{listing(found)} was not used, as it may belong with {listing(rivals)} and not with "
            "the scores that were named. To use it, give it as `pred=`."
        )
        return replace(roles, notes=(*roles.notes, note))
    return replace(roles, pred=only([(name,) for name in found], "pred"))


def _rivals(profile: ColumnProfile, free: Sequence[str], chosen: Group) -> list[str]:
    """Another model's scores."""
    rivals = [x for x in free if names.kind_of(x) == "score" and profile.is_fractional(x)]
    return [] if profile.sum_to_one([*chosen, *rivals]) else rivals


def _with_task(
    profile: ColumnProfile, roles: Roles, label_sep: str | None, may_stray: bool
) -> Roles:
    """With `may_stray`, answers can be any text, so the truth alone says what the task is."""
    lone = [group[0] for group in (roles.truth, roles.pred) if len(group) == 1]
    frame = profile.table.frame
    if may_stray and len(lone) == 2 and holds_lists(frame[lone[1]]):
        answers = profile.cells(lone[1])
        lone = lone[:1] if 2 * sum(isinstance(x, str) for x in answers) > len(answers) else lone
    if len(roles.truth) > 1 or any(holds_lists(frame[x]) or profile.lists(x) for x in lone):
        joined = [x for x in lone if not holds_lists(frame[x]) and not profile.lists(x)]
        if label_sep != "" or not profile.table.spelled or len(joined) == len(lone):
            roles, lone = replace(roles, multilabel=True), joined
    if label_sep is not None:
        return replace(roles, multilabel=roles.multilabel or bool(label_sep), label_sep=label_sep)
    cells = [x for name in lone if not profile.lists(name) for x in profile.labels(name)]
    cells = [cell for cell in cells if isinstance(cell, str)]
    named = {fold(text) for members in profile.families.values() for text in members.values()}
    mark = find_separator(cells, named | set(map(fold, profile.keys)), profile.table.sep == ";")
    true = [x for x in profile.labels(roles.truth[0]) if isinstance(x, str)]
    if mark and not roles.multilabel and not any(mark in cell for cell in true):
        answers = profile.cells(roles.pred[0])
        if may_stray:
            return roles
        if 2 * sum(mark in str(cell) for cell in answers) < len(answers):
            note = (
                f"Some answers join classes with {mark!r}, but each item has one true class, so "
                "they count as wrong. See `no_answer=`; for a multilabel task, give `label_sep=`."
            )
            return replace(roles, notes=(*roles.notes, note))
    cells = true if may_stray and not roles.multilabel else cells
    if mark is not None:
        note = (
            f"Cells such as {quote(next(cell for cell in cells if mark in cell))} were read as "
            f"lists of labels joined by {mark!r}. If each is one class, give an empty `label_sep=`."
        )
        return replace(roles, multilabel=True, label_sep=mark, notes=(*roles.notes, note))
    alone = set(cells)
    doubtful = (x for x in cells if set(x) & set("|;") or (" " in x and alone >= set(x.split())))
    if example := next(doubtful, None):
        note = f"{quote(example)} was read as one label. If it joins several, give `label_sep=`."
        return replace(roles, notes=(*roles.notes, note))
    return roles


def _classes_seen(profile: ColumnProfile, roles: Roles, more: Sequence[Any]) -> list[Any]:
    if len(roles.truth) > 1:
        return classes_of_columns([profile.table.written(x) for x in roles.truth], ()) or []
    lone = [group[0] for group in (roles.truth, roles.pred) if len(group) == 1]
    seen = [label for name in lone for label in profile.labels(name)]
    if mark := roles.label_sep:
        seen = [label for cell in seen for label in split_labels(spell(cell), mark)]
    seen = list(dict.fromkeys([*seen, *(x for x in map(tidy, more) if x is not None)]))
    if not profile.table.spelled:
        return seen
    texts = list(dict.fromkeys(map(spell, seen)))
    named = [text for members in profile.families.values() for text in members.values()]
    headed = set(map(fold, [*named, *profile.keys, *map(str, more)]))
    gaps, _ = find_gaps([texts], [x for x in texts if fold(x) in headed], lone_score=False)
    return list(dict.fromkeys(typed([text for text in texts if text not in gaps]).values()))


def with_scores(
    profile: ColumnProfile, roles: Roles, request: Request, more: Sequence[Any]
) -> Roles:
    """The roles with the scores found, and each score column matched to its class."""
    free = _free(profile, roles)
    classes = _classes_seen(profile, roles, [*more, *(request.labels or ())])
    closed = request.labels is not None
    search = Search(profile, free, classes, roles.truth, roles.pred, roles.multilabel, closed)
    if roles.multilabel and not roles.pred:
        families = sorted(names.PRED_FAMILIES & profile.families.keys())
        found = [group for family in families if (group := search.family(family, indicators=True))]
        roles = replace(roles, pred=only(found, "pred"))
    if not roles.score and not roles.top_score:
        roles = _with_found_scores(search, roles, request)
    vector = len(roles.score) == 1 and bool(profile.lists(roles.score[0]))
    named = None
    if roles.score and not vector:
        written = [profile.table.written(name) for name in roles.score]
        named = classes_of_columns(written, classes, request.labels)
    return replace(roles, score_is_vector=vector, score_classes=tuple(named) if named else None)


def _with_found_scores(search: Search, roles: Roles, request: Request) -> Roles:
    profile = search.profile
    found = search.candidates()
    confidence = [
        (name,) for name in profile.named(names.CONFIDENCE, search.free) if profile.is_numeric(name)
    ]
    if not roles.multilabel and all(len(x) == 1 and not profile.lists(x[0]) for x in found):
        found += confidence
    if found and request.names("pred") and (rivals := pred_candidates(profile, search.free)):
        note = (
            f"{listing(found[0])} was not used, as it may belong with {listing(rivals)} and not "
            "with the predictions that were named. To use it, give `score=` or `top_score=`."
        )
        return replace(roles, notes=(*roles.notes, note))
    score = only(found, "score")
    if not score:
        return _without_scores(search, roles)
    lone = len(score) == 1 and not profile.lists(score[0]) and not roles.multilabel
    if lone and classes_of_columns([profile.table.written(score[0])], search.classes) is None:
        if len(roles.pred) == 1:
            if is_confidence(profile, score[0], roles.pred[0], search.classes, request.pos_label):
                return replace(roles, top_score=score[0])
        elif score in confidence and not (profile.numbers(score[0]) < 0.5).any():
            raise InputError(
                f"Column {quote(score[0])} looks like the confidence in a predicted class, but no "
                "column holds that class. Name it with `pred=` or, if this is the positive "
                "class's score, give it as `score=`."
            )
    return replace(roles, score=score)


def _without_scores(search: Search, roles: Roles) -> Roles:
    if not roles.pred:
        raise no_scores_error(search)
    alike = search.lookalikes()
    classes = {alike[at] for at in match_names(alike, search.classes)}
    if named := [name for name in alike if name in classes or names.kind_of(name) == "score"]:
        note = f"{listing(named)} was not used. If it holds this model's scores, give `score=`."
        return replace(roles, notes=(*roles.notes, note))
    return roles
