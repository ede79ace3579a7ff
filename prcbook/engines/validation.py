"""One scan of a table: its classes, and everything that could be wrong with its rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from prcbook._utils.errors import InputError, quote
from prcbook._utils.formatting import counted
from prcbook._utils.limits import MAX_CLASSES
from prcbook._utils.types import Array
from prcbook.core.data import classes, numbers
from prcbook.core.data.labels import Coded, factorize, tidy
from prcbook.core.data.origin import Origin
from prcbook.engines.formulas import any_of, row_extremes
from prcbook.engines.opening import Frame, LazyTable, lookup
from prcbook.engines.values import NumberColumns, as_classes, plain_label
from prcbook.reading.columns.long_tables import LEVELS, check_one_row_each, id_columns
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles
from prcbook.reading.frames import from_arrow
from prcbook.reading.limits import check_for_duckdb
from prcbook.reading.request import Request
from prcbook.reading.values import answers
from prcbook.reading.values.cleaning import Cleaner
from prcbook.reading.values.drop_advice import outcome, paired_outcomes, way_on
from prcbook.reading.values.gaps import is_absent, unreadable_error
from prcbook.reading.values.vector_order import order_from_predictions, order_note

_MOST_PAIRS = 4_000_000
_SAMPLE_CELLS = 200_000
_SOUGHT_ITEMS = 100
_MOST_MARKS = 10_000
_SOMEWHERE = "in one or more rows"
_AMOUNTS = {"importance": "sample_weight", "items": "counts"}


class RowLocation(Origin):
    """An engine's rows have no order, so a message cannot point at one."""

    def where(self, row: int) -> str:
        return "one or more rows"


@dataclass(frozen=True)
class _Summary(Coded):
    """The distinct labels of a column of `rows` rows."""

    rows: int

    def __len__(self) -> int:
        return self.rows


class TableValidation:
    """The rows grouped by their stored truth and prediction, and by whether a number is missing."""

    def __init__(
        self, table: LazyTable, profile: ColumnProfile, roles: Roles, request: Request
    ) -> None:
        if table.engine.name == "DuckDB":
            check_for_duckdb(len(table.header), len(roles.score))
        self.roles, self._table, self._request = roles, table, request
        self.origin = RowLocation(roles=roles.by_role)
        self.numbers = NumberColumns(table, profile, table.frame)
        self.numbers.add(roles)
        self.sides = {
            role: names[0] for role in ("truth", "pred") if (names := getattr(roles, role))
        }
        for role, name in self.sides.items():
            # Ids in place of classes would make as many groups as rows.
            if len((sampled := profile.coded(name)).values) > MAX_CLASSES:
                classes.check_column(
                    Coded(sampled.codes[sampled.codes >= 0], sampled.values),
                    role,
                    self.origin,
                    True,
                )
        labels = {
            role: plain_label(self.numbers.inner(name), self.numbers.kind(name))
            for role, name in self.sides.items()
        }
        gaps = [nw.col(column).is_null() for column in self.numbers.sources]
        gap = any_of(gaps) if gaps else nw.lit(False)
        self.frame: Frame = self.numbers.frame.with_columns(**labels, gap=gap)
        self._groups = self._scan()
        self.stored: dict[str, list[Any]] = {}
        places = {}
        for role in self.sides:
            encoded = self._groups[role].combine_chunks().dictionary_encode("encode")
            self.stored[role], places[role] = (
                encoded.dictionary.to_pylist(),
                encoded.indices.to_numpy(),
            )
        self.cleaned: dict[str, int] = {}
        values = self.stored
        if request.cleans:
            values, places = self._clean(places)
        self.rows = int(self._column("rows").sum())
        declared = [*(request.labels or ()), *(self.numbers.score_classes or ())]
        lone = len(self.numbers.scores) == 1
        found = as_classes(list(values.values()), table.spelled, declared, lone)
        self._values = values
        self.labels = dict(zip(self.sides, found, strict=True))
        self._codes = {role: self.labels[role].codes[places[role]] for role in self.sides}
        # A blank prediction is no answer, but a top score cannot rank it.
        needs_answer = not request.keeps_blanks and roles.top_score is not None
        self.needed = [role for role in self.sides if role == "truth" or needs_answer]
        self._complete = ~self._column("gap") & np.all(
            [self._codes[role] >= 0 for role in self.needed], axis=0
        )
        self._blank = self._codes.get("pred", np.zeros(len(self._groups))) < 0
        self.blanks = int(self._column("rows")[self._complete & self._blank].sum())
        self.kept = int(self._column("rows")[self._complete].sum())

    def _clean(self, places: dict[str, Array]) -> tuple[dict[str, list[Any]], dict[str, Array]]:
        """The cleaned label of each stored value, and the places of the groups that stay."""
        cleaner, numbers = Cleaner(self._request, self.origin), self.numbers
        if numbers.score_classes and self.roles.score_is_vector:
            numbers.score_classes = cleaner.headings(numbers.score_classes, "score")
        elif not numbers.score_classes and len(numbers.scores) > 1:
            cleaner.check_order([x for x in map(tidy, self.stored["truth"]) if x is not None])
        sides = {"pred": Coded(np.full(len(self._groups), -1), [])}
        sides |= {role: Coded(places[role], self.stored[role]) for role in places}
        rows, scored = self._column("rows"), numbers.score_classes or ()
        cleaned = cleaner.sides(sides["truth"], sides["pred"], scored, rows)
        self.cleaned, stays = cleaned.counts(rows), ~cleaned.ignored
        values = {}
        for role in places:
            labels = np.full(len(self.stored[role]), None, object)
            labels[places[role][stays]] = getattr(cleaned, role).spelled_out(stays)
            values[role] = labels.tolist()
        if not stays.all():
            gone = [self.stored["truth"][at] for at in np.unique(places["truth"][~stays])]
            known = {raw: 1 for raw in gone if raw is not None}
            is_gone = lookup(self.frame, "truth", known, 0) == 1
            self.frame = self.frame.filter(
                ~(is_gone | nw.col("truth").is_null()) if None in gone else ~is_gone
            )
            self._groups = self._groups.filter(stays)
        return values, {role: codes[stays] for role, codes in places.items()}

    @property
    def has_blanks(self) -> bool:
        return bool(self._blank.any())

    @property
    def blanks_lack_numbers(self) -> bool:
        return bool((self._blank & self._column("gap")).any())

    def check(self) -> None:
        """Refuse what the same rows would be refused for in memory."""
        if self._column("ragged").any():
            raise InputError(
                f"The lists in {self.origin.what('score')} differ in length. Give each row a score "
                f"for every class; most have {len(self.numbers.scores)}."
            )
        self._check_readable()
        if self.has_blanks and self._request.keeps_blanks:
            self._check_blanks()
        if self.kept < self.rows and not (self._request.drop_missing and self.kept):
            raise self._gap_error()
        if not np.isfinite(self.score_range).all():
            role = "top_score" if self.roles.top_score else "score"
            what = self.origin.what(role) if len(self.roles.score) < 2 else "A score"
            raise InputError(
                f"{what} is infinite in one or more rows. Replace infinities with finite numbers."
            )
        self._check_amounts()
        self._check_later_rows()
        if "pred" in self.sides:
            self._check_answers()
        declared = self._request.labels is not None or len(self.numbers.scores) > 1
        for role in self.sides:
            if not (found := self.classes(role)):
                continue
            summary = _Summary(np.arange(len(found)), found, self.kept)
            classes.check_column(summary, role, self.origin, declared)

    def _check_readable(self) -> None:
        """Refuse a value that is there but was not understood, whether or not rows may go."""
        for role, name in self.sides.items():
            for raw, code in zip(self._values[role], self.labels[role].codes, strict=True):
                if code < 0 and not is_absent(raw, role):
                    raise unreadable_error(name, role, raw, _SOMEWHERE)
        role_of = {name: role for role, names in self.roles.by_role.items() for name in names}
        for name in dict.fromkeys(self.numbers.sources.values()):
            if self.numbers.is_text(name) and self._column("gap").any():
                own = [x for x, source in self.numbers.sources.items() if source == name]
                lacks = nw.any_horizontal(nw.col(*own).is_null(), ignore_nulls=False)
                cells = self.frame.filter(lacks).select(self.numbers.inner(name)).unique()
                found = self._table.engine.collect(cells.head(_MOST_MARKS), "Checking rows")
                role, vector = role_of[name], self.roles.score_is_vector
                if odd := [x for x in found[0].to_pylist() if not is_absent(x, role)]:
                    error = unreadable_error(name, role, min(odd), _SOMEWHERE, vector=vector)
                    if role == "score" and not self.kept and not vector:
                        error.args = (f"{error} Predicted classes go in `pred=`.",)
                    raise error

    def _check_blanks(self) -> None:
        what = f"Column {quote(self.sides['pred'])}"
        if self.blanks_lack_numbers:
            rows = counted(self._column("rows")[self._blank].sum(), "row")
            raise InputError(
                f"{what} has no answer in {rows}, and some of those lack a weight or a count. "
                "Fill those in."
            )

    def _check_answers(self) -> None:
        true, given = self.classes("truth"), self.classes("pred")
        declared = [*(self._request.labels or ()), *(self.numbers.score_classes or ())]
        if prose := answers.free_text(given, [*true, *declared]):
            raise answers.free_text_error(len(prose), self.origin)
        if not declared and len(self.numbers.scores) < 2:
            answers.check_codings(true, given, self.kept, self.origin)
        if not declared and self.roles.score_is_vector:
            self._settle_vector_order(list(dict.fromkeys([*true, *given])))

    def _settle_vector_order(self, seen: list[Any]) -> None:
        sample = self.frame.filter(~nw.col("gap")).select("pred", *self.numbers.scores)
        size = max(_SAMPLE_CELLS // len(self.numbers.scores), _SOUGHT_ITEMS)
        rows = self._table.engine.collect(sample.head(size), "Sampling")
        places = dict(zip(self.stored["pred"], self.labels["pred"].codes.tolist(), strict=True))
        codes = np.array([places[raw] for raw in rows["pred"].to_pylist()])
        names = [label if label in seen else None for label in self.labels["pred"].values]
        scores = np.column_stack([rows[name].to_numpy() for name in self.numbers.scores])
        pred = factorize(Coded(codes, names), "")
        if order := order_from_predictions(scores, pred, seen, self.origin):
            self.numbers.score_classes = order
            notes = (*self.roles.notes, order_note(order, self.origin))
            self.roles = replace(self.roles, notes=notes)

    def _check_later_rows(self) -> None:
        """Another model's or class's rows may start after the sample, so look up a few items."""
        profile, roles = self.numbers.profile, self.roles
        used = {name for names in roles.by_role.values() for name in names}
        free = [name for name in profile.table.columns if name not in used]
        ids = id_columns(profile, free)
        if self.rows <= len(profile.table.frame) or not ids or not profile.named(LEVELS, free):
            return
        sought = []
        for name in ids:
            column = self.numbers.inner(name)
            if self.numbers.kind(name).is_integer() or self.numbers.kind(name) == nw.String:
                values = profile.table.frame[name].dropna().drop_duplicates()
                # Ids that are common in the sample name groups, and would fetch most of the table.
                if 2 * len(values) > len(profile.table.frame):
                    sought.append(nw.col(column).is_in(values.head(_SOUGHT_ITEMS).tolist()))
        if sought:
            query = self._table.frame.filter(nw.any_horizontal(*sought, ignore_nulls=True))
            rows = self._table.engine.collect(query.head(len(profile.table.frame)), "Sampling")
            if len(rows):
                found = from_arrow(rows.rename_columns(profile.table.columns))
                check_one_row_each(ColumnProfile(found), free, roles.truth, roles.score)

    def classes(self, role: str) -> list[Any]:
        """The labels that occur in complete rows, in the same order on every engine."""
        found = factorize(Coded(self._codes[role][self._complete], self.labels[role].values), "")
        return sorted(found.values, key=lambda label: (isinstance(label, str), label))

    @cached_property
    def score_range(self) -> tuple[float, float]:
        if "low" not in self._groups.column_names:
            return 0.0, 1.0
        return float(self._kept("low").min()), float(self._kept("high").max())

    def has_two_scores(self) -> bool:
        """Whether a lone score is really a hard label. The sample usually says that it is not."""
        low, high = self.score_range
        sampled = self.numbers.profile.numbers(self.roles.score[0])
        if low == high or ((sampled > low) & (sampled < high)).any():
            return False
        between = self.frame.filter(nw.col("s0").is_between(low, high, "none")).select("s0")
        return not len(self._table.engine.collect(between.head(1), "Checking rows"))

    def _scan(self) -> pa.Table:
        sums = {"rows": nw.len(), "ragged": nw.col("ragged").cast(nw.Int32).max()}
        sources = self.numbers.sources
        if scores := [column for column in sources if column in (*self.numbers.scores, "top")]:
            ends = row_extremes(scores)
            sums |= {"low": ends["low"].min(), "high": ends["high"].max()}
        for column in _AMOUNTS.keys() & sources.keys():
            sums |= {f"{column}_low": nw.col(column).min(), f"{column}_high": nw.col(column).max()}
        if "items" in sources:
            items = nw.col("items")
            sums["items_sum"] = items.sum()
            sums["items_broken"] = nw.when(items.clip(0.0, 2.0**53) % 1.0 != 0).then(items).max()
            if "importance" in sources:
                sums["weight_high"] = (items * nw.col("importance")).max()
        query = self.frame.group_by(*self.sides, "gap").agg(**sums).head(_MOST_PAIRS)
        groups = self._table.engine.collect(query, "Checking rows")
        if len(groups) == _MOST_PAIRS:
            raise InputError(
                f"{' and '.join(map(self.origin.what, self.sides))}: there are millions of "
                "different values, which does not look like classes. Check that they are not ids "
                "or scores."
            )
        return groups

    def _column(self, name: str) -> Array:
        column: Array = self._groups[name].to_numpy()
        return column

    def _kept(self, name: str) -> Array:
        kept: Array = self._column(name)[self._complete]
        return kept

    def _check_amounts(self) -> None:
        """Give the in-memory checks each column's extremes."""
        for column, role in _AMOUNTS.items():
            if column in self.numbers.sources:
                values = np.r_[
                    self._kept(f"{column}_low").min(), self._kept(f"{column}_high").max()
                ]
                if not np.isfinite(values).all():
                    raise InputError(
                        f"{self.origin.what(role)} is infinite in one or more rows. "
                        "Use finite numbers."
                    )
                if column == "items":
                    broken = self._kept("items_broken")
                    values = np.r_[values, broken[~np.isnan(broken)][:1]]
                weights, counts = (values, None) if role == "sample_weight" else (None, values)
                numbers.as_weights(weights, counts, len(values), self.origin)
        if "items" in self.numbers.sources:
            numbers.as_weights(None, [self._kept("items_sum").sum()], 1, self.origin)
        if "weight_high" in self._groups.column_names and not self._kept("weight_high").any():
            raise InputError("Every row has a zero weight or count. Give some row both.")

    def _gap_error(self) -> InputError:
        rows = self._column("rows")
        gaps = {self.sides[role]: rows[self._codes[role] < 0].sum() for role in self.needed}
        if self._column("gap").any():
            sources = self.numbers.sources
            nulls = self.frame.select(*(nw.col(x).is_null().cast(nw.Int64).sum() for x in sources))
            found = self._table.engine.collect(nulls, "Checking rows")
            for column, name in sources.items():
                gaps[name] = max(gaps.get(name, 0), int(found[column][0].as_py()))
        name = max(gaps, key=gaps.__getitem__)
        problem = "is missing a label" if name in self.sides.values() else "has no readable number"
        fix = "Check that column."
        if self.kept:
            lost = ~self._complete
            truth, *pred = (Coded(self._codes[x], self.labels[x].values) for x in self.sides)
            outcomes = [outcome(truth.codes, lost, rows)]
            outcomes += paired_outcomes(truth, pred[0], lost, rows) if pred else ()
            fix = way_on("Fill in the values", self.rows - self.kept, self.rows, outcomes)
        return InputError(
            f"Column {quote(name)} {problem} in {counted(gaps[name], 'row')} "
            f"({self.rows - self.kept:,} of {self.rows:,} have a missing or unreadable value). "
            f"{fix}"
        )
