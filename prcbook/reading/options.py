"""The reading options that name no column. Each field is also a flag and a configuration key."""

# ruff: noqa: RUF009

from dataclasses import dataclass, field, fields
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
    return value.item() if hasattr(value, "item") else value


@dataclass(frozen=True)
class LabelOptions(Options):
    """What the values mean. These hold for arrays as well as for files."""

    labels: tuple[Any, ...] | None = _option(
        "Every class, in order: with commas, or repeated.", "A,B,...", form="commas"
    )
    pos_label: Any = _option("The positive class of a binary task.", "CLASS")
    drop_missing: bool = _option(
        "Leave out rows with a missing value. Requirements count them as missed.", default=False
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "drop_missing", bool(self.drop_missing))


@dataclass(frozen=True)
class Dialect(Options):
    """What the user said about a file's spelling; None means "work it out"."""

    sheet: str | int | None = _option("The sheet of a workbook.", "NAME")
    sep: str | None = _option("The column separator, if it is not recognised.", "CHAR")
    decimal: str | None = _option("The decimal mark, if it is not recognised.", "CHAR")
    encoding: str | None = _option("The text encoding, if it is not recognised.", "NAME")
    label_sep: str | None = _option("What parts the labels in a multilabel cell.", "CHAR")

    def __post_init__(self) -> None:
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
