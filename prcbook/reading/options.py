"""The reading options that name no column. Each field is also a flag and a configuration key."""

# ruff: noqa: RUF009

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from prcbook._utils.errors import InputError


def _option(help: str, metavar: str | None = None, default: Any = None, **flag: Any) -> Any:
    """A field with its flag's settings. Without a `metavar`, the flag reverses the default."""
    return field(default=default, metadata={"help": help, "metavar": metavar, **flag})


@dataclass(frozen=True)
class Options:
    """Some options, which a report repeats in order to read the same data again."""

    @property
    def given(self) -> dict[str, Any]:
        """Those that differ from their default, in a form that `read` takes again."""
        found = {x.name: (getattr(self, x.name), x.default) for x in fields(self) if x.metadata}
        return {name: _plain(value) for name, (value, usual) in found.items() if value is not usual}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {_plain(old): _plain(new) for old, new in value.items()}
    return value.item() if hasattr(value, "item") else value


@dataclass(frozen=True)
class LabelOptions(Options):
    """What the values mean. These hold for arrays as well as for files."""

    labels: tuple[Any, ...] | None = _option(
        "Every class, in order: with commas, or repeated.", "A,B,...", form="commas"
    )
    pos_label: Any = _option("The positive class of a binary task.", "CLASS")
    lower_is_positive: bool = _option(
        "The lower the score, the more positive the item, as with a distance.", default=False
    )
    drop_missing: bool = _option(
        "Leave out rows with a missing value. Requirements count them as missed.", default=False
    )
    no_answer: Any = _option(
        "A prediction that means unable to classify; '*' is any that is no class. Repeat for more.",
        "ANSWER",
        form="repeated",
    )
    ignore: Any = _option(
        "Leave out the rows with this truth. Repeat for more.", "LABEL", form="repeated"
    )
    rename: Any = _option("Rename a label everywhere. Repeat for more.", "OLD=NEW", form="pairs")
    rename_pred: Any = _option("Rename a label in the predictions alone.", "OLD=NEW", form="pairs")
    fold_labels: bool = _option(
        "Take labels that differ by case, spacing or a final full stop as one.", default=False
    )

    def __post_init__(self) -> None:
        for part in fields(LabelOptions):
            value, form = getattr(self, part.name), part.metadata.get("form")
            if part.default is False:
                value = bool(value)
            elif value is not None and form == "repeated":
                is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
                value = (value,) if is_one else tuple(value) or None
            elif value is not None and form == "pairs":
                if not isinstance(value, Mapping):
                    raise InputError(f"`{part.name}=` must be a dict from old labels to new ones.")
                value = dict(value) or None
            object.__setattr__(self, part.name, value)

    @property
    def keeps_blanks(self) -> bool:
        """Whether unanswered items stay, even if the scores must then be set aside."""
        return not self.drop_missing or bool(self.no_answer)

    @property
    def cleans(self) -> bool:
        """Whether any option changes labels."""
        return any((self.no_answer, self.ignore, self.rename, self.rename_pred, self.fold_labels))


@dataclass(frozen=True)
class Dialect(Options):
    """Which files to read and how they are spelled; None means "work it out"."""

    truth_from: Any = _option("Take the truth from this file, by id or line.", "FILE", form="path")
    scored_class: str | None = _option(
        "With a row for each item and class, the class that the row scores.", "COLUMN"
    )
    header: bool = _option("The first line is an item; columns are named 1, 2, ...", default=True)
    sheet: str | int | None = _option("The sheet of a workbook.", "NAME")
    sep: str | None = _option("The column separator, if it is not recognised.", "CHAR")
    decimal: str | None = _option("The decimal mark, if it is not recognised.", "CHAR")
    encoding: str | None = _option("The text encoding, if it is not recognised.", "NAME")
    label_sep: str | None = _option("What parts the labels in a multilabel cell.", "CHAR")

    @property
    def given(self) -> dict[str, Any]:
        """The truth's table is an input, which the origin records, and not a setting."""
        return (
            replace(self, truth_from=None).given if self.truth_from is not None else super().given
        )

    def __post_init__(self) -> None:
        if not isinstance(self.header, bool):
            raise InputError(f"`header=` must be True or False; got {self.header!r}.")
        if self.sep in ("\\t", "tab"):
            object.__setattr__(self, "sep", "\t")
        if self.sep is not None and not (
            isinstance(self.sep, str) and len(self.sep) == 1 and self.sep not in '"\r\n\0'
        ):
            raise InputError(f"`sep=` must be one character, or 'tab'; got {self.sep!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"`decimal=` must be '.' or ','; got {self.decimal!r}.")
        for name in ("encoding", "label_sep"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f"`{name}=` must be text; got {getattr(self, name)!r}.")


OPTIONS = (*fields(LabelOptions), *fields(Dialect))
