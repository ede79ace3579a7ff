"""What the threshold and band choosers share: the search, and why it may find nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from prcbook._utils import formatting
from prcbook.choosing import choice
from prcbook.choosing.choice import LabelChoice, paragraph, under
from prcbook.choosing.costs import Prices
from prcbook.choosing.min_score.coverage_table import thinned
from prcbook.choosing.objective import Objective
from prcbook.choosing.targets import RATES, TargetTest, demands, spoken, title_of
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.query import Query
from prcbook.core.policy.policies import Abstain, Policy
from prcbook.core.policy.target import Target
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally


@dataclass(frozen=True)
class Candidate:
    """A policy with its outcomes. `cuts` are its ends in the tally, and `queue` its review load."""

    policy: Policy
    counts: Counts
    where: str
    cuts: tuple[int, int]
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

    def find(
        self, target: Target, objective: Objective, target_test: TargetTest
    ) -> Candidate | None:
        raise NotImplementedError

    def describe(self, best: Candidate, objective: Objective) -> list[str | None]:
        raise NotImplementedError

    def choose(self, objective: Objective, target_test: TargetTest) -> LabelChoice:
        """The best policy, or `Abstain` with the reasons why there is none."""
        best = self._with_room_for_dropped(objective, target_test)
        best = best or self.find(self.target, objective, target_test)
        grid = choice.grid_sentence([self.tally])
        if best is None:
            reasons = self._why_not(objective, target_test)
            return LabelChoice(Abstain(), paragraph([*reasons, grid]), reached=False)
        limits = [choice.spacing_sentence(best.spacing), grid]
        explanation = paragraph([*self.describe(best, objective), *limits])
        objective_value = float(objective.at(best.counts, *best.cuts))
        return LabelChoice(
            best.policy, explanation, objective_value=objective_value, spacing=best.spacing
        )

    def _with_room_for_dropped(
        self, objective: Objective, target_test: TargetTest
    ) -> Candidate | None:
        if self.predictions.dropped is None:
            return None
        lost = self.predictions.dropped.support(2)
        positives = float(lost[self.predictions.positive()])
        dropped = positives, float(lost.sum()) - positives
        return self.find(self.target, objective, replace(target_test, dropped=dropped))

    def objective(self, name: str) -> Objective:
        return Objective.named(self.predictions, name)

    def best_words(self, best: Candidate, objective: Objective, shown: list[str]) -> str:
        """What the policy is best at, under which targets, and the rates that follow."""
        aim = objective.aim
        if not isinstance(aim, Query):
            claim = "the lowest cost"
        else:
            claim = f"the best {title_of(aim)}"
            if objective.name not in (*shown, "coverage"):
                claim += f" ({aim.format(float(objective.value(best.counts)))})"
        return f"{claim}{under(demands(self.target))}{best.rates(shown, ': ')}"

    def alerts_sentence(self, best: Candidate) -> str | None:
        if self.target.max_flagged is None:
            return None
        return f"It flags {formatting.counted(best.counts.predicted, 'item')}."

    def _why_not(self, objective: Objective, target_test: TargetTest) -> list[str | None]:
        plain = replace(self.target, confidence_level=None)
        best = None if target_test.risk is None else self.find(plain, objective, TargetTest())
        if best is None:
            return [
                f"No {self.noun} has {demands(plain)}.",
                *self._trade_offs(plain),
                self._alerts_needed(plain),
            ]
        rough = replace(self, tally=thinned(self.tally, choice.ESTIMATE_CUTS))

        def suffices(scale: float) -> bool:
            larger = replace(target_test, scale=scale)
            return rough.find(self.target, self.objective("coverage"), larger) is not None

        rates = best.rates(plain.rates)
        return [
            f"This sample reaches {demands(plain)}: {best.where}, it has {rates}.",
            choice.too_little_evidence(self.target),
            choice.more_items(self.predictions.n, self.target, suffices),
        ]

    def _trade_offs(self, target: Target) -> list[str | None]:
        """The best that each target can be while the others hold."""
        label = formatting.named(self.predictions.pos_label)
        if not self.tally.positives and target.rates_among("flagged", "positives"):
            return [f"No item here belongs to {label}."]
        if not self.tally.negatives and target.rates_among("negatives", "cleared"):
            return [f"Every item here belongs to {label}."]
        found = [self._best_rate(name, _without(target, name)) for name in target.rates]
        if not any(found):
            found = [self._best_rate(name, Target()) for name in target.rates]
        return found

    def _alerts_needed(self, target: Target) -> str | None:
        """The least `max_flagged` that the other targets allow."""
        if target.max_flagged is None:
            return None
        fewest = Objective(Prices(tp=1, fp=1, fn=0, tn=0, review=0))
        best = self.find(replace(target, max_flagged=None), fewest, TargetTest())
        if best is None:
            return None
        if not best.counts.predicted:
            top = formatting.counted(sum(self.tally.at(1)), "item")
            return f"The highest threshold already flags {top}."
        part = formatting.percent(best.counts.predicted / self.tally.total)
        needed = formatting.counted(best.counts.predicted, "item")
        return f"The targets need {needed} flagged ({part})."

    def _best_rate(self, name: str, others: Target) -> str | None:
        best = self.find(others, self.objective(name), TargetTest())
        if best is None:
            return None
        opening = f"With {demands(others)}, the" if demands(others) else "The"
        return f"{opening} best {spoken(name)} is {best.rate(name)}, {best.where}."


def _without(target: Target, name: str) -> Target:
    dropped: dict[str, Any] = {name: None}
    return replace(target, **dropped)
