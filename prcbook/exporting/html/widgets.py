"""Static stand-ins for ipywidgets, from the state saved in the notebook."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from nbformat import NotebookNode, from_dict

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


def expand_widgets(notebook: NotebookNode) -> None:
    """Replace each widget that has only a `repr` to show by what it held when it was saved."""
    saved = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    if saved:
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = [
                    from_dict(shown)  # type: ignore[no-untyped-call]
                    for output in cell.outputs
                    for shown in _expand(output, saved, frozenset())
                ]


def _expand(
    output: Mapping[str, Any], saved: Mapping[str, Any], path: frozenset[str]
) -> Iterator[Mapping[str, Any]]:
    data = output.get("data", {})
    model = data.get(WIDGET_VIEW, {}).get("model_id")
    if model in saved and data.keys() <= {WIDGET_VIEW, "text/plain"}:
        yield from _contents(model, saved, path)
    else:
        yield output


def _contents(
    model: str, saved: Mapping[str, Any], path: frozenset[str]
) -> Iterator[Mapping[str, Any]]:
    if model in path:
        return
    if model not in saved:
        yield _unsaved(model)
        return
    path |= {model}
    kind, state = saved[model].get("model_name"), saved[model].get("state", {})
    layout = saved.get(_referenced(state.get("layout")), {}).get("state", {})
    if layout.get("visibility") in ("hidden", "collapse") or layout.get("display") == "none":
        return
    if kind == "OutputModel":
        for output in state.get("outputs", []):
            yield from _expand(output, saved, path)
    elif "children" in state:
        titles = dict(enumerate(state.get("titles") or ()))
        for index, child in enumerate(state["children"]):
            if kind == "StackModel" and index != state.get("selected_index"):
                continue
            if kind != "StackModel" and titles.get(index):
                yield _display("text/html", f"<p><strong>{escape(titles[index])}</strong></p>")
            yield from _contents(_referenced(child), saved, path)
    elif kind in ("HTMLModel", "HTMLMathModel"):
        label = escape(str(state.get("description", "")))
        yield _display("text/html", f"{label} {state.get('value', '')}".strip())
    elif kind == "ButtonModel":
        yield _display("text/plain", f"[{state.get('description') or 'Button'}]")
    elif kind == "ImageModel":
        for buffer in saved[model].get("buffers", []):
            yield _display("image/png", buffer["data"])  # The content decides the real type.
    elif "value" not in state and "_options_labels" not in state:
        if kind != "PasswordModel":
            yield _unsaved(model)
    elif kind != "PasswordModel":
        description, value = str(state.get("description", "")).rstrip(": "), _value(state)
        yield _display("text/plain", f"{description}: {value}" if description else value)


def _referenced(reference: object) -> str:
    return str(reference).removeprefix("IPY_MODEL_")


def _value(state: Mapping[str, Any]) -> str:
    is_range = "RangeSlider" in str(state.get("_model_name"))
    value = state.get("value")
    if "_options_labels" in state:
        chosen = state.get("index")
        indexes = chosen if isinstance(chosen, list | tuple) else [chosen]
        value = [label for i, label in enumerate(state["_options_labels"]) if i in indexes]
    if isinstance(value, list | tuple):
        names = (item.get("name", "") if isinstance(item, Mapping) else item for item in value)
        return (" to " if is_range else ", ").join(map(str, names)) or "none"
    if isinstance(value, Mapping) and ("year" in value or "hours" in value):
        return _moment(value, is_utc=state.get("_model_name") == "DatetimeModel")
    return "none" if value is None else str(value)


def _moment(value: Mapping[str, int], *, is_utc: bool) -> str:
    parts = []
    if "year" in value:  # As in JavaScript, January is saved as month 0.
        parts.append(f"{value['year']:04}-{value['month'] + 1:02}-{value['date']:02}")
    if "hours" in value:
        seconds = f":{value['seconds']:02}" if value.get("seconds") else ""
        parts.append(f"{value['hours']:02}:{value['minutes']:02}{seconds}")
    return " ".join(parts + ["UTC"] * is_utc)


def _unsaved(model: str) -> dict[str, Any]:
    return {"output_type": "display_data", "data": {WIDGET_VIEW: {"model_id": model}}}


def _display(mimetype: str, content: str) -> dict[str, Any]:
    return {"output_type": "display_data", "data": {mimetype: content}, "metadata": {}}
