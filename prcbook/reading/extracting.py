"""Reading the values of each role out of a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils.errors import listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.class_columns import classes_of_columns, classes_of_keys
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.labels import Coded, factorize
from prcbook.core.data.numbers import as_numbers
from prcbook.core.data.origin import Origin
from prcbook.core.data.spelling import spell
from prcbook.reading.arrays import as_matrices
from prcbook.reading.columns.group_columns import with_own_groups
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles
from prcbook.reading.values import vectors
from prcbook.reading.values.classes import (
    as_text,
    find_gaps,
    holds_lists,
    indicator_values,
    typed,
)
from prcbook.reading.values.cleaning import Cleaner
from prcbook.reading.values.gaps import check_complete, check_readable
from prcbook.reading.values.lists import parse_list, split_labels
from prcbook.reading.values.numbers import NumberReader
from prcbook.reading.values.role_values import (
    Column,
    Columns,
    LabelSets,
    Numbers,
    labels_in,
)
from prcbook.reading.values.series import even_lists


class Extractor:
    """Turns the columns that have a role into values, and collects `notes` on the way."""

    def __init__(
        self,
        profile: ColumnProfile,
        roles: Roles,
        origin: Origin,
        labels: Sequence[Any] | None,
        decimal: str | None,
    ) -> None:
        self._profile, self._table, self._roles = profile, profile.table, roles
        self._origin, self._labels = origin, labels
        self._lone = {x: names[0] for x, names in roles.by_role.items() if not ROLES[x].is_group}
        numeric = [name for role, name in self._lone.items() if ROLES[role].holds != "ids"]
        self._numbers = NumberReader(self._table, [*roles.score, *numeric], decimal)
        self.notes: list[str] = []

    def columns(self, classes: Sequence[Any] = (), cleaner: Cleaner | None = None) -> Columns:
        """The values of each role. `classes` are any that are known from elsewhere."""
        score = self._scores()
        if cleaner and score and score.classes and self._roles.score_is_vector:
            score = replace(score, classes=cleaner.headings(score.classes, "score"))
        found: dict[str, Any] = self._sides(score)
        for role, name in self._lone.items():
            if (holds := ROLES[role].holds) == "ids":
                found[role] = self._profile.coded(name)
                if role == "groups" and self._origin.was_guessed(role):
                    found[role], notes = with_own_groups(found[role])
                    self.notes += notes
            else:
                found[role] = Numbers(self._numbers.read(name, whole=holds == "whole numbers"))
        if score is not None and score.classes is not None and score.keyed:
            known = list(classes) or labels_in(found.get("truth"), found.get("pred"))
            score = replace(score, classes=classes_of_keys(score.classes, known, self._labels))
        if percent := self._numbers.percent_columns:
            self.notes.append(f"Read {listing(percent)} as percentages.")
        return self._best_of_few(Columns.of(found | {"score": score}))

    def check_cells(self, columns: Columns, drop_missing: bool) -> None:
        """Refuse unreadable cells and, unless their rows are to be dropped, missing ones."""
        check_readable(columns, self._table.frame, self._origin, self._roles.score_is_vector)
        if not drop_missing:
            check_complete(columns, self._table.frame, self._origin)

    def _scores(self) -> Numbers | None:
        names = self._roles.score
        if not names:
            return None
        if self._roles.score_is_vector:
            cells = self._table.frame[names[0]]
            if (matrix := even_lists(cells)) is not None:
                return Numbers(as_numbers(matrix, "score", self._origin))
            parsed = [parse_list(x) if isinstance(x, str) else x for x in cells.tolist()]
            return vectors.stack(parsed, self._origin)
        columns = [self._numbers.read(name) for name in names]
        values = columns[0] if len(columns) == 1 else np.stack(columns).T
        return Numbers(values, self._roles.score_classes)

    def _best_of_few(self, columns: Columns) -> Columns:
        """Lists that score only each item's top few classes still give the best, and its score."""
        score = columns.score
        if not self._roles.score_is_vector or self._roles.multilabel:
            return columns
        if score is None or score.classes is None or columns.pred is not None:
            return columns
        sizes = (~np.isnan(score.values)).sum(axis=1)
        if sizes.max() == len(score.classes) > 1 or not sizes.any():
            return columns
        best = np.nan_to_num(score.values, nan=-np.inf).argmax(axis=1)
        self.notes.append(
            f"{quote(self._roles.score[0])} scores only the top {sizes.max()} of the classes in "
            "each row, so the best one and its score were used."
        )
        return replace(
            columns,
            score=None,
            pred=factorize(Coded(np.where(sizes > 0, best, -1), score.classes), ""),
            top_score=Numbers(score.values[np.arange(len(best)), best]),
        )

    def _sides(self, score: Numbers | None) -> dict[str, Column]:
        """The truth and the predictions, whose labels have to be spelled alike."""
        found: dict[str, Column] = {}
        lists: dict[str, list[Any]] = {}
        for role in ("truth", "pred"):
            names = self._roles.by_role.get(role, ())
            if len(names) > 1:
                written = [self._table.written(name) for name in names]
                values = np.stack([indicator_values(self._table.frame[name]) for name in names]).T
                classes = classes_of_columns(written, labels_in(found.get("truth")), self._labels)
                if classes and role == "truth":
                    classes = list(map(typed([spell(x) for x in classes]).get, map(spell, classes)))
                found[role] = Numbers(values, classes)
            elif names and (matrix := self._indicator_matrix(names[0])) is not None:
                found[role] = Numbers(matrix)
            elif names and self._roles.multilabel:
                lists[role] = self._lists(names[0])
            elif names:
                found[role] = self._profile.coded(names[0])
        matrices = {} if self._roles.label_sep else as_matrices(lists, score)
        for role, cells in lists.items():
            what = self._origin.what(role)
            if role not in matrices:
                found[role] = LabelSets.of(cells, what)
            else:
                matrix = matrices[role]
                found[role] = Numbers(matrix) if matrix.ndim == 2 else factorize(matrix, what)
        return (
            self._retyped(found, score) if self._table.spelled or self._roles.label_sep else found
        )

    def _indicator_matrix(self, name: str) -> Array | None:
        """A stored matrix of 0 and 1, without the detour through lists."""
        matrix = even_lists(self._table.frame[name])
        fits = matrix is not None and matrix.shape[1] > 2 and np.isin(matrix, (0, 1)).all()
        return matrix if fits else None

    def _lists(self, name: str) -> list[Any]:
        cells = self._table.frame[name]
        if holds_lists(cells):
            return cells.tolist()
        coded = self._profile.coded(name)
        if self._profile.lists(name):
            parsed = [_whole_numbers(parse_list(str(text))) for text in coded.values]
            blank: list[Any] | None = None
        else:
            mark = self._roles.label_sep
            parsed = [split_labels(spell(x), mark) if mark else [x] for x in coded.values]
            blank = [] if coded.values else None  # a column with nothing in it failed to export
            if empty := int((coded.codes < 0).sum()):
                self.notes.append(f"{quote(name)} is empty in {counted(empty, 'row')}: no labels.")
        parsed.append(blank)
        return [parsed[code] for code in coded.codes.tolist()]

    def _retyped(self, sides: dict[str, Column], score: Numbers | None) -> dict[str, Column]:
        texts = {
            role: as_text(side if isinstance(side, Coded) else side.items)
            for role, side in sides.items()
            if not isinstance(side, Numbers)
        }
        declared = [*(self._labels or ()), *labels_in(score)]
        lone = score is not None and score.values.ndim == 1
        gaps, doubtful = find_gaps([each.values for each in texts.values()], declared, lone)
        if doubtful:
            self.notes.append(
                f"{listing(sorted(doubtful))} was read as a class. If it marks a missing label, "
                "empty those cells."
            )
        seen = dict.fromkeys(x for each in texts.values() for x in each.values if x not in gaps)
        classes = typed(seen)
        for role, coded in texts.items():
            side = sides[role]
            items = factorize(Coded(coded.codes, [classes.get(x) for x in coded.values]), "")
            sides[role] = side.with_items(items) if isinstance(side, LabelSets) else items
        return sides


def _whole_numbers(items: Any) -> Any:
    """NumPy prints [0 1 0] and [0. 1.] without commas, so those arrive as text."""
    if isinstance(items, list) and all(x in ("0", "1", "0.", "1.") for x in items):
        return [int(item[0]) for item in items]
    return items
