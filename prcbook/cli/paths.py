"""The type of every option that names a file or a folder."""

from pathlib import Path
from typing import Any

import click

from prcbook._utils.files import expanded


class UserPath(click.Path):
    """A path in which `~` is the home folder, also where no shell has expanded it."""

    def __init__(self, **checks: Any) -> None:
        super().__init__(path_type=Path, **checks)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(expanded(value), param, ctx)


def matching(path: Path) -> list[Path]:
    """The files that fit a pattern, which no shell expands in a configuration or on Windows."""
    if path.exists() or "*" not in str(path):
        return [path]
    root = Path(path.anchor)
    return sorted(root.glob(str(path.relative_to(root)))) or [path]
