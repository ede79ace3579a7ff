"""`prcbook apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from prcbook.cli.flags import with_flags
from prcbook.cli.paths import UserPath

if TYPE_CHECKING:
    from prcbook.reading.options import Dialect
    from prcbook.reading.request import Request

_PATH = UserPath()


@click.command()
@click.argument("policy_file", metavar="POLICY", type=_PATH)
@click.argument("file", required=False)
@click.option(
    "-o",
    "--output",
    type=_PATH,
    help="A .csv, .tsv, .parquet, .json or .jsonl file, or - for CSV on standard output.",
)
@click.option("--sql", is_flag=True, help="Print the policy as SQL, and read no FILE.")
@click.option(
    "--dialect",
    type=click.Choice(["standard", "duckdb", "sqlite", "spark"], case_sensitive=False),
    help="With --sql, the database. The standard dialect runs in DuckDB and SQLite.",
)
@click.option(
    "--dtype",
    type=click.Choice(["float32", "float64"]),
    help="With --sql, the type of the score columns, for SQL that does not call typeof().",
)
@click.option("--review-queue", type=_PATH, help="Also write the rows that got no answer here.")
@click.option("--column", default="decision", show_default=True, help="The new column's name.")
@click.option("--score", multiple=True, help="The score columns: names, or a pattern like 'p_*'.")
@click.option("--pred", help="The column of predicted classes.")
@click.option("--top-score", help="The column of confidence in the predicted class.")
@click.option("--scored-class", help="With a row for each item and class, the class's column.")
@click.option("--item-id", help="With --scored-class, the column that says which item a row is of.")
@click.option("--labels", help="The classes of unnamed scores, in order, joined by commas.")
@click.option("--pos-label", help="The positive class, for a policy that names none.")
@click.option("--drop-missing", is_flag=True, help="Leave out rows that have no readable score.")
@click.option("--sheet", help="The workbook's sheet, by name or counted from 1.")
@click.option("--sep", help="The character between cells, or 'tab'.")
@click.option("--decimal", help="The decimal mark: '.' or ','.")
@click.option("--encoding", help="The file's encoding, such as cp1252.")
def apply(
    policy_file: Path,
    file: str | None,
    output: Path | None,
    review_queue: Path | None,
    column: str,
    labels: str | None,
    sql: bool,
    dialect: str | None,
    dtype: str | None,
    **options: Any,
) -> None:
    """Label new items with a saved policy, or print it as SQL.

    FILE, or a folder of Parquet files, needs scores but no truth. Its columns are kept, and the
    decision is added as the last; it is empty where the policy is unable to classify.

    \b
    Examples:
      prcbook apply policy.json today.csv -o labelled.csv --review-queue review.csv
      prcbook apply policy.json --sql --dialect spark
    """
    import csv

    from prcbook.reading.options import Dialect
    from prcbook.reading.request import Request

    of_the_file = ("scored_class", "sheet", "sep", "decimal", "encoding")
    spelling = {name: options.pop(name) for name in of_the_file}
    request = Request.of(labels=next(csv.reader([labels])) if labels else None, **options)
    if sql:
        if file or review_queue or request.drop_missing or any(spelling.values()):
            raise click.UsageError(
                "--sql reads no FILE. Leave out the file, and the options for reading or "
                "reviewing it. Name its columns with --score."
            )
        _print_sql(policy_file, output, request, column, dialect or "standard", dtype)
    elif dialect or dtype:
        raise click.UsageError("--dialect and --dtype are for SQL. Add --sql, or leave them out.")
    elif file is None:
        raise click.UsageError("Name a FILE to label, or give --sql.")
    elif output is None:
        raise click.UsageError("Missing option '-o' / '--output'.")
    else:
        _label(policy_file, file, output, review_queue, request, Dialect(**spelling), column)


def _print_sql(
    policy_file: Path,
    output: Path | None,
    request: "Request",
    column: str,
    dialect: str,
    dtype: str | None,
) -> None:
    """One expression or, for many labels, a list of named ones to follow SELECT."""
    from prcbook._utils.files import check_outputs, write_files
    from prcbook.core.policy.policies import load_policy
    from prcbook.core.policy.sql_dialects import find_dialect
    from prcbook.reading.labelling import with_positive

    policy = with_positive(load_policy(policy_file), request.pos_label)
    own = policy.inputs.score_columns if policy.inputs else ()
    scores = [name for typed in request.names("score") for name in _columns_named(typed, own)]
    found = policy.to_sql(
        scores or None,
        pred=next(iter(request.names("pred")), None),
        top_score=next(iter(request.names("top_score")), None),
        labels=request.labels,
        dialect=dialect,
        dtype=dtype,
    )
    name = find_dialect(dialect).name
    if isinstance(found, dict):
        found = ",\n".join(f"{x} AS {name(f'{column}_{label}')}" for label, x in found.items())
    elif column != "decision":
        found = f"{found} AS {name(column)}"
    if output is None or str(output) == "-":
        click.echo(f"{found}\n".encode(), nl=False)
        return
    check_outputs([output], [policy_file])
    write_files({output: f"{found}\n".encode()})
    click.echo(f"Wrote {output}")


def _columns_named(typed: str, own: tuple[str, ...]) -> list[str]:
    """Without a table, a pattern can only be matched with the policy's own columns."""
    from fnmatch import filter as matching

    if typed in own:
        return [typed]
    if "*" not in typed:
        return [part.strip() for part in typed.split(",") if part.strip()]
    if found := matching(own, typed):
        return found
    raise click.UsageError(f"--sql has no table in which to look for {typed}. List the columns.")


def _label(
    policy_file: Path,
    file: str,
    output: Path,
    review_queue: Path | None,
    request: "Request",
    dialect: "Dialect",
    column: str,
) -> None:
    from functools import partial

    from prcbook import engines
    from prcbook._utils.errors import InputError
    from prcbook._utils.files import check_outputs, expanded, write_files
    from prcbook._utils.formatting import counted, rate
    from prcbook.core.policy.policies import load_policy
    from prcbook.engines.folders import is_parquet
    from prcbook.reading.labelling import label_table
    from prcbook.reading.writing import format_of

    piped, source = str(output) == "-", expanded(file)
    targets = [path for path in (None if piped else output, review_queue) if path is not None]
    check_outputs(targets, [policy_file, file])
    for path in targets:
        format_of(path)
        if file and source.resolve() in expanded(path).resolve().parents:
            raise InputError(
                f"The output {path} is inside {file}, whose files are read. Write it elsewhere."
            )
    policy = load_policy(policy_file)
    is_large = engines.takes(file) and (source.is_dir() or is_parquet(source))
    if is_large and dialect.scored_class is None:
        from prcbook.engines.labelling import LabelledBatches
        from prcbook.reading.streaming import write_batches

        batches = LabelledBatches(policy, source, request, dialect, column)
        write_files({x: partial(write_batches, batches, x, x == review_queue) for x in targets})
        if piped:
            with click.open_file("-", "wb") as stream:
                write_batches(batches, Path("piped.csv"), False, stream)
        notes, rows, unanswered = batches.notes, batches.rows, batches.unanswered
    else:
        labelled = label_table(policy, file, request, dialect, column)
        write_files({path: labelled.content(path, path == review_queue) for path in targets})
        if piped:
            click.echo(labelled.content(Path("piped.csv")), nl=False)
        notes, rows, unanswered = labelled.notes, len(labelled.rows), int(labelled.unanswered.sum())
    for note in notes:
        click.echo(with_flags(note), err=True)
    summary = (
        f"Classified {rate(rows - unanswered, rows)}; {counted(unanswered, 'item')} to review."
    )
    for line in (summary, *(f"Wrote {path}" for path in targets)):
        click.echo(line, err=piped)
