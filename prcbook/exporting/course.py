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
from prcbook.teaching.course import GUIDE, make_folder, read_course, read_guide
from prcbook.teaching.exercises import NOT_TRIED
from prcbook.teaching.notebooks import markdown_cell, notebook_of

INDEX = "index.html"
_LOCAL_LINK = re.compile(r"\]\((?:\./)?([^()/\\:#]+)(#[^()\s]*)?\)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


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
    course = read_course(source, solutions=solutions)
    if solutions and (guide := read_guide(source)):
        course[GUIDE] = _page(guide)
    if clash := next((name for name in course if _named(name, "html") == INDEX), None):
        raise InputError(f"{clash} would replace the page of contents. Rename it.")
    make_folder(folder)
    files: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        # An instructor's notebooks may read files beside them; ours only write some.
        home = source.absolute() if source else Path(scratch)
        for name, notebook in course.items():
            announce(name)
            _run(name, notebook, home)
            files |= _linked_documents(notebook, home)
            for kind in kinds:
                linked = _linked(name, course, kind)
                files[_named(name, kind)] = render(
                    linked, kind, folder=home, show_code=True, **look
                )
    if "html" in kinds:
        subtitle = "With solutions" if solutions else ""
        files[INDEX] = render(_contents(course, kinds, subtitle), "html", title=title, **look)
    write_files({folder / name: content for name, content in files.items()})
    return [folder / name for name in files]


def _run(name: str, notebook: NotebookNode, home: Path) -> None:
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not code:
        return
    try:
        execute_notebook(notebook, home)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    for cell in code:
        for output in cell.outputs:
            if "alt" in cell.metadata and "metadata" in output:
                output.metadata["alt"] = cell.metadata.alt


def _linked_documents(notebook: NotebookNode, home: Path) -> dict[str, bytes]:
    """The reports beside a notebook that its text links to."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    paths = [home / Path(unquote(link[1])).name for link in _LOCAL_LINK.finditer(text)]
    return {p.name: p.read_bytes() for p in paths if p.suffix in (".html", ".pdf") and p.is_file()}


def _linked(name: str, course: Mapping[str, NotebookNode], kind: Kind) -> NotebookNode:
    """A copy for one format, whose links to notebooks lead to their documents."""

    def redirect(link: re.Match[str]) -> str:
        target = unquote(link[1])
        return f"]({quote(_named(target, kind))})" if target in course else link[0]

    notebook = copy.deepcopy(course[name])
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _LOCAL_LINK.sub(redirect, cell.source)
        elif cell.cell_type == "code" and kind == "pdf":
            cell.outputs = [output for output in cell.outputs if not _asks_for_a_try(output)]
    if kind == "html":
        bar = _navigation(name, course)
        notebook.cells.append(markdown_cell(f"***\n\n{bar}"))
        notebook.cells.insert(0, markdown_cell(bar))
    return notebook


def _asks_for_a_try(output: NotebookNode) -> bool:
    """Nobody can run a cell again on paper."""
    return str(output.get("data", {}).get("text/plain", "")).startswith(NOT_TRIED)


def _navigation(name: str, course: Mapping[str, NotebookNode]) -> str:
    names = list(course)
    place = names.index(name)
    before = [f"← {_link(other, course)}" for other in names[:place][-1:]]
    after = [f"{_link(other, course)} →" for other in names[place + 1 :][:1]]
    return " · ".join([*before, f"[All lessons]({INDEX})", *after])


def _contents(
    course: Mapping[str, NotebookNode], kinds: Collection[Kind], subtitle: str
) -> NotebookNode:
    lines = ["| Page | About | Handout |" if "pdf" in kinds else "| Page | About |"]
    lines.append("|:--" * (lines[0].count("|") - 1) + "|")
    for name, notebook in course.items():
        about = _literal(notebook.metadata.get("prcbook", {}).get("subtitle", ""))
        handout = f" [PDF]({quote(_named(name, 'pdf'))}) |" if "pdf" in kinds else ""
        lines.append(f"| {_link(name, course)} | {about} |{handout}")
    page = _page("\n".join(lines))
    page.metadata["prcbook"] = {"subtitle": subtitle}
    return page


def _link(name: str, course: Mapping[str, NotebookNode]) -> str:
    text = "\n".join(cell.source for cell in course[name].cells if cell.cell_type == "markdown")
    heading = re.search(r"^# +(.+)", text, re.MULTILINE)
    title = heading[1] if heading else Path(name).stem
    return f"[{_literal(title)}]({quote(_named(name, 'html'))})"


def _literal(text: object) -> str:
    return _PUNCTUATION.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(str(text).split()))


def _named(name: str, kind: Kind) -> str:
    return f"{Path(name).stem}.{kind}"


def _page(markdown: str) -> NotebookNode:
    return notebook_of(markdown_cell(markdown))
