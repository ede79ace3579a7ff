"""A lesson that has been run, rearranged for a page or for paper."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from nbformat import NotebookNode

from prcbook._utils.bundled import TEMPLATES
from prcbook.exporting.export import render
from prcbook.teaching.copies import no_prediction_before, tags_of
from prcbook.teaching.forms.markup import METADATA, element, runtime
from prcbook.teaching.forms.spec import Spec
from prcbook.teaching.notebooks import markdown_cell

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def forms_of(notebook: NotebookNode) -> list[str]:
    """The ids of the forms that can be answered."""
    specs = (asked["form"] for cell in notebook.cells for _, asked in _exercises(cell))
    return list(dict.fromkeys(spec["id"] for spec in specs if spec["fields"]))


def put_forms(notebook: NotebookNode, *, solutions: bool = False) -> None:
    """Put a form in place of each exercise, or the form's solution, and mark what waits for one."""
    prediction = None
    for cell in notebook.cells:
        if "reveal" in tags_of(cell):
            if prediction is None:
                raise no_prediction_before(cell)
            if not solutions:
                cell.metadata["waits_for"] = prediction
        elif cell.cell_type == "code":
            prediction = None
        for output, asked in _exercises(cell):
            spec = asked["form"]
            output.data = {"text/html": _solved(spec) if solutions else element(spec)}
            if spec["kind"] == "prediction":
                prediction = spec["id"]
            if asked["replaces_code"] and "show-input" not in tags_of(cell):
                cell.metadata["tags"] = [*tags_of(cell), "hide-input"]


def move_answers_to_end(notebook: NotebookNode) -> None:
    """For paper: what waits for a prediction goes to a last section, under its question."""
    body, answers, number = [], [], 0
    for cell in notebook.cells:
        if "waits_for" in cell.metadata:
            answers.append(cell)
            continue
        body.append(cell)
        for output, asked in _exercises(cell):
            spec = asked["form"]
            if spec["kind"] == "prediction":
                number += 1
                where = f"<p><i>See prediction {number} on the last pages.</i></p>"
                output.data["text/html"] += where
                question, solution = literal(spec["question"]), literal(spec["solution"])
                answers.append(markdown_cell(f"**Prediction {number}.** {question}\n\n{solution}"))
    heading = markdown_cell("## Answers to the predictions")
    heading.metadata["tags"] = ["page-break"]
    notebook.cells = [*body, heading, *answers] if answers else body


def progress(forms: Sequence[str]) -> str:
    return f'<span class="course-progress" data-forms="{" ".join(forms)}"></span>' if forms else ""


def recap() -> NotebookNode:
    return markdown_cell('## What you got wrong at first\n\n<div class="course-recap"></div>')


def render_page(notebook: NotebookNode, **options: Any) -> bytes:
    """The HTML of a notebook whose forms are in place."""
    notebook.metadata["course_runtime"] = runtime("site.js")
    return render(notebook, "html", template=TEMPLATES / "prcbook_html/course.html.j2", **options)


def literal(text: object) -> str:
    """Text that Markdown leaves alone."""
    return _PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(str(text).split()))


def _exercises(cell: NotebookNode) -> Iterator[tuple[NotebookNode, Any]]:
    for output in cell.get("outputs", ()):
        if asked := output.get("metadata", {}).get(METADATA):
            yield output, asked


def _solved(spec: Spec) -> str:
    lead = "<b>Predict.</b> " * (spec["kind"] == "prediction")
    question = f"<p>{lead}{escape(spec['question'])}</p>" if spec["question"] else ""
    return f"{question}<p><b>Solution.</b> {escape(spec['solution'])}</p>"
