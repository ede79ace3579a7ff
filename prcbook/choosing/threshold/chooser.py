"""Choosing a threshold, and explaining the outcome."""

import math

import numpy as np

from prcbook._utils import formatting
from prcbook.choosing.binary import BinaryChooser, Candidate
from prcbook.choosing.choice import guaranteed
from prcbook.choosing.objective import Objective
from prcbook.choosing.targets import TargetTest
from prcbook.choosing.threshold.search import find_threshold
from prcbook.choosing.ties import near_top
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.metrics.query import Query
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
        where, counts = f"at {self._shown(cut)}", self.tally.counts(place)
        best = Candidate(Threshold(cut), counts, where, (place + 1, place + 1))
        if objective.is_cost and self._idle_wins(best, target, objective):
            return Candidate(Threshold(math.inf), self._idle, "flagging nothing", (0, 0))
        return best

    def _shown(self, cut: float) -> str:
        return formatting.score(as_given(cut, sign_of(self.predictions)))

    @property
    def _idle(self) -> Counts:
        return Counts(*np.array([0, 0, self.tally.positives, self.tally.negatives]))

    def _idle_wins(self, best: Candidate, target: Target, objective: Objective) -> bool:
        values = np.array([objective.at(best.counts, *best.cuts), objective.at(self._idle, 0, 0)])
        allowed = not target.rates_among("flagged", "positives")
        return allowed and not np.isnan(values).any() and not near_top(values)[0]

    def describe(self, best: Candidate, objective: Objective) -> list[str | None]:
        if best.policy == Threshold(math.inf):
            return ["Flagging nothing is cheaper than any threshold: the model does not pay here."]
        shown = ["precision", "recall", *self.target.rates_among("negatives")]
        cut = self._shown(best.policy.rule["threshold"])
        opening = f"Of all thresholds{guaranteed(self.target)}, {cut} has"
        sentences: list[str | None] = [f"{opening} {self.best_words(best, objective, shown)}."]
        sentences.append(self.alerts_sentence(best))
        if isinstance(objective.aim, Query) and self._idle_wins(best, self.target, objective):
            idle = objective.aim.format(float(objective.value(self._idle)))
            sentences.append(f"Flagging nothing at all would do better, at {idle}.")
        return sentences
