"""One period of a trend, measured from its predictions or read from a stored report."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array, Label
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions, class_totals
from prcbook.core.data.sampling import EVERY_ROW, sampling_of
from prcbook.core.metrics.measure import fraction_from_counts, measure, value_from_counts
from prcbook.core.metrics.missed import readings
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts, divide
from prcbook.uncertainty import estimates
from prcbook.uncertainty.estimates import Estimate
from prcbook.uncertainty.intervals import FEWEST_ITEMS, Uncertainty
from prcbook.uncertainty.slices import FEWEST_POSITIVES

_CLASSES_FOR_EFFECT = 5
Z = estimates.z_of(0.95)
UNKNOWN = estimates.unknown(math.nan, "the period has no such figure")


def effective_size(rate: Estimate) -> float:
    """How many independent items would give a rate this interval: Wilson's, solved for its size.

    Intervals ask `Sampling`, so this allows for weights, groups and strata. It also works on a
    stored report, which has the intervals but not the rows.

    >>> round(effective_size(estimates.wilson(180, 200)), 6)
    200.0
    """
    gaps = [(end, abs(end - rate.value)) for end in rate.bounds(Z)]
    sizes = [Z * Z * end * (1 - end) / gap**2 for end, gap in gaps if gap > 1e-12 and 0 < end < 1]
    return min(sizes, default=0.0)


def items_behind_shares(predictions: AnyPredictions) -> float:
    """How many independent items the class shares are worth, by the least certain large class."""
    if isinstance(predictions, MultilabelPredictions) and predictions.known is not None:
        return min(filter(None, map(items_behind_shares, predictions.members)), default=0.0)
    sampling, support = sampling_of(predictions), predictions.support
    sizes = sampling.independent.effective_sizes()
    items = float(np.nan_to_num(predictions.total_weight * divide(sizes.sum(), support.sum())))
    if sampling.is_independent or not items:
        return items
    truth = sampling.need_rows("A trend").truth
    largest = np.argsort(-support)[: 1 if predictions.task == "binary" else _CLASSES_FOR_EFFECT]
    members = (truth == k if truth.ndim == 1 else truth[:, k] == 1 for k in largest)
    effects = (sampling.ratio_effect(x, np.ones(len(x)), EVERY_ROW).factor for x in members)
    return items / max(1.0, *effects)


@dataclass(frozen=True, eq=False, kw_only=True)
class Period:
    """A period without labelled items. The `unlabelled` ones carry a stand-in for their truth."""

    key: Any
    is_partial: bool = False
    unlabelled: Decisions | None = None
    # False after a roll-up or a reweighting, which the unlabelled items take no part in.
    is_decided: bool = True
    # Items with a truth that were dropped for a missing score.
    lost: int = 0

    @property
    def predictions(self) -> AnyPredictions | None:
        """Predictions that have this period's task and classes."""
        return None if self.unlabelled is None else self.unlabelled.predictions

    @property
    def source(self) -> tuple[str | None, str | None]:
        """The name and the hash of the file of predictions."""
        origin = self.predictions and self.predictions.origin
        return (origin.name, origin.sha256) if origin else (None, None)

    @property
    def labelled(self) -> int:
        return 0

    @property
    def support(self) -> dict[Label, float]:
        """The weight of each true class."""
        return {}

    @property
    def weight(self) -> float:
        """The weight of the labelled items."""
        return 0.0

    @property
    def effective_items(self) -> float:
        """How many independent items the class shares rest on."""
        return 0.0

    @property
    def counts(self) -> Counts | None:
        return None

    @property
    def policy(self) -> Any:
        return None

    def estimate(self, figure: Query) -> Estimate:
        return UNKNOWN

    def fraction(self, figure: Query, at_most: bool) -> tuple[float, float, float]:
        """A rate's part and whole as a requirement counts them, and the items in a unit of it."""
        return 0.0, 0.0, 0.0

    def own(self, figure: Query) -> Query | None:
        """The same figure among this period's classes, which may be fewer."""
        if self.predictions is None:
            return None
        custom = [figure.metric] if figure.metric.is_custom else []
        try:
            return parse_figure(figure.key, self.predictions, custom)  # type: ignore[arg-type]
        except InputError:
            return None

    @property
    def waiting(self) -> int:
        """The items whose labels have not arrived."""
        return 0 if self.unlabelled is None else self.unlabelled.predictions.n

    @property
    def volume(self) -> int:
        return self.labelled + self.waiting + self.lost

    @cached_property
    def marks(self) -> list[str]:
        """Why the period's figures cannot be taken as they stand."""
        predictions = self.predictions
        pos = None if predictions is None else predictions.pos_label
        few = pos is not None and divide(self.support.get(pos, 0), self.weight) * self.labelled
        is_small = self.labelled < FEWEST_ITEMS or (
            pos is not None and few < FEWEST_POSITIVES - 1e-9
        )
        found = {
            "empty": not self.volume,
            "partial": self.is_partial,
            "unlabelled": self.waiting and not self.labelled,
            "partly labelled": self.waiting and self.labelled,
            "unanswered": self.lost and not self.labelled,
            "small": self.labelled and is_small,
        }
        return [mark for mark, holds in found.items() if holds]

    @property
    def is_labelled(self) -> bool:
        """Whether it has items, and all of their labels."""
        return bool(self.labelled and not self.waiting)

    def class_share(self, label: Label) -> float:
        own, total = self.predictions, self.weight
        if own is not None and own.task == "multilabel" and label in self.support:
            # A label's share is of the items where it is known.
            totals = class_totals(own) if self.counts is None else _items(self.counts)
            total = totals[own.labels.index(label)]
        return float(divide(self.support.get(label, 0.0), total))

    @cached_property
    def _answers(self) -> list[tuple[tuple[Label, ...], Counts]]:
        """The classes and counts of the labelled items, and of the others."""
        predictions, counts, waiting = self.predictions, self.counts, self.unlabelled
        found = [] if predictions is None or counts is None else [(predictions.labels, counts)]
        if waiting is not None:
            if not (waiting.exist and self.is_decided):
                return []
            found.append((waiting.predictions.labels, waiting.counts))
        return found

    def given_share(self, label: Label) -> float:
        """The share of all items, with or without a truth, that were given a class."""
        given = sum(c.predicted[own.index(label)] for own, c in self._answers if label in own)
        # A partly known label has fewer items than the others.
        items = (
            _items(c)[own.index(label)] if label in own else _items(c).mean()
            for own, c in self._answers
        )
        return float(divide(given, sum(items)))

    @property
    def reviewed_share(self) -> float:
        """The share of all decisions that are "unable to classify"."""
        left = sum(np.mean(counts.unclassified) for _, counts in self._answers)
        return float(divide(left, sum(_items(c).mean() for _, c in self._answers)))

    def if_all_right(self, figure: Query) -> tuple[float, float, bool] | None:
        """What the unlabelled items add to a rate at best, and whether they add that regardless."""
        query, waiting = self.own(figure), self.unlabelled
        if waiting is None or query is None or not self._answers or query.metric.kind == "item":
            return None
        c = waiting.counts
        rest, none = c.classified - c.predicted, 0 * c.tp
        right = Counts(c.predicted, none, none, rest, c.unclassified, none, c.withheld)
        wrong = Counts(none, c.predicted, rest, none, c.unclassified, none, c.withheld)
        best, worst = (fraction_from_counts(query, counts) for counts in (right, wrong))
        assert best is not None
        return float(best[0]), float(best[1]), best == worst


def _items(counts: Counts) -> Array:
    return np.asarray(counts.classified + counts.unclassified)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredPeriod(Period):
    """A period whose predictions are at hand."""

    decisions: Decisions
    _known: dict[str, Estimate] = field(default_factory=dict, init=False)

    def __getstate__(self) -> dict[str, Any]:
        # Estimates hold closures, which cannot be pickled, and a copy can work them out again.
        return {one.name: getattr(self, one.name) for one in fields(self)} | {"_known": {}}

    def __post_init__(self) -> None:
        # Without intervals there is no effective size, and no alarm could ever be raised.
        if not (sampling := sampling_of(self.predictions)).is_independent:
            sampling.need_rows("A trend")

    @property
    def predictions(self) -> AnyPredictions:
        return self.decisions.predictions

    @property
    def labelled(self) -> int:
        return self.predictions.n

    @cached_property
    def support(self) -> dict[Label, float]:
        return dict(zip(self.predictions.labels, self.predictions.support.tolist(), strict=True))

    @cached_property
    def weight(self) -> float:
        return self.predictions.total_weight

    @property
    def effective_items(self) -> float:
        return items_behind_shares(self.predictions)

    @property
    def counts(self) -> Counts | None:
        return self.decisions.counts if self.decisions.exist else None

    @property
    def policy(self) -> Any:
        return self.decisions.policy

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self.decisions)

    def estimate(self, figure: Query) -> Estimate:
        if figure.key not in self._known:
            query = self.own(figure) if self.labelled else None
            self._known[figure.key] = self._uncertainty.if_known(query) if query else UNKNOWN
        return self._known[figure.key]

    def fraction(self, figure: Query, at_most: bool) -> tuple[float, float, float]:
        if (query := self.own(figure)) is None:
            return 0.0, 0.0, 0.0
        part, whole = readings(self.decisions, query, at_most)[0].fraction or (0.0, 0.0)
        if answered := (measure(self.decisions, query).fraction or (0, 0))[1]:
            return part, whole, effective_size(self.estimate(figure)) / answered
        dropped = self.predictions.dropped
        weight = self.weight + (0 if dropped is None else dropped.weights.sum())
        return part, whole, float(np.nan_to_num(divide(self.labelled + self.lost, weight)))


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredPeriod(Period):
    """A period known from a JSON report. `stand_in` has its task and classes, but not its rows."""

    stand_in: AnyPredictions
    stored: Mapping[str, Any]
    stored_counts: Counts | None
    stored_policy: Any = None

    @property
    def predictions(self) -> AnyPredictions:
        return self.stand_in

    @property
    def source(self) -> tuple[str | None, str | None]:
        return self.stored["provenance"]["file"], self.stored["provenance"]["sha256"]

    @property
    def labelled(self) -> int:
        return int(self.stored["n"])

    @property
    def waiting(self) -> int:
        return max(int(self.stored["provenance"]["dropped_rows"]) - self.lost, 0)

    @cached_property
    def support(self) -> dict[Label, float]:
        return {row["label"]: float(row["support"]) for row in self.stored["per_class"]}

    @cached_property
    def weight(self) -> float:
        if self.stand_in.task != "multilabel":
            return sum(self.support.values())
        return self.labelled if self.counts is None else float(_items(self.counts).mean())

    @property
    def effective_items(self) -> float:
        return float(self.stored.get("effective_items") or self.weight * self._items_per_weight)

    @property
    def counts(self) -> Counts | None:
        return self.stored_counts

    @property
    def policy(self) -> Any:
        return self.stored_policy

    @property
    def _answers(self) -> list[tuple[tuple[Label, ...], Counts]]:
        counts = None if self.waiting else self.counts
        return [] if counts is None else [(self.stand_in.labels, counts)]

    def _as_stored(self, key: str) -> Estimate | None:
        value, ends = self.stored["metrics"].get(key), self.stored["intervals"].get(key)
        if value is None or ends is None or None in ends:
            return None
        return Estimate(value, "stored", lambda _: (ends[0], ends[1]))

    def _counted(self, figure: Query, counts: Counts | None) -> tuple[float, float] | None:
        query = self.own(figure)
        if query is None or counts is None or query.metric.kind not in ("class", "overall"):
            return None
        pair = fraction_from_counts(query, counts)
        return pair and (float(pair[0]), float(pair[1]))

    @cached_property
    def _items_per_weight(self) -> float:
        """The least that the stored intervals show, for rates that were stored without one."""
        found = [self.labelled / self.weight]
        for key in ("precision", "recall", "accuracy"):
            if (rate := self._as_stored(key)) is not None:
                pair = self._counted(parse_figure(key, self.stand_in), self.counts)
                found += [effective_size(rate) / pair[1]] if pair and pair[1] else []
        return min(found)

    def estimate(self, figure: Query) -> Estimate:
        if rate := self._as_stored(figure.key):
            return rate
        if pair := self._counted(figure, self.counts):
            return estimates.wilson(*(part * self._items_per_weight for part in pair))
        value, query = self.stored["metrics"].get(figure.key), self.own(figure)
        if value is None and query is not None:
            if self.counts is not None and query.metric.kind in ("class", "overall"):
                value = float(value_from_counts(query, self.counts))
            elif query.index is not None:
                value = self.stored["per_class"][query.index].get(query.metric.name)
        return UNKNOWN if value is None else estimates.unknown(value, "the report has none")

    def fraction(self, figure: Query, at_most: bool) -> tuple[float, float, float]:
        rate, counts = self.estimate(figure), self.counts
        plain = self._counted(figure, counts) or (rate.value * self.weight, self.weight)
        if math.isnan(rate.value) or counts is None:
            return 0.0, 0.0, 0.0
        strict = plain
        if self.policy is None and np.any(counts.unclassified) and figure.metric.of_class is None:
            # Without a policy, an unclassified item is a blank answer, and counts as missed.
            missed = counts.fn + counts.unclassified_positives
            cleared = counts.tn + counts.unclassified - counts.unclassified_positives
            blanks_missed = Counts(counts.tp, counts.fp, missed, cleared)
            other = self._counted(figure, blanks_missed) or plain
            if (other[0] / other[1] < rate.value) != at_most:
                strict = other
        return *strict, effective_size(rate) / plain[1]
