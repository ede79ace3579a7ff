"""Forms in a browser, against Python's feedback on the same answers."""

from itertools import product

import nbformat
import pytest
from nbformat import v4

import prcbook as pb
from prcbook.teaching import Between, Exercise, Part, Prediction
from prcbook.teaching.exercises import form_of
from prcbook.teaching.forms.markup import element, runtime
from prcbook.teaching.matching import spellings, wording
from prcbook.teaching.parts import example
from tests.support import HOSTILE_NAMES
from tests.teaching.learner import answer, expect, form, says
from tests.teaching.solved import NAMES, checked, declared_mistakes, exercises

SUBMIT = """([html, tries]) => tries.map((values) => {
  window.prcbookUnsaved.clear();
  document.body.innerHTML = html;
  const form = document.querySelector("form");
  form.querySelectorAll("input[type=text], fieldset").forEach((field, i) => {
    field.value = values[i];
    for (const box of field.querySelectorAll("input")) box.checked = values[i].includes(box.value);
  });
  form.requestSubmit();
  return form.querySelector("[role=status]").textContent;
})"""


@pytest.fixture
def page(browser):
    context = browser.new_context(offline=True)
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def submit(page):
    """What the form says to each list of values. This blank page is refused local storage."""
    page.set_content(runtime())

    def entered(value, field):
        members = value if isinstance(value, set | list) else [value]
        if not field["choices"]:
            return ", ".join(f"{one:.12f}" if type(one) is float else str(one) for one in members)
        meant = {spelling for one in members for spelling in spellings(one)}
        return [choice for choice in field["choices"] if wording(choice) in meant]

    def submit(exercise, tries):
        spec = form_of(exercise)
        typed = [list(map(entered, values, spec["fields"])) for values in tries]
        return page.evaluate(SUBMIT, [element(spec), typed])

    return submit


def assert_same_feedback(submit, exercise, tries):
    for values, said in zip(tries, submit(exercise, tries), strict=True):
        feedback = checked(exercise, values)
        if feedback or not isinstance(exercise, Prediction):
            assert said == f"{'✓ Right.' if feedback else '✗ Not yet.'} {feedback.message}"
        else:
            assert said.startswith("✗ Not this time.")
            assert said.endswith(exercise.solution)
            assert all(
                message in said
                for _, message in declared_mistakes(exercise)
                if message in feedback.message
            )


def test_page_and_python_agree_on_every_declared_mistake(submit):
    asked = [one for name in NAMES for one in exercises(name).values()]
    for task, number in product(("binary", "multiclass"), range(1, 9)):
        asked.append(pb.teaching.quiz(7, task=task).exercise(number))
    for exercise in (one.form or one for one in asked):
        right = [example(part.answer) for part in exercise._scheme.parts]
        wrong = [values for values, _ in declared_mistakes(exercise)]
        assert_same_feedback(submit, exercise, [right, *wrong])


def test_page_and_python_agree_on_whatever_is_typed(submit):
    words = {"hint": "A hint.", "solution": "The solution."}
    texts = [
        "0.75",
        " .75",
        "3 / 4",
        "75 %",
        "75",
        "0,75",
        "0,750",
        "3/0",
        "1,600",
        "$1600",
        "1.600",
    ]
    texts += [
        "−2",
        "-2.0",
        "1e3",
        "0.2",
        "0.3",
        "25",
        "٣",
        "TPR",
        '"Recall."',
        "f1, NPV",
        "f1,",
        "none",
    ]
    for expected in (0.75, 1600, -2, Between(0.2, 0.3), "recall", {"f1", "npv"}, None):
        assert_same_feedback(submit, Exercise(expected, **words), [[text] for text in texts])
    parts = {"a": Part(0.75, mistakes={0.2: "Own."}), "b": Part(25), "c": Part(0.3)}
    several = Exercise(parts, mistakes={(0.75, 75, 0.2): "Both.", (0.3, 25, 0.3): "One."}, **words)
    mixed = list(product(["0.75", "0.2", "0.3", "75", "25", "x"], repeat=3))
    assert_same_feedback(submit, several, mixed)
    many = Exercise(list(range(9)), **words)
    assert_same_feedback(submit, many, [["20"] * 9])


@pytest.mark.parametrize("text", [*HOSTILE_NAMES[:-1], "it's </script> & more"])
def test_text_stays_text(page, text):
    parts = {text: Part(1, mistakes={2: text})}
    page.set_content(
        Exercise(parts, question=text, hint=text, solution=text)._repr_mimebundle_()[0]["text/html"]
    )
    page.get_by_role("textbox").fill("2")
    page.keyboard.press("Enter")
    assert page.get_by_role("status").text_content() == f"✗ Not yet. {text}"
    assert page.locator(".pbf-question").text_content() == text


def test_a_quiz_page_is_answered_in_place(command, page, tmp_path):
    for seed in (7, 8):
        command("quiz", "--seed", seed, "-o", tmp_path / f"{seed}.html")
    page.goto((tmp_path / "7.html").as_uri())
    tp, fp, fn, tn = map(str, pb.teaching.quiz(7).answers[0])
    counts = page.locator("prcbook-form").first
    answer(counts, {"TP": tp, "FP": fn, "FN": fp, "TN": tn})
    says(counts, "FP and FN are swapped.")
    answer(counts, {"FP": fp, "FN": fn})
    page.reload()
    says(counts, "✓ Right.")
    expect(page.locator(".course-recap")).to_contain_text("Question 1")
    page.goto((tmp_path / "8.html").as_uri())
    expect(page.locator(".course-progress")).to_have_text("0 of 8 done")


def test_an_instructors_code_exercises_get_forms(command, page, tmp_path):
    key = """import prcbook as pb
from prcbook.teaching import Exercise
words = {"hint": "Count.", "solution": "Counted."}
counts = Exercise([3, 1], mistakes={(1, 3): "Swapped."}, **words)
rate = Exercise(lambda tp, fp: tp / (tp + fp), cases=[(3, 1)], **words)
policy = Exercise(pb.Threshold(0.5), **words)"""
    cells = [
        v4.new_code_cell(key, metadata={"tags": ["answer-key"]}),
        v4.new_code_cell("found, missed = 3, 1  # solution\ncounts.check([found, missed])"),
        v4.new_code_cell("def f(tp, fp):\n    return tp / (tp + fp)  # solution\nrate.check(f)"),
        v4.new_code_cell("cut = pb.Threshold(0.5)  # solution\npolicy.check(cut)"),
    ]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "own.ipynb")
    result = command("course", tmp_path / "site", "--from", tmp_path, "--only", "html")
    assert result.exit_code == 0, result.output
    page.goto((tmp_path / "site/own.html").as_uri())
    answer(counts := form(page, "missed"), {"found": "3", "missed": "2"})
    says(counts, "1 of 2 right. Look again at missed.")
    answer(rate := form(page, "function"), {"tp = 3, fp = 1": "3/4"})
    says(rate, "✓ Right.")
    expect(form(page, "Work this one out").get_by_text("Show a hint")).to_be_visible()
    expect(page.locator(".course-progress").first).to_have_text("1 of 2 done")
