"""Column profiles: what each column holds in a sample, used to infer the columns' roles."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import quote
from prcbook._utils.limits import MAX_CLASSES, PROBABILITY_SLACK, ROW_SUM_SLACK
from prcbook._utils.types import Array
from prcbook.core.data import names
from prcbook.core.data.classes import check_label_length, not_classes
from prcbook.core.data.labels import Coded, tidy
from prcbook.reading.table import Table
from prcbook.reading.values.classes import code_cells, holds_lists, indicator_values
from prcbook.reading.values.lists import are_bracketed, parse_list
from prcbook.reading.values.numbers import rough_numbers
from prcbook.reading.values.role_values import LISTS
from prcbook.reading.values.series import even_lists
from prcbook.reading.values.vectors import is_scored_label, is_vector, unpack

_SAMPLE_ROWS = 5000
_SAMPLE_CELLS = 2_000_000
_PEEK = 50
_LONGEST_LIST = 2**20


class ColumnProfile:
    """Answers questions about columns, each at most once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        rows, width = table.frame.shape
        most = max(_PEEK, min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(width, 1)))
        # Seeded rather than evenly spaced: files often repeat their classes in a cycle.
        chosen = np.random.default_rng(0).choice(rows, most, replace=False) if rows > most else None
        self._sample = table.frame if chosen is None else table.frame.iloc[np.sort(chosen)]
        self._kinds = table.frame.dtypes.to_dict()
        self._numbers: dict[str, Array] = {}
        self._coded: dict[str, Coded] = {}
        self._distincts: dict[str, pd.Series[Any]] = {}
        self._lists: dict[str, list[Any]] = {}

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each column's name in the form that `names` lists. A repeated name keeps its key."""
        return {name: names.key(self.table.written(name)) for name in self.table.columns}

    @cached_property
    def families(self) -> dict[str, dict[str, str]]:
        """For each family such as score_<c>, the class text of each of its columns."""
        found: dict[str, dict[str, str]] = {}
        for name in self.table.columns:
            if part := names.split_name(self.table.written(name)):
                found.setdefault(part.family, {})[name] = part.label
        return found

    def named(self, known: frozenset[str], among: Iterable[str]) -> list[str]:
        return [name for name in among if self.keys[name] in known]

    def cells(self, name: str) -> list[Any]:
        return self._sample[name].tolist()

    def numbers(self, name: str) -> Array:
        if name not in self._numbers:
            self._numbers[name] = rough_numbers(self._sample[name])
        return self._numbers[name]

    def _finite(self, name: str) -> Array:
        values = self.numbers(name)
        return np.asarray(values[np.isfinite(values)])

    def is_numeric(self, name: str) -> bool:
        """Whether most filled cells are numbers; a few bad ones are reported later, by line."""
        found = len(self._finite(name))
        if 2 * found >= len(self._sample):
            return True
        return found > 0 and 2 * found >= sum(tidy(cell) is not None for cell in self.cells(name))

    def is_fractional(self, name: str) -> bool:
        return self.is_numeric(name) and bool((self._finite(name) % 1 != 0).any())

    def is_probability(self, name: str) -> bool:
        inside = np.abs(self._finite(name) - 0.5) <= 0.5 + PROBABILITY_SLACK
        return self.is_numeric(name) and bool(inside.all())

    def is_indicator(self, name: str) -> bool:
        values = indicator_values(self._sample[name])
        filled = sum(tidy(cell) is not None for cell in self.cells(name)[:_PEEK])
        hits = np.isin(values[:_PEEK], (0, 1)).sum()
        return bool(hits > 0.7 * filled) and not self.is_fractional(name)

    def total(self, columns: Sequence[str]) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(np.sum([self.numbers(name) for name in columns], axis=0))

    def sum_to_one(self, columns: Sequence[str]) -> bool:
        total = self.total(columns)
        near = np.abs(total[np.isfinite(total)] - 1) <= ROW_SUM_SLACK + 1e-9
        return len(near) > 0 and bool(near.mean() > 0.95)

    def lists(self, name: str) -> list[Any]:
        """Some of a column's cells as lists or mappings, if that is what it holds."""
        if self._kinds[name].kind in "biufmM":
            return []
        if name not in self._lists:
            filled = (x for x in self.cells(name) if not isinstance(x, str) or x)
            head = list(islice((x for x in filled if isinstance(x, str) or is_vector(x)), _PEEK))
            found = [cell for cell in head if not isinstance(cell, str) and is_vector(cell)]
            texts = list(dict.fromkeys(cell.strip() for cell in head if isinstance(cell, str)))
            if not found and (self.keys[name] in names.SCORE or are_bracketed(texts)):
                found = [cell for cell in map(parse_list, texts) if cell is not None]
                found = found if 2 * len(found) >= len(set(texts) - {""}) else []
            self._lists[name] = found
        return self._lists[name]

    def has_scored_labels(self, name: str) -> bool:
        """Whether cells are what a Hugging Face pipeline returns."""
        for cell in self.lists(name)[:1]:
            while isinstance(cell, list | np.ndarray) and len(cell):
                cell = cell[0]
            return is_scored_label(cell)
        return False

    def has_score_vectors(self, name: str) -> bool:
        rows = [unpack(cell) or [] for cell in self.lists(name)]
        return any(isinstance(row, dict) or any(map(_is_fraction, row)) for row in rows)

    def coded(self, name: str) -> Coded:
        """The whole of a column of single labels."""
        if name not in self._coded:
            cells = self.table.frame[name]
            self._coded[name] = code_cells(cells, self.table.spelled, f"column {quote(name)}")
        return self._coded[name]

    def _distinct(self, name: str) -> "pd.Series[Any]":
        """A column's distinct cells, untidied, so that a million ids cost little to refuse."""
        if name not in self._distincts:
            self._distincts[name] = self.table.frame[name].drop_duplicates()
        return self._distincts[name]

    def labels(self, name: str) -> list[Any]:
        """The distinct labels in the whole of a column, up to the limit on classes."""
        cells = self.table.frame[name]
        if holds_lists(cells):
            if (matrix := even_lists(cells)) is not None:
                return [tidy(label) for label in np.unique(matrix)[: MAX_CLASSES + 1]]
            lists = [cell if isinstance(cell, LISTS) else [cell] for cell in cells.tolist()]
        else:
            head = self._distinct(name).iloc[: MAX_CLASSES + 1]
            if huge := [x for x in head.tolist() if isinstance(x, str) and len(x) > _LONGEST_LIST]:
                check_label_length(huge[0])
            values = code_cells(head, self.table.spelled, f"column {quote(name)}").values
            if not self.lists(name):
                return list(values)
            lists = [parse_list(str(text)) or [] for text in values]
        found = dict.fromkeys(tidy(label) for each in lists for label in each)
        return [label for label in found if label is not None][: MAX_CLASSES + 1]

    def check_variety(self, name: str) -> None:
        """Refuse a column of single labels that no tidying could bring within the limit."""
        cells = self._distinct(name)
        if len(cells) > 3 * MAX_CLASSES:
            rows = len(self.table.frame)
            raise not_classes(f"column {quote(name)}", len(cells), rows, cells.iloc[0])


def _is_fraction(item: Any) -> bool:
    try:
        return float(item) % 1 > 0
    except (TypeError, ValueError, OverflowError):
        return False
