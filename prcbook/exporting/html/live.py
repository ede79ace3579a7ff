"""Keeping explorers alive in an exported page."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nbformat import NotebookNode, from_dict

from prcbook.explorers import sources
from prcbook.explorers.outputs import FORMAT, LIVE_CLASS, MIME_TYPE, carried_state, picture_in
from prcbook.exporting.html.problems import warn
from prcbook.exporting.html.widgets import WIDGET_STATE, WIDGET_VIEW

TEMPLATE_GLOBALS: dict[str, Any] = {"sources": sources}


def prepare(notebook: NotebookNode) -> None:
    """Make each explorer in a copy of the notebook one output, with its latest state."""
    models = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    latest = {key: model.get("state", {}).get("_stored") for key, model in models.items()}
    for model in models.values():
        state = model.get("state", {})
        if LIVE_CLASS in state.get("_dom_classes", ()):
            # Inside another widget, an explorer is found through the saved widget state.
            model["model_name"], model["state"] = "OutputModel", {"outputs": [_saved(state)]}
        elif model.get("model_name") == "OutputModel":
            state["outputs"] = list(_joined(_caught_up(state.get("outputs", []), latest)))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(_joined(cell.outputs))


def _saved(state: Mapping[str, Any]) -> NotebookNode:
    stored = {"format": FORMAT, "state": carried_state(state)}
    if not str(state.get("_anywidget_id")).startswith("prcbook.explorers."):
        stored |= {"esm": state.get("_esm"), "css": state.get("_css")}
    return _output(stored, state.get("_still", ""))


def _caught_up(outputs: list[Any], latest: Mapping[str, Any]) -> Iterator[Any]:
    """After a reload, a picture in an Output widget is current only in its own model."""
    stored = None
    for output in outputs:
        data = output.get("data", {})
        yield {**output, "data": stored["data"]} if stored and MIME_TYPE in data else output
        stored = latest.get(data.get(WIDGET_VIEW, {}).get("model_id"))


def _joined(outputs: Iterable[Any]) -> Iterator[Any]:
    """Join each widget's output with that of its picture, which holds what has changed since."""
    leader: Mapping[str, Any] | None = None
    for output in outputs:
        data = output.get("data", {})
        stored, html = data.get(MIME_TYPE), data.get("text/html", "")
        if stored is None:
            yield output
        elif stored.get("format") != FORMAT:
            warn("An explorer was saved by a newer prcbook, so it is shown as a picture. Upgrade.")
            yield _output(None, html)
        elif WIDGET_VIEW in data:
            leader = stored
        elif "changed" not in stored:
            yield output
        else:
            yield _output(leader and {**leader, "state": leader["state"] | stored["changed"]}, html)
            leader = None


def _output(stored: Mapping[str, Any] | None, html: str) -> NotebookNode:
    data = {"text/html": picture_in(html), **({} if stored is None else {MIME_TYPE: stored})}
    output: NotebookNode = from_dict({"output_type": "display_data", "data": data, "metadata": {}})  # type: ignore[no-untyped-call]
    return output
