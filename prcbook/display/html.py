"""A view as HTML that needs no style sheet and no script.

An untrusted notebook keeps only inline styles with literal colours, so fills are translucent and
text inherits its colour from the theme.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from prcbook.display import theme
from prcbook.display.blocks import Block, Picture, placed

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u202a-\u202e\u2066-\u2069]")
_QUOTED = re.compile("(?<=“)[^“”]*(?=”)")


def to_html(view: Sequence[Block]) -> str:
    """One self-contained fragment."""
    return _template().render(view=view)


def _literal(text: str) -> Markup:
    """Escaped text that keeps its line breaks and cannot reorder the text around it."""
    html = str(escape(text))
    if _RIGHT_TO_LEFT.search(text):
        html, names = _QUOTED.subn(r"<bdi>\g<0></bdi>", html)
        html = html if names else f"<bdi>{html}</bdi>"
    return Markup(html.replace("\n", "<br>"))


def _picture_url(picture: Picture) -> str:
    from prcbook.display.plots.figures import svg_url

    return svg_url(picture)


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["literal"] = _literal
    environment.globals.update(
        theme=theme, placed=placed, picture_url=_picture_url, kind=lambda x: type(x).__name__
    )
    return environment.get_template("view.html.j2")
