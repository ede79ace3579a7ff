"""The course as files: reading the solved notebooks, and handing out copies."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from prcbook._utils.bundled import NOTEBOOKS
from prcbook._utils.errors import InputError
from prcbook.teaching.copies import Medium, learner_copy, solved_copy
from prcbook.teaching.glossary import GLOSSARY, Glossary

if TYPE_CHECKING:
    from nbformat import NotebookNode

GUIDE = "instructor-guide.md"
_DATA_ENDINGS = {".csv", ".tsv", ".txt", ".gz", ".json", ".jsonl", ".parquet", ".xlsx", ".npz"}
_DATA_ENDINGS |= {".png", ".jpg", ".jpeg", ".svg"}


@dataclass(frozen=True)
class Handed:
    """The files that were written, already there unchanged, and there with other content."""

    written: list[Path]
    unchanged: list[Path]
    kept: list[Path]


def read_course(
    source: Path | None, *, solutions: bool, medium: Medium = "notebook"
) -> dict[str, NotebookNode]:
    """The copy of each notebook in a folder, by file name in order. None is our own course."""
    folder = source or NOTEBOOKS
    paths = sorted(path for path in folder.glob("[!.]*.ipynb") if path.is_file())
    if not paths:
        raise InputError(f"{folder} holds no notebooks. Give a folder of solved .ipynb files.")
    course = {}
    for path in paths:
        notebook = _read(path)
        try:
            course[path.name] = (solved_copy if solutions else learner_copy)(notebook, medium)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return course


def read_guide(source: Path | None) -> str | None:
    return _read_text(source, GUIDE)


def read_glossary(source: Path | None) -> Glossary | None:
    glossary = Glossary(_read_text(source, GLOSSARY) or "")
    return glossary if glossary.terms else None


def _read_text(source: Path | None, name: str) -> str | None:
    path = (source or NOTEBOOKS) / name
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else None


def hand_out(folder: Path, *, solutions: bool = False, source: Path | None = None) -> Handed:
    """Write the copies that the folder lacks. No existing file is ever replaced."""
    if folder.resolve() == (source or NOTEBOOKS).resolve():
        raise InputError(f"{folder} holds the solved notebooks themselves. Name another folder.")
    course = read_course(source, solutions=solutions)
    contents = {name: notebook_bytes(notebook) for name, notebook in course.items()}
    if solutions and (guide := read_guide(source)):
        contents[GUIDE] = guide.encode()
    make_folder(folder)
    handed = Handed([], [], [])
    for name, content in [*contents.items(), *_data_files(source)]:
        path = folder / name
        try:
            if _create(path, content):
                handed.written.append(path)
            else:
                same = path.is_file() and path.read_bytes() == content
                (handed.unchanged if same else handed.kept).append(path)
        except OSError as error:
            raise InputError(
                f"Could not write {path}: {error.strerror}. "
                "Check the folder's permissions and free space, or name another folder."
            ) from error
    return handed


def _data_files(source: Path | None) -> Iterator[tuple[str, bytes]]:
    """The data and pictures beside an instructor's notebooks. Documents may hold solutions."""
    for path in sorted(source.glob("[!.]*")) if source else ():
        if path.is_file() and path.suffix.lower() in _DATA_ENDINGS:
            yield path.name, path.read_bytes()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Could not make the folder {folder}: {error.strerror}. Name another folder."
        ) from error


def notebook_bytes(notebook: NotebookNode) -> bytes:
    import nbformat

    text: str = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
    return f"{text}\n".encode()


def _create(path: Path, content: bytes) -> bool:
    try:
        stream = path.open("xb")
    except FileExistsError:
        return False
    try:
        with stream:
            stream.write(content)
    except BaseException:
        # Half a notebook would be taken for the learner's work the next time.
        path.unlink()
        raise
    return True


def _read(path: Path) -> NotebookNode:
    import nbformat

    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
        notebook: NotebookNode = nbformat.reads(text, 4)  # type: ignore[no-untyped-call]
        nbformat.validate(notebook, relax_add_props=True)
    except Exception as error:  # nbformat indexes into the JSON before it checks the shape.
        raise InputError(
            f"{path} cannot be read as a notebook. Open it in Jupyter and save it again."
        ) from error
    return notebook
