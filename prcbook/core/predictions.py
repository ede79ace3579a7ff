"""Validated predictions of one class for each item, and their cached tallies.

Everything above this module asks for counts through these methods, so a subclass can answer
from a database in place of rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from prcbook.core import losses
from prcbook.core.confusion import Confusion, add_up, cross_tabulate
from prcbook.core.fingerprints import fingerprint_of
from prcbook.core.outputs import Outputs
from prcbook.core.rows import Rows
from prcbook.core.slicing import positions_by_code
from prcbook.core.standings import corners_from_ranks
from prcbook.core.tally import Areas, Tally
from prcbook.core.types import Array
from prcbook.core.work import blocks, in_parallel

if TYPE_CHECKING:
    from prcbook.core.policies import Policy

_CACHE_LINE = 64


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Predictions(Rows, Outputs):
    """A model's outputs beside the truth. `build_predictions` makes one from raw columns."""

    @cached_property
    def support(self) -> Array:
        """The weight of each true class."""
        return add_up(self.truth, len(self.labels), self.weights)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for the same scores, whatever the order of rows and classes."""
        return fingerprint_of(self.scores if self.top is None else self.top, self.support)

    @property
    def blanks(self) -> int:
        """The items for which the model gave no answer."""
        return self._items_in(self.answers == len(self.labels))

    def class_tally(self, index: int) -> Tally:
        """One class against the rest, at every distinct score."""
        return self.shelf.get(self, index, lambda: [self._tally_class(index)])[0]

    def _tally_class(self, index: int) -> Tally:
        return Tally.of(self.class_scores(index), self.truth == index, self.weights)

    def area_tally(self, index: int) -> Tally:
        """A tally that gives one class's areas: for more than two classes, only its corners."""
        # The corners of two classes are nearly as large as their full tallies.
        if self.task == "binary":
            return self.class_tally(index)
        if index not in self._corners:
            self._corners.update(self._corners_near(index))
        return self._corners[index]

    def rank_classes(self) -> None:
        """Prepare every class's `area_tally` at once, on both cores."""
        size = len(self.labels)
        if self.task != "binary" and len(self._corners) < size:
            # An engine's queries run one at a time.
            firsts, work = range(0, size, self._batch), self.has_rows and len(self.truth) * size
            in_parallel(self.area_tally, firsts, work, "Ranking classes", max(size // 3, 1))

    @cached_property
    def _corners(self) -> dict[int, Tally]:
        return {}

    @property
    def _batch(self) -> int:
        """How many columns to rank together, since neighbours share a cache line."""
        if self.scores is None or self.weights is not None or not self.has_rows:
            return 1
        return min(max(len(self.labels) // 12, 1), _CACHE_LINE // self.scores.itemsize)

    def _corners_near(self, index: int) -> dict[int, Tally]:
        """The corners of each class in the batch that holds this one."""
        if not self.has_rows:
            return {index: self.class_tally(index).corners()}
        if self.scores is None or self.weights is not None:
            return {index: self._tally_class(index).corners()}
        first = index - index % self._batch
        columns = self.scores[:, first : first + self._batch]
        batch = np.empty(columns.shape[::-1], columns.dtype)
        for rows in blocks(len(columns), 8 * len(batch)):
            batch[:, rows] = columns[rows].T
        return {
            k: corners_from_ranks(column, column[self.truth == k])
            for k, column in enumerate(batch, first)
        }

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

    @cached_property
    def pooled_tally(self) -> Tally:
        """Every pair of item and class as one binary task, for micro averages."""
        classes = range(len(self.labels))
        return Tally.of(
            np.concatenate([self.class_scores(index) for index in classes]),
            np.concatenate([self.truth == index for index in classes]),
            None if self.weights is None else np.tile(self.weights, len(classes)),
        ).corners()

    @property
    def top_tally(self) -> Tally:
        """Right (tp) and wrong (fp) decisions at each top score."""

        def make() -> list[Tally]:
            return [Tally.of(self.top_score, self.decided == self.truth, self.weights)]

        return self.shelf.get(self, "top", make)[0]

    @property
    def top_tallies(self) -> list[Tally]:
        """`top_tally` within each predicted class."""
        return self.shelf.get(self, "top by class", self._tally_tops)

    def _tally_tops(self) -> list[Tally]:
        top, weights = self.top_score, self.weights
        return [
            Tally.of(top[rows], self.truth[rows] == k, None if weights is None else weights[rows])
            for k, rows in enumerate(positions_by_code(self.decided, len(self.labels)))
        ]

    def confusion(self, policy: "Policy | None" = None) -> Confusion:
        """The matrix of the model's own decisions, or of a policy's."""
        size = len(self.labels)
        given = self.answers if policy is None else policy.decide(self)
        table = cross_tabulate(self.truth, given, (size, size + 1), self.weights)
        withheld = np.zeros(size)
        if table[:, size].any() and self.chooses_for_all:
            withheld = cross_tabulate(self.decided, given == size, (size, 2), self.weights)[:, 1]
        elif table[:, size].any():
            withheld[:] = np.nan
        return Confusion(self.labels, table, withheld)

    @cached_property
    def why_not_probabilities(self) -> str | None:
        """Why log loss and the Brier score are undefined, if they are."""
        return losses.why_not_probabilities(self)

    def mean_loss(self, name: str, k: int = 1) -> float:
        """The mean of "log_loss", "brier" or "top_k_accuracy" over the items."""
        return self.mean(lambda rows: losses.per_row(self, name, k, rows))

    def pairwise_auc(self) -> Array:
        """`[i, j]`: the AUC of class i's score between classes i and j; NaN if one is absent."""
        if self.task == "binary":
            first, second = (areas.roc_auc for areas in self.class_areas)
            return np.array([[np.nan, first], [second, np.nan]])
        return losses.pairwise_auc(self)

    def take(self, index: Array) -> Self:
        """Some of the rows, by position, with the same classes."""
        self.need_rows("Selecting items")
        return replace(self, **self._taken(index, "scores", "pred", "top"))

    def one_vs_rest(self, index: int) -> "Predictions":
        changes = self._against_rest(index)
        if self.task != "binary":
            changes["truth"] = (self.truth == index).astype(np.int8)
        return replace(self, **changes) if changes else self
