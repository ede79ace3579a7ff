"""`prcbook compare`."""

from pathlib import Path
from typing import Any

import click

from prcbook._utils.errors import InputError
from prcbook.cli import options
from prcbook.cli.flags import with_flags
from prcbook.cli.options import PATH, SHARE, option
from prcbook.cli.outcome import input_paths
from prcbook.cli.paths import matching

_comparing = options.group(
    "Comparing",
    option(
        "--models",
        metavar="A,B,...",
        help="Each model's column of scores or classes, or a pattern such as xgb_* for several.",
        multiple=True,
        callback=options.split_commas,
    ),
    option("--models-in", metavar="COLUMN", help="The column that names each row's model."),
    option(
        "--metric",
        multiple=True,
        metavar="METRIC",
        help="Compare on this, as in 'recall[cat]'. Repeat for more; the first gives the verdict.",
    ),
    option("--no-paired", is_flag=True, help="The models saw different items."),
    option("--confidence-level", type=SHARE, help="Of intervals and verdicts.  [default: 95%]"),
)


@click.command(cls=options.GroupedCommand, short_help="Write a report that compares models.")
@click.argument("file", nargs=-1, required=True, type=PATH)
@_comparing
@options.writing
@options.fixed_policy
@options.reading
@options.config
def compare(file: tuple[Path, ...], outputs: tuple[Path, ...], **given: Any) -> None:
    """Compare models with the first of them: one for each FILE, or several in one.

    Each is named after its file or column. Rows are paired by their ids, or else by their order.

    \b
    Examples:
      prcbook compare old.csv new.csv -o compare.html
      prcbook compare scores.csv --models prob_xgb,prob_lr -o compare.pdf
      prcbook compare runs.csv --models-in model -o compare.md
      prcbook compare terse.csv polite.csv --truth-from gold.csv --no-answer '*'
    """
    from prcbook.reporting.report import Look, check_report, write_report

    look = Look(given["title"], given["logo"], given["color"], given["template"])
    files = [found for path in file for found in matching(path)]
    inputs = [*files, *input_paths(given)]
    if sum(str(path) == "-" for path in inputs) > 1:
        raise InputError("Standard input can be read only once. Give the other input as a file.")
    paths = check_report(outputs or ["compare.html"], look, inputs)
    from prcbook.api.comparison import compare as compared
    from prcbook.cli.deciding import fixed_policy, reading_keywords
    from prcbook.cli.model_sources import read_models
    from prcbook.display.text import to_text
    from prcbook.reporting.comparison_report import verdict_view
    from prcbook.reporting.report_data import ReportSpec

    policy, level = fixed_policy(given), given["confidence_level"]
    read = read_models(files, given["models"], given["models_in"], policy, reading_keywords(given))
    models = {name: ev if policy is None else ev.at(policy) for name, ev in read.items()}
    result = compared(
        models,
        paired=not given["no_paired"],
        metrics=given["metric"],
        confidence_level=0.95 if level is None else level,
    )
    *_, last = models.values()
    spec = ReportSpec(subject=last, comparison=result, embed_rows=given["embed_rows"])
    write_report(spec, paths, look)
    click.echo(with_flags(to_text(verdict_view(result))))
    for path in paths:
        click.echo(f"Wrote {path}")
