"""Choosing a band, and explaining the outcome."""

import math
from dataclasses import replace

from prcbook._utils import formatting
from prcbook.choosing import choice
from prcbook.choosing.band.search import FoundBand, find_band
from prcbook.choosing.binary import BinaryChooser, Candidate
from prcbook.choosing.choice import guaranteed
from prcbook.choosing.objective import Objective
from prcbook.choosing.targets import TargetTest, share, spoken
from prcbook.choosing.threshold.search import find_threshold
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.metrics.query import Query
from prcbook.core.policy.policies import Band, Policy
from prcbook.core.policy.target import Target


class BandChooser(BinaryChooser):
    noun = "band"

    def find(
        self, target: Target, objective: Objective, target_test: TargetTest
    ) -> Candidate | None:
        found = find_band(self.tally, target, objective, target_test)
        if found is None:
            return None
        band = self._band(found)
        where, cuts = f"when {self._sides(band)}", (found.upper, found.lower)
        return Candidate(band, found.counts, where, cuts, found.queue, found.spacing)

    def _sides(self, band: Policy) -> str:
        return _sides(band, sign_of(self.predictions))

    def _band(self, pair: FoundBand) -> Band:
        def above(cut: int) -> float:
            return float(self.tally.thresholds[cut - 1]) if cut else math.inf

        if pair.lower == len(self.tally):
            return Band(-math.inf, above(pair.upper), self.tally.exact)
        if self.tally.exact:
            return Band(above(pair.lower + 1), above(pair.upper), include_lower=True)
        # A grid knows the lowest score of each cell, but not the highest.
        return Band(above(pair.lower), above(pair.upper))

    def describe(self, best: Candidate, objective: Objective) -> list[str | None]:
        shown = ["precision", *(["recall"] if self.target.recall else []), "npv"]
        proven = guaranteed(self.target)
        counts = best.counts
        coverage = formatting.rate(counts.classified, self.tally.total)
        sentences: list[str | None] = [
            f"Of all bands{proven}, the one that is {self._sides(best.policy)} has "
            f"{self.best_words(best, objective, shown)}.",
            f"It classifies {coverage} of the items and leaves {self._queue(best)} to review.",
            self.alerts_sentence(best),
        ]
        if self.target.recall and counts.unclassified_positives:
            overall = formatting.rate(counts.tp, counts.support)
            sentences.append(f"Counting the positives in review as missed, recall is {overall}.")
        if not isinstance(objective.aim, Query):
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

    def _queue(self, best: Candidate) -> str:
        return formatting.amount(best.queue) if best.queue else "none"

    def _trade_offs(self, target: Target) -> list[str | None]:
        sentences = super()._trade_offs(target)
        if target.max_review is None:
            return sentences
        best = self.find(replace(target, max_review=None), self.objective("coverage"), TargetTest())
        if best is None:
            return [*sentences, "No larger budget would be enough."]
        part = formatting.percent(best.counts.unclassified / self.tally.total)
        needed = f"The targets need {formatting.counted(best.queue, 'item')} in review ({part})."
        return [*sentences, needed, self._limiting_class(target, best)]

    def _limiting_class(self, target: Target, best: Candidate) -> str | None:
        """The class that most of the queue would be given if there were no targets."""
        tally, positive = self.tally, self.predictions.positive()
        # The cut with the fewest errors is where the two sides would meet without any target.
        natural = find_threshold(tally, Target(), self.objective("accuracy"), TargetTest()) or 0
        flagged = tally.counts(natural).predicted
        withheld = min(max(flagged - best.counts.predicted, 0), best.counts.unclassified)
        upper_side = 2 * withheld >= best.counts.unclassified
        name = "precision" if upper_side else "npv" if target.npv else "recall"
        label = self.predictions.labels[positive if upper_side else 1 - positive]
        level = target.rates.get(name)
        if level is None:
            return None
        return (
            f"The class that limits it is {formatting.named(label)}: most of those items lean that "
            f"way, but not surely enough for {spoken(name)} of {share(level)}."
        )


def _sides(band: Policy, sign: int) -> str:
    lower, upper = band.rule["lower"], band.rule["upper"]
    shown = [formatting.score(as_given(end, sign)) for end in (lower, upper)]
    start, closed, open_end = ("from", "up to", "below") if sign > 0 else ("up to", "from", "above")
    positive = "never positive" if upper == math.inf else f"positive {start} {shown[1]}"
    if math.isinf(lower):
        return f"{positive} and {'never' if lower < 0 else 'always'} negative"
    reach = closed if band.rule["include_lower"] else open_end
    return f"{positive} and negative {reach} {shown[0]}"
