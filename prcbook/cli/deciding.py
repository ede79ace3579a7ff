"""Build a report spec from the options of `report` and `metrics`."""

from pathlib import Path
from typing import Any

import click

from prcbook._utils.errors import InputError, quote
from prcbook.api.entry import read_for
from prcbook.api.evaluation import Evaluation
from prcbook.api.point import OperatingPoint
from prcbook.api.trend_sources import read_with_gaps
from prcbook.choosing.costs import Costs
from prcbook.cli.gating import check_overrides, with_gated_columns
from prcbook.cli.watching import check_time_options, cut_by_time
from prcbook.core.data.column_roles import ROLES
from prcbook.core.policy.decisions import decisions_of
from prcbook.core.policy.policies import Abstain, Band, MinScore, Policy, Threshold, load_policy
from prcbook.core.policy.policy_files import policy_to_json
from prcbook.core.policy.target import targets_of
from prcbook.reading.options import OPTIONS
from prcbook.reading.pools import read_pools
from prcbook.reading.prices import read_prices
from prcbook.reporting.arguments import sliced_by
from prcbook.reporting.report_data import ReportSpec, as_audited

Options = dict[str, Any]
_FIXED = ("policy", "threshold", "band", "min_score")
_OF_BASELINE = ("paired", "baseline_weight", "baseline_strata", "no_baseline_weight")
_EVERY_CHOOSER = ("maximize", "beta", "confidence_level")
_BY_CLASS = ("per_class", "every_class", "min_count", "pool")
_CHOOSERS = {
    "threshold": (*targets_of("threshold"), *_EVERY_CHOOSER),
    "band": (*targets_of("band"), *_EVERY_CHOOSER),
    "min-score": (*targets_of("min_score"), *_EVERY_CHOOSER, *_BY_CLASS),
}
_TARGETS = tuple(dict.fromkeys(name for names in _CHOOSERS.values() for name in names))


def make_spec(options: Options) -> ReportSpec:
    """Read the files, and choose or load the policy."""
    check_overrides(options)
    costs, policy = _costs(options), fixed_policy(options)
    targets = _given(options, _TARGETS)
    if "pool" in targets:
        targets["pool"] = read_pools(targets["pool"])
    steering = [*targets, *_given(options, ("chooser", "choose_on"))]
    if policy is not None and steering:
        raise InputError(
            f"A fixed policy leaves nothing to choose, so `{steering[0]}=` has no use. Leave one "
            "out; to judge the policy, use `require=`."
        )
    if steering and not (targets or costs):
        raise InputError(f"`{steering[0]}=` needs a target, such as `precision=`.")
    if options["save_policy"] and not (policy or targets or costs):
        raise InputError("There is no policy to save. Give a target, such as `precision=`.")
    if not options["baseline"] and (idle := list(_given(options, _OF_BASELINE))):
        raise InputError(f"`{idle[0]}=` needs `baseline=`, the other model's predictions.")
    is_cut = options.get("over") is not None
    check_time_options(options, is_cut, has_periods=False)
    # The latest periods may still be waiting for their labels.
    reader = read_with_gaps if is_cut else read_for
    ev = reader(policy, options["file"], **reading_keywords(options))
    subject: Evaluation | OperatingPoint = ev
    chosen = None
    if policy is not None:
        subject = ev.at(policy, costs=costs)
    elif options["choose_on"]:
        chosen = _choose(
            _read_other(options["choose_on"], options), targets, costs, options["chooser"]
        )
        subject = ev.at(chosen.policy, costs=costs)
    elif targets or costs:
        subject = _choose(ev, targets, costs, options["chooser"])
    else:
        subject = as_audited(ev)
    return ReportSpec(
        subject=subject,
        **sliced_by(with_gated_columns(options), options["bins"]),
        named_metrics=options["metric"],
        terms=options["terms"],
        decision_curve=options["decision_curve"],
        require=options["require"],
        each_slice=options["each_slice"],
        fail_if_worse=options["fail_if_worse"],
        baseline=options["baseline"] and _read_baseline(options, policy),
        paired=options["paired"],
        trend=cut_by_time(subject, options) if is_cut else None,
        chosen=chosen,
        embed_rows=options.get("embed_rows", False),
    )


def policy_to_save(spec: ReportSpec, path: Path | None) -> dict[Path, bytes]:
    """The file of --save-policy. A policy that answers nothing must not replace one that works."""
    decisions = decisions_of(spec.subject)
    policy = decisions.policy
    if path is None or policy is None or isinstance(policy, Abstain):
        return {}
    if policy.labels is None:
        policy = policy.made_for(decisions.predictions)
    return {path: policy_to_json(policy).encode()}


def _given(options: Options, names: Any) -> Options:
    absent: tuple[object, ...] = (None, (), [])
    return {
        name: options[name]
        for name in names
        if options[name] is not False and options[name] not in absent
    }


def _read(path: Path, options: Options, policy: Policy | None = None) -> Evaluation:
    return read_for(policy, path, **reading_keywords(options))


def _read_other(path: Path, options: Options, policy: Policy | None = None) -> Evaluation:
    """A file of other items, which the truth of --truth-from does not describe."""
    try:
        return _read(path, options | {"truth_from": None}, policy)
    except InputError as error:
        if options["truth_from"]:
            more = "Here `truth_from=` serves only FILE, and a `baseline=` that is `paired=`."
            error.args = (f"{error} {more}",)
        raise


def _read_baseline(options: Options, policy: Policy | None) -> Evaluation:
    """Another period may have been sampled in another way, or not at all."""
    own = _given(options, _OF_BASELINE)
    design: Options = {"strata": own.get("baseline_strata", options["strata"])}
    if "no_baseline_weight" in own and "baseline_weight" in own:
        raise InputError("`baseline_weight=` and `no_baseline_weight=` disagree. Give one.")
    if "no_baseline_weight" in own:
        design = {"sample_weight": None, "no_sample_weight": True, "strata": None}
    elif "baseline_weight" in own:
        design |= {"sample_weight": own["baseline_weight"], "no_sample_weight": False}
    try:
        read = _read if options["paired"] else _read_other
        return read(options["baseline"], options | design, policy)
    except InputError as error:
        if error.argument in ("sample_weight", "strata"):
            more = (
                "Name the baseline's own columns with `baseline_weight=` and `baseline_strata=` "
                "or, if it is a plain sample, give `no_baseline_weight=`."
            )
            error.args = (f"{error} {more}",)
        raise


def reading_keywords(options: Options) -> Options:
    """The arguments of `read` that the flags stand for."""
    names = [*ROLES, *(part.name for part in OPTIONS)]
    declined = [name for name in names if options.get(f"no_{name}") and _declines(options, name)]
    return _given(options, [x for x in names if x in options]) | dict.fromkeys(declined, False)


def _declines(options: Options, name: str) -> bool:
    """Of --weight and --no-weight, one that is typed wins over one in a configuration."""
    if options.get(name) is None:
        return True
    source = click.get_current_context().get_parameter_source
    if source(f"no_{name}") == source(name):
        raise InputError(f"`{name}=` and `{name}=False` disagree. Give one.")
    return source(f"no_{name}") is click.core.ParameterSource.COMMANDLINE


def fixed_policy(options: Options) -> Policy | None:
    given = _given(options, _FIXED)
    if len(given) > 1:
        first, second, *_ = given
        raise InputError(f"`{first}=` and `{second}=` are two policies. Give one.")
    makers: Options = {
        "policy": load_policy,
        "threshold": Threshold,
        "band": lambda ends: Band(*ends),
        "min_score": MinScore,
    }
    return next((makers[name](value) for name, value in given.items()), None)


def _costs(options: Options) -> Costs | None:
    given = _given(options, [name for name in options if name.startswith("cost_")])
    prices = {name.removeprefix("cost_"): price for name, price in given.items()}
    if "matrix" in prices:
        prices["matrix"] = read_prices(prices["matrix"])
    return Costs(**prices) if prices else None


def _choose(
    ev: Evaluation, targets: Options, costs: Costs | None, chooser: str | None
) -> OperatingPoint:
    chooser = chooser or _implied_chooser(ev, targets, costs)
    for name in targets:
        if name not in _CHOOSERS[chooser]:
            fitting = " or ".join(kind for kind, names in _CHOOSERS.items() if name in names)
            raise InputError(
                f"`{name}=` is a target for a {fitting} policy, but this task and the other "
                f"options call for {quote(chooser)}. Leave it out, or set `chooser=`."
            )
    method = getattr(ev, f"choose_{chooser.replace('-', '_')}")
    point: OperatingPoint = method(**targets, costs=costs)
    return point


def _implied_chooser(ev: Evaluation, targets: Options, costs: Costs | None) -> str:
    if ev.task == "multiclass" or targets.keys() & _BY_CLASS:
        return "min-score"
    reviews = targets.keys() - _CHOOSERS["threshold"] or (costs is not None and costs.review)
    return "band" if reviews else "threshold"
