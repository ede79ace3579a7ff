"""TeX drawn as outlines, so that neither format needs a script or a font for it."""

import re
import threading
from functools import lru_cache

from bs4 import Tag

from prcbook.core.errors import quote
from prcbook.reporting.pages.pictures import Picture, from_bytes
from prcbook.reporting.pages.problems import warn

_SIZE = 24
# The maths font has smaller letters than the sans-serif text around it.
_UNITS_PER_EM = _SIZE / 1.14
_NUMBERING = re.compile(r"\\label\{[^}]*\}|\\nonumber\b|\\notag\b")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}")
_ALIGNED = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|split|flalign)\*?\}")
_GATHERED = re.compile(r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}")
_TAG = re.compile(r"\\tag\*?\{([^}]*)\}")
_TEXT = re.compile(r"\\(?:text[a-z]*|mbox)\{[^{}]*\}")
_lock = threading.Lock()


def formula(tex: str, *, display: bool) -> Tag:
    """An image of the formula; its source, with a warning, if it cannot be drawn."""
    tex = tex.strip()
    drawing = _draw(tex, display)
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


def _normalise(tex: str) -> str:
    """Rewrite what MathJax accepts into the subset that ziamath draws."""
    tex = _WRAPPER.sub("", _NUMBERING.sub("", re.sub(r"(?<!\\)%.*", "", tex)))
    tex = _TAG.sub(r"\\qquad\\text{(\1)}", tex)
    tex = _ALIGNED.sub(r"\\\1{align*}", tex)
    tex = _GATHERED.sub(r"\\\1{matrix}", tex)
    tex = _TEXT.sub(lambda text: re.sub(r"\\([%#_$&])", r"\1", text[0]), tex)
    return " ".join(tex.split())


@lru_cache(maxsize=1024)
def _draw(tex: str, display: bool) -> tuple[Picture, float] | None:
    import ziamath

    # ziamath keeps its settings and glyph caches in globals.
    with _lock:
        config = ziamath.config
        saved = config.svg2, config.precision
        config.svg2, config.precision = False, 2
        try:
            drawing = ziamath.Latex(_normalise(tex), size=_SIZE, inline=not display)
            if any("\\" in (node.text or "")[:-1] for node in drawing.mathml.iter()):
                return None  # An unknown command would be drawn as if it were a word.
            return from_bytes(drawing.svg().encode()), drawing.margin - drawing.getyofst()
        except Exception:  # Malformed TeX raises many types, AssertionError among them.
            return None
        finally:
            config.svg2, config.precision = saved
