"""Judging requirements on all items, and on each slice of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from prcbook._utils import formatting
from prcbook.core.metrics.metric import Metric
from prcbook.gates.outcome import Outcome
from prcbook.gates.rules import Batch, Rule, parse_rule
from prcbook.uncertainty.intervals import FEWEST_ITEMS

EVERY_SLICE, ONLY_DROPPED = "(any)", "(only in dropped rows)"


def check_whole(batch: Batch, texts: Iterable[str], custom: Sequence[Metric] = ()) -> list[Outcome]:
    """Parse every requirement, then judge them."""
    return [rule.judge(batch) for rule in [parse_rule(text, batch, custom) for text in texts]]


def check_slices(
    whole: Batch,
    column: str,
    parts: Mapping[Any, Batch],
    texts: Iterable[str],
    custom: Sequence[Metric] = (),
) -> list[Outcome]:
    """An outcome for each requirement and slice. One that no slice is large enough for fails."""
    rules = [parse_rule(text, whole, custom) for text in texts]
    lost, outcomes = _dropped(whole) - sum(map(_dropped, parts.values())), []
    for rule in rules:
        each = {key: rule.judge(part) for key, part in parts.items()}
        if lost > 0:
            # A value whose rows were all dropped has no slice, and must not escape by that.
            said = f"{formatting.counted(lost, 'item')}, none with an answer"
            each[ONLY_DROPPED] = (
                rule.too_small(said) if lost < FEWEST_ITEMS else _failed(rule, said)
            )
        if all(one.passed is None for one in each.values()):
            each[EVERY_SLICE] = _failed(rule, "no slice is large enough to judge")
        outcomes += [replace(one, where=(column, key)) for key, one in each.items()]
    return outcomes


def _failed(rule: Rule, why: str) -> Outcome:
    return Outcome(text=rule.text, key=rule.key, passed=False, measured=why)


def _dropped(batch: Batch) -> int:
    dropped = batch.decisions.predictions.dropped
    return 0 if dropped is None else dropped.n
