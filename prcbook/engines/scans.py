"""The queries. Each runs once, grouped by slice, and then serves every slice."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.core.data.fingerprints import GRAIN, REACH
from prcbook.core.data.model_outputs import Decider, OutputSpec
from prcbook.core.tally.counts import divide
from prcbook.engines import formulas
from prcbook.engines.formulas import DECIDED, TOP, TRUTH
from prcbook.engines.grid import Groups, Ranking, Scale, Sums, curve_numbers, grouped
from prcbook.engines.opening import Frame, LazyTable, reported

Result = TypeVar("Result")

LOSSES = ("log_loss", "brier")
_MATRIX_CELLS = 2_048


@dataclass(frozen=True, eq=False)
class Scans:
    """A validated table of `rows` rows, with the columns that `formulas` reads.

    `weights` names the column that rows are summed by and, with sample weights, the one with
    their squares; each sum comes back once for each, as "weight_tp" and "squared_tp". "items"
    holds the counts, and `has_zeros` says that some rows may weigh nothing.
    With `parts` slices, the column "part" tells them apart.
    """

    table: LazyTable
    frame: Frame
    rows: int
    scale: Scale
    weights: tuple[str, ...] = ("weight",)
    has_zeros: bool = False
    parts: int | None = None
    _answers: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def once(self, key: Hashable, answer: Callable[[], Result]) -> Result:
        if key not in self._answers:
            with reported(self.table.engine.name):
                self._answers[key] = answer()
        found: Result = self._answers[key]
        return found

    @cached_property
    def _measured(self) -> Frame:
        """Without the table's own columns. DuckDB takes the square of their number to add one."""
        return self.frame.select([x for x in self.frame.columns if not re.fullmatch(r"c\d+", x)])

    def overview(self, model: OutputSpec) -> Groups:
        """By true and decided class: weights, items, losses and what a fingerprint takes."""
        return self.once(("overview", model.pos), lambda: self._overview(model))

    def outcomes(self, model: OutputSpec, policy: Decider) -> Groups:
        """By true class, decided class and the class "given" under a policy."""

        def scan() -> Groups:
            frame = formulas.with_decisions(self._measured, model)
            frame = frame.with_columns(given=formulas.given(frame, model, policy))
            return self.group(frame, ["truth", "decided", "given"], self._sums("all"), "Deciding")

        return self.once((policy, model.pos), scan)

    def ranks(self, model: OutputSpec) -> Groups:
        """By the "rank" of the true class."""
        return self.once(
            ("ranks", model.pos),
            lambda: self.group(
                formulas.with_rank(self._measured, model), ["rank"], self._sums("all"), "Ranking"
            ),
        )

    def class_cells(self, model: OutputSpec) -> Groups:
        """By score column ("curve") and cell: the class's own items (tp) and the others (fp)."""
        return self.once("classes", lambda: self._class_cells(model))

    def top_cells(self, model: OutputSpec) -> Groups:
        """By decided class ("curve") and cell of the top score: right (tp) and wrong (fp)."""

        def scan() -> Groups:
            frame = formulas.with_decisions(self._measured, model)
            frame = frame.with_columns(curve=DECIDED, score=TOP, hit=TRUTH == DECIDED)
            return self._curves(frame, len(model.labels), self.rows, "Ranking decisions")

        return self.once(("top", model.pos), scan)

    def top_matrices(self, model: OutputSpec) -> Groups:
        """By true class, decided class and a coarser cell of the top score."""

        def scan() -> Groups:
            frame = formulas.with_decisions(self._measured, model).with_columns(score=TOP)
            pairs = len(self.overview(model)["rows"])
            keys, sums = self._keys(["truth", "decided"]), self._sums("all")
            ranking = self._ranking(frame, keys, sums, self.rows, pairs, "Ranking decisions")
            return self._checked(ranking.counted(cells=_MATRIX_CELLS), self.rows, self.has_zeros)

        return self.once(("matrices", model.pos), scan)

    def calibration(self, model: OutputSpec, index: int | None, edges: Array) -> Groups:
        """By "bin" of one class's score, or of the top score: weight, hits and summed scores."""

        def scan() -> Groups:
            if index is None:
                frame = formulas.with_decisions(self._measured, model)
                frame = frame.with_columns(score=TOP, hit=TRUTH == DECIDED)
            else:
                score = formulas.class_score(model, index)
                frame = self._measured.with_columns(score=score, hit=formulas.is_truly(index))
            frame = frame.with_columns(bin=formulas.passed(nw.col("score"), edges[1:-1].tolist()))
            sums = self._sums("all") | self._sums("score", nw.col("score").clip(0.0, 1.0))
            sums |= self._sums("tp", nw.col("hit").cast(nw.Float64))
            return self.group(frame, ["bin"], sums, "Calibrating")

        return self.once(("calibration", model.pos, index, edges.tobytes()), scan)

    def group(self, frame: Frame, keys: list[str], sums: Sums, what: str) -> Groups:
        """One scan of every row."""
        groups = grouped(self.table.engine, frame, self._keys(keys), sums, what)
        return self._checked(groups, self.rows)

    def over(self, frame: Frame, **changes: Any) -> "Scans":
        """The same table seen another way, with nothing answered yet."""
        return replace(self, frame=frame, **changes)

    def _overview(self, model: OutputSpec) -> Groups:
        frame, sums = self._measured, self._sums("all") | {"items": nw.col("items").sum()}
        if formulas.may_be_overruled(model):
            frame = formulas.with_decisions(frame, model.without_pred()).with_columns(best=TOP)
            sums["overruled"] = (nw.col("best") > TOP).cast(nw.Int64).sum().cast(nw.Int64)
        frame = formulas.with_decisions(frame, model)
        if shown := (["top"] if model.has_top else formulas.score_columns(model)):
            far = max(-self.scale.low, self.scale.high) > REACH
            scores = [nw.col(x).clip(-REACH, REACH) if far else nw.col(x) for x in shown]
            grains = formulas.total([(score * GRAIN).floor() for score in scores])
            sums["grains"] = nw.col("grains").sum().cast(nw.Int64)
            # The losses below clip the scores, so their extremes are set aside first.
            frame = frame.with_columns(grains=grains.cast(nw.Int64), **formulas.row_extremes(shown))
            sums |= {"low": nw.col("low").min(), "high": nw.col("high").max()}
        if model.has_scores and model.is_probability:
            frame = formulas.with_losses(frame, model, self.scale.low < 0 or self.scale.high > 1)
            sums["off"] = (nw.col("off") & (nw.col("weight") > 0)).cast(nw.Int32).max()
            for name in LOSSES:
                sums |= self._sums(name, nw.col(name))
                sums |= self._sums(f"{name}_squared", nw.col(name) * nw.col(name))
        keys = ["truth", "decided", *["pred"] * model.abstains]
        return self.group(frame, keys, sums, "Counting")

    def _class_cells(self, model: OutputSpec) -> Groups:
        columns = formulas.score_columns(model)
        if len(columns) == 1:
            frame = self._measured.with_columns(
                score=nw.col("s0"), hit=formulas.is_truly(model.score_class)
            )
            groups = self._curves(frame, 1, self.rows, "Ranking scores")
            return groups | {"curve": np.full(len(groups["rows"]), model.score_class)}
        # Comparing names spares the engine from parsing a number out of every value's name.
        frame = self._measured.with_columns(own=nw.concat_str(nw.lit("s"), TRUTH.cast(nw.String)))
        kept = self._keys(["own", *self.weights])
        frame = frame.unpivot(columns, index=kept, variable_name="curve", value_name="score")
        frame = frame.with_columns(hit=nw.col("own") == nw.col("curve"))
        groups = self._curves(frame, len(columns), self.rows * len(columns), "Ranking classes")
        return groups | {"curve": _numbers_in(groups["curve"])}

    def _curves(self, frame: Frame, curves: int, values: int, what: str) -> Groups:
        keys = self._keys(["curve"] if curves > 1 else [])
        hit = nw.col("hit").cast(nw.Float64)
        sums = self._sums("tp", hit) | self._sums("fp", 1.0 - hit)
        ranking = self._ranking(frame, keys, sums, values, curves * (self.parts or 1), what)
        groups = ranking.counted(lambda groups: _doubt(groups, curve_numbers(groups, keys)))
        return self._checked(groups, values, self.has_zeros)

    def _ranking(
        self, frame: Frame, keys: list[str], sums: Sums, values: int, curves: int, what: str
    ) -> Ranking:
        if self.has_zeros:
            frame = frame.filter(nw.col("weight") > 0)
        return Ranking(self.table.engine, frame, keys, sums, self.scale, values, curves, what)

    def _keys(self, keys: list[str]) -> list[str]:
        return ["part", *keys] if self.parts else keys

    def _sums(self, name: str, value: nw.Expr | None = None) -> Sums:
        return {
            f"{weight}_{name}": (nw.col(weight) if value is None else nw.col(weight) * value).sum()
            for weight in self.weights
        }

    def _checked(self, groups: Groups, rows: int, or_fewer: bool = False) -> Groups:
        unknown = "truth" in groups and (groups["truth"] < 0).any()
        if unknown or not (0 if or_fewer else rows) <= groups["rows"].sum() <= rows:
            raise InputError(
                "The table has changed since it was read. Read it again once nothing is writing "
                "to it, and give any random sample in it a seed."
            )
        return groups


def _numbers_in(names: Array) -> Array:
    """12 for s12, for millions of names."""
    return np.asarray(pc.utf8_slice_codeunits(pa.array(names, pa.string()), 1).cast(pa.int64()))


def _doubt(groups: Groups, curve: Array) -> Array:
    """Each cell's part of its curve's `Cells.auc_error`."""
    positives, negatives = groups["weight_tp"], groups["weight_fp"]
    pairs = np.bincount(curve, positives) * np.bincount(curve, negatives)
    unordered = positives * negatives * (groups["low"] < groups["high"])
    doubt: Array = np.nan_to_num(divide(unordered, 2 * pairs[curve]))
    return doubt
