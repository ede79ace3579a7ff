"""The lessons' own widgets, talking to a real kernel."""

from tests.explorers.lab import jupyterlab

CELLS = [
    "import prcbook as pb\nline = pb.teaching.Boundary(pb.datasets.disease())\nline",
    "asker = pb.recommend().explore()\nasker",
]


def test_the_widgets_follow_python_and_python_follows_them(browser, tmp_path):
    with jupyterlab(tmp_path) as lab:
        lab.write("widgets.ipynb", CELLS)
        notebook = lab.open(browser, "widgets.ipynb", viewport={"width": 1250, "height": 1500})
        notebook.command("notebook:run-all-cells")
        page = notebook.page

        page.get_by_label("Turn").fill("90")
        notebook.wait_until("line.angle == 90 and not line._moving")
        notebook.run("line.offset = -10")
        page.locator(".pbt-rates").get_by_text("100% (100/100)").wait_for()

        page.get_by_role("button", name="A miss").click()
        notebook.wait_until("asker.recommendation.metrics[0] == 'precision'")
        notebook.run("asker.answers = {'abstain': True}")
        page.locator(".pbt-advice").get_by_text("Judge by coverage").wait_for()
        notebook.close()
