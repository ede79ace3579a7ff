"""An explorer's still picture, for paper and for notebooks in which the widget cannot run.

It is redrawn after each move, possibly on another thread than the user's own plotting, so it is
drawn from a template and not with matplotlib.
"""

from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from prcbook.choosing.costs import money
from prcbook.core import wording
from prcbook.core.decisions import Decisions
from prcbook.core.ladders import Zone, histogram, ladder_tally, zones
from prcbook.core.measure import measure
from prcbook.core.policies import Cuts, MinScore, Threshold
from prcbook.core.query import Query, resolve
from prcbook.core.tally import Tally, in_type_of
from prcbook.display import theme
from prcbook.display.blocks import Card, Cards, Cell, Lead, Table, Text, View
from prcbook.display.html import to_html
from prcbook.display.matrix import Matrix, matrix_table, pairs_table
from prcbook.display.sentences import point_sentence
from prcbook.explorers.state import State
from prcbook.explorers.stops import score_range

_MOST_IN_A_MATRIX = 12
_MOST_DRAWN_SINGLY = 30
_BINS = 50
_TONES: dict[str, tuple[theme.Tone, theme.Tone]] = {
    "positive": ("right", "wrong"),
    "kept": ("right", "wrong"),
    "negative": ("wrong", "right"),
    "none": ("unclassified", "unclassified"),
}


def still(state: State) -> str:
    """HTML without scripts or styles, which an untrusted notebook shows too."""
    shown = state.member or state.decisions
    opening: View = [Lead(point_sentence(shown))]
    if (prevalence := state.view["prevalence"]) is not None:
        opening.append(Text(f"Expected at a prevalence of {wording.percent(prevalence)}."))
    rest: View = [_cards(state), *_matrix(shown)]
    if state.scene.kind == "multilabel":
        rest += [Lead(point_sentence(state.decisions)), *_by_class(state.decisions)]
        rest.insert(-1, Cards(_figures(state.decisions, _whole_queries(state))))
    elif _has_own_minimums(shown):
        rest[1:1] = _by_class(shown)
    picture = "" if _has_own_minimums(shown) else _strip(shown)
    return to_html(opening) + picture + to_html(rest)


def _has_own_minimums(decisions: Decisions) -> bool:
    return isinstance(decisions.policy, MinScore) and isinstance(decisions.policy.min_score, Cuts)


def _whole_queries(state: State) -> list[tuple[str, Query]]:
    figures = state.scene.figures
    described = figures.described["all"]
    return [(described[key]["title"], figures.all[key]) for key in figures.cards(figures.kind)]


def _figures(decisions: Decisions, queries: list[tuple[str, Query]]) -> list[Card]:
    found = [(title, measure(decisions, query)) for title, query in queries]
    return [
        Card(
            title,
            own.query.format(own.value),
            [wording.fraction(*own.fraction)] if own.fraction else [],
        )
        for title, own in found
    ]


def _cards(state: State) -> Cards:
    shown, figures = state.member or state.decisions, state.scene.figures
    queries = _whole_queries(state) if state.member is None else []
    if state.member is not None:
        keys = figures.cards("threshold" if isinstance(shown.policy, Threshold) else "band")
        queries = [(figures.one[key].title, state.of_member(figures.one[key])) for key in keys]
    cards = _figures(shown, queries)
    if state.costs is not None:
        cards.append(Card("Total cost", money(state.costs.total(shown))))
    return Cards(cards)


def _matrix(decisions: Decisions) -> View:
    confusion = decisions.confusion
    if len(confusion.labels) > _MOST_IN_A_MATRIX:
        return [*filter(None, [pairs_table(confusion)])]
    abstains = not isinstance(decisions.policy, Threshold)
    return [matrix_table(Matrix(confusion, decisions.predictions.pos, abstains))]


def _by_class(decisions: Decisions) -> View:
    predictions, policy = decisions.predictions, decisions.policy
    if isinstance(policy, MinScore):
        names, heads = ("precision", "coverage"), ["Class", "Minimum score"]
        cuts = [zones(decisions, index)[1:] for index in range(len(predictions.labels))]
    else:
        names, heads = ("precision", "recall"), ["Label", "Cut"]
        cuts = [zones(member)[1:] for member in decisions.members]

    def figure(name: str, label: Any) -> str:
        found = measure(decisions, resolve(predictions, name, label))
        return wording.rate(*found.fraction) if found.fraction else wording.UNDEFINED

    body = [
        [
            Cell(str(label), header=True),
            " to ".join(wording.score(zone.start) for zone in own) or "never",
            *(figure(name, label) for name in names),
        ]
        for label, own in zip(predictions.labels, cuts, strict=True)
    ]
    return [Table([*heads, *(name.capitalize() for name in names)], body)]  # type: ignore[arg-type]


def _strip(decisions: Decisions) -> str:
    predictions, tally = decisions.predictions, ladder_tally(decisions)
    cut_into = zones(decisions)
    low, high = score_range(tally, predictions.is_probability)
    if isinstance(decisions.policy, MinScore) or predictions.pos is None:
        lanes = ["Top class right", "Top class wrong"]
    else:
        order = (predictions.pos, 1 - predictions.pos)
        lanes = [f"Truly {wording.named(_short(predictions.labels[k]))}" for k in order]
    few = tally.exact and tally.tp.dtype.kind != "f" and tally.total <= _MOST_DRAWN_SINGLY
    drawing = _template().render(
        theme=theme,
        place=lambda score: min(max((score - low) / (high - low), 0), 1),
        ticks=[(tick, f"{tick:.6g}") for tick in np.linspace(low, high, 6).round(12).tolist()],
        lanes=lanes,
        zones=[(zone, wording.score(zone.start)) for zone in cut_into],
        ends=[*(zone.start for zone in cut_into[1:]), high],
        dots=_dots(tally, cut_into) if few else [],
        bars=[] if few else _bars(tally, np.linspace(low, high, _BINS + 1), cut_into),
        bins=_BINS,
    )
    image = (
        '<div class="prcbook"><img src="data:image/svg+xml;base64,{}" alt="{}" width="720" '
        'style="display:block;max-width:100%;height:auto;border-radius:6px"></div>'
    )
    alt = f"Scores in two rows, {lanes[0]} and {lanes[1]}, with the cuts drawn in."
    return str(Markup(image).format(b64encode(drawing.encode()).decode(), alt))


def _short(label: object) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    return text if len(text) <= 40 else f"{text[:39]}…"


def _bars(
    tally: Tally, edges: Any, cut_into: list[Zone]
) -> list[tuple[int, int, float, float, str]]:
    """(lane, bin, base, height, tone), with the zones that share a bin stacked."""
    sizes = histogram(tally, edges, cut_into)
    heights = sizes / sizes.sum(axis=0).max(axis=1).clip(min=1e-300)[:, None]
    bases = np.cumsum(heights, axis=0) - heights
    return [
        (lane, i, bases[zone, lane, i], heights[zone, lane, i], _TONES[cut_into[zone].answer][lane])
        for zone, lane, i in np.argwhere(heights > 0).tolist()
    ]


def _dots(tally: Tally, cut_into: list[Zone]) -> list[tuple[int, float, int, str]]:
    """(lane, score, level, tone), with the items of one score stacked."""
    dots = []
    gains = np.diff([tally.tp, tally.fp], prepend=0).T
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
