"""The learners' copies, run unanswered from top to bottom and exported."""

import re
import warnings
from itertools import product
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

import prcbook as pb
from prcbook.teaching.advice.questions import QUESTIONS
from tests.teaching.learner import expect, take_lesson_1, take_lesson_3
from tests.teaching.solved import NAMES, exercises, predictions, tagged


@pytest.fixture(scope="module")
def site(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "site"
    before = set(Path().iterdir())
    # pytest shows the deprecations inside libraries, which users do not see.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        result = command("course", folder)
    assert result.exit_code == 0, result.output
    assert "Warning" not in result.output
    assert not {path for path in set(Path().iterdir()) - before if "-report" in path.name}
    return folder


@pytest.fixture
def visit(site, browser):
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 1000})
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request))

    def visit(lesson):
        page.goto((site / NAMES[lesson]).with_suffix(".html").as_uri())
        return page

    yield visit
    context.close()
    assert problems == []


def in_the_page(name):
    left_out = "\n".join(cell.source for cell in tagged(name, "notebook-only"))
    asked = exercises(name).items()
    return [one for variable, one in asked if not re.search(rf"^{variable}\b", left_out, re.M)]


def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("name", NAMES)
def test_a_learner_copy_runs_unanswered(site, name):
    main = parsed((site / name).with_suffix(".html")).main
    assert len(main.select("prcbook-form")) == len(in_the_page(name))
    text = main.get_text()
    for absent in ("✓ Right.", "Not yet.", "Not tried", "Warning:", "Exercise(", "InlineBackend"):
        assert absent not in text


@pytest.mark.parametrize("name", NAMES)
def test_a_handout_has_the_exercises_but_not_their_solutions(site, name):
    pages = PdfReader((site / name).with_suffix(".pdf")).pages
    text = re.sub(r"\s", "", "".join(page.extract_text() for page in pages))
    assert "Nottriedyet" not in text
    lesson, _, answers = (
        text.rpartition("Answerstothepredictions") if predictions(name) else (text, "", "")
    )
    for exercise in in_the_page(name):
        solution = re.sub(r"\s", "", exercise.solution)
        assert re.sub(r"\s", "", exercise.question) in lesson
        assert solution not in lesson
        assert (solution in answers) == isinstance(exercise, pb.teaching.Prediction)


def test_every_link_leads_to_a_file(site):
    def targets(path):
        links = {link["href"] for link in parsed(path).main.select("a[href]")}
        return {link.partition("#")[0] for link in links} - {""}

    pages = [(site / name).with_suffix(".html") for name in NAMES]
    everything = set(targets(site / "index.html"))
    for page in pages:
        assert "index.html" in targets(page)
        everything |= targets(page)
    assert everything == {path.name for path in site.iterdir()}
    assert {"fraud-report.pdf", "catalogue-report.html"} <= everything


def test_an_explorer_is_live_in_a_page(visit):
    handle = visit(2).get_by_role("slider").first
    before = handle.get_attribute("aria-valuenow")
    handle.press("PageUp")
    handle.page.wait_for_timeout(200)
    assert handle.get_attribute("aria-valuenow") != before


def test_the_boundary_in_the_browser_agrees_with_python(visit):
    page = visit(1)
    line = pb.teaching.Boundary(pb.datasets.disease(200, seed=11))
    move, turn = page.get_by_label("Move"), page.get_by_label("Turn")

    def agrees():
        line.offset, line.angle = float(move.input_value()), float(turn.input_value())
        ev = line.evaluation
        counts = [int(text) for text in page.locator(".pbt-matrix b").all_inner_texts()]
        assert counts == ev.confusion().counts.ravel().tolist()
        assert page.locator(".pbt-wrong").count() == counts[1] + counts[2]
        for title, shown in (
            row.split("\t") for row in page.locator(".pbt-rates tr").all_inner_texts()
        ):
            part, whole = map(int, re.search(r"\((\d+)/(\d+)\)", shown).groups())
            assert ev.metric(title) == pytest.approx(
                part / whole if whole else float("nan"), nan_ok=True
            )
        return line.angle, line.offset

    for angle, offset in [("45", "0"), ("90", "-1.25"), ("-135", "0.5"), ("10", "6"), ("0", "0")]:
        turn.fill(angle)
        move.fill(offset)
        agrees()

    def drag(selector, right, down):
        page.locator(selector).scroll_into_view_if_needed()
        box = page.locator(selector).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + right, y + down, steps=3)
        page.mouse.up()
        return agrees()

    angle, _ = drag(".pbt-knob", 0, -70)
    assert 35 < angle < 55
    fallback, offset = drag(".pbt-boundary > svg", 100, -100)
    assert (fallback, offset > 1) == (angle, True)


def test_the_recommender_in_the_browser_agrees_with_python(visit):
    page = visit(10)
    for answers in list(product(*(question.choices for question in QUESTIONS.values())))[::17]:
        needs = dict(zip(QUESTIONS, answers, strict=True))
        for name, answer in needs.items():
            group = page.locator(f"fieldset[name={name}]")
            button = group.get_by_role("button", name=QUESTIONS[name].choices[answer], exact=True)
            if button.is_enabled():
                button.click()
        assert page.locator(".pbt-advice pre").inner_text() == pb.recommend(**needs).cell


def test_lesson_1_ends_with_what_went_wrong_at_first(visit):
    page = visit(1)
    take_lesson_1(page, page.reload)
    recap = page.locator(".course-recap").inner_text()
    assert "You first said: False positives → 65." in recap
    assert "You first said: The blood test." in recap
    assert page.locator(".course-recap li").count() == 2
    page.get_by_role("link", name="All lessons").first.click()
    expect(page.get_by_role("row", name="Lesson 1:")).to_contain_text("3 of 6 done")
    page.go_back()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Forget my answers").click()
    expect(page.locator(".course-progress").first).to_have_text("0 of 6 done")


def test_lesson_3_on_a_phone(visit):
    page = visit(3)
    page.set_viewport_size({"width": 390, "height": 800})
    take_lesson_3(page, page.reload)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("link", name="abstains").click()
    expect(page.locator("p:has(:target)")).to_contain_text("To give an item no answer")
