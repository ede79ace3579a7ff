"""Layouts that are not read. Their refusal says what the file seems to be."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook.core.data.spelling import fold, spell
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.table import Table

_FEATURES = re.compile(r"[-+]?[\d.,]+(?: qid:\d+)?(?: \d+:[-+\d.eE]+)+")


@contextmanager
def explaining_layout(table: Table) -> Iterator[None]:
    """Replace a refusal whose advice would lead nowhere, since no option reads such a table."""
    try:
        yield
    except InputError as error:
        profile = ColumnProfile(table)
        for describe in (_choices, _replies, _summary, _matrix, _features, _detections):
            if message := describe(profile):
                raise InputError(message) from error
        raise


def _lacks_truth(profile: ColumnProfile) -> bool:
    return not {"truth", "label", "target", "ytrue", "gold"} & set(profile.keys.values())


def _choices(profile: ColumnProfile) -> str | None:
    def is_choice(item: Any) -> bool:
        while isinstance(item, list | np.ndarray) and len(item) == 1:
            item = item[0]
        is_pair = isinstance(item, list | np.ndarray) and len(item) == 2
        return is_pair and str(item[1]) in ("True", "False") and str(item[0])[:1] in "-0"

    for name in reversed(profile.keys):
        lists = profile.lists(name)
        if lists and all(
            not isinstance(x, dict) and len(x) and all(map(is_choice, x)) for x in lists
        ):
            return (
                f"Column {quote(name)} seems to hold a log-likelihood and a flag for each choice, "
                "as a language model's evaluation log does. That layout is not read. Write each "
                "item's log-likelihoods alone, as a list in a column `score`."
            )
    return None


def _replies(profile: ColumnProfile) -> str | None:
    for name in profile.named(frozenset({"response", "result"}), profile.keys):
        replies = profile.lists(name)
        if (
            replies
            and isinstance(replies[0], dict)
            and {"body", "choices", "message"} & {*replies[0]}
        ):
            return (
                f"Column {quote(name)} seems to hold a language model's whole replies, as a batch "
                "job writes them. Write each reply's text in a column `pred`, beside its id."
            )
    return None


def _summary(profile: ColumnProfile) -> str | None:
    cells = {fold(spell(x)) for x in profile.cells(profile.table.columns[0])[:20]}
    words = {*profile.keys.values(), *cells, *" ".join(profile.table.header).lower().split()}
    if (
        {"precision", "recall"} <= words
        and _lacks_truth(profile)
        and len(profile.table.frame) < 2000
    ):
        return (
            "The table seems to hold metrics that were worked out already, such as a "
            "classification report. Give the predictions themselves, with a row for each item."
        )
    return None


def _matrix(profile: ColumnProfile) -> str | None:
    first, *others = profile.table.columns
    if len(others) < 2 or len(profile.table.frame) != len(others):
        return None
    classes = {fold(spell(cell)) for cell in profile.cells(first)}
    if classes != set(map(fold, others)) or not all(map(profile.is_numeric, others)):
        return None
    return (
        "The table seems to be a confusion matrix. Write a row for each of its cells, with the "
        "columns truth, pred and n, and give `counts='n'`."
    )


def _features(profile: ColumnProfile) -> str | None:
    if not _FEATURES.fullmatch(" ".join(profile.table.header).strip()):
        return None
    return (
        "The file seems to hold features in the LIBSVM format, and no predictions. Give the "
        "model's scores beside the truth, with a row for each item."
    )


def _detections(profile: ColumnProfile) -> str | None:
    if not (boxes := profile.named(frozenset({"bbox", "boxes"}), profile.keys)):
        return None
    if not _lacks_truth(profile):
        return None
    return (
        f"The table seems to hold detections, with their boxes in {quote(boxes[0])}. Boxes are "
        "not matched to the truth here. Match them first, and write a row for each, with its truth."
    )
