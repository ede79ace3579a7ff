"""Turning a finished notebook into an HTML page or a PDF."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from prcbook._utils.errors import InputError
from prcbook._utils.files import PathLike, check_outputs, expanded, write_files

if TYPE_CHECKING:
    from nbformat import NotebookNode

Kind = Literal["html", "pdf"]
_KINDS: dict[str, Kind] = {".html": "html", ".htm": "html", ".pdf": "pdf"}
_TEMPLATE_ENDINGS: dict[Kind, str] = {"html": ".html.j2", "pdf": ".typ.j2"}


def export(
    notebook_path: PathLike,
    outputs: PathLike | Iterable[PathLike],
    *,
    title: str | None = None,
    logo: PathLike | None = None,
    color: str | None = None,
    template: PathLike | None = None,
    show_code: bool = False,
    execute: bool = False,
) -> list[Path]:
    """Write a notebook as `.html` and `.pdf` documents, all or none, and return their paths.

    The notebook's code runs only with `execute=True`, and its file is never changed.

    >>> import nbformat, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as name:
    ...     folder = pathlib.Path(name)
    ...     cells = [nbformat.v4.new_markdown_cell("# Spam filter")]
    ...     nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "review.ipynb")
    ...     [path.name for path in export(folder / "review.ipynb", folder / "review.pdf")]
    ['review.pdf']
    """
    source = expanded(notebook_path)
    targets = list(map(expanded, [outputs] if isinstance(outputs, str | os.PathLike) else outputs))
    check_outputs(targets, [source, *(path for path in (logo, template) if path)])
    kinds = {target: _kind_of(target) for target in targets}
    if not kinds:
        raise InputError("There is nothing to write. Name an .html or a .pdf file.")
    check_look(kinds.values(), logo=logo, color=color, template=template)
    notebook, folder = _read(source), source.absolute().parent
    if execute:
        from prcbook.exporting.execution import execute_notebook

        execute_notebook(notebook, folder)
    elif _never_ran(notebook) and not show_code:
        from prcbook.exporting.html.problems import warn

        warn(f"{source.name} has code but no outputs. Use `execute=` to run it first.")
    options = {"title": title, "logo": logo, "color": color, "show_code": show_code}
    made = {
        kind: _convert(notebook, kind, source.stem, folder, template, options)
        for kind in dict.fromkeys(kinds.values())
    }
    write_files({target: made[kind] for target, kind in kinds.items()})
    return targets


def render(
    notebook: NotebookNode,
    kind: Kind,
    *,
    folder: Path | None = None,
    title: str | None = None,
    logo: PathLike | None = None,
    color: str | None = None,
    template: PathLike | None = None,
    show_code: bool = False,
) -> bytes:
    """The document's bytes. Images are read from `folder` only; the notebook is not changed.

    >>> import nbformat
    >>> render(nbformat.v4.new_notebook(), "pdf", title="Empty")[:5]
    b'%PDF-'
    """
    options = {"title": title, "logo": logo, "color": color, "show_code": show_code}
    return _convert(notebook, kind, "Notebook", folder, template, options)


def check_look(
    kinds: Iterable[Kind],
    *,
    logo: PathLike | None = None,
    color: str | None = None,
    template: PathLike | None = None,
) -> None:
    """Refuse a bad logo, colour or template before any long work."""
    if logo or color:
        from prcbook.exporting.html.settings import read_color, read_logo

        if logo:
            read_logo(Path(logo))
        if color:
            read_color(color)
    kinds = list(kinds)
    if template and kinds and not any(_template_file(template, kind) for kind in kinds):
        endings = " or ".join(sorted({_TEMPLATE_ENDINGS[kind] for kind in kinds}))
        raise InputError(
            f"`template=` {template} suits none of the outputs. Give a file whose name ends in "
            f"{endings}, or a folder with such a file named index."
        )


def _convert(
    notebook: NotebookNode,
    kind: Kind,
    name: str,
    folder: Path | None,
    template: PathLike | None,
    options: dict[str, Any],
) -> bytes:
    from jinja2 import TemplateError

    from prcbook.exporting.exporters import HtmlExporter, PdfExporter

    if kind not in _TEMPLATE_ENDINGS:
        raise InputError(f'`kind=` is {kind!r}. Use "html" or "pdf".')
    given: dict[str, Any] = {key: str(value) for key, value in options.items() if value}
    given["show_code"] = bool(options["show_code"])
    file = _template_file(template, kind) if template else None
    # Templates are code, so none is picked up from the working folder unasked.
    exporter = (HtmlExporter if kind == "html" else PdfExporter)(
        extra_template_basedirs=[], **given
    )
    if file:
        from jinja2 import FileSystemLoader

        exporter.extra_loaders = [FileSystemLoader(file.parent)]
        exporter.raw_template = _read_template(file)
    about = {"name": name} if folder is None else {"name": name, "path": str(folder)}
    try:
        document, _ = exporter.from_notebook_node(notebook, {"metadata": about})
    except TemplateError as error:
        if not file:
            raise
        line = f" on line {error.lineno}" if hasattr(error, "lineno") else ""
        problem = f"{type(error).__name__}{line}: {error}"
        raise InputError(f"`template=` {file} failed with {problem}") from error
    return document if isinstance(document, bytes) else document.encode(errors="replace")


def _template_file(template: PathLike, kind: Kind) -> Path | None:
    """The template for this format, if the file or folder has one."""
    path, ending = Path(template), _TEMPLATE_ENDINGS[kind]
    if not path.exists():
        from jupyter_core.paths import jupyter_path

        installed = (Path(root, path) for root in jupyter_path("nbconvert", "templates"))
        path = next(filter(Path.is_dir, installed), path)
    if not path.exists():
        raise InputError(f"`template=` {template} does not exist. Give a .j2 file or a folder.")
    file = path / f"index{ending}" if path.is_dir() else path
    return file if file.is_file() and file.name.endswith(ending) else None


def _read_template(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig") or " "
    except (OSError, UnicodeError) as error:
        raise InputError(f"`template=` {file} cannot be read as UTF-8 text: {error}") from error


def _kind_of(output: Path) -> Kind:
    if output.suffix.lower() not in _KINDS:
        raise InputError(f"Cannot export to {output.name}. End the name with .html or .pdf.")
    return _KINDS[output.suffix.lower()]


def _read(path: Path) -> NotebookNode:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the path.") from error
    import nbformat
    from nbformat.reader import reads
    from nbformat.validator import normalize

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About cell ids, which `normalize` repairs.
            stored = reads(content.decode(json.detect_encoding(content)))  # type: ignore[no-untyped-call]
            current = nbformat.convert(stored, 4)  # type: ignore[no-untyped-call]
            _, notebook = normalize(current, relax_add_props=True, strip_invalid_metadata=False)
            nbformat.validate(notebook, relax_add_props=True)
    except Exception as error:  # nbformat indexes into the JSON before it checks the shape.
        problem = str(getattr(error, "message", error)).partition("\n")[0][:200]
        raise InputError(
            f"{path} is not a valid Jupyter notebook ({problem}). Give an .ipynb file, or open "
            "this one in Jupyter and save it again."
        ) from error
    checked: NotebookNode = notebook
    return checked


def _never_ran(notebook: NotebookNode) -> bool:
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    return bool(code) and not any(cell.outputs or cell.execution_count for cell in code)
