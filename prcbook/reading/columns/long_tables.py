"""Refusing tables that have several rows for each item: one for each class, or for each model."""

import shlex
from collections.abc import Sequence

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array
from prcbook.core.data import names
from prcbook.core.data.class_columns import match_names
from prcbook.core.data.spelling import spell
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.values.numbers import rough_numbers

LEVELS = names.MODEL | names.SCORED_CLASS
_MOST = 0.9
_FEWEST_WITHOUT_IDS = 20
_SOME = 2_000
_MOST_COLUMNS = 50


def check_one_row_each(
    profile: ColumnProfile, free: Sequence[str], truth: Sequence[str], score: Sequence[str]
) -> None:
    """Pooling such rows would count each item several times, with scores that mean other things."""
    ids = id_columns(profile, free)
    for name in profile.named(names.MODEL, free):
        if not profile.lists(name) and _stacks_models(profile, name, ids, truth):
            raise InputError(
                f"The table seems to have a row for each item and model, with the model in "
                f"{quote(name)}, and pooled figures would describe no model. Run `prcbook "
                f"compare FILE --models-in {shlex.quote(name)}`, or split it into a table for each "
                "model. To pool the rows all the same, remove that column."
            )
    if len(truth) != 1 or len(score) != 1 or profile.lists(score[0]) or profile.lists(truth[0]):
        return
    # In a wide table of features, only a name makes a column worth a look.
    for name in free if len(free) <= _MOST_COLUMNS else profile.named(names.SCORED_CLASS, free):
        if _lists_classes(profile, name, ids, truth[0], score[0]):
            raise InputError(
                f"The table seems to have a row for each item and class, with the class that "
                f"{quote(score[0])} scores in {quote(name)}. If so, give "
                f"`scored_class={name!r}`. If each row is an item, remove {quote(name)}."
            )


def id_columns(profile: ColumnProfile, free: Sequence[str]) -> list[str]:
    """The columns whose names say that they identify an item."""
    return [
        name
        for name in free
        if names.is_id(profile.table.written(name))
        and profile.keys[name] not in LEVELS
        and not profile.lists(name)
    ]


def _rows_of_some_items(profile: ColumnProfile, id_column: str) -> Array:
    """All the rows of the first items, which say as much as the whole of a long table."""
    ids = profile.table.frame[id_column]
    return np.flatnonzero(ids.isin(ids.iloc[:_SOME]))


def _codes(profile: ColumnProfile, name: str, rows: Array | slice = slice(None)) -> Array:
    cells = profile.table.frame[name].iloc[rows]
    cells = cells.map(str) if profile.lists(name) else cells
    return np.asarray(pd.factorize(cells, use_na_sentinel=False)[0], np.int64)


def _distinct_in_each(items: Array, values: Array) -> Array:
    width = int(values.max()) + 1
    return np.bincount(pd.unique(items * width + values) // width)


def _repeated_items(items: Array, levels: Array, truths: Sequence[Array]) -> Array:
    """A mask of the items that have several rows, each at another level, and one truth."""
    sizes = np.bincount(items)
    repeated = (sizes > 1) & (_distinct_in_each(items, levels) == sizes)
    for truth in truths:
        repeated &= _distinct_in_each(items, truth) == 1
    return np.asarray(repeated)


def _stacks_models(
    profile: ColumnProfile, name: str, ids: Sequence[str], truth: Sequence[str]
) -> bool:
    models = _codes(profile, name)
    if not models.any():
        return False
    truths = [_codes(profile, column) for column in truth]
    for column in ids:
        rows = _rows_of_some_items(profile, column)
        items = _codes(profile, column, rows)
        if _repeated_items(items, models[rows], [x[rows] for x in truths])[items].mean() > 0.5:
            return True
    # Without ids, the sign is that every model has the same truths in the same order.
    sizes = np.bincount(models)
    if sizes.min() != sizes.max() or sizes[0] < _FEWEST_WITHOUT_IDS:
        return False
    if any(_codes(profile, column).max() + 1 == len(models) for column in ids):
        return False
    order = np.argsort(models, kind="stable").reshape(len(sizes), -1)
    return all((x[order] == x[order[0]]).all() for x in truths) and any(x.any() for x in truths)


def _lists_classes(
    profile: ColumnProfile, name: str, ids: Sequence[str], truth: str, score: str
) -> bool:
    if profile.lists(name):
        return False
    sampled = list({spell(cell) for cell in profile.cells(name)})
    classes = profile.labels(truth)
    if len(sampled) < 2 or 2 * len(match_names(sampled[:1000], classes)) <= len(classes):
        return False
    levels = _codes(profile, name)
    sizes = np.bincount(levels)
    # A feature of 0 and 1 also looks like the classes, so there the scores must bear it out.
    telling = profile.keys[name] in names.SCORED_CLASS or not profile.is_numeric(name)
    if not telling and sizes.min() < _MOST * sizes.max():
        return False
    groupings = []
    for column in ids:
        rows = _rows_of_some_items(profile, column)
        groupings.append((rows, _codes(profile, column, rows), telling))
    if not ids and len(levels) >= _FEWEST_WITHOUT_IDS and sizes.min() == sizes.max():
        # Without ids, an item is the nth row of every class.
        grid = np.argsort(levels.astype(np.int16), kind="stable").reshape(len(sizes), -1)[:, :_SOME]
        groupings.append((grid.ravel(), np.tile(np.arange(grid.shape[1]), len(sizes)), False))
    for rows, items, is_enough in groupings:
        found = _repeated_items(items, levels[rows], [_codes(profile, truth, rows)])
        if not is_enough:
            scores = rough_numbers(profile.table.frame[score].iloc[rows])
            found &= np.abs(np.bincount(items, scores) - 1) < 0.02
        if found[items].mean() >= _MOST:
            return True
    return False
