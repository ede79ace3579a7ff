"""How the rows were collected, and what that means for variances, sample sizes and resamples.

Intervals, tests and guarantees ask `sampling_of(predictions)` and never read weights or counts.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from prcbook._utils.errors import MissingInputError
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.groups import Groups, running_in_group
from prcbook.core.data.items import ItemRows
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.resampling import GroupResamples, Resamples, ResamplingPlan
from prcbook.core.data.strata import Strata
from prcbook.core.tally.confusion import add_up
from prcbook.core.tally.counts import divide

Sample = TypeVar("Sample", bound=AnyPredictions | ItemRows, covariant=True)
Items = TypeVar("Items", bound=AnyPredictions | ItemRows)
EVERY_ROW = slice(None)
_FEWEST_SAMPLED_GROUPS = 500
_MANY_GROUPS, _MANY_EVEN_GROUPS = 50, 20
# With mistakes in this many groups, a guarantee trusts the jackknife by half.
_GROUPS_FOR_HALF_TRUST = 10


@dataclass(frozen=True)
class DesignEffect:
    """A variance over that of independent rows, and the degrees of freedom of that estimate."""

    factor: float = 1.0
    degrees: float = math.inf


@dataclass(frozen=True, eq=False)
class Sampling(Generic[Sample]):
    """Independent items. Counts add to the sample size, and sample weights never do."""

    # Whether the sums of the weights and of their squares say all about a figure's variance.
    is_independent: ClassVar[bool] = True
    # What `effective_sizes` counts, for messages.
    unit: ClassVar[str] = "item"

    items: Sample

    @property
    def independent(self) -> "Sampling[Sample]":
        """The same rows and weights, as if each row had been drawn on its own."""
        return Sampling(self.items)

    @property
    def is_weighted(self) -> bool:
        return self.items.is_weighted

    @property
    def is_simple(self) -> bool:
        """Whether this is a simple random sample, so that exact binomial methods apply."""
        return self.is_independent and not self.is_weighted

    @property
    def strata(self) -> Strata | None:
        """The strata, if they were sampled at different rates."""
        ids = self.items.ids("strata") if isinstance(self.items, ItemRows) else None
        return ids if isinstance(ids, Strata) else None

    @property
    def squared(self) -> Sample:
        """The same items with squared sample weights, so that their sums are variances."""
        return self.items.squared  # type: ignore[return-value]

    @property
    def described(self) -> str:
        """Words to follow the number of items."""
        return ""

    @property
    def cautions(self) -> list[str]:
        """What a reader should know about intervals from this sample."""
        return []

    def need_rows(self, what: str = "This interval") -> ItemRows:
        """The rows, or a refusal of `what` if they stayed on an engine."""
        return self.items.need_rows(what)

    @property
    def _rows(self) -> ItemRows:
        return self.need_rows()

    def effective_sizes(self: "Sampling[AnyPredictions]") -> Array:
        """Kish's effective sample size of each true class."""
        support = self.items.support.astype(np.float64)
        if not self.is_weighted:
            return support
        sizes: Array = np.nan_to_num(divide(support**2, self.squared.support))
        return sizes.round(9)

    def class_weights(self: "Sampling[AnyPredictions]") -> Array | None:
        """The one weight of each true class, if the rows were sampled by class and nothing else."""
        items = self.items
        if self.strata is not None and not self.strata.by_class:
            return None
        count: float = items.n
        if items.has_rows:
            count = self.independent.units_in(np.ones(len(self._rows.truth), bool))
        # Kish's sizes add up to the items only where no class has two different weights.
        if self.independent.effective_sizes().sum() < count * (1 - 1e-8):
            return None
        weights = divide(self.squared.support, items.support)
        return np.asarray(np.nan_to_num(weights, nan=np.nanmax(weights)))

    def variance(self, influence: Array, rows: Array | slice = EVERY_ROW) -> float:
        """A variance as if rows were independent, from the influence of a unit of their weight."""
        squares = self._rows.squared.weights
        return float((influence**2 if squares is None else influence**2 * squares[rows]).sum())

    def design_effect(
        self, influence: Array, mass: Array, rows: Array | slice = EVERY_ROW
    ) -> DesignEffect:
        """That of a figure with this influence, in which each of some rows counts by its `mass`."""
        return DesignEffect()

    def ratio_effect(self, part: Array, whole: Array, rows: Array | slice) -> DesignEffect:
        """The design effect of one sum over another, from some rows' terms."""
        weights = self._rows.weights
        weight = np.ones(len(whole)) if weights is None else weights[rows].astype(np.float64)
        ratio = np.nan_to_num(divide(weight @ part, weight @ whole))
        return self.design_effect(part - ratio * whole, whole, rows)

    def resampled_effect(self, ratio: float, mass: Array) -> DesignEffect:
        """From a figure's variance in `resample_rows` over that of independent rows, or NaN."""
        return DesignEffect()

    def running_effects(self, rows: Array, wrong: Array | None) -> tuple[Array, Array]:
        """For a guarantee: the weight of the first 0, 1, 2... `rows`, and their design effects.

        Each is that of the share of those rows that is `wrong` or, for None, of their share of all.
        """
        weights = self._rows.weights
        sizes = np.arange(len(rows) + 1) if weights is None else np.r_[0, weights[rows].cumsum()]
        return sizes, np.ones(len(sizes))

    def some_rows(self, most: int) -> Array:
        """A seeded sample of about `most` rows, in order, that keeps the design."""
        return np.sort(np.random.default_rng(0).choice(len(self._rows.truth), most, False))

    def count_units(self, mask: Array, codes: Array, size: int) -> Array:
        """For each of `size` codes, the independent units with weight among the masked rows."""
        counts, weights = self._rows.counts, self._rows.weights
        rows = np.flatnonzero(mask if weights is None else mask & (weights > 0))
        return add_up(codes[rows], size, None if counts is None else counts[rows])

    def units_in(self, mask: Array) -> float:
        """The independent units with weight among the masked rows."""
        return float(self.count_units(mask, mask, 2)[1])

    def sums_by_cell(self, cells: Array, size: int = 0) -> tuple[Array, Array]:
        """The sums of the weights and of their squares, given each row's cell."""
        rows = self._rows
        return add_up(cells, size, rows.weights), add_up(cells, size, rows.squared.weights)

    def resample_rows(self, plan: ResamplingPlan) -> Resamples:
        """Resamples that take one value or cell for each row."""
        rows = self._rows
        counts = np.broadcast_to(1.0, len(rows.truth)) if rows.counts is None else rows.counts
        return Resamples(counts, rows.sample_weight, rows.n, plan)

    def resample_cells(self, sums: Array, squares: Array, plan: ResamplingPlan) -> Resamples:
        """Resamples of a table's cells, as if the items were independent.

        Unequal weights act as fewer items of one weight, with the same sum and the same variance.
        """
        filled = (sums > 0) & (squares > 0)
        weights = np.divide(squares, sums, out=np.ones(len(sums)), where=filled)
        return Resamples(np.where(filled, sums / weights, 0), weights, self.items.n, plan)


@dataclass(frozen=True, eq=False)
class Grouped(Sampling[Sample]):
    """Independent groups, such as customers, whose rows may be alike."""

    is_independent = False
    unit = "group"

    @property
    def _groups(self) -> Groups:
        groups = self._rows.groups
        assert groups is not None
        return groups

    @property
    def described(self) -> str:
        return f" in {counted(self._groups.count, 'group')}"

    @property
    def cautions(self) -> list[str]:
        count = self._groups.count
        worth = round(_kish(np.bincount(self._groups.codes, self._rows.weights)))
        if count >= _MANY_GROUPS and worth >= _MANY_EVEN_GROUPS:
            return []
        few = f"only {counted(count, 'group')}"
        if count >= _MANY_GROUPS:
            few = f"{count:,} groups so uneven that they are worth {worth:,}"
        return [
            f"The rows come from {few}. So few say little of how groups differ, and the intervals "
            "are wider for it."
        ]

    def _by_group(self, rows: Array | slice, *values: Array) -> list[Array]:
        """Sums over each group that has some of these rows."""
        codes = self._groups.codes[rows]
        if 8 * len(codes) < self._groups.count:
            codes = np.unique(codes, return_inverse=True)[1]
        return [np.bincount(codes, each) for each in values]

    def effective_sizes(self: "Grouped[AnyPredictions]") -> Array:
        """A class is worth no more items than there are groups that hold it."""
        truth, classes = self._rows.truth, len(self.items.labels)
        if truth.ndim == 1:
            groups = self.count_units(np.ones(len(truth), bool), truth, classes)
        else:
            groups = np.array([self.units_in(column == 1) for column in truth.T])
        sizes: Array = np.minimum(self.independent.effective_sizes(), groups)
        return sizes

    def count_units(self, mask: Array, codes: Array, size: int) -> Array:
        weights = self._rows.weights
        rows = np.flatnonzero(mask if weights is None else mask & (weights > 0))
        pairs = np.sort(self._groups.codes[rows].astype(np.int64) * size + codes[rows])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)

    def some_rows(self, most: int) -> Array:
        chosen = np.random.default_rng(0).random(self._groups.count) < most / len(self._rows.truth)
        if np.count_nonzero(chosen) < _FEWEST_SAMPLED_GROUPS:
            chosen[:] = True
        return np.flatnonzero(chosen[self._groups.codes])

    def resample_rows(self, plan: ResamplingPlan) -> Resamples:
        return GroupResamples(self._groups.codes, self._rows.weights, plan)

    def design_effect(
        self, influence: Array, mass: Array, rows: Array | slice = EVERY_ROW
    ) -> DesignEffect:
        """By the delete-one-group jackknife."""
        weights = self._rows.weights
        weight = 1.0 if weights is None else weights[rows]
        moves, sizes = self._by_group(rows, influence * weight, mass * weight)
        independent = self.variance(influence, rows)
        if not independent > 0 or np.count_nonzero(sizes) < 2:
            return self._bounded(math.nan, 0.0, sizes, mass, rows)
        groups = int(np.count_nonzero(sizes))
        squares = (moves / (1 - sizes / sizes.sum()).clip(min=1e-9)) ** 2 / independent
        effect = float(squares.sum()) * (groups - 1) / groups
        informative = float(squares.sum() ** 2 / (squares @ squares)) if effect > 1e-9 else groups
        return self._bounded(effect, informative, sizes, mass, rows)

    def resampled_effect(self, ratio: float, mass: Array) -> DesignEffect:
        weights = self._rows.weights
        [sizes] = self._by_group(EVERY_ROW, mass if weights is None else mass * weights)
        groups = _kish(sizes)
        effect = ratio * groups / (groups - 1) if groups > 1 + 1e-9 else math.nan
        return self._bounded(effect, groups, sizes, mass, EVERY_ROW)

    def _bounded(
        self, effect: float, informative: float, sizes: Array, mass: Array, rows: Array | slice
    ) -> DesignEffect:
        """Where few groups show any variation, assume that a group's rows are all alike."""
        if not sizes.any():
            return DesignEffect()
        alike = float(sizes @ sizes) / self.variance(mass, rows)
        doubt = 1 / (1 + informative) ** 2
        effect = (1 - doubt) * effect + doubt * alike if math.isfinite(effect) else alike
        if alike <= 1 + 1e-9:
            return DesignEffect()
        # Only the variance beyond that of independent rows is estimated (Satterthwaite).
        estimated = 1 - 1 / max(alike, effect)
        # That estimate rests mostly on the largest groups, so uneven ones count as fewer.
        groups = float((sizes**2).sum() ** 3 / (sizes**3).sum() ** 2)
        return DesignEffect(max(effect, 1.0), max(groups - 1, 1) / estimated**2)

    def running_effects(self, rows: Array, wrong: Array | None) -> tuple[Array, Array]:
        """The jackknife's design effect, pulled towards that of groups whose rows are all alike.

        A search picks lucky cuts, whose few mistakes understate how alike a group's rows are.
        """
        weights, codes = self._rows.weights, self._groups.codes[rows]
        size = np.ones(len(rows)) if weights is None else weights[rows].astype(np.float64)
        missed = size if wrong is None else size * wrong

        def running(steps: Array) -> Array:
            return np.asarray(np.r_[0.0, steps.cumsum()])

        # Sums over groups of products of their items k and their mistakes m, after each row.
        k, m = running_in_group(codes, size, missed)
        if wrong is None:
            whole = np.bincount(codes, size)
            kept, kk, kkk = (np.full(len(rows) + 1, (whole**power).sum()) for power in (1, 2, 3))
            km = running(whole[codes] * missed)
        else:
            kept, kk, kkk = (running(k**power - (k - size) ** power) for power in (1, 2, 3))
            km = running(k * m - (k - size) * (m - missed))
        misses, mistaken = running(missed), running((m == missed) & (missed > 0))
        with np.errstate(divide="ignore", invalid="ignore"):
            rate = misses / kept
            variance = running(missed * (2 * m - missed)) - 2 * rate * km + rate**2 * kk
            # A large group pulls the rate towards its own, which the jackknife makes up for.
            variance *= (1 - kk / kept**2) / (1 - kkk / (kept * kk)) ** 2
            jackknife, alike = variance / (misses * (1 - rate)), kk / kept
            trust = mistaken / (mistaken + _GROUPS_FOR_HALF_TRUST)
            effects = trust * jackknife + (1 - trust) * alike
        return running(size), np.fmax(np.where(np.isfinite(effects), effects, alike), 1)


@dataclass(frozen=True, eq=False)
class GroupedCounts(Sampling[Sample]):
    """Groups whose rows stayed on an engine. Counts give the figures, but not their errors."""

    is_independent = False

    def need_rows(self, what: str = "This interval") -> ItemRows:
        raise MissingInputError(
            f"{what} needs the rows, since {self.items.origin.what('groups')} repeats and only "
            "counts were collected. Load the table as a pandas DataFrame or, if the rows are "
            "independent, give `groups=False`."
        )


def _kish(sizes: Array) -> float:
    """How many groups of one size are worth as much as these."""
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.any() else 0.0


def sampling_of(items: Items) -> Sampling[Items]:
    """The case of `Sampling` that describes these items."""
    if not isinstance(items, ItemRows):
        return GroupedCounts(items) if "groups" in items.origin.roles else Sampling(items)
    return Sampling(items) if items.groups is None else Grouped(items)
