"""The score distribution with its thresholds, as an image for the static fallback.

It is redrawn after each move, possibly on another thread than the user's own plotting, so it is
drawn from a template and not with matplotlib.
"""

from base64 import b64encode
from functools import cache
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.score_regions import (
    ScoreRegion,
    cuts_positive_score,
    deciding_tally,
    histogram,
    zones,
)
from prcbook.core.tally.tally import Tally, in_type_of
from prcbook.display import theme
from prcbook.explorers.stops import bar_heights, nearest_decimals, score_range

_MOST_DRAWN_SINGLY = 30
_BINS = 50
_IMAGE = Markup(
    '<div class="prcbook"><img src="data:image/svg+xml;base64,{}" alt="{}" width="720" '
    'style="display:block;max-width:100%;height:auto;border-radius:6px"></div>'
)
# What an item of the upper and of the lower row is, in each kind of zone.
_TONES: dict[str, tuple[theme.Tone, theme.Tone]] = {
    "positive": ("right", "wrong"),
    "kept": ("right", "wrong"),
    "negative": ("wrong", "right"),
    "none": ("unclassified", "unclassified"),
}


def strip(decisions: Decisions) -> str:
    predictions, tally, cut_into = (
        decisions.predictions,
        deciding_tally(decisions),
        zones(decisions),
    )
    low, high = score_range(tally, predictions.is_probability)
    sign = sign_of(predictions)
    by_top_score = not cuts_positive_score(decisions)
    lanes = ["Top class right", "Top class wrong"]
    if not by_top_score and (positive := predictions.pos) is not None:
        names = (_short(predictions.labels[k]) for k in (positive, 1 - positive))
        lanes = [f"Truly {formatting.named(name)}" for name in names]
    few = tally.exact and tally.tp.dtype.kind != "f" and tally.total <= _MOST_DRAWN_SINGLY
    sizes = histogram(tally, nearest_decimals(np.linspace(low, high, _BINS + 1)), cut_into)
    heights, scale = bar_heights(sizes.sum(axis=0), by_top_score)
    drawing = _template().render(
        theme=theme,
        place=lambda score: min(max((score - low) / (high - low), 0), 1),
        ticks=[
            (tick, f"{as_given(tick, sign):.6g}" if abs(tick) > 1e-9 * (high - low) else "0")
            for tick in nearest_decimals(np.linspace(low, high, 6)).tolist()
        ],
        lanes=lanes,
        zones=[(zone, formatting.score(as_given(zone.start, sign))) for zone in cut_into],
        ends=[*(zone.start for zone in cut_into[1:]), high],
        dots=_dots(tally, cut_into) if few else [],
        bars=[] if few else _bars(sizes, heights, cut_into),
        scale="" if few else scale,
        bins=_BINS,
    )
    alt = f"Scores in two rows, {lanes[0]} and {lanes[1]}, with the cuts drawn in."
    return str(_IMAGE.format(b64encode(drawing.encode()).decode(), alt))


def _short(label: object) -> str:
    """One line, without the control characters that XML forbids."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    return text if len(text) <= 36 else f"{text[:35]}…"


def _bars(
    sizes: Array, heights: Array, cut_into: list[ScoreRegion]
) -> list[tuple[int, int, float, float, str]]:
    """(lane, bin, base, height, tone), with the zones that share a bin stacked."""
    parts = heights * sizes / sizes.sum(axis=0).clip(min=1e-300)
    bases = np.cumsum(parts, axis=0) - parts
    return [
        (lane, i, bases[zone, lane, i], parts[zone, lane, i], _TONES[cut_into[zone].answer][lane])
        for zone, lane, i in np.argwhere(parts > 0).tolist()
    ]


def _dots(tally: Tally, cut_into: list[ScoreRegion]) -> list[tuple[int, float, int, str]]:
    """(lane, score, level, tone), with the items of one score stacked."""
    dots: list[tuple[int, float, int, str]] = []
    gains = np.column_stack(tally.gains())
    for score, counts in zip(tally.thresholds, gains, strict=True):
        starts = [(zone, in_type_of(zone.start, tally.thresholds)) for zone in cut_into]
        zone = [own for own, at in starts if score > at or (score == at and not own.strictly)][-1]
        for lane, count in enumerate(counts):
            dots += [(lane, float(score), i, _TONES[zone.answer][lane]) for i in range(count)]
    return dots


@cache
def _template() -> Template:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("strip.svg.j2")
