"""Everything that an explorer's page needs to know about some predictions, within a budget."""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.chunking import in_parallel
from prcbook._utils.errors import InputError, MissingInputError
from prcbook.core.data.direction import sign_of
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Band, MinScore, Policy, Threshold
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.core.policy.target import TARGETS, targets_of
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally
from prcbook.explorers.formulas import POSITIVE, Figures
from prcbook.explorers.intervals import tabulated
from prcbook.explorers.packing import pack
from prcbook.explorers.rows import embedded_rows
from prcbook.explorers.stops import Stops, axes_of, choose_stops, tidy
from prcbook.explorers.subsets import Subset, slices_of
from prcbook.explorers.threshold_counts import threshold_counts
from prcbook.explorers.tracing import to_json_number

MOST_CLASSES = 1000
MOST_STOPS = 2000
_FEWEST_STOPS = 10
# Packed bytes for the matrix, and stops for all classes' own views. A notebook gets the data
# twice, for the widget and for export, and at 100 classes both together stay under 1 MB.
_MATRIX_BYTES = 210_000
_CLASS_STOPS = 20_000


def kind_of(decisions: Decisions) -> str:
    """Which explorer fits. Two classes get the "multiclass" one where a minimum score decides."""
    predictions, policy = decisions.predictions, decisions.policy
    if len(predictions.labels) > MOST_CLASSES:
        raise InputError(
            f"An explorer shows at most {MOST_CLASSES:,} classes, and there are "
            f"{len(predictions.labels):,}. Explore one_vs_rest() of one class, or a rollup()."
        )
    if not (predictions.has_scores or predictions.has_top_score):
        raise MissingInputError(
            "There is no threshold to explore, since these predictions have classes only. Give "
            "the scores as `y_score=`, or the confidence in each class as `top_score=`."
        )
    if policy is not None:
        # Counting is what finds a policy that does not fit the task.
        _ = decisions.counts
    if predictions.task == "multilabel":
        return "multilabel"
    has_positive = predictions.pos is not None and predictions.has_scores
    by_threshold = has_positive and not isinstance(policy, MinScore)
    return "binary" if by_threshold or isinstance(policy, Threshold | Band) else "multiclass"


def goals_of(policy: str) -> dict[str, str]:
    """The targets of a kind of policy, by the page's names: a budget goes by what it caps."""
    return {TARGETS[x].among if TARGETS[x].is_budget else x: x for x in targets_of(policy)}


class Payload:
    """The data of one explorer. Its "members" are the tasks of one class against the rest."""

    def __init__(
        self,
        decisions: Decisions,
        metrics: Any = None,
        terms: str = "standard",
        by: Any = None,
    ) -> None:
        self.kind = kind_of(decisions)
        self.predictions: AnyPredictions = decisions.predictions
        self.figures = Figures.of(self.predictions, self.kind, metrics, terms)
        self.labels = self.predictions.labels
        self.cautions: list[str] = []
        self.whole, self.by = Subset(self.predictions, self.kind), by
        self.slice_title, self.slices = slices_of(self.whole, by)
        self.subsets = [self.whole, *self.slices]
        self.size, self.member, self.tally = self.whole.size, self.whole.member, self.whole.tally

    def subset(self, index: int | None) -> Subset:
        """A slice, or all items for None."""
        return self.whole if index is None else self.slices[index]

    @cached_property
    def top(self) -> tuple[Stops, list[dict[str, Any]]]:
        """As many stops of the minimum score as leave every subset's matrix within the budget."""
        top, most = self.whole.top, MOST_STOPS
        budget = _MATRIX_BYTES * max(1, len(self.labels) / 100)
        cells = min(len(top.rows.truth), len(self.subsets) * len(self.labels) ** 2)
        if len(top.rows.truth) > 200_000 and cells > 1000:
            most = max(_FEWEST_STOPS, min(most, 2_000_000 // cells))
        while True:
            stops = choose_stops(top.tally, self.predictions.is_probability, most)
            matrices = [self._matrix(subset, stops) for subset in self.subsets]
            size = len(pack(matrices))
            if size <= budget or most == _FEWEST_STOPS:
                return stops, matrices
            most = max(_FEWEST_STOPS, int(most * min(0.8, (budget / size) ** 1.5)))

    def _matrix(self, subset: Subset, stops: Stops) -> dict[str, Any]:
        own, is_probability = subset.top.tally, self.predictions.is_probability
        axes = axes_of(self.whole.top.tally, is_probability, one_scale=True, part=own)
        return {
            "top": threshold_counts(own, stops, axes),
            "columns": subset.top.columns(stops),
            "squaredColumns": subset.squared and subset.squared.top.columns(stops),
        }

    @property
    def class_counts(self) -> list[dict[str, Any]]:
        """The counts of each member, among all items."""
        return [subsets[0] for subsets in self._counted]

    @cached_property
    def _counted(self) -> list[list[dict[str, Any]]]:
        size = self.size * self.predictions.n * self.predictions.has_rows
        # Each thread holds a full tally, which of a few classes would outweigh the scores.
        most = max(self.size // 4, 1)
        return in_parallel(self._count, range(self.size), size, "Preparing the explorer", most)

    def _count(self, index: int) -> list[dict[str, Any]]:
        """One member's counts in each subset. They share the stops of all items."""
        member, tally = self.member(index), self.tally(index)
        # Alone, a class can afford more stops than a hundred can, and weights take more room.
        allowed = _CLASS_STOPS // self.size // (8 if member.is_weighted else 1)
        # However many slices there are, an item adds to the counts of only one.
        if self.slices and (len(tally) > allowed or member.is_weighted):
            room = 0.5 if self.kind == "multiclass" else 3  # A matrix takes most of the budget.
            allowed = int(allowed * room / len(self.subsets))
        most = min(MOST_STOPS, max((2 if self.slices else 4) * _FEWEST_STOPS, allowed))
        stops = choose_stops(tally, member.is_probability, most)
        positive, own = member.positive(), stops.values[np.abs(stops.values - 0.5).argmin()]
        counted = [self._in_subset(subset, index, tally, stops) for subset in self.subsets]
        counted[0] |= {
            **stops.described(),
            "names": [str(member.labels[k]) for k in (1 - positive, positive)],
            **({"lowerIsPositive": True} if sign_of(member) < 0 else {}),
            "order": [0, 1] if positive else [1, 0],
            "opening": float(own) if member.is_probability else _best_f1(tally, stops),
            "carried": self.carried(member) if self.kind == "multiclass" else None,
        }
        return counted

    def _in_subset(self, subset: Subset, index: int, whole: Tally, stops: Stops) -> dict[str, Any]:
        member = subset.member(index)
        tally = whole if subset is self.whole else subset.tally(index)
        axes = axes_of(whole, self.member(index).is_probability, one_scale=False, part=tally)
        return {
            **threshold_counts(tally, stops, axes, subset.own_answers(index, tally)),
            "squares": subset.squares(index, stops),
            "rocAuc": _finite(tally.roc_auc),
            "averagePrecision": _finite(tally.average_precision),
            "intervals": self._intervals("one", member, tally, stops),
            "tables": self._tables(tally, stops),
        }

    def _intervals(self, scope: str, judged: AnyPredictions, tally: Tally, stops: Stops) -> Any:
        tables = self.size if scope == "one" else 1
        return tabulated(self.figures, scope, judged, (tally, stops), tables, len(self.slices))

    def _tables(self, tally: Tally, stops: Stops) -> dict[str, list[float | str]]:
        counts = _at_stops(tally, stops).both_classes(POSITIVE)
        return {
            key: [to_json_number(value) for value in value_from_counts(query, counts).tolist()]
            for key, query in self._untraced.items()
        }

    @cached_property
    def _untraced(self) -> dict[str, Any]:
        return self.figures.untraced("one")

    def carried(self, judged: AnyPredictions) -> dict[str, Any]:
        """What a policy made in the page says of its classes, in Python and in JSON."""
        positive, is_whole = judged.pos_label, judged is self.predictions
        named = [] if is_whole else [f"labels={judged.labels!r}"]
        if not is_whole or (self.kind == "binary" and positive != 1):
            named.append(f"pos_label={positive!r}")
        if sign_of(judged) < 0:
            named.append("lower_is_positive=True")
        kind = MinScore if is_whole and self.kind == "multiclass" else Threshold
        stored = policy_to_dict(kind(0).bound_to(judged) if is_whole else kind(0).made_for(judged))
        stored = {name: x for name, x in stored.items() if name not in ("kind", *kind(0).rule)}
        return {
            "python": ", ".join(named),
            "json": {name: json.dumps(value, ensure_ascii=False) for name, value in stored.items()},
        }

    def opening_policy(self) -> Policy:
        """Where the handles start without a policy: at the model's own decisions, if a cut can."""
        if self.kind == "multiclass":
            lowest = float(self.top[0].values[-1])
            return MinScore(min(lowest, 0.0) if self.predictions.is_probability else lowest)
        if self.predictions.is_probability:
            return Threshold(0.5)
        cuts = [own["opening"] for own in self.class_counts]
        if self.kind == "binary":
            return Threshold(cuts[0]).in_units_of(self.predictions)
        return Threshold(dict(zip(self.labels, cuts, strict=True)))

    def packed(
        self, decisions: Decisions, embed_rows: bool | int, pinned: Sequence[Any] = ()
    ) -> str:
        """`pinned` has each slice's counts at the cuts of some policies, as in an anchor."""
        predictions = self.predictions
        whole, *slices = map(self._of_subset, range(len(self.subsets)))
        data: dict[str, Any] = {
            **whole,
            "kind": self.kind,
            "labels": [
                {"name": str(label), "python": repr(label), "json": json.dumps(label)}
                for label in self.labels
            ],
            "carried": self.carried(predictions),
            "formulas": self.figures.described,
            "cards": {name: self.figures.cards(name) for name in ("threshold", "band", self.kind)},
            "targets": {kind: list(goals_of(kind)) for kind in ("threshold", "band", "min_score")},
            "independentRows": sampling_of(predictions).is_independent,
            "hasIntervals": self.whole.has_intervals,
            "hasRows": predictions.has_rows,
            "rows": embedded_rows(decisions, embed_rows, self.whole, self.slices),
            "notes": self._notes(),
        }
        if self.slices:
            compared = {name: self.figures.by_slice(name) for name in data["cards"]}
            data |= {"slices": slices, "sliceTitle": self.slice_title, "bySlice": compared}
            data["pinned"] = pinned
        if self.kind == "multiclass":
            data["top"] |= self.top[0].described()
        return pack(data)

    def _of_subset(self, place: int) -> dict[str, Any]:
        subset = self.subsets[place]
        data = {
            "name": subset.name,
            "size": subset.predictions.n,
            "support": tidy(subset.predictions.support),
            "ladders": [subsets[place] for subsets in self._counted] or None,
        }
        if self.kind != "multiclass":
            return data
        stops, matrix = self.top[0], self.top[1][place]
        intervals = self._intervals("all", subset.predictions, subset.top.tally, stops)
        return data | matrix | {"top": {**matrix["top"], "intervals": intervals}}

    def _notes(self) -> list[str]:
        notes = list(self.cautions)
        if sign_of(self.predictions) < 0:
            notes.append("Lower scores are positive, so the score axis runs from high to low.")
        if self.whole.has_intervals:
            notes.append(
                "The range under a figure is its 95% interval; ≈ marks an approximate one."
            )
        if self.predictions.is_weighted:
            notes.append("Counts are sums of sample weights.")
        if self.kind != "multiclass" and self.predictions.has_pred:
            notes.append("The handles cut the scores; the given predicted classes play no part.")
        return notes


def _at_stops(tally: Tally, stops: Stops) -> Counts:
    tp, fp = (counts.astype(np.float64) for counts in tally.above(stops.values))
    return Counts(tp, fp, tally.positives - tp, tally.negatives - fp)


def _best_f1(tally: Tally, stops: Stops) -> float:
    scores = np.nan_to_num(METRICS["f1"].compute(_at_stops(tally, stops)))
    return float(stops.values[scores.argmax()])


def _finite(value: float) -> float | None:
    return None if math.isnan(value) else value
