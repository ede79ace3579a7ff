"""The `prcbook` command: its subcommands, its messages and its exit status."""

import io
import os
import sys
import warnings
from collections import Counter
from functools import cache
from typing import Any

import click

from prcbook._utils.errors import InputError
from prcbook._utils.files import unwinding_on_sigterm
from prcbook._utils.version import __version__
from prcbook.cli.apply import apply
from prcbook.cli.audit import audit
from prcbook.cli.compare import compare
from prcbook.cli.demo import demo
from prcbook.cli.export import export
from prcbook.cli.flags import with_flags
from prcbook.cli.lessons import course, lessons, quiz
from prcbook.cli.metrics import metrics
from prcbook.cli.report import report
from prcbook.cli.trend import trend

COMMANDS = [report, metrics, compare, trend, audit, apply, export, demo, lessons, course, quiz]
BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 2, 3, 130
_DEBUG = "prcbook.debug"


def _remember_debug(context: click.Context, _: click.Parameter, value: bool) -> None:
    if value:
        context.meta[_DEBUG] = True


_debug_option = click.option(
    "--debug",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_remember_debug,
    help="Show the traceback of an error.",
)


class _Program(click.Group):
    """Turns every failure into a message on standard error and an exit status."""

    def main(self, *args: Any, **settings: Any) -> Any:
        # On Windows click would take a pattern of columns, such as prob_*, for one of files.
        settings["windows_expand_args"] = False
        return super().main(*args, **settings)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not ctx.resilient_parsing:
            _refuse_repeats(command, rest, ctx)
        return name, command, rest

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        @cache  # Each format of a document warns of the same things.
        def say(kind: str, message: str) -> None:
            command = self.commands.get(ctx.invoked_subcommand or "", self)
            click.echo(f"{kind}: {with_flags(message, command)}", err=True)

        try:
            with warnings.catch_warnings(), unwinding_on_sigterm():
                warnings.showwarning = lambda message, *_, **__: say("Warning", str(message))
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except BrokenPipeError:
            # The reader has seen enough. Python would complain again when it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except (Exception, KeyboardInterrupt) as error:
            message, status = _explain(error)
            if ctx.meta.get(_DEBUG):
                import traceback

                traceback.print_exc()
            if isinstance(error, InputError) and error.columns:
                from prcbook.display.views.columns import columns_text

                click.echo(f"{columns_text(error.columns)}\n", err=True)
            say("Error", message)  # last, where people and logs look
            ctx.exit(status)


def _refuse_repeats(command: click.Command, args: list[str], parent: click.Context) -> None:
    """Of two values for an option that takes one, click would silently keep the last."""
    parser = command.make_parser(click.Context(command, parent, resilient_parsing=True))
    *_, typed = parser.parse_args(list(args))
    for option, times in Counter(typed).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            flag = max(option.opts, key=len)
            raise InputError(f"{flag} is given {times} times, but it does not repeat. Keep one.")


def _explain(error: BaseException) -> tuple[str, int]:
    if isinstance(error, InputError):
        return str(error), BAD_INPUT
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. Earlier outputs are unchanged.", INTERRUPTED
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space.", BAD_INPUT
    if isinstance(error, MemoryError):
        return "Out of memory. Give a folder of Parquet files, which is not loaded.", BAD_INPUT
    problem = f"{type(error).__name__}: {error}"
    return f"prcbook failed unexpectedly ({problem}). --debug shows where.", INTERNAL_ERROR


@click.group(
    cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="prcbook")
@_debug_option
def main() -> None:
    """Precision, recall and coverage: evaluate predictions, choose a threshold, write a report.

    Exit status: 0 done, 1 a requirement failed or an alarm stands, 2 bad input.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


for _command in COMMANDS:
    main.add_command(_debug_option(_command))
