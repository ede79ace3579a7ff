"""Lessons 1 and 3 as a learner takes them in JupyterLab."""

import pytest

from tests.explorers.lab import jupyterlab
from tests.teaching.learner import take_lesson_1, take_lesson_3
from tests.teaching.solved import NAMES


@pytest.fixture(scope="module")
def lab(command, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as lab:
        assert command("lessons", lab.folder).exit_code == 0
        yield lab


@pytest.mark.parametrize(
    ("number", "take", "secret"),
    [(1, take_lesson_1, "The cheap test wins"), (3, take_lesson_3, "the price of a clean one")],
)
def test_a_lesson_after_run_all(lab, browser, number, take, secret):
    # A notebook stays whole when it is renamed, as a learner's own copy often is.
    path = (lab.folder / NAMES[number]).rename(lab.folder / f"mine-{number}.ipynb")
    assert secret not in path.read_text(encoding="utf-8")
    notebook = lab.open(browser, path.name)
    page = notebook.page
    notebook.command("notebook:run-all-cells")
    notebook.wait_for_kernel()
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

    if number == 1:
        slider = page.get_by_role("slider", name="Move")
        slider.click()
        before = float(slider.input_value())
        slider.press("ArrowLeft")
        assert float(slider.input_value()) == pytest.approx(before - 0.05)
        counts = [int(text) for text in page.locator(".pbt-matrix b").all_text_contents()]
        assert page.get_by_text(f"{counts[1] + counts[2]} mistakes in all").is_visible()

    def reload():
        notebook.save()
        notebook.reload()

    take(page, reload)
    notebook.close()
