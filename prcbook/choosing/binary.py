"""Choosing a threshold or a band for one binary task, and explaining the outcome."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook.choosing import choice
from prcbook.choosing.band.search import FoundBand, find_band
from prcbook.choosing.choice import LabelChoice, paragraph, under
from prcbook.choosing.costs import Prices
from prcbook.choosing.min_score.coverage_table import thinned
from prcbook.choosing.objective import Objective
from prcbook.choosing.targets import RATES, TargetTest, demands, share, spoken, title_of
from prcbook.choosing.threshold import find_threshold
from prcbook.choosing.ties import near_top
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.policies import Abstain, Band, Policy, Threshold
from prcbook.core.policy.target import Target
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally


@dataclass(frozen=True)
class Spot:
    """A policy with its outcomes. `queue` is its review load."""

    policy: Policy
    counts: Counts
    where: str
    queue: float = 0.0
    spacing: float = 0.0

    def rate(self, name: str) -> str:
        return formatting.rate(*RATES[name].function(self.counts))

    def rates(self, names: Iterable[str], opening: str = "") -> str:
        """Those of some rates that are defined, as a phrase."""
        defined = [name for name in names if RATES[name].function(self.counts)[1]]
        phrase = formatting.joined(f"{spoken(name)} {self.rate(name)}" for name in defined)
        return phrase and opening + phrase


@dataclass(frozen=True)
class BinaryChooser:
    """What thresholds and bands share. A subclass searches and words its own kind of policy."""

    predictions: Predictions
    target: Target
    tally: Tally
    noun = "policy"

    def find(self, target: Target, objective: Objective, target_test: TargetTest) -> Spot | None:
        raise NotImplementedError

    def describe(self, spot: Spot, objective: Objective) -> list[str | None]:
        raise NotImplementedError

    def choose(self, objective: Objective, target_test: TargetTest) -> LabelChoice:
        """The best policy, or `Abstain` with the reasons why there is none."""
        spot = self._with_room_for_dropped(objective, target_test)
        spot = spot or self.find(self.target, objective, target_test)
        grid = choice.grid_sentence([self.tally])
        if spot is None:
            reasons = self._why_not(objective, target_test)
            return LabelChoice(Abstain(), paragraph([*reasons, grid]), reached=False)
        limits = [choice.spacing_sentence(spot.spacing), grid]
        explanation = paragraph([*self.describe(spot, objective), *limits])
        objective_value = float(objective.objective_value(spot.counts))
        return LabelChoice(
            spot.policy, explanation, objective_value=objective_value, spacing=spot.spacing
        )

    def _with_room_for_dropped(self, objective: Objective, target_test: TargetTest) -> Spot | None:
        if self.predictions.dropped is None:
            return None
        lost = self.predictions.dropped.support(2)
        positives = float(lost[self.predictions.positive()])
        dropped = positives, float(lost.sum()) - positives
        return self.find(self.target, objective, replace(target_test, dropped=dropped))

    def objective(self, name: str) -> Objective:
        return Objective.named(self.predictions, name)

    def best_words(self, spot: Spot, objective: Objective, shown: list[str]) -> str:
        """What the policy is best at, under which targets, and the rates that follow."""
        aim = objective.aim
        if isinstance(aim, Prices):
            claim = "the lowest cost"
        else:
            claim = f"the best {title_of(aim)}"
            if objective.name not in (*shown, "coverage"):
                claim += f" ({aim.format(float(objective.value(spot.counts)))})"
        return f"{claim}{under(demands(self.target))}{spot.rates(shown, ': ')}"

    def _why_not(self, objective: Objective, target_test: TargetTest) -> list[str | None]:
        plain = replace(self.target, confidence_level=None)
        spot = None if target_test.risk is None else self.find(plain, objective, TargetTest())
        if spot is None:
            return [f"No {self.noun} has {demands(plain)}.", *self._trade_offs(plain)]
        rough = replace(self, tally=thinned(self.tally, choice.ESTIMATE_CUTS))

        def suffices(scale: float) -> bool:
            larger = replace(target_test, scale=scale)
            return rough.find(self.target, self.objective("coverage"), larger) is not None

        rates = spot.rates(plain.rates)
        return [
            f"This sample reaches {demands(plain)}: {spot.where}, it has {rates}.",
            choice.too_little_evidence(self.target),
            choice.more_items(self.predictions.n, self.target, suffices),
        ]

    def _trade_offs(self, target: Target) -> list[str | None]:
        """The best that each target can be while the others hold."""
        label = formatting.named(self.predictions.pos_label)
        if not self.tally.positives and (target.precision or target.recall):
            return [f"No item here belongs to {label}."]
        if not self.tally.negatives and (target.fpr or target.npv):
            return [f"Every item here belongs to {label}."]
        found = [self._best_rate(name, _without(target, name)) for name in target.rates]
        if not any(found):
            found = [self._best_rate(name, Target()) for name in target.rates]
        return found

    def _best_rate(self, name: str, others: Target) -> str | None:
        spot = self.find(others, self.objective(name), TargetTest())
        if spot is None:
            return None
        opening = f"With {demands(others)}, the" if demands(others) else "The"
        return f"{opening} best {spoken(name)} is {spot.rate(name)}, {spot.where}."


class ThresholdChooser(BinaryChooser):
    noun = "threshold"

    def find(self, target: Target, objective: Objective, target_test: TargetTest) -> Spot | None:
        place = find_threshold(self.tally, target, objective, target_test)
        if place is None:
            return None
        cut = float(self.tally.thresholds[place])
        spot = Spot(Threshold(cut), self.tally.counts(place), f"at {formatting.score(cut)}")
        if isinstance(objective.aim, Prices) and self._idle_wins(spot, target, objective):
            return Spot(Threshold(math.inf), self._idle, "flagging nothing")
        return spot

    @property
    def _idle(self) -> Counts:
        return Counts(*np.array([0, 0, self.tally.positives, self.tally.negatives]))

    def _idle_wins(self, spot: Spot, target: Target, objective: Objective) -> bool:
        objective_values = np.array(
            [objective.objective_value(spot.counts), objective.objective_value(self._idle)]
        )
        allowed = target.precision is None and target.recall is None
        return (
            allowed and not np.isnan(objective_values).any() and not near_top(objective_values)[0]
        )

    def describe(self, spot: Spot, objective: Objective) -> list[str | None]:
        if spot.policy == Threshold(math.inf):
            return ["Flagging nothing is cheaper than any threshold: the model does not pay here."]
        shown = ["precision", "recall", *(["fpr"] if self.target.fpr else [])]
        cut = formatting.score(spot.policy.rule["threshold"])
        proven = " that can be guaranteed," if self.target.confidence_level else ""
        opening = f"Of all thresholds{proven or ','} {cut} has"
        sentences: list[str | None] = [f"{opening} {self.best_words(spot, objective, shown)}."]
        if not isinstance(objective.aim, Prices) and self._idle_wins(spot, self.target, objective):
            idle = objective.aim.format(float(objective.value(self._idle)))
            sentences.append(f"Flagging nothing at all would do better, at {idle}.")
        return sentences


class BandChooser(BinaryChooser):
    noun = "band"

    def find(self, target: Target, objective: Objective, target_test: TargetTest) -> Spot | None:
        found = find_band(self.tally, target, objective, target_test)
        if found is None:
            return None
        band = self._band(found)
        return Spot(band, found.counts, f"when {_sides(band)}", found.queue, found.spacing)

    def _band(self, pair: FoundBand) -> Band:
        def above(cut: int) -> float:
            return float(self.tally.thresholds[cut - 1]) if cut else math.inf

        if pair.lower == len(self.tally):
            return Band(-math.inf, above(pair.upper), self.tally.exact)
        if self.tally.exact:
            return Band(above(pair.lower + 1), above(pair.upper), include_lower=True)
        # A grid knows the lowest score of each cell, but not the highest.
        return Band(above(pair.lower), above(pair.upper))

    def describe(self, spot: Spot, objective: Objective) -> list[str | None]:
        shown = ["precision", *(["recall"] if self.target.recall else []), "npv"]
        proven = " that can be guaranteed" if self.target.confidence_level else ""
        counts = spot.counts
        coverage = formatting.rate(counts.classified, self.tally.total)
        sentences: list[str | None] = [
            f"Of all bands{proven}, the one that is {_sides(spot.policy)} has "
            f"{self.best_words(spot, objective, shown)}.",
            f"It classifies {coverage} of the items and leaves {self._queue(spot)} to review.",
        ]
        if self.target.recall and counts.unclassified_positives:
            overall = formatting.rate(counts.tp, counts.support)
            sentences.append(f"Counting the positives in review as missed, recall is {overall}.")
        if isinstance(objective.aim, Prices):
            if not counts.classified:
                sentences = ["Reviewing every item is cheaper than any band."]
            if not objective.aim.review and self.target.max_review is None:
                sentences.append(choice.FREE_REVIEW)
        if objective.name == "coverage" and len(self.target.rates) == 1:
            sentences.append(
                "One target alone needs no review queue; give `precision=` together with `npv=` "
                "or `recall=`."
            )
        return sentences

    def _queue(self, spot: Spot) -> str:
        return formatting.amount(spot.queue) if spot.queue else "none"

    def _trade_offs(self, target: Target) -> list[str | None]:
        sentences = super()._trade_offs(target)
        if target.max_review is None:
            return sentences
        spot = self.find(replace(target, max_review=None), self.objective("coverage"), TargetTest())
        if spot is None:
            return [*sentences, "No larger budget would be enough."]
        part = formatting.percent(spot.counts.unclassified / self.tally.total)
        needed = f"The targets need {formatting.counted(spot.queue, 'item')} in review ({part})."
        return [*sentences, needed, self._limiting_class(target, spot)]

    def _limiting_class(self, target: Target, spot: Spot) -> str | None:
        """The class that most of the queue would be given if there were no targets."""
        tally, positive = self.tally, self.predictions.positive()
        # The cut with the fewest errors is where the two sides would meet without any target.
        natural = find_threshold(tally, Target(), self.objective("accuracy"), TargetTest()) or 0
        flagged = tally.counts(natural).predicted
        withheld = min(max(flagged - spot.counts.predicted, 0), spot.counts.unclassified)
        upper_side = 2 * withheld >= spot.counts.unclassified
        name = "precision" if upper_side else "npv" if target.npv else "recall"
        label = self.predictions.labels[positive if upper_side else 1 - positive]
        level = target.rates.get(name)
        if level is None:
            return None
        return (
            f"The class that limits it is {formatting.named(label)}: most of those items lean that "
            f"way, but not surely enough for {spoken(name)} of {share(level)}."
        )


def _without(target: Target, name: str) -> Target:
    dropped: dict[str, Any] = {name: None}
    return replace(target, **dropped)


def _sides(band: Policy) -> str:
    lower, upper = band.rule["lower"], band.rule["upper"]
    positive = "never positive" if upper == math.inf else f"positive from {formatting.score(upper)}"
    if math.isinf(lower):
        return f"{positive} and {'never' if lower < 0 else 'always'} negative"
    reach = "up to" if band.rule["include_lower"] else "below"
    return f"{positive} and negative {reach} {formatting.score(lower)}"
