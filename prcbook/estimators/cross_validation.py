"""Out-of-fold predictions: each item is scored by a copy of the model that was not fitted on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.utils import _safe_indexing
from sklearn.utils.multiclass import type_of_target

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.labels import position
from prcbook.core.data.numbers import check_length
from prcbook.core.data.origin import Origin
from prcbook.estimators.model_scores import model_outputs
from prcbook.reading.columns.group_columns import find_groups
from prcbook.reading.frames import from_memory

Split = tuple[Array, Array]


@dataclass(frozen=True)
class OutOfFold:
    """The arguments for `evaluate`, and what to say of them."""

    arguments: dict[str, Any]
    notes: list[str]


def out_of_fold(
    model: Any, X: Any, y: Any, cv: Any, labels: Sequence[Any] | None, carried: dict[str, Any]
) -> OutOfFold:
    """Fit and score each fold. `carried` has the weights, counts and groups as they were given."""
    size = len(y)
    table = _table(X, size)
    for role, column in {"X": table, **carried}.items():
        if np.ndim(column):
            check_length(column, size, role, Origin())
    groups = _group_codes(table, carried["groups"])
    splits = _splits(cv, X, y, groups)
    folds = _fit_and_score(model, X, y, splits)
    tested = np.concatenate([test for _, test in splits])
    order = np.argsort(tested, kind="stable")
    rows = tested[order]
    numbers = np.repeat(np.arange(1, len(splits) + 1), [len(test) for _, test in splits])
    name = "fold"
    while name in table.columns:
        name = f"cv_{name}"
    arguments = {role: _safe_indexing(x, rows) if np.ndim(x) else x for role, x in carried.items()}
    notes = [f"The predictions are out of fold; slice by {quote(name)} for each of {len(splits)}."]
    if len(np.unique(rows)) < len(rows) and groups is None:
        arguments["groups"] = rows
        notes.append("Items are tested several times, so the rows of each are one group.")
    if groups is not None:
        notes += _leak_note(splits, groups)
    data = table.iloc[rows].assign(**{name: numbers[order]})
    arguments |= {"y_true": _safe_indexing(y, rows), "data": data, **_joined(folds, order, labels)}
    return OutOfFold(arguments, notes)


def _table(X: Any, size: int) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    return from_memory(X).frame if hasattr(X, "columns") else pd.DataFrame(index=range(size))


def _group_codes(table: pd.DataFrame, groups: Any) -> Array | None:
    """The groups that `evaluate` will find, which the folds must keep whole."""
    if groups is None:
        name = find_groups(table, {name: str(name) for name in table.columns})
        groups = None if name is None else table[name]
    elif isinstance(groups, str):
        if groups not in table.columns:
            raise InputError(
                f"X has no column {quote(groups)} for `groups=`. Give the ids instead."
            )
        groups = table[groups]
    if groups is None or groups is False:
        return None
    codes = pd.factorize(np.asarray(groups).ravel())[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _splits(cv: Any, X: Any, y: Any, groups: Array | None) -> list[Split]:
    if isinstance(cv, Integral) and groups is not None:
        if int(cv) > (count := len(np.unique(groups))):
            raise InputError(
                f"`cv=` is {cv}, but there are {counted(count, 'group')}. Give fewer folds."
            )
        by_class = type_of_target(y) in ("binary", "multiclass")
        kind = model_selection.StratifiedGroupKFold if by_class else model_selection.GroupKFold
    else:
        kind = None
    try:
        splitter = kind(cv) if kind else model_selection.check_cv(cv, y, classifier=True)
        # A splitter that has no use for groups warns if it is given them.
        wants_groups = hasattr(splitter, "set_split_request") or not type(
            splitter
        ).__module__.startswith("sklearn.")
        splits = list(splitter.split(X, y, groups if wants_groups else None))
    except ValueError as error:
        raise InputError(f"`cv=` cannot split these items: {error}") from error
    positions = np.arange(len(y))
    splits = [(positions[train], positions[test]) for train, test in splits]
    if not splits or any(np.isin(test, train).any() for train, test in splits):
        raise InputError("`cv=` must give at least one split, and test no row that it trains on.")
    return splits


def _leak_note(splits: list[Split], groups: Array) -> list[str]:
    if not any(np.isin(groups[test], groups[train]).any() for train, test in splits):
        return []
    return [
        "This splitter tests groups that it also trains on, so the figures do not hold for new "
        "groups. For those, give `cv=` a number or a GroupKFold."
    ]


def _fit_and_score(model: Any, X: Any, y: Any, splits: list[Split]) -> list[dict[str, Any]]:
    folds = []

    def keep(fitted: Any, items: Any, truth: Any) -> float:
        folds.append(model_outputs(fitted, items, truth, None))
        return 0.0

    # As a scorer, `keep` gets test items that are cut correctly even from a precomputed kernel.
    model_selection.cross_validate(
        model, X, y, cv=splits, scoring=keep, n_jobs=1, error_score="raise"
    )
    return folds


def _joined(
    folds: list[dict[str, Any]], order: Array, labels: Sequence[Any] | None
) -> dict[str, Any]:
    """The folds' outputs as one, with the same classes in the same columns."""
    if folds[0]["labels"] is not None:
        classes = list(dict.fromkeys(label for fold in folds for label in fold["labels"]))
        if all(len(fold["labels"]) < len(classes) for fold in folds):
            classes.sort()
        else:
            classes = max((fold["labels"] for fold in folds), key=len)
        wanted = (
            classes
            if labels is None
            else [classes[position(x, classes, "A class in `labels=`")] for x in labels]
        )
        if len(wanted) != len(classes):
            raise InputError(f"`labels=` must list the model's own classes: {listing(classes)}.")
        needs_pred = any(fold["y_pred"] is not None for fold in folds)
        folds, labels = [_over(fold, wanted, needs_pred) for fold in folds], labels or classes
    return {"labels": labels} | {
        key: None if folds[0][key] is None else np.concatenate([fold[key] for fold in folds])[order]
        for key in ("y_score", "y_pred")
    }


def _over(fold: dict[str, Any], classes: list[Any], needs_pred: bool) -> dict[str, Any]:
    """A class that a fold never trained on has no probability there."""
    own, scores, pred = fold["labels"], fold["y_score"], fold["y_pred"]
    if len(own) < len(classes) and not (scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1)):
        raise InputError(
            f"One fold trains on no item of {listing([x for x in classes if x not in own])}, so it "
            "has no score for that class. Use stratified folds, or a model with predict_proba."
        )
    every = np.zeros((len(scores), len(classes)), scores.dtype)
    every[:, [classes.index(label) for label in own]] = scores
    if needs_pred and pred is None:
        pred = np.array(own)[scores.argmax(axis=1)]
    return {"y_score": every, "y_pred": pred}
