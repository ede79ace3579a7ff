"""Items ranked by score with a policy's cuts drawn in: one by one if few, else as a histogram."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy import score_regions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import MinScore
from prcbook.core.policy.score_regions import ScoreRegion, cut_text
from prcbook.display import sizes, theme
from prcbook.display.plots import figures
from prcbook.display.theme import Tone

_BINS = 40
_OUTCOMES: dict[Tone, str] = {
    "right": "right",
    "wrong": "wrong",
    "unclassified": formatting.UNCLASSIFIED,
}
_SHAPES = {"right": "o", "wrong": "s", "unclassified": "h"}
_BELOW: dict[str, Any] = {"loc": "upper center", "ncols": 3, "columnspacing": 1.2}


def plot_ranked(decisions: Decisions, ax: Axes | None, by_class: bool = False) -> Axes:
    """With `by_class`, each predicted class has a lane of its own."""
    splits = sizes.splits_by_class(decisions, by_class)
    with figures.drawing(ax, sizes.ranked_size(decisions, by_class)) as ax:
        if sizes.has_few_items(decisions):
            _items(ax, decisions, splits)
        elif splits:
            _bars(ax, decisions)
        else:
            _histogram(ax, decisions)
    return ax


def _name(decisions: Decisions, index: int, width: int = 16) -> str:
    return figures.short_name(decisions.predictions.labels[index], width, 1)


def _items(ax: Axes, decisions: Decisions, splits: bool) -> None:
    predictions = decisions.predictions.need_rows()
    assert isinstance(predictions, Predictions)
    by_positive = score_regions.cuts_positive_score(decisions) and not splits
    scores = (
        predictions.class_scores(predictions.positive()) if by_positive else predictions.top_score
    )
    order = np.argsort(scores, kind="stable")
    classes = range(len(predictions.labels))
    lanes = [order[predictions.decided[order] == k] for k in classes] if splits else [order]
    width = max(map(len, lanes))
    for lane, rows in enumerate(lanes):
        for place, row in enumerate(rows, width - len(rows)):
            _item(ax, decisions, int(row), float(scores[row]), (place, -lane))
        if by_positive or not score_regions.cuts_positive_score(decisions):
            _lane_zones(ax, decisions, scores[rows], lane, width)
    ax.set(xlim=(-0.7, width - 0.3), ylim=(0.45 - len(lanes), 0.66), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    if splits:
        ax.set_yticks([-k for k in classes], [f"predicted\n{_name(decisions, k)}" for k in classes])
        ax.tick_params(length=0, labelcolor=theme.INK)
    scale = f"score for {_name(decisions, predictions.positive())}" if by_positive else "top score"
    first = "lowest" if sign_of(predictions) > 0 else "highest"
    ax.set_xlabel(f"Items by {scale}, {first} first. Each shows its true class.")
    handles = [
        ax.plot([], [], _SHAPES[tone], color=theme.COLORS[tone], label=name, markersize=8)[0]
        for tone, name in _OUTCOMES.items()
    ]
    ax.legend(
        handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False,
        fontsize=figures.SMALL, labelcolor=theme.INK, handletextpad=0.2,
    )  # fmt: skip


def _item(ax: Axes, decisions: Decisions, row: int, score: float, at: tuple[int, int]) -> None:
    predictions = decisions.predictions.need_rows()
    true, size = int(predictions.truth[row]), len(predictions.labels)
    given = int(decisions.given[row]) if decisions.exist else size
    tone: Tone = "unclassified" if given == size else "right" if given == true else "wrong"
    color = "#6B7078" if tone == "unclassified" else theme.COLORS[tone]
    ax.plot(*at, _SHAPES[tone], color=color, markersize=19 if tone == "wrong" else 22)
    name, centred = _name(decisions, true, 8), {"ha": "center", "va": "center"}
    short = len(name) <= 2
    inside = name if short else {"right": "✓", "wrong": "✗"}.get(tone, "?")
    ax.text(*at, inside, centred, color="white", fontsize=10, fontweight="bold")
    below = formatting.score(as_given(round(score, 3), sign_of(predictions)))
    below += "" if short else f"\n{name}"
    ax.text(at[0], at[1] - 0.22, below, ha="center", va="top", fontsize=8, color=theme.INK)


def _lane_zones(ax: Axes, decisions: Decisions, scores: Array, lane: int, width: int) -> None:
    zones = score_regions.zones(decisions, lane)
    starts = [
        width - 0.5 - np.count_nonzero(_passes(scores, zone)) for zone in zones
    ]  # fmt: skip
    for zone, start, end in zip(zones, starts, [*starts[1:], width - 0.5], strict=True):
        if zone.answer == "none" and end > start and score_regions.scores_decide(decisions):
            ax.fill_between([start, end], -lane - 0.46, -lane + 0.3, color="#ECEEF0", linewidth=0)
        if zone.answer in ("positive", "negative") and end - start > 1:
            middle = (start + end) / 2
            ax.text(middle, 0.33, _answer(decisions, zone), ha="center", **_QUIET)
        if math.isfinite(zone.start):
            ax.plot([start] * 2, [-lane - 0.46, -lane + 0.3], color=theme.INK, linewidth=1.4)
            height = 0.5 if score_regions.cuts_positive_score(decisions) else 0.34
            ax.text(start, height - lane, cut_text(decisions, zone), ha="center", **_LOUD)


_QUIET: dict[str, Any] = {"fontsize": figures.SMALL, "color": theme.MUTED}
_LOUD: dict[str, Any] = {"fontsize": figures.SMALL, "color": theme.INK, "fontweight": "bold"}


def _passes(scores: Array, zone: ScoreRegion) -> Array:
    start = scores.dtype.type(zone.start)
    passes: Array = scores > start if zone.strictly else scores >= start
    return passes


def _answer(decisions: Decisions, zone: ScoreRegion) -> str:
    positive = decisions.predictions.pos or 0
    return f"predicted {_name(decisions, positive if zone.answer == 'positive' else 1 - positive)}"


def _fill(tone: Tone) -> dict[str, Any]:
    hatch = "////" if tone == "wrong" else None
    color = "#B9BDC4" if tone == "unclassified" else theme.COLORS[tone]
    return {"facecolor": color, "edgecolor": "white", "linewidth": 0, "hatch": hatch}


def _histogram(ax: Axes, decisions: Decisions) -> None:
    predictions, tally = decisions.predictions, score_regions.deciding_tally(decisions)
    by_positive, zones = (
        score_regions.cuts_positive_score(decisions),
        score_regions.zones(decisions),
    )
    low, high = (float(tally.thresholds[end]) for end in (-1, 0))
    if predictions.is_probability:
        low, high = 0.0 if by_positive else min(0.9, math.floor(max(low, 0) * 10) / 10), 1.0
    edges = np.linspace(low, high if high > low else low + max(1, abs(low)), _BINS + 1)
    heights = score_regions.histogram(tally, edges, zones)
    totals, direction = (tally.positives, tally.negatives), sign_of(predictions)
    edges = as_given(edges, direction)
    for side, sign in enumerate((1, -1)):
        base = np.zeros(_BINS)
        for zone, amounts in zip(zones, heights[:, side], strict=True):
            right = (zone.answer == "negative") == bool(side)
            tone: Tone = "unclassified" if zone.answer == "none" else "right" if right else "wrong"
            top = base + sign * amounts / (totals[side] or 1)
            if amounts.any():
                name = _OUTCOMES[tone] if score_regions.scores_decide(decisions) else None
                ax.stairs(top, edges, baseline=base, fill=True, label=name, **_fill(tone))
            base = top
    ax.axhline(0, color=theme.INK, linewidth=0.6)
    cuts = [zone for zone in zones if math.isfinite(zone.start)]
    for number, zone in enumerate(cuts):
        at = as_given(zone.start, direction)
        ax.axvline(at, color=theme.INK, linewidth=1.2)
        side_of_cut = "center" if len(cuts) == 1 else ("right", "left")[::direction][number]
        text = f" {cut_text(decisions, zone)} "
        ax.text(at, 1.01, text, ha=side_of_cut, transform=ax.get_xaxis_transform(), **_LOUD)
    groups = ["right answers", "wrong answers"]
    if by_positive:
        positive = predictions.pos or 0
        groups = [f"truly {_name(decisions, k)}" for k in (positive, 1 - positive)]
    bottom, ceiling = ax.get_ylim()
    span = ceiling - bottom
    ax.set_ylim(min(bottom, -0.15 * span) - 0.1 * span, max(ceiling, 0.15 * span) + 0.1 * span)
    for group, size, y, va in zip(groups, totals, (0.98, 0.02), ("top", "bottom"), strict=True):
        text = f"{group} ({formatting.amount(size)})"
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(0.015, y, text, va=va, transform=ax.transAxes, bbox=box, **_QUIET)
    ax.yaxis.set_major_locator(MaxNLocator(6))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{round(100 * abs(y), 3):g}%"))
    ax.set_ylabel("Share of each group")
    ax.set_xlabel(f"Score for {_name(decisions, positive, 30)}" if by_positive else "Top score")
    figures.legend(ax, bbox_to_anchor=(0.5, -0.2), **_BELOW)


def _bars(ax: Axes, decisions: Decisions) -> None:
    counts, labels, policy = decisions.counts, decisions.predictions.labels, decisions.policy
    totals = counts.predicted + counts.withheld
    shown = np.sort(np.argsort(-totals, kind="stable")[: sizes.MOST_ROWS])
    left = np.zeros(len(shown))
    for tone, amounts in zip(_OUTCOMES, (counts.tp, counts.fp, counts.withheld), strict=True):
        shares = amounts[shown] / np.where(totals > 0, totals, 1)[shown]
        ax.barh(range(len(shown)), shares, 0.72, left, label=_OUTCOMES[tone], **_fill(tone))
        left = left + shares
    ax.set_yticks(range(len(shown)), [_name(decisions, k, 24) for k in shown])
    if isinstance(policy, MinScore):
        for place, index in enumerate(shown):
            zone = score_regions.zones(decisions, int(index))[-1]
            text = "never" if zone.answer == "none" else cut_text(decisions, zone)
            ax.text(1.015, place, text, va="center", **_QUIET)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    some = f" (the {len(shown)} largest of {len(labels):,})" if len(shown) < len(labels) else ""
    figures.share_axis(ax, "x", f"Share of the items predicted as each class{some}")
    ax.set_xlim(0, 1)
    ax.set_ylabel("Predicted class")
    figures.legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
