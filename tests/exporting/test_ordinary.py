"""Everyday Markdown, maths and outputs come out as in JupyterLab, or are named as left out.

Open ordinary.ipynb in JupyterLab to compare it with its exports by eye.
"""

import base64
import warnings
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from prcbook.exporting.export import render
from prcbook.exporting.html.markdown import markdown_to_html
from prcbook.exporting.html.mathml import to_mathml
from prcbook.exporting.html.maths import formula
from prcbook.exporting.html.problems import ExportWarning
from tests.exporting.documents import notebook, poppler_text, showing, words_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
ORDINARY = Path(__file__).with_name("ordinary.ipynb")


@pytest.fixture(scope="module")
def exported():
    documents = {}
    for kind in ("html", "pdf"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            content = render(nbformat.read(ORDINARY, 4), kind)
        documents[kind] = content, [w for w in caught if w.category is ExportWarning]
    return documents


@pytest.fixture(scope="module")
def page(exported):
    return BeautifulSoup(exported["html"][0], "html.parser").main


@pytest.fixture
def words(exported, page, kind, poppler):
    return " ".join((page.text if kind == "html" else poppler_text(exported["pdf"][0])).split())


def rows_of(table):
    return [
        [cell.img["alt"] if cell.img else cell.text for cell in row.select("th, td")]
        for row in table.select("tr")
    ]


def drawn(tex, macros=None):
    return formula(tex, {} if macros is None else macros, display=True)["src"]


def test_a_formula_may_touch_a_digit(page):
    assert [image["alt"] for image in page.p.select("img")] == [r"\pm", r"\times", r"2\times", "n="]
    assert page.p.text == "Within 2 points on a 33 grid, or 4 with 50. It costs $5, or $6."


@pytest.mark.parametrize("text", ["$5-$6", "US$5 or US$6", "$5/$10 and $20", "$ 5 to $6"])
def test_prices_stay_text(text):
    assert markdown_to_html(text, {}).text.strip() == text


def test_tildes_and_bare_addresses(page):
    assert [struck.text for struck in page.select("del")] == ["struck", "struck once"]
    assert page.select_one("a[href='http://www.example.org']").text == "www.example.org"


def test_uneven_rows_are_filled_or_cut(page):
    uneven, listed, quoted, _ = map(rows_of, page.select("table"))
    assert uneven == [
        ["model", "recall", "note"],
        ["short", "0.81", ""],
        ["long", "0.92", "kept"],
        ["a|b", "P(y|x)", "F_1"],
        ["no pipes at its ends", "0.5", ""],
    ]
    assert (listed, quoted) == ([["a", "b"], ["1", ""]], [["quoted", "table"], ["2", ""]])


def test_a_table_may_follow_text_and_ends_at_the_next_block():
    fragment = markdown_to_html("Text\na | b\n--|--\n1 | 2\n## Next\n\nx | y\n---", {})
    assert [tag.name for tag in fragment.find_all(recursive=False)] == ["p", "table", "h2", "h2"]


def test_a_dataframe_has_its_formulas_drawn_and_its_prices_kept(page):
    assert rows_of(page.select_one(".dataframe")) == [
        ["", "F_1", "cost ($) or gain ($)"],
        [r"\alpha", "0.8", "$5-$6"],
        ["b", "0.9", "$$$"],
    ]


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"a \not= b", r"a \neq b"),
        (r"\begin{aligned} a \\[2pt] b \end{aligned}", r"\begin{aligned} a \\ b \end{aligned}"),
        (r"\DeclareMathOperator*{\am}{arg\,max} \am_t", r"\operatorname*{arg\,max}_t"),
        (r"\mathop{\mathrm{arg\,max}}\limits_t", r"\operatorname*{arg\,max}_t"),
        (r"\begin{bmatrix} a \\ b \end{bmatrix}^T", r"{\begin{bmatrix} a \\ b \end{bmatrix}}^T"),
        (r"\text{if $x$ holds}", r"{\text{if }{x}\text{ holds}}"),
        (r"\newcommand{\f}[2][1]{#1^#2} \f{x} \f[2]{y}", "1^x 2^y"),
        (r"\sqrt23 % a comment", r"\sqrt{2}3"),
    ],
)
def test_two_spellings_give_one_picture(tex, same):
    assert drawn(tex) == drawn(same)


@pytest.mark.parametrize(
    ("tex", "symbols"),
    [
        (r"\operatorname*{arg\,max}_t", "argmaxt"),
        (r"\text{p<0.05, R\&D, {a} 5\%}", "p<0.05, R&D, a 5%"),
        (r"|x||y|", "|x||y|"),
        (r"a := 1", "a\N{COLON EQUALS}1"),
        (r"\mathbf{X}", "\N{MATHEMATICAL BOLD CAPITAL X}"),
    ],
)
def test_a_formula_has_exactly_its_symbols(tex, symbols):
    assert "".join(to_mathml(tex, display=True).itertext()).replace("\xa0", " ") == symbols


def test_only_a_displayed_starred_operator_has_its_limit_below():
    def is_below(tex, display):
        return to_mathml(tex, display=display).find(".//munder") is not None

    assert is_below(r"\operatorname*{argmax}_t", True)
    assert not is_below(r"\operatorname*{argmax}_t", False)
    assert not is_below(r"\operatorname{argmax}_t", True)


def test_an_array_has_each_of_its_lines():
    def lines(tex):
        svg = base64.b64decode(drawn(tex).partition(",")[2])
        return svg.count(b"<rect") + svg.count(b"<line")

    assert lines(r"\begin{array}{cc} 1 & 2 \\ 3 & 4 \end{array}") == 0
    assert lines(r"\begin{array}{|c|c} \hline 1 & 2 \\ \hline 3 & 4 \\ \hline \end{array}") == 5


@pytest.mark.parametrize(
    "tex",
    [r"a \hline b", r"\begin{tabular}{c} a \end{tabular}", r"\def\a{\a\a} \a", "a}", r"a \not"],
)
def test_doubtful_maths_is_never_a_picture(tex):
    with pytest.warns(ExportWarning, match="could not be drawn"):
        assert formula(tex, {}, display=True).name == "code"


def test_a_tall_formula_pushes_the_next_line_down(poppler):
    def gap(tex):
        pdf = render(notebook(f"Above ${tex}$<br>Below"), "pdf")
        found = BeautifulSoup(poppler_text(pdf, "-bbox"), "html.parser")
        tops = {word.text: float(word["ymin"]) for word in found.find_all("word")}
        return tops["Below"] - tops["Above"]

    assert gap("x_i") == pytest.approx(gap("x"), abs=0.5)
    assert gap(r"\begin{bmatrix} a \\ b \\ c \\ d \end{bmatrix}") > gap("x") + 10


def test_widgets_keep_titles_and_dates_and_hidden_ones_stay_hidden(words):
    assert "Period From: 2025-01-31 Filters Ages: 2 to 8 Region: none At: 09:05" in words
    assert "Hidden" not in words


def test_each_thing_that_cannot_be_drawn_has_a_warning_and_a_stand_in(exported, kind, words):
    assert len(exported[kind][1]) == 5
    last = words.partition("From: 2025")[2]
    for stand_in in (r"\begin{CD}", "[Diagram, shown as its source]", "[PDF output"):
        assert stand_in in last
    assert last.count("[Interactive output") == 2


@pytest.mark.parametrize(
    "output",
    [
        '<h4>Sales</h4><div id="c"></div><script>require(["plotly"], draw)</script>',
        '<div id="c"></div><script type="module">import d from "https://d.invalid/d"</script>',
        {"application/javascript": "element.append(chart)", "text/plain": "<Javascript>"},
    ],
)
def test_other_charts_that_cannot_run_are_named(output):
    with pytest.warns(ExportWarning, match="no static form"):
        assert "[Interactive output" in words_of(notebook(showing(output)), "html")
