"""Rewrite the Python names in a message as the command's own flags."""

import ast
import re
import shlex

import click

from prcbook.core.data.column_roles import ROLES

_ARGUMENT = re.compile(r"`(\w+)=(?:(False)|True|('[^`']*'|\{[-\d:, ]+\}))?`")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FLAGS = {
    **{role.argument or name: role.flag or name for name, role in ROLES.items()},
    "fp": "cost-fp",
    "fn": "cost-fn",
    "tp": "cost-tp",
    "tn": "cost-tn",
    "review": "cost-review",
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
    "`label=`": "the label",
    "`average=`": "the average",
}
_ONLY_IN_PYTHON = re.compile(r"\bone_vs_rest\(|\bpb\.\w+\(")


def with_flags(message: str, command: click.Command | None = None) -> str:
    """The message for a terminal, with the flags of `command` or else of the one that runs."""
    command = command or click.get_current_context().command
    known = {flag for parameter in command.params for flag in parameter.opts}

    def flag(found: re.Match[str]) -> str:
        name = ("--no-" if found[2] else "--") + _FLAGS.get(found[1], found[1]).replace("_", "-")
        if name not in known or not found[3]:
            return name if name in known else found[0]
        value = ast.literal_eval(found[3])
        values = [f"{x}={y}" for x, y in value.items()] if isinstance(value, dict) else [value]
        return " ".join(f"{name}{'=' if x[:1] == '-' else ' '}{shlex.quote(x)}" for x in values)

    for name, instead in _NAMES.items():
        message = message.replace(name, instead)
    message = _ONLY_IN_PYTHON.sub(r"Python's \g<0>", message)
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], _ARGUMENT.sub(flag, message))
