"""`pb.trend`: a period from each file, table, evaluation or stored report."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook._utils.files import expanded
from prcbook.api.base import BaseEvaluation, Figures, flatten
from prcbook.api.entry import read_for
from prcbook.api.evaluation import Evaluation
from prcbook.api.point import OperatingPoint
from prcbook.api.storing import FORMAT
from prcbook.api.trends.cutting import unlabelled_at
from prcbook.api.trends.results import Trend
from prcbook.core.data.multilabel import AnyPredictions, build_multilabel
from prcbook.core.data.predictions import RowPredictions
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy.decisions import Decisions, decisions_of
from prcbook.core.policy.policies import Policy, load_policy
from prcbook.core.tally.confusion import Confusion, SparseTable
from prcbook.core.tally.counts import Counts, stack
from prcbook.reading.read import read_unlabelled
from prcbook.reading.values.periods import in_time_order
from prcbook.uncertainty.estimates import z_of
from prcbook.uncertainty.trends.history import History
from prcbook.uncertainty.trends.periods import MeasuredPeriod, Period, StoredPeriod


def trend(
    periods: Mapping[Any, Any] | Iterable[Any],
    *,
    policy: Policy | None = None,
    metrics: Figures = (),
    date_format: str | None = None,
    confidence_level: float = 0.95,
    **options: Any,
) -> Trend:
    """A trend from a file, table, evaluation, point or JSON report for each period.

    Name the periods in a dict, or list the files. Dates or numbers in the names set the order.
    `policy` decides every period that has rows, and `options` are those of `read`. A file's truth
    may be missing in some rows or in all.

    >>> import prcbook as pb
    >>> weeks = {f"week {n}": pb.datasets.payments(5000, seed=n) for n in (10, 9)}
    >>> list(pb.trend(weeks, policy=pb.Threshold(0.3)))
    ['week 9', 'week 10']
    """
    z_of(confidence_level)
    sources = named_sources(periods)
    calendar = in_time_order(list(sources), date_format)
    found, failures = {}, {}
    for key, source in sources.items():
        try:
            found[key] = _period(key, source, policy, options)
        except InputError as error:
            failures[key] = error
    measured = [one.predictions for one in found.values() if isinstance(one, MeasuredPeriod)]
    like = max((x.predictions for x in found.values()), key=lambda x: len(x.labels), default=None)
    for key, failure in failures.items():
        # A file without a truth takes its classes from the others.
        model = max(measured, key=lambda one: len(one.labels), default=like)
        waiting = model and read_unlabelled(sources[key], model, policy=policy, **options)
        if waiting is None:
            raise InputError(f"In the period {quote(key)}: {failure}") from failure
        found[key] = Period(key=key, unlabelled=Decisions.at(waiting, policy))
    assert like is not None
    ordered = [found.get(key) or Period(key=key) for key in calendar.keys]
    _check_alike(ordered, like, confidence_level)
    named = flatten([metrics])
    figures = [parse_figure(figure, like) for figure in named]
    notes = _policy_changes(ordered)
    given = {"policy": policy, "metrics": named, "date_format": date_format, **options}
    history = History(ordered, like, figures, confidence_level, calendar.every, notes)
    return Trend(history, _wrapped, (sources, given | {"confidence_level": confidence_level}))


def named_sources(periods: Any) -> dict[Any, Any]:
    """Each source under its name. Files that share a name go by their folders."""
    if (
        isinstance(periods, str | os.PathLike)
        or hasattr(periods, "columns")
        or not isinstance(periods, Iterable)
    ):
        raise InputError(
            "Give a list of files, or a dict with a table for each period. To cut one table by "
            "date, read it and call over()."
        )
    if not isinstance(periods, Mapping):
        given = list(periods)
        periods = dict(enumerate(given, 1))
        if all(isinstance(one, str | os.PathLike) for one in given):
            paths = [expanded(one).absolute() for one in given]
            if len(set(paths)) < len(paths):
                twice = next(path for path in paths if paths.count(path) > 1)
                raise InputError(f"{twice.name} is given twice. Give each period once.")
            stems = [path.with_suffix("") if path.suffix == ".gz" else path for path in paths]
            choices = [x.stem for x in stems], [x.parent.name for x in paths], [*map(str, given)]
            names = next(names for names in choices if len(set(names)) == len(names))
            periods = dict(zip(names, given, strict=True))
    if not periods:
        raise InputError("There are no periods. Give at least one file or evaluation.")
    return dict(periods)


def _wrapped(decisions: Decisions) -> BaseEvaluation:
    source = Evaluation(Decisions(decisions.predictions))
    return source if decisions.policy is None else OperatingPoint(decisions, source)


def read_with_gaps(policy: Policy | None, source: Any, **options: Any) -> Evaluation:
    """`read`, but a row may lack its truth. Other gaps still need `drop_missing=`."""
    ev = read_for(policy, source, **options | {"drop_missing": True})
    predictions = decisions_of(ev).predictions
    if (dropped := predictions.dropped) is not None and not options.get("drop_missing"):
        from prcbook.reading.values.drop_advice import way_on_after

        raise InputError(
            f"{predictions.origin.name or 'The table'} has a truth but a missing or unreadable "
            f"value in {formatting.counted(dropped.n, 'item')}. "
            f"{way_on_after('Correct them', dropped, predictions.support)}"
        )
    return ev


def _period(key: Any, source: Any, policy: Policy | None, options: dict[str, Any]) -> Any:
    if (stored := _stored_report(source)) is not None:
        try:
            return _from_report(key, stored, policy)
        except (KeyError, TypeError, IndexError, AttributeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                "This is not the whole JSON report of one period. Write that with "
                "`prcbook report FILE -o NAME.json`."
            ) from error
    if not isinstance(source, BaseEvaluation):
        source = read_with_gaps(policy, source, **options)
    decisions = decisions_of(source)
    decisions = decisions if policy is None else Decisions.at(decisions.predictions, policy)
    waiting, is_decided = unlabelled_at(decisions)
    lost = decisions.predictions.dropped.n if decisions.predictions.dropped else 0
    return MeasuredPeriod(
        key=key, decisions=decisions, unlabelled=waiting, is_decided=is_decided, lost=lost
    )


def _stored_report(source: Any) -> Mapping[str, Any] | None:
    """Our own JSON, which has a number under "format". JSON predictions have none."""
    if isinstance(source, str | os.PathLike) and str(source).lower().endswith(".json"):
        path: Path = expanded(source)
        try:
            source = json.loads(path.read_bytes())
        except (OSError, ValueError):
            return None  # `read` explains what is wrong with the file.
    is_ours = isinstance(source, Mapping) and isinstance(source.get("format"), int)
    return source if is_ours else None


def _from_report(key: Any, stored: Mapping[str, Any], policy: Policy | None) -> StoredPeriod:
    if stored["format"] > FORMAT:
        raise InputError(
            f"The report has format {stored['format']}, but prcbook reads {FORMAT}. Upgrade it."
        )
    labels, matrix, unclassified = (
        tuple(stored["labels"]),
        stored["confusion"] or stored.get("confusion_cells"),
        stored["unclassified"],
    )
    own = stored["policy"] and load_policy(stored["policy"])
    if policy is not None and (own is None or own.rule != policy.rule):
        raise InputError(
            "The report was made at another policy, and has no rows to decide again. Leave out "
            "`policy=`, or give that period's predictions."
        )
    counts: Counts | None = None
    stand_in: AnyPredictions
    if stored["task"] == "multilabel":
        each = np.eye(len(labels), dtype=np.int8)
        stand_in = build_multilabel(each, None, y_pred=each, labels=list(labels))
        if matrix is not None:
            pairs = zip(matrix, unclassified, strict=True)
            counts = stack([_counts((0, 1), *pair).of_class(1) for pair in pairs])
    else:
        pos = None if stored["pos_label"] is None else labels.index(stored["pos_label"])
        classes = np.arange(len(labels))
        stand_in = RowPredictions(labels=labels, pos=pos, truth=classes, pred=classes)
        counts = None if matrix is None else _counts(labels, matrix, unclassified)
    blanks = 0 if own or matrix is None else round(float(np.sum(unclassified)))
    dropped = int(stored["provenance"]["dropped_rows"])
    period = StoredPeriod(
        key=key,
        stand_in=stand_in,
        stored=stored,
        stored_counts=counts,
        stored_policy=own,
        lost=min(max(stored.get("unanswered", 0) - blanks, 0), dropped),
    )
    if not (period.labelled and period.effective_items and stored["intervals"]):
        raise ValueError("no items")
    return period


def _counts(labels: tuple[Any, ...], matrix: Any, unclassified: Any) -> Counts:
    """From the rows of `confusion`, or the columns of `confusion_cells`."""
    size = len(labels)
    if isinstance(matrix, Mapping):
        true, given = (np.array(matrix[side], np.int64) for side in ("true", "predicted"))
        np.ravel_multi_index((true, given), (size, size))  # Refuses a cell outside the matrix.
        true, given = np.r_[true, np.arange(size)], np.r_[given, np.full(size, size)]
        weights = np.array([*matrix["count"], *unclassified], float)
        cells = SparseTable.tabulate(true, given, (size, size + 1), weights)
    else:
        cells = SparseTable.of(np.column_stack([np.array(matrix, float), unclassified]))
    # A report does not say which class the unclassified items would have been given.
    withheld = np.full(size, np.nan if any(unclassified) else 0)
    return Confusion(labels, cells, withheld).per_class


def _check_alike(periods: list[Period], like: AnyPredictions, confidence_level: float) -> None:
    for period in periods:
        if (own := period.predictions) is None:
            continue
        if isinstance(period, StoredPeriod) and confidence_level != 0.95:
            raise InputError("JSON reports hold 95% intervals. Leave out `confidence_level=`.")
        is_other_task = (own.task == "multilabel") != (like.task == "multilabel")
        is_other_class = like.pos is not None and own.pos_label != like.pos_label
        if is_other_task or is_other_class or not set(own.labels) & set(like.labels):
            raise InputError(
                f"The period {quote(period.key)} is {_task(own)}, but another is {_task(like)}. "
                "Give periods of one task, with `labels=` and `pos_label=` if a class is absent."
            )


def _task(predictions: AnyPredictions) -> str:
    positive = predictions.pos_label
    classes = formatting.joined(map(quote, predictions.labels), 3)
    return f"{predictions.task} with {classes}" + f" ({quote(positive)} positive)" * (
        positive is not None
    )


def _policy_changes(periods: list[Period]) -> list[str]:
    rules = [(one.key, one.policy and one.policy.rule) for one in periods if one.labelled]
    changed = [str(key) for at, (key, rule) in enumerate(rules) if at and rule != rules[at - 1][1]]
    said = f"The policy changed in {formatting.joined(changed, 3)}, which moves the rates too."
    return [said] if changed else []
