"""The error and the warning that prcbook raises.

A message names an argument in backticks with an equals sign, such as `pos_label=`. The command
line rewrites that form to its own flag.
"""

from collections.abc import Iterable

_LONGEST_QUOTE = 60

# The name, an example value and the role of each column that a first look at a table shows.
ColumnPreview = tuple[tuple[str, str, str], ...]


class InputError(ValueError):
    """Bad input. The message names the argument or column, the row and the fix.

    >>> import prcbook as pb
    >>> try:
    ...     pb.Band(lower=0.8, upper=0.2)
    ... except pb.InputError as error:
    ...     print(error)
    The band's lower end 0.8 is above its upper end 0.2. Swap them.
    """

    def __init__(self, *args: object, argument: str | None = None) -> None:
        super().__init__(*args)
        # The argument at fault, for callers whose users write it another way.
        self.argument = argument
        self.columns: ColumnPreview = ()


class GapError(InputError):
    """A value is missing. A caller that could drop its row decides whether to say so."""


class MissingInputError(InputError):
    """The figure needs something that was not given, such as scores. Tables leave it out."""


class TargetWarning(UserWarning):
    """The target is out of reach, or some classes go unanswered. See the point's `explanation`."""


def quote(value: object) -> str:
    """A user's value as it appears in a message, cut short if it is long."""
    text = repr(value.item() if hasattr(value, "item") and not getattr(value, "ndim", 0) else value)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quoted values joined by commas, with a count of those left out."""
    items = list(values)
    shown = ", ".join(quote(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
