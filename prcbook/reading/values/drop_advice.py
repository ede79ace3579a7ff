"""Whether a refusal of missing values may advise `drop_missing=`."""

from collections.abc import Iterable, Iterator

import numpy as np

from prcbook._utils.formatting import percent
from prcbook._utils.types import Array
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.labels import Coded
from prcbook.core.data.origin import Origin
from prcbook.reading.values.partial_truth import is_partly_known
from prcbook.reading.values.role_values import Columns, LabelSets, Numbers, missing_rows
from prcbook.reading.values.unanswered import gaps_in

MOST_DROPPED = 0.1
_FALSE_ALARM = 0.05

# The number of rows that have each value of some outcome, and how many of those would be lost.
Outcome = tuple[Array, Array]


def way_on(fix: str, lost: float, rows: float, outcomes: Iterable[Outcome] = ()) -> str:
    """`fix`, with dropping as another way only if the rows that stay can stand for all.

    >>> way_on("Fill them in", 2, 100)
    'Fill them in, or leave such rows out with `drop_missing=`.'
    """
    if lost > MOST_DROPPED * rows:
        reason = f"{percent(lost / rows)} of the rows are incomplete"
    elif any(_is_lopsided(*outcome) for outcome in outcomes):
        reason = "the incomplete rows differ from the others in their truth or their answers"
    else:
        return f"{fix}, or leave such rows out with `drop_missing=`."
    return f"{fix}: {reason}, so the rest alone could mislead."


def _is_lopsided(sizes: Array, lost: Array) -> bool:
    """Whether some value loses rows twice as often as the others, by more than chance."""
    if not lost.any():
        return False
    usual, seen = sizes / sizes.sum(), lost / lost.sum()
    doubled = (lost > 0) & (usual < 1) & (seen * (1 - usual) >= 2 * usual * (1 - seen))
    usual, seen = usual[doubled], seen[doubled]
    # Chernoff's bound on the binomial tail.
    rest = (1 - seen) * np.log(np.where(seen < 1, 1 - seen, 1) / (1 - usual))
    surprise = lost.sum() * (seen * np.log(seen / usual) + rest)
    return bool((surprise > np.log(np.count_nonzero(sizes) / _FALSE_ALARM)).any())


def outcome(codes: Array, lost: Array, rows: Array | None = None) -> Outcome:
    """From each row's code, or each group's and its number of `rows`. A negative one is unknown."""
    known = codes >= 0
    sizes = np.ones(len(codes)) if rows is None else rows
    codes = codes[known].astype(np.intp)
    return np.bincount(codes, sizes[known]), np.bincount(codes, (sizes * lost)[known])


def paired_outcomes(
    truth: Coded, pred: Coded, lost: Array, rows: Array | None = None
) -> Iterator[Outcome]:
    """The answers, of which a blank is one, and whether they are right."""
    yield outcome(pred.codes + 1, lost, rows)
    places = {label: at for at, label in enumerate(truth.values)}
    as_truth = np.array([*(places.get(label, -1) for label in pred.values), -1])[pred.codes]
    judged = (truth.codes >= 0) & (pred.codes >= 0)
    yield outcome(np.where(judged, as_truth == truth.codes, -1), lost, rows)


def _outcomes(columns: Columns, lost: Array) -> Iterator[Outcome]:
    truth, pred, score = columns.truth, columns.pred, columns.score
    if isinstance(truth, Coded):
        yield outcome(truth.codes, lost)
        if isinstance(pred, Coded):
            yield from paired_outcomes(truth, pred, lost)
    elif isinstance(truth, LabelSets):
        yield outcome(truth.items.codes, lost[truth.owners])
    elif isinstance(truth, Numbers) and truth.values.ndim == 2:
        owners, labels = np.nonzero(truth.values == 1)
        yield outcome(labels, lost[owners])
    if score is not None and (scored := ~missing_rows(score)).any():
        values = score.values[scored]
        side = values.argmax(axis=1) if values.ndim == 2 else values > np.median(values)
        yield outcome(side.astype(np.intp), lost[scored])


def way_on_for(fix: str, columns: Columns, origin: Origin) -> str:
    """`way_on`, for the rows that `drop_missing=` would take from these columns."""
    if is_partly_known(columns):
        return (
            f"{fix}, with 0 where a label does not apply. If blank labels are unknown, "
            "`drop_missing=` judges each label on the rows where it is known."
        )
    gaps = gaps_in(columns, dropping="no_answer" not in origin.cleaned)
    lost = np.any(list(gaps.values()), axis=0)
    return way_on(fix, int(lost.sum()), len(lost), _outcomes(columns, lost))


def way_on_after(fix: str, dropped: Dropped, kept: Array) -> str:
    """`way_on`, for rows that have already gone. `kept` is the weight left in each class."""
    lost = dropped.support(len(kept))
    sizes = lost + np.pad(kept, (0, len(lost) - len(kept)))
    # In items, since chance depends on their number and not on the scale of their weights.
    scale = dropped.n / (lost.sum() or 1)
    return way_on(fix, lost.sum(), sizes.sum(), [(sizes * scale, lost * scale)])
