"""Cutting one table into the periods of a trend."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.data.slicing import distinct_rows
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy.decisions import Decisions
from prcbook.reading.values.periods import periods_of
from prcbook.uncertainty.estimates import z_of
from prcbook.uncertainty.trends.history import History
from prcbook.uncertainty.trends.periods import MeasuredPeriod, Period


def cut(
    decisions: Decisions,
    column: Any,
    metrics: Sequence[str | Metric],
    confidence_level: float,
    **dates: Any,
) -> History:
    """The labelled, unlabelled and dropped rows of each period, on one calendar."""
    z_of(confidence_level)
    predictions, dropped = decisions.predictions, decisions.predictions.dropped
    figures = [parse_figure(figure, predictions) for figure in metrics]
    waiting, is_decided = unlabelled_at(decisions)
    is_named = isinstance(column, str) or not hasattr(column, "__len__")
    if not is_named and (waiting or dropped):
        raise InputError("Some rows were dropped, so give the name of a column, not its values.")
    sources: list[Any] = [predictions, waiting and waiting.predictions, dropped]
    cutters = [source.distinct(column) if source else ((), None) for source in sources]
    calendar = periods_of(
        [x for x, _ in cutters], quote(column) if is_named else "The column", **dates
    )
    codes = np.split(calendar.codes, np.cumsum([len(values) for values, _ in cutters])[:-1])
    found: list[dict[int | None, Any]] = [
        split(own) if split else {} for (_, split), own in zip(cutters, codes, strict=True)
    ]
    labelled, unlabelled, lost = found
    periods: list[Period] = []
    for at, key in enumerate(calendar.keys):
        shared: dict[str, Any] = {
            "key": key,
            "is_partial": at in calendar.partial,
            "unlabelled": Decisions(unlabelled[at], waiting.policy)
            if waiting and at in unlabelled
            else None,
            "is_decided": is_decided,
            "lost": lost[at].n if at in lost else 0,
        }
        if at in labelled or at in lost:
            part = labelled.get(at) or labelled[None]
            part = replace(part, dropped=lost.get(at), unlabelled=None, notes=())
            periods.append(MeasuredPeriod(decisions=Decisions(part, decisions.policy), **shared))
        else:
            periods.append(Period(**shared))
    notes = list(calendar.notes)
    if undated := sum(parts[-1].n for parts in (labelled, unlabelled, lost) if -1 in parts):
        notes.append(f"Left out {formatting.counted(undated, 'item')} without a date or period.")
    rows = None
    if not sampling_of(predictions).is_independent:
        own = predictions.need_rows()
        rows = distinct_rows(own.table, column, len(own.truth))[1](codes[0])
    every = calendar.every
    return History(periods, predictions, figures, confidence_level, every, notes, decisions, rows)


def unlabelled_at(decisions: Decisions) -> tuple[Decisions | None, bool]:
    """The rows without a truth at the same policy, and whether they are decided like the rest."""
    own = decisions.predictions
    waiting: AnyPredictions | None = own.unlabelled() if own.unlabelled else None
    if waiting is None:
        return None, True
    with suppress(InputError):  # A roll-up's policy does not fit the classes that were read.
        found = Decisions.at(waiting, decisions.policy)
        theirs = found.predictions
        is_alike = (theirs.pos_label, theirs.is_weighted) == (own.pos_label, own.is_weighted)
        return found, is_alike and set(own.labels) <= set(theirs.labels)
    return Decisions(waiting), False
