"""Precision, recall and coverage: choose an operating point, teach it, report it.

>>> import prcbook as pb
>>> ev = pb.evaluate([1, 1, 0, 1, 0], [0.9, 0.7, 0.4, 0.3, 0.2])
>>> ev.choose_threshold(precision=0.9).policy
Threshold(0.7)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prcbook._utils.version import __version__ as __version__

# Each name loads on first use, so that importing prcbook, and `prcbook --help`, stay quick.
_HOMES = {
    "api.audits": "AuditPlan plan_audit",
    "api.calibration": "Calibration",
    "api.comparison": "Comparison ComparisonWarning compare",
    "api.curves": "Curve CurvePoint Curves",
    "api.decision_curves": "DecisionCurve",
    "api.entry": "evaluate read",
    "estimators.evaluating": "from_estimator",
    "api.evaluation": "Evaluation",
    "api.hierarchy": "Hierarchy",
    "api.matrices": "ConfusionMatrix LabelMatrices",
    "api.point": "OperatingPoint",
    "api.points": "PointTable side_by_side",
    "api.rankings": "Mean cross_entropy map_at_k precision_at_k recall_at_k",
    "api.requirements": "Requirements",
    "api.sections": "Section",
    "api.slices": "Slices",
    "api.tables": "ClassTable MetricTable",
    "api.trend_sources": "trend",
    "api.trends.results": "Trend Watch",
    "choosing.costs": "Costs",
    "_utils.errors": "InputError TargetWarning",
    "core.metrics.metric": "Metric",
    "core.policy.policies": "Abstain Band MinScore Policy Threshold load_policy",
    "exporting.export": "export",
    "reporting.report": "Report report",
    "teaching.advice.recommendation": "Recommendation recommend",
}
_MODULES = {"datasets": "teaching.datasets", "teaching": "teaching"}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = [
    "Abstain",
    "AuditPlan",
    "Band",
    "Calibration",
    "ClassTable",
    "Comparison",
    "ComparisonWarning",
    "ConfusionMatrix",
    "Costs",
    "Curve",
    "CurvePoint",
    "Curves",
    "DecisionCurve",
    "Evaluation",
    "Hierarchy",
    "InputError",
    "LabelMatrices",
    "Mean",
    "Metric",
    "MetricTable",
    "MinScore",
    "OperatingPoint",
    "PointTable",
    "Policy",
    "Recommendation",
    "Report",
    "Requirements",
    "Section",
    "Slices",
    "TargetWarning",
    "Threshold",
    "Trend",
    "Watch",
    "compare",
    "cross_entropy",
    "datasets",
    "evaluate",
    "export",
    "from_estimator",
    "load_policy",
    "map_at_k",
    "plan_audit",
    "precision_at_k",
    "read",
    "recall_at_k",
    "recommend",
    "report",
    "side_by_side",
    "teaching",
    "trend",
]

if TYPE_CHECKING:
    from prcbook import teaching
    from prcbook._utils.errors import InputError, TargetWarning
    from prcbook.api.audits import AuditPlan, plan_audit
    from prcbook.api.calibration import Calibration
    from prcbook.api.comparison import Comparison, ComparisonWarning, compare
    from prcbook.api.curves import Curve, CurvePoint, Curves
    from prcbook.api.decision_curves import DecisionCurve
    from prcbook.api.entry import evaluate, read
    from prcbook.api.evaluation import Evaluation
    from prcbook.api.hierarchy import Hierarchy
    from prcbook.api.matrices import ConfusionMatrix, LabelMatrices
    from prcbook.api.point import OperatingPoint
    from prcbook.api.points import PointTable, side_by_side
    from prcbook.api.rankings import Mean, cross_entropy, map_at_k, precision_at_k, recall_at_k
    from prcbook.api.requirements import Requirements
    from prcbook.api.sections import Section
    from prcbook.api.slices import Slices
    from prcbook.api.tables import ClassTable, MetricTable
    from prcbook.api.trend_sources import trend
    from prcbook.api.trends.results import Trend, Watch
    from prcbook.choosing.costs import Costs
    from prcbook.core.metrics.metric import Metric
    from prcbook.core.policy.policies import Abstain, Band, MinScore, Policy, Threshold, load_policy
    from prcbook.estimators.evaluating import from_estimator
    from prcbook.exporting.export import export
    from prcbook.reporting.report import Report, report
    from prcbook.teaching import datasets
    from prcbook.teaching.advice.recommendation import Recommendation, recommend
else:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f"prcbook.{_MODULES[name]}")
        if name not in _HOME_OF:
            raise AttributeError(f"module 'prcbook' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"prcbook.{_HOME_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
