"""Users' text stays text, and an export reads nothing beyond the notebook's folder."""

from html import escape

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prcbook._utils.errors import InputError
from prcbook.display import fonts
from prcbook.exporting.export import render
from prcbook.exporting.html.problems import ExportWarning
from tests.exporting.documents import (
    code,
    encoded,
    notebook,
    page_of,
    pdf_of,
    png,
    poppler_text,
    printed,
    showing,
    words_of,
    words_outside_the_margins,
)
from tests.support import HOSTILE_NAMES, need

NAMES = [*HOSTILE_NAMES, "</style></title>", "]#x[ // /* `raw` = - + <label>"]


@pytest.mark.parametrize("name", NAMES)
def test_text_is_literal_wherever_it_appears(kind, name):
    table = f"<table><tr><th>{escape(name)} <tr><td>{escape(name)} </table>"
    cells = showing(f"<h2>{escape(name)}</h2>"), showing(table), code("", printed(name))
    text = words_of(notebook(*cells, subtitle=name), kind, title=name)
    footer = kind == "pdf"
    assert text.count(" ".join(name.split())) == 6 + footer


def test_markdown_cannot_carry_scripts():
    main = page_of(notebook("<script>a()</script><b onclick='a()'>b</b><style>*{}</style>")).main
    assert main.find(["script", "style"]) is None
    assert main.b.attrs == {}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "private.png").write_bytes(png())
    (inside := tmp_path / "notebooks").mkdir()
    (inside / "link.png").symlink_to(tmp_path / "private.png")
    (inside / "notes.txt").write_text("private words")
    return inside


@pytest.mark.parametrize(
    "address",
    ["../private.png", "%2e%2e/private.png", "link.png", "{}", "file://{}", "notes.txt"],
)
def test_only_images_inside_the_folder_are_read(folder, address):
    nb = notebook(f"![x]({address.format(folder.parent / 'private.png')})")
    with pytest.warns(ExportWarning, match="left out"):
        assert page_of(nb, folder=folder).main.img is None
    with pytest.warns(ExportWarning, match="left out"):
        assert len(pdf_of(nb, folder=folder).pages[0].images) == 0


def test_neither_a_drawing_nor_the_notebooks_logo_reaches_outside(folder):
    private = folder.parent / "private.png"
    links = "".join(
        f'<image width="9" height="9" href="{path}"/>' for path in (private, "../private.png")
    )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{links}</svg>'
    nb = notebook(showing({"image/svg+xml": svg}), showing(svg), logo=str(private))
    with pytest.warns(ExportWarning, match="logo"):
        assert b"/Subtype/Image" not in render(nb, "pdf", folder=folder).replace(b" ", b"")


@pytest.mark.parametrize("path", ["notes.txt", "../notes.txt", "{}"])
def test_the_compiler_itself_sees_no_files(folder, path, monkeypatch):
    monkeypatch.chdir(folder)
    (template := folder / "own.typ.j2").write_text(f'#read("{path.format(folder / "notes.txt")}")')
    with pytest.raises(InputError, match="can read no files"):
        render(notebook(), "pdf", folder=folder, template=template)


def test_long_names_wrap(poppler):
    name = "x" * 300
    table = pd.DataFrame({name: [name], "n": [1]}).to_html()
    nb = notebook(f"## {name}", name, f"`{name}`", showing(table), code("", printed(name)))
    pdf = render(nb, "pdf", title="y" * 200)
    assert poppler_text(pdf).count("x") == 6 * 300
    assert words_outside_the_margins(pdf) == []


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["猫と犬", "고양이", "חתול", "قطة"])
def test_other_scripts_are_drawn_with_a_font_that_has_them(poppler, name):
    need(not fonts.find_families(name)[1], "no CJK font is installed")
    pdf = render(notebook(showing(pd.DataFrame({"class": [name]}).to_html())), "pdf")
    assert name in poppler_text(pdf)
    assert (b"Noto" in pdf or b"CJK" in pdf) == bool(fonts.find_families(name)[0])


def test_a_missing_font_is_named(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: iter(()))
    monkeypatch.setattr(fonts, "_search", fonts._search.__wrapped__)
    with pytest.warns(fonts.MissingFontWarning, match=r"猫 \(U\+732B\).*Install Noto Sans CJK"):
        render(notebook("猫"), "pdf")


TAGS = ["table", "tr", "td", "th", "ul", "li", "p", "pre", "h2", "b"]
PIECES = [
    *(f"<{end}{tag}>" for end in ("", "/") for tag in TAGS),
    *("<details>", "<summary>", "<a href='#x'>", "<a href=''>", "<svg>", "<ol start=x>", "<br>"),
    *("<td rowspan=3>", "<th colspan=2>", "<thead>", "<div class='prcbook-row'>", "<hr>", "<sub>"),
    *("<div class='prcbook-cards'>", "<i class='prcbook-vertical'>", "<img width=0>", "<div>"),
    *("<p style='font-size:0;width:0;border:solid'>", "<i style='background:red'>", "<caption>"),
    f"<img src='data:image/png;base64,{encoded(png())}' style='width:1e9px'>",
    *("word", " ", "\n\n", "# ", "- ", "$", "$$", "\\", "[", "]", "(", "`", '"', "|", "\x00", "."),
]  # fmt: skip


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), min_size=4))
def test_any_markup_gives_a_pdf(sources):
    assert render(notebook(*sources, *map(showing, sources)), "pdf").startswith(b"%PDF")
