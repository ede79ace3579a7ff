"""A comparison's explorer in a real JupyterLab."""

import nbformat
from playwright.sync_api import expect

import prcbook as pb
from tests.explorers.lab import PATIENCE, jupyterlab
from tests.explorers.models import ModelsScreen

SETUP = """import prcbook as pb
models = {name: pb.read(pb.datasets.payments(5000, model=name)) for name in ("old", "new")}
"""


def shows(locator, text):
    expect(locator).to_contain_text(text, timeout=PATIENCE)


def test_work_survives_a_reload_an_export_and_a_restart(tmp_path, browser, visit):
    exec(SETUP, names := {})
    models = names["models"]
    with jupyterlab(tmp_path) as lab:
        lab.write("models.ipynb", [f"{SETUP}both = pb.compare(models).explore()\nboth"])
        notebook = lab.open(browser, "models.ipynb", viewport={"width": 1250, "height": 1500})
        notebook.command("notebook:run-all-cells")
        screen = ModelsScreen(notebook.output(0).locator(".pbx-root"))

        def agreed():
            shown = screen.check(models)
            notebook.wait_until(f"repr(both.policies) == {repr(shown)!r}")
            return shown

        screen.type_cut(0, "0.123456")
        shows(screen.find(".pbx-python"), "0.123456")
        typed = agreed()
        screen.press("Equal recall")
        screen.drag_model(1, 0.6)
        agreed()
        screen.press("Undo")
        screen.press("Undo")
        assert agreed() == typed

        screen.press("List disagreements")
        head, *rows = screen.rows()
        old, new = (models[name].at(typed[name]).rows().sort_index() for name in models)
        differing = old.payment_id[old.answer != new.answer].tolist()
        assert [row[head.index("payment_id")] for row in rows] == differing[:25]
        shows(screen.find(".pbx-filter").first, f"They differ on {len(differing)} rows")

        notebook.run("both.policies = {'new': pb.Threshold(0.654321)}")
        shows(screen.find(".pbx-python"), "0.654321")
        notebook.save()
        notebook.reload()
        assert agreed()["new"] == pb.Threshold(0.654321)
        screen.drag_model(0, 0.4)
        left = agreed()
        shows(notebook.output(0).locator("p.prcbook-still"), f"Threshold({left['old'].threshold},")
        notebook.save()
        saved = nbformat.read(notebook.path, 4)

        notebook.restart()
        shows(screen.find(".pbx-notice:visible"), "Disconnected")
        line = screen.find(".pbx-restoring").text_content()
        notebook.close()
    assert ModelsScreen(visit(saved).root).check(models) == left
    exec(line, names := {"pb": pb, "both": pb.compare(models).explore()})
    assert names["both"].policies == left
