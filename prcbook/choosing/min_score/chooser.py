"""Choosing a minimum score for the model's own decisions, and explaining the outcome."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array, Label
from prcbook.choosing import choice
from prcbook.choosing.choice import Choice, guaranteed, paragraph, under
from prcbook.choosing.costs import Costs, money
from prcbook.choosing.min_score.best_precision import (
    best_for_each_class,
    best_in_every_class,
    best_overall,
    large_enough,
    most_precise,
)
from prcbook.choosing.min_score.coverage_table import CoverageTable, CoverageTables, thinned
from prcbook.choosing.min_score.search import (
    Aim,
    Found,
    find_per_class,
    find_shared,
    precise_indices,
    unit_targets,
)
from prcbook.choosing.scanning import winner
from prcbook.choosing.targets import TargetTest, demands, scope_of, share, title_of
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.query import Query
from prcbook.core.policy.policies import Abstain, MinScore
from prcbook.core.policy.target import Target

_NAMED_CLASSES = 4


@dataclass(frozen=True)
class MinScoreChooser:
    tables: CoverageTables
    target: Target

    def choose(self, aim: Aim) -> Choice:
        """The best policy, or `Abstain` with the reasons why there is none."""
        target_test = self._target_test()
        found = self._find(self.target, aim, target_test)
        used = self.tables.units if self.target.per_class else [self.tables.overall]
        grid = choice.grid_sentence(table.tally for table in used)
        if found is None:
            return Choice(Abstain(), paragraph([*self._why_not(target_test), grid]), reached=False)
        if self.target.per_class:
            scores = map(CoverageTable.score, used, found.indices)
            pools = zip(self._pools.values(), scores, strict=True)
            own = {k: score for members, score in pools for k in members}
            policy = MinScore({x: own[k] for k, x in enumerate(self.tables.predictions.labels)})
        else:
            score = used[0].score(found.indices[0])
            policy = MinScore(math.inf if score is None else score)
        unanswered = self._unanswered(found, target_test)
        sentences = [
            self._headline(found, aim),
            self._pool_sentence(found),
            *unanswered,
            _gap_sentence(found.gap, aim),
            choice.spacing_sentence(found.spacing),
            grid,
        ]
        partial = self.target.per_class and bool(unanswered)
        return Choice(policy, paragraph(sentences), partial=partial)

    def _target_test(self) -> TargetTest:
        if self.target.per_class:
            return TargetTest.of(self.target, sum(len(one.tally) > 0 for one in self.tables.units))
        return TargetTest.of(self.target, len(self.tables.units) if self.target.every_class else 1)

    def _find(self, target: Target, aim: Aim, target_test: TargetTest) -> Found | None:
        search = find_per_class if target.per_class else find_shared
        return search(self.tables, target, aim, target_test)

    @cached_property
    def _pools(self) -> dict[Label, list[int]]:
        return self.target.pools(self.tables.predictions.labels)

    @cached_property
    def _targets(self) -> list[Target]:
        return unit_targets(self.tables, self.target)

    @property
    def _scope(self) -> str:
        return scope_of(self.target)

    def _name(self, index: int) -> str:
        return formatting.named(list(self._pools)[index])

    def _pool_sentence(self, found: Found) -> str | None:
        if self.target.pool is None or self.target.precision is None or not any(found.indices):
            return None
        return (
            "The promise is for each pool as a whole, and not for the classes in it: one of them "
            "may fall short."
        )

    def _steps(self, found: Found) -> list[tuple[CoverageTable, int]]:
        used = self.tables.units if self.target.per_class else [self.tables.overall]
        return list(zip(used, found.indices, strict=True))

    def _figures(self, found: Found) -> str:
        steps = self._steps(found)
        kept, total = sum(one.size(r) for one, r in steps), sum(one.tally.total for one, _ in steps)
        precision = formatting.rate(sum(one.outcomes(r)[0] for one, r in steps), kept)
        return f"coverage {formatting.rate(kept, total)} and precision {precision}"

    def _queue(self, found: Found) -> str:
        steps = self._steps(found)
        queue = sum(one.queue(r) for one, r in steps)
        total = sum(one.queue(0) for one, _ in steps)
        return (
            f"{formatting.counted(queue, 'item')} in review ({formatting.percent(queue / total)})"
        )

    def _headline(self, found: Found, aim: Aim) -> str:
        if not any(found.indices):
            free = isinstance(aim, Costs) and not aim.review
            hint = choice.FREE_REVIEW if free else None
            return paragraph(["Reviewing every item is cheaper than any minimum score.", hint])
        claim = "the lowest cost" if isinstance(aim, Costs) else f"the best {aim}"
        if isinstance(aim, Query):
            value = value_from_counts(aim, self.tables.counts(np.array(found.indices)))[0]
            claim = f"the best {title_of(aim)} ({aim.format(float(value))})"
        proven = guaranteed(self.target)
        if self.target.per_class:
            opening = f"Of all minimum scores by {self._scope}{proven}, these have"
        else:
            score = formatting.score(self.tables.overall.score(found.indices[0]) or 0.0)
            opening = f"Of all minimum scores{proven}, {score} has"
        return f"{opening} {claim}{under(demands(self.target))}: {self._figures(found)}."

    def _unanswered(self, found: Found, target_test: TargetTest) -> list[str]:
        """Name the classes that the policy never gives, and say why."""
        if not any(found.indices) or not (self.target.per_class or self.target.every_class):
            return []
        indices = (
            found.indices
            if self.target.per_class
            else self.tables.indices_in(self.tables.units, found.indices[0])
        )
        silent = [k for k, index in enumerate(indices) if not index]
        if not silent:
            return []
        names = formatting.joined(map(self._name, silent), most=30)
        if self.target.every_class:
            return [f"No prediction of {names} scores that high, so there is nothing to judge."]
        if len(silent) > _NAMED_CLASSES:
            first = silent[0]
            plural = "pools" if self.target.pool else "classes"
            return [
                f"{len(silent):,} {plural} are never answered: {names}.",
                f"For {self._name(first)}, {self._shortfall(first, target_test)}.",
            ]
        return [
            f"{self._name(k)} is never answered: {self._shortfall(k, target_test)}." for k in silent
        ]

    def _shortfall(self, index: int, target_test: TargetTest) -> str:
        table, target = self.tables.units[index], self._targets[index]
        if not len(table.tally):
            return "the model never predicts it"
        if precise_indices(table, target, target_test).any():
            return "its items are better left to review"
        sized = large_enough(table, target)
        if not sized.any():
            made = formatting.counted(table.size(len(table) - 1, in_items=True), "prediction")
            return f"it has {made}, fewer than the {target.min_count:,} required"
        plain = precise_indices(table, target, TargetTest())
        if not plain.any():
            best = most_precise(sized, table.precision)
            return f"its best precision is {_rate(table, best)}"

        def clearest(indices: Array) -> int:
            lead = table.precision(indices) - (target.precision or 0)
            return int((lead * np.sqrt(table.size(indices))).argmax())

        reached = _rate(table, winner(plain, clearest))
        tally = thinned(table.tally, choice.ESTIMATE_CUTS)
        rough = CoverageTable(tally, tally, table.rows)
        extra = choice.items_needed(
            table.tally.total,
            lambda scale: bool(
                precise_indices(rough, target, replace(target_test, scale=scale)).any()
            ),
        )
        more = "far more predictions"
        if extra is not None:
            more = f"about {formatting.counted(extra, 'more labelled prediction')}"
        return f"it reaches {reached}, but a guarantee would take {more} of it"

    def _why_not(self, target_test: TargetTest) -> list[str | None]:
        plain = replace(self.target, confidence_level=None)
        found = None if target_test.risk is None else self._find(plain, "coverage", TargetTest())
        if found is None:
            noun = "choice of minimum scores" if plain.per_class else "minimum score"
            return [f"No {noun} has {demands(plain)}.", *self._trade_offs(plain)]
        classes = self.tables.units if plain.every_class else []
        weak = [
            self._name(k)
            for k, one in enumerate(classes)
            if not precise_indices(one, self._targets[k], target_test).any()
        ]
        rough = replace(self, tables=replace(self.tables, thin=choice.ESTIMATE_CUTS))

        def suffices(scale: float) -> bool:
            found = rough._find(plain, "coverage", replace(target_test, scale=scale))  # noqa: SLF001
            return found is not None

        return [
            f"This sample reaches {demands(plain)}, with {self._figures(found)}.",
            choice.too_little_evidence(self.target),
            f"A shared score needs proof for every {self._scope}, and {formatting.joined(weak)} "
            f"{'has' if len(weak) == 1 else 'have'} none; a score per {self._scope} can leave "
            "one out."
            if weak
            else None,
            choice.more_items(self.tables.predictions.n, self.target, suffices),
        ]

    def _trade_offs(self, target: Target) -> list[str | None]:
        """The best precision within the budget, the budget it needs, and the limiting class."""
        unlimited = replace(target, max_review=None)
        lenient = self._find(unlimited, "coverage", TargetTest())
        if target.precision is None:
            if lenient is None:
                return ["There are too few predictions for that; lower `min_count=`."]
            plural = "pools" if target.pool else "classes"
            return [f"The {plural} that are too small leave {self._queue(lenient)}."]
        opening = "The" if target.max_review is None else "Within that budget, the"
        best, blame = (
            self._best_by_class(target, lenient) if target.per_class else self._best_shared(target)
        )
        needed = None
        if target.max_review is not None and lenient is not None:
            level = (
                "that precision" if target.by_class else f"precision of {share(target.precision)}"
            )
            needed = f"{level.capitalize()} needs {self._queue(lenient)}."
        elif target.max_review is not None:
            needed = "No larger budget would be enough."
        if best is None:
            return ["There are too few predictions for that; lower `min_count=`.", needed]
        return [f"{opening} best precision {best}.", needed, blame]

    def _best_shared(self, target: Target) -> tuple[str | None, str | None]:
        tables, overall = self.tables, self.tables.overall
        search = best_in_every_class if target.every_class else best_overall
        if (index := search(tables, target)) is None:
            return None, None
        steps = list(zip(tables.units, tables.indices_in(tables.units, index), strict=True))
        at = f"at {formatting.score(overall.score(index) or 0.0)}"
        if target.every_class:
            precisions = np.array([one.precision(r) for one, r in steps])
            levels = np.array([own.precision for own in self._targets])
            worst, lowest = int(np.nanargmin(precisions - levels)), np.nanmin(precisions)
            best = f"that every {self._scope} reaches is {formatting.percent(lowest)}, {at}"
        else:
            level = target.precision or 1.0
            worst = int(np.argmax([level * one.size(r) - one.outcomes(r)[0] for one, r in steps]))
            best = f"is {_rate(overall, index)}, {at}"
        rate = _rate(*steps[worst])
        return (
            best,
            f"The {self._scope} that limits it is {self._name(worst)}, with precision "
            f"{rate} there.",
        )

    def _best_by_class(
        self, target: Target, lenient: Found | None
    ) -> tuple[str | None, str | None]:
        level, closest = best_for_each_class(self.tables.units, target)
        if level < 0:
            return None, None
        if lenient is None:
            blame = (
                f"{self._name(closest)} comes closest: {self._shortfall(closest, TargetTest())}."
            )
        else:
            queues = [one.queue(r) for one, r in self._steps(lenient)]
            worst = int(np.argmax(queues))
            blame = (
                f"The {self._scope} that limits it is {self._name(worst)}, whose predictions "
                f"make up {formatting.amount(queues[worst])} of those."
            )
        return f"in each answered {self._scope} is {formatting.percent(level)}", blame


def _rate(table: CoverageTable, index: int) -> str:
    return formatting.rate(table.outcomes(index)[0], table.size(index))


def _gap_sentence(gap: float, aim: Aim) -> str | None:
    if not gap:
        return None
    better = (
        f"cheaper by more than {money(gap)}"
        if isinstance(aim, Costs)
        else f"more accurate by more than {100 * min(gap, 1):.2g} percentage points"
    )
    return f"There were too many combinations to try them all, but none is {better}."
