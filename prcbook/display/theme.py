"""One colour-blind-safe palette (Okabe and Ito), in which each outcome always looks the same."""

from typing import Literal

RIGHT = "#0072B2"
WRONG = "#D55E00"
UNCLASSIFIED = "#8A8F98"
CAUTION = "#E69F00"

INK = "#1B222A"
MUTED = "#5C6773"
GRID = "#E6EAEE"

# Lines that are told apart by name, such as classes or models. Dashes keep them apart in grey.
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6B4C9A", "#7F7F2A")
DASHES = ("-", (0, (5, 1.5)), (0, (1.5, 1.2)), (0, (5, 1.2, 1.2, 1.2)))

Tone = Literal["plain", "right", "wrong", "unclassified", "caution"]
COLORS: dict[Tone, str] = {
    "plain": UNCLASSIFIED,
    "right": RIGHT,
    "wrong": WRONG,
    "unclassified": UNCLASSIFIED,
    "caution": CAUTION,
}
# The darkest fill on which inherited text keeps a contrast of 4.5 in light and dark themes.
_DARKEST, _LIGHTEST = 0.46, 0.07


def translucent(tone: Tone, opacity: float) -> str:
    """A CSS colour that lets the page show through, so that it suits any theme."""
    red, green, blue = bytes.fromhex(COLORS[tone][1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def fill(tone: Tone, strength: float) -> str:
    """A cell's background, for a strength from 0 to 1."""
    return translucent(tone, _LIGHTEST + (_DARKEST - _LIGHTEST) * min(max(strength, 0.0), 1.0))
