"""What single-label and multilabel predictions share: weights, the user's table and provenance."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

from prcbook._utils.chunking import blocks
from prcbook._utils.types import Array
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.groups import Groups
from prcbook.core.data.labels import Coded
from prcbook.core.data.origin import Origin
from prcbook.core.data.slicing import distinct_rows, group_rows
from prcbook.core.tally.cache import TallyCache

# One value for each row of a slice, so that no column of them all is needed.
PerRow = Callable[[slice], Array]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Items(ABC):
    """Weighted items and where they came from, whether or not their rows are in memory."""

    has_rows: ClassVar[bool] = False

    dropped: Dropped | None = None
    # Gives the dropped rows that lack only their truth, with a stand-in for it. Trends count them.
    unlabelled: Callable[[], Any] | None = None
    # The policy that an audit's sheet was planned for.
    audited: Any = None
    origin: Origin = field(default_factory=Origin)
    notes: tuple[str, ...] = ()
    # Not a field, so that `replace` does not pass it on to a slice or a roll-up.
    as_read = False

    def mark_as_read(self) -> None:
        """Record that reading the source again would give these very predictions."""
        object.__setattr__(self, "as_read", True)

    @property
    @abstractmethod
    def n(self) -> int:
        """The number of items."""

    @property
    @abstractmethod
    def total_weight(self) -> float:
        """The sum of the items' weights."""

    @property
    @abstractmethod
    def is_weighted(self) -> bool:
        """Whether there are sample weights. Counts are not weights."""

    @abstractmethod
    def reweighted(self, factors: Array) -> Self:
        """With each row's importance multiplied by its true class's factor."""

    @abstractmethod
    def slices(self, column: Any) -> dict[Any, Self]:
        """The items with each value of a column. Rows that weigh nothing make no slice."""

    @abstractmethod
    def distinct(self, column: Any) -> tuple[Any, Callable[[Array], dict[int | None, Self]]]:
        """A column's distinct values, and a function that splits the items by a code for each.

        The items that lack a value have the code -1. Under None it gives no items at all.
        """

    @property
    def squared(self) -> Self:
        """The same items with their sample weights squared, so that sums become variances."""
        return self._with_squared_weights if self.is_weighted else self

    @property
    @abstractmethod
    def _with_squared_weights(self) -> Self: ...

    def _with_own_dropped(self, parts: dict[Any, Self], column: Any) -> dict[Any, Self]:
        if self.unlabelled is not None:
            parts = {
                key: replace(part, unlabelled=partial(_slice_of, self.unlabelled, column, key))
                for key, part in parts.items()
            }
        if self.dropped is None:
            return parts
        own, whole = self.dropped.slices(column, list(parts)), self.dropped.note

        def with_own(key: Any, part: Self) -> Self:
            notes = tuple(note for note in part.notes if note != whole)
            return replace(part, dropped=None, notes=notes).with_dropped(own[key])

        return {key: with_own(key, part) for key, part in parts.items()}

    def with_dropped(self, dropped: Dropped) -> Self:
        """With these rows beside the others, and a note that says how many they are."""
        return (
            replace(self, dropped=dropped, notes=(*self.notes, dropped.note)) if dropped.n else self
        )


def _slice_of(unlabelled: Callable[[], Any], column: Any, key: Any) -> Any:
    whole = unlabelled()
    return whole and whole.slices(column).get(key)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ItemRows(Items):
    """The truth of each row and what travels with it.

    `data` is the user's own table as a pandas DataFrame; read it through `table`. Where these are
    only some of the rows, `row_numbers` are their positions in the input and `data_rows` in `data`.
    `carried` has the numbers or ids of each further role in `column_roles.CARRIED`.
    """

    has_rows = True

    truth: Array
    sample_weight: Array | None = None
    counts: Array | None = None
    carried: Mapping[str, Array | Coded] = field(default_factory=dict)
    data: Any = None
    row_numbers: Array | None = None
    data_rows: Array | None = None
    tally_cache: TallyCache = field(default_factory=TallyCache)

    @property
    def carried_columns(self) -> dict[str, Array | Coded]:
        """`carried`, with the weights and the counts."""
        own = {x: getattr(self, x) for x in ("sample_weight", "counts")}
        return {x: each for x, each in own.items() if each is not None} | dict(self.carried)

    def ids(self, role: str) -> Coded | None:
        """The column of a role that holds ids, if one was given."""
        column = self.carried.get(role)
        return column if isinstance(column, Coded) else None

    @cached_property
    def groups(self) -> Groups | None:
        """The groups, unless there are none or each is a single item."""
        ids = self.ids("groups")
        groups = None if ids is None else Groups(ids.codes)
        if groups is None:
            return None
        filled = groups if self.counts is None else Groups(groups.codes[self.counts > 0])
        return groups if filled.count < self.n else None

    @cached_property
    def table(self) -> Any:
        """These rows of the user's table. A slice copies them out only when asked."""
        is_whole = self.data is None or self.data_rows is None
        return self.data if is_whole else self.data.iloc[self.data_rows]

    @cached_property
    def weights(self) -> Array | None:
        """What each row adds to a sum: its importance times its count."""
        if self.sample_weight is None or self.counts is None:
            return self.counts if self.sample_weight is None else self.sample_weight
        product: Array = self.sample_weight * self.counts
        return product

    @cached_property
    def n(self) -> int:
        return len(self.truth) if self.counts is None else int(self.counts.sum())

    @property
    def is_weighted(self) -> bool:
        return self.sample_weight is not None

    @cached_property
    def _with_squared_weights(self) -> Self:
        assert self.sample_weight is not None
        return replace(self, sample_weight=self.sample_weight**2)

    def scaled(self, factors: Array) -> Self:
        """With each row's importance multiplied by a factor of its own."""
        own = self.sample_weight
        return replace(self, sample_weight=factors if own is None else factors * own)

    def reweighted(self, factors: Array) -> Self:
        dropped = self.dropped and self.dropped.reweighted(factors)
        return replace(self.scaled(factors[self.truth]), dropped=dropped)

    def take(self, index: Array) -> Self:
        """Some of the rows, by position."""
        raise NotImplementedError

    def slices(self, column: Any) -> dict[Any, Self]:
        weights = self.weights
        parts = {
            value: self.take(rows)
            for value, rows in group_rows(self.table, column, len(self.truth)).items()
            if weights is None or weights[rows].any()
        }
        return self._with_own_dropped(parts, column)

    def distinct(self, column: Any) -> tuple[Any, Callable[[Array], dict[int | None, Self]]]:
        values, split = distinct_rows(self.table, column, len(self.truth))
        return values, lambda codes: {at: self.take(rows) for at, rows in split(codes).items()}

    def _items_in(self, mask: Array) -> int:
        return int(mask.sum() if self.counts is None else self.counts[mask].sum())

    @property
    def total_weight(self) -> float:
        return float(len(self.truth) if self.weights is None else self.weights.sum())

    def total(self, per_row: PerRow) -> float:
        """The weighted sum of one value for each row."""
        weights = self.weights
        return math.fsum(
            (per_row(rows) if weights is None else per_row(rows) * weights[rows]).sum()
            for rows in blocks(len(self.truth))
        )

    def mean(self, per_row: PerRow) -> float:
        """The weighted mean of one value for each row."""
        weight = self.total_weight
        return self.total(per_row) / weight if weight else math.nan

    def need_rows(self, what: str = "This") -> Self:
        return self

    def _taken(self, index: Array, *more: str) -> dict[str, Any]:
        """The fields of a copy that keeps only some rows."""
        columns = {
            name: getattr(self, name) for name in ("truth", "sample_weight", "counts", *more)
        }
        positions = {"row_numbers": self.row_numbers, "data_rows": self.data_rows}
        return {
            "carried": {
                role: each.take(index) if isinstance(each, Coded) else each[index]
                for role, each in self.carried.items()
            },
            **{name: None if column is None else column[index] for name, column in columns.items()},
            **{
                name: index if column is None else column[index]
                for name, column in positions.items()
            },
        }
