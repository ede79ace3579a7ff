"""Notebooks with explorers, run by a kernel or saved long ago, as HTML and PDF."""

import copy
import io

import nbformat
import pytest
from nbformat import v4
from pypdf import PdfReader

import prcbook as pb
from prcbook.explorers.outputs import MIME_TYPE
from prcbook.exporting.execution import execute_notebook
from prcbook.exporting.export import render
from prcbook.exporting.html.widgets import WIDGET_STATE, WIDGET_VIEW
from tests.explorers.cases import class_columns, multiclass, multilabel, notebook_of
from tests.support import HOSTILE_NAMES, ROOT

CELLS = [
    "import prcbook as pb, ipywidgets\nev = pb.read(pb.datasets.toy_binary())\n"
    "first = ev.explore()\nfirst",
    "inner = ev.explore()\nipywidgets.VBox([ipywidgets.Label('Nested'), inner])",
    "first.policy = pb.Band(0.1, 0.7)\ninner.policy = pb.Threshold(0.29999)",
]


def text_of_pdf(notebook):
    pages = PdfReader(io.BytesIO(render(notebook, "pdf"))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    notebook = v4.new_notebook(cells=[v4.new_code_cell(source) for source in CELLS])
    execute_notebook(notebook, tmp_path_factory.mktemp("run"))
    return notebook


def test_the_pdf_shows_each_explorer_as_it_was_left(executed):
    text = text_of_pdf(executed)
    assert text.count("With a band from 0.10 to 0.70, 37.5% of items are classified") == 1
    assert text.count("is 75% (3/4) and recall is 75% (3/4)") == 1
    assert "0.50" not in text


def test_the_page_opens_each_explorer_as_it_was_left(executed, visit):
    page = visit(executed).page
    lines = page.locator(".pbx-python").all_inner_texts()
    assert lines == ["pb.Band(lower=0.1, upper=0.7)", "pb.Threshold(0.29999)"]
    assert page.locator(".picture:visible").count() == 0
    page.emulate_media(media="print")
    assert [page.locator(f"{one}:visible").count() for one in (".picture", ".pbx-root")] == [2, 0]


def test_an_explorer_in_an_output_widget_is_exported_as_its_model_was_saved(executed):
    notebook = copy.deepcopy(executed)
    leader, picture = notebook.cells[0].outputs
    picture.data["text/html"] = "<p>Before the reload</p>"
    saved = notebook.metadata.widgets[WIDGET_STATE].state
    saved["box"] = {"model_name": "OutputModel", "state": {"outputs": [leader, picture]}}
    notebook.cells[0].outputs = [v4.new_output("display_data", {WIDGET_VIEW: {"model_id": "box"}})]
    assert "With a band from 0.10 to 0.70" in text_of_pdf(notebook)


def test_a_notebook_of_the_first_format_still_comes_alive(visit):
    screen = visit(nbformat.read(ROOT / "tests/samples/explorer-1.ipynb", 4))
    ev = pb.read(pb.datasets.toy_binary())
    assert screen.check(ev) == pb.Band(0.1, 0.7)
    screen.drag_to(0.25, "lower")
    assert screen.check(ev) == pb.Band(0.25, 0.7)
    assert screen.page.locator(".pbx-root").count() == 3


def test_a_newer_format_is_shown_as_its_picture(executed):
    notebook = copy.deepcopy(executed)
    del notebook.cells[1:]
    for output in notebook.cells[0].outputs:
        output.data[MIME_TYPE]["format"] += 1
    with pytest.warns(UserWarning, match="newer prcbook"):
        page = render(notebook, "html").decode()
    assert "With a band from 0.10" in page
    assert "pbx-" not in page


def test_the_picture_of_many_classes_and_of_many_labels():
    text = text_of_pdf(notebook_of(multiclass(500, 20).at(pb.MinScore(dict.fromkeys(range(20))))))
    assert text.count("never") >= 20
    point = multilabel().at(pb.Band(0.2, 0.7))
    text = text_of_pdf(notebook_of(point))
    assert text.count("0.20 to 0.70") == 4
    assert f"{point.metric('f1_macro'):.3f}" in text


def test_names_are_text_in_the_picture():
    truth, scores = class_columns(50, 2)
    names = [HOSTILE_NAMES[0], "a & b \x07"]
    ev = pb.evaluate([names[k] for k in truth], scores, labels=names, pos_label=names[0])
    assert "Truly “<b>bold</b>”" in text_of_pdf(notebook_of(ev))
