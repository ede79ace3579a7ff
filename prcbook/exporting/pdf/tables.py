"""An HTML table as Typst tables that together hold every row and column."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from bs4 import Tag

from prcbook.exporting.html.soup import classes
from prcbook.exporting.pdf import fitting
from prcbook.exporting.pdf.fitting import Fit, Part
from prcbook.exporting.pdf.grid import Cell, Grid, read_grid
from prcbook.exporting.pdf.pagination import TURN_PAGE
from prcbook.exporting.pdf.source import call, literal
from prcbook.exporting.pdf.styles import Frame, background, borders, inherit, stroke, style_of

Content = Callable[[Tag, Frame], str]
# A row this tall, in points, may run over to the next page; a shorter one moves there whole.
_TALL_ROW = 110.0
_BOUND_ROWS = 3
_VERTICAL = {"top": "top", "middle": "horizon", "bottom": "bottom"}


def convert_table(table: Tag, frame: Frame, content: Content) -> list[str]:
    """The table's blocks. `content` converts what a cell or the caption holds."""
    align = "right" if _holds_data(table) else None
    start = replace(frame, scale=1.0, pixels=12.6, align=align, nested=True)
    grid = read_grid(table, start)
    blocks = []
    if isinstance(caption := table.find("caption", recursive=False), Tag):
        inner = inherit(replace(start, align=None), style_of(caption))
        blocks.append(call("table-caption", content(caption, inner)))
    if not grid.cells:
        return blocks
    stretch = style_of(table).get("width") == "100%"
    fit = fitting.fit(grid, frame.width, can_turn=not frame.nested, stretch=stretch)
    for number, part in enumerate(fit.parts, 1):
        if len(fit.parts) > 1:
            note = f"Columns continue: part {number} of {len(fit.parts)}"
            note = note if number > 1 else f"Part 1 of {len(fit.parts)}"
            blocks.append(call("table-part", f"#{literal(note)}"))
        blocks.append(_part(grid, fit, part, content))
    return [TURN_PAGE, *blocks, "]"] if fit.turned else blocks


def _holds_data(table: Tag) -> bool:
    """Whether pandas wrote the table, which Jupyter then aligns to the right."""
    return "dataframe" in classes(table) or str(table.get("id", "")).startswith("T_")


def _part(grid: Grid, fit: Fit, part: Part, content: Content) -> str:
    dense = fit.padding < 0.5
    leading = (0.7 if grid.rows > 40 else 1.0) if dense else 1.1
    slots: list[list[str | None]] = [["[]"] * len(part.columns) for _ in range(grid.rows)]
    heights = [0.0] * grid.rows
    placed = []
    for cell in grid.cells:
        first = bisect_left(part.columns, cell.column)
        end = bisect_left(part.columns, cell.column + cell.columns)
        if first == end:
            continue
        width = max(sum(part.widths[first:end]) - 2 * fit.padding * fit.size, fit.size)
        height = (cell.extent.height(width / fit.size) + leading - 0.5) * fit.size
        for y in range(cell.row, cell.row + cell.rows):
            slots[y][first:end] = [None] * (end - first)
            heights[y] = max(heights[y], height / cell.rows)
        frame = replace(cell.frame, width=width, size=fit.size, align=None)
        body = content(cell.tag, frame) if cell.tag.contents else ""
        placed.append((cell, first, end - first, body))
    for cell, first, columns, body in placed:
        # One unbreakable cell makes its row so, and what runs off the page is then lost.
        breakable = cell.rows > 1 or heights[cell.row] > _TALL_ROW
        slots[cell.row][first] = _cell(cell, body, columns, breakable, grid)
    page = fitting.TURNED_HEIGHT if fit.turned else fitting.PAGE_HEIGHT
    whole = sum(heights) < page * (0.8 if grid.is_matrix and not fit.turned else 0.33)
    # Percentages keep the table inside the margins of a template that widens them.
    widths = "".join(f"{100 * width / fit.room:.3f}%, " for width in part.widths)
    if not whole:
        _bind_the_ends(slots, heights, grid)
        widths += "0pt"
    rows = [", ".join(filter(None, row)) for row in slots]
    if grid.header:
        repeat = "true" if sum(heights[: grid.header]) < page / 2 else "false"
        header = ", ".join(filter(None, rows[: grid.header]))
        rows[: grid.header] = [f"table.header(repeat: {repeat}, {header})"]
    inset = f"(x: {fit.padding * fit.size:.2f}pt, y: {leading / 2 * fit.size:.2f}pt)"
    return (
        f"#data-table(columns: ({widths}), size: {fit.size}pt, header: {grid.header}, "
        f"footer: {grid.footer or 'none'}, inset: {inset}, "
        f"whole: {str(whole).lower()}, {', '.join(filter(None, rows))})"
    )


def _bind_the_ends(slots: list[list[str | None]], heights: list[float], grid: Grid) -> None:
    """Add a column of no width whose cells keep the first rows on one page, and the last."""
    for row in slots:
        row.append("[]")
    if grid.rows - grid.header >= 2 * _BOUND_ROWS and all(cell.rows == 1 for cell in grid.cells):
        for start in (grid.header, grid.rows - _BOUND_ROWS):
            if max(heights[start : start + _BOUND_ROWS]) < _TALL_ROW / 2:
                for row in slots[start : start + _BOUND_ROWS]:
                    row[-1] = None
                slots[start][-1] = f"table.cell(rowspan: {_BOUND_ROWS})[]"
    for row, height in zip(slots, heights, strict=True):
        if height > _TALL_ROW:
            row[:] = ["table.cell(breakable: true)[]" if slot == "[]" else slot for slot in row]


def _cell(cell: Cell, body: str, columns: int, breakable: bool, grid: Grid) -> str:
    vertical = _VERTICAL.get(cell.style.get("vertical-align", ""))
    if cell.rows > 1 and cell.row >= grid.header and not grid.is_matrix:
        vertical = "top"
    arguments = {
        "colspan": columns if columns > 1 else None,
        "rowspan": cell.rows if cell.rows > 1 else None,
        "breakable": "true" if breakable else None,
        "align": " + ".join(filter(None, (cell.frame.align, vertical))),
        "fill": background(cell.style),
        "stroke": stroke(borders(cell.style)),
    }
    given = ", ".join(f"{name}: {value}" for name, value in arguments.items() if value)
    return f"table.cell({given})[{body}]" if given else f"[{body}]"
