"""`prcbook export`."""

from pathlib import Path

import click

from prcbook.cli.paths import UserPath

_PATH = UserPath()


@click.command()
@click.argument("notebook", type=_PATH)
@click.option(
    "-o",
    "--output",
    "outputs",
    type=_PATH,
    multiple=True,
    help="An .html or .pdf file; repeat for both.  [default: the notebook's name with .html]",
)
@click.option("--title", help="The title.  [default: the first top-level heading]")
@click.option("--logo", type=_PATH, help="A PNG, JPEG or SVG file for the title block.")
@click.option("--color", help="The accent colour, such as '#0b5c8e' or teal.")
@click.option("--template", type=_PATH, help="A template file or folder that extends ours.")
@click.option("--show-code", is_flag=True, help="Show the code of cells.")
@click.option("--execute", is_flag=True, help="Run the notebook first. Its file is not changed.")
def export(
    notebook: Path,
    outputs: tuple[Path, ...],
    title: str | None,
    logo: Path | None,
    color: str | None,
    template: Path | None,
    show_code: bool,
    execute: bool,
) -> None:
    """Turn a notebook into an HTML or PDF document.

    \b
    Example:
      prcbook export review.ipynb -o review.html -o review.pdf
    """
    from prcbook.exporting.export import export as export_notebook

    written = export_notebook(
        notebook,
        outputs or [notebook.parent / f"{notebook.stem}.html"],
        title=title,
        logo=logo,
        color=color,
        template=template,
        show_code=show_code,
        execute=execute,
    )
    for path in written:
        click.echo(f"Wrote {path}")
