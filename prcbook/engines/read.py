"""From a table on an engine to predictions, by the same rules as a table in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from prcbook._utils.errors import InputError, listing
from prcbook._utils.formatting import counted
from prcbook._utils.limits import MAX_CLASSES, PROBABILITY_SLACK
from prcbook.core.data.class_columns import classes_of_keys
from prcbook.core.data.classes import infer_positive
from prcbook.core.data.column_roles import CARRIED
from prcbook.core.data.labels import Coded, tidy
from prcbook.core.data.names import kind_of, split_name
from prcbook.core.data.origin import Origin
from prcbook.core.data.predictions import RowPredictions
from prcbook.core.data.validation import build_predictions
from prcbook.engines import formulas
from prcbook.engines.dropping import dropped_rows
from prcbook.engines.grid import Scale
from prcbook.engines.groups import groups_note, repeating_ids
from prcbook.engines.opening import Frame, LazyTable, lookup, open_table, reported
from prcbook.engines.predictions import EnginePredictions
from prcbook.engines.scans import Scans
from prcbook.engines.validation import TableValidation
from prcbook.engines.values import plain_label
from prcbook.reading.audits.labelled_sheet import is_audit
from prcbook.reading.columns.cleaned_table import clean_table
from prcbook.reading.columns.policy_columns import with_policy_class, with_policy_columns
from prcbook.reading.columns.preview import preview, previewed_in_errors
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles, find_roles, find_sides
from prcbook.reading.frames import from_arrow
from prcbook.reading.limits import check_shape
from prcbook.reading.options import Dialect
from prcbook.reading.read import overruled_note, parse_options
from prcbook.reading.request import Request
from prcbook.reading.values.cleaning import cleaning_notes
from prcbook.reading.values.unanswered import blanks_note, refuse_empty, unranked_note

_SAMPLE_ROWS = MAX_CLASSES + 2_000
_SAMPLE_CELLS = 2_000_000
_FEWEST_SAMPLE_ROWS = 100
_MOST_SOUGHT = 200


def read_on_engine(source: Any, **options: Any) -> EnginePredictions:
    """RowPredictions that ask the engine for counts and never collect the rows."""
    request, dialect = parse_options(**options)
    if dialect.truth_from is not None or not dialect.header:
        raise InputError(
            "`truth_from=` and `header=False` need the rows in memory, but this table stays on an "
            "engine. Join it and name its columns there, or load it as a pandas DataFrame."
        )
    table = open_table(source, dialect, request.wanted)
    try:
        with reported(table.engine.name):
            return _read(table.with_inner_fields(request.wanted), request, dialect)
    except InputError as error:
        if table.path is not None:
            error.args = (f"{table.path.name}: {error}",)
        raise


def _read(table: LazyTable, request: Request, dialect: Dialect) -> EnginePredictions:
    if is_audit(table.header, request.declined):
        raise InputError(
            "This is an audit's sheet, and its `strata=` need the rows in memory. Load it as a "
            "pandas DataFrame, or give the path of one file."
        )
    request = with_policy_columns(request, table.header)
    validation = _validate(table, request, dialect)
    request = with_policy_class(request, validation.roles)
    asked, found = request, validation.roles
    unscored = found.top_score or (found.score and validation.blanks_lack_numbers)
    if request.keeps_blanks and validation.has_blanks and unscored:
        validation, request = _without_scores(table, validation, request)
    with previewed_in_errors(validation.numbers.profile.table, request) as progress:
        progress.roles = validation.roles
        validation.check()
    roles = validation.roles
    if "groups" not in request.declined and (name := repeating_ids(table, validation)):
        carried, said = {**roles.carried, "groups": name}, (*roles.notes, groups_note(name))
        roles = replace(roles, carried=carried, notes=said)
    low, high = validation.score_range
    is_probability = low >= -PROBABILITY_SLACK and high <= 1 + PROBABILITY_SLACK
    model = _stand_in(validation, request, is_probability)
    weighted, dtype = "sample_weight" in roles.carried, validation.numbers.dtype
    scale = Scale(low, high, is_probability)
    if model.scores is not None and is_probability and len(validation.numbers.scores) < 2:
        # The other class's scores, 1 - s, are ranked on the same grid.
        scale = Scale(min(low, 1 - high), max(high, 1 - low), True)
    frame = _coded(validation, model, dtype)
    weights = ("weight", "squared") if weighted else ("weight",)
    scans = Scans(
        table, frame, validation.kept, scale, weights, weighted or "counts" in roles.carried
    )
    notes = [roles.sentence, *table.notes, *roles.notes, *validation.numbers.notes]
    notes += cleaning_notes(validation.cleaned)
    if dropped := validation.rows - validation.kept:
        notes.append(
            f"Dropped {counted(dropped, 'row')} of {validation.rows:,} "
            "for a missing or unreadable value."
        )
    origin = Origin(
        name=f"a {table.engine.name} table" if table.path is None else table.path.name,
        path=None if table.path is None else str(table.path.absolute()),
        roles=replace(found, carried=roles.carried).by_role,
        options=asked.given | dialect.given,
        dropped=dropped,
        cleaned=validation.cleaned,
        preview=preview(validation.numbers.profile.table, (found if unscored else roles).by_role),
    )
    if validation.blanks == validation.kept and model.has_pred:
        refuse_empty(origin, has_scores=bool(found.score))
    predictions = EnginePredictions(
        scans=scans,
        has_blanks=validation.blanks > 0,
        labels=model.labels,
        pos=model.pos,
        score_class=model.score_class,
        is_probability=is_probability,
        score_ndim=model.score_ndim,
        score_type=None if model.score_type is None else np.dtype(dtype),
        has_pred=model.has_pred,
        has_top=model.has_top,
        is_weighted=weighted,
        origin=origin,
    )
    notes += [blanks_note(validation.blanks, origin)] if validation.blanks else []
    lone_score = model.score_ndim == 1
    notes += [*model.notes, *overruled_note(predictions.overruled, origin, lone_score)]
    predictions = replace(predictions, notes=tuple(notes))
    if dropped:
        waiting = partial(_unlabelled, predictions, validation, model)
        predictions = replace(predictions, unlabelled=waiting)
        predictions = predictions.with_dropped(dropped_rows(validation, scans, model.labels))
    return predictions.with_grid_note()


def _unlabelled(
    labelled: EnginePredictions, validation: TableValidation, model: RowPredictions
) -> EnginePredictions | None:
    """The rows that lack only their truth, with the first class as a stand-in."""
    frame = _coded(validation, model, validation.numbers.dtype, unlabelled=True)
    engine = labelled.scans.table.engine
    with reported(engine.name):
        rows = engine.collect(frame.select(nw.len()), "Counting")[0][0].as_py()
    scans = labelled.scans.over(frame, rows=rows)
    return replace(labelled, scans=scans, has_blanks=labelled.has_pred) if rows else None


def _without_scores(
    table: LazyTable, validation: TableValidation, request: Request
) -> tuple[TableValidation, Request]:
    """Set aside scores that do not cover the unanswered items, but keep the classes they name."""
    roles, classes = validation.roles, validation.numbers.score_classes or ()
    if len(classes) > 1:
        request = replace(request, labels=request.labels or tuple(classes))
    elif (
        classes
        and request.pos_label is None
        and infer_positive(validation.classes("truth")) is None
    ):
        request = replace(request, pos_label=classes[0])
    note = unranked_note(validation.origin, "top_score" if roles.top_score else "score")
    bare = replace(roles, score=(), top_score=None, score_classes=None, score_is_vector=False)
    bare = replace(bare, notes=(*roles.notes, note))
    return TableValidation(table, validation.numbers.profile, bare, request), request


def _validate(table: LazyTable, request: Request, dialect: Dialect) -> TableValidation:
    """Roles come from the first rows, and are checked again with any class that those lack."""
    check_shape(0, len(table.header))
    size = max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(len(table.header), 1)), _FEWEST_SAMPLE_ROWS)
    sample = table.engine.collect(table.frame.head(size), "Sampling")
    if not len(sample):
        raise InputError(
            f"The table has no rows ({listing(table.header)}). Check the step that made it."
        )
    if len(sample) == size:
        sample = _with_filled_rows(table, sample, request.wanted)
    profile, roles = _roles_in(sample, table, request, dialect)
    validation = TableValidation(table, profile, roles, request)
    unseen = []
    for role, name in validation.sides.items():
        seen = set(map(str, profile.coded(name).values))
        found = validation.labels[role]
        pairs = zip(validation.stored[role], found.spelled_out().tolist(), strict=True)
        lacking = [raw for raw, label in pairs if label is not None and str(label) not in seen]
        if lacking and size < validation.rows:
            unseen.append(nw.col(role).is_in(lacking[:_MOST_SOUGHT]))
    if not unseen:
        return validation
    others = validation.frame.filter(nw.any_horizontal(*unseen, ignore_nulls=True))
    more = table.engine.collect(others.select(*sample.column_names).head(size), "Sampling")
    classes = [label for side in validation.labels.values() for label in side.values]
    wider = pa.concat_tables([sample, more], promote_options="permissive")
    profile, settled = _roles_in(wider, table, request, dialect, classes[:MAX_CLASSES])
    return validation if settled == roles else TableValidation(table, profile, settled, request)


def _with_filled_rows(table: LazyTable, sample: pa.Table, wanted: Sequence[str]) -> pa.Table:
    """Add later rows for each column that may have a role but is empty in the sample."""
    size = len(sample)
    for column, name, kind in zip(table.schema, table.header, table.schema.dtypes(), strict=True):
        if not (name in wanted or kind_of(name) or split_name(name)) or kind.is_nested():
            continue
        if all(tidy(cell.as_py()) is None for cell in sample[column].drop_null()):
            value = plain_label(column, kind)
            filled = value.str.strip_chars() != "" if kind == nw.String else ~value.is_null()
            later = table.engine.collect(table.frame.filter(filled).head(size), "Sampling")
            sample = pa.concat_tables([sample, later], promote_options="permissive")
    return sample


def _roles_in(
    sample: pa.Table,
    table: LazyTable,
    request: Request,
    dialect: Dialect,
    classes: Sequence[Any] = (),
) -> tuple[ColumnProfile, Roles]:
    rows = from_arrow(sample.rename_columns(table.header))
    rows = replace(rows, spelled=table.spelled, sep=table.sep)
    profile = ColumnProfile(rows)
    # A sample cannot show that no id repeats, so groups are looked for later.
    request = replace(request, declined=(*request.declined, "groups"))
    with previewed_in_errors(rows, request) as progress:
        progress.roles = sides = find_sides(profile, request, dialect.label_sep)
        if request.cleans and not sides.multilabel:
            profile, _ = clean_table(profile, sides, request, classes, is_sample=True)
        roles = find_roles(profile, request, sides, classes)
    table.check_named((x for names in roles.by_role.values() for x in names), request.wanted)
    if roles.multilabel:
        raise InputError(
            f"This is a multilabel table ({listing(roles.truth)}), which needs its rows in memory. "
            "Load or sample it as a pandas DataFrame, or read one label at a time by naming its "
            "`truth=` and `score=` columns."
        )
    if refused := [role for role in roles.carried if not CARRIED[role].on_engine]:
        raise InputError(
            f"`{refused[0]}=` needs the rows in memory, and {table.engine.name} gives only counts. "
            "Load the table as a pandas DataFrame."
        )
    if len(roles.pred) > 1:
        raise InputError(f"`pred=` takes one column of classes, not {listing(roles.pred)}.")
    return profile, roles


def _stand_in(
    validation: TableValidation, request: Request, is_probability: bool
) -> RowPredictions:
    """A few made-up rows with the table's classes, from which the core settles their order.

    Each score column holds its own position, which shows where the core has moved it.
    """
    found = {role: validation.classes(role) for role in validation.sides}
    rows = 2 * max(map(len, found.values())) + 1
    truth, *pred = (
        Coded(np.arange(rows) % len(x), x) for x in (x or found["truth"] for x in found.values())
    )
    width = len(validation.numbers.scores)
    marks = np.arange(width) / max(width, 1) if width > 1 else np.linspace(0, 1, rows)
    if width == 1 and validation.has_two_scores():
        marks = marks.round()
    marks += 0 if is_probability else 2
    scores = np.broadcast_to(marks, (rows, width)) if width > 1 else marks
    names = validation.numbers.score_classes
    if names is not None and validation.roles.score_is_vector:
        seen = [label for labels in found.values() for label in labels]
        names = classes_of_keys(names, list(dict.fromkeys(seen)), request.labels)
    return build_predictions(
        truth,
        scores if width else None,
        y_pred=pred[0] if pred else None,
        top_score=marks if validation.roles.top_score else None,
        score_names=names,
        labels=request.labels,
        pos_label=request.pos_label,
        origin=validation.origin,
    )


def _coded(
    validation: TableValidation, model: RowPredictions, dtype: Any, unlabelled: bool = False
) -> Frame:
    """The complete rows, with classes as positions and score columns in the classes' order."""
    frame, places = validation.frame, {label: at for at, label in enumerate(model.labels)}
    for role, labels in validation.labels.items():
        pairs = zip(validation.stored[role], labels.codes.tolist(), strict=True)
        codes = {
            raw: places[labels.values[at]]
            for raw, at in pairs
            if at >= 0 and labels.values[at] in places
        }
        frame = frame.with_columns(
            lookup(frame, role, codes, -1 if role in validation.needed else len(places)).alias(role)
        )
    if unlabelled:
        frame = frame.filter(nw.col("truth") < 0).with_columns(truth=formulas.code(0))
    if validation.kept < validation.rows:
        frame = frame.filter(~nw.col("gap"), *(nw.col(role) >= 0 for role in validation.sides))
    if model.scores is not None and model.top is not None:
        frame = formulas.with_both(frame, dtype)
    elif model.scores is not None and model.scores.ndim == 2:
        origins = np.argsort(np.argsort(model.scores[0]))
        moved = {f"s{k}": nw.col(f"s{at}") for k, at in enumerate(origins) if k != at}
        frame = frame.with_columns(**moved) if moved else frame
    ones = {
        x: nw.lit(1.0, nw.Float64)
        for x in ("importance", "items")
        if x not in validation.numbers.sources
    }
    return formulas.with_weights(
        frame.with_columns(**ones) if ones else frame, nw.col("importance")
    )
