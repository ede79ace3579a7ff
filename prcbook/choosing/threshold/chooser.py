"""Choosing a threshold, and explaining the outcome."""

import math

import numpy as np

from prcbook._utils import formatting
from prcbook.choosing.binary import BinaryChooser, Candidate
from prcbook.choosing.costs import Prices
from prcbook.choosing.objective import Objective
from prcbook.choosing.targets import TargetTest
from prcbook.choosing.threshold.search import find_threshold
from prcbook.choosing.ties import near_top
from prcbook.core.policy.policies import Threshold
from prcbook.core.policy.target import Target
from prcbook.core.tally.counts import Counts


class ThresholdChooser(BinaryChooser):
    noun = "threshold"

    def find(
        self, target: Target, objective: Objective, target_test: TargetTest
    ) -> Candidate | None:
        place = find_threshold(self.tally, target, objective, target_test)
        if place is None:
            return None
        cut = float(self.tally.thresholds[place])
        best = Candidate(Threshold(cut), self.tally.counts(place), f"at {formatting.score(cut)}")
        if isinstance(objective.aim, Prices) and self._idle_wins(best, target, objective):
            return Candidate(Threshold(math.inf), self._idle, "flagging nothing")
        return best

    @property
    def _idle(self) -> Counts:
        return Counts(*np.array([0, 0, self.tally.positives, self.tally.negatives]))

    def _idle_wins(self, best: Candidate, target: Target, objective: Objective) -> bool:
        objective_values = np.array(
            [objective.objective_value(best.counts), objective.objective_value(self._idle)]
        )
        allowed = not target.rates_among("flagged", "positives")
        return (
            allowed and not np.isnan(objective_values).any() and not near_top(objective_values)[0]
        )

    def describe(self, best: Candidate, objective: Objective) -> list[str | None]:
        if best.policy == Threshold(math.inf):
            return ["Flagging nothing is cheaper than any threshold: the model does not pay here."]
        shown = ["precision", "recall", *self.target.rates_among("negatives")]
        cut = formatting.score(best.policy.rule["threshold"])
        proven = " that can be guaranteed," if self.target.confidence_level else ""
        opening = f"Of all thresholds{proven or ','} {cut} has"
        sentences: list[str | None] = [f"{opening} {self.best_words(best, objective, shown)}."]
        sentences.append(self.alerts_sentence(best))
        if not isinstance(objective.aim, Prices) and self._idle_wins(best, self.target, objective):
            idle = objective.aim.format(float(objective.value(self._idle)))
            sentences.append(f"Flagging nothing at all would do better, at {idle}.")
        return sentences
