"""Text and the elements that sit within a line, as Typst markup."""

from dataclasses import replace
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import NavigableString

from prcbook.exporting.html.offline import is_safe_link
from prcbook.exporting.html.soup import attribute, classes
from prcbook.exporting.pdf.figures import Figures
from prcbook.exporting.pdf.measure import (
    DEEPEST,
    SPACES,
    breakable_pieces,
    is_hidden,
    upright_size,
)
from prcbook.exporting.pdf.source import call, literal, paint
from prcbook.exporting.pdf.styles import Frame, Style, background, inherit, points, style_of

_LONGEST_LINK = 4000


def convert_text(text: str, frame: Frame) -> str:
    """Spaces at either end become markup spaces, which Typst drops at the edge of a line."""
    before = after = ""
    if frame.white_space.startswith("pre"):
        text = text.replace("\r", "").expandtabs()
    else:
        text = SPACES.sub(" ", text)
        before, after = " " * text.startswith(" "), " " * text.endswith(" ")
        text = text.strip(" ")
    if not text:
        return before
    body = "#may-break".join(f"#{literal(piece)}" for piece in breakable_pieces(text, frame))
    look = {
        "size": f"{frame.scale:.3f}em" if frame.scale != 1 else None,
        "weight": '"bold"' if frame.bold else None,
        "style": '"italic"' if frame.italic else None,
        "font": "mono-fonts" if frame.mono else None,
        "fill": paint(fill) if (fill := frame.fill) else None,
    }
    if any(look.values()):
        body = call("text", body, **look)
    return before + (call(frame.decoration, body) if frame.decoration else body) + after


def convert_inline(tag: Tag, frame: Frame, figures: Figures) -> str:
    style = style_of(tag)
    if is_hidden(tag, style):
        return ""
    if frame.depth > DEEPEST:
        return convert_text(tag.get_text(" "), frame)
    frame = inherit(frame, style)
    if tag.name == "br":
        return "#linebreak()"
    if tag.name in ("img", "svg"):
        return figures.place(tag, frame)
    if tag.name == "input" and attribute(tag, "type") == "checkbox":
        return '#"☑" ' if "checked" in tag.attrs else '#"☐" '
    if tag.name in ("audio", "video", "iframe"):
        return convert_text(f"[Embedded {tag.name}: see the notebook]", frame)
    if "prcbook-vertical" in classes(tag):
        length = upright_size(tag, frame)[0] * frame.size
        body = _children(tag, replace(frame, width=length), figures)
        return call("upright", body, length=f"{length:.2f}pt")
    fill = background(style)
    if fill and not tag.get_text().strip() and not tag.find(("img", "svg")):
        return _swatch(fill, style, frame)
    body = _children(tag, frame, figures)
    if tag.name in ("sub", "sup"):
        body = call("sub" if tag.name == "sub" else "super", body)
    elif tag.name == "bdi" and not tag.get_text().isascii():
        body = f'#"\u2068"{body}#"\u2069"'  # Keeps a right-to-left name from reordering its line.
    elif tag.name == "a":
        body = _link(attribute(tag, "href"), body)
    if fill:
        body = call("highlight", body, fill=fill, extent="1pt")
    elif tag.name in ("code", "kbd") and frame.white_space == "normal":
        body = call("inline-code", body)
    name = attribute(tag, "id") or (attribute(tag, "name") if tag.name == "a" else "")
    return f"#anchor({literal(name)}){body}" if name else body


def _children(tag: Tag, frame: Frame, figures: Figures) -> str:
    return "".join(
        convert_inline(node, frame, figures) if isinstance(node, Tag) else convert_text(node, frame)
        for node in tag.contents
        if isinstance(node, Tag) or type(node) is NavigableString
    )


def _link(address: str, body: str) -> str:
    if address.startswith("#"):
        return f"#jump({literal(unquote(address[1:]))})[{body}]"
    if literal(address) == '""' or len(address) > _LONGEST_LINK or not is_safe_link(address):
        return body
    return f"#link({literal(address)})[{body}]"


def _swatch(fill: str, style: Style, frame: Frame) -> str:
    """An empty coloured element: a legend's key, or a bar."""
    width = min(points(style.get("width", ".8em"), frame) or 0, frame.width)
    height = min(points(style.get("height", ""), frame) or 0.7 * frame.size, 100)
    return f"#box(fill: {fill}, width: {width:.2f}pt, height: {height:.2f}pt, radius: 1pt)"
