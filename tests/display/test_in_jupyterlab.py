"""Displays in real JupyterLab: trusted and not, light and dark."""

import os

import nbformat
import pytest

import prcbook as pb
from tests import subjects
from tests.explorers.lab import jupyterlab
from tests.exporting.documents import lightness

# Composites every ancestor's background and opacity, as the eye sees them.
LOWEST_CONTRAST = """() => {
  const parse = color => { const [r, g, b, a = 1] = color.match(/[\\d.]+/g).map(Number); return [r, g, b, a] }
  const over = (top, ground, a) => ground.map((c, i) => top[i] * a + c * (1 - a))
  const light = rgb => rgb.map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05)
  let lowest = Infinity
  for (const element of document.querySelectorAll(".jp-OutputArea .prcbook *")) {
    if (![...element.childNodes].some(node => node.nodeType === 3 && node.data.trim())) continue
    const styles = []
    for (let at = element; at; at = at.parentElement) styles.unshift(getComputedStyle(at))
    const ground = styles.map(s => parse(s.backgroundColor)).reduce((g, c) => over(c, g, c[3]), [255, 255, 255])
    const ink = parse(styles.at(-1).color)
    const seen = light(over(ink, ground, styles.reduce((a, s) => a * s.opacity, ink[3])))
    lowest = Math.min(lowest, Math.max(seen / light(ground), light(ground) / seen))
  }
  return lowest
}"""  # noqa: E501


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="module")
def outputs():
    point = subjects.binary().choose_band(precision=0.9, npv=0.9)
    shown = [point, point.metrics(), point.check("recall>0.99", "recall>0.1")]
    shown += [subjects.hostile().confusion(), subjects.many_classes(100, 1500).confusion()]
    shown += [pb.read(pb.datasets.toy_multiclass()).confusion("row")]
    return [{"text/html": one._repr_html_(), "text/plain": ""} for one in shown]


@pytest.mark.parametrize("trusted", [False, True])
def test_legible_in_both_themes(lab, browser, outputs, trusted):
    name = f"trusted-{trusted}.ipynb"
    lab.write(name, [f"display({data!r}, raw=True)" if trusted else "" for data in outputs])
    stored = nbformat.read(lab.folder / name, 4)
    for cell, data in zip(stored.cells, [] if trusted else outputs, strict=False):
        cell.outputs = [nbformat.v4.new_output("display_data", data)]
    for cell in stored.cells:
        cell.metadata["jupyter"] = {"source_hidden": True}
    nbformat.write(stored, lab.folder / name)
    notebook = lab.open(browser, name, viewport={"width": 1250, "height": 3000})
    page = notebook.page
    if trusted:
        notebook.command("notebook:run-all-cells")
    page.wait_for_function(f"document.querySelectorAll('.prcbook').length === {len(outputs)}")
    page.wait_for_function("document.querySelector('.prcbook img').naturalWidth > 0")
    for theme in ("Dark", "Light"):
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {theme}']", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        assert 4.5 <= page.evaluate(LOWEST_CONTRAST) < 21
        chart = page.locator(".prcbook img").first.screenshot()
        assert (lightness(chart) < 40) == (theme == "Dark")
        if folder := os.environ.get("PRCBOOK_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/lab-{trusted}-{theme}.png")
    cell = page.locator("td", has_text="TP").first
    assert "0, 114, 178" in cell.evaluate("cell => getComputedStyle(cell).backgroundColor")
    assert "$5 and $6" in notebook.output(3).inner_text()
    assert page.evaluate("window.pwned") is None
    page.context.close()
