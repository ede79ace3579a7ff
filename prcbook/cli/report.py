"""`prcbook report`."""

import gc
from pathlib import Path
from typing import Any

import click

from prcbook._utils.files import check_outputs
from prcbook.cli import options
from prcbook.cli.outcome import finish, input_paths


@click.command(cls=options.GroupedCommand, short_help="Write a report on a predictions file.")
@options.writing
@options.over_time
@options.evaluation_options
def report(outputs: tuple[Path, ...], **given: Any) -> None:
    """Write a report on the predictions in FILE. Give - to read standard input.

    \b
    Examples:
      prcbook report predictions.csv -o report.html -o report.pdf
      prcbook report validation.csv --precision 0.95 --save-policy policy.json
      prcbook report today.csv --policy policy.json --require 'precision>=0.95'
    """
    # A report makes many small objects and then exits, so frequent collection only costs time.
    gc.set_threshold(200_000, 50, 50)
    from prcbook.reporting.report import Look, check_report, write_report

    look = Look(given["title"], given["logo"], given["color"], given["template"])
    inputs, policy_path = input_paths(given), given["save_policy"]
    paths = check_report(outputs or ["report.html"], look, inputs)
    check_outputs(filter(None, [*paths, policy_path]), inputs)
    from prcbook.cli.deciding import make_spec, policy_to_save

    spec = make_spec(given)
    saved = policy_to_save(spec, policy_path)
    written = write_report(spec, paths, look, saved)
    for path in [*paths, *saved]:
        click.echo(f"Wrote {path}")
    finish(written.requirements.failed, None if saved else policy_path, written.watch)
