"""Refusing predictions that cannot be compared with the truth as they stand."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook.core.data.labels import Coded
from prcbook.core.data.origin import Origin
from prcbook.core.data.spelling import fold
from prcbook.reading.values.role_values import Columns, LabelSets, labels_in

_SIGNS_OF_PROSE = tuple(
    re.compile(pattern)
    for pattern in (
        r"\w@[\w-]+\.\w|://",  # an address
        r"\S\s*\n\s*\S",  # several lines
        r"^I(?:['’](?:m|d|ll|ve)\b| [a-z]+ \w)",  # the first person
        r"(?i)\bsorry\b[,.!]|\bas an ai\b|\bI (?:cannot|can['’]t|won['’]t|refuse|apologi[sz]e)",
        r"\S \S+ [a-z]\w{3,}[.!?]$|\w{4}[。\uff01\uff1f]",  # the end of a sentence
    )
)
_JOINED_TAGS = re.compile(r"(?:O|[BIESLU]-\w+)(?: (?:O|[BIESLU]-\w+))+")
_LONGEST_NAME = 60
_FEWEST_SHIFTED = 20
_PADDING = -100


def check_answers(columns: Columns, labels: Sequence[Any] | None, origin: Origin) -> None:
    """Refuse free text, another coding of the classes, and lists that are not sets of labels."""
    truth, pred = columns.truth, columns.pred
    if not isinstance(pred, Coded | LabelSets):
        return
    declared = [*(labels or ()), *labels_in(columns.score)]
    has_class_scores = columns.score is not None and columns.score.values.ndim == 2
    true, given = labels_in(truth), labels_in(pred)
    if not declared and 2 * sum(bool(_JOINED_TAGS.fullmatch(str(x))) for x in true) > len(true):
        raise InputError(
            f"{origin.what('truth')} seems to hold a tag for each token, joined by spaces. Give "
            "each token a row of its own or, if each cell is one class, list them in `labels=`."
        )
    if prose := free_text(given, [*true, *declared]):
        items = pred if isinstance(pred, Coded) else pred.items
        found = np.flatnonzero(np.isin(items.codes, prose))
        row = found[0] if isinstance(pred, Coded) else pred.owners[found[0]]
        raise free_text_error(len(prose), origin, int(row))
    if isinstance(truth, LabelSets):
        if isinstance(pred, LabelSets):
            _check_not_sequences(truth, pred, origin)
        if not declared:
            _check_some_in_common(true, given, origin)
    elif isinstance(truth, Coded) and not declared and not has_class_scores:
        check_codings(true, given, len(truth), origin)


def free_text(answers: Sequence[Any], classes: Collection[Any]) -> list[int]:
    """The positions of answers that are no known class, and read as prose where no class does.

    >>> free_text(["cat", "great white shark", "I cannot tell"], ["cat", "dog"])
    [2]
    """
    known = {fold(str(label)) for label in classes}
    outside = {at: x for at, x in enumerate(answers) if isinstance(x, str) and fold(x) not in known}
    if not outside:
        return []
    names = [str(label) for label in classes]
    longest = max(_LONGEST_NAME, 3 * max(map(len, names), default=0))
    signs: list[Callable[[str], object]] = [lambda text: len(text) > longest]
    signs += [sign.search for sign in _SIGNS_OF_PROSE if not any(map(sign.search, names))]
    return [at for at, text in outside.items() if any(sign(text) for sign in signs)]


def free_text_error(distinct: int, origin: Origin, row: int = 0) -> InputError:
    """The text is not quoted: it may repeat private input, and messages end up in logs."""
    return InputError(
        f"{origin.what('pred')} has free text, such as a language model's refusal, at "
        f"{origin.where(row)} ({counted(distinct, 'different text')} in all). These answers are "
        "not classes. With `no_answer='*'`, every answer that is no class counts as unanswered. "
        "If they are classes, list every class in `labels=`."
    )


def check_codings(true: Collection[Any], given: Collection[Any], rows: int, origin: Origin) -> None:
    """Refuse padding, 0/1 against 1/-1, and classes counted from 0 against from 1."""
    sides = [set(true), set(given)]
    if _PADDING in sides[0] - sides[1] and all(
        isinstance(x, int) and x >= 0 for x in (sides[0] | sides[1]) - {_PADDING}
    ):
        raise InputError(
            f"{origin.what('truth')} has {_PADDING}, which is never predicted, and which PyTorch "
            f"uses for rows that have no truth. Leave those out with `ignore='{_PADDING}'`. If it "
            "is a class, list every class in `labels=`."
        )
    for one, other in (sides, sides[::-1]):
        if 0 in one and one <= {0, 1} and -1 in other and other <= {-1, 1} and len(one | other) > 2:
            hint = "An outlier detector answers -1 for an outlier and 1 for a normal item."
            pairs = {1: 0, -1: 1} if one is sides[0] else {1: -1, 0: 1}
            fix = f"If an outlier is 1 on the other side, give `rename_pred={pairs}`"
        elif (
            rows >= _FEWEST_SHIFTED
            and len(one) > 1
            and (one, other) == (set(range(len(one))), set(range(1, len(one) + 1)))
        ):
            hint = "One seems to count from 0, and the other from 1."
            pairs = dict(zip(sorted(given), sorted(true), strict=True))
            fix = "Map each predicted class with `rename_pred=`"
            fix = f"If so, give `rename_pred={pairs}`" if len(pairs) < 6 else fix
        else:
            continue
        raise InputError(
            f"{origin.what('truth')} is coded {listing(sorted(true))} but {origin.what('pred')} "
            f"is coded {listing(sorted(given))}. {hint} {fix}. If "
            "these are all different classes, list them in `labels=`."
        )


def _check_not_sequences(truth: LabelSets, pred: LabelSets, origin: Origin) -> None:
    """A set names a label once. Tags for tokens repeat, and both sides have one for each token."""
    sizes = [np.bincount(side.owners, minlength=len(side)) for side in (truth, pred)]
    repeats = [_rows_with_repeats(side) for side in (truth, pred)]
    aligned = (sizes[0] == sizes[1]).mean() >= 0.9
    if (aligned and any(repeats)) or 2 * min(repeats) > len(truth):
        raise InputError(
            f"{origin.what('truth')} and {origin.what('pred')} seem to hold a tag for each token, "
            "not sets of labels: their lists repeat labels. Give each token a row of its own, as "
            "pandas' explode() does. If they are sets, remove the repeats."
        )


def _rows_with_repeats(sets: LabelSets) -> int:
    width = max(len(sets.items.values), 1)
    pairs = np.sort(sets.owners.astype(np.int64) * width + sets.items.codes)
    return len(np.unique(pairs[1:][pairs[1:] == pairs[:-1]] // width))


def _check_some_in_common(true: Sequence[Any], given: Sequence[Any], origin: Origin) -> None:
    known = {fold(str(label)) for label in true}
    if len(true) > 1 and given and not any(fold(str(label)) in known for label in given):
        truth = origin.roles.get("truth")
        fix = "Use the same names in both"
        if truth:
            fix = f"If {quote(truth[0])} is not the truth, name the column that is with `truth=`"
        raise InputError(
            f"{origin.what('truth')} and {origin.what('pred')} have no label in common: "
            f"{listing(true, 4)} against {listing(given, 4)}. {fix}. If they are right, list "
            "every label in `labels=`."
        )
