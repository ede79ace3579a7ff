"""Which class each score column stands for."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from prcbook.core.data.classes import infer_positive
from prcbook.core.data.labels import clean, tidy
from prcbook.core.data.names import split_name
from prcbook.core.data.spelling import fold, whole_number, words


def _exactly(name: object) -> str:
    return clean(str(name))


def _by_value(name: object) -> str:
    text = fold(str(name))
    number = {"false": 0, "true": 1}.get(text, whole_number(text))
    return text if number is None else str(number)


def _by_words(name: object) -> str:
    """Tools rewrite "not spam" as not_spam or not.spam, and R puts X before a digit."""
    text = _by_value(name)
    if text.startswith("-"):
        return text
    text = words(text) or text
    return text[1:] if text[:1] == "x" and text[1:2].isdigit() else text


_LOOSER_AND_LOOSER: tuple[Callable[[object], str], ...] = (_exactly, _by_value, _by_words)


def match_names(names: Sequence[str], classes: Sequence[Any]) -> dict[int, Any]:
    """The class that each name spells, by position. A loose match must be the only one.

    >>> match_names(["CAT", "not_spam", "id"], ["not spam", "cat"])
    {0: 'cat', 1: 'not spam'}
    """
    matched: dict[int, Any] = {}
    for spelling in _LOOSER_AND_LOOSER:
        taken = set(matched.values())
        free = [(spelling(label), label) for label in classes if label not in taken]
        left = {at: spelling(name) for at, name in enumerate(names) if at not in matched}
        lookup, class_uses, name_uses = (
            dict(free),
            Counter(k for k, _ in free),
            Counter(left.values()),
        )
        for at, spelled in left.items():
            if class_uses[spelled] == 1 == name_uses[spelled]:
                matched[at] = lookup[spelled]
    return matched


def match_by_convention(names: Sequence[str], classes: Sequence[Any]) -> dict[int, Any]:
    """Match two pairs such as negative/positive and 0/1, each of which has a positive side."""
    named, actual = infer_positive(names), infer_positive(classes)
    if named is None or actual is None:
        return {}
    return {named: classes[actual], 1 - named: classes[1 - actual]}


def classes_of_keys(
    keys: Sequence[Any], classes: Sequence[Any], labels: Sequence[Any] | None
) -> list[Any]:
    """The class of each key of a mapping. Unlike columns, keys are never matched by order."""
    named = classes_of_columns([str(key) for key in keys], classes, labels)
    return list(keys) if named is None else named


def classes_of_columns(
    columns: Sequence[Any], classes: Sequence[Any], labels: Sequence[Any] | None = None
) -> list[Any] | None:
    """The class of each column, or None if the names say nothing and order has to.

    >>> classes_of_columns(["prob_dog", "prob_cat"], ["cat", "dog"])
    ['dog', 'cat']
    >>> classes_of_columns(["score"], ["cat", "dog"]) is None
    True
    """
    if list(columns) == list(range(len(columns))) or (
        len(columns) == 1 and not isinstance(columns[0], str)
    ):
        return None  # pandas numbers the columns that nobody named
    known = list(classes if labels is None else map(tidy, labels))
    readings = [(names, match_names(names, known)) for names in _readings(columns)]
    names, matched = max(readings, key=lambda reading: len(reading[1]))
    if len(matched) < len(columns):
        matched = match_by_convention(names, known) or matched
    if len(columns) == 1:
        return list(matched.values()) or None
    if labels is not None and len(matched) < len(columns) == len(known):
        if any(_counts_up(each) for each, _ in readings):
            return _by_number(next(each for each, _ in readings if _counts_up(each)), known)
        if not matched:
            return None
    return [matched.get(at, name) for at, name in enumerate(names)]


def _counts_up(names: Sequence[str]) -> bool:
    numbers = {whole_number(name) for name in names}
    return numbers in (set(range(len(names))), set(range(1, len(names) + 1)))


def _by_number(names: Sequence[str], labels: Sequence[Any]) -> list[Any]:
    numbers = [whole_number(name) or 0 for name in names]
    return [labels[number - min(numbers)] for number in numbers]


def _readings(columns: Sequence[Any]) -> list[list[str]]:
    """The names without a known prefix, as they are, and without whatever they share."""
    names = [clean(str(column)) for column in columns]
    parts = [part for name in names if (part := split_name(name))]
    readings = [names]
    if len(parts) == len(names) and len({part.family for part in parts}) == 1:
        readings.insert(0, [part.label for part in parts])
    if len(names) > 1:
        start = len(_shared_start(names))
        end = len(_shared_start([name[::-1] for name in names]))
        readings.append([name[start : len(name) - end] or name for name in names])
    return readings


def _shared_start(names: Sequence[str]) -> str:
    """What every name starts with, up to the last gap between words."""
    pairs = zip(min(names), max(names), strict=False)
    shared = "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    while shared[-1:].isalnum():
        shared = shared[:-1]
    return shared
