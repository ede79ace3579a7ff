"""The sets of items that an explorer counts: all of them, and each slice."""

import threading
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from prcbook._utils.errors import InputError, MissingInputError
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.data.slicing import Binned
from prcbook.core.tally.ranks import sampled_tally
from prcbook.core.tally.tally import Tally
from prcbook.display.views.slices import column_title, slice_name
from prcbook.explorers.formulas import POSITIVE
from prcbook.explorers.stops import Stops
from prcbook.explorers.threshold_counts import TopScores, counts_at_stops

MOST_SLICES = 50
_MOST_SLICES_TIMES_CLASSES = 2500
_MANY_ROWS = 50_000
# With more thresholds than a slider has stops, a sample of them is not taken for all.
_MANY_THRESHOLDS = 4000
_FETCHING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Subset:
    """Some items. Their "members" are the tasks of one class against the rest."""

    predictions: AnyPredictions
    kind: str
    name: str = "All items"
    is_squared: bool = False
    # Two batches of members, since threads may be on both sides of the border between them.
    _batches: deque[dict[int, RowPredictions]] = field(
        default_factory=lambda: deque(maxlen=2), init=False, repr=False
    )

    @property
    def size(self) -> int:
        """The number of members."""
        predictions = self.predictions
        return 1 if self.kind == "binary" else len(predictions.labels) * predictions.has_scores

    def member(self, index: int) -> Predictions:
        """A binary task is its own only member."""
        predictions = self.predictions
        if self.kind == "binary" and isinstance(predictions, Predictions):
            return predictions
        if large := self._large:
            with _FETCHING:
                if not any(index in batch for batch in self._batches):
                    self._batches.append(large.neighbouring_members(index))
                return next(batch[index] for batch in self._batches if index in batch)
        return predictions.one_vs_rest(index)

    @property
    def _large(self) -> RowPredictions | None:
        """Many rows of many scores, for which a count at every score takes most of the time."""
        rows = self.predictions
        if isinstance(rows, RowPredictions) and rows.task == "multiclass" and rows.weights is None:
            return rows if len(rows.truth) >= _MANY_ROWS and rows.has_scores else None
        return None

    def tally(self, index: int) -> Tally:
        """Exact in its areas and at any cut, though it may not list every threshold."""
        member = self.member(index)
        if self._large:
            rows = member.need_rows()
            scores = rows.class_scores(POSITIVE)
            tally = sampled_tally(scores.copy(), scores[rows.truth == 1])
            if len(tally) > _MANY_THRESHOLDS:
                return tally
        if self.kind == "multilabel":
            # Members live as long as their evaluation, which must not keep every label's tally.
            member = member.need_rows()
            return Tally.of(member.class_scores(POSITIVE), member.truth == 1, member.weights)
        return member.class_tally(member.positive())

    def own_answers(self, index: int, tally: Tally) -> Tally | None:
        """A class with no items still counts in a macro average if the model would give it."""
        member = self.member(index)
        if tally.positives or not (member.has_rows and member.has_decisions):
            return None
        member, positive = member.need_rows(), member.positive()
        return Tally.of(member.class_scores(positive), member.decided == positive, member.weights)

    @cached_property
    def top(self) -> TopScores:
        assert isinstance(self.predictions, Predictions)
        return TopScores(self.predictions)

    @cached_property
    def is_exact(self) -> bool:
        """Whether the counts are known at any cut. An engine may have counted on a grid."""
        if self.predictions.has_rows:
            return True
        if self.kind == "multiclass" and not self.top.exact:
            return False
        return all(self.tally(index).exact for index in range(self.size))

    @cached_property
    def squared(self) -> "Subset | None":
        """The same items with their weights squared, which the page needs for intervals."""
        sampling = sampling_of(self.predictions)
        has_squares = sampling.is_weighted and not self.is_squared and self.is_exact
        return Subset(sampling.squared, self.kind, is_squared=True) if has_squares else None

    @property
    def has_intervals(self) -> bool:
        """Whether the page can work out intervals from these counts."""
        sampling = sampling_of(self.predictions)
        if not (sampling.is_independent or self.predictions.has_rows):
            return False
        return not sampling.is_weighted or self.squared is not None

    def squares(self, index: int, stops: Stops) -> dict[str, Any] | None:
        return counts_at_stops(self.squared.tally(index), stops) if self.squared else None


def slices_of(whole: Subset, by: Any) -> tuple[str, list[Subset]]:
    """What to call a column, and its slices in the order of its values."""
    if by is None:
        return "", []
    parts = whole.predictions.slices(by)
    classes = len(whole.predictions.labels)
    most = min(MOST_SLICES, _MOST_SLICES_TIMES_CLASSES // classes)
    if len(parts) > most:
        of = f" of {classes:,} classes" if most < MOST_SLICES else ""
        raise InputError(
            f"`by=` makes {len(parts):,} slices, and an explorer{of} shows at most {most}. Group "
            "the values or give `bins=`, or list every slice with by()."
        )
    slices = [Subset(part, whole.kind, slice_name(key)) for key, part in parts.items()]
    if not all(subset.is_exact for subset in (whole, *slices)):
        raise MissingInputError(
            "An explorer's slices need the rows, since these scores were counted on a grid. Load "
            "the table as a pandas DataFrame, or explore one slice of by()."
        )
    return column_title(
        by.column if isinstance(by, Binned) else by, whole.predictions.n, parts
    ), slices
