"""Keeping a configuration's gates in force, whatever else is typed."""

import re
from typing import Any

import click

from prcbook._utils.errors import InputError
from prcbook.core.policy.target import TARGETS


def with_gated_columns(options: dict[str, Any]) -> tuple[str, ...]:
    """The columns to slice by. A typed --by must not take a configured one out of the gate."""
    configured = _configured()
    kept = configured.get("by", ()) if configured.get("each_slice") else ()
    return tuple(dict.fromkeys([*kept, *options["by"]]))


def check_overrides(options: dict[str, Any]) -> None:
    """Some gates take their meaning from other options, which must then stay as configured."""
    source, configured = click.get_current_context().get_parameter_source, _configured()
    figures = {
        re.split(r"[\s<>≤≥]", x.strip().casefold())[0] for x in configured.get("require", ())
    }
    gates = {
        "the requirement 'met'": ("met" in figures, list(TARGETS)),
        "the requirement on cost": ("cost" in figures, [x for x in options if x[:5] == "cost_"]),
        "each-slice": (configured.get("each_slice"), ["bins"]),
    }
    for gate, (is_configured, names) in gates.items():
        typed = [x for x in names if source(x) is click.core.ParameterSource.COMMANDLINE]
        if is_configured and typed and any(name in configured for name in names):
            raise InputError(
                f"`{typed[0]}=` would change what {gate} means in the configuration. Leave it out, "
                "or change it in the file."
            )


def _configured() -> Any:
    return click.get_current_context().default_map or {}
