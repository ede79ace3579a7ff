"""What a display is made of. A view is a list of blocks, shown as HTML or as plain text.

Every string in a block is plain text, never markup.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from prcbook.display.theme import Tone

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Align = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Lead:
    """The answer, in a sentence."""

    text: str


@dataclass(frozen=True)
class Text:
    text: str
    muted: bool = False


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    muted: bool = False


@dataclass(frozen=True)
class Note:
    """A boxed remark. `title` says in a word what its colour says."""

    text: str
    tone: Tone = "caution"
    title: str = ""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Card:
    title: str
    value: str
    details: Sequence[str] = ()
    hint: str = ""


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


@dataclass(frozen=True)
class Cell:
    """`detail` is smaller text below, `hint` a tooltip, and `bar` a share drawn as a bar.

    A cell with a `tone` is filled in that colour, as dark as `strength` says.
    """

    text: str = ""
    detail: str = ""
    _: KW_ONLY
    align: Align | None = None
    header: bool = False
    tone: Tone | None = None
    strength: float = 0.2
    muted: bool = False
    code: bool = False
    hint: str = ""
    bar: float | None = None
    columns: int = 1
    rows: int = 1
    vertical: bool = False


@dataclass(frozen=True)
class Table:
    """Rows of cells or strings. `align` has "l", "c" or "r" for each column.

    Without it, the first column is on the left and the others on the right. A `matrix` has two
    rows of headings, which `above` begins, and tight cells.
    """

    head: Sequence[Cell | str]
    body: Sequence[Sequence[Cell | str]]
    _: KW_ONLY
    foot: Sequence[Sequence[Cell | str]] = ()
    above: Sequence[Cell | str] = ()
    caption: str = ""
    align: str = ""
    wide: bool = False
    matrix: bool = False

    def aligned(self, cell: Cell, column: int) -> Align:
        letter = self.align[column : column + 1] or ("r" if column else "l")
        names: dict[str, Align] = {"l": "left", "c": "center", "r": "right"}
        return cell.align or names[letter]


@dataclass(frozen=True)
class Picture:
    """A figure that is drawn only when HTML is asked for. `size` is in inches."""

    draw: Callable[["Axes"], object]
    alt: str
    size: tuple[float, float] = (4.4, 3.3)


@dataclass(frozen=True)
class Row:
    """Blocks side by side, where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Details:
    """More to unfold on a screen. Print and plain text leave it out."""

    summary: str
    blocks: Sequence["Block"]


Block = Lead | Text | Heading | Bullets | Note | Code | Cards | Table | Picture | Row | Details
View = list[Block]


def placed(row: Sequence[Cell | str]) -> list[tuple[int, Cell]]:
    """The cells of a row, each with the column where it starts."""
    cells, column = [], 0
    for given in row:
        cell = Cell(given) if isinstance(given, str) else given
        cells.append((column, cell))
        column += cell.columns
    return cells
