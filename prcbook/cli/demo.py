"""`prcbook demo`."""

from pathlib import Path

import click

from prcbook._utils.errors import InputError
from prcbook.cli.paths import UserPath


@click.command(short_help="Write an example report, as HTML and as PDF.")
@click.argument("folder", type=UserPath(), default="demo")
def demo(folder: Path) -> None:
    """Write example predictions and their HTML and PDF reports into FOLDER [default: demo]."""
    from prcbook._utils.files import write_files
    from prcbook.api.entry import read
    from prcbook.reporting.report import report
    from prcbook.teaching import datasets

    source = folder / "payments.csv"
    content = datasets.payments().to_csv(index=False, lineterminator="\n").encode()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the demo.")
    ours = [source, folder / "payments.html", folder / "payments.pdf"]
    is_earlier_demo = source.is_file() and source.read_bytes() == content
    if not is_earlier_demo and (taken := [path for path in ours if path.exists()]):
        raise InputError(f"{taken[0]} is in the way. Move it, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    write_files({source: content})
    title = "Fraud screening (synthetic example)"
    report(read(source), ours[1:], title=title, by="channel")
    for path in ours:
        click.echo(f"Wrote {path}")
    click.echo(f"Next, try: prcbook report {source} --precision 0.8 -o chosen.html")
