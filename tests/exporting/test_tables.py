"""The PDF loses no row or column, however large the table."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from prcbook.display.blocks import Cell, Row, Table
from prcbook.display.html import to_html
from prcbook.exporting.export import render
from tests.exporting.documents import (
    first_page_colors,
    notebook,
    poppler_text,
    showing,
    words_outside_the_margins,
)

pytestmark = pytest.mark.usefixtures("poppler")
FIRST = 10_000


def numbered(rows, columns):
    """Every cell differs, and says where it belongs."""
    values = FIRST + np.arange(rows * columns).reshape(rows, columns)
    return pd.DataFrame(values, [f"r{y}" for y in range(rows)], [f"c{x}" for x in range(columns)])


def as_pdf(html):
    return render(notebook(showing(html)), "pdf")


def check_every_cell_is_beside_its_names(pdf, rows, columns):
    seen = Counter()
    for page in poppler_text(pdf, "-layout").split("\f"):
        named = set(re.findall(r"\bc(\d+)\b", page))
        for line in page.splitlines():
            for value in map(int, re.findall(r"\b\d{5}\b", line)):
                y, x = divmod(value - FIRST, columns)
                assert f"r{y}" in line.split()
                assert str(x) in named
                seen[value] += 1
    assert seen == Counter(range(FIRST, FIRST + rows * columns))
    assert words_outside_the_margins(pdf) == []


@pytest.mark.parametrize(("rows", "columns"), [(3, 3), (3, 60), (200, 3), (60, 18), (70, 45)])
def test_a_frame_of_any_shape(rows, columns):
    check_every_cell_is_beside_its_names(as_pdf(numbered(rows, columns).to_html()), rows, columns)


@pytest.mark.parametrize("classes", [30, 100])
def test_a_matrix_of_many_classes(classes):
    frame = numbered(classes, classes)
    table = Table(
        ["True", *(Cell(name, vertical=True) for name in frame.columns)],
        [[Cell(name, header=True), *map(str, row)] for name, row in frame.iterrows()],
        above=["", Cell("Predicted", columns=classes)],
        matrix=True,
    )
    check_every_cell_is_beside_its_names(as_pdf(to_html([table])), classes, classes)


def test_a_multi_index_is_repeated_in_every_part():
    frame = numbered(4, 40)
    frame.index = pd.MultiIndex.from_arrays([["north"] * 2 + ["south"] * 2, frame.index])
    frame.columns = pd.MultiIndex.from_arrays([["old"] * 20 + ["new"] * 20, frame.columns])
    pdf = as_pdf(frame.to_html())
    check_every_cell_is_beside_its_names(pdf, 4, 40)
    parts = re.split(r"[Pp]art \d+ of", poppler_text(pdf, "-layout"))[1:]
    assert len(parts) > 1
    assert all("north" in part and re.search("old|new", part) for part in parts)


@pytest.mark.parametrize("lines", range(4))
def test_no_page_has_a_lone_row(lines):
    pdf = render(notebook("Text\n\n" * lines, showing(numbered(40, 2).to_html())), "pdf")
    counts = [len(re.findall(r"\br\d+", page)) for page in poppler_text(pdf).split("\f")[:-1]]
    assert sum(counts) == 40
    assert min(counts) >= 3


@pytest.mark.parametrize(("columns", "beside"), [(3, True), (12, False)])
def test_blocks_of_a_row_stand_side_by_side_only_if_both_fit(columns, beside):
    left, right = (Table([name] * columns, [["12345"] * columns]) for name in ("left", "right"))
    text = poppler_text(as_pdf(to_html([Row([left, right])])), "-layout")
    assert bool(re.search("left +right", text)) == beside
    assert text.count("12345") == 2 * columns
    assert "Part" not in text


def test_a_styler_keeps_its_colours():
    styled = numbered(3, 3).style.highlight_max(color="#ffcc00").bar("c0", color="#00ccff")
    colors = first_page_colors(as_pdf(styled.to_html()))
    assert colors[255, 204, 0] > 0.001
    assert colors[0, 204, 255] > 0.001


def test_a_cell_taller_than_a_page_is_complete():
    words = [f"w{number}" for number in range(3000)]
    text = poppler_text(as_pdf(f"<table><tr><th>Note<td>{' '.join(words)}</table>"))
    assert re.findall(r"w\d+", text) == words


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td colspan=9>a<tr><td>b<td rowspan=9>c</table>",
        "<table><tr><td>a<td><table><tr><td>b<td>c</table></table>",
        "<table><thead><tr><th>a<th>b<th>c</thead><tbody></tbody></table>",
        "<table><tr></tr><tr><td>a<td rowspan=2>b<tr><td colspan=3>c</table>",
        "<table><caption>a b c</caption></table>",
    ],
)
def test_irregular_tables(html):
    assert set("abc") <= set(poppler_text(as_pdf(html)).replace("Notebook", ""))
