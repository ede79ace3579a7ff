"""A notebook reduced to what its document shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import Tag
from nbformat import NotebookNode

from prcbook.exporting.html import live
from prcbook.exporting.html.code import highlight, terminal
from prcbook.exporting.html.markdown import markdown_to_html
from prcbook.exporting.html.offline import make_offline
from prcbook.exporting.html.outline import Entry, number_headings, take_title
from prcbook.exporting.html.outputs import merge_streams, render_output
from prcbook.exporting.html.settings import Settings, read_settings
from prcbook.exporting.html.soup import parse
from prcbook.exporting.html.tex import Macros
from prcbook.exporting.html.widgets import expand_widgets


@dataclass(frozen=True)
class Document:
    """`parts` pairs each cell or output that is shown with its fragment, in reading order."""

    title: str
    settings: Settings
    contents: list[Entry]
    parts: list[tuple[NotebookNode, Tag]]


def build_document(
    notebook: NotebookNode,
    chosen: Mapping[str, Any],
    *,
    name: str,
    folder: Path | None,
    scripts: bool,
) -> Document:
    """Render the notebook's parts, and remove from it what is hidden."""
    settings = read_settings(notebook.metadata, chosen, folder)
    live.prepare(notebook)
    expand_widgets(notebook)
    language = notebook.metadata.get("language_info", {}).get("name") or "python"
    parts: list[tuple[NotebookNode, Tag]] = []
    macros: Macros = {}
    kept = []
    for cell in notebook.cells:
        tags = {tag.replace("_", "-").lower() for tag in cell.metadata.get("tags", [])}
        cell.screen_only = "screen-only" in tags
        if _hides(tags, "cell") or (cell.screen_only and not scripts):
            continue
        kept.append(cell)
        cell.starts_page, cell.holds_contents = "page-break" in tags, "contents" in tags
        if cell.cell_type == "code":
            if _shows_code(cell, tags, settings):
                parts.append((cell, parse(highlight(cell.source, language))))
            outputs = [] if _hides(tags, "output") else merge_streams(cell.outputs)
            cell.outputs = []
            for output in outputs:
                if (fragment := render_output(output, folder, macros, scripts=scripts)) is not None:
                    cell.outputs.append(output)
                    parts.append((output, fragment))
        elif not _hides(tags, "input") and (fragment := _prose(cell, folder, macros)) is not None:
            parts.append((cell, fragment))
    notebook.cells = kept
    fragments = [fragment for _, fragment in parts]
    title = take_title(fragments, settings.title, settings.subtitle) or name
    return Document(title, settings, number_headings(fragments), parts)


def _hides(tags: set[str], part: str) -> bool:
    return f"hide-{part}" in tags or f"remove-{part}" in tags


def _shows_code(cell: NotebookNode, tags: set[str], settings: Settings) -> bool:
    if _hides(tags, "input") or not cell.source.strip():
        return False
    collapsed = cell.metadata.get("jupyter", {}).get("source_hidden")
    return bool(tags & {"show-input", "show-cell"}) or (settings.show_code and not collapsed)


def _prose(cell: NotebookNode, folder: Path | None, macros: Macros) -> Tag | None:
    source = cell.get("source", "")
    if not source.strip():
        return None
    written_as = cell.metadata.get("raw_mimetype") or cell.metadata.get("format")
    if cell.cell_type == "markdown" or written_as == "text/markdown":
        fragment = markdown_to_html(source, macros)
    elif written_as == "text/html":
        fragment = parse(source)
    elif written_as or source.startswith("---\n"):
        return None  # Meant for another converter: LaTeX, reST, or front matter.
    else:
        fragment = parse(terminal(source, "result"))
    return make_offline(fragment, folder, scripts=False, attachments=cell.get("attachments"))
