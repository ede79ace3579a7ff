"""`prcbook metrics`."""

from typing import Any

import click

from prcbook.cli import options


@click.command(cls=options.GroupedCommand, short_help="Print the figures of a predictions file.")
@options.evaluation_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def metrics(as_json: bool, **given: Any) -> None:
    """Print the figures of the predictions in FILE. Give - to read standard input.

    \b
    Examples:
      prcbook metrics predictions.csv
      prcbook metrics predictions.csv --json --require 'recall[cat]>=0.9'
    """
    import json

    import prcbook as pb

    ev = pb.read(str(given["file"]), **{k: given[k] for k in options.READING if given[k]})
    click.echo(json.dumps(ev.to_dict()) if as_json else repr(ev))
