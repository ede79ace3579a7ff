"""TeX drawn as outlines, so that neither format needs a script or a font for it."""

import re
import threading
from functools import lru_cache

from bs4 import Tag

from prcbook._utils.errors import quote
from prcbook.exporting.html.pictures import Picture, from_bytes
from prcbook.exporting.html.problems import warn

_SIZE = 24
# The maths font has smaller letters than the sans-serif text around it.
_UNITS_PER_EM = _SIZE / 1.07
_NUMBERING = re.compile(r"\\label\{[^}]*\}|\\nonumber\b|\\notag\b")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}")
_ALIGNED = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|split|flalign)\*?\}")
_GATHERED = re.compile(r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}")
_TAG = re.compile(r"\\tag\*?\{([^}]*)\}")
_TEXT = re.compile(r"\\(?:text[a-z]*|mbox)\{[^{}]*\}")
_GROUP = r"\{(?:[^{}]|" * 4 + r"\{[^{}]*\}" + r")*\}" * 4
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|DeclareMathOperator|def)\*?\s*\{?(\\[a-zA-Z]+)\}?"
    rf"\s*(?:\[\d\]|(?:#\d)+)?\s*{_GROUP}"
)
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_STYLED_NUMBER = re.compile(r'<mn mathvariant="(bold|double-struck)">([0-9]+)<')
_ZERO = {"bold": 0x1D7CE, "double-struck": 0x1D7D8}
_lock = threading.Lock()

# Definitions by name. As in Jupyter, one holds for the rest of the notebook.
Macros = dict[str, str]


def formula(tex: str, macros: Macros, *, display: bool) -> Tag:
    """An image of the formula; its source, with a warning, if it cannot be drawn."""
    for found in _DEFINITION.finditer(tex):
        macros[found[1]] = found[0].replace("renewcommand", "newcommand", 1)
    tex = _DEFINITION.sub("", tex).strip()
    if not tex:
        return Tag(name="span")
    uses_macros = not macros.keys().isdisjoint(_COMMAND.findall(tex))
    drawing = _draw(" ".join([*macros.values(), tex]) if uses_macros else tex, display)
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


def _mathml(tex: str, display: bool) -> str:
    from ziamath.tex import tex2mml

    mathml: str = tex2mml(_normalise(tex), inline=not display)
    # ziamath sets rows and columns so close that 10 beside 200 reads as one number.
    mathml = re.sub(r"<mtable(?![^>]*columnspacing)", '<mtable columnspacing="0.9em"', mathml)
    mathml = mathml.replace('rowspacing="3pt"', 'rowspacing="0.6em"')
    return _STYLED_NUMBER.sub(
        lambda found: "<mn>" + "".join(chr(_ZERO[found[1]] + int(d)) for d in found[2]) + "<",
        mathml,
    )


@lru_cache(maxsize=1024)
def _draw(tex: str, display: bool) -> tuple[Picture, float] | None:
    from ziamath.config import config
    from ziamath.zmath import Math

    # ziamath keeps its settings and glyph caches in globals.
    with _lock:
        saved = config.svg2, config.precision
        config.svg2, config.precision = False, 2
        try:
            drawing = Math(_mathml(tex, display), size=_SIZE)
            texts = [node.text or "" for node in drawing.mathml.iter()]
            if any("\\" in text[:-1] for text in texts):
                return None  # An unknown command would be drawn as if it were a word.
            if not all(map(drawing.font.glyphindex, filter(str.isalpha, "".join(texts)))):
                return None  # The maths font lacks the script, and would draw boxes.
            return from_bytes(drawing.svg().encode()), drawing.margin - drawing.getyofst()
        except Exception:  # Malformed TeX raises many types, AssertionError among them.
            return None
        finally:
            config.svg2, config.precision = saved
