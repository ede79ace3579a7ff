"""What holds of the solved notebooks without running them. nbval runs them."""

import ast
import math
import re

import pytest

import prcbook as pb
from prcbook._utils.bundled import NOTEBOOKS
from prcbook.teaching.copies import learner_copy, solved_copy
from prcbook.teaching.course import read_glossary
from tests.teaching.solved import (
    LESSONS,
    NAMES,
    checked,
    declared_mistakes,
    exercises,
    notebook,
    predictions,
    prose,
    tagged,
)

NOT_FIGURES = re.compile(
    r"```.*?```|\$\$.*?\$\$|\$.*?\$|`[^`]*`|\]\(.*?\)|\*\*Time:\*\* \d+"
    r"|\b(?:lesson|exercise|class)(?:es)? \d+(?: and \d)?|\bF\d|MAP@\d",
    re.IGNORECASE | re.DOTALL,
)
NUMBER = re.compile(r"(\d+(?:[,_]\d{3})*(?:\.\d+)?)(%?)")


def numbers_in(text):
    found = NUMBER.findall(text)
    return {
        round(float(re.sub("[,_]", "", digits)) / (100 if percent else 1), 9)
        for digits, percent in found
    }


def unchecked_figures(cells):
    """Numbers in a text that the code just before and after it neither uses nor asserts."""
    for place, cell in enumerate(cells):
        if cell.cell_type != "markdown":
            continue
        near = [other for other in cells[:place][-1:] if other.cell_type == "code"]
        for other in cells[place + 1 :]:
            if other.cell_type != "code":
                break
            near.append(other)
        code = "\n".join(re.sub("#.*", "", other.source) for other in near)
        for figure in numbers_in(NOT_FIGURES.sub("", cell.source)) - numbers_in(code):
            yield figure, cell.source[:60]


@pytest.mark.parametrize("name", NAMES)
def test_every_number_in_the_prose_is_in_the_code_beside_it(name):
    assert list(unchecked_figures(notebook(name).cells)) == []


def test_a_drifted_number_is_noticed():
    cells = notebook(LESSONS[2]).cells
    drifted = [type(cell)(cell, source=cell.source.replace("is 6/8", "is 13/8")) for cell in cells]
    assert {figure for figure, _ in unchecked_figures(drifted)} == {13}


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_the_parts_of_one(name):
    text, cells = prose(name), notebook(name).cells
    assert 15 <= int(re.search(r"\*\*Time:\*\* (\d+) minutes", text)[1]) <= 25
    for part in ("**You will learn to**", "## What to remember"):
        assert part in text
    assert predictions(name) or "**Predict" in text
    assert len(exercises(name)) - len(predictions(name)) == text.count("### Exercise") >= 3
    assert any("alt" in cell.metadata or "Boundary(" in cell.source for cell in cells)


@pytest.mark.parametrize("name", NAMES)
def test_the_stored_answers_are_right_and_the_learner_has_none(name):
    cells = [cell for cell in solved_copy(notebook(name)).cells if cell.cell_type == "code"]
    for variable in exercises(name):
        asking = re.compile(rf"^{variable}(\.check\(|\Z)", re.MULTILINE)
        assert sum(bool(asking.search(cell.source)) for cell in cells) == 1, variable
    checks = [cell for cell in notebook(name).cells if ".check(" in cell.source and cell.outputs]
    for cell in checks:
        assert cell.outputs[0].data["text/plain"].startswith("✓ Right.")
    for cell in learner_copy(notebook(name)).cells:
        assert "# solution" not in cell.source
        assert not cell.source.startswith("# The figures")
        assert not cell.get("outputs")
        assert not re.search(r"\b(Exercise|Prediction)\(|-only\b|glossary\.md", cell.source)
        assert ".check(" not in cell.source or "..." in cell.source


@pytest.mark.parametrize("name", NAMES)
def test_notebooks_are_small_and_use_only_the_public_api(name):
    assert (NOTEBOOKS / name).stat().st_size < 150_000
    code = [cell for cell in notebook(name).cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code), "nbval would not compare this cell"
    for node in (node for cell in code for node in ast.walk(ast.parse(cell.source))):
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            assert getattr(node.value, "id", "") != "pb" or node.attr in pb.__all__
        if isinstance(node, ast.ImportFrom) and "prcbook" in node.module:
            assert node.module == "prcbook.teaching"
    for cell in tagged(name, "asserts"):
        assert all(isinstance(line, ast.Assert) for line in ast.parse(cell.source).body)


@pytest.mark.parametrize("name", [name for name in NAMES if exercises(name)])
def test_each_check_tells_the_three_states_apart(name):
    for exercise in exercises(name).values():
        assert exercise.check(...).status == "not tried"
        assert exercise.check(exercise.answer).status == "right"
        mistakes = list(declared_mistakes(exercise))
        assert mistakes
        for values, message in mistakes:
            assert message in checked(exercise, values).message
        for nonsense in (None, -7, "banana", [], {}, math.nan, object()):
            assert exercise.check(nonsense).status == "wrong"


@pytest.mark.parametrize(
    ("lesson", "number", "slip", "remark"),
    [
        (1, 1, [10, 25], "swapped"),
        (1, 2, [0.5, True], "coin"),
        (1, 3, lambda tp, fn, fp, tn: 1 - tp / (tp + fp), "false discovery rate"),
        (1, 4, ["sensitivity", "TNR", "PPV"], "Rows and columns"),
        (2, 1, [(0.9 + 0.3) / 2, (0.9 + 2 * 0.3) / 3], "plain means"),
        (2, 3, -sum(map(math.log, [0.9, 0.9, 0.01])), "sum"),
        (2, 4, ["recall", "auc", "pr_auc"], "PR curve"),
        (3, 3, [0.67, 0.75], "swapped"),
        (3, 3, ["6/8", "50%"], "overall"),
        (3, 4, [0.9, 0.15], "its own score"),
        (4, 1, [0.86, 0.85], "columns"),
        (4, 3, [1, 0.625], "precision"),
        (5, 1, "0.904", "chosen the threshold"),
        (5, 3, 400 * (1 - 0.98), "confidence level"),
        (6, 1, 0.25, "swapped"),
        (6, 3, 2_000_000 * 0.05 / 3000, "whole numbers"),
        (7, 2, 0.5, "ignores the order"),
        (8, 1, [50, 80], "square root"),
        (8, 3, [900, 300, "90/93"], "counts labels"),
        (9, 1, "Bath", "largest fall"),
        (9, 3, lambda risk, looks: looks * risk, "twice"),
        (10, 1, "Sensitivity", "what you fix"),
    ],
)
def test_the_usual_slips_are_named(lesson, number, slip, remark):
    (name,) = (name for name in NAMES if name.startswith(f"{lesson:02}-"))
    feedback = exercises(name)[f"exercise_{number}"].check(slip)
    assert (feedback.status, feedback.recognised) == ("wrong", True)
    assert remark in feedback.message


def test_each_term_is_explained_before_it_is_used():
    glossary, texts = read_glossary(None), []
    for name in NAMES:
        for cell in notebook(name).cells:
            asked = exercises(name).get(cell.source.rpartition("\n")[2])
            if cell.cell_type == "markdown" or asked:
                texts.append(asked.question if asked else cell.source)
    assert list(glossary.used_too_early(texts)) == []
    explained = {term.name for text in texts for term in glossary.explained_in(text)}
    assert explained == {term.name for term in glossary.terms}


def test_the_guide_has_both_plans_and_its_example_runs():
    guide = (NOTEBOOKS / "instructor-guide.md").read_text(encoding="utf-8")
    short_plan = guide.partition("## A 90-minute plan")[2].partition("## A one-day plan")[0]
    assert sum(map(int, re.findall(r"^\| (\d+) \|", short_plan, re.MULTILINE))) == 90
    assert set(re.findall(r"\]\(([^#].*?)\)", guide)) == set(NAMES)
    for number in range(1, len(LESSONS) + 1):
        assert re.search(rf"### Lesson {number}\n\n(- \*\*.+\n){{3}}", guide)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), names)
    assert names["exercise_1"].check(names["recall"])
