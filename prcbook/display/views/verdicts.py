"""Differences between models in words: how large, which way, and whether it is more than noise."""

import math

from prcbook._utils import formatting
from prcbook._utils.formatting import joined, named, percent
from prcbook.core.metrics.query import Query
from prcbook.display.views.slices import in_sentence, is_percentage
from prcbook.uncertainty.comparison import Difference, ModelComparison

_MOST_VERDICTS = 3


def signed(value: float, digits: int) -> str:
    """A change with its sign, and more digits where it would otherwise read as zero.

    >>> signed(0.0123, 3), signed(-0.00004, 3), signed(0, 1)
    ('+0.012', '−0.00004', '0')
    """
    if math.isnan(value):
        return formatting.UNDEFINED
    if abs(value) < 1e-12:
        return "0"
    while digits < 6 and round(value, digits) == 0:
        digits += 1
    return f"{value:+,.{0 if abs(value) >= 1000 else digits}f}".replace("-", "−")


def change_text(query: Query, value: float, unit: bool = True) -> str:
    """A difference of percentages is in points."""
    if not is_percentage(query) or math.isnan(value):
        return signed(value, 3 if abs(value) < 10 else 1)
    return signed(100 * value, 1) + " points" * unit


def range_text(gap: Difference) -> str:
    if math.isnan(gap.interval[0]):
        return ""
    return " to ".join(change_text(gap.query, end, unit=False) for end in gap.interval)


def p_text(p_value: float) -> str:
    if math.isnan(p_value):
        return ""
    return "<0.001" if p_value < 0.001 else f"{p_value:.{3 if p_value < 0.1 else 2}f}"


def headline(model_comparison: ModelComparison) -> str:
    """The verdict on each model or, of many, on the best."""
    if len(model_comparison.others) <= _MOST_VERDICTS:
        return " ".join(verdict(model_comparison, name) for name in model_comparison.others)
    gaps = {name: gaps[0] for name, gaps in model_comparison.gaps.items()}
    best = max(gaps, key=lambda name: (not math.isnan(gaps[name].gain), gaps[name].gain))
    verdicts = [gap.verdict for gap in gaps.values()]
    return (
        f"Of {len(gaps)} models, {verdicts.count('better')} beat "
        f"{named(model_comparison.first)} and "
        f"{verdicts.count('worse')} trail it by more than noise. {verdict(model_comparison, best)}"
    )


def verdict(model_comparison: ModelComparison, name: str) -> str:
    gap, new, old = model_comparison.gaps[name][0], named(name), named(model_comparison.first)
    figure, query = in_sentence(gap.query), gap.query
    values = f"{query.format(gap.after)} against {query.format(gap.before)}"
    said = {
        "undefined": f"{new} and {old} cannot be compared on {figure}, which is {values}.",
        "the same": f"{new} and {old} have the same {figure}, {query.format(gap.after)}.",
        "untested": f"{new} has {figure} {values} for {old}; the gap cannot be tested.",
        "within noise": (
            f"{new} and {old} do not clearly differ on {figure}: {values}, which could be noise."
        ),
    }.get(gap.verdict)
    if gap.beyond_noise and not model_comparison.is_comparable(name, query):
        said = f"{new} has {figure} {values} for {old}, but their items are not comparable."
    said = said or f"{new} is {gap.verdict} than {old} on {figure}: {values}, more than noise."
    # Of several models, only the bad news is worth a longer headline.
    ways = ["worse", "better"] if len(model_comparison.others) == 1 else ["worse"]
    return " ".join([said, *findings(model_comparison, name, ways)])


def findings(model_comparison: ModelComparison, name: str, ways: list[str]) -> list[str]:
    """The other figures that clearly differ, those that agree with the verdict first."""
    found, first = model_comparison.other_findings(name), model_comparison.gaps[name][0].verdict
    sentences = []
    for way in ways:
        figures = [in_sentence(gap.query) for gap in found if gap.verdict == way]
        if figures:
            opening = "It is also" if way == first else f"{named(name)} is"
            sentences.append(f"{opening} {way} on {joined(figures, 3)}.")
    return sentences[::-1] if first == "better" else sentences


def share_warnings(model_comparison: ModelComparison) -> list[str]:
    """Why precision cannot be compared, for each model whose class shares differ."""
    warnings = []
    for name, shifts in model_comparison.shifts.items():
        if not shifts:
            continue
        shift, old, new = shifts[0], named(model_comparison.first), named(name)
        more = formatting.counted(len(shifts) - 1, "other class", "other classes")
        text = (
            f"The class shares differ, so precision is not comparable: {named(shift.label)} is "
            f"{percent(shift.before)} of {old} but {percent(shift.after)} of {new}"
            f"{f', and {more} moved too' if len(shifts) > 1 else ''}."
        )
        if abs(shift.adjusted - shift.precision) > 0.001:
            text += (
                f" At its earlier share, its precision in {new} would be about "
                f"{percent(shift.adjusted)}, not {percent(shift.precision)}."
            )
        warnings.append(f"{text} Compare recall or ROC AUC, or reweight both to the same shares.")
    return warnings


def worse_classes(model_comparison: ModelComparison, name: str) -> str:
    gaps = model_comparison.class_gaps(name)
    fell = [gap for gap in gaps if gap.gain < -1e-12]
    multilabel = model_comparison.baseline.predictions.task == "multilabel"
    one, many = ("label", "labels") if multilabel else ("class", "classes")
    figure = in_sentence(Query(gaps[0].query.metric))
    if not fell:
        return f"No {one} got worse on {figure}."
    clear = [named(gap.query.label) for gap in fell if gap.beyond_noise]
    opening = f"{len(fell):,} of {len(gaps):,} {many} got worse on {figure}"
    if not clear:
        return f"{opening}, none by more than noise."
    return f"{opening}. The fall is more than noise for {joined(clear)}."
