"""Choosing and rendering the best form of a cell's output."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bs4 import Tag
from nbformat import NotebookNode

from prcbook.exporting.html import pictures
from prcbook.exporting.html.code import highlight, terminal
from prcbook.exporting.html.markdown import latex_to_html, markdown_to_html, typeset_html
from prcbook.exporting.html.offline import left_out, make_offline
from prcbook.exporting.html.problems import warn
from prcbook.exporting.html.soup import holding, parse
from prcbook.exporting.html.tex import Macros
from prcbook.exporting.html.widgets import WIDGET_VIEW

_LOADS_A_LIBRARY = re.compile(
    r"""<script[^>]*\ssrc\s*=|["'](?:https?:)?//cdn[.j]|\brequire(?:js)?(?:\.config\(|\(\s*\[)"""
    r"""|\b(?:import|from)\s*\(?["']https?:"""
)
# Types that JupyterLab or an extension draws, and whose plain text is only a placeholder.
_DRAWN_BY_JUPYTER = re.compile(
    r"application/(?:pdf|geo\+json|vdom|vnd\.(?:vega|plotly|bokehjs_exec|holoviews_exec))"
    r"|text/vnd\.mermaid|image/|video/|audio/"
)
_PROGRESS_BAR = re.compile(r"\[\d\d:\d\d.*(?:/s|s/it)")
# scikit-learn's diagram is drawn by its style sheet, which paper does not have.
_ESTIMATOR_DIAGRAM = "sk-text-repr-fallback"


def merge_streams(outputs: Iterable[NotebookNode]) -> list[NotebookNode]:
    """Join the pieces in which one stream arrived."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if output.output_type == "stream" and merged and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def render_output(
    output: NotebookNode, folder: Path | None, macros: Macros, *, scripts: bool
) -> Tag | None:
    """A self-contained fragment, or None if there is nothing to see."""
    if output.output_type == "stream":
        kind = "stderr" if output.name == "stderr" else "stdout"
        return parse(terminal(output.text, kind)) if output.text.strip() else None
    if output.output_type == "error":
        text = "\n".join(output.traceback) or f"{output.ename}: {output.evalue}"
        return parse(terminal(text, "error"))
    data = output.get("data", {})
    has_image = any(mimetype in data for mimetype in pictures.IMAGE_TYPES)
    html = data.get("text/html", "")
    if html.strip() and (scripts or _ESTIMATOR_DIAGRAM not in html):
        fragment = make_offline(parse(html), folder, scripts=scripts, sheets=True)
        runs = scripts and not _LOADS_A_LIBRARY.search(html)
        if _is_visible(fragment):
            if not runs and "<script" in html and _has_empty_chart(fragment):
                fragment.append(_image(data, {}, folder) if has_image else _interactive_only())
            return typeset_html(fragment, macros)
        if runs and not has_image:
            return fragment
        if not has_image:
            return _interactive_only() if re.search("<(div|canvas)", html) else None
    if "text/markdown" in data:
        return make_offline(markdown_to_html(data["text/markdown"], macros), folder, scripts=False)
    if "text/latex" in data and not (has_image and "tabular" in data["text/latex"]):
        return latex_to_html(data["text/latex"], macros)
    if has_image:
        return _image(data, output.get("metadata", {}), folder)
    if "application/pdf" in data:
        warn("A PDF output is left out. Display it as a PNG or SVG as well.")
        return holding(left_out("PDF output: open the notebook to see it"))
    draws = re.search(r"\belement\b", data.get("application/javascript", ""))
    is_loader = any(mimetype.endswith("_load.v0+json") for mimetype in data)
    if (draws and not is_loader) or any(map(_DRAWN_BY_JUPYTER.match, data)):
        return _interactive_only()
    if "application/json" in data:
        text = json.dumps(data["application/json"], indent=2, ensure_ascii=False)
        return parse(highlight(text, "json"))
    if "application/javascript" in data or not data:
        return None
    if WIDGET_VIEW in data:
        return _unsaved_widget(data.get("text/plain", ""))
    if "text/plain" in data:
        return parse(terminal(data["text/plain"], "result"))
    return _interactive_only()


def _is_visible(fragment: Tag) -> bool:
    drawn = ("img", "svg", "table", "hr", "audio", "video")
    return any(fragment.stripped_strings) or fragment.find(drawn) is not None


def _has_empty_chart(fragment: Tag) -> bool:
    """Whether the output holds a place that only its script would fill."""
    if fragment.select_one('[class*="prcbook"]'):
        return False
    places = fragment.select("canvas, div[id]")
    return any(not _is_visible(place) for place in places)


def _interactive_only() -> Tag:
    warn(
        "An interactive output has no static form and is left out. "
        "Have its library display a PNG or SVG as well."
    )
    return holding(left_out("Interactive output: open the notebook to see it"))


def _unsaved_widget(described: str) -> Tag | None:
    if _PROGRESS_BAR.search(described):
        return None
    warn(
        "A widget has no saved value to show and is left out. Use `execute=`, or turn on "
        "Settings > Save Widget State Automatically in JupyterLab and save the notebook again."
    )
    return holding(left_out("Widget: open the notebook to see it"))


def _image(data: Mapping[str, Any], metadata: Mapping[str, Any], folder: Path | None) -> Tag:
    try:
        picture = pictures.from_bundle(data, folder)
    except pictures.PictureError as reason:
        warn(f"An image output is left out: it {reason}.")
        return holding(left_out("Image: unreadable"))
    options = {**metadata, **metadata.get(picture.mimetype, {})}
    attributes = {name: str(options[name]) for name in ("width", "height") if options.get(name)}
    described = data.get("text/plain", "")
    alt = options.get("alt") or ("Figure" if described.startswith("<") else described) or "Figure"
    attributes |= {"src": picture.url, "alt": str(alt)}
    return holding(Tag(name="img", attrs=attributes, can_be_empty_element=True))
