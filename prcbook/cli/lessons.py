"""`prcbook lessons`, `prcbook course` and `prcbook quiz`."""

import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

import click

from prcbook.cli.paths import UserPath

_PATH = UserPath()
_solutions = click.option(
    "--solutions", is_flag=True, help="Give the solved notebooks and the instructor's guide."
)
_source = click.option(
    "--from",
    "source",
    type=UserPath(exists=True, file_okay=False),
    help="A folder of your own solved notebooks, in place of ours.",
)


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.argument("lab_options", metavar="[-- JUPYTERLAB OPTIONS]", nargs=-1)
@_solutions
@_source
@click.option("--open", "open_lab", is_flag=True, help="Start JupyterLab in the folder.")
def lessons(
    folder: Path, lab_options: tuple[str, ...], solutions: bool, source: Path | None, open_lab: bool
) -> None:
    """Copy the course's notebooks into a folder.

    A file that is already there is never replaced; delete it to get a fresh copy.

    \b
    Examples:
      prcbook lessons course --open
      prcbook lessons course --open -- --no-browser --port 8890
    """
    from prcbook._utils.errors import InputError
    from prcbook._utils.formatting import counted
    from prcbook.teaching.course import hand_out

    if lab_options and not open_lab:
        raise click.UsageError(f"Got {lab_options[0]!r}, but JupyterLab's options need --open.")
    if open_lab and not importlib.util.find_spec("jupyterlab"):
        raise InputError("JupyterLab is not installed. Run: pip install jupyterlab")
    handed = hand_out(folder, solutions=solutions, source=source)
    if handed.written:
        click.echo(f"Wrote {counted(len(handed.written), 'file')} to {folder}")
    if handed.unchanged:
        click.echo(f"Already up to date: {counted(len(handed.unchanged), 'file')}")
    for path in handed.kept:
        click.echo(f"Kept your {path}")
    if handed.kept:
        wanted = "the solutions" if solutions else "fresh copies"
        click.echo(f"For {wanted} of those, name another folder.")
    if open_lab:
        paths = [*handed.written, *handed.unchanged, *handed.kept]
        sys.exit(_run_lab(min(path for path in paths if path.suffix == ".ipynb"), lab_options))


def _run_lab(notebook: Path, options: tuple[str, ...]) -> int:
    import subprocess

    command = [sys.executable, "-m", "jupyterlab", str(notebook.absolute()), *options]
    # The user's own `python3` kernel may lack prcbook, so this environment's comes first.
    environment = {"JUPYTER_PREFER_ENV_PATH": "1", **os.environ}
    lab = subprocess.Popen(command, cwd=notebook.parent, env=environment)
    while True:
        try:
            return lab.wait()
        except KeyboardInterrupt:
            continue  # JupyterLab got the Ctrl-C too, and asks before it stops.


@click.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@_solutions
@_source
@click.option("--only", type=click.Choice(["html", "pdf"]), help="Write one format, not both.")
@click.option("--title", help="The title of the page of contents.")
@click.option("--logo", type=_PATH, help="A PNG, JPEG or SVG file for each title block.")
@click.option("--color", help="The accent colour, such as '#0b5c8e' or teal.")
def course(folder: Path, only: Any, **options: Any) -> None:
    """Export the course as linked offline pages and PDF handouts.

    It runs every notebook, and the explorers stay live in the pages.

    \b
    Example:
      prcbook course site --solutions
    """

    from prcbook.exporting.course import INDEX, export_course

    written = export_course(
        folder,
        [only] if only else ["html", "pdf"],
        announce=lambda name: click.echo(f"Preparing {name}", err=True),
        **{name: value for name, value in options.items() if value},
    )
    start = "" if only == "pdf" else f". Open {folder / INDEX}"
    click.echo(f"Wrote {len(written)} files to {folder}{start}")


@click.command()
@click.option("--seed", type=int, help="The same seed gives the same quiz.  [default: a new one]")
@click.option(
    "--task", type=click.Choice(["binary", "multiclass"]), default="binary", show_default=True
)
@click.option(
    "-o",
    "--output",
    type=_PATH,
    help="The questions as .pdf, .html, .md or a self-checking .ipynb.  [default: print them]",
)
@click.option("--key", type=_PATH, help="The answer key, in any of those formats.")
def quiz(seed: int | None, task: Any, output: Path | None, key: Path | None) -> None:
    """Make an eight-item quiz and its answer key.

    \b
    Example:
      prcbook quiz --seed 7 -o quiz.pdf --key key.pdf
    """
    import secrets

    from prcbook.exporting.quiz import write_quiz
    from prcbook.teaching import quiz as make_quiz

    made = make_quiz(secrets.randbelow(100_000) if seed is None else seed, task=task)
    written = write_quiz(made, output, key)
    if output is None:
        click.echo(repr(made))
    for path in written:
        click.echo(f"Wrote {path} (seed {made.seed})", err=output is None)
