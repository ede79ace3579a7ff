"""An explorer's static fallback, for print and for notebooks in which the widget cannot run."""

from dataclasses import replace
from typing import Any

from prcbook._utils import formatting
from prcbook.choosing.costs import money
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Cuts, MinScore, Threshold
from prcbook.core.policy.score_regions import zones
from prcbook.display.blocks import Card, Cards, Cell, Heading, Lead, Table, Text, View
from prcbook.display.html import to_html
from prcbook.display.matrix import Matrix, matrix_table, pairs_table
from prcbook.display.terms import Wording
from prcbook.display.views.sentences import point_sentence
from prcbook.explorers.intervals import queries_of
from prcbook.explorers.state import State
from prcbook.explorers.strip import strip

_MOST_IN_A_MATRIX = 12


def fallback(state: State) -> str:
    """HTML without scripts or styles, which an untrusted notebook shows too."""
    if state.payload.kind == "multiclass":
        # The cut of a class that is open is a trial, and no part of the policy.
        state = replace(state, view={**state.view, "label": None})
    shown = state.member or state.in_slice
    opening: View = [Lead(point_sentence(shown))]
    if (label := state.view["label"]) is not None:
        opening.insert(
            0, Heading(f"{formatting.named(state.payload.labels[label])} against the rest")
        )
    if state.subset is not state.payload.whole:
        opening.insert(0, Heading(f"{state.payload.slice_title}: {state.subset.name}"))
    if (prevalence := state.view["prevalence"]) is not None:
        opening.append(Text(f"Expected at a prevalence of {formatting.percent(prevalence)}."))
    rest: View = [_cards(state), *_matrix(shown)]
    if state.payload.kind == "multilabel":
        averages = Cards(_figures(state.in_slice, _whole_queries(state)))
        rest += [Heading("All labels"), averages, *_by_class(state.in_slice)]
    elif _has_own_minimums(shown):
        rest[1:1] = _by_class(shown)
    rest += _by_slice(state)
    picture = "" if _has_own_minimums(shown) else strip(shown)
    worded = _wording(state).view
    return to_html(worded(opening)) + picture + to_html(worded(rest))


def _wording(state: State) -> Wording:
    """The explorer's terms, which leave the names of its slices alone too."""
    payload, own = state.payload, state.payload.figures.wording
    slices = [subset.name for subset in payload.slices]
    return Wording(own.terms, [*own.keep, payload.slice_title], [*own.classes, *slices])


def _has_own_minimums(decisions: Decisions) -> bool:
    return isinstance(decisions.policy, MinScore) and isinstance(decisions.policy.min_score, Cuts)


def _whole_queries(state: State) -> list[tuple[str, Query]]:
    figures = state.payload.figures
    described = figures.described["all"]
    return [(described[key]["title"], figures.all[key]) for key in figures.cards(figures.kind)]


def _figures(decisions: Decisions, queries: list[tuple[str, Query]]) -> list[Card]:
    found = [(title, measure(decisions, query)) for title, query in queries]
    return [
        Card(
            title,
            own.query.format(own.value),
            [formatting.fraction(*own.fraction)] if own.fraction else [],
        )
        for title, own in found
    ]


def _cards(state: State) -> Cards:
    shown, figures = state.member or state.in_slice, state.payload.figures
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


def _by_slice(state: State) -> View:
    payload, figures = state.payload, state.payload.figures
    if not payload.slices:
        return []
    scope, layout = "all", payload.kind
    if payload.kind == "binary":
        scope, layout = (
            "one",
            "threshold" if isinstance(state.decisions.policy, Threshold) else "band",
        )
    keys = figures.by_slice(layout)
    queries = queries_of(figures, scope, keys, payload.predictions).values()
    body = []
    for own in state.for_each_subset():
        decisions = own.member if scope == "one" else own.in_slice
        assert decisions is not None
        texts = [query.format(measure(decisions, query).value) for query in queries]
        size = formatting.amount(own.subset.predictions.n)
        body.append([Cell(own.subset.name, header=True), *map(Cell, [size, *texts])])
    titles = [figures.described[scope][key]["title"] for key in keys]
    return [Table([payload.slice_title, "Items", *titles], body)]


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
        return formatting.rate(*found.fraction) if found.fraction else formatting.UNDEFINED

    body = [
        [
            Cell(str(label), header=True),
            " to ".join(formatting.score(zone.start) for zone in own) or "never",
            *(figure(name, label) for name in names),
        ]
        for label, own in zip(predictions.labels, cuts, strict=True)
    ]
    return [Table([*heads, *(name.capitalize() for name in names)], body)]  # type: ignore[arg-type]
