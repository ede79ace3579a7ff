"""Axes in the house style, and figures as SVG. Nothing here changes matplotlib's settings."""

import io
import re
import sys
import textwrap
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from prcbook._utils.errors import InputError
from prcbook.display import theme
from prcbook.display.blocks import Picture
from prcbook.display.fonts import fallback_families
from prcbook.display.text import printable

SIZE = (5.6, 3.8)
SMALL = 8.5
# Text stays text, and a fixed salt gives the same bytes for the same figure.
_SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "prcbook"}
# In an image, the query asks for the scheme of the page around it. Inverting lightness and keeping
# hue suits every colour a chart may use. Typst ignores the rule, so paper stays light.
_DARK_SCHEME = (
    "<style>@media screen and (prefers-color-scheme:dark)"
    "{:root{filter:invert(.92) hue-rotate(180deg)}}</style>"
)
_EXCESS_DIGITS = re.compile(r"(\.\d\d)\d+")
_COORDINATES = re.compile(r'\s(?:d|x|y)="[^"]*"')


@contextmanager
def drawing(ax: Axes | None, size: tuple[float, float] = SIZE) -> Iterator[Axes]:
    """The caller's axes or new ones. Whatever text is drawn on them stays literal."""
    if ax is None:
        ax = _new_axes(size)
    elif not isinstance(ax, Axes):
        raise InputError(f"`ax=` must be one matplotlib Axes, not {type(ax).__name__}.")
    _style(ax)
    yield ax
    _keep_literal(ax)


def svg_url(picture: Picture) -> str:
    """A picture as a data URL: an untrusted notebook keeps that, but not inline SVG."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_SVG_SETTINGS)
        figure = Figure(picture.size, layout="constrained", facecolor="white")
        figure.get_layout_engine().set(w_pad=0.09, h_pad=0.09)  # type: ignore[union-attr, call-arg]
        with drawing(figure.subplots()) as ax:
            picture.draw(ax)
        stream = io.StringIO()
        figure.savefig(stream, format="svg", metadata=dict.fromkeys(_SVG_METADATA))
    svg = stream.getvalue()
    svg = re.sub(r"\s*\n\s*", " ", svg[svg.index("<svg") :])
    svg = _COORDINATES.sub(lambda found: _EXCESS_DIGITS.sub(r"\1", found[0]), svg)
    svg = svg.replace("</svg>", f"{_DARK_SCHEME}</svg>")
    return "data:image/svg+xml;base64," + b64encode(svg.encode(errors="replace")).decode()


_SVG_METADATA = ("Date", "Creator", "Format", "Type")


def short_name(label: object, width: int = 22, lines: int = 2) -> str:
    """A class name that leaves room for the plot."""
    name, room = printable(str(label)), width * lines
    if len(name) > room:
        # Long names often share their start, so the middle goes.
        name = f"{name[: room // 2 - 1].rstrip()}…{name[-(room - room // 2) :].lstrip()}"
    return "\n".join(textwrap.wrap(name, width))


def share_axis(ax: Axes, which: str, label: str, low: float = 0.0) -> None:
    """Make "x" or "y" run from `low` to 100%."""
    margin = 0.025 * (1 - low)
    axis = ax.xaxis if which == "x" else ax.yaxis
    (ax.set_xlim if which == "x" else ax.set_ylim)(low - margin, 1 + margin)
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 4):g}%"))
    axis.set_label_text(label)


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize=10, fontweight="bold", color=theme.INK)


def legend(ax: Axes, **placement: Any) -> None:
    """A legend of the labelled artists, each name once."""
    handles, names = ax.get_legend_handles_labels()
    unique = dict(zip(names, handles, strict=True))
    if unique:
        look = {"fontsize": SMALL, "framealpha": 0.9, "facecolor": "white"}
        # Inside the axes, a frame keeps the legend's markers from being read as data.
        look["edgecolor"] = "none" if "bbox_to_anchor" in placement else "#C5CBD2"
        ax.legend(unique.values(), unique, labelcolor=theme.INK, **{**look, **placement})


def label_for_legend(artist: Artist, name: str) -> None:
    """Label an artist, even with a name such as "_other" that matplotlib would hide."""
    artist.set_label(f" {name}" if name.startswith("_") else name)


def _new_axes(size: tuple[float, float]) -> Axes:
    options: dict[str, Any] = {"figsize": size, "layout": "constrained", "facecolor": "white"}
    # Only pyplot can show a figure after a cell or on plt.show(); elsewhere it would only leak.
    if "ipykernel" in sys.modules or "matplotlib.pyplot" in sys.modules:
        from matplotlib import pyplot

        return pyplot.figure(**options).subplots()
    return Figure(**options).subplots()


def _style(ax: Axes) -> None:
    ax.set_facecolor("white")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(theme.UNCLASSIFIED)
    ax.tick_params(color=theme.UNCLASSIFIED, labelcolor=theme.MUTED, labelsize=SMALL, length=3)
    ax.set_axisbelow(True)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=theme.INK, fontsize=9)


def _keep_literal(ax: Axes) -> None:
    for text in ax.findobj(Text):
        content = text.get_text()
        if "$" in content and "\\mathdefault" not in content:
            text.set_parse_math(False)
        if families := fallback_families(content):
            text.set_fontfamily(["DejaVu Sans", *families, "sans-serif"])
