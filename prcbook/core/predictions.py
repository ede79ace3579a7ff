"""Validated predictions of one class for each item, and their cached tallies.

Everything above this module asks for counts through these methods, so a subclass can answer
from a database in place of rows.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from prcbook.core import losses
from prcbook.core.confusion import Confusion, add_up, cross_tabulate
from prcbook.core.fingerprints import fingerprint_of
from prcbook.core.outputs import Outputs
from prcbook.core.pooling import pooled_corners
from prcbook.core.rows import Rows
from prcbook.core.slicing import positions_by_code
from prcbook.core.standings import Standings
from prcbook.core.tally import Areas, Tally
from prcbook.core.types import Array
from prcbook.core.work import Result, blocks, in_parallel, progress

if TYPE_CHECKING:
    from prcbook.core.policies import Policy

# The corners of all classes can take this much for each row while they are made.
_CORNER_BYTES = 128
_MANY_ROWS = 100_000
# A micro average ranks the scores in about this many parts, one after the other.
_POOLS = 12
_RANKING = "Ranking classes"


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
        """A tally that gives one class's areas, whichever is cheapest to get."""
        ready = "_corner_tallies" in self.__dict__
        return self._corner_tallies[index] if ready else self.class_tally(index)

    def rank_classes(self) -> None:
        """Prepare every class's `area_tally` at once, on both cores."""
        # The corners of two classes are nearly as large as their full tallies.
        if self.task != "binary":
            _ = self._corner_tallies

    @cached_property
    def _corner_tallies(self) -> list[Tally]:
        if self.weights is None:
            return self._from_sorted(lambda standings: Tally(*standings.corners()))
        classes = range(len(self.labels))
        size = len(self.truth) * len(classes)
        return in_parallel(lambda k: self._tally_class(k).corners(), classes, size, _RANKING)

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
        """Every class's areas, in no more memory than the scores take."""
        classes = range(len(self.labels))
        if self.task == "binary" or not self.has_rows or self.scores is None:
            return list(map(self.areas, classes))
        is_narrow = self.scores[0].nbytes < _CORNER_BYTES and len(self.truth) >= _MANY_ROWS
        if not is_narrow or "_corner_tallies" in self.__dict__:
            return [tally.areas for tally in self._corner_tallies]
        if self.weights is None:
            return self._from_sorted(Areas.of)
        return [self._tally_class(index).areas for index in progress(classes, _RANKING)]

    def _from_sorted(self, read: Callable[[Standings], Result]) -> list[Result]:
        """Read where each class's own items stand."""
        self.class_scores(0)
        scores, classes = self.scores, len(self.labels)
        assert scores is not None
        # Neighbouring columns share a cache line, so several are copied out at once.
        width = min(max(classes // 12, 1), 64 // scores.itemsize)

        def some(first: int) -> list[Result]:
            columns = scores[:, first : first + width]
            batch = np.empty(columns.shape[::-1], scores.dtype)
            for rows in blocks(len(scores), 8 * width):
                batch[:, rows] = columns[rows].T
            return [
                read(Standings.of(column, column[self.truth == index]))
                for index, column in enumerate(batch, first)
            ]

        firsts, most = range(0, classes, width), max(classes // 3, 1)
        return [
            x for batch in in_parallel(some, firsts, scores.size, _RANKING, most) for x in batch
        ]

    @cached_property
    def pooled_tally(self) -> Tally:
        """Every pair of item and class as one binary task, for micro averages."""
        classes = range(len(self.labels))
        self.class_scores(0, slice(0))
        self.shelf.make_room()
        if len(classes) == 2:
            return self._tally_pairs(classes).corners(in_place=True)
        own = Tally.of(self.scores_of(self.truth), self.truth >= 0, self.weights)
        width = max(len(classes) // _POOLS, 1)
        pools = [classes[first : first + width] for first in classes[::width]]
        return pooled_corners(own, map(self._tally_pairs, progress(pools, _RANKING)))

    def _tally_pairs(self, classes: range) -> Tally:
        return Tally.of(
            np.concatenate([self.class_scores(index) for index in classes]),
            np.concatenate([self.truth == index for index in classes]),
            None if self.weights is None else np.tile(self.weights, len(classes)),
        )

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
        size, decided, weights, top = len(self.labels), self.decided, self.weights, self.top
        self.top_scores(slice(0))  # Refuses predictions that have none.
        # For two classes, a mask at a time is smaller than the positions.
        by_class: Iterable[Array] = (decided == k for k in range(size))
        if size > 2:
            by_class = positions_by_code(decided, size)
        return [
            Tally.of(
                self.class_scores(k, rows) if top is None else top[rows],
                self.truth[rows] == k,
                None if weights is None else weights[rows],
            )
            for k, rows in enumerate(by_class)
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
