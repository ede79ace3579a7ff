"""The exported page in Chromium."""

import io

import pandas as pd
import pytest
from PIL import Image

from prcbook.exporting.export import render
from tests import subjects
from tests.exporting.documents import (
    code,
    first_page_colors,
    lightness,
    notebook,
    printed,
    showing,
)
from tests.support import HOSTILE_NAMES

ELSEWHERE = "https://elsewhere.invalid"


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a notebook's page. Requests are recorded in `page.asked`, and none is sent."""
    contexts = []

    def visit(nb, options=None, **context):
        (file := tmp_path / "page.html").write_bytes(render(nb, "html", **options or {}))
        contexts.append(browser.new_context(**context))
        page = contexts[-1].new_page()
        page.asked = []
        page.route("http*://**", lambda route: (page.asked.append(route.request), route.abort()))
        page.goto(file.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_no_request_leaves_the_page(visit):
    output = f"""<p style="background:url({ELSEWHERE}/a)">Shown</p>
        <link rel="stylesheet" href="{ELSEWHERE}/b"><style>@import "{ELSEWHERE}/c";</style>
        <iframe src="{ELSEWHERE}/d"></iframe><script src="{ELSEWHERE}/e"></script>
        <meta http-equiv="refresh" content="0;url={ELSEWHERE}/f">
        <script>window.fetched = fetch("{ELSEWHERE}/g").catch(() => "refused")</script>"""
    page = visit(notebook(f"$x^2$ ![a]({ELSEWHERE}/a.png)", showing(output)))
    assert page.evaluate("window.fetched") == "refused"
    assert page.asked == []
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]


def test_a_title_cannot_run_a_script(visit):
    title = " ".join(HOSTILE_NAMES)
    page = visit(notebook(), {"title": f"</style></title>{HOSTILE_NAMES[1]} {title}"})
    assert page.evaluate("window.pwned") is None
    assert title in page.locator("h1").text_content()


def test_a_phone_scrolls_the_table_and_not_the_page(visit):
    wide = pd.DataFrame([range(40)]).to_html()
    nb = notebook("# " + "x" * 99, "## " + "y" * 99, "## Two", "z" * 200, showing(wide))
    nb.cells.append(code("w" * 300, printed("v" * 300), tags=["show-input"]))
    page = visit(nb, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("ours", [True, False])
def test_a_wide_table_keeps_its_row_names_and_shows_that_there_is_more(visit, ours):
    index = pd.MultiIndex.from_product([["europe", "asia"], ["new", "old"]])
    html = pd.DataFrame([range(40)] * 4, index=index).to_html()
    if ours:
        html = subjects.many_classes(12, 600).confusion()._repr_html_()
    page = visit(notebook(showing(html)), viewport={"width": 390, "height": 900})
    box = page.locator("div:has(> table)").first

    def places():
        return [round(name.bounding_box()["x"]) for name in box.locator("tbody th").all()]

    def has_shadow():
        picture = Image.open(io.BytesIO(box.screenshot())).convert("L")
        return picture.getpixel((picture.width - 2, 2)) < 220

    assert has_shadow()
    before = places()
    assert box.evaluate("box => { box.scrollLeft = 9999; return box.scrollLeft }") > 100
    assert places() == before
    assert not has_shadow()


def test_charts_follow_the_theme_and_paper_stays_light(visit, poppler):
    nb = notebook(showing(subjects.binary()._repr_html_()))
    page = visit(nb, color_scheme="dark")
    chart = page.locator(".prcbook img").first
    assert lightness(chart.screenshot()) < 40
    assert first_page_colors(page.pdf()).get((20, 20, 20), 0) < 0.01
    assert first_page_colors(render(nb, "pdf")).get((20, 20, 20), 0) < 0.01
    page.click("button.theme")
    assert lightness(chart.screenshot()) == 255


def test_the_theme_follows_the_system_and_the_button(visit):
    page = visit(notebook("Text"), color_scheme="dark")
    ground = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(ground) == "rgb(20, 24, 30)"
    page.click("button.theme")
    assert page.evaluate(ground) == "rgb(255, 255, 255)"


def test_hints_and_contents_work_without_javascript(visit):
    hint = "<details><summary>Hint</summary>\n\nCount first.\n\n</details>"
    page = visit(notebook("## One", hint, "## Two & more"), java_script_enabled=False)
    assert not page.get_by_text("Count first.").is_visible()
    page.get_by_text("Hint").click()
    assert page.get_by_text("Count first.").is_visible()
    page.click("nav li:last-child a")
    assert page.locator(":target").text_content() == "Two & more"
