"""Explorers in a real JupyterLab, driven by Chromium."""

import json
import math
import shutil

import nbformat
import pytest
from playwright.sync_api import expect

import prcbook as pb
from tests.explorers.lab import PATIENCE, jupyterlab
from tests.explorers.screen import Screen

CELLS = [
    """import ipywidgets, math, time
import prcbook as pb
ev = pb.read(pb.datasets.payments())
root = pb.Metric("root", lambda c: math.sqrt(c.tp))
explorer, seen = ev.explore(metrics=root), []
explorer.observe(lambda change: seen.append(change["new"]), "policy")
explorer""",
    """other = pb.evaluate(["$a$", "b", "c"], [[5, 1, 1], [1, 4, 1], [3, 1, 2]]).explore()
ipywidgets.VBox([ipywidgets.Label("Nested"), other])""",
]
ROOT = pb.Metric("root", lambda c: math.sqrt(c.tp))


def shows(locator, text):
    expect(locator).to_contain_text(text, timeout=PATIENCE)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as server:
        yield server


def test_a_session_from_the_first_drag_to_the_export(lab, browser, visit):
    """One test, since starting JupyterLab and a kernel takes longer than all its steps."""
    lab.write("review.ipynb", CELLS)
    notebook = lab.open(browser, "review.ipynb", viewport={"width": 1250, "height": 2400})
    notebook.command("notebook:run-all-cells")
    screen, other = (Screen(notebook.output(cell).locator(".pbx-root")) for cell in (0, 1))
    other.handle().wait_for()
    ev = pb.read(pb.datasets.payments())
    expect(notebook.output(0).locator(".prcbook-still")).to_be_hidden()

    a_drag_reaches_the_kernel(notebook, screen, ev)
    python_reaches_the_page(notebook, screen, ev)
    the_kernel_refines_targets_and_lists_rows(notebook, screen, ev)
    keys_stay_in_the_explorer(notebook, other)
    a_busy_kernel_holds_nothing_up(notebook, screen, ev)

    left = screen.policy
    shows(notebook.output(0).locator(".prcbook-still"), f"threshold of {left.threshold}")
    notebook.save()
    notebook.close()
    with pytest.warns(UserWarning, match="Save Widget State"):  # For the nested one.
        exported = visit(nbformat.read(notebook.path, 4))
    assert exported.check(ev, metrics=[ROOT]) == left
    a_reopened_notebook_shows_the_picture(lab, browser, notebook.path, left)


def a_drag_reaches_the_kernel(notebook, screen, ev):
    for _ in screen.drag([0.4, 0.3, 0.2]):
        dragged = screen.check(ev, metrics=[ROOT])
    notebook.wait_until(f"explorer.policy == pb.{dragged!r} == seen[-1]")
    assert notebook.run(value="other.policy.min_score") == 3


def python_reaches_the_page(notebook, screen, ev):
    policy = pb.Band(0.0123456789, 0.87654321)
    notebook.run(f"explorer.policy = pb.{policy!r}")
    shows(screen.find(".pbx-python"), "0.87654321")
    assert screen.check(ev, metrics=[ROOT]) == policy
    screen.handle("lower").press("PageUp")
    notebook.wait_until("explorer.policy == pb.Band(0.1, 0.87654321)")
    expect(screen.find("[data-figure='own:root']")).not_to_contain_text("…", timeout=PATIENCE)
    screen.check(ev, metrics=[ROOT])


def the_kernel_refines_targets_and_lists_rows(notebook, screen, ev):
    point = ev.choose_threshold(precision=0.8)
    screen.press("Threshold")
    screen.aim("precision at least 80%")
    notebook.wait_until(f"explorer.policy == pb.{point.policy!r} and explorer.policy.target")
    shows(screen.find(".pbx-python"), repr(point.policy.threshold))
    screen.find("[data-cell='0 1'] button").click()
    head, *rows = screen.rows()
    expected = point.rows(true="genuine", pred="fraud")["payment_id"].head(25).tolist()
    assert [row[head.index("payment_id")] for row in rows] == expected


def keys_stay_in_the_explorer(notebook, other):
    other.handle().focus()
    for key in ("ArrowUp", "d", "d", "b"):
        notebook.page.keyboard.press(key)
    notebook.wait_until("other.policy == pb.MinScore(4)")
    assert notebook.page.locator(".jp-Notebook:visible .jp-Cell").count() == len(CELLS)
    assert other.find(".pbx-link").first.inner_text() == "$a$"
    other.press("b")
    notebook.wait_until("other.label == 'b'")


def a_busy_kernel_holds_nothing_up(notebook, screen, ev):
    notebook.start("from pathlib import Path\nwhile not Path('go').exists(): time.sleep(0.05)")
    for _ in screen.drag([0.6, 0.7]):
        dragged = screen.check(ev, metrics=[ROOT])
    assert dragged.threshold == pytest.approx(0.7, abs=0.01)
    notebook.path.with_name("go").touch()
    notebook.wait_until(f"explorer.policy == pb.{dragged!r}")


def a_reopened_notebook_shows_the_picture(lab, browser, path, left):
    """A copy has a new kernel, without the widgets. Any change to the file ends its trust."""
    shutil.copy(path, path.with_name("trusted.ipynb"))
    saved = json.loads(path.read_text(encoding="utf-8"))
    saved["cells"][0]["source"] = "# Changed"
    path.with_name("untrusted.ipynb").write_text(json.dumps(saved))
    for name, is_trusted in (("trusted.ipynb", True), ("untrusted.ipynb", False)):
        notebook = lab.open(browser, name)
        output = notebook.output(0)
        output.locator("img").wait_for()
        cell = "jupyterapp.shell.currentWidget.model.cells.get(0)"
        assert notebook.page.evaluate(f"{cell}.trusted") == is_trusted
        assert output.inner_text().strip().startswith(f"At a threshold of {left.threshold}")
        assert output.locator("img").evaluate("image => image.naturalWidth") > 0
        notebook.close()


def test_the_export_menu_offers_both_formats(lab, browser):
    lab.write("menu.ipynb", ["1 + 1"])
    notebook = lab.open(browser, "menu.ipynb")
    notebook.command("notebook:run-all-cells")
    notebook.output(0).get_by_text("2", exact=True).wait_for()
    notebook.save()
    client = notebook.page.request
    offered = client.get(f"{lab.url}api/nbconvert?token={lab.token}").json()
    for name, start in (("prcbook_html", b"<!doctype html"), ("prcbook_pdf", b"%pdf")):
        assert name in offered
        document = client.get(f"{lab.url}nbconvert/{name}/menu.ipynb?token={lab.token}").body()
        assert document.lower().startswith(start)
    notebook.close()
