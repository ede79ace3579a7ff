"""The models that `prcbook compare` was given, each named after its source."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook.api.entry import read_for
from prcbook.api.evaluation import Evaluation
from prcbook.core.policy.decisions import decisions_of
from prcbook.core.policy.policies import Policy
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.models import splitting
from prcbook.reading.read import parse_options
from prcbook.reading.request import find_columns
from prcbook.reading.sources import load_table
from prcbook.reading.table import Table

Options = dict[str, Any]
_OUTPUTS = ("score", "pred", "top_score")
_PACKED = (".gz", ".bz2", ".xz", ".zip")


def read_models(
    files: Sequence[Path],
    columns: Sequence[str] | None,
    models_in: str | None,
    policy: Policy | None,
    reading: Options,
) -> dict[str, Evaluation]:
    """A model for each file, for each of some `columns`, or for each value of `models_in`."""
    if columns and models_in:
        raise InputError("`models=` and `models_in=` are two layouts. Give one.")
    if columns and (named := [role for role in _OUTPUTS if role in reading]):
        raise InputError(f"`models=` names each model's columns, so leave out `{named[0]}=`.")
    if len(files) == 1 and not (columns or models_in):
        raise InputError(
            "One file is one model. Give a file for each, name each model's column with `models=`, "
            "or name the column that says which model a row is from with `models_in=`."
        )
    sources = file_names(files)
    if not (columns or models_in):
        return {name: read_for(policy, path, **reading) for name, path in sources.items()}
    request, dialect = parse_options(**reading)
    wanted = [*request.wanted, *(columns or [str(models_in)])]
    found = []
    for source, path in sources.items():
        table = load_table(path, dialect, wanted)
        if columns:
            each = _by_columns(table, columns, policy, reading)
        else:
            each = _by_rows(table, str(models_in), policy, reading)
        found += [(source, name, ev) for name, ev in each]
    if len(found) < 2:
        raise InputError(f"There is only the model {quote(found[0][1])}. Give two or more.")
    uses = Counter(name for _, name, _ in found)
    return {f"{source}: {name}" if uses[name] > 1 else name: ev for source, name, ev in found}


def file_names(files: Sequence[Path]) -> dict[str, Path]:
    """Each file under the least of its path that tells it from the others.

    >>> list(file_names([Path("runs/a/test/pred.csv"), Path("runs/b/test/pred.csv")]))
    ['a', 'b']
    """
    whole = [path.resolve() for path in files]
    if twice := [path for path, own in zip(files, whole, strict=True) if whole.count(own) > 1]:
        raise InputError(f"{listing(map(str, twice))} are one file. Give each model's file once.")
    parts = [path.absolute().parts for path in files]
    shared = set(parts[0]).intersection(*parts)
    ways = (
        [_stem(path) for path in files],
        ["/".join(x for x in own[:-1] if x not in shared) for own in parts],
        [path.name for path in files],
        [path.as_posix() for path in files],
    )
    names = next(names for names in ways if all(names) and len(set(names)) == len(files))
    return dict(zip(names, files, strict=True))


def _stem(path: Path) -> str:
    if str(path) == "-":
        return "standard input"
    if path.is_dir():
        return path.name
    return (path.with_suffix("") if path.suffix.lower() in _PACKED else path).stem


def _by_rows(
    table: Table, column: str, policy: Policy | None, reading: Options
) -> Iterator[tuple[str, Evaluation]]:
    with table.named_in_errors():
        tables = splitting.by_rows(table, column)
    for name, own in tables.items():
        yield name, read_for(policy, replace(own, name=f"{table.name} ({name})"), **reading)


def _by_columns(
    table: Table, typed: Sequence[str], policy: Policy | None, reading: Options
) -> Iterator[tuple[str, Evaluation]]:
    profile = ColumnProfile(table)
    with table.named_in_errors():
        models = splitting.columns_of(table, typed)
    outputs = {*splitting.other_outputs(profile), *(x for own in models.values() for x in own)}
    for name in parse_options(**reading)[0].wanted:
        with suppress(InputError):  # It may be in the truth's file.
            outputs -= set(find_columns(name, table.columns, "truth"))
    for name, columns in models.items():
        own = splitting.without(table, list(outputs - set(columns)))
        *doubtful, role = splitting.likely_roles(profile, columns)
        if doubtful and not reading.get("no_answer"):
            with suppress(InputError):
                rated = _read_alone(own, "score", columns, policy, reading)
                if rated.task == "binary":
                    yield name, rated
                    continue
        yield name, _read_alone(own, role, columns, policy, reading)


def _read_alone(
    table: Table, role: str, columns: list[str], policy: Policy | None, reading: Options
) -> Evaluation:
    """Only these columns are the model's: nothing says whose any other outputs are."""
    ev = read_for(policy, table, **reading, **{role: columns})
    roles = decisions_of(ev).predictions.origin.roles
    if others := [x for other in _OUTPUTS if other != role for x in roles.get(other, ())]:
        return read_for(policy, splitting.without(table, others), **reading, **{role: columns})
    return ev
