"""TeX drawn as outlines, so that neither format needs a script or a font for it."""

import threading
from functools import lru_cache

from bs4 import Tag

from prcbook._utils.errors import quote
from prcbook.exporting.html.mathml import draw_rules, to_mathml
from prcbook.exporting.html.pictures import Picture, from_bytes
from prcbook.exporting.html.problems import warn
from prcbook.exporting.html.tex import Macros, TexError, expand, take_definitions

_SIZE = 24
# The maths font has smaller letters than the sans-serif text around it.
_UNITS_PER_EM = _SIZE / 1.07
_lock = threading.Lock()


def formula(tex: str, macros: Macros, *, display: bool) -> Tag:
    """An image of the formula; its source, with a warning, if it cannot be drawn."""
    try:
        tex = take_definitions(tex, macros)
        if not tex:
            return Tag(name="span")
        drawing = _draw(expand(tex, macros), display)
    except TexError:
        drawing = None
    if drawing is None:
        warn(f"The formula {quote(tex)} could not be drawn and is shown as its source.")
        source = Tag(name="code")
        source.string = tex
        return source
    picture, depth = drawing
    style = f"width:{picture.width / _UNITS_PER_EM:.2f}em"
    if not display:
        style += f";vertical-align:{-depth / _UNITS_PER_EM:.2f}em"
    kind = "prcbook-math prcbook-math-display" if display else "prcbook-math"
    attributes = {"class": kind, "src": picture.url, "alt": tex, "style": style}
    return Tag(name="img", attrs=attributes, can_be_empty_element=True)


@lru_cache(maxsize=1024)
def _draw(tex: str, display: bool) -> tuple[Picture, float] | None:
    from ziamath.config import config
    from ziamath.zmath import Math

    # ziamath keeps its settings and glyph caches in globals.
    with _lock:
        saved = config.svg2, config.precision
        config.svg2, config.precision = False, 2
        try:
            mathml = to_mathml(tex, display=display)
            drawing = Math(mathml, size=_SIZE)
            shown = (char for char in "".join(mathml.itertext()) if char.isprintable())
            if not all(map(drawing.font.glyphindex, shown)):
                return None  # The maths font lacks a character, and would draw a box.
            draw_rules(drawing.node)
            return from_bytes(drawing.svg().encode()), drawing.margin - drawing.getyofst()
        except Exception:  # Malformed TeX raises many types, AssertionError among them.
            return None
        finally:
            config.svg2, config.precision = saved
