"""A comparison's explorer as a picture, for print and for notebooks in which it cannot run."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import resolve
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.policies import Policy
from prcbook.core.tally.counts import Counts
from prcbook.display import theme
from prcbook.display.blocks import Cell, Table
from prcbook.display.html import to_html
from prcbook.explorers.models.overlay import Ranking, cut_of
from prcbook.explorers.models.page import Page

_SIZE = 330, 220
_LONGEST_NAME = 30


class Pictures:
    """It is redrawn after each move, so from a template, and with the curves worked out once."""

    def __init__(self, page: Page) -> None:
        self._page, curve = page, page.layout["curves"][0]
        self._axes = curve["x"], curve["y"]
        points = [self._points(one, one.payload.class_counts[0]["stops"]) for one in page.rankings]
        lowest = min(np.min(own[:, 1], initial=1.0) for own in points)
        self._floor = next(floor for floor in (0.96, 0.8, 0.6, 0.0) if lowest > floor or not floor)
        self._lines = [_path(self._in_pixels(own)) for own in points]

    def _points(self, ranking: Ranking, cuts: Sequence[float]) -> Array:
        tally = ranking.payload.tally(0)
        tp, fp = (counts.astype(np.float64) for counts in tally.above(np.array(cuts, np.float64)))
        counts = Counts(tp, fp, tally.positives - tp, tally.negatives - fp)
        points = np.column_stack([METRICS[name].compute(counts) for name in self._axes])
        return np.asarray(points[~np.isnan(points).any(axis=1)])

    def _in_pixels(self, points: Array) -> Array:
        places = np.column_stack([points[:, 0], (1 - points[:, 1]) / (1 - self._floor)])
        return np.asarray(np.rint(places * _SIZE).astype(int))

    def html(self, policies: Sequence[Policy]) -> str:
        """HTML without scripts or styles, which an untrusted notebook shows too."""
        page, cuts = self._page, [cut_of(policy) for policy in policies]
        models = list(zip(page.rankings, cuts, strict=True))
        table = Table(
            ["Model", page.layout["cutTitle"], *(page.titles[x] for x in page.layout["shown"])],
            [
                [
                    Cell(one.name, header=True),
                    formatting.score(as_given(cut, sign_of(one.predictions))),
                    *(_figure(one, cut, name) for name in page.layout["shown"]),
                ]
                for one, cut in models
            ],
            caption=f"{page.layout['cutTitle']} {page.subject}",
        )
        titles = [page.titles[name] for name in self._axes]
        drawing = _template().render(
            names=[_shortened(one.name) for one in page.rankings],
            lines=self._lines,
            marks=[self._in_pixels(self._points(one, [cut])).tolist() for one, cut in models],
            titles=titles,
            floor=self._floor,
            size=_SIZE,
            theme=theme,
        )
        image = Markup('<img alt="{}" width="680" src="data:image/svg+xml;base64,{}">').format(
            f"{titles[1]} against {titles[0]} for each model, with a dot where the table has it.",
            b64encode(drawing.encode(errors="replace")).decode(),
        )
        return to_html([table]) + str(image)


def _figure(ranking: Ranking, cut: float, name: str) -> Cell:
    decisions = ranking.ranked_at(cut)
    found = measure(decisions, resolve(decisions.predictions, name))
    detail = formatting.fraction(*found.fraction) if found.fraction else ""
    return Cell(found.query.format(found.value), detail)


def _path(pixels: Array) -> str:
    """Steps up or down and then along, leaving out the points that fall on the last one."""
    moved = np.r_[True, np.diff(pixels, axis=0).any(axis=1)][: len(pixels)]
    steps = "".join(f"V{y}H{x}" for x, y in pixels[moved].tolist())
    return f"M0 {pixels[0, 1]}{steps}" if len(pixels) else ""


def _shortened(name: str) -> str:
    """XML has no way to write most control characters."""
    name, half = "".join(filter(str.isprintable, name)), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[-half:]}"


@cache
def _template() -> Template:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("curves.svg.j2")
