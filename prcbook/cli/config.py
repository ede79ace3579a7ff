"""Options from a TOML file. Its keys are the long options' names, and `file` for the input."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from prcbook._utils.errors import InputError, quote
from prcbook._utils.files import expanded

FORMAT = 1
CONFIG_PATH = "prcbook.config"
_LARGEST_FILE = 1 << 20
_GATES = ("require", "each-slice", "fail-if-worse", "watch")


def load_config(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    """Make the file's options the command's defaults. Paths in it start from its own folder."""
    if path is None:
        return
    stored = _read(path)
    version = stored.pop("format", FORMAT)
    if type(version) is not int or not 1 <= version <= FORMAT:
        raise InputError(
            f"{path} has format {quote(version)}, but this prcbook reads {FORMAT}. Upgrade "
            "prcbook, or correct the number."
        )
    own, known = _parameters(context.command), _shared_keys(context)
    context.default_map = {}
    for typed, value in stored.items():
        key = typed.replace("_", "-")
        if key not in known:
            close = get_close_matches(key[:60], known, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else "--help lists the options."
            raise InputError(f"{path} has the unknown option {quote(typed)}. {hint}")
        if typed != key and key in stored:
            raise InputError(f"{path} sets both {key} and {typed}, which are one option. Keep one.")
        if key in _GATES and key not in own and value:
            raise InputError(
                f"{path} sets {typed}, which this command does not judge, so it would always pass. "
                "Run `prcbook report` with this file, or give this command a file of its own."
            )
        if key in own:
            context.default_map[str(own[key].name)] = _checked(value, own[key], typed, path)
    context.meta[CONFIG_PATH] = path


def with_configured(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> tuple[str, ...]:
    """The file's values for an option and then the typed ones, which must not displace them."""
    configured = (context.default_map or {}).get(str(parameter.name), ())
    return tuple(dict.fromkeys([*configured, *values]))


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        with path.open("rb") as stream:
            content = stream.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise ValueError("it is larger than 1 MB")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML ({error}). Write each option as in by = "region".'
        ) from error


def _parameters(command: click.Command) -> dict[str, click.Parameter]:
    return {
        max(parameter.opts, key=len).removeprefix("--"): parameter
        for parameter in command.params
        if parameter.expose_value
    }


def _shared_keys(context: click.Context) -> set[str]:
    """One file serves several commands, so each passes over the others' options."""
    commands = getattr(context.find_root().command, "commands", {})
    others = [commands[name] for name in ("report", "metrics", "compare") if name in commands]
    return {key for command in [context.command, *others] for key in _parameters(command)}


def _checked(value: Any, parameter: click.Parameter, key: str, path: Path) -> Any:
    if isinstance(value, dict) and getattr(parameter.type, "takes_a_table", False):
        return value
    if isinstance(value, dict) and parameter.metavar == "OLD=NEW":
        value = [f"{old}={new}" for old, new in value.items()]
    several = parameter.multiple or parameter.nargs != 1
    values = value if several and isinstance(value, list) else [value]
    is_flag = getattr(parameter, "is_flag", False)
    for one in values:
        if not isinstance(one, bool if is_flag else str | int | float):
            kind = "true or false" if is_flag else "text or a number"
            raise InputError(f"In {path}, {key} is {quote(value)}. Give {kind}.")
    if not is_flag:
        values = [str(one) for one in values]
    if isinstance(parameter.type, click.Path):
        values = [one if one == "-" else path.parent / expanded(one) for one in values]
    return values if several else values[0]
