"""An HTML table as a grid of measured cells."""

from dataclasses import dataclass, replace

from bs4 import Tag

from prcbook.exporting.html.soup import attribute, classes
from prcbook.exporting.pdf.measure import Extent, measure, visible_children
from prcbook.exporting.pdf.styles import Frame, Style, inherit, style_of

_WIDEST_SPAN = 1000


@dataclass(frozen=True)
class Cell:
    tag: Tag
    row: int
    column: int
    rows: int
    columns: int
    style: Style
    frame: Frame
    extent: Extent


@dataclass(frozen=True)
class Grid:
    """`header` counts the rows that repeat on each page, `stub` the columns that name a row.

    `footer` is the first row of totals.
    """

    cells: list[Cell]
    rows: int
    columns: int
    header: int
    footer: int | None
    stub: int
    is_matrix: bool


def read_grid(table: Tag, frame: Frame) -> Grid:
    cells: list[Cell] = []
    taken: set[tuple[int, int]] = set()
    top = header = 0
    footer = None
    for section, rows in _sections(table):
        outer = inherit(frame, style_of(section)) if section is not table else frame
        for offset, row in enumerate(rows):
            cells += _read_row(row, top + offset, len(rows) - offset, taken, outer)
        if section.name == "thead" and not top:
            header = len(rows)
        elif section.name == "tfoot":
            footer = footer or top
        top += len(rows)
    data_rows = {cell.row for cell in cells if cell.tag.name == "td"}
    if not header and data_rows and min(data_rows) > 0:
        header = min(data_rows)
        if any(cell.row < header < cell.row + cell.rows for cell in cells):
            header = 0
    columns = max((cell.column + cell.columns for cell in cells), default=0)
    body = (cell.column for cell in cells if cell.row >= header and _is_data(cell))
    around = (table, *table.parents)
    is_matrix = any("prcbook-matrix" in classes(tag) for tag in around)
    return Grid(cells, top, columns, header, footer, min(body, default=0), is_matrix)


def _is_data(cell: Cell) -> bool:
    return cell.tag.name == "td" and cell.extent.most > 0


def _sections(table: Tag) -> list[tuple[Tag, list[Tag]]]:
    head, body, foot = (visible_children(table, name) for name in ("thead", "tbody", "tfoot"))
    return [(part, visible_children(part, "tr")) for part in (*head, table, *body, *foot)]


def _read_row(
    row: Tag, y: int, rows_left: int, taken: set[tuple[int, int]], frame: Frame
) -> list[Cell]:
    row_style = style_of(row)
    frame = inherit(frame, row_style)
    passed_on = {k: v for k, v in row_style.items() if k.startswith("background")}
    cells, x = [], 0
    for tag in visible_children(row, "td", "th"):
        while (y, x) in taken:
            x += 1
        across = _span(tag, "colspan", _WIDEST_SPAN)
        across = next((step for step in range(across) if (y, x + step) in taken), across)
        down = _span(tag, "rowspan", rows_left)
        if down > 1:
            taken.update((y + j, x + i) for j in range(1, down) for i in range(across))
        style = {**passed_on, **style_of(tag)} if passed_on else style_of(tag)
        inner = inherit(frame, style)
        if across > 1 and tag.name == "th" and "text-align" not in style and frame.align == "right":
            inner = replace(inner, align="center")
        if inner.white_space == "nowrap":
            inner = replace(inner, white_space="normal")
        cells.append(Cell(tag, y, x, down, across, style, inner, measure(tag, inner)))
        x += across
    return cells


def _span(tag: Tag, name: str, most: int) -> int:
    value = attribute(tag, name).strip()[:6]
    return min(max(int(value), 1), most) if value.isdecimal() else 1
