"""The table of requirements. However many slices there are, it stays short."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from prcbook._utils import formatting
from prcbook.display.blocks import Cell, Table
from prcbook.display.views.slices import slice_name
from prcbook.gates.outcome import Outcome

_MOST_FAILURES = 5
_PASSED, _FAILED = Cell("✓ passed", tone="right"), Cell("✗ failed", tone="wrong")


def name_of(outcome: Outcome) -> str:
    """The requirement as it was written, and its slice."""
    if outcome.where is None:
        return outcome.text
    return f"{outcome.text} for {outcome.where[0]} = {slice_name(outcome.where[1])}"


def outcomes_table(outcomes: Sequence[Outcome]) -> Table:
    rows: list[list[Cell]] = []
    for (text, column), group in groupby(outcomes, lambda x: (x.text, x.where and x.where[0])):
        own = list(group)
        rows += map(_row, own) if column is None else _of_slices(text, column, own)
    return Table(["Result", "Requirement", "Measured"], rows, align="lll")


def _row(outcome: Outcome) -> list[Cell]:
    return [_PASSED if outcome.passed else _FAILED, Cell(name_of(outcome)), Cell(outcome.measured)]


def _of_slices(text: str, column: str, outcomes: list[Outcome]) -> Iterator[list[Cell]]:
    ranked = sorted(outcomes, key=lambda one: one.margin)
    failed, passed, small = ([x for x in ranked if x.passed is way] for way in (False, True, None))
    yield from map(_row, failed[:_MOST_FAILURES])

    def some(own: list[Outcome], noun: str = "slice") -> Cell:
        return Cell(f"{text} for {formatting.counted(len(own), noun)} of {column}")

    if more := failed[_MOST_FAILURES:]:
        yield [_FAILED, some(more, "more slice"), Cell(_names(more))]
    if passed:
        closest = f"closest is {_names(passed[:1])}: {passed[0].measured}"
        yield [_PASSED, some(passed), Cell(closest if passed[0].limit else _names(passed))]
    if small:
        reasons = dict.fromkeys(one.measured for one in small)
        said = (f"{_names([x for x in small if x.measured == why])}: {why}" for why in reasons)
        yield [Cell("– not judged", muted=True), some(small), Cell("; ".join(said))]


def _names(outcomes: Sequence[Outcome]) -> str:
    values = (one.where[1] for one in outcomes if one.where)
    return formatting.joined(formatting.named(slice_name(value)) for value in values)
