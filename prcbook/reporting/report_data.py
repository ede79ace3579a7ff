"""Everything that a report says, worked out once for all of its formats."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, TargetWarning
from prcbook.api.base import BaseEvaluation
from prcbook.api.comparison import Comparison, compare
from prcbook.api.evaluation import Evaluation
from prcbook.api.internals import chooser_call_of, costs_of, outcomes_of, source_of
from prcbook.api.point import OperatingPoint
from prcbook.api.points import side_by_side
from prcbook.api.trends.results import Trend, Watch
from prcbook.core.metrics.hierarchy import Tree, subclasses_of
from prcbook.core.metrics.metric import Metric
from prcbook.core.policy.decisions import Decisions, decisions_of
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.core.policy.target import RATE_TARGETS
from prcbook.display.terms import Wording
from prcbook.reporting.comparison_report import compare_code
from prcbook.reporting.extras import Extras
from prcbook.reporting.script import Term, code_of
from prcbook.reporting.trend_report import over_code

Subject = Evaluation | OperatingPoint
PB = Term("pb", SimpleNamespace(compare=compare, side_by_side=side_by_side))
# The guarantee that is shown beside a plain choice.
_USUAL_CONFIDENCE = 0.9


@dataclass(frozen=True, kw_only=True)
class ReportSpec:
    """What a report is about. `chosen` is the point, on other data, that chose its policy."""

    subject: Subject
    by: Sequence[str] = ()
    bins: Mapping[str, Sequence[float]] = field(default_factory=dict)
    require: Sequence[str] = ()
    each_slice: bool = False
    fail_if_worse: bool = False
    metrics: Sequence[Metric] = ()
    named_metrics: Sequence[str] = ()
    terms: str = "standard"
    decision_curve: bool = False
    baseline: Subject | None = None
    paired: bool = False
    comparison: Comparison | None = None
    trend: Trend | Watch | None = None
    chosen: OperatingPoint | None = None
    hierarchy: Mapping[Any, Any] | str | None = None
    class_shares: Mapping[Any, float] | None = None
    embed_rows: bool = False

    def __post_init__(self) -> None:
        # A gate with nothing to judge must not pass.
        if self.fail_if_worse and self.baseline is None and self.comparison is None:
            raise InputError("`fail_if_worse=` needs `baseline=`, the predictions to compare with.")
        if self.each_slice and not (self.by and self.require):
            raise InputError(
                "`each_slice=` needs a column in `by=`, and `require=` to apply there."
            )


def as_audited(subject: Subject) -> Subject:
    """An audit that was planned for a policy is reported at that operating point."""
    policy = decisions_of(subject).policy
    return subject.at(policy) if policy and isinstance(subject, Evaluation) else subject


@dataclass
class ReportData:
    """A report's results, each with its code. `sources` and `steps` set the notebook up."""

    spec: ReportSpec
    sources: dict[str, BaseEvaluation] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    sections: dict[Any, Any] = field(default_factory=dict)  # Each section's results, once made.

    def __post_init__(self) -> None:
        spec = self.spec
        self.chosen: Term | None = None
        self.baseline: Term | None = None
        self.models: dict[Any, Term] = {}  # Those of a report on a comparison.
        if spec.chosen is not None:
            self.chosen = self._point("chosen", self._source("earlier", spec.chosen), spec.chosen)
        if rolled := subclasses_of(decisions_of(spec.subject)):
            self.ev, self.subject = self._rolled_up(*rolled)
        else:
            self.ev = self.subject = self._source("ev", spec.subject)
            if isinstance(spec.subject, OperatingPoint):
                self.subject = self._point("point", self.ev, spec.subject, self.chosen)
        self.extra = self._extra()
        self.comparison = self._comparison()
        self.trend = None
        if spec.trend is not None:
            self.trend = self._let("trend", over_code(self.subject, spec.trend), spec.trend)
        self.extras = Extras(
            decisions_of(spec.subject), tuple(spec.named_metrics), spec.terms == "clinical"
        )
        self.slices = [self._sliced(column) for column in spec.by]
        self.requirements = self._requirements()

    def _sliced(self, column: str) -> Term:
        bins = {"bins": self.spec.bins[column]} if column in self.spec.bins else {}
        return self.subject.call("by", column, **bins, **self.extras.by_slice)

    def with_extra(self, names: Sequence[str], custom: bool = True) -> dict[str, Any]:
        """The keyword that adds some of our metrics to a table, and perhaps the user's own."""
        if not (custom and self.extra):
            return {"extra": list(names)} if names else {}
        own = self.extra["extra"]
        both = Term(f"{code_of(names)} + {own.code}", [*names, *own.value])
        return {"extra": both if names else own}

    @cached_property
    def wording(self) -> Wording:
        """The report's terms, which leave the user's own words alone."""
        spec, models = self.spec, self.comparison.value.models if self.comparison else ()
        origins = [decisions_of(source).predictions.origin for source in self.sources.values()]
        columns = [name for origin in origins for role in origin.roles.values() for name in role]
        keep = [*spec.by, *columns, *models, *(origin.name for origin in origins)]
        keep += [text for metric in spec.metrics for text in (metric.name, metric.meaning)]
        keep += [text.strip() for text in spec.require if " " in text.strip()]
        classes = [label for source in self.sources.values() for label in source.labels]
        classes += [*spec.subject.labels, *(key for one in self.slices for key in one.value)]
        return Wording(spec.terms, map(str, keep), map(str, classes))

    def worded(self, result: Term) -> Term:
        """A result in the report's terms."""
        if self.spec.terms == "standard":
            return result
        own = {"keep": self.wording.keep, "classes": self.wording.classes}
        return result.call("with_terms", self.spec.terms, **{k: v for k, v in own.items() if v})

    def _let(self, name: str, code: str, value: Any) -> Term:
        self.steps.append(f"{name} = {code}")
        return Term(name, value)

    def _source(self, name: str, subject: BaseEvaluation) -> Term:
        self.sources[name] = source_of(subject)
        return self.named(name)

    def _point(
        self, name: str, source: Term, point: OperatingPoint, chosen: Term | None = None
    ) -> Term:
        call, costs = chooser_call_of(point), costs_of(point)
        if call and not any(isinstance(v, Metric) for v in call[1].values()):
            method, keywords = call
            arguments = ", ".join(f"{key}={code_of(value)}" for key, value in keywords.items())
            return self._let(name, f"{source.code}.{method}({arguments})", point)
        policy = f"pb.load_policy({code_of(policy_to_dict(point.policy))})"
        if chosen is not None:
            policy = f"{chosen.code}.policy"
        priced = "" if costs is None else f", costs={code_of(costs)}"
        return self._let(name, f"{source.code}.at({policy}{priced})", point)

    def _rolled_up(self, fine: Decisions, tree: Tree) -> tuple[Term, Term]:
        """The evaluation and the subject, as rollups of the subclasses' predictions."""
        subject, (parents, level) = self.spec.subject, tree.asked
        rollup = f"rollup({code_of(parents)}, level={level})"
        source = Evaluation(Decisions(fine.predictions))
        model = self._model("fine", OperatingPoint(fine, source) if fine.policy else source)
        if isinstance(subject, Evaluation):
            ev = self._let("ev", f"{model.code}.{rollup}", subject)
            return ev, ev
        ev = self._let("ev", f"fine.{rollup}", source_of(subject))
        return ev, self._let("point", f"{model.code}.{rollup}", subject)

    def _extra(self) -> dict[str, Term]:
        """The keyword that adds custom metrics. A function cannot be written into a notebook."""
        if not self.spec.metrics:
            return {}
        names = code_of([metric.name for metric in self.spec.metrics])
        code = f"[]  # Put your pb.Metric objects back here: {names}"
        return {"extra": self._let("extra", code, list(self.spec.metrics))}

    def _requirements(self) -> Term | None:
        spec, checked = self.spec, []
        judged = [self.subject, *(self.slices if spec.each_slice else ())] if spec.require else []
        for one in judged:
            checked.append(one.call("check", *spec.require, **self.extra))
            # A user's function cannot be written into a notebook.
            runnable = [x.text for x in outcomes_of(checked[0].value) if not x.is_custom]
            code = f"{one.code}.check({', '.join(map(code_of, runnable))})"
            checked[-1] = Term(code, checked[-1].value)
        if spec.fail_if_worse:
            assert self.comparison is not None
            checked.append(self.comparison.call("check"))
        if not checked:
            return None
        together = sum((one.value for one in checked[1:]), checked[0].value)
        return self._let("requirements", " + ".join(one.code for one in checked), together)

    def _comparison(self) -> Term | None:
        baseline, given = self.spec.baseline, self.spec.comparison
        if given is not None:
            *others, last = given.models
            models = {
                name: self._model(f"model_{number}", given.models[name])
                for number, name in enumerate(others, 1)
            }
            self.models = {**models, last: self.subject}
            return self._let("comparison", compare_code(given, self.models), given)
        if baseline is None:
            return None
        before = self._model("baseline", baseline)
        if isinstance(baseline, Evaluation) and self.subject is not self.ev:
            before = self.named("baseline").call("at", self.subject.get("policy"))
        self.baseline = before
        both = {"baseline": before, "current": self.subject}
        compared = PB.call("compare", both, paired=self.spec.paired)
        return self._let("comparison", compared.code, compared.value)

    def _model(self, name: str, model: Any) -> Term:
        source, model = self._source(name, model), as_audited(model)
        return (
            self._point(f"{name}_point", source, model)
            if isinstance(model, OperatingPoint)
            else source
        )

    def named(self, name: str) -> Term:
        """One of the `sources`."""
        return Term(name, self.sources[name])

    @property
    def subtitle(self) -> str:
        """What the report is on."""
        models = formatting.joined(map(formatting.named, self.models)) if self.models else None
        predictions = decisions_of(self.subject.value).predictions
        kind = f"{predictions.task} task, {formatting.counted(predictions.n, 'item')}"
        return " · ".join(filter(None, (models or predictions.origin.name, kind)))

    @cached_property
    def menu(self) -> Term | None:
        """Operating points to choose from, where none was chosen."""
        offers = self.ev.call("menu") if self.subject is self.ev else None
        return offers if offers and offers.value else None

    @cached_property
    def choices(self) -> Term | None:
        """The plain choice beside the guaranteed one, on each data set."""
        made = self.chosen or self.subject
        variants = self._plain_and_guaranteed(made) or {"": made}
        if self.chosen is None:
            return PB.call("side_by_side", variants) if len(variants) > 1 else None
        points = {}
        for name, point in variants.items():
            points[f"{name}, where chosen" if name else "Where chosen"] = point
            checked = self.ev.call("at", point.get("policy"), **self._costs())
            points[f"{name}, on this data" if name else "On this data"] = checked
        return PB.call("side_by_side", points)

    def _costs(self) -> dict[str, Any]:
        costs = costs_of(self.subject.value)
        return {} if costs is None else {"costs": costs}

    def _plain_and_guaranteed(self, made: Term) -> dict[str, Term]:
        if not (call := chooser_call_of(made.value)):
            return {}
        method, keywords = call
        custom = any(isinstance(value, Metric) for value in keywords.values())
        if custom or not any(name in keywords for name in RATE_TARGETS):
            return {}
        source = self.ev if self.chosen is None else self.named("earlier")
        plain = {k: v for k, v in keywords.items() if k not in ("confidence_level", "jointly")}
        level = keywords.get("confidence_level")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", TargetWarning)
                more = {} if level else {"confidence_level": _USUAL_CONFIDENCE}
                other = source.call(method, **plain, **more)
        except InputError:
            return {}  # These targets, or weighted items, have no guarantee.
        name = f"Guaranteed at {100 * (level or _USUAL_CONFIDENCE):g}%"
        if (made if level else other).value.policy.target.approximate:
            name += " (approximate)"
        return {"Plain": other, name: made} if level else {"Plain": made, name: other}
