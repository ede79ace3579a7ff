"""Rewrite the Python names in a message as the command's own flags."""

import ast
import re
import shlex

import click

from prcbook.core.data.column_roles import ROLES

_ARGUMENT = re.compile(r"`(\w+)=(?:(False)|True|('[^`']*'|\{[^`{}]+\}))?`")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FLAGS = {
    **{role.argument or name: role.flag or name for name, role in ROLES.items()},
    **{price: f"cost-{price}" for price in ("fp", "fn", "tp", "tn", "review", "matrix")},
}
# What the command line has for other names of the library. The longer of two alike comes first.
_NAMES = {
    "at(pb.Threshold(...))": "--threshold",
    "pb.Threshold": "--threshold",
    "pb.Band": "--band",
    "pb.MinScore": "--min-score",
    "choose_threshold()": "--chooser threshold",
    "choose_band()": "--chooser band",
    "choose_min_score()": "--chooser min-score",
    "per_class()": "its name with [CLASS]",
    "Give `label=`, or `pos_label=` for two classes": "Give --pos-label, if there are two",
    "a float from 0 to 1": "a number from 0 to 1",
    "as an int.": "as a whole number.",
    "`label=`": "the label",
    "`average=`": "the average",
    "`costs=`": "costs such as --cost-fp",
    "Costs(fp=5, fn=50, review=1)": "--cost-fp 5 --cost-fn 50",
    "fp, fn, tp and tn": "--cost-fp, --cost-fn, --cost-tp and --cost-tn",
    "as a pandas DataFrame": "as one file that fits in memory",
    ", as pandas' explode() does": "",
    "Open it with Spark, DuckDB or Polars and pass the result to pb.read": (
        "Export its current rows to a folder of plain Parquet files"
    ),
}
_ONLY_IN_PYTHON = re.compile(
    r"\b(?:one_vs_rest|reset_index|to_frame|pb\.\w+)\((?:'[^'\n]*'|[^()\n])*\)|\.astype\(str\)"
)
# Stands for a way on that the command lacks, while the clause or sentence that offers it is cut.
_LACKING = "\0"
_OFFERS = (
    re.compile(r",(?: or| for example)\b[^.,\n\0]*\0[^.\n]*(?=\.(?:\s|$))"),
    re.compile(r"(?<=\.) [A-Z][^.\n\0]*\0[^.\n]*\.(?=\s|$)"),
)


def with_flags(message: str, command: click.Command | None = None) -> str:
    """The message for a terminal, with the flags of `command` or else of the one that runs.

    >>> command = click.Command("", params=[click.Option(["--truth"])])
    >>> with_flags("No truth. Give `y_true=`, or use `data=`. See pb.read().", command)
    'No truth. Give --truth.'
    """
    command = command or click.get_current_context().command
    known = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}

    def flag(found: re.Match[str]) -> str:
        name = _FLAGS.get(found[1], found[1]).replace("_", "-")
        if found[2] and f"--no-{name}" in known:
            return f"--no-{name}"
        if f"--{name}" not in known:
            return name.replace("-", " ") + _LACKING
        if found[2]:
            return f"the command without --{name}"
        return _with_values(f"--{name}", found[3]) if found[3] else f"--{name}"

    message = _CONTROLS.sub(lambda found: repr(found[0])[1:-1], message)
    for name, instead in _NAMES.items():
        message = message.replace(name, instead)
    message = _ARGUMENT.sub(flag, _ONLY_IN_PYTHON.sub(_marked, message))
    for offer in _OFFERS:
        message = offer.sub("", message)
    return message.replace(_LACKING, "")


def _marked(call: re.Match[str]) -> str:
    """Stops and commas within a call must not pass for the end of its clause."""
    return re.sub(r"\(.*|^\w*\.", "", call[0]) + _LACKING


def _with_values(flag: str, literal: str) -> str:
    try:
        value = ast.literal_eval(literal)
    except (SyntaxError, ValueError):  # a user's text that only looks like an argument
        return f"{flag} {literal}"
    values = [f"{x}={y}" for x, y in value.items()] if isinstance(value, dict) else [str(value)]
    return " ".join(f"{flag}{'=' if x[:1] == '-' else ' '}{shlex.quote(x)}" for x in values)
