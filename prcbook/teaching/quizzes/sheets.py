"""A quiz, or its key, to print or to fill in."""
# ruff: noqa: SLF001 (these are further displays of a Quiz)

from __future__ import annotations

from typing import TYPE_CHECKING

from prcbook.teaching.notebooks import code_cell, markdown_cell, notebook_of, output_cell

if TYPE_CHECKING:
    from nbformat import NotebookNode

    from prcbook.teaching.quizzes.quiz import Quiz

_ROOM_TO_WRITE = "&nbsp;<br>&nbsp;"


def as_markdown(sheet: Quiz) -> str:
    parts = [_opening(sheet)]
    for number, question in enumerate(sheet._questions, 1):
        answer = f"> {question.exercise.solution}" if sheet._with_answers else _ROOM_TO_WRITE
        parts += [f"**{number}.** {question.text}", answer]
    return "\n\n".join(parts) + "\n"


def as_notebook(sheet: Quiz) -> NotebookNode:
    setup = f'import prcbook as pb\n\nquiz = pb.teaching.quiz({sheet.seed}, task="{sheet.task}")'
    advice = (
        ""
        if sheet._with_answers
        else "\n\nChoose **Run, Run All Cells**, then answer in the forms."
    )
    cells = [markdown_cell(_opening(sheet) + advice), code_cell(setup)]
    for number, (text, answer) in enumerate(zip(sheet.questions, sheet.answers, strict=True), 1):
        shown = answer if isinstance(answer, list) else round(answer, 3)
        code = f"check({number}, {shown})" if sheet._with_answers else f"exercise({number})"
        cells += [markdown_cell(f"**{number}.** {text}"), code_cell(f"quiz.{code}")]
    return notebook_of(*cells)


def as_forms(sheet: Quiz) -> NotebookNode:
    """The sheet with a form after each question, as if its cells had run."""
    cells = [markdown_cell(_opening(sheet))]
    for number, question in enumerate(sheet._questions, 1):
        cells += [
            markdown_cell(f"### Question {number}\n\n{question.text}"),
            output_cell(*sheet.exercise(number)._repr_mimebundle_()),
        ]
    return notebook_of(*cells)


def _opening(sheet: Quiz) -> str:
    head, *rows = (f"| {' | '.join(row)} |" for row in sheet._item_rows)
    table = "\n".join([head, "|:--" + "|--:" * len(sheet.items) + "|", *rows])
    return f"# {sheet._title}\n\n{table}\n\n{sheet._rule}"
