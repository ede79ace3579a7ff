"""Cleaning a table's labels before its scores are sought, since the classes decide those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prcbook.core.data import names
from prcbook.core.data.labels import Coded
from prcbook.core.data.spelling import spell
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles
from prcbook.reading.request import Request
from prcbook.reading.values.classes import code_cells, holds_lists, indicator_values
from prcbook.reading.values.cleaning import ANY, Cleaner, no_predictions_error


def clean_table(
    profile: ColumnProfile,
    sides: Roles,
    request: Request,
    classes: Sequence[Any] = (),
    is_sample: bool = False,
) -> tuple[ColumnProfile, dict[str, int]]:
    """The table as if it had been written clean, and the rows that each option changed.

    Lists of labels are left for `clean_columns`. `classes` adds any that a sample lacks.
    """
    table = profile.table
    cleaner = Cleaner(request, replace(table.origin, roles=sides.by_role), is_sample)
    table = replace(table, header=_headings(profile, sides, cleaner))
    if table.classes is not None:
        table = replace(table, classes=tuple(cleaner.headings(table.classes, "score")))
    if sides.multilabel:
        return ColumnProfile(replace(table, frame=_indicators(profile, cleaner, sides))), {}
    if request.no_answer and not sides.pred:
        raise no_predictions_error()
    blank = Coded(np.full(len(table.frame), -1), [])
    pred = _answers(profile, sides.pred[0]) if sides.pred else blank
    scored = [*classes, *(table.classes or ()), *scored_classes(ColumnProfile(table))]
    cleaned = cleaner.sides(profile.coded(sides.truth[0]), pred, scored)
    frame = table.frame.copy(deep=False)
    for name, side in zip((*sides.truth, *sides.pred), (cleaned.truth, cleaned.pred), strict=False):
        frame[name] = pd.Categorical.from_codes(
            side.codes, pd.Index(list(side.values), dtype=object)
        )
    table = replace(table, frame=frame)
    if cleaned.ignored.any() and not cleaned.ignored.all():
        kept = np.flatnonzero(~cleaned.ignored)
        table = replace(table, frame=frame.iloc[kept], kept=kept)
    return ColumnProfile(table), cleaned.counts()


def _answers(profile: ColumnProfile, name: str) -> Coded:
    """A stray list among single answers is one more answer that is no class."""
    cells = profile.table.frame[name]
    if not holds_lists(cells):
        return profile.coded(name)
    return code_cells(cells.map(str, na_action="ignore"), profile.table.spelled, "")


def scored_classes(profile: ColumnProfile) -> list[str]:
    """The classes in names such as prob_<c>, whether or not an item has them."""
    return [
        text
        for family, members in profile.families.items()
        if family not in names.TRUTH_FAMILIES and len(members) > 1
        for name, text in members.items()
        if profile.is_fractional(name) and names.key(text) not in names.NOT_CLASSES
    ]


def _headings(profile: ColumnProfile, sides: Roles, cleaner: Cleaner) -> tuple[str, ...]:
    header = dict(zip(profile.table.columns, profile.table.header, strict=True))
    # The heading of a column of labels names no class, though it may be 1 or 2.
    lone = {group[0] for group in (sides.truth, sides.pred) if len(group) == 1}
    for role in ("truth", "score"):
        own = [x for x in header if x not in lone and (x in sides.truth) == (role == "truth")]
        renamed = cleaner.headings([header[name] for name in own], role)
        header.update(zip(own, map(spell, renamed), strict=True))
    return tuple(header.values())


def _indicators(profile: ColumnProfile, cleaner: Cleaner, sides: Roles) -> pd.DataFrame:
    """Text in a column of indicators is unreadable, so `no_answer` must empty it first."""
    frame, listed = profile.table.frame.copy(deep=False), cleaner.options.no_answer or ()
    keys = set(map(cleaner.key, listed))
    unnamed = [x for family in names.PRED_FAMILIES for x in profile.families.get(family, ())]
    marks = [name for name in sides.pred or unnamed if not profile.is_fractional(name)]
    for name in marks if listed and len(marks) > 1 else ():
        cells = frame[name].astype(object)
        silent = cells.map(cleaner.key).isin(keys).to_numpy()
        if ANY in listed:
            silent = silent | ~np.isin(indicator_values(cells), (0, 1))
        frame[name] = cells.mask(silent)
    return frame
