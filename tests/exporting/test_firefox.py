"""A report in Firefox."""

import shutil

import pytest

import prcbook as pb
from tests import subjects
from tests.exporting.documents import lightness
from tests.exporting.firefox import firefox, wait_until
from tests.support import need

HANDLE = ".pbx-handle[data-end=upper]"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    need(program, "Firefox is not on PATH")
    report = tmp_path_factory.mktemp("report") / "report.html"
    pb.report(subjects.binary(), report)
    with firefox(program, tmp_path_factory.mktemp("profile")) as tab:
        tab.open(report, width=390)
        wait_until(lambda: tab.evaluate(f"!!document.querySelector('{HANDLE}')"))
        yield tab


def test_the_explorer_follows_a_drag_with_pythons_figures(tab):
    def shown(selector):
        return tab.evaluate(f"document.querySelector('{selector}').textContent")

    tab.drag(HANDLE, by=50)
    wait_until(lambda: shown(".pbx-python") != "pb.Threshold(0.5)")
    cut = float(shown(".pbx-python").removeprefix("pb.Threshold(").removesuffix(")"))
    assert cut > 0.5
    counts = subjects.binary().at(pb.Threshold(cut))._decisions.confusion.table
    cells = "[...document.querySelectorAll('.pbx-matrix td:not([hidden]) .pbx-count')]"
    assert tab.evaluate(f"{cells}.map(cell => +cell.textContent)") == list(counts[:, :2].flat)
    assert tab.errors == []


def test_charts_follow_the_theme(tab):
    for theme, is_dark in (("dark", True), ("light", False)):
        tab.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        wait_until(lambda dark=is_dark: (lightness(tab.screenshot(".prcbook img")) < 40) == dark)


def test_a_wide_table_scrolls_under_its_row_names(tab):
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    box = "[...document.querySelectorAll('.prcbook > div')].find(d => d.scrollWidth > 450)"
    left = f"{box}.querySelector('tbody tr > *').getBoundingClientRect().left"
    before = tab.evaluate(left)
    assert tab.evaluate(f"{box}.scrollLeft = 90, {box}.scrollLeft") == 90
    assert tab.evaluate(left) == pytest.approx(before, abs=1)
