"""The options that `report` and `metrics` share, in the groups that their help shows."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import Any

import click

from prcbook.cli.config import load_config, with_configured
from prcbook.cli.paths import UserPath
from prcbook.core.data.column_roles import ROLES
from prcbook.core.policy.target import TARGETS, TargetKind
from prcbook.reading.options import OPTIONS

Decorator = Callable[[Any], Any]
PATH = UserPath(allow_dash=True)


class _Grouped(click.Option):
    def __init__(self, *names: Any, group: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.group = group


class GroupedCommand(click.Command):
    """A command whose help lists its options under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                groups.setdefault(getattr(parameter, "group", "Other"), []).append(record)
        for heading in sorted(groups, key=lambda name: name == "Other"):
            with formatter.section(heading):
                formatter.write_dl(groups[heading], col_max=26)


def option(*names: str, **settings: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    return names, settings


def group(heading: str, *options: tuple[tuple[str, ...], dict[str, Any]]) -> Decorator:
    """One decorator that adds several options under a heading."""

    def add(command: Any) -> Any:
        for names, settings in reversed(options):
            command = click.option(*names, cls=_Grouped, group=heading, **settings)(command)
        return command

    return add


class _Budget(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A number of items if it is whole, else a share of them."""

    name = "budget"

    def convert(self, value: Any, param: Any, ctx: Any) -> float | int:
        text = str(value).strip()
        try:
            if text.endswith("%"):
                return float(text[:-1]) / 100
            return int(text) if text.isdigit() else float(text)
        except ValueError:
            self.fail(f"{text!r} is not a number. Write 200 for items, or 0.1 or 10% for a share.")


class _Share(_Budget):
    name = "share"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        return float(super().convert(value, param, ctx))


class _ShareByClass(_Share):
    """One share, or one for each class: typed as a=0.9,b=0.8, or a table of a configuration."""

    takes_a_table = True

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if isinstance(value, dict):
            return {name: SHARE.convert(level, param, ctx) for name, level in value.items()}
        if "=" not in str(value):
            return super().convert(value, param, ctx)
        pairs = [one.rpartition("=") for one in next(csv.reader([value], skipinitialspace=True))]
        levels = {name.strip(): level for name, _, level in pairs}
        if "" in levels or len(levels) != len(pairs):
            self.fail(f"{value!r} must name each class once, as in 'knives=0.99,*=0.9'.")
        return self.convert(levels, param, ctx)


class _Price(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A number, or else the name of a column."""

    name = "price"

    def convert(self, value: Any, param: Any, ctx: Any) -> float | str:
        try:
            return float(value)
        except ValueError:
            return str(value)


def _level_type(kind: TargetKind) -> _Budget:
    return _Budget() if kind.is_budget else _ShareByClass() if kind.by_class else SHARE


class _Bins(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A column, or None for that of --by, and the edges of its ranges."""

    name = "bins"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[str | None, list[float]]:
        column, _, edges = str(value).rpartition("=")
        try:
            return column or None, [float(edge) for edge in edges.split(",")]
        except ValueError:
            self.fail(f"{value!r} does not list numbers. Write it as in age=40,60,75.")


def _edges_by_column(_: Any, __: Any, given: Any) -> dict[str | None, list[float]]:
    """A column may come several times, as each edge of a configuration's list does."""
    joined: dict[str | None, list[float]] = {}
    for column, edges in given:
        joined.setdefault(column, []).extend(edges)
    return joined


def split_commas(_: Any, __: Any, typed: tuple[str, ...]) -> list[str] | None:
    return next(csv.reader(typed), []) if len(typed) == 1 else list(typed) or None


def _split_pairs(_: Any, __: Any, typed: tuple[str, ...]) -> dict[str, str] | None:
    pairs: dict[str, str] = {}
    for text in typed:
        # A label such as <=50K has a sign of its own.
        found = re.fullmatch(r"(.*?)(?<![<>])=(.*)", text) or re.fullmatch("(.*)=(.*)", text)
        if not found:
            raise click.BadParameter(f"{text!r} is not a pair. Write OLD=NEW.")
        if pairs.setdefault(found[1], found[2]) != found[2]:
            raise click.BadParameter(f"{found[1]!r} has two new names. Give one.")
    return pairs or None


SHARE = _Share()
_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
_PRICE: dict[str, Any] = {"type": _Price()}

_FORMS: dict[str | None, dict[str, Any]] = {
    None: {},
    "commas": {"multiple": True, "callback": split_commas},
    "repeated": {"multiple": True},
    "pairs": {"multiple": True, "callback": _split_pairs},
    "path": {"type": PATH},
}


def _reading_flags() -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    for name, role in ROLES.items():
        flag = (role.flag or name).replace("_", "-")
        yield option(f"--{flag}", name, multiple=role.is_group, help=role.help, **_COLUMN)
        if role.declining:
            yield option(f"--no-{flag}", f"no_{name}", is_flag=True, help=role.declining)
    for part in OPTIONS:
        settings, name = dict(part.metadata), f"no_{part.name}" if part.default else part.name
        settings |= _FORMS[settings.pop("form", None)]
        settings |= {} if settings["metavar"] else {"is_flag": True}
        yield option(f"--{name.replace('_', '-')}", **settings)


reading = group("Reading", *_reading_flags())

fixed_policy = group(
    "Using a fixed policy",
    option("--policy", type=PATH, metavar="FILE", help="A saved policy."),
    option("--threshold", type=float, metavar="SCORE", help="Positive from this score up."),
    option("--band", type=float, nargs=2, metavar="LOW HIGH", help="Review the scores between."),
    option("--min-score", type=float, metavar="SCORE", help="Answer from this top score up."),
)

targets = group(
    "Choosing a policy",
    *(
        option(f"--{name.replace('_', '-')}", type=_level_type(x), help=x.help)
        for name, x in TARGETS.items()
    ),
    option("--maximize", metavar="METRIC", help="The metric to make best, such as f1."),
    option("--beta", type=float, help="The beta of --maximize fbeta."),
    option("--per-class", is_flag=True, help="A minimum score for each predicted class."),
    option("--every-class", is_flag=True, help="One minimum score at which every class passes."),
    option(
        "--pool",
        type=PATH,
        metavar="FILE",
        help="A table of each class and its pool. A pool shares one minimum score.",
    ),
    option("--min-count", type=int, metavar="N", help="Drop a class that keeps fewer items."),
    option("--confidence-level", type=SHARE, help="Guarantee the targets on new data."),
    option(
        "--chooser",
        type=click.Choice(["threshold", "band", "min-score"]),
        help="The kind of policy, if the targets leave it open.",
    ),
    option("--choose-on", type=PATH, metavar="FILE", help="Choose on this file; check on FILE."),
    option("--save-policy", type=PATH, metavar="FILE", help="Save the policy as JSON."),
)

costs = group(
    "Costs (without another target or policy, the cheapest policy is chosen)",
    option("--cost-fp", help="A false positive or, of many classes, any wrong answer.", **_PRICE),
    option(
        "--cost-fn", help="A false negative. Any price may be a column, such as amount.", **_PRICE
    ),
    option("--cost-tp", help="A true positive; a gain is negative.", **_PRICE),
    option("--cost-tn", help="A true negative.", **_PRICE),
    option("--cost-review", help="Sending one item to review.", **_PRICE),
    option(
        "--cost-matrix",
        type=PATH,
        metavar="FILE",
        help="A CSV of prices, with true classes in rows and predicted ones in columns.",
    ),
)

judging = group(
    "Judging",
    option(
        "--require",
        multiple=True,
        callback=with_configured,
        metavar="'METRIC>=N'",
        help="Exit with 1 unless this holds, as in 'precision.low>=0.9', 'recall[*]>=0.6', "
        "'unclassified<=200', 'cost<=5000' or met. Repeat for more.",
    ),
    option("--each-slice", is_flag=True, help="Require the same of each large enough --by slice."),
    option("--fail-if-worse", is_flag=True, help="Exit with 1 if clearly worse than --baseline."),
    option("--by", multiple=True, help="Slice by this column. Repeat for more.", **_COLUMN),
    option(
        "--bins",
        type=_Bins(),
        callback=_edges_by_column,
        multiple=True,
        metavar="[COLUMN=]EDGES",
        help="Slice by ranges that start at these numbers, as in age=40,60,75.",
    ),
    option("--metric", multiple=True, metavar="NAME", help="Also show this. Repeat for more."),
    option(
        "--terms",
        type=click.Choice(["standard", "clinical"]),
        default="standard",
        help="clinical says sensitivity, specificity, PPV and NPV, and adds that field's figures.",
    ),
    option("--decision-curve", is_flag=True, help="Show net benefit at each risk threshold."),
    option("--baseline", type=PATH, metavar="FILE", help="Compare with these predictions."),
    option("--baseline-weight", metavar="COLUMN", help="The baseline's own weights."),
    option("--baseline-strata", metavar="COLUMN", help="The baseline's own strata."),
    option("--no-baseline-weight", is_flag=True, help="The baseline's rows count equally."),
    option(
        "--paired",
        is_flag=True,
        help="The baseline is another model on the same items, not another period.",
    ),
)

writing = group(
    "Writing",
    option(
        "-o",
        "--output",
        "outputs",
        type=PATH,
        multiple=True,
        metavar="FILE",
        help="An .html, .pdf, .ipynb, .json, .md or JUnit .xml file. Repeat for more.  "
        "[default: COMMAND.html]",
    ),
    option("--title", help="The title."),
    option("--logo", type=PATH, metavar="FILE", help="A PNG, JPEG or SVG for the title block."),
    option("--color", help="The accent colour, such as '#0b5c8e' or teal."),
    option("--template", type=PATH, help="A template file or folder that extends ours."),
    option("--embed-rows", is_flag=True, help="Include rows of the file, such as its mistakes."),
)

over_time = group(
    "Over time",
    option("--over", help="Cut into periods by this column of dates or ordered values.", **_COLUMN),
    option("--every", metavar="UNIT", help="hour, day, week, month, quarter or year."),
    option("--timezone", metavar="NAME", help="Where periods begin, such as Europe/Paris."),
    option("--date-format", metavar="FORMAT", help="For ambiguous dates, as in '%d/%m/%Y'."),
    option(
        "--watch",
        multiple=True,
        callback=with_configured,
        metavar="'RATE>=N'",
        help="Exit with 1 once the periods show that this rate has fallen. Repeat for more.",
    ),
    option("--false-alarm", type=SHARE, help="The chance of any false alarm.  [default: 5%]"),
    option("--horizon", type=int, metavar="N", help="In so many periods.  [default: a year]"),
    option("--since", metavar="PERIOD", help="Watch from this period on, as after a repair."),
)

config = click.option(
    "--config",
    type=UserPath(),
    is_eager=True,
    expose_value=False,
    callback=load_config,
    metavar="FILE",
    help="A TOML file of options. Those typed here win, but cannot undo its gates.",
)


def evaluation_options(command: Any) -> Any:
    """The predictions file and every shared option."""
    for add in (config, judging, costs, targets, fixed_policy, reading):
        command = add(command)
    return click.argument("file", type=PATH)(command)
