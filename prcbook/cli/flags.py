"""Rewrite the Python arguments that a message names as the command's own flags."""

import re

import click

_ARGUMENT = re.compile(r"`(\w+)=(False)?`")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FLAGS = {
    "sample_weight": "weight",
    "y_pred": "pred",
    "y_score": "score",
    "y_true": "truth",
    "fp": "cost-fp",
    "fn": "cost-fn",
    "review": "cost-review",
}


def with_flags(message: str, command: click.Command | None = None) -> str:
    """The message for a terminal, with the flags of `command` or else of the one that runs."""
    command = command or click.get_current_context().command
    known = {flag for parameter in command.params for flag in parameter.opts}

    def flag(found: re.Match[str]) -> str:
        name = ("--no-" if found[2] else "--") + _FLAGS.get(found[1], found[1]).replace("_", "-")
        return name if name in known else found[0]

    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], _ARGUMENT.sub(flag, message))
