"""Files and tables to Predictions."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.direction import with_lower_positive
from prcbook.core.data.multilabel import AnyPredictions, AnyRows
from prcbook.core.data.origin import Origin
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.policies import Policy
from prcbook.reading.assembling import assemble
from prcbook.reading.audits.labelled_sheet import as_audit
from prcbook.reading.columns.cleaned_table import clean_table
from prcbook.reading.columns.policy_columns import with_policy_class, with_policy_columns
from prcbook.reading.columns.preview import Progress, preview, previewed_in_errors
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles, asked_roles, find_roles, find_sides
from prcbook.reading.extracting import Extractor
from prcbook.reading.joining import with_truth
from prcbook.reading.layouts.class_rows import with_class_columns
from prcbook.reading.layouts.mapped_truth import with_indicator_columns
from prcbook.reading.layouts.starred_scores import without_stars
from prcbook.reading.layouts.token_tags import with_token_rows
from prcbook.reading.layouts.unread import explaining_layout
from prcbook.reading.options import Dialect
from prcbook.reading.own_table import users_table
from prcbook.reading.request import Request
from prcbook.reading.snapshot import copy_columns, copy_frame
from prcbook.reading.sources import load_table
from prcbook.reading.unlabelled import table_with_stand_in
from prcbook.reading.values.cleaning import Cleaner, clean_columns
from prcbook.reading.values.role_values import Columns


def read_predictions(source: Any, **options: Any) -> AnyRows:
    """The predictions in a file, a stream, standard input ("-") or a table in memory.

    >>> import io
    >>> read_predictions(io.StringIO("Label;Score\\nyes;0,9\\nno;0,2\\n")).scores
    array([0.9, 0.2])
    """
    request, dialect = parse_options(**options)
    table = load_table(source, dialect, request.wanted)
    with (
        table.named_in_errors(),
        previewed_in_errors(table, request) as progress,
        explaining_layout(table),
    ):
        return _from_table(progress, request, dialect)


def read_unlabelled(source: Any, like: AnyPredictions, **options: Any) -> AnyRows | None:
    """A table without any truth, read with a stand-in for it. Any other source gives None."""
    options |= {"labels": list(like.labels), "pos_label": like.pos_label, "drop_missing": True}
    request, dialect = parse_options(**options)
    try:
        table = table_with_stand_in(load_table(source, dialect, request.wanted), like)
        if table is None:
            return None
        rows = _from_table(Progress(table), request, dialect)
        return with_lower_positive(rows) if request.lower_is_positive else rows
    except InputError:
        return None


def parse_options(*, policy: Policy | None = None, **options: Any) -> tuple[Request, Dialect]:
    """The keyword arguments of `read`, as the columns asked for and the way a file is written."""
    dialect = Dialect(
        **{part.name: options.pop(part.name, part.default) for part in fields(Dialect)}
    )
    return Request.of(policy=policy, **options), dialect


def _from_table(progress: Progress, request: Request, dialect: Dialect) -> AnyRows:
    typed = request.named
    table, request = with_class_columns(progress.table, request, dialect)
    table, request = without_stars(table, request)
    is_as_written = table is progress.table
    request = with_policy_columns(request, table.columns)
    # A report reads the file again, so it must not name columns that only reshaping made.
    asked = request.named if is_as_written else typed
    if dialect.truth_from is not None:
        table, request = with_truth(table, request, dialect)
    table, request = with_indicator_columns(table, request)
    if dialect.label_sep is None:  # Otherwise the cells were declared to be sets or classes.
        table, request = with_token_rows(table, request)
    if table is not progress.table:
        progress.table, progress.roles = table, asked_roles(table, request)
    table, request, audited = as_audit(table, request, dialect.decimal)
    profile = as_written = ColumnProfile(table)
    sides, cleaned = find_sides(profile, request, dialect.label_sep), dict[str, int]()
    progress.roles = sides
    if request.cleans:
        profile, cleaned = clean_table(profile, sides, request)
    roles = find_roles(profile, request, sides)
    progress.table, progress.roles = profile.table, roles
    request = with_policy_class(request, roles)
    options = replace(request, named=asked).given | dialect.given
    origin = replace(profile.table.origin, roles=roles.by_role, options=options, cleaned=cleaned)
    origin = replace(origin, preview=preview(profile.table, roles.by_role))
    cleaner = Cleaner(request, origin)
    extractor = Extractor(profile, roles, origin, request.labels, dialect.decimal)
    columns = extractor.columns(cleaner=cleaner)
    if profile.table.classes is not None:
        columns = columns.with_classes(profile.table.classes)
    extractor.check_cells(columns, request.drop_missing)
    if request.cleans and roles.multilabel:
        columns, origin = clean_columns(columns, request, origin)
    elif columns.score and columns.score.classes is None and columns.score.values.ndim == 2:
        cleaner.check_order(as_written.labels(roles.truth[0]))
    data = users_table(table, _score_columns(roles, columns) if origin.kept is None else {})
    if table.sha256 is None:  # the caller's own table, not bytes that were parsed here
        columns, data = copy_columns(columns), copy_frame(data)
    notes = [roles.sentence, *table.notes, *roles.notes, *extractor.notes]
    predictions = assemble(columns, request, data, origin, notes)
    notes = [*predictions.notes, *_overruled(predictions)]
    return replace(predictions, notes=tuple(notes), audited=audited)


def _score_columns(roles: Roles, columns: Columns) -> dict[str, Array]:
    if columns.score is None or roles.score_is_vector:
        return {}
    matrix = columns.score.values.reshape(len(columns.score), -1)
    return dict(zip(roles.score, matrix.T, strict=True))


def _overruled(predictions: AnyRows) -> list[str]:
    """Some tools, H2O among them, predict at a threshold of their own."""
    if not isinstance(predictions, Predictions) or predictions.top is not None:
        return []
    if predictions.pred is None or predictions.scores is None:
        return []
    by_score = predictions.without_pred()
    if not by_score.has_decisions:
        return []
    differing = int(np.count_nonzero(predictions.top_score < by_score.top_score))
    return overruled_note(differing, predictions.origin, predictions.scores.ndim == 1)


def overruled_note(differing: int, origin: Origin, lone_score: bool = False) -> list[str]:
    """What to say of rows whose predicted class does not have the highest score."""
    if not differing or origin.options.get("lower_is_positive"):
        return []
    note = (
        f"In {counted(differing, 'row')}, {origin.what('pred')} is not the class with "
        "the highest score. The decisions are that column's, unless a policy replaces them."
    )
    if lone_score:
        note += " If the score is the confidence in that class, give it as `top_score=`."
    return [note]
