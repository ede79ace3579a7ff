"""Where predictions came from, for messages and for a report's provenance."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from prcbook._utils.errors import ColumnPreview, quote
from prcbook._utils.types import Array
from prcbook.core.data.column_roles import argument_of


class ColumnsNote(str):
    """The note on which columns were used, which a report's provenance repeats."""


@dataclass(frozen=True)
class Origin:
    """The source of some predictions.

    `roles` has the columns that played each role, and `options` the caller's arguments.
    `passed` has the roles that came as arguments of `evaluate`, with any names that they bore.
    `cleaned` has the number of rows that each option for cleaning labels changed.
    `line_of` turns a row's position in the input into its line (or other `unit`) in the file.
    `kept` is set only while the rows left after ignoring or dropping are validated:
    their input positions. In `truth_from` it has the row that each of ours was joined to.
    """

    name: str | None = None
    path: str | None = None
    sha256: str | None = None
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    options: Mapping[str, object] = field(default_factory=dict)
    passed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    dropped: int = 0
    cleaned: Mapping[str, int] = field(default_factory=dict)
    truth_from: "Origin | None" = None
    line_of: Callable[[int], int] | None = None
    unit: str = "line"
    preview: ColumnPreview = field(default=(), compare=False, repr=False)
    kept: Array | None = field(default=None, compare=False, repr=False)

    @property
    def paths(self) -> list[str | None]:
        """The file that each table came from, or None if it came from none."""
        return [self.path, *(self.truth_from.paths if self.truth_from else ())]

    def columns(self, role: str) -> tuple[str, ...] | None:
        """The names of what played a role: empty for a bare array, and None if nothing did."""
        return self.roles.get(role, self.passed.get(role))

    def was_guessed(self, role: str) -> bool:
        """Whether the reader picked a role's columns by their names."""
        return role in self.roles and role not in self.options and role not in self.passed

    def was_named(self, role: str) -> bool:
        """Whether the caller picked a role's columns out of a table by name."""
        return role in self.roles and not self.was_guessed(role)

    def where_in(self, role: str, row: int) -> str:
        """Where a role's cell is. A joined truth has it on a line of its own table."""
        if role != "truth" or (other := self.truth_from) is None:
            return self.where(row)
        place = other.where(row if self.kept is None else int(self.kept[row]))
        return f"{place} of {other.name or 'its own table'}"

    def where(self, row: int) -> str:
        """A row as the user would look it up."""
        row = row if self.kept is None else int(self.kept[row])
        if self.line_of is None:
            return f"row {row} (counting from 0)"
        return f"{self.unit} {self.line_of(row)}"

    def what(self, role: str, column: int = 0) -> str:
        """The column that played a role, or else the argument of `evaluate`."""
        columns = self.roles.get(role)
        if columns:
            return f"column {quote(columns[min(column, len(columns) - 1)])}"
        return argument_of(role)
