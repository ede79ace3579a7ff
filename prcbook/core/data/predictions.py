"""Predictions of one class for each item: the counts protocol, and its implementation in memory.

Code above this module asks `Predictions` for counts. Code that reads rows calls `need_rows` first.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from prcbook._utils.chunking import blocks, in_parallel
from prcbook._utils.errors import MissingInputError
from prcbook._utils.types import Array
from prcbook.core.data import losses
from prcbook.core.data.fingerprints import fingerprint_of
from prcbook.core.data.items import ItemRows, Items
from prcbook.core.data.model_outputs import Decider, ModelOutputs, OutputSpec
from prcbook.core.data.slicing import positions_by_code
from prcbook.core.tally.confusion import Confusion, SparseTable, add_up, cross_tabulate
from prcbook.core.tally.ranks import tally_from_ranks
from prcbook.core.tally.sorting import counted_apart
from prcbook.core.tally.tally import Areas, Tally

_FEW_ROWS_A_CLASS = 200
_CACHE_LINE = 64


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Predictions(Items, OutputSpec):
    """A model's outputs beside the truth, known by their counts. Rows are optional."""

    def need_rows(self, what: str = "This") -> "RowPredictions":
        """The same predictions with their rows, or a refusal of `what` if there are none."""
        raise MissingInputError(
            f"{what} needs the rows, but only counts were collected from this table. "
            "Filter or sample it, and read the result as a pandas DataFrame."
        )

    @property
    @abstractmethod
    def support(self) -> Array:
        """The weight of each true class."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Equal for the same scores, whatever the order of rows and classes."""

    @property
    @abstractmethod
    def blanks(self) -> int:
        """The items for which the model gave no answer."""

    @abstractmethod
    def class_tally(self, index: int) -> Tally:
        """One class against the rest, at every distinct score."""

    @property
    @abstractmethod
    def pooled_tally(self) -> Tally:
        """Every pair of item and class as one binary task, for micro averages."""

    @property
    @abstractmethod
    def top_tally(self) -> Tally:
        """Right (tp) and wrong (fp) decisions at each top score."""

    @property
    @abstractmethod
    def top_tallies(self) -> list[Tally]:
        """`top_tally` within each predicted class."""

    @abstractmethod
    def top_rows(self) -> "RowPredictions":
        """Rows that give each item's truth, decision and top score. One may stand for many."""

    @abstractmethod
    def confusion(self, policy: Decider | None = None) -> Confusion:
        """The matrix of the model's own decisions, or of a policy's."""

    @property
    @abstractmethod
    def why_not_probabilities(self) -> str | None:
        """Why log loss and the Brier score are undefined, if they are."""

    @abstractmethod
    def mean_loss(self, name: str, k: int = 1) -> float:
        """The mean of "log_loss", "brier" or "top_k_accuracy" over the items."""

    @abstractmethod
    def one_vs_rest(self, index: int) -> "Predictions":
        """One class as a binary task. The model's own decisions carry over."""

    def area_tally(self, index: int) -> Tally:
        """A tally for one class's areas. With over two classes, `drop_intermediate` reduces it."""
        # With two classes, a reduced tally is nearly as large as the full one.
        if self.task == "binary":
            return self.class_tally(index)
        if index not in self._reduced_tallies:
            self._reduced_tallies.update(self._reduced_batch(index))
        return self._reduced_tallies[index]

    def rank_classes(self) -> None:
        """Prepare every class's `area_tally` at once."""
        if self.task != "binary" and len(self._reduced_tallies) < len(self.labels):
            self._rank_all()

    def _rank_all(self) -> None:
        for index in range(len(self.labels)):
            self.area_tally(index)

    def _reduced_batch(self, index: int) -> dict[int, Tally]:
        """The reduced tally of one class, and of any others that cost little more."""
        return {index: self.class_tally(index).drop_intermediate()}

    @cached_property
    def _reduced_tallies(self) -> dict[int, Tally]:
        return {}

    @cached_property
    def _known_areas(self) -> dict[int, Areas]:
        return {}

    def areas(self, index: int) -> Areas:
        """One class's areas, which outlast its tally."""
        if index not in self._known_areas:
            self._known_areas[index] = self.area_tally(index).areas
        return self._known_areas[index]

    @cached_property
    def class_areas(self) -> Sequence[Areas]:
        self.rank_classes()
        return [self.areas(index) for index in range(len(self.labels))]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class CountsOnly(Predictions):
    """Predictions whose rows stay on an engine, with the sums that stand in for them."""

    @abstractmethod
    def loss_variance(self, name: str) -> float:
        """The variance of the mean of "log_loss" or "brier"."""

    @abstractmethod
    def calibration_sums(self, index: int | None, edges: Array) -> tuple[Array, Array, Array]:
        """Weight, hits and summed scores from each edge up, for one class or the top score."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RowPredictions(ItemRows, ModelOutputs, Predictions):
    """Predictions in memory. `build_predictions` makes one from raw columns."""

    @cached_property
    def support(self) -> Array:
        if self.weights is None and len(self.labels) == 2:
            # bincount would first widen every code to 8 bytes.
            second = np.count_nonzero(self.truth)
            return np.array([len(self.truth) - second, second], np.int64)
        return add_up(self.truth, len(self.labels), self.weights)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.scores if self.top is None else self.top, self.support)

    @property
    def blanks(self) -> int:
        return self._items_in(self.answers == len(self.labels))

    def class_tally(self, index: int) -> Tally:
        return self.tally_cache.get(self, index, lambda: [self._tally_class(index)])[0]

    def _tally_class(self, index: int) -> Tally:
        return Tally.of(self.class_scores(index), self.truth == index, self.weights)

    def _rank_all(self) -> None:
        size = len(self.labels)
        firsts, work = range(0, size, self._batch), len(self.truth) * size
        in_parallel(self.area_tally, firsts, work, "Ranking classes", max(size // 3, 1))

    @property
    def _batch(self) -> int:
        """How many columns to rank together, since neighbours share a cache line."""
        if self.scores is None or self.weights is not None:
            return 1
        return min(max(len(self.labels) // 12, 1), _CACHE_LINE // self.scores.itemsize)

    def _reduced_batch(self, index: int) -> dict[int, Tally]:
        """The reduced tally of each class in the batch that holds this one."""
        if self.scores is None or self.weights is not None:
            return {index: self._tally_class(index).drop_intermediate()}
        return {
            k: tally_from_ranks(column, column[self.truth == k])
            for k, column in self._neighbouring_scores(index).items()
        }

    def neighbouring_members(self, index: int) -> dict[int, "RowPredictions"]:
        """`one_vs_rest` of a class among many, and of those that cost little more to fetch."""
        unscored = replace(self, scores=None, pred=self.answers)
        return {
            k: replace(unscored.one_vs_rest(k), scores=column)
            for k, column in self._neighbouring_scores(index).items()
        }

    def _neighbouring_scores(self, index: int) -> dict[int, Array]:
        assert self.scores is not None
        first = index - index % self._batch
        columns = self.scores[:, first : first + self._batch]
        batch = np.empty(columns.shape[::-1], columns.dtype)
        for rows in blocks(len(columns), 8 * len(batch)):
            batch[:, rows] = columns[rows].T
        return dict(enumerate(batch, first))

    @cached_property
    def pooled_tally(self) -> Tally:
        classes = range(len(self.labels))
        return Tally.of(
            np.concatenate([self.class_scores(index) for index in classes]),
            np.concatenate([self.truth == index for index in classes]),
            None if self.weights is None else np.tile(self.weights, len(classes)),
        ).drop_intermediate()

    @property
    def top_tally(self) -> Tally:

        def make() -> list[Tally]:
            return [Tally.of(self.top_score, self.decided == self.truth, self.weights)]

        return self.tally_cache.get(self, "top", make)[0]

    @property
    def top_tallies(self) -> list[Tally]:
        return self.tally_cache.get(self, "top by class", self._tally_tops)

    def top_rows(self) -> Self:
        return self

    def _tally_tops(self) -> list[Tally]:
        top, weights = self.top, self.weights
        self.top_scores(slice(0))  # Refuses predictions that have none.
        size = len(self.labels)
        if weights is None and size > 2 and len(self.truth) < _FEW_ROWS_A_CLASS * size:
            is_right = self.truth == self.decided
            return [Tally(*x) for x in counted_apart(self.top_score, is_right, self.decided, size)]
        return [
            Tally.of(
                self.class_scores(k, rows) if top is None else top[rows],
                self.truth[rows] == k,
                None if weights is None else weights[rows],
            )
            for k, rows in enumerate(positions_by_code(self.decided, len(self.labels)))
        ]

    def confusion(self, policy: Decider | None = None) -> Confusion:
        size = len(self.labels)
        given = self.answers if policy is None else policy.decide(self)
        cells = SparseTable.tabulate(self.truth, given, (size, size + 1), self.weights)
        withheld, abstains = np.zeros(size), (cells.columns == size).any()
        if abstains and self.chooses_for_all:
            withheld = cross_tabulate(self.decided, given == size, (size, 2), self.weights)[:, 1]
        elif abstains:
            withheld[:] = np.nan
        return Confusion(self.labels, cells, withheld)

    @cached_property
    def why_not_probabilities(self) -> str | None:
        return losses.why_not_probabilities(self, self.weights)

    def mean_loss(self, name: str, k: int = 1) -> float:
        return self.mean(lambda rows: self.row_losses(name, k, rows))

    def row_losses(self, name: str, k: int = 1, of: slice = slice(None)) -> Array:
        """What `mean_loss` averages, for each row or `of` some of them."""
        return losses.per_row(self, self.truth, name, k, of)

    def pairwise_auc(self) -> Array:
        """`[i, j]`: the AUC of class i's score between classes i and j; NaN if one is absent."""
        if self.task == "binary":
            first, second = (areas.roc_auc for areas in self.class_areas)
            return np.array([[np.nan, first], [second, np.nan]])
        return losses.pairwise_auc(self, self.truth, self.weights, self.support)

    def take(self, index: Array) -> Self:
        """Some of the rows, by position, with the same classes."""
        return replace(self, **self._taken(index, "scores", "pred", "top"))

    def one_vs_rest(self, index: int) -> "RowPredictions":
        changes = self._against_rest(index)
        if self.task != "binary":
            changes["truth"] = (self.truth == index).view(np.int8)
        return replace(self, **changes) if changes else self
