"""What each slice costs."""

from collections.abc import Mapping
from typing import Any

from prcbook.choosing.costs import money
from prcbook.display.blocks import Cell, Table, Text, View
from prcbook.display.views.slices import slice_name

_TITLES = {"cost": "Total cost", "caught": "Caught", "missed": "Missed", "in_review": "In review"}
_MOST_ROWS = 30


def costs_view(priced: Mapping[Any, Mapping[str, float]], column: str) -> View:
    """The cost of each slice and the money that it catches, the costliest first."""
    if not priced:
        return []
    order = sorted(priced, key=lambda key: -priced[key]["cost"])
    shown = [x for x in priced[order[0]] if x != "in_review" or any(p[x] for p in priced.values())]
    rows = [
        [Cell(slice_name(key), header=True), *(Cell(money(priced[key][name])) for name in shown)]
        for key in order[:_MOST_ROWS]
    ]
    view: View = [Table([column, *(_TITLES[name] for name in shown)], rows)]
    if len(order) > _MOST_ROWS:
        view.append(Text(f"The {_MOST_ROWS} costliest of {len(order):,} slices.", muted=True))
    return view
