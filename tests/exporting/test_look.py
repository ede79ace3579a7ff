"""The title block, the contents, the pages and users' own templates."""

import re

import pytest

from prcbook._utils.errors import InputError
from prcbook.exporting.export import render
from prcbook.exporting.exporters import HtmlExporter
from tests.exporting.documents import (
    SVG,
    code,
    first_page_colors,
    notebook,
    page_of,
    pdf_of,
    png,
    printed,
    showing,
    words_of,
)
from tests.support import ROOT


def test_the_first_heading_becomes_the_title():
    nb = notebook("# Spam filter\n\nText")
    page = page_of(nb)
    assert [page.title.text, *(h.text for h in page.find_all("h1"))] == ["Spam filter"] * 2
    assert pdf_of(nb).metadata.title == "Spam filter"


def test_the_callers_title_beats_the_notebooks(kind):
    nb = notebook("# Heading", title="Stored", subtitle="Below")
    assert words_of(nb, kind).startswith("Stored Below")
    assert words_of(nb, kind, title="Given").startswith("Given Below")


def test_contents_and_page_numbers():
    nb = notebook("# T", "## One", code(tags=["page-break"]), "## Two", "### Part", "## One")
    page = page_of(nb)
    targets = [page.find(id=link["href"][1:]) for link in page.select("nav a")]
    assert targets == page.select("main h2, main h3")
    pdf = pdf_of(nb)
    first, second = (" ".join(p.extract_text().replace(".", " ").split()) for p in pdf.pages)
    assert "One 1 Two 2 Part 2 One 2" in first.replace("\u2060", "")
    assert first.endswith("1 / 2")
    assert second.endswith("2 / 2")
    assert pdf.outline[0].title == "One"


def test_a_tag_moves_the_contents():
    nb = notebook("## One", code("", printed("Summary"), tags=["contents"]), "## Two")
    text = words_of(nb, "pdf").replace(" ", "")
    assert text.count("CONTENTS") == 1
    assert text.index("Summary") < text.index("CONTENTS")


@pytest.mark.parametrize("lines", range(24, 34, 2))
def test_a_heading_and_its_sentence_stay_with_their_figure(lines):
    figure = showing({"image/svg+xml": SVG.replace('height="80"', 'height="200"')})
    nb = notebook("Filler\n\n" * lines, "## Evidence\n\nAs shown below.", figure)
    [text] = [text for page in pdf_of(nb).pages if "Evidence" in (text := page.extract_text())]
    assert "Drawn words" in text


def test_letter_paper():
    assert pdf_of(notebook(paper="letter")).pages[0].mediabox[2:] == [612, 792]


def test_logo(tmp_path):
    (logo := tmp_path / "logo.png").write_bytes(png())
    assert page_of(notebook(), logo=logo).select_one("img.logo")["src"].startswith("data:image/png")
    assert len(pdf_of(notebook(), logo=logo).pages[0].images) == 1


def test_color(poppler):
    assert b"--brand: #800000" in render(notebook(), "html", color="maroon")
    assert (128, 0, 0) in first_page_colors(render(notebook("## Head"), "pdf", color="maroon"))


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("color", "red;}</style>"),
        ("logo", "absent.png"),
        ("logo", __file__),
        ("template", "absent"),
    ],
)
def test_a_bad_option_is_named(kind, option, value):
    with pytest.raises(InputError, match=f"`{option}=`"):
        render(notebook(), kind, **{option: value})


def test_a_folder_extends_both_templates(tmp_path, kind):
    for name, ending in (("html", "html"), ("pdf", "typ")):
        (tmp_path / f"index.{ending}.j2").write_text(
            f'{{% extends "prcbook_{name}/index.{ending}.j2" %}}'
            "{% block title_block %}{{ super() }} Confidential{% endblock %}"
        )
    assert words_of(notebook("# T\n\nBody"), kind, template=tmp_path).startswith(
        "T Confidential Body"
    )


def test_the_templates_in_the_manual(tmp_path, kind):
    manual = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
    for template, name in re.findall(r"```jinja\n(\{# house/(\S+) .*?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(template)
    assert "Internal use only" in words_of(notebook("Body"), kind, template=tmp_path)


def test_nbconverts_template_file_may_be_named_index(tmp_path):
    (file := tmp_path / "index.html.j2").write_text("Mine")
    page, _ = HtmlExporter(template_file=str(file)).from_notebook_node(notebook())
    assert page == "Mine"


def test_a_pdf_template_can_redefine_a_function(tmp_path):
    (file := tmp_path / "own.typ.j2").write_text(
        '{% extends "prcbook_pdf/index.typ.j2" %}'
        "{% block style %}#let quotation(body) = [Quote: #body]{% endblock %}"
    )
    assert "Quote: said" in words_of(notebook("> said"), "pdf", template=file)


def test_a_broken_template_is_reported_with_its_line(tmp_path):
    (file := tmp_path / "own.html.j2").write_text("\n{% block %}")
    with pytest.raises(InputError, match="line 2"):
        render(notebook(), "html", template=file)


def test_no_template_is_picked_up_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "prcbook_html").mkdir()
    (tmp_path / "prcbook_html" / "index.html.j2").write_text("planted")
    monkeypatch.chdir(tmp_path)
    assert b"planted" not in render(notebook(), "html")
