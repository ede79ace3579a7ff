"""CSS colours, and versions of them that stay readable."""

import re
from functools import lru_cache
from typing import NamedTuple

from PIL import ImageColor

_NUMBER = r"\s*(\d*\.?\d+)(%?)\s*"
_RGB = re.compile(rf"rgba?\({_NUMBER}[, ]{_NUMBER}[, ]{_NUMBER}(?:[,/]{_NUMBER})?\)")
_READABLE_CONTRAST = 4.6


class Color(NamedTuple):
    red: int
    green: int
    blue: int
    alpha: float = 1.0

    @property
    def hex(self) -> str:
        opacity = "" if self.alpha >= 1 else f"{round(self.alpha * 255):02x}"
        return f"#{self.red:02x}{self.green:02x}{self.blue:02x}{opacity}"

    @property
    def luminance(self) -> float:
        red, green, blue = (
            part / 3294.6 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4
            for part in self[:3]
        )
        return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)

    def towards(self, other: "Color", share: float) -> "Color":
        red, green, blue = (
            round(mine + (theirs - mine) * share)
            for mine, theirs in zip(self[:3], other[:3], strict=True)
        )
        return Color(red, green, blue)

    def readable_on(self, ground: "Color") -> "Color":
        """The nearest shade that has enough contrast to be text on `ground`."""
        extreme = BLACK if ground.luminance > 0.5 else WHITE
        for step in range(20):
            shade = self.towards(extreme, step / 20)
            darker, lighter = sorted((shade.luminance, ground.luminance))
            if (lighter + 0.05) / (darker + 0.05) >= _READABLE_CONTRAST:
                return shade
        return extreme


BLACK = Color(0, 0, 0)
WHITE = Color(255, 255, 255)


@lru_cache(maxsize=4096)
def parse_color(text: str) -> Color | None:
    """A CSS name, hex code, rgb(), rgba() or hsl() value; None for anything else.

    >>> parse_color("rgba(0, 114, 178, .5)").hex
    '#0072b280'
    """
    text = text.strip().lower()
    if text == "transparent":
        return Color(255, 255, 255, 0.0)
    if match := _RGB.fullmatch(text):
        red, green, blue = (
            min(255, round(float(match[at]) * (2.55 if match[at + 1] else 1))) for at in (1, 3, 5)
        )
        alpha = float(match[7] or 1) / (100 if match[8] else 1)
        return Color(red, green, blue, min(alpha, 1.0))
    try:
        red, green, blue, *opacity = ImageColor.getrgb(text)
    except ValueError:
        return None
    return Color(red, green, blue, opacity[0] / 255 if opacity else 1.0)
