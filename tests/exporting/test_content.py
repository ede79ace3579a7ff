"""What a notebook holds reaches both formats."""

import copy

import pytest
from nbformat import v4

from prcbook.exporting.export import render
from prcbook.exporting.html.problems import ExportWarning
from tests.exporting.documents import (
    SVG,
    code,
    encoded,
    notebook,
    page_of,
    pdf_of,
    png,
    printed,
    showing,
    words_of,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

MARKDOWN = """
Plain, **bold**, *slanted*, ~~struck~~ and `code`.

- outer
  - inner

3. third

> quoted

| name | value |
|---|--:|
| cat | 75 |

```python
fenced = True
```

<details><summary>Hint</summary>

Count **first**.

</details>
"""


def test_markdown(kind):
    text = words_of(notebook(MARKDOWN), kind)
    assert "Plain, bold, slanted, struck and code." in text
    for part in ("outer", "inner", "third", "quoted", "cat", "fenced = True", "Count first."):
        assert part in text
    assert not set("*|`~<") & set(text)


def test_a_hint_folds_on_screen():
    details = page_of(notebook(MARKDOWN)).details
    assert details.summary.text == "Hint"
    assert details.strong.text == "first"
    assert not details.has_attr("open")


def test_screen_only_content_is_not_printed():
    nb = notebook('Asked <span class="prcbook-screen-only">answered</span>')
    nb.cells.append(code("", printed("live"), tags=["screen-only"]))
    shown = page_of(nb).select("main .prcbook-screen-only")
    assert [part.text.strip() for part in shown] == ["answered", "live"]
    assert words_of(nb, "pdf") == "Notebook Asked Notebook 1 / 1"


def test_code_is_hidden_unless_asked_for(kind):
    nb = notebook(code("secret = 1", printed("result")))
    assert "result" in words_of(nb, kind)
    assert "secret" not in words_of(nb, kind)
    assert "secret = 1" in words_of(nb, kind, show_code=True)


@pytest.mark.parametrize(
    ("tag", "show_code", "shown"),
    [
        ("hide-cell", True, set()),
        ("remove_cell", True, set()),
        ("hide-input", True, {"result"}),
        ("hide-output", True, {"source"}),
        ("show-input", False, {"source", "result"}),
    ],
)
def test_tags(kind, tag, show_code, shown):
    nb = notebook(code("source", printed("result"), tags=[tag]))
    text = words_of(nb, kind, show_code=show_code)
    assert {word for word in ("source", "result") if word in text} == shown


def test_hidden_content_is_not_in_the_file_at_all():
    nb = notebook(code("password = 1"), code("x", printed("salaries"), tags=["hide-cell"]))
    html = render(nb, "html")
    assert b"password" not in html
    assert b"salaries" not in html


def test_streams_and_errors_look_as_they_did_in_a_terminal(kind):
    trace = ["\x1b[31mKeyError\x1b[0m: 'cat'"]
    error = v4.new_output("error", ename="KeyError", evalue="'cat'", traceback=trace)
    nb = notebook(code("", printed("10%\r"), printed("99%\n"), printed("careful", "stderr"), error))
    text = words_of(nb, kind)
    assert "99% careful KeyError: 'cat'" in text
    assert "10%" not in text


@pytest.mark.parametrize(
    "tex",
    [
        r"$s \ge t_1 * a_2 * b$",
        r"$$\begin{cases} 1 & s \ge t \\ 0 & \text{otherwise} \end{cases}$$",
        r"\begin{align} a &= b \\ &= \begin{pmatrix} 1 & 2 \end{pmatrix} \end{align}",
        r"$\mathbb{1}[x] = 95\%$",
    ],
)
def test_maths_is_drawn(tex):
    [image] = page_of(notebook(tex)).select("img.prcbook-math")
    assert image["src"].startswith("data:image/svg+xml")
    assert image["alt"] == tex.strip("$")
    assert "\\" not in words_of(notebook(tex), "pdf")


def test_a_macro_holds_in_later_cells_of_its_own_notebook_only():
    defined = page_of(notebook(r"$\newcommand{\tp}{\frac{a}{b}}$", r"$\tp$")).select("main img")
    written_out = page_of(notebook(r"$\frac{a}{b}$")).select("main img")
    assert [image["style"] for image in defined] == [image["style"] for image in written_out]
    with pytest.warns(ExportWarning, match="could not be drawn"):
        page_of(notebook(r"$\tp$"))


@pytest.mark.parametrize("tex", [r"\frac{a}{", r"\nosuchcommand x"])
def test_maths_that_cannot_be_drawn_shows_its_source(kind, tex):
    with pytest.warns(ExportWarning, match="could not be drawn"):
        assert tex in words_of(notebook(f"$${tex}$$"), kind)


def test_prices_and_code_are_not_maths(kind):
    assert "From $5 to $6, or $x$." in words_of(notebook("From $5 to $6, or `$x$`."), kind)


def test_images_from_outputs_attachments_and_the_folder(tmp_path):
    (tmp_path / "a b.png").write_bytes(png((30, 10)))
    attached = v4.new_markdown_cell("![x](attachment:x.png)")
    attached.attachments = {"x.png": {"image/png": encoded(png((31, 10)))}}
    nb = notebook("![file](a%20b.png)", attached, showing({"image/png": encoded(png((32, 10)))}))
    sources = [image["src"] for image in page_of(nb, folder=tmp_path).select("main img")]
    assert sources == [f"data:image/png;base64,{encoded(png((n, 10)))}" for n in (30, 31, 32)]
    images = pdf_of(nb, folder=tmp_path).pages[0].images
    assert sorted(image.image.width for image in images) == [30, 31, 32]


def test_a_figure_with_an_svg_form_stays_a_vector():
    [page] = pdf_of(notebook(showing({"image/svg+xml": SVG, "image/png": encoded(png())}))).pages
    assert len(page.images) == 0
    assert "Drawn words" in page.extract_text()


def test_a_huge_svg_gives_way_to_its_png():
    bundle = {"image/svg+xml": SVG + " " * 1_000_000, "image/png": encoded(png())}
    assert page_of(notebook(showing(bundle))).main.img["src"].startswith("data:image/png")


def test_a_damaged_image_costs_only_itself():
    nb = notebook("Before", showing({"image/svg+xml": SVG[:-9]}), showing({"image/svg+xml": SVG}))
    with pytest.warns(ExportWarning, match="left out"):
        text = words_of(nb, "pdf")
    assert "Before [Image: unreadable] Drawn words" in text


def test_a_widget_shows_its_saved_state(kind):
    view = {"application/vnd.jupyter.widget-view+json": {"model_id": "box"}, "text/plain": "VBox()"}
    nb = notebook(showing(view))
    state = {
        "box": {"model_name": "VBoxModel", "state": {"children": ["IPY_MODEL_a", "IPY_MODEL_b"]}},
        "a": {"model_name": "IntSliderModel", "state": {"description": "cut", "value": 3}},
        "b": {"model_name": "OutputModel", "state": {"outputs": [printed("nine")]}},
    }
    nb.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": state}}
    assert "cut: 3 nine" in words_of(nb, kind)


def test_a_finished_progress_bar_is_not_shown():
    view = {"application/vnd.jupyter.widget-view+json": {"model_id": "bar"}, "text/plain": "Bar"}
    nb = notebook(showing(view))
    state = {
        "bar": {"model_name": "HTMLModel", "state": {"value": "100%", "layout": "IPY_MODEL_a"}},
        "a": {"model_name": "LayoutModel", "state": {"visibility": "hidden"}},
    }
    nb.metadata.widgets = {"application/vnd.jupyter.widget-state+json": {"state": state}}
    assert words_of(nb, "html") == "Notebook"


def test_a_widget_without_saved_state_is_named_as_left_out_and_a_progress_bar_dropped():
    view = {"application/vnd.jupyter.widget-view+json": {"model_id": "gone"}}
    texts = [
        "IntSlider(value=3)",
        "  0%|   | 0/9 [00:00<?, ?it/s]",
        "25%| | 1/4 [00:02<00:06, 2.00s/it]",
    ]
    nb = notebook(*(showing({**view, "text/plain": text}) for text in texts))
    with pytest.warns(ExportWarning, match="Save Widget State"):
        assert words_of(nb, "html") == "Notebook [Widget: open the notebook to see it]"


def test_a_chart_that_needs_the_network_is_named_as_left_out(kind):
    chart = '<div id="c"></div><script src="https://charts.invalid/c.js"></script>'
    with pytest.warns(ExportWarning, match="no static form"):
        assert "Interactive output" in words_of(notebook(showing(chart)), kind)


def test_links_survive():
    nb = notebook("[next](02.html#top) [down](#why-not) [bad](javascript:x)", "## Why not?")
    links = [link.get("href") for link in page_of(nb).select("main a")]
    assert links == ["02.html#top", "#Why-not?", None]
    notes = [note.get_object() for note in pdf_of(nb).pages[0]["/Annots"]]
    assert [note["/A"]["/URI"] for note in notes if "/A" in note] == ["02.html#top"]
    assert sum("/Dest" in note for note in notes) == 1


def test_the_same_notebook_gives_the_same_bytes_and_is_not_changed(kind):
    nb = notebook("# T", MARKDOWN, "$x^2$", showing({"image/svg+xml": SVG}))
    before = copy.deepcopy(nb)
    assert render(nb, kind) == render(nb, kind)
    assert nb == before
