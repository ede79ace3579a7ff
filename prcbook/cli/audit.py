"""`prcbook audit`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from prcbook._utils.errors import InputError
from prcbook.cli import options as shared
from prcbook.cli.flags import with_flags
from prcbook.cli.options import PATH, config
from prcbook.cli.paths import UserPath


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "-n", "--budget", "n", default=500, show_default=True, help="How many items to label."
)
@click.option("-o", "--output", type=UserPath(), help="The sheet: a .csv, .tsv or .xlsx file.")
@shared.fixed_policy
@click.option("--lower-is-positive", is_flag=True, help="The score is a distance or the like.")
@click.option("--seed", default=0, show_default=True, help="The same seed draws the same items.")
@click.option("--score", multiple=True, help="The score columns: names, or a pattern like 'p_*'.")
@click.option("--pred", help="The column of predicted classes.")
@click.option("--top-score", help="The column of confidence in the predicted class.")
@click.option("--labels", help="The classes of unnamed scores, in order, joined by commas.")
@click.option("--pos-label", help="The positive class of a binary task.")
@click.option("--drop-missing", is_flag=True, help="Leave out rows that have no readable score.")
@click.option("--sheet", help="The workbook's sheet, by name or counted from 1.")
@click.option("--sep", help="The character between cells, or 'tab'.")
@click.option("--decimal", help="The decimal mark: '.' or ','.")
@click.option("--encoding", help="The file's encoding, such as cp1252.")
@config
def audit(
    file: Path,
    output: Path | None,
    lower_is_positive: bool,
    labels: str | None,
    **options: Any,
) -> None:
    """Choose which unlabelled items to label.

    FILE needs scores but no truth. Fill in the sheet's `truth` column, and give the sheet to
    `prcbook report`. Without -o, the plan is only shown.

    \b
    Example:
      prcbook audit today.csv -n 500 -o to_label.xlsx
    """
    import csv

    from prcbook.api.audits import plan_audit
    from prcbook.cli.deciding import fixed_policy

    cuts = {name: options.pop(name) for name in ("policy", "threshold", "band", "min_score")}
    policy = fixed_policy(cuts)
    if lower_is_positive and not (policy and policy.lower_is_positive):
        if policy is None or cuts["policy"] or cuts["min_score"] is not None:
            raise InputError(
                "--lower-is-positive needs --threshold or --band, or a --policy that was chosen "
                "with it."
            )
        policy = replace(policy, lower_is_positive=True)
    plan = plan_audit(
        file,
        policy=policy,
        labels=next(csv.reader([labels])) if labels else None,
        **options,
    )
    if output is not None:
        plan.save(output)
    click.echo(with_flags(repr(plan)))
    if output is not None:
        click.echo(f"Wrote {output}")
