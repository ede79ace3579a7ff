"""Static stand-ins for ipywidgets, from the state saved in the notebook."""

from collections.abc import Iterator, Mapping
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
        layout = str(saved[model].get("state", {}).get("layout")).removeprefix("IPY_MODEL_")
        if saved.get(layout, {}).get("state", {}).get("visibility") == "hidden":
            return  # such as a progress bar that has finished
        may_be_empty = saved[model].get("model_name") == "OutputModel"
        yield from list(_contents(model, saved, path)) or ([] if may_be_empty else [output])
    else:
        yield output


def _contents(
    model: str, saved: Mapping[str, Any], path: frozenset[str]
) -> Iterator[Mapping[str, Any]]:
    if model in path or model not in saved:
        return
    path |= {model}
    kind, state = saved[model].get("model_name"), saved[model].get("state", {})
    if kind == "OutputModel":
        for output in state.get("outputs", []):
            yield from _expand(output, saved, path)
    elif "children" in state:
        for child in state["children"]:
            yield from _contents(str(child).removeprefix("IPY_MODEL_"), saved, path)
    elif kind in ("HTMLModel", "HTMLMathModel"):
        yield _display("text/html", str(state.get("value", "")))
    elif kind == "ImageModel":
        for buffer in saved[model].get("buffers", []):
            yield _display("image/png", buffer["data"])  # The content decides the real type.
    elif kind != "PasswordModel" and (value := _value(state)) is not None:
        description = str(state.get("description", "")).rstrip(": ")
        yield _display("text/plain", f"{description}: {value}" if description else str(value))


def _value(state: Mapping[str, Any]) -> object:
    options, chosen = state.get("_options_labels"), state.get("index")
    if not options or chosen is None:
        return state.get("value")
    indexes = chosen if isinstance(chosen, list | tuple) else [chosen]
    return ", ".join(str(option) for index, option in enumerate(options) if index in indexes)


def _display(mimetype: str, content: str) -> dict[str, Any]:
    return {"output_type": "display_data", "data": {mimetype: content}, "metadata": {}}
