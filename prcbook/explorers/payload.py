"""Everything that an explorer's page needs to know about some predictions, within a budget."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.chunking import in_parallel
from prcbook._utils.errors import InputError, MissingInputError
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Band, MinScore, Policy, Threshold
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.core.policy.target import TARGETS, targets_of
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally
from prcbook.explorers import design_effects
from prcbook.explorers.formulas import POSITIVE, Figures
from prcbook.explorers.packing import pack
from prcbook.explorers.rows import embedded_rows
from prcbook.explorers.stops import Stops, axes_of, choose_stops, tidy
from prcbook.explorers.threshold_counts import TopScores, threshold_counts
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

    def __init__(self, decisions: Decisions, metrics: Any = None, terms: str = "standard") -> None:
        self.kind = kind_of(decisions)
        self.predictions: AnyPredictions = decisions.predictions
        self.figures = Figures.of(self.predictions, self.kind, metrics, terms)
        self.labels = self.predictions.labels
        self.cautions: list[str] = []

    @property
    def size(self) -> int:
        """The number of members."""
        return 1 if self.kind == "binary" else len(self.labels) * self.predictions.has_scores

    def member(self, index: int) -> Predictions:
        """A binary task is its own only member."""
        predictions = self.predictions
        if self.kind == "binary" and isinstance(predictions, Predictions):
            return predictions
        return predictions.one_vs_rest(index)

    def tally(self, index: int) -> Tally:
        member = self.member(index)
        if self.kind == "multilabel":
            # Members live as long as their evaluation, which must not keep every label's tally.
            member = member.need_rows()
            return Tally.of(member.class_scores(POSITIVE), member.truth == 1, member.weights)
        return member.class_tally(member.positive())

    @cached_property
    def top(self) -> tuple[TopScores, Stops, list[dict[str, Any]]]:
        """As many stops of the minimum score as leave the matrix within its budget."""
        assert isinstance(self.predictions, Predictions)
        top, most = TopScores(self.predictions), MOST_STOPS
        budget = _MATRIX_BYTES * max(1, len(self.labels) / 100)
        cells = min(len(top.rows.truth), len(self.labels) ** 2)
        if len(top.rows.truth) > 200_000 and cells > 1000:
            most = max(_FEWEST_STOPS, min(most, 2_000_000 // cells))
        while True:
            stops = choose_stops(top.tally, self.predictions.is_probability, most)
            columns = top.columns(stops)
            size = len(pack(columns))
            if size <= budget or most == _FEWEST_STOPS:
                return top, stops, columns
            most = max(_FEWEST_STOPS, int(most * min(0.8, (budget / size) ** 1.5)))

    @cached_property
    def class_counts(self) -> list[dict[str, Any]]:
        size = self.size * self.predictions.n * self.predictions.has_rows
        # Each thread holds a full tally, which of a few classes would outweigh the scores.
        most = max(self.size // 4, 1)
        return in_parallel(
            self._class_counts, range(self.size), size, "Preparing the explorer", most
        )

    def _class_counts(self, index: int) -> dict[str, Any]:
        member, tally = self.member(index), self.tally(index)
        # Alone, a class can afford more stops than a hundred can, and weights take more room.
        allowed = _CLASS_STOPS // self.size // (4 if member.is_weighted else 1)
        most = min(MOST_STOPS, max(4 * _FEWEST_STOPS, allowed))
        stops = choose_stops(tally, member.is_probability, most)
        positive, axes = member.positive(), axes_of(tally, member.is_probability, one_scale=False)
        own = stops.values[np.abs(stops.values - 0.5).argmin()]
        return {
            **threshold_counts(tally, stops, axes, self.own_answers(index, tally)),
            "names": [str(member.labels[k]) for k in (1 - positive, positive)],
            "order": [0, 1] if positive else [1, 0],
            "opening": float(own) if member.is_probability else _best_f1(tally, stops),
            "rocAuc": _finite(tally.roc_auc),
            "averagePrecision": _finite(tally.average_precision),
            "designEffects": design_effects.of_class(member, stops, self.size),
            "tables": self._tables(tally, stops),
            "carried": self.carried(member) if self.kind == "multiclass" else None,
        }

    def own_answers(self, index: int, tally: Tally) -> Tally | None:
        """A class with no items still counts in a macro average if the model would give it."""
        member = self.member(index)
        if tally.positives or not (member.has_rows and member.has_decisions):
            return None
        member, positive = member.need_rows(), member.positive()
        return Tally.of(member.class_scores(positive), member.decided == positive, member.weights)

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
            lowest = float(self.top[1].values[-1])
            return MinScore(min(lowest, 0.0) if self.predictions.is_probability else lowest)
        if self.predictions.is_probability:
            return Threshold(0.5)
        cuts = [own["opening"] for own in self.class_counts]
        return Threshold(
            cuts[0] if self.kind == "binary" else dict(zip(self.labels, cuts, strict=True))
        )

    def packed(self, decisions: Decisions, embed_rows: bool | int) -> str:
        predictions = self.predictions
        data: dict[str, Any] = {
            "kind": self.kind,
            "labels": [
                {"name": str(label), "python": repr(label), "json": json.dumps(label)}
                for label in self.labels
            ],
            "support": tidy(predictions.support),
            "carried": self.carried(predictions),
            "formulas": self.figures.described,
            "cards": {name: self.figures.cards(name) for name in ("threshold", "band", self.kind)},
            "ladders": self.class_counts or None,
            "targets": {kind: list(goals_of(kind)) for kind in ("threshold", "band", "min_score")},
            "independentRows": sampling_of(predictions).is_independent,
            "hasRows": predictions.has_rows,
            "rows": embedded_rows(decisions, embed_rows, self.kind, self.size, self.member),
            "notes": self._notes(),
        }
        if self.kind == "multiclass":
            top, stops, data["columns"] = self.top
            axes = axes_of(top.tally, predictions.is_probability, one_scale=True)
            data["top"] = threshold_counts(top.tally, stops, axes)
            assert isinstance(predictions, Predictions)
            data["top"]["designEffects"] = design_effects.of_answers(predictions, stops)
        return pack(data)

    def _notes(self) -> list[str]:
        notes = list(self.cautions)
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
