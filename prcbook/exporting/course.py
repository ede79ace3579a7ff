"""The course as linked pages and as handouts."""

from __future__ import annotations

import copy
import re
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from nbformat import NotebookNode

from prcbook._utils.errors import InputError
from prcbook._utils.files import write_files
from prcbook.exporting.execution import execute_notebook
from prcbook.exporting.export import Kind, check_look, render
from prcbook.exporting.lessons import (
    forms_of,
    literal,
    move_answers_to_end,
    progress,
    put_forms,
    recap,
    render_page,
)
from prcbook.teaching.course import GUIDE, make_folder, read_course, read_glossary, read_guide
from prcbook.teaching.glossary import GLOSSARY, Glossary, without_marks
from prcbook.teaching.notebooks import markdown_cell, notebook_of

INDEX = "index.html"
_LOCAL_LINK = re.compile(r"\]\((?:\./)?([^()/\\:#]+)(#[^()\s]*)?\)")


def export_course(
    folder: Path,
    kinds: Sequence[Kind] = ("html", "pdf"),
    *,
    solutions: bool = False,
    source: Path | None = None,
    title: str = "Precision, recall and coverage",
    announce: Callable[[str], object] = lambda name: None,
    **look: Any,
) -> list[Path]:
    """Run each notebook, then write every document or none. `look` is a logo and a colour."""
    check_look(kinds, **look)
    course = read_course(source, solutions=solutions, medium="page")
    if solutions and (guide := read_guide(source)):
        course[GUIDE] = _page(guide)
    if glossary := read_glossary(source):
        if clash := next((name for name in course if Path(name).stem == "glossary"), None):
            raise InputError(f"{clash} would replace the page made from {GLOSSARY}. Rename it.")
        course[GLOSSARY] = _glossary_page(glossary, course)
    if clash := next((name for name in course if _named(name, "html") == INDEX), None):
        raise InputError(f"{clash} would replace the page of contents. Rename it.")
    make_folder(folder)
    files: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        # An instructor's notebooks may read files beside them; ours only write some.
        home = source.absolute() if source else Path(scratch)
        for name, notebook in course.items():
            announce(name)
            _run(name, notebook, home, solutions)
            files |= _linked_documents(notebook, home)
            options = {"folder": home, "show_code": True, **look}
            if "html" in kinds:
                page = _as_page(name, course, glossary, solutions)
                files[_named(name, "html")] = render_page(page, **options)
            if "pdf" in kinds:
                handout = _linked(name, course, "pdf", None)
                if not solutions:
                    move_answers_to_end(handout)
                files[_named(name, "pdf")] = render(handout, "pdf", **options)
    if "html" in kinds:
        files[INDEX] = render_page(_contents(course, kinds, solutions), title=title, **look)
    write_files({folder / name: content for name, content in files.items()})
    return [folder / name for name in files]


def _run(name: str, notebook: NotebookNode, home: Path, solutions: bool) -> None:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not code:
        return
    try:
        execute_notebook(notebook, home)
        put_forms(notebook, solutions=solutions)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    for cell in code:
        for output in cell.outputs:
            if "alt" in cell.metadata and "metadata" in output:
                output.metadata["alt"] = cell.metadata.alt


def _linked_documents(notebook: NotebookNode, home: Path) -> dict[str, bytes]:
    """The reports beside a notebook that its text links to."""
    paths = [home / Path(unquote(link[1])).name for link in _LOCAL_LINK.finditer(_prose(notebook))]
    return {p.name: p.read_bytes() for p in paths if p.suffix in (".html", ".pdf") and p.is_file()}


def _linked(
    name: str, course: Mapping[str, NotebookNode], kind: Kind, glossary: Glossary | None
) -> NotebookNode:
    """A copy for one format, whose links to notebooks lead to their documents."""

    def redirect(link: re.Match[str]) -> str:
        target = unquote(link[1])
        return f"]({quote(_named(target, kind))})" if target in course else link[0]

    notebook, seen = copy.deepcopy(course[name]), set[str]()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            if glossary and name != GLOSSARY:
                cell.source = glossary.linked(cell.source, _named(GLOSSARY, kind), seen)
            cell.source = _LOCAL_LINK.sub(redirect, without_marks(cell.source))
    return notebook


def _as_page(
    name: str, course: Mapping[str, NotebookNode], glossary: Glossary | None, solutions: bool
) -> NotebookNode:
    notebook, bar = _linked(name, course, "html", glossary), _navigation(name, course)
    forms = [] if solutions else forms_of(notebook)
    top = markdown_cell(" · ".join(filter(None, [bar, progress(forms)])))
    ending = [recap()] if forms else []
    notebook.cells = [top, *notebook.cells, *ending, markdown_cell(f"***\n\n{top.source}")]
    return notebook


def _glossary_page(glossary: Glossary, course: Mapping[str, NotebookNode]) -> NotebookNode:
    lessons: dict[str, str] = {}
    for name, notebook in course.items():
        for term in glossary.explained_in(_prose(notebook)):
            lessons.setdefault(term.name, f" See [{_title(name, notebook)}]({quote(name)}).")
    entries = [
        f'<span id="{term.anchor}"></span>**{literal(term.name)}**'
        + (f" ({literal(', '.join(term.also))})" if term.also else "")
        + f". {term.meaning}{lessons.get(term.name, '')}"
        for term in glossary.terms
    ]
    page = _page("\n\n".join(["# Glossary", *entries]))
    page.metadata["prcbook"] = {"subtitle": "Each term, and the lesson that explains it"}
    return page


def _navigation(name: str, course: Mapping[str, NotebookNode]) -> str:
    if name == GLOSSARY:
        return f"[All lessons]({INDEX})"
    names = [other for other in course if other != GLOSSARY]
    place = names.index(name)
    glossary = [_link(GLOSSARY, course)] if GLOSSARY in course else []
    before = [f"← {_link(other, course)}" for other in names[:place][-1:]]
    after = [f"{_link(other, course)} →" for other in names[place + 1 :][:1]]
    return " · ".join([*before, f"[All lessons]({INDEX})", *glossary, *after])


def _contents(
    course: Mapping[str, NotebookNode], kinds: Collection[Kind], solutions: bool
) -> NotebookNode:
    lines = ["| Page | About | Handout |" if "pdf" in kinds else "| Page | About |"]
    lines.append("|:--" * (lines[0].count("|") - 1) + "|")
    for name, notebook in course.items():
        about = literal(notebook.metadata.get("prcbook", {}).get("subtitle", ""))
        handout = f" [PDF]({quote(_named(name, 'pdf'))}) |" if "pdf" in kinds else ""
        done = "" if solutions else progress(forms_of(notebook))
        lines.append(f"| {_link(name, course)}{done and '<br>'}{done} | {about} |{handout}")
    page = _page("\n".join(lines))
    page.metadata["prcbook"] = {"subtitle": "With solutions" if solutions else ""}
    return page


def _link(name: str, course: Mapping[str, NotebookNode]) -> str:
    return f"[{_title(name, course[name])}]({quote(_named(name, 'html'))})"


def _title(name: str, notebook: NotebookNode) -> str:
    heading = re.search(r"^# +(.+)", _prose(notebook), re.MULTILINE)
    return literal(heading[1] if heading else Path(name).stem)


def _prose(notebook: NotebookNode) -> str:
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def _named(name: str, kind: Kind) -> str:
    return f"{Path(name).stem}.{kind}"


def _page(markdown: str) -> NotebookNode:
    return notebook_of(markdown_cell(markdown))
