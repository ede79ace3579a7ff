"""A notebook whose outputs are filled in directly, beside the code that would give them again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from prcbook.api.displayable import view_of
from prcbook.choosing.costs import Costs
from prcbook.choosing.item_prices import PriceArray
from prcbook.display.html import to_html
from prcbook.display.text import to_text

Cell = dict[str, Any]


@dataclass(frozen=True)
class Term:
    """A value, and the Python that gives it in the notebook."""

    code: str
    value: Any

    def call(self, method: str, *arguments: Any, **keywords: Any) -> "Term":
        """Call a method, here and in the notebook."""
        written = [*map(code_of, arguments), *(f"{k}={code_of(v)}" for k, v in keywords.items())]
        result = getattr(self.value, method)(
            *map(_value_of, arguments), **{key: _value_of(v) for key, v in keywords.items()}
        )
        return Term(f"{self.code}.{method}({', '.join(written)})", result)

    def get(self, attribute: str) -> "Term":
        return Term(f"{self.code}.{attribute}", getattr(self.value, attribute))


def code_of(value: Any) -> str:
    """Python for a value. Users' text only ever appears as a string literal."""
    if isinstance(value, Term):
        return value.code
    if isinstance(value, Costs):
        return f"pb.{value.written(code_of)}"
    if isinstance(value, PriceArray):
        return f"prices_{value.digest[:8]}"  # `prices_code` defines it.
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{code_of(k)}: {code_of(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(code_of, value)) + "]"
    if hasattr(value, "tolist"):
        return code_of(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value if isinstance(value, int | float | None) else str(value))


def _value_of(argument: Any) -> Any:
    if isinstance(argument, Term):
        return argument.value
    if isinstance(argument, dict):
        return {key: _value_of(value) for key, value in argument.items()}
    return argument


class Script:
    """Collects cells. Its Markdown is ours alone: users' text goes into outputs and literals."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []

    def heading(self, title: str, introduction: str = "") -> None:
        source = f"## {title}" + (f"\n\n{introduction}" if introduction else "")
        self._add("markdown", source, [])

    def text(self, source: str, *tags: str) -> None:
        self._add("markdown", source, list(tags))

    def run(self, code: str, *, folded: bool = False) -> None:
        """A cell without an output."""
        self._code(code, [], [])
        if folded:
            self.cells[-1]["metadata"]["jupyter"] = {"source_hidden": True}

    def show(self, term: Term, *tags: str) -> None:
        """A cell that displays a value."""
        view = view_of(term.value)
        self.show_bundle(
            term.code,
            {"text/plain": to_text(view) or repr(term.value), "text/html": to_html(view)},
            *tags,
        )

    def show_bundle(self, code: str, data: dict[str, Any], *tags: str) -> None:
        self._code(code, [{"output_type": "display_data", "data": data, "metadata": {}}], tags)

    def notebook(self, settings: Mapping[str, str]) -> dict[str, Any]:
        """The notebook's JSON, with `settings` for our templates."""
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        return {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {
                "kernelspec": kernel,
                "language_info": {"name": "python"},
                "prcbook": dict(settings),
            },
            "cells": self.cells,
        }

    def _code(self, code: str, outputs: list[Cell], tags: Any) -> None:
        self._add("code", code, list(tags))
        self.cells[-1] |= {"outputs": outputs, "execution_count": None}

    def _add(self, kind: str, source: str, tags: list[str]) -> None:
        metadata = {"tags": tags} if tags else {}
        identity = f"cell-{len(self.cells) + 1}"
        self.cells.append(
            {"id": identity, "cell_type": kind, "source": source, "metadata": metadata}
        )
