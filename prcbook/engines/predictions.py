"""Predictions whose rows stay on an engine. Every count is the answer to a query."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import narwhals as nw
import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.core.data import losses
from prcbook.core.data.fingerprints import digest
from prcbook.core.data.labels import rest_of
from prcbook.core.data.model_outputs import Decider, ModelOutputs
from prcbook.core.data.predictions import CountsOnly, RowPredictions
from prcbook.core.data.slicing import Binned
from prcbook.core.tally.confusion import Confusion, SparseTable, add_up
from prcbook.core.tally.tally import Tally
from prcbook.engines import formulas, grid, periods, shortcuts, slices
from prcbook.engines.cells import Cells
from prcbook.engines.grid import Groups
from prcbook.engines.opening import lookup
from prcbook.engines.scans import Scans


class _GridNote(str):
    """The note on how far areas can be off, which each slice writes anew."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class EnginePredictions(CountsOnly):
    """The slice `part` of a table, or all of it, summed by the column `summed`.

    `whole` is set for one class against the rest: the predictions and the class that it came from,
    whose counts it reuses.
    """

    scans: Scans
    part: int | None = None
    summed: str = "weight"
    whole: "tuple[EnginePredictions, int] | None" = None
    score_ndim: int = 0
    score_type: np.dtype[Any] | None = None
    has_pred: bool = False
    has_top: bool = False
    has_blanks: bool = False
    is_weighted: bool = False

    @cached_property
    def abstains(self) -> bool:
        return self.has_blanks and self.has_pred

    def without_pred(self) -> Self:
        return replace(self, has_pred=False)

    @cached_property
    def n(self) -> int:
        return self.whole[0].n if self.whole else int(self._overview["items"].sum())

    @cached_property
    def support(self) -> Array:
        if self.whole:
            return shortcuts.against_rest(self.whole[0].support, self.whole[1])
        return add_up(self._overview["truth"], len(self.labels), self._sum(self._overview))

    @cached_property
    def fingerprint(self) -> str:
        groups = self._overview
        if "grains" not in groups:
            return digest(self.support)
        grains = sum(groups["grains"].tolist())
        return digest(self.support, grains, groups["low"].min(), groups["high"].max())

    @property
    def total_weight(self) -> float:
        return float(self.support.sum())

    @cached_property
    def score_range(self) -> tuple[float, float]:
        return float(self._overview["low"].min()), float(self._overview["high"].max())

    @property
    def overruled(self) -> int:
        """The rows whose predicted class is not the one with the highest score."""
        return int(self._overview["overruled"].sum()) if formulas.may_be_overruled(self) else 0

    @property
    def blanks(self) -> int:
        groups = self._overview
        return (
            int(groups["items"][groups["pred"] == len(self.labels)].sum()) if self.abstains else 0
        )

    def class_tally(self, index: int) -> Tally:
        return self.class_cells(index).tally

    @cached_property
    def pooled_tally(self) -> Tally:
        curves = [self.class_cells(index) for index in range(len(self.labels))]
        return Cells.pooled(curves).tally.drop_intermediate()

    @cached_property
    def top_tally(self) -> Tally:
        return Cells.pooled(self.top_cells).tally

    @cached_property
    def top_tallies(self) -> list[Tally]:
        return [cells.tally for cells in self.top_cells]

    def top_groups(self) -> tuple[Array, Array, Array, Array]:
        """Truth, decision, top score and weight of groups of rows; exact at each score."""
        self._check("top_score")
        groups = self._mine(self.scans.top_matrices(self))
        weights = self._sum(groups)
        low, high = (groups[end].astype(self.score_type) for end in ("low", "high"))
        cuts = Cells.of(low, high, weights, weights).low[::-1]
        top = cuts[np.searchsorted(cuts, low, side="right") - 1]
        # Engines return groups in no fixed order.
        order = np.lexsort((groups["decided"], groups["truth"], top))
        order = order[weights[order] > 0]
        return groups["truth"][order], groups["decided"][order], top[order], weights[order]

    def top_rows(self) -> RowPredictions:
        truth, decided, top, sizes = self.top_groups()
        return RowPredictions(labels=self.labels, truth=truth, pred=decided, top=top, counts=sizes)

    def confusion(self, policy: Decider | None = None) -> Confusion:
        size = len(self.labels)
        if policy is None:
            self._check("decided")
            if self.whole and not self.abstains:
                whole, index = self.whole
                return shortcuts.own_matrix_against_rest(self.labels, whole.confusion(), index)
            groups = self._overview | {
                "given": self._overview["pred" if self.abstains else "decided"]
            }
        else:
            policy.decide(self._without_items)
            groups = shortcuts.from_cells(self, self, policy, self.summed) or self._scanned(policy)
        weights = self._sum(groups)
        cells = SparseTable.tabulate(groups["truth"], groups["given"], (size, size + 1), weights)
        unanswered = groups["given"] == size
        withheld, abstains = np.zeros(size), (cells.columns == size).any()
        if abstains and self.chooses_for_all:
            withheld = add_up(groups["decided"][unanswered], size, weights[unanswered])
        elif abstains:
            withheld[:] = np.nan
        return Confusion(self.labels, cells, withheld)

    @cached_property
    def why_not_probabilities(self) -> str | None:
        self._without_items.class_scores(0)
        if not self.is_probability:
            return losses.NOT_PROBABILITIES
        return losses.NOT_NORMALISED if self._overview["off"].any() else None

    def mean_loss(self, name: str, k: int = 1) -> float:
        self._without_items.class_scores(0)
        if name == "top_k_accuracy":
            groups = self._mine(self.scans.ranks(self))
            total = self._sum(groups)[groups["rank"] < k].sum()
        else:
            total = self._overview[f"{self.summed}_{name}"].sum()
        return float(total / self.support.sum())

    def loss_variance(self, name: str) -> float:
        mean = self.mean_loss(name)
        squares, plain, weight = (
            self._overview[f"{self.scans.weights[-1]}_{column}"].sum()
            for column in (f"{name}_squared", name, "all")
        )
        spread = squares - 2 * mean * plain + mean**2 * weight
        return max(float(spread), 0.0) / float(self.support.sum()) ** 2

    def calibration_sums(self, index: int | None, edges: Array) -> tuple[Array, Array, Array]:
        groups = self._mine(self.scans.calibration(self, index, edges))
        weight, hits, scores = (
            np.bincount(groups["bin"], groups[f"{self.summed}_{name}"], len(edges) - 1)
            for name in ("all", "tp", "score")
        )
        return weight, hits, scores

    def slices(self, column: Any) -> dict[Any, Self]:
        bins = column if isinstance(column, Binned) else None
        columns = slices.columns_named(self.scans, bins.column if bins else column)
        scans, parts = self.scans.once(
            ("slices", self.part, columns, bins and bins.edges),
            lambda: slices.sliced(self._alone, columns, bins),
        )
        found = {
            key: replace(self, scans=scans, part=part, whole=None) for key, part in parts.items()
        }
        found = {key: one.with_grid_note() for key, one in found.items() if one.support.any()}
        return self._with_own_dropped(found, column)

    def distinct(self, column: Any) -> tuple[Any, Callable[[Array], dict[int | None, Self]]]:
        name, *others = slices.columns_named(self.scans, column)
        if others:
            raise InputError("A trend takes one column of dates or periods. Give a single name.")
        values, numbered = periods.distinct(self._alone, name)

        def split(codes: Array) -> dict[int | None, Self]:
            scans = numbered(codes)
            parts = (
                replace(self, scans=scans, part=at, whole=None) for at in range(scans.parts or 0)
            )
            found = [(code, part) for code, part in enumerate(parts, -1) if part.n]
            return dict([(None, replace(self, scans=scans, part=-1, whole=None)), *found])

        return values, split

    def reweighted(self, factors: Array) -> Self:
        factor = lookup(self.scans.frame, "truth", dict(enumerate(factors.tolist())), 0.0)
        frame = formulas.with_weights(self.scans.frame, nw.col("importance") * factor)
        scans = self.scans.over(frame, weights=("weight", "squared"), has_zeros=True)
        dropped = self.dropped and self.dropped.reweighted(factors)
        return replace(
            self, scans=scans, is_weighted=True, whole=None, dropped=dropped
        ).with_grid_note()

    def with_positive(self, index: int) -> Self:
        # Which class wins a tie changes with it, so the counts of the whole may not carry over.
        return self if index == self.pos else replace(self, pos=index, whole=None)

    def reinterpreted(self, score_type: np.dtype[Any] | None = None, **meaning: Any) -> Self:
        frame = self.scans.frame
        if score_type is not None:
            if score_type != np.float32:
                self.need_rows(f"A policy that was chosen on {score_type} scores")
            frame = formulas.rounded(frame, self)
            meaning["score_type"] = np.dtype(score_type)
        return replace(self, scans=self.scans.over(frame), whole=None, **meaning)

    def one_vs_rest(self, index: int) -> "EnginePredictions":
        if self.task == "binary" and (index == self.pos or not self.has_decisions):
            return self.with_positive(index)
        scans = self.scans.once(("against rest", self.pos, index), lambda: self._recoded(index))
        ties = tuple(self.labels[at] for at in self.ties)
        if self.task == "binary":
            return replace(self, scans=scans, pos=index, has_pred=True, whole=None, tie_order=ties)
        return replace(
            self,
            tie_order=ties,
            scans=scans,
            whole=(self, index),
            labels=(rest_of(self.labels[index]), self.labels[index]),
            pos=1,
            score_ndim=min(self.score_ndim, 1),
            score_type=self.score_type if self.has_scores else None,
            score_class=1,
            has_pred=True,
            has_top=False,
            dropped=self.dropped and self.dropped.one_vs_rest(index),
        )

    def with_grid_note(self) -> Self:
        """With a note on how far areas can be off, if some curve is not exact."""
        notes = tuple(note for note in self.notes if not isinstance(note, _GridNote))
        columns = max(len(formulas.score_columns(self)), self.has_top_score)
        curves = []
        if self.scans.rows * columns > grid.BUDGET:
            indices = range(len(self.labels))
            curves = [self.class_cells(k) for k in indices] if self.has_scores else self.top_cells
        if not all(cells.tally.exact for cells in curves):
            note = (
                f"Curves use a grid of up to {max(len(cells.low) for cells in curves):,} "
                f"thresholds, as there are over {grid.BUDGET:,} distinct scores. "
                "Counts at them are exact."
            )
            if self.has_scores:
                auc = _rounded_up(max(cells.auc_error for cells in curves))
                precision = _rounded_up(max(cells.average_precision_error for cells in curves))
                note += f" ROC AUC is off by at most {auc}, and average precision by {precision}."
            notes += (_GridNote(note),)
        return self if notes == self.notes else replace(self, notes=notes)

    def class_cells(self, index: int) -> Cells:
        """One class against the rest."""
        self._without_items.class_scores(index)
        return self._class_cells[index]

    @cached_property
    def top_cells(self) -> list[Cells]:
        """Right and wrong decisions within each predicted class."""
        self._check("top_score")
        return self._by_curve(self.scans.top_cells(self))

    @cached_property
    def _class_cells(self) -> list[Cells]:
        if self.score_ndim == 2:
            return self._by_curve(self.scans.class_cells(self))
        if self.whole:
            own = self.whole[0].class_cells(self.whole[1])
        else:
            own = self._by_curve(self.scans.class_cells(self))[self.score_class or 0]
        other = own.of_other_class(self.is_probability)
        return [other, own] if self.score_class else [own, other]

    def _by_curve(self, groups: Groups) -> list[Cells]:
        groups = self._mine(groups)
        ends = [groups[end].astype(self.score_type) for end in ("low", "high")]
        tp, fp = self._sum(groups, "tp"), self._sum(groups, "fp")
        order = np.flatnonzero((tp > 0) | (fp > 0))
        order = order[np.argsort(groups["curve"][order], kind="stable")]
        firsts = np.searchsorted(groups["curve"][order], np.arange(1, len(self.labels)))
        return [
            Cells.of(*(column[rows] for column in (*ends, tp, fp)))
            for rows in np.split(order, firsts)
        ]

    @cached_property
    def _with_squared_weights(self) -> Self:
        whole = self.whole and (self.whole[0].squared, self.whole[1])
        return replace(self, summed="squared", whole=whole)

    @cached_property
    def _overview(self) -> Groups:
        return self._mine(self.scans.overview(self))

    def _scanned(self, policy: Decider) -> Groups:
        return self._mine(self.scans.outcomes(self, policy))

    def _mine(self, groups: Groups) -> Groups:
        if self.part is None:
            return groups
        rows = np.flatnonzero(groups["part"] == self.part)
        return {name: column[rows] for name, column in groups.items()}

    def _sum(self, groups: Groups, name: str = "all") -> Array:
        kind = np.float64 if self.is_weighted else np.int64
        return groups[f"{self.summed}_{name}"].astype(kind)

    @property
    def _alone(self) -> Scans:
        """This slice as a table of its own."""
        if self.part is None:
            return self.scans
        frame = self.scans.frame.filter(nw.col("part") == self.part)
        return self.scans.over(frame, rows=int(self._overview["rows"].sum()), parts=None)

    def _recoded(self, index: int) -> Scans:
        frame = formulas.with_decisions(self.scans.frame, self)
        answer = nw.col("pred") if self.abstains else formulas.DECIDED
        if self.task == "binary":
            return self.scans.over(frame.with_columns(pred=answer))
        columns = {"truth": formulas.TRUTH, "pred": formulas.DECIDED}
        columns = {name: (column == index).cast(nw.Int32) for name, column in columns.items()}
        if self.abstains:
            is_blank = answer == len(self.labels)
            columns["pred"] = nw.when(is_blank).then(formulas.code(2)).otherwise(columns["pred"])
        if self.has_scores:
            columns["s0"] = formulas.class_score(self, index)
        return self.scans.over(frame.with_columns(**columns))

    @cached_property
    def _without_items(self) -> ModelOutputs:
        """The same model with no rows: what it refuses is refused here, in the same words."""
        shape = (0, len(self.labels))
        return ModelOutputs(
            labels=self.labels,
            pos=self.pos,
            scores=np.zeros(shape[: self.score_ndim]) if self.has_scores else None,
            score_class=self.score_class,
            pred=np.zeros(0, np.int8) if self.has_pred else None,
            top=np.zeros(0) if self.has_top else None,
            is_probability=self.is_probability,
        )

    def _check(self, needed: str) -> None:
        getattr(self._without_items, needed)


def _rounded_up(bound: float) -> str:
    if bound <= 0:
        return "0"
    unit = 10.0 ** (np.floor(np.log10(bound)) - 1)
    return np.format_float_positional(np.ceil(bound / unit) * unit, 2, fractional=False, trim="-")
