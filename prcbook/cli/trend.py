"""`prcbook trend`, and the options of time that `report` shares with it."""

from pathlib import Path
from typing import Any

import click

from prcbook._utils.errors import InputError
from prcbook.cli import options
from prcbook.cli.config import CONFIG_PATH
from prcbook.cli.options import PATH
from prcbook.cli.outcome import finish
from prcbook.cli.paths import matching


@click.command(cls=options.GroupedCommand, short_help="Write a report on a model over time.")
@click.argument("file", nargs=-1, required=True, type=PATH)
@options.writing
@options.over_time
@options.fixed_policy
@options.reading
@options.config
def trend(file: tuple[Path, ...], outputs: tuple[Path, ...], **given: Any) -> None:
    """Write a report on a period from each FILE, or on one FILE that --over cuts into periods.

    A FILE holds predictions, or is the JSON of an earlier `prcbook report`. Dates or numbers in
    the files' names set their order. An alarm gives exit status 1.

    \b
    Examples:
      prcbook trend year.csv --over date --every week --watch 'precision>=0.9'
      prcbook trend reports/*.json --watch 'precision>=0.9' -o trend.html
    """
    from prcbook.reporting.report import Look, check_report, write_report

    look = Look(given["title"], given["logo"], given["color"], given["template"])
    config = click.get_current_context().meta.get(CONFIG_PATH)
    files = [found for path in file for found in matching(path)]
    inputs = [*files, *filter(None, [given["policy"], config])]
    paths = check_report(outputs or ["trend.html"], look, inputs)
    from prcbook.api.trend_sources import read_with_gaps
    from prcbook.api.trend_sources import trend as from_files
    from prcbook.cli.deciding import fixed_policy, reading_keywords
    from prcbook.cli.watching import check_time_options, cut_by_time, watched
    from prcbook.reporting.report_data import ReportSpec

    policy, reading = fixed_policy(given), reading_keywords(given)
    check_time_options(given, is_cut=given["over"] is not None, has_periods=True)
    spec: Any
    if given["over"] is None:
        periods = from_files(files, policy=policy, date_format=given["date_format"], **reading)
        spec = result = watched(periods, given)
    elif len(files) > 1:
        raise InputError(
            "`over=` cuts one table. Give a single file or a folder of Parquet files, or leave it "
            "out to take each file as a period."
        )
    else:
        ev = read_with_gaps(policy, files[0], **reading)
        subject = ev if policy is None else ev.at(policy)
        result = cut_by_time(subject, given)
        spec = ReportSpec(subject=subject, trend=result, embed_rows=given["embed_rows"])
    written = write_report(spec, paths, look)
    for path in paths:
        click.echo(f"Wrote {path}")
    finish([], None, written.watch)
