"""The part of CSS that survives on paper."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from bs4 import Tag

from prcbook.exporting.html.colors import WHITE, Color, parse_color
from prcbook.exporting.html.pictures import PIXELS_PER_UNIT
from prcbook.exporting.html.soup import attribute, classes
from prcbook.exporting.pdf.source import paint

INK = Color(0x1B, 0x22, 0x2A)
# Less than CSS's 0.75, since text is smaller on paper and figures should keep in step with it.
POINTS_PER_PIXEL = 0.6
Style = Mapping[str, str]

_COLOR = r"(?:rgba?|hsla?)\([^)]*\)|#\w+|\b[a-zA-Z]+\b"
_LENGTH = re.compile(r"(-?\d{0,6}\.?\d+)([a-z]*|%)")
_PRINTABLE = re.compile(r"color|background|font-weight|font-style|text-align|text-decoration")
_ANSI = {
    "black": "#3e424d", "red": "#b22b31", "green": "#007427", "yellow": "#8a5f00",
    "blue": "#0065ca", "magenta": "#a03196", "cyan": "#1b7575", "white": "#6b6f76",
}  # fmt: skip
_TOKENS = {
    "k": "#8230a8", "ow": "#8230a8", "s": "#17692e", "c": "#5c6773", "m": "#a04500",
    "nb": "#0b5c8e", "nf": "#0b5c8e", "nc": "#0b5c8e", "nd": "#0b5c8e", "nt": "#0b5c8e",
}  # fmt: skip
_BY_TAG = {
    **dict.fromkeys(("b", "strong", "th", "dt", "summary"), "font-weight:bold"),
    **dict.fromkeys(("i", "em", "cite", "var"), "font-style:italic"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "font-family:monospace"),
    **dict.fromkeys(("s", "del", "strike"), "text-decoration:line-through"),
    **dict.fromkeys(("u", "ins"), "text-decoration:underline"),
    **dict.fromkeys(("small", "figcaption"), "font-size:.87em"),
    "pre": "font-family:monospace;white-space:pre-wrap",
    "mark": "background:#fff0a0",
    "center": "text-align:center",
}
_BY_CLASS = {
    "prcbook-lead": "font-size:1.12em",
    "prcbook-screen-only": "display:none",
    "left-out": "font-style:italic;opacity:.72",
    "ansi-bold": "font-weight:bold",
    "ansi-underline": "text-decoration:underline",
}
_ALIGNMENTS = {
    "left": "left",
    "start": "left",
    "right": "right",
    "end": "right",
    "center": "center",
}


@dataclass(frozen=True)
class Frame:
    """What an element inherits: the room it has, in points, and the look of its text.

    `size` is that of the enclosing block and `scale` the text's size relative to it; text of
    `pixels` has a scale of 1. `nested` is true inside a container, where a page cannot be turned.
    """

    width: float
    size: float
    scale: float = 1.0
    pixels: float = 14.0
    bold: bool = False
    italic: bool = False
    mono: bool = False
    ink: Color | None = None
    opacity: float = 1.0
    decoration: str = ""
    white_space: str = "normal"
    align: str | None = None
    nested: bool = False
    depth: int = 0

    @property
    def fill(self) -> Color | None:
        if self.ink is None and self.opacity == 1:
            return None
        ink = self.ink or INK
        return WHITE.towards(ink, ink.alpha * self.opacity)

    def inside(self, margin: float = 0.0) -> "Frame":
        return replace(self, width=max(self.width - margin, 12.0), nested=True)


def style_of(tag: Tag) -> Style:
    """An element's own declarations, over the defaults of its name, classes and attributes."""
    if not tag.attrs:
        return _declarations(tag.name, "", "")
    legacy = "".join(
        f"{css}:{attribute(tag, name)};"
        for name, css in (("align", "text-align"), ("color", "color"), ("bgcolor", "background"))
        if name in tag.attrs
    )
    hidden = "display:none;" if "hidden" in tag.attrs else ""
    inline = legacy + hidden + attribute(tag, "style")
    return _declarations(tag.name, attribute(tag, "class"), inline)


@lru_cache(maxsize=4096)
def _declarations(name: str, class_names: str, inline: str) -> Style:
    defaults = [_BY_TAG.get(name, ""), *map(_class_style, class_names.split())]
    pairs = (rule.partition(":") for rule in ";".join([*defaults, inline]).lower().split(";"))
    return {
        key.strip(): value.replace("!important", "").strip() for key, _, value in pairs if value
    }


def _class_style(name: str) -> str:
    family, _, rest = name.partition("-")
    if family == "token" and (color := _TOKENS.get(rest) or _TOKENS.get(rest[:1])):
        return f"color:{color}"
    if family == "ansi" and (color := _ANSI.get(rest.partition("-")[0])):
        return f"background:{color}22" if rest.endswith("bg") else f"color:{color}"
    return _BY_CLASS.get(name, "")


def inherit(frame: Frame, style: Style) -> Frame:
    """The frame of an element's content."""
    return _inherit(frame, tuple(style.items()))


@lru_cache(maxsize=4096)
def _inherit(frame: Frame, style: tuple[tuple[str, str], ...]) -> Frame:
    frame = replace(frame, depth=frame.depth + 1)
    for name, value in style:
        if value == "inherit":
            continue
        if name == "font-weight":
            bold = value.startswith("bold") or (value.isdecimal() and value >= "600")
            frame = replace(frame, bold=bold)
        elif name == "font-style":
            frame = replace(frame, italic=value != "normal")
        elif name == "font-family":
            frame = replace(frame, mono="mono" in value or "courier" in value)
        elif name == "font-size":
            frame = replace(frame, scale=min(max(_scale(value, frame), 0.65), 2.6))
        elif name == "color":
            frame = replace(frame, ink=parse_color(value) or frame.ink)
        elif name == "opacity" and re.fullmatch(r"0?\.\d+", value):
            frame = replace(frame, opacity=frame.opacity * float(value))
        elif name == "text-align":
            frame = replace(frame, align=_ALIGNMENTS.get(value, frame.align))
        elif name == "white-space":
            frame = replace(frame, white_space=value)
        elif name.startswith("text-decoration") and "dotted" not in value:
            lines = {"line-through": "strike", "underline": "underline"}
            frame = replace(frame, decoration=next((lines[k] for k in lines if k in value), ""))
    return frame


def _scale(value: str, frame: Frame) -> float:
    match, current = _LENGTH.fullmatch(value), frame.scale
    if not match:
        return current * (0.85 if "small" in value else 1.2 if "large" in value else 1)
    number, unit = float(match[1]), match[2]
    if unit in ("em", "%"):
        return current * number / (100 if unit == "%" else 1)
    return number * PIXELS_PER_UNIT.get(unit, 1) / frame.pixels


def points(value: str, frame: Frame) -> float | None:
    """A positive CSS length in points; a percentage is of the frame's width."""
    match = _LENGTH.fullmatch(value.strip())
    if not match or float(match[1]) <= 0:
        return None
    per_unit = {"%": frame.width / 100, "em": frame.size * frame.scale}
    return float(match[1]) * per_unit.get(
        match[2], PIXELS_PER_UNIT.get(match[2], 1) * POINTS_PER_PIXEL
    )


def background(style: Style) -> str | None:
    """The Typst fill for a background colour, or for the bars of pandas' Styler."""
    value = style.get("background-color") or style.get("background")
    return _fill(value) if value else None


@lru_cache(maxsize=4096)
def _fill(value: str) -> str | None:
    if "linear-gradient(" not in value:
        color = _first_color(value)
        return paint(color) if color and color.alpha else None
    stops = [
        (color, min(float(at or 0), 100))
        for name, at in re.findall(rf"({_COLOR})\s+(?:(\d+\.?\d*)%|0)", value)
        if (color := parse_color(name))
    ]
    if len(stops) < 2 or stops != sorted(stops, key=lambda stop: stop[1]):
        return None
    stops = [(stops[0][0], 0), *stops, (stops[-1][0], 100)]
    listed = ", ".join(f"({paint(WHITE.towards(c, c.alpha))}, {at:.2f}%)" for c, at in stops)
    return f'gradient.linear({listed}, space: rgb, relative: "self")'


def borders(style: Style) -> dict[str, str]:
    """The Typst stroke of each side that has a border."""
    sides = {}
    for side in ("top", "right", "bottom", "left"):
        value = style.get(f"border-{side}") or style.get("border", "")
        if value and (kind := re.search("solid|dashed|dotted|double", value)):
            width = re.search(r"(\d*\.?\d+)px", value)
            thickness = min(float(width[1]) if width else 1, 8) * 0.55
            color = paint(_first_color(value) or INK)
            dash = f', dash: "{kind[0]}"' if kind[0] in ("dashed", "dotted") else ""
            sides[side] = f"(paint: {color}, thickness: {thickness:.2f}pt{dash})"
    return sides


def stroke(sides: Mapping[str, str]) -> str | None:
    return f"({', '.join(f'{side}: {line}' for side, line in sides.items())})" if sides else None


def _first_color(value: str) -> Color | None:
    return next(filter(None, map(parse_color, re.findall(_COLOR, value))), None)


def apply_style_sheets(fragment: Tag, tags: list[Tag]) -> None:
    """Copy the colours, weights and alignments of `<style>` rules onto their elements."""
    sheets = [tag for tag in tags if tag.name == "style" and not tag.find_parent("svg")]
    if not sheets or any("prcbook" in classes(tag) for tag in tags[:3]):
        return
    css = re.sub(r"/\*.*?\*/", "", "".join(sheet.string or "" for sheet in sheets), flags=re.S)
    css = re.sub(r"@[^{};]*\{(?:[^{}]|\{[^{}]*\})*\}", "", css)
    by_id = {attribute(tag, "id"): tag for tag in tags if "id" in tag.attrs}
    rules = []
    for block in css.split("}"):
        selectors, _, body = block.partition("{")
        if kept := ";".join(rule for rule in body.split(";") if _PRINTABLE.match(rule.strip())):
            rules += [(selector.strip(), kept) for selector in selectors.split(",")]
    rules.sort(key=lambda rule: (rule[0].count("#"), rule[0].count("."), rule[0].count(" ")))
    for selector, kept in reversed(rules):
        for tag in _select(fragment, selector, by_id):
            tag["style"] = f"{kept};{attribute(tag, 'style')}"


def _select(fragment: Tag, selector: str, by_id: Mapping[str, Tag]) -> list[Tag]:
    # Styler writes a rule for each cell, so searching the tree for each would be quadratic.
    if re.fullmatch(r"#[\w-]+", selector):
        return [by_id[selector[1:]]] if selector[1:] in by_id else []
    try:
        return list(fragment.select(selector))
    except Exception:  # Soup Sieve's errors for selectors that it lacks share no base class.
        return []
