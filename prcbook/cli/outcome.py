"""The setup and the exit status that `report` and `metrics` share."""

from pathlib import Path
from typing import Any

import click

from prcbook._utils.errors import InputError
from prcbook.cli.config import CONFIG_PATH

_INPUTS = ("file", "truth_from", "policy", "choose_on", "baseline", "cost_matrix", "pool")


def input_paths(options: dict[str, Any]) -> list[Path]:
    """Every file that the command reads, none of which it may write."""
    paths = [options[name] for name in _INPUTS if options.get(name)]
    if sum(str(path) == "-" for path in paths) > 1:
        raise InputError("Standard input can be read only once. Give the other input as a file.")
    config = click.get_current_context().meta.get(CONFIG_PATH)
    return [*paths, config] if config else paths


def finish(failed: list[str], unsaved: Path | None, watch: Any = None) -> None:
    """Exit with 1 for a failed requirement or an alarm, or if there was no policy to save."""
    from prcbook.display.text import printable

    for requirement in failed:
        click.echo(f"Failed: {printable(requirement)}", err=True)
    if unsaved:
        click.echo(f"Failed: no policy reaches the target, so {unsaved} was not written.", err=True)
    if watch:
        click.echo(printable(watch.summary), err=bool(watch.failed))
    if failed or unsaved or (watch and watch.failed):
        click.get_current_context().exit(1)
