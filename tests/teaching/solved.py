"""The solved notebooks, for tests that read them."""

from functools import cache

import nbformat

from prcbook._utils.bundled import NOTEBOOKS

NAMES = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
LESSONS = NAMES[1:9]


@cache
def notebook(name):
    return nbformat.read(NOTEBOOKS / name, as_version=4)


def tagged(name, tag):
    return [cell for cell in notebook(name).cells if tag in cell.metadata.get("tags", [])]


def prose(name):
    return "\n".join(cell.source for cell in notebook(name).cells if cell.cell_type == "markdown")


@cache
def exercises(name):
    """By variable name. An answer key needs nothing from the rest of its notebook."""
    names = {}
    for cell in tagged(name, "answer-key"):
        exec(cell.source, names)
    return {key: value for key, value in names.items() if type(value).__name__ == "Exercise"}
