"""`prcbook metrics`."""

from typing import Any

import click

from prcbook._utils.files import check_outputs, write_files
from prcbook.cli import options
from prcbook.cli.flags import with_flags
from prcbook.cli.outcome import finish, input_paths


@click.command(cls=options.GroupedCommand, short_help="Print the figures of a predictions file.")
@options.over_time
@options.evaluation_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def metrics(as_json: bool, **given: Any) -> None:
    """Print the figures of the predictions in FILE. Give - to read standard input.

    \b
    Examples:
      prcbook metrics predictions.csv
      prcbook metrics predictions.csv --json --require 'recall[cat]>=0.9'
    """
    policy_path = given["save_policy"]
    check_outputs(filter(None, [policy_path]), input_paths(given))
    import json

    from prcbook.cli.deciding import make_spec, policy_to_save
    from prcbook.core.policy.decisions import decisions_of
    from prcbook.display.views.columns import columns_text
    from prcbook.reporting import summaries
    from prcbook.reporting.report_data import ReportData

    review = ReportData(make_spec(given))
    text = (
        json.dumps(summaries.figures(review), allow_nan=False)
        if as_json
        else summaries.plain(review)
    )
    saved = policy_to_save(review.spec, policy_path)
    write_files(saved)
    click.echo(text if as_json else with_flags(text))
    if not as_json and (columns := decisions_of(review.spec.subject).predictions.origin.preview):
        click.echo(f"\n{columns_text(columns)}")
    finish(
        review.requirements.value.failed if review.requirements else [],
        None if saved else policy_path,
        review.spec.trend if given["watch"] else None,
    )
