"""Arrays, lists, tensors and series to Predictions. NumPy input needs no pandas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array
from prcbook.core.data.class_columns import classes_of_columns, classes_of_keys
from prcbook.core.data.column_roles import ROLES, argument_of
from prcbook.core.data.labels import Coded, factorize, tidy
from prcbook.core.data.multilabel import AnyRows
from prcbook.core.data.names import check_no_weights
from prcbook.core.data.numbers import as_numbers, headings
from prcbook.core.data.origin import Origin
from prcbook.reading.assembling import assemble, check_lengths
from prcbook.reading.columns.group_columns import find_groups, groups_note, with_own_groups
from prcbook.reading.objects import (
    as_label_list,
    check_indexes,
    is_columnar,
    is_frame,
    is_pandas,
    plain_items,
    to_numpy,
)
from prcbook.reading.options import LabelOptions
from prcbook.reading.snapshot import copy_columns, copy_frame
from prcbook.reading.values import vectors
from prcbook.reading.values.cleaning import Cleaner, clean_columns
from prcbook.reading.values.role_values import LISTS, Column, Columns, LabelSets, Numbers, labels_in

_PEEK = 64


def from_arrays(
    y_true: Any, y_score: Any = None, *, data: Any = None, labels: Any = None, **arguments: Any
) -> AnyRows:
    """Validate what `evaluate` was given. Beside `data`, any argument may name its columns.

    >>> from_arrays(["no", "yes"], [0.2, 0.9]).pos_label
    'yes'
    >>> from_arrays([{"a"}, {"a", "b"}], y_pred=[{"a"}, {"b"}]).task
    'multilabel'
    """
    if y_true is None:
        raise InputError("y_true is None. Give the true class of each item.")
    labels = as_label_list(labels)
    frame = None if data is None else _as_frame(data)
    arguments |= {"y_true": y_true, "y_score": y_score}
    given = {x: value for x in ROLES if (value := arguments.pop(argument_of(x), None)) is not None}
    declined = [role for role in given if given[role] is False and ROLES[role].declining]
    given = {role: value for role, value in given.items() if role not in declined}
    options = LabelOptions(labels=None if labels is None else tuple(labels), **arguments)
    roles = {role: names for role in given if (names := _column_names(given[role], frame, role))}
    notes = []
    if frame is not None and "groups" not in (*given, *declined):
        used = {name for names in roles.values() for name in names}
        found = find_groups(frame, {name: str(name) for name in frame.columns if name not in used})
        if found is not None:
            roles["groups"], notes = [found], [groups_note(str(found))]
    for role, names in roles.items():
        given[role] = _select(frame, names)
    if frame is not None and "truth" in roles and "sample_weight" not in (*given, *declined):
        used = {name for names in roles.values() for name in names}
        check_no_weights(str(name) for name in frame.columns if name not in used)
    origin = Origin(
        roles={role: tuple(map(str, names)) for role, names in roles.items()},
        options=options.given | ({"item_id": False} if "item_id" in declined else {}),
        passed={role: tuple(map(str, headings(value))) for role, value in given.items()},
    )
    check_indexes({**{origin.what(role): value for role, value in given.items()}, "data": data})
    columns = copy_columns(_columns(given, labels, Cleaner(options, origin)))
    if notes and isinstance(ids := columns.carried["groups"], Coded):
        ids, more = with_own_groups(ids)
        columns, notes = replace(columns, carried={**columns.carried, "groups": ids}), notes + more
    check_lengths(columns, frame, origin)
    if options.cleans:
        columns, origin = clean_columns(columns, options, origin)
    return assemble(columns, options, None if frame is None else copy_frame(frame), origin, notes)


def _as_frame(data: Any) -> Any:
    if is_pandas(data) and is_frame(data):
        return data
    if is_pandas(data) and hasattr(data, "to_frame"):
        return data.to_frame()
    from prcbook.reading.frames import from_memory

    return from_memory(data).frame


def _column_names(value: Any, frame: Any, role: str) -> list[Any]:
    what = Origin().what(role)
    if isinstance(value, str):
        if frame is None:
            raise InputError(
                f"{what} is the text {quote(value)}. To name a column, give its table as `data=`; "
                "to read a file, use pb.read()."
            )
        names = [value]
    elif frame is not None and isinstance(value, list | tuple) and value:
        names = list(value)
        is_text = len(names) <= frame.shape[1] and all(isinstance(name, str) for name in names)
        if not is_text or (ROLES[role].holds in ("classes", "ids") and len(names) == len(frame)):
            return []
    else:
        return []
    if unknown := [name for name in names if name not in frame.columns]:
        raise InputError(
            f"{what} names {listing(unknown)}, but `data=` has the columns "
            f"{listing(frame.columns, 20)}. Use one of those."
        )
    if frame[names].shape[1] != len(names):
        raise InputError(f"`data=` has several columns named {listing(names)}. Rename them.")
    return names


def _select(frame: Any, names: list[Any]) -> Any:
    return frame[names[0]] if len(names) == 1 else frame[names]


def _columns(given: dict[str, Any], labels: list[Any] | None, cleaner: Cleaner) -> Columns:
    origin = cleaner.origin
    plain = {role: _unwrap(value, origin.what(role)) for role, value in given.items()}
    sides: dict[str, Any] = {role: plain.pop(role) for role in ("truth", "pred") if role in plain}
    found: dict[str, Any] = {
        role: (_ids if ROLES[role].holds == "ids" else _numbers)(value, role, origin)
        for role, value in plain.items()
    }
    found |= _label_columns(sides, found.get("score"), origin)
    for role in ("truth", "pred", "score"):
        column = found.get(role)
        if isinstance(column, Numbers) and column.classes is not None:
            others = {"truth": (), "pred": ("truth",), "score": ("truth", "pred")}[role]
            known = [
                x if isinstance(found[side], Numbers) else cleaner.renamed(x, side)
                for side in others
                for x in labels_in(found.get(side))
            ]
            match = classes_of_keys if column.keyed else classes_of_columns
            named = column.classes
            # pandas numbers the columns that nobody named
            if column.keyed or list(named) != list(range(len(named))):
                named = cleaner.headings(named, role)
            found[role] = replace(column, classes=match(named, list(dict.fromkeys(known)), labels))
    return Columns.of(found)


def _ids(value: Any, role: str, origin: Origin) -> Column:
    if isinstance(ids := _label_column(value, role, origin), Numbers):
        raise InputError(f"{origin.what(role)} must be one column, with an id for each row.")
    return ids


def _unwrap(value: Any, what: str) -> Any:
    """A list, a NumPy array, or a pandas Series or DataFrame of several columns."""
    if isinstance(value, list | tuple | range):
        return plain_items(list(value) if isinstance(value, range) else value)
    if not is_columnar(value) and not isinstance(value, Mapping):
        return to_numpy(value, what)
    from prcbook.reading.frames import as_series

    if is_frame(value) or isinstance(value, Mapping):
        frame = _as_frame(value)
        return frame.iloc[:, 0] if frame.shape[1] == 1 else frame
    return as_series(value, what)


def _peek(value: Any) -> list[Any]:
    if is_frame(value) or getattr(value, "ndim", 1) > 1:
        return []
    head = value.iloc[:_PEEK] if is_pandas(value) else value[:_PEEK]
    return list(head.tolist() if hasattr(head, "tolist") else head)


def _numbers(value: Any, role: str, origin: Origin) -> Numbers:
    names = None
    if is_pandas(value):
        from prcbook.reading.values.series import even_lists, plain_array

        if is_frame(value):
            names = list(value.columns)
            if len(set(value.dtypes)) == 1 and isinstance(value.dtypes.iloc[0], np.dtype):
                value = value.to_numpy()
            elif names:
                value = np.column_stack([plain_array(cells) for _, cells in value.items()])
        elif (matrix := even_lists(value)) is not None:
            value = matrix
        elif any(map(vectors.is_vector, _peek(value))):
            value = value.tolist()
        else:
            names, value = [value.name], plain_array(value)
    cells = [cell for cell in _peek(value) if vectors.is_vector(cell)]
    if cells and (not isinstance(value, list | tuple) or not _is_row_of_numbers(cells[0])):
        return vectors.stack(value, origin, role)
    return Numbers(as_numbers(value, role, origin), names)


def _is_row_of_numbers(cell: Any) -> bool:
    return isinstance(cell, list | tuple) and not any(map(vectors.is_vector, cell))


def _label_columns(
    sides: dict[str, Any], score: Numbers | None, origin: Origin
) -> dict[str, Column]:
    lists = {
        role: value.tolist() if hasattr(value, "tolist") else value
        for role, value in sides.items()
        if any(isinstance(cell, LISTS) for cell in _peek(value))
    }
    matrices = as_matrices(lists, score)
    sides = sides | matrices
    return {
        role: LabelSets.of(lists[role], origin.what(role))
        if role in lists and role not in matrices
        else _label_column(value, role, origin)
        for role, value in sides.items()
    }


def as_matrices(lists: dict[str, list[Any]], score: Numbers | None) -> dict[str, Array]:
    """The sides whose lists are indicators, or all hold one label, rather than sets of labels.

    Three or more of 0 and 1 can only be indicators. Shorter lists need the other side to agree.
    """
    width = score.values.shape[1] if score is not None and score.values.ndim == 2 else None
    found = {role: _as_matrix(cells, width) for role, cells in lists.items()}
    matrices = {role: matrix for role, matrix in found.items() if matrix is not None}
    agree = len(matrices) == len(lists) and len({each.ndim for each in matrices.values()}) == 1
    return {role: x for role, x in matrices.items() if agree or x.shape[1:] > (2,)}


def _as_matrix(cells: Sequence[Any], width: int | None) -> Array | None:
    rows: list[Any] = [cell for cell in cells if isinstance(cell, list | tuple | np.ndarray)]
    if any(
        tidy(cell) is not None for cell in cells if not isinstance(cell, list | tuple | np.ndarray)
    ):
        return None
    lengths = {len(row) for row in rows}
    if (
        len(lengths) != 1
        or (size := lengths.pop()) == 0
        or (size > 1 and width not in (None, size))
    ):
        return None
    if len(rows) < len(cells):
        rows = [cell if isinstance(cell, LISTS) else [np.nan] * size for cell in cells]
    if size == 1:
        return np.fromiter((row[0] for row in rows), object, len(rows))
    try:
        matrix = np.array(rows)
        if matrix.dtype == object:
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    if matrix.dtype.kind not in "biuf" or matrix.ndim != 2:
        return None
    return None if ((matrix > 1) | (matrix < 0)).any() else matrix


def _label_column(value: Any, role: str, origin: Origin) -> Column:
    if is_frame(value):
        return _numbers(value, role, origin)
    if is_pandas(value):
        from prcbook.reading.values.series import code_series

        return code_series(value, origin.what(role))
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.shape[1] > 1:
        exact = value.dtype.kind in "biu"
        return Numbers(value if exact else as_numbers(value, role, origin))
    return factorize(value, origin.what(role))
