"""Making small notebooks. nbformat is slow to import, so it loads on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbformat import NotebookNode

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def markdown_cell(source: str) -> NotebookNode:
    return _new("new_markdown_cell", source=source)


def code_cell(source: str) -> NotebookNode:
    return _new("new_code_cell", source=source)


def output_cell(data: dict[str, str], metadata: dict[str, Any]) -> NotebookNode:
    output = _new("new_output", output_type="display_data", data=data, metadata=metadata)
    return _new("new_code_cell", outputs=[output])


def notebook_of(*cells: NotebookNode) -> NotebookNode:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # nbformat's own ids are random.
    return _new("new_notebook", cells=list(cells), metadata={"kernelspec": _KERNEL})


def _new(maker: str, **fields: Any) -> NotebookNode:
    from nbformat import from_dict, v4

    node: NotebookNode = from_dict(getattr(v4, maker)(**fields))  # type: ignore[no-untyped-call]
    return node
