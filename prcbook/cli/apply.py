"""`prcbook apply`."""

from pathlib import Path
from typing import Any

import click

from prcbook.cli.flags import with_flags
from prcbook.cli.paths import UserPath

_PATH = UserPath()


@click.command()
@click.argument("policy_file", metavar="POLICY", type=_PATH)
@click.argument("file")
@click.option(
    "-o",
    "--output",
    type=_PATH,
    required=True,
    help="A .csv, .tsv, .parquet, .json or .jsonl file, or - for CSV on standard output.",
)
@click.option("--review-queue", type=_PATH, help="Also write the rows that got no answer here.")
@click.option("--column", default="decision", show_default=True, help="The new column's name.")
@click.option("--score", multiple=True, help="The score columns: names, or a pattern like 'p_*'.")
@click.option("--pred", help="The column of predicted classes.")
@click.option("--top-score", help="The column of confidence in the predicted class.")
@click.option("--labels", help="The classes of unnamed scores, in order, joined by commas.")
@click.option("--pos-label", help="The positive class, for a policy that names none.")
@click.option("--drop-missing", is_flag=True, help="Leave out rows that have no readable score.")
@click.option("--sheet", help="The workbook's sheet, by name or counted from 1.")
@click.option("--sep", help="The character between cells, or 'tab'.")
@click.option("--decimal", help="The decimal mark: '.' or ','.")
@click.option("--encoding", help="The file's encoding, such as cp1252.")
def apply(
    policy_file: Path,
    file: str,
    output: Path,
    review_queue: Path | None,
    column: str,
    labels: str | None,
    **options: Any,
) -> None:
    """Label new items with a saved policy.

    FILE needs scores but no truth. Its columns are kept, and the decision is added as the last;
    it is empty where the policy is unable to classify.

    \b
    Example:
      prcbook apply policy.json today.csv -o labelled.csv --review-queue review.csv
    """
    import csv

    from prcbook._utils.files import check_outputs, write_files
    from prcbook._utils.formatting import counted, rate
    from prcbook.core.policy.policies import load_policy
    from prcbook.reading.labelling import label_table
    from prcbook.reading.options import Dialect
    from prcbook.reading.request import Request
    from prcbook.reading.writing import format_of

    piped = str(output) == "-"
    targets = [path for path in (None if piped else output, review_queue) if path is not None]
    check_outputs(targets, [policy_file, file])
    for path in targets:
        format_of(path)
    dialect = Dialect(*(options.pop(name) for name in ("sheet", "sep", "decimal", "encoding")))
    request = Request.of(labels=next(csv.reader([labels])) if labels else None, **options)
    labelled = label_table(load_policy(policy_file), file, request, dialect, column)
    write_files({path: labelled.content(path, path == review_queue) for path in targets})
    if piped:
        click.echo(labelled.content(Path("piped.csv")), nl=False)
    for note in labelled.notes:
        click.echo(with_flags(note), err=True)
    rows, unanswered = len(labelled.rows), int(labelled.unanswered.sum())
    summary = (
        f"Classified {rate(rows - unanswered, rows)}; {counted(unanswered, 'item')} to review."
    )
    for line in (summary, *(f"Wrote {path}" for path in targets)):
        click.echo(line, err=piped)
