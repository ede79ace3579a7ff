"""A policy as a SQL CASE expression that decides as `apply` does.

A made-up row goes through the same matching as real scores, which settles the classes, the tie
order and the float type. Rounding and 1 - score are then folded into each cut, so that the
database only compares a column with a constant.
"""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.limits import PROBABILITY_SLACK
from prcbook._utils.types import Label
from prcbook.core.data.model_outputs import DEFAULT_THRESHOLD, ModelOutputs
from prcbook.core.policy.applying import label_members, meaning_of_scores, model_outputs, renames_in
from prcbook.core.policy.base_policy import BasePolicy
from prcbook.core.policy.inputs import is_rest_pair
from prcbook.core.policy.matching import is_multilabel, match, model_classes, singled_out
from prcbook.core.policy.renaming import spellings
from prcbook.core.policy.sql_columns import SqlColumns
from prcbook.core.policy.sql_dialects import SqlDialect, all_of, find_dialect, number
from prcbook.core.tally.tally import in_type_of

_LARGEST = 1e308
_ALWAYS, _NEVER = "1 = 1", "1 = 0"


def policy_sql(
    policy: BasePolicy, columns: SqlColumns, dialect: str, dtype: Any
) -> str | dict[Label, str]:
    """The work behind `Policy.to_sql`."""
    sql, types = find_dialect(dialect), _column_types(dtype)
    if sql.float32 is None:
        types = types[:1]
    known = policy.inputs.probabilities if policy.inputs else None
    known = False if policy.lower_is_positive else known

    def writers(is_probability: bool) -> dict[Label | None, _Writer]:
        each = [_probe(policy, columns, kind, is_probability) for kind in types]
        return {key: _Writer(sql, [probes[key] for probes in each]) for key in each[0]}

    first = writers(known is not False)
    # A typed policy does not say whether its scores are probabilities.
    is_open = known is None and (len(columns.scores) > 1 or columns.is_top)
    others = writers(False) if is_open and not (columns.is_top and policy.cuts_class_score) else {}
    found = {key: one.expression(known, others.get(key)) for key, one in first.items()}
    return found[None] if None in found else {k: x for k, x in found.items() if k is not None}


def _column_types(dtype: Any) -> list[np.dtype[Any]]:
    if dtype is None:
        return [np.dtype(np.float64), np.dtype(np.float32)]
    for kind in (np.dtype(np.float64), np.dtype(np.float32)):
        if dtype in (kind.name, kind.type) or dtype is kind:
            return [kind]
    raise InputError(f"`dtype=` is {quote(dtype)}. Give 'float32' or 'float64'.")


@dataclass(frozen=True)
class _Probe:
    """A made-up row before and after matching, and the policy that then decides it."""

    policy: BasePolicy
    given: ModelOutputs
    seen: ModelOutputs
    columns: SqlColumns
    answers: Sequence[Label]


def _probe(
    policy: BasePolicy, columns: SqlColumns, dtype: np.dtype[Any], is_probability: bool
) -> dict[Label | None, _Probe]:
    """One probe for each label of a multilabel policy, or else one under the key None."""
    row = np.full((1, len(columns.scores)), 0.5 if is_probability else 2.0, dtype)
    scored, is_top = meaning_of_scores(
        policy, row, columns.headings, columns.classes, columns.pred is not None
    )
    if is_multilabel(policy):
        members = label_members(policy, row, scored, is_probability)
        return {
            seen.labels[1]: _Probe(own, seen, seen, SqlColumns((name,)), (0, 1))
            for (own, seen), name in zip(members, columns.scores, strict=True)
        }
    given = model_outputs(policy, row, scored, None, False) if columns.pred is None else None
    if given is None:
        listed = scored if scored and len(scored) > 1 else None
        example = (listed or model_classes(policy) or [policy.pos_label or 0])[-1]
        example = next((old for old, new in renames_in(policy) if new == example), example)
        given = model_outputs(policy, row, scored, [example], columns.is_top or is_top)
    seen, matched = match(policy, given)
    matched.decide(seen)  # A policy that does not fit these columns is refused as in apply().
    if singled_out(policy, given.labels) is not None and given.task == "binary":
        raise InputError(
            f"The policy is for the classes {listing(model_classes(policy))}. Give a column for "
            "each, or the positive class's alone."
        )
    return {None: _Probe(matched.oriented, given, seen, columns, seen.labels)}


@dataclass
class _Writer:
    """Writes one expression. `probes` has one for each float type that the columns may have."""

    sql: SqlDialect
    probes: Sequence[_Probe]
    needs_probability: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self.probe = probe = self.probes[0]
        self.names = [self.sql.name(name) for name in probe.columns.scores]
        # One expression has one type, so the 3 of ("not 3", 3) is text.
        is_text = any(isinstance(label, str) for label in probe.answers)
        self.answers = [self.sql.label(str(x) if is_text else x) for x in probe.answers]

    def expression(self, are_probabilities: bool | None, otherwise: "_Writer | None") -> str:
        """`otherwise` decides a row outside [0, 1], if nothing says what the scores are."""
        body = self._body()
        other = body if otherwise is None else otherwise._body()  # noqa: SLF001
        is_bounded = are_probabilities or other != body
        is_bounded |= are_probabilities is None and otherwise is None and self.needs_probability
        cases = [(self._readable(bool(is_bounded)), body)]
        if other != body:
            cases.append((self._readable(False), other))
        return _case(cases)

    def _readable(self, as_probabilities: bool) -> str:
        """A condition that fails for NULL, NaN, infinities and text.

        DuckDB settles a range check from Parquet's statistics, which leave NaN out, so x - x tests
        for that. The plus keeps SQLite from comparing a column of text with a number as text.
        """
        within = f"< {number(_LARGEST)}"
        if as_probabilities:
            within = f"BETWEEN {number(-PROBABILITY_SLACK)} AND {number(1 + PROBABILITY_SLACK)}"
        return all_of([f"{name} - {name} = 0 AND +{name} {within}" for name in self.names])

    def _body(self) -> str:
        probe = self.probe
        if probe.policy.cuts_top_score:
            if probe.columns.is_top and not (probe.columns.classes or model_classes(probe.policy)):
                assert probe.columns.pred is not None
                passes = self._reaches(0, 0, lambda own: own.rule["min_score"])
                return _case([(passes, self.sql.name(probe.columns.pred))])
            return self._by_choice(self._gated)
        if not probe.policy.cuts_class_score:
            return _case([(_NEVER, self.answers[-1])])
        return self._by_choice(self._cut) if probe.seen.has_top else self._cut(None)

    def _cut(self, chosen: int | None) -> str:
        """A threshold or a band on the positive class's score."""
        rule, positive = self.probe.policy.rule, self.probe.seen.positive()
        yes, no = self.answers[positive], self.answers[1 - positive]
        upper = "threshold" if "threshold" in rule else "upper"
        flagged = self._reaches(positive, chosen, lambda own: own.rule[upper])
        if "lower" not in rule:
            return _case([(flagged, yes), (_ALWAYS, no)])
        cleared = self._reaches(
            positive, chosen, lambda own: own.rule["lower"], rule["include_lower"], negated=True
        )
        return _case([(flagged, yes), (cleared, no)])

    def _gated(self, chosen: int) -> str:
        """The chosen class, if its score reaches its minimum."""
        passes = self._reaches(
            chosen, chosen, lambda own: own.minimums(self.probe.seen.labels)[chosen]
        )
        return "NULL" if passes == _NEVER else _case([(passes, self.answers[chosen])])

    def _by_choice(self, then: Callable[[int], str]) -> str:
        """A branch for each class that the model may choose. Mirrors `ModelOutputs.decided`."""
        given, seen, pred = self.probe.given, self.probe.seen, self.probe.columns.pred
        places = {label: at for at, label in enumerate(seen.labels)}
        if pred is not None:
            name, renames = self.sql.name(pred), renames_in(self.probe.policy)
            if is_rest_pair(given.labels) and not seen.has_top:
                own = [self.sql.label(x) for x, _ in spellings(given.labels[1:], renames)]
                rest = all_of([f"{name} <> {x}" for x in own]) or f"{name} IS NOT NULL"
                return _case([*((f"{name} = {x}", then(1)) for x in own), (rest, then(0))])
            branches = [
                (self.sql.label(written), then(places.get(label, 0)))
                for written, label in spellings(given.labels, renames)
            ]
            return _case(branches, name)
        if given.task == "binary" and seen.pos is not None and seen.is_probability:
            first = seen.ties[0]
            wins = self._reaches(first, None, lambda _: DEFAULT_THRESHOLD)
            return _case([(wins, then(first)), (_ALWAYS, then(1 - first))])
        order = [seen.labels[at] for at in seen.ties]
        if given.labels != seen.labels:
            order = list(seen.tie_order or ())
        columns = dict(zip(given.labels, self.names, strict=True))
        values = [columns[label] for label in order]
        if seen.score_type != given.score_type:
            values = [self.sql.as_float32(value) for value in values]
        results = [then(places.get(label, 0)) for label in order]
        if self.sql.greatest is not None:
            return _case(list(zip(values, results, strict=True)), self.sql.largest(values))
        wins_from = [
            all_of([f"{value} >= {later}" for later in values[at + 1 :]]) or _ALWAYS
            for at, value in enumerate(values)
        ]
        return _case(list(zip(wins_from, results, strict=True)))

    def _column_of(self, scored: int, chosen: int | None) -> tuple[str, bool]:
        """The column behind a class's score, and whether it is the other class's."""
        given, seen = self.probe.given, self.probe.seen
        if seen.has_top:
            return self.names[0], scored != chosen
        if seen.score_ndim == 2:
            return self.names[scored], False
        at = given.labels.index(seen.labels[1]) if given.score_ndim == 2 else 0
        return self.names[at], scored != seen.score_class

    def _reaches(
        self,
        scored: int,
        chosen: int | None,
        cut_of: Callable[[Any], float],
        strictly: bool = False,
        negated: bool = False,
    ) -> str:
        """The condition that a class's score reaches a cut or, if `negated`, that it does not."""
        name, is_other = self._column_of(scored, chosen)
        self.needs_probability |= is_other
        edges = [_edge(x.seen, cut_of(x.policy), is_other, strictly) for x in self.probes]
        is_rising = is_other == negated
        if math.isinf(edges[0]):
            return _ALWAYS if (edges[0] < 0) == is_rising else _NEVER
        # Of two neighbouring doubles, show the one with fewer digits: `<= 0.2`, not `< 0.2000…4`.
        before = math.nextafter(edges[0], -math.inf)
        is_after = len(repr(before)) < len(repr(edges[0]))
        bound = number(before if is_after else edges[0])
        if len(edges) == 2 and (narrow := _next_float32(edges[1])) != _next_float32(edges[0]):
            own = number(math.nextafter(narrow, -math.inf) if is_after else narrow)
            bound = f"CASE typeof({name}) WHEN '{self.sql.float32}' THEN {own} ELSE {bound} END"
        sign = (">" if is_after else ">=") if is_rising else ("<=" if is_after else "<")
        return f"{name} {sign} {bound}"


def _edge(seen: ModelOutputs, cut: float, is_other: bool, strictly: bool) -> float:
    """The lowest value of a column at which the comparison with a cut changes, by bisection."""
    if math.isinf(cut):
        return -cut if is_other else cut
    assert seen.score_type is not None
    limit = in_type_of(cut, np.empty(0, seen.score_type))

    def is_past(value: float) -> bool:
        score = limit.dtype.type(value)
        if is_other:
            score = 1 - score if seen.is_probability else -score
        return bool(score > limit if strictly else score >= limit) != is_other

    low, high = _rank(-_LARGEST), _rank(_LARGEST)
    with np.errstate(over="ignore"):
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_past(_at_rank(middle)) else (middle, high)
    return _at_rank(high)


def _rank(value: float) -> int:
    """A double's place among all doubles: their bits sort as integers do."""
    bits: int = struct.unpack("q", struct.pack("d", abs(value)))[0]
    return -bits if value < 0 else bits


def _at_rank(rank: int) -> float:
    return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)


def _next_float32(value: float) -> float:
    """The lowest float32 that is at least this value, or a bound on them all."""
    with np.errstate(over="ignore"):
        near = np.float32(value)
        found = float(near if float(near) >= value else np.nextafter(near, np.float32(np.inf)))
    return min(found, _LARGEST)


def _case(branches: Sequence[tuple[str, str]], subject: str | None = None) -> str:
    """A CASE of (condition, result) pairs, which is NULL if none holds."""
    lines: list[str] = []
    for condition, result in branches:
        is_last = condition == _ALWAYS and bool(lines)
        lines.append(f"ELSE {result}" if is_last else f"WHEN {condition} THEN {result}")
        if is_last:
            break
    opening = "CASE" if subject is None else f"CASE {subject}"
    return " ".join([opening, *lines, "END"])
