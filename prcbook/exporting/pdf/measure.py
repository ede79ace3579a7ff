"""How wide text and elements are, so that tables can be fitted before Typst sees them."""

import importlib.util
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from bs4 import Tag
from bs4.element import NavigableString
from PIL import ImageFont

from prcbook.exporting.html.soup import attribute, classes
from prcbook.exporting.pdf.styles import Frame, Style, inherit, points, style_of

DEEPEST = 40
BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6",
    "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr",
    "ul",
})  # fmt: skip
_UNSEEN = frozenset({"script", "style", "template", "button", "select", "colgroup", "canvas"})
SPACES = re.compile(r"[ \t\r\n\f]+")

# A word wider than this many ems may be broken to make a table fit; a number needs far more.
_LONGEST_WORD, _LONGEST_NUMBER = 10.0, 24.0
_NUMBER = re.compile(r"[\d\W]*(?:e[-+]?\d+)?")
_JOINT = re.compile(r"(?<=[_./\\:,;=&?-])(?=\w)|(?<=[a-z])(?=[A-Z])")
_IN_SOURCE_SANS = re.compile("[\x00-\u017f\u0391-\u03c9\u0400-\u045f\u2010-\u2026−≤≥]")
_lock = threading.Lock()


def font_folders() -> list[Path]:
    """Ours, then matplotlib's, found without the time it takes to import it."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec is not None
    return [Path(__file__).with_name("fonts"), Path(str(spec.origin)).parent / "mpl-data/fonts/ttf"]


@cache
def _font(bold: bool, usual: bool) -> ImageFont.FreeTypeFont:
    ours, dejavu = font_folders()
    if usual:
        path = ours / ("SourceSans3-Semibold.otf" if bold else "SourceSans3-Regular.otf")
    else:
        path = dejavu / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return ImageFont.truetype(path, 1000, layout_engine=ImageFont.Layout.BASIC)


@cache
def _advance(char: str, bold: bool, mono: bool) -> float:
    if unicodedata.category(char) in ("Mn", "Me", "Cf", "Cc", "Cs"):
        return 0.0
    if unicodedata.east_asian_width(char) in "WF":
        return 1.25 if char >= "\U0001f000" else 1.0
    if mono:
        return 0.603
    with _lock:
        return _font(bold, _IN_SOURCE_SANS.match(char) is not None).getlength(char) / 1000


@lru_cache(maxsize=65536)
def _width(text: str, bold: bool, mono: bool) -> float:
    return sum(_advance(char, bold, mono) for char in text)


def text_width(text: str, frame: Frame) -> float:
    """In ems of the enclosing block."""
    return _width(text, frame.bold, frame.mono) * frame.scale


def breakable_pieces(text: str, frame: Frame) -> Iterator[str]:
    """`text`, cut wherever a word too long for the frame may be broken."""
    room = frame.width / frame.size + 0.01
    if text_width(text, frame) <= room:
        yield text
        return
    pending = ""
    for word in re.split(r"(?<=[ \n])", text):
        if text_width(word.rstrip(), frame) <= room:
            pending += word
            continue
        for part in _JOINT.split(word):
            for piece in [part] if text_width(part, frame) <= room else _clusters(part):
                yield pending + piece
                pending = ""
    if pending:
        yield pending


def _clusters(text: str) -> list[str]:
    clusters: list[str] = []
    for char in text:
        if clusters and (unicodedata.category(char)[0] in "MC" or clusters[-1][-1] == "\u200d"):
            clusters[-1] += char
        else:
            clusters.append(char)
    return clusters


def is_hidden(tag: Tag, style: Style) -> bool:
    return tag.name in _UNSEEN or style.get("display") == "none"


def visible_children(tag: Tag, *names: str) -> list[Tag]:
    """The child elements that show: all of them, or those with one of some names."""
    children = tag.find_all(names or True, recursive=False)
    return [child for child in children if not is_hidden(child, style_of(child))]


def is_block(tag: Tag, style: Style) -> bool:
    display = style.get("display", "")
    if tag.name in ("img", "svg"):
        return "prcbook-math-display" in classes(tag)
    if display.startswith("inline") and tag.name in ("div", "p"):
        return any(child.name in BLOCKS for child in tag.descendants if isinstance(child, Tag))
    return tag.name in BLOCKS or display in ("block", "flex", "grid")


@dataclass
class Extent:
    """An element's lines when nothing wraps, and the least width it can wrap to, in ems."""

    lines: list[float] = field(default_factory=lambda: [0.0])
    least: float = 0.0
    pictures: float = 0.0
    _word: float = 0.0
    _space: float = 0.0

    @property
    def most(self) -> float:
        return max(self.lines)

    def height(self, width: float) -> float:
        """A generous estimate, wrapped at `width`."""
        wrapped = (1 if line <= width + 0.01 else 1.3 * line // width + 1 for line in self.lines)
        return 1.2 * sum(wrapped) + self.pictures

    def add_word(self, width: float, cap: float) -> None:
        self._word += width
        self.least = max(self.least, min(self._word, cap))
        self.lines[-1] += width + self._space
        self._space = 0.0

    def add_space(self, width: float) -> None:
        self._word, self._space = 0.0, width if self.lines[-1] else 0.0

    def end_line(self, *, even_if_empty: bool = False) -> None:
        self._word = self._space = 0.0
        if self.lines[-1] or even_if_empty:
            self.lines.append(0.0)


def measure(tag: Tag, frame: Frame) -> Extent:
    """The extent of an element's content."""
    extent = Extent()
    _walk(tag, frame, extent)
    if len(extent.lines) > 1 and not extent.lines[-1]:
        extent.lines.pop()
    return extent


def _walk(tag: Tag, frame: Frame, extent: Extent) -> None:
    for node in tag.contents:
        if type(node) is NavigableString:
            _add_text(node, frame, extent)
        elif isinstance(node, Tag) and not is_hidden(node, style := style_of(node)):
            inner, block = inherit(frame, style), is_block(node, style)
            if block or node.name == "br":
                extent.end_line(even_if_empty=not block)
            if node.name in ("img", "svg"):
                _add_picture(node, style, inner, extent)
            elif "prcbook-vertical" in classes(node):
                length, across = upright_size(node, inner)
                extent.add_word(across, across)
                extent.pictures += length
            elif inner.depth > DEEPEST:
                _add_text(node.get_text(), frame, extent)
            elif not node.contents and not style.get("width", "%").endswith("%"):
                extent.add_word((points(style["width"], inner) or 0) / frame.size, _LONGEST_WORD)
            else:
                _walk(node, inner, extent)
                if node.name in ("td", "th"):
                    extent.add_word(1.5, _LONGEST_NUMBER)
            if block:
                extent.end_line()


def upright_size(tag: Tag, frame: Frame) -> tuple[float, float]:
    """The length and thickness, in ems, of a label that is written bottom to top."""
    lying = measure(tag, frame)
    length = min(lying.most + 0.05, 15.0)
    return length, lying.height(length) * frame.scale - 0.4


def _add_picture(tag: Tag, style: Style, frame: Frame, extent: Extent) -> None:
    width = points(style.get("width") or attribute(tag, "width"), frame) or 150
    extent.add_word(width / frame.size, 8.0)
    if "prcbook-math" not in classes(tag):
        extent.pictures += width / frame.size


def _add_text(text: str, frame: Frame, extent: Extent) -> None:
    lines = text.split("\n") if frame.white_space.startswith("pre") else [text]
    for number, line in enumerate(lines):
        if number:
            extent.end_line(even_if_empty=True)
        for position, word in enumerate(SPACES.split(line)):
            if position:
                extent.add_space(text_width(" ", frame))
            if word:
                cap = _LONGEST_NUMBER if _NUMBER.fullmatch(word) else _LONGEST_WORD
                extent.add_word(text_width(word, frame), cap)
