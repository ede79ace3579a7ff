"""Keeping explorers alive in an exported page."""

from typing import Any

from nbformat import NotebookNode

TEMPLATE_GLOBALS: dict[str, Any] = {}


def prepare(notebook: NotebookNode) -> None:
    """Bring the explorers in a copy of the notebook up to date before it is exported."""
