"""The last preprocessor of each template, named in its conf.json.

It leaves each shown cell and output a `content`, and the title block in `resources.document`.
The work is done here and not in filters so that nbconvert's own HTML exporter can use the
template too.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from bs4 import Tag
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from nbconvert.preprocessors.base import Preprocessor
from nbformat import NotebookNode

from prcbook._utils.bundled import TEMPLATES
from prcbook.exporting.html import live
from prcbook.exporting.html.document import Document, build_document
from prcbook.exporting.html.soup import attribute, classes

EXPLORER = "application/vnd.prcbook.explorer+json"
_OWN_COLORS = re.compile(r"[\s;\"'{](?:background|(?:background-|bg)?color)\s*[:=]|<svg")
_FEWEST_ENTRIES = 2


class HtmlContent(Preprocessor):
    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        document = _build(nb, resources, scripts=True)
        has_explorer = False
        for part, fragment in document.parts:
            _scroll_wide_tables(fragment)
            part.content = html = Markup(fragment.decode(formatter="minimal"))
            ours = re.search(r'class="(?:[^"]* )?prcbook[ "]', html)
            # Colours chosen for a white page get one in the dark theme too.
            part.needs_white = "text/html" in part.get("data", {}) and bool(
                not ours and _OWN_COLORS.search(html)
            )
            if EXPLORER in part.get("data", {}):
                part.content = _explorer_macros().explorer(part.data[EXPLORER], html)
                part.needs_white, has_explorer = False, True
        settings = document.settings
        resources["document"] |= {
            "logo": settings.logo.url if settings.logo else None,
            "color_on_dark": settings.color_on_dark.hex,
            # Hexadecimal escapes keep the title from ending its string or the style sheet.
            "title_in_css": re.sub(r"[^\w ]", lambda c: f"\\{ord(c[0]):06x} ", document.title[:90]),
            "explorer_runtime": _explorer_macros().explorer_runtime() if has_explorer else "",
        }
        return nb, resources


class TypstContent(Preprocessor):
    def preprocess(
        self, nb: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        from prcbook.exporting.pdf.flow import Flow

        document, flow = _build(nb, resources, scripts=False), Flow()
        for part, fragment in document.parts:
            part.content = flow.convert(fragment)
        logo = document.settings.logo
        resources["document"]["logo"] = flow.figures.add(logo) if logo else None
        resources["document"]["logo_shape"] = logo.width / logo.height if logo else 1
        resources["prcbook_figures"] = flow.figures
        return nb, resources


def _build(notebook: NotebookNode, resources: dict[str, Any], *, scripts: bool) -> Document:
    about = resources["metadata"]
    # The path is empty for a notebook in the working folder, and absent for one in memory.
    folder = Path(about["path"]) if about.get("path") is not None else None
    name = about.get("name") or "Notebook"
    chosen = resources.get("prcbook") or {}
    document = build_document(notebook, chosen, name=name, folder=folder, scripts=scripts)
    settings = document.settings
    language = re.fullmatch(r"([a-zA-Z]{2,3})(-[a-zA-Z0-9-]+)?", settings.language)
    resources["document"] = {
        "title": document.title,
        "subtitle": settings.subtitle,
        "color": settings.color.hex,
        "color_on_light": settings.color_on_light.hex,
        "paper": settings.paper,
        "language": language[1].lower() if language else "en",
        "contents": document.contents if len(document.contents) >= _FEWEST_ENTRIES else [],
        "contents_placed": any(cell.holds_contents for cell in notebook.cells),
    }
    return document


def _scroll_wide_tables(fragment: Tag) -> None:
    for table in fragment.find_all("table"):
        parent = table.parent
        scrolls = parent is not None and "overflow" in str(parent.get("style", ""))
        if not scrolls and not any("prcbook" in classes(above) for above in table.parents):
            table.wrap(Tag(name="div", attrs={"class": "scrolls"}))
            _mark_row_names(table)


def _mark_row_names(table: Tag) -> None:
    """Mark the first column, or all levels of an index, to stay in view while the rest scrolls."""
    body = table.tbody.tr if table.tbody else None
    headings = body.find_all("th", recursive=False) if body and body.td else []
    levels = max(len(headings), 1)
    taken_until = [0] * levels  # For each level, the first row that no cell above reaches.
    for index, row in enumerate(table.find_all("tr")):
        free = [level for level in range(levels) if taken_until[level] <= index]
        cells = row.find_all(("th", "td"), recursive=False, limit=levels)
        for level, cell in zip(free, cells, strict=False):
            if attribute(cell, "colspan") not in ("", "1"):
                break
            rows = attribute(cell, "rowspan")
            taken_until[level] = index + (int(rows) if rows.isdecimal() else 1)
            cell["class"] = " ".join([*classes(cell), "row-name"])


@cache
def _explorer_macros() -> Any:
    loader = FileSystemLoader(TEMPLATES / "prcbook_html")
    environment = Environment(loader=loader, autoescape=True)
    environment.globals.update(live.TEMPLATE_GLOBALS)
    return environment.get_template("explorers.html.j2").module
