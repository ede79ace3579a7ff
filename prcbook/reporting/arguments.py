"""Checking what `pb.report` was given."""

from collections.abc import Mapping, Sequence
from typing import Any

from prcbook._utils.errors import InputError, quote
from prcbook.api.comparison import Comparison
from prcbook.api.internals import (
    costs_of,
)
from prcbook.api.point import OperatingPoint
from prcbook.api.trends.results import Trend, Watch, made_by
from prcbook.core.data.slicing import Binned
from prcbook.core.metrics.metric import Metric
from prcbook.display.terms import check_terms
from prcbook.reporting.report_data import ReportSpec, Subject, as_audited


def sliced_by(by: Sequence[str], bins: Any) -> dict[str, Any]:
    """The columns to slice by, and the edges of those that are cut. Edges imply their column."""
    if bins is not None and not isinstance(bins, Mapping):
        bins = {None: bins}
    bins = dict(bins or {})
    if None in bins:
        if len(by) != 1:
            raise InputError(
                "`bins=` does not say which column to cut. Give one column in `by=`, or name the "
                "column with its edges."
            )
        bins[by[0]] = bins.pop(None)
    spelled = {name.strip().casefold(): name for name in by}
    named = {spelled.get(str(name).strip().casefold(), name): x for name, x in bins.items()}
    edges = {name: list(Binned.of(name, x).edges) for name, x in named.items()}
    return {"by": list(dict.fromkeys([*by, *edges])), "bins": edges}


def validated_spec(obj: Any, **options: Any) -> ReportSpec | Trend | Watch:
    """Validate the options. A report on a comparison is about its last model."""
    if isinstance(obj, Trend | Watch):
        cut = made_by(obj)[0]
        if not isinstance(cut, Subject):
            if asked := [
                name
                for name, value in options.items()
                if value not in (None, False, [], "standard")
            ]:
                raise InputError(
                    f"`{asked[0]}=` needs one table, but this trend has one for each period. Leave "
                    "it out, or report on a single period."
                )
            return obj
        options["trend"], obj = obj, cut
    if isinstance(obj, Comparison):
        if options["baseline"] is not None:
            raise InputError("A comparison has its own baseline. Leave out `baseline=`.")
        options["comparison"] = obj
        obj = list(obj.models.values())[-1]
    for name, given in (("The subject of a report", obj), ("`baseline=`", options["baseline"])):
        if not isinstance(given, Subject) and (given is not None or given is obj):
            raise InputError(
                f"{name} must be an evaluation or an operating point, not "
                f"{type(given).__name__}. Make one with pb.read() or pb.evaluate()."
            )
    for column in options["by"]:
        if not isinstance(column, str):
            raise InputError(f"`by=` has {quote(column)}. Give the names of columns.")
    for metric in (given := options["metrics"]):
        if not isinstance(metric, str | Metric):
            raise InputError(f"`metrics=` has {quote(metric)}. Give names or pb.Metric objects.")
    options["named_metrics"] = [metric for metric in given if isinstance(metric, str)]
    options["metrics"] = [metric for metric in given if isinstance(metric, Metric)]
    options |= sliced_by(options["by"], options["bins"])
    check_terms(options["terms"])
    chosen = options["chosen"]
    if chosen is not None:
        if not isinstance(chosen, OperatingPoint):
            raise InputError("`chosen=` must be an operating point, as a chooser returns it.")
        if not isinstance(obj, OperatingPoint):
            if (costs := costs_of(chosen)) is not None and costs.arrays:
                raise InputError(
                    "`chosen=` has an array of costs, which fits its own rows only. Name a column "
                    "in pb.Costs(), or report on test.at(chosen.policy, costs=...)."
                )
            obj = obj.at(chosen.policy, costs=costs)
        elif obj.policy != chosen.policy:
            raise InputError("`chosen=` has another policy. Report on test.at(chosen.policy).")
    return ReportSpec(subject=as_audited(obj), **options)
