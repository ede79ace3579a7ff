"""A quiz and its key as files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from prcbook._utils.errors import InputError
from prcbook._utils.files import check_outputs, write_files
from prcbook.teaching.course import notebook_bytes
from prcbook.teaching.quizzes.sheets import as_forms, as_markdown, as_notebook

if TYPE_CHECKING:
    from prcbook.teaching.quizzes.quiz import Quiz

_ENDINGS = (".pdf", ".html", ".md", ".ipynb")


def write_quiz(quiz: Quiz, questions: Path | None, key: Path | None) -> list[Path]:
    """Write whichever of the two files is named, both or neither."""
    sheets = [(path, sheet) for path, sheet in ((questions, quiz), (key, quiz.key())) if path]
    check_outputs(path for path, _ in sheets)
    for path, _ in sheets:
        if path.suffix.lower() not in _ENDINGS:
            raise InputError(f"Cannot write {path.name}. End it with one of {', '.join(_ENDINGS)}.")
        if path.suffix.lower() == ".ipynb" and path.exists():
            raise InputError(f"{path} exists and may hold someone's work. Choose another name.")
    write_files(
        {path: _content(sheet, path.suffix.lower(), sheet is not quiz) for path, sheet in sheets}
    )
    return [path for path, _ in sheets]


def _content(sheet: Quiz, ending: str, is_key: bool) -> bytes:
    if ending == ".md":
        return as_markdown(sheet).encode()
    if ending == ".ipynb":
        return notebook_bytes(as_notebook(sheet))
    from prcbook.exporting.export import render
    from prcbook.exporting.lessons import forms_of, progress, put_forms, recap, render_page
    from prcbook.teaching.notebooks import markdown_cell, notebook_of

    if ending == ".html" and not is_key:
        put_forms(page := as_forms(sheet))
        page.cells += [markdown_cell(progress(forms_of(page))), recap()]
        return render_page(page)
    return render(
        notebook_of(markdown_cell(as_markdown(sheet))), "pdf" if ending == ".pdf" else "html"
    )
