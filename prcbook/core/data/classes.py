"""Deciding which classes there are, their order, and which one is positive."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from prcbook._utils.errors import GapError, InputError, listing, quote
from prcbook._utils.limits import MAX_CLASSES, MAX_LABEL_LENGTH
from prcbook._utils.types import Label
from prcbook.core.data.labels import Coded, position, rest_of, spelled_like
from prcbook.core.data.origin import Origin

_NUMBER_PAIRS = ((0, 1), (-1, 1))
_WORD_PAIRS = (
    ("no", "yes"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("false", "true"),
    ("0", "1"),
    ("-1", "1"),
)
_FEWEST_IDS = 30
_HUGE_MATRIX = 2_000
_CODE_PAGES = (
    *("cp1252", "latin-1", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp932", "cp949", "cp950", "big5hkscs", "gb18030"),
)


def check_column(column: Coded, role: str, origin: Origin, declared: bool) -> None:
    """Refuse missing labels, mixed types, and ids or measurements in place of classes."""
    what, values = origin.what(role), column.values
    if column.codes.min() < 0:
        missing = column.codes < 0
        raise GapError(
            f"{what} has no label at {origin.where(int(missing.argmax()))} "
            f"({missing.sum():,} missing in all). Fill them in."
        )
    fractional = next((value for value in values if isinstance(value, float)), None)
    share = 0.9 if len(values) < _HUGE_MATRIX else 0.3
    all_different = len(values) >= _FEWEST_IDS and len(values) > share * len(column)
    if len(values) > MAX_CLASSES or (not declared and (all_different or fractional is not None)):
        example = values[0] if fractional is None else fractional
        raise not_classes(what, len(values), len(column), example)
    other = "`no_answer=`" if role == "pred" else "`ignore=`"
    fix = f"Convert them to one type, or name those that are no class in {other}."
    check_one_type(values, f"{what} mixes", fix)


def not_classes(what: str, distinct: int, rows: int, example: object) -> InputError:
    """The error for a column of ids or measurements."""
    fix = (
        f"The limit is {MAX_CLASSES:,} classes."
        if distinct > MAX_CLASSES
        else "If these are classes, list them in `labels=`."
    )
    return InputError(
        f"{what} has {distinct:,} different values in {rows:,} rows, such as {quote(example)}: "
        f"this does not look like classes. Check that it is the right column, and not ids or "
        f"scores. {fix}"
    )


def check_label_length(label: str) -> None:
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(
            f"The label {quote(label[:100])} has {len(label):,} characters: this does not look "
            f"like classes. The limit is {MAX_LABEL_LENGTH:,}. Check the column."
        )


def check_one_type(
    values: Iterable[Label], who: str, fix: str = "Convert them to one type."
) -> None:
    """Refuse text beside numbers, since "1" and 1 may or may not be one class."""
    examples = {isinstance(value, str): value for value in values}
    if len(examples) > 1:
        text, number = examples[True], examples[False]
        raise InputError(
            f"{who} text (str) labels such as {quote(text)} with {type(number).__name__} labels "
            f"such as {quote(number)}. {fix}"
        )


def declared_labels(names: Iterable[Any], seen: Sequence[Label], what: str) -> list[Label]:
    """Class names from `labels` or from column names, in the data's own type."""
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise InputError(f"{what} must be a list of class names, in order.")
    labels = [spelled_like(name, seen) for name in names]
    repeated = [label for label, times in Counter(labels).items() if times > 1]
    if repeated:
        raise InputError(f"{what} names {listing(repeated)} more than once. Name each class once.")
    if len(labels) > MAX_CLASSES:
        raise InputError(f"{what} names {len(labels):,} classes. The limit is {MAX_CLASSES:,}.")
    return labels


def match_case(names: Sequence[Label], classes: Sequence[Label]) -> list[Label]:
    """Column names as the classes spell them, since headers come in any case."""
    exact, taken = set(classes), set(names)
    spellings: dict[str, list[Label]] = {}
    for label in classes:
        if label not in taken:
            spellings.setdefault(str(label).casefold(), []).append(label)
    folded = Counter(str(name).casefold() for name in names)

    def matched(name: Label) -> Label:
        key = str(name).casefold()
        options = spellings.get(key, [])
        return options[0] if name not in exact and len(options) == 1 == folded[key] else name

    return [matched(name) for name in names]


def loosely(label: str) -> str:
    """A label without regard to case, spacing, letter width or a final full stop."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    return " ".join(folded.split()).removesuffix(".").removesuffix("。")


def _ungarbled(label: str) -> Iterator[str]:
    """If a label is UTF-8 that was read in a code page, how the file's other lines may have it."""
    # The last byte of à is a space in cp1252, and that of í a soft hyphen, so it may be trimmed.
    for page, end in product(_CODE_PAGES, (b"", b"\xa0", b"\xad", b"\x85")):
        with suppress(UnicodeError):
            meant = (label.encode(page) + end).decode()
            yield meant
            yield meant.encode("cp1252").decode(page)


def twin_keys(labels: Iterable[str]) -> dict[str, str]:
    """Keys that are equal for labels that are probably one class, spelled in two ways.

    >>> twin_keys(["Café", "cafÃ©", "tea"])
    {'Café': 'café', 'cafÃ©': 'café', 'tea': 'tea'}
    """
    keys = {label: loosely(label) for label in labels}
    present = set(keys.values())
    for label, key in keys.items():
        others = () if label.isascii() else map(loosely, _ungarbled(label))
        keys[label] = next((x for x in others if x != key and x in present), key)
    return keys


def locate_rarest(columns: Mapping[str, Coded], origin: Origin, twins: Sequence[Label]) -> str:
    """Where the least used of some spellings first occurs, since that is the likely slip."""
    uses = [
        (twin, role, np.flatnonzero(column.codes == column.values.index(twin)))
        for role, column in columns.items()
        for twin in twins
        if twin in column.values
    ]
    twin, role, rows = min(uses, key=lambda use: sum(len(x[2]) for x in uses if x[0] == use[0]))
    return f" ({quote(twin)} is in {origin.what(role)} at {origin.where(int(rows[0]))})"


def check_spellings(
    seen: Sequence[Label],
    declared: Sequence[Label],
    locate: Callable[[Sequence[Label]], str] = lambda _: "",
) -> list[str]:
    """Refuse overlong labels and near twins; twins that were declared only get a note."""
    groups: dict[str, list[Label]] = {}
    texts = [label for label in seen if isinstance(label, str)]
    for label in texts:
        check_label_length(label)
    keys = twin_keys(texts)
    for label in texts:
        groups.setdefault(keys[label], []).append(label)
    notes = []
    for twins in groups.values():
        if len(twins) > 1:
            by_case = len({str(twin).casefold().removesuffix(".") for twin in twins}) == 1
            how = "case or a final full stop" if by_case else "case, spacing or the form of a sign"
            fix = "Give `fold_labels=True` to make them one class"
            if len({loosely(str(twin)) for twin in twins}) > 1:
                how = "their encoding, as the file mixes UTF-8 with a Windows code page"
                fix = "Save all of it in one encoding, or map one to the other with `rename=`"
            else:
                fix += ". If they are different classes, list every class in `labels=`"
            problem = f"The labels {listing(twins)} differ only by {how}"
            if not set(twins) <= set(declared):
                raise InputError(f"{problem}{locate(twins)}. {fix}.")
            notes.append(f"{problem}, and count as different classes.")
    return notes


def complete_pair(only: Label, positive: Label | None) -> list[Label]:
    """Both classes of a binary task in which only one occurs."""
    if isinstance(only, bool):
        return [False, True]
    if positive is not None and positive != only:
        return sorted([only, positive], key=lambda label: (isinstance(label, str), label))
    for numbers in _NUMBER_PAIRS:
        if only in numbers:
            return list(numbers)
    if isinstance(only, str):
        style = str.upper if only.isupper() else str.title if only.istitle() else str.lower
        for words in _WORD_PAIRS:
            if only.casefold() in words:
                return [only if word == only.casefold() else style(word) for word in words]
    return [rest_of(only), only]


def infer_positive(labels: Sequence[Label]) -> int | None:
    """The positive class where convention settles it, never by alphabet or position.

    >>> infer_positive(["Yes", "No"]), infer_positive(["fraud", "ok"])
    (0, None)
    """
    keys = [label.casefold() if isinstance(label, str) else label for label in labels]
    for pair in (*_NUMBER_PAIRS, *_WORD_PAIRS):
        if len(keys) == 2 and set(keys) == set(pair):
            return keys.index(pair[1])
    return None


def find_positive(pos_label: Any, labels: Sequence[Label]) -> int:
    """Where `pos_label` stands, in a task that can have one."""
    if len(labels) != 2:
        raise InputError(
            f"`pos_label=` needs two classes, but there are {len(labels):,}: {listing(labels)}. "
            "Leave `pos_label=` out, and every class gets its own figures. If some are answers "
            "that are no class, name those in `no_answer=`."
        )
    return position(pos_label, labels, "`pos_label=`")
