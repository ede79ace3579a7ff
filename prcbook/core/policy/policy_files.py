"""Policies as versioned, readable JSON."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.files import PathLike, write_files
from prcbook.core.policy.base_policy import AnyPolicy, BasePolicy
from prcbook.core.policy.inputs import INPUT_ROLES, Inputs
from prcbook.core.policy.target import Target

FORMAT = 2
_LARGEST_FILE = 64 << 20
_INFINITIES = {"inf": math.inf, "-inf": -math.inf}
_FIX = "Restore the file, or choose the policy again and save it."


def policy_to_dict(policy: BasePolicy) -> dict[str, Any]:
    """The JSON object of a policy. It has the oldest format that holds all of it."""
    target = policy.target and {
        part.name: _encode(value, part.name)
        for part in fields(Target)
        if (value := getattr(policy.target, part.name)) != part.default
    }
    version = policy.target.since if policy.target else 1
    version = FORMAT if policy.inputs or policy.costs or policy.lower_is_positive else version
    own = policy.inputs and {k: x for k, x in vars(policy.inputs).items() if x or k != "renamed"}
    inputs = {"inputs": _plain(own)} if version > 1 else {}
    return {
        "format": version,
        "kind": policy.kind,
        **{name: _encode(value) for name, value in policy.rule.items()},
        **({"lower_is_positive": True} if policy.lower_is_positive else {}),
        "labels": None if policy.labels is None else list(policy.labels),
        "pos_label": policy.pos_label,
        "target": target,
        "chosen_on": policy.chosen_on,
        **inputs,
        **({"costs": dict(policy.costs)} if policy.costs else {}),
    }


def policy_to_json(policy: BasePolicy) -> str:
    """The text of a policy file."""
    return json.dumps(policy_to_dict(policy), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def save_policy(policy: BasePolicy, path: PathLike) -> None:
    write_files({Path(path): policy_to_json(policy).encode()})


def read_policy(path: PathLike | dict[str, Any], kinds: Sequence[type[AnyPolicy]]) -> AnyPolicy:
    """The policy, of one of these kinds, that a file or a JSON object describes."""
    if isinstance(path, dict):
        return _from_dict(path, kinds, "The policy")
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(_LARGEST_FILE)
    except OSError as error:
        raise InputError(
            f"Could not read the policy {path}: {error.strerror}. Check the path."
        ) from error
    try:
        stored = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The policy {path} is not valid JSON ({error}). {_FIX}") from error
    return _from_dict(stored, kinds, f"The policy {path}")


def _from_dict(stored: Any, kinds: Sequence[type[AnyPolicy]], what: str) -> AnyPolicy:
    version = stored.get("format") if isinstance(stored, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{what} has no format number, so it is not a prcbook policy. {_FIX}")
    if version > FORMAT:
        raise InputError(
            f"{what} has format {version}, which is newer than this prcbook reads ({FORMAT}). "
            "Upgrade prcbook."
        )
    try:
        return _build(stored, {kind.kind: kind for kind in kinds})
    except InputError as error:
        raise InputError(f"{what} is damaged. {error} {_FIX}") from error


def _build(stored: dict[str, Any], kinds: dict[str, type[AnyPolicy]]) -> AnyPolicy:
    name = stored.get("kind")
    if not isinstance(name, str) or name not in kinds:
        raise InputError(f"Its kind is {quote(name)}, not one of {listing(kinds)}.")
    parts = fields(kinds[name])
    keys = {"format", "kind", *(part.name for part in parts)}
    later = {"inputs", "costs", "lower_is_positive"}
    _check_keys(stored, keys - later if stored["format"] == 1 else keys)
    rule = [part.name for part in parts if part.compare and not part.kw_only]
    missing = [key for key in rule if key not in stored]
    if missing:
        raise InputError(f"It has no {listing(missing)}.")
    labels, pos_label, target = (stored.get(key) for key in ("labels", "pos_label", "target"))
    if labels is not None:
        if not isinstance(labels, list) or len(set(map(_label, labels))) != len(labels):
            raise InputError("Its labels are not a list of different classes.")
        if not labels or (pos_label is not None and pos_label not in labels):
            raise InputError(f"Its positive class {quote(pos_label)} is not among its labels.")
    if target is not None:
        _check_keys(target, {part.name for part in fields(Target)})
        target = Target(**{key: _decode(value, key) for key, value in target.items()})
        if target.since > stored["format"]:
            raise InputError(f"Its target is not one of format {stored['format']}.")
    if not isinstance(stored.get("chosen_on"), str | None):
        raise InputError("Its chosen_on is not text.")
    has_inputs = stored["format"] > 1 and stored.get("inputs", {}) is not None
    return kinds[name](
        **{key: _decode(stored[key]) for key in rule},
        labels=None if labels is None else tuple(labels),
        pos_label=None if pos_label is None else _label(pos_label),
        target=target,
        chosen_on=stored.get("chosen_on"),
        lower_is_positive=stored.get("lower_is_positive", False),
        inputs=_inputs(stored.get("inputs"), labels) if has_inputs else None,
        costs=_costs(stored.get("costs"), labels),
    )


def _costs(stored: Any, labels: list[Any] | None) -> dict[str, Any] | None:
    def is_price(value: Any) -> bool:
        return type(value) in (int, float) and abs(value) < math.inf

    def is_row(value: Any, holds: Callable[[Any], bool] = is_price) -> bool:
        return (
            isinstance(value, list)
            and len(value) == len(labels or ()) > 0
            and all(map(holds, value))
        )

    if stored is None:
        return None
    _check_keys(stored, {"fp", "fn", "tp", "tn", "review", "matrix"})
    for key, value in stored.items():
        if not (is_row(value, is_row) if key == "matrix" else is_price(value)):
            raise InputError(f"Its costs have no valid {quote(key)}.")
    return dict(stored) if any(stored.values()) else None


def _inputs(stored: Any, labels: list[Any] | None) -> Inputs:
    def is_list(value: Any, kind: Any) -> bool:
        return isinstance(value, list) and all(isinstance(each, kind) for each in value)

    def is_classes(value: Any) -> bool:
        return is_list(value, str | int | float) and len(set(value)) == len(value)

    def is_columns(value: Any) -> bool:
        is_roles = isinstance(value, dict) and value.keys() <= set(INPUT_ROLES)
        return is_roles and all(is_list(names, str) for names in value.values())

    checks: dict[str, Callable[[Any], bool]] = {
        "columns": is_columns,
        "named": lambda value: isinstance(value, bool),
        "score_class": lambda value: value is None or value in (labels or ()),
        "class_order": lambda value: value is None or is_classes(value),
        "tie_order": is_classes,
        "needs_pred": lambda value: isinstance(value, bool),
        "probabilities": lambda value: isinstance(value, bool),
        "dtype": lambda value: value in ("float16", "float32", "float64"),
        "range": lambda value: is_list(value, int | float) and len(value) == 2,
        "share_0_to_1": lambda value: value is None or is_list([value], int | float),
        "size": lambda value: is_list([value], int | float) and 0 < value < math.inf,
    }
    _check_keys(stored, {*checks, "renamed"})
    renamed = stored.get("renamed", [])
    if not is_list(renamed, list) or not all(
        len(pair) == 2 and is_list(pair, str | int | float) for pair in renamed
    ):
        raise InputError("Its inputs have no valid 'renamed'.")
    if labels is None:
        raise InputError("It has inputs but no labels.")
    for key, holds in checks.items():
        if key not in stored or not holds(stored[key]):
            raise InputError(f"Its inputs have no valid {quote(key)}.")
    values: dict[str, Any] = {k: tuple(x) if isinstance(x, list) else x for k, x in stored.items()}
    values["columns"] = {role: tuple(names) for role, names in stored["columns"].items()}
    values["renamed"] = tuple(map(tuple, renamed))
    return Inputs(**values)


def _plain(value: Any) -> Any:
    """With lists for tuples, as the JSON will have them."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    stored = dict(pairs)
    if len(stored) != len(pairs):
        raise ValueError("a key is repeated")
    return stored


def _check_keys(stored: Any, allowed: set[str]) -> None:
    if not isinstance(stored, dict):
        raise InputError(f"It has {quote(stored)} in place of an object.")
    if unknown := sorted(stored.keys() - allowed):
        raise InputError(f"It has the unknown key {listing(unknown)}.")


def _label(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        raise InputError(f"{quote(value)} is not a class name.")
    return value


def _encode(value: Any, key: str = "score") -> Any:
    # A list of objects, since JSON keys would turn the class 1 into "1".
    if isinstance(value, Mapping):
        return [{"label": label, key: _encode(cut)} for label, cut in value.items()]
    return repr(value) if isinstance(value, float) and math.isinf(value) else value


def _decode(value: Any, key: str = "score") -> Any:
    if not isinstance(value, list):
        return _INFINITIES.get(value, value) if isinstance(value, str) and key == "score" else value
    if not all(isinstance(entry, dict) and entry.keys() == {"label", key} for entry in value):
        raise InputError(f"Each class needs a label and a {key}.")
    cuts = {_label(entry["label"]): _decode(entry[key], key) for entry in value}
    if len(cuts) != len(value):
        raise InputError("It names a class twice.")
    return cuts
