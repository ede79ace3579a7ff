"""Explorers in a real JupyterLab, driven by Chromium."""

import json
import math
import shutil

import nbformat
import pytest
from playwright.sync_api import expect

import prcbook as pb
from prcbook._utils import formatting
from tests.explorers.lab import PATIENCE, jupyterlab
from tests.explorers.screen import Screen
from tests.explorers.test_export import text_of_pdf

CELLS = [
    """import ipywidgets, math, time
import prcbook as pb
ev = pb.read(pb.datasets.payments())
root = pb.Metric("root", lambda c: math.sqrt(c.tp))
explorer, seen = ev.explore(by="channel", metrics=root), []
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
    expect(notebook.output(0).locator("div.prcbook-still")).to_be_hidden()

    a_drag_reaches_the_kernel(notebook, screen, ev)
    python_reaches_the_page(notebook, screen, ev)
    the_kernel_refines_targets_and_lists_rows(notebook, screen, ev)
    a_review_reaches_the_kernel(notebook, screen, ev)
    keys_stay_in_the_explorer(notebook, other)
    a_busy_kernel_holds_nothing_up(notebook, screen, ev)

    left = screen.policy
    shows(notebook.output(0).locator("div.prcbook-still"), f"threshold of {left.threshold}")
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


def a_review_reaches_the_kernel(notebook, screen, ev):
    screen.press("Threshold")
    screen.aim("recall at least 80%")
    shows(screen.find(".pbx-guarantee"), "guarantees recall of at least 80%")
    screen.type("the threshold", "0.123456789")
    shows(screen.find(".pbx-python"), "0.123456789")
    screen.press("phone")
    phone = ev.by("channel")["phone"]
    expect(screen.find("[data-figure='own:root'] .pbx-figure")).not_to_have_text("…")
    point = phone.at(screen.check(phone, metrics=[ROOT]))
    screen.find(".pbx-matrix .pbx-cell").first.click()
    shows(screen.find(".pbx-rowlist .pbx-aside"), f"{point.confusion().counts[0, 0]:,} rows")
    screen.press("Close")
    screen.press("All items")
    screen.press("Go to the best")
    best = ev.choose_threshold(recall=0.8, confidence_level=0.95).policy
    notebook.wait_until(
        f"explorer.policy == pb.{best!r} and explorer.policy.target.confidence_level"
    )
    screen.press("Undo")
    notebook.wait_until("explorer.policy == pb.Threshold(0.123456789)")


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
    shows(screen.find(".pbx-notice:visible"), f"explorer.policy = pb.Threshold({dragged.threshold}")
    notebook.path.with_name("go").touch()
    expect(screen.find(".pbx-notice")).to_be_hidden(timeout=PATIENCE)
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
        note, sentence = filter(None, output.inner_text().strip().splitlines()[:3])
        assert note.endswith(f"explorer.policy = pb.Threshold({left.threshold}, pos_label='fraud')")
        assert sentence.startswith(f"At a threshold of {left.threshold}")
        assert output.locator("img").evaluate("image => image.naturalWidth") > 0
        notebook.close()


def test_work_survives_a_reload_a_reopened_tab_and_a_restart(lab, browser, visit):
    start = (
        "import prcbook as pb\nev = pb.read(pb.datasets.payments(3000))\n"
        "point = ev.choose_threshold(precision=0.6, confidence_level=0.8)\n"
        "mine = point.explore()\nmine"
    )
    lab.write("kept.ipynb", [start])
    notebook = lab.open(browser, "kept.ipynb", viewport={"width": 1250, "height": 1600})
    notebook.command("notebook:run-all-cells")
    screen = Screen(notebook.output(0).locator(".pbx-root"))

    def everything_agrees(policy=None):
        policy = policy or screen.policy
        sentence = f"At a threshold of {formatting.score(policy.threshold)},"
        shows(notebook.output(0).locator("div.prcbook-still"), sentence)
        notebook.save()
        saved = nbformat.read(notebook.path, 4)
        assert visit(saved).policy == policy
        assert sentence in text_of_pdf(saved)
        return policy

    screen.drag_to(0.3)
    everything_agrees()

    a_slow_browser_reloads(notebook)
    notebook.run("mine.policy = pb.Threshold(0.706)")
    shows(screen.find(".pbx-python"), "0.706")
    notebook.throttle(1)
    assert everything_agrees() == pb.Threshold(0.706)

    notebook.reopen()
    shows(screen.find(".pbx-python"), "0.706")
    notebook.run("mine.policy = point.policy")
    shows(screen.find(".pbx-python"), notebook.run(value="str(point.policy.threshold)"))
    undo_and_reset_reach_python(notebook, screen)
    screen.drag_to(0.6)
    left = everything_agrees()
    notebook.wait_until(f"mine.policy == pb.{left!r}")
    expect(screen.find(".pbx-notice")).to_be_hidden()

    notebook.restart()
    shows(screen.find(".pbx-notice"), "Disconnected")
    screen.drag_to(0.2)
    screen.price(fn=40)
    screen.find("[data-cell='0 1'] button").click()
    shows(screen.find(".pbx-rowlist"), "Disconnected")
    wanted, line = screen.policy, screen.find(".pbx-restoring").inner_text()
    everything_agrees(left)
    notebook.command("notebook:run-all-cells")
    expect(screen.find(".pbx-notice")).to_be_hidden(timeout=PATIENCE)
    notebook.run(line)
    shows(screen.find(".pbx-cards"), "Total cost")
    assert everything_agrees() == wanted
    assert notebook.run(value="mine.costs == pb.Costs(fn=40)")
    notebook.close()


def a_slow_browser_reloads(notebook):
    """Its widget misses anywidget's deadline too, here because the deadline passes at once."""
    notebook.page.add_init_script(
        "const timeout = AbortSignal.timeout;"
        "AbortSignal.timeout = ms => timeout.call(AbortSignal, ms === 2000 ? 0 : ms)"
    )
    notebook.reload()
    notebook.throttle(4)


def undo_and_reset_reach_python(notebook, screen):
    screen.aim("recall at least 90%")
    notebook.wait_until("mine.policy.target and mine.policy.target.recall == 0.9")
    shows(screen.find(".pbx-python"), notebook.run(value="str(mine.policy.threshold)"))
    shows(screen.find(".pbx-target"), "Found on this data")
    screen.press("Reset")
    notebook.wait_until("mine.policy is point.policy")
    expect(screen.find(".pbx-target")).not_to_contain_text("Found")
    screen.press("Undo")
    notebook.wait_until("mine.policy.target.recall == 0.9")
    screen.press("Undo")
    notebook.wait_until("mine.policy is point.policy")
    screen.press("Undo")
    notebook.wait_until("mine.policy == pb.Threshold(0.706)")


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
