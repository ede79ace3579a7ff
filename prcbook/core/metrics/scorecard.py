"""Which metrics to show for a task: in a summary, in a table and in report JSON."""

from collections.abc import Iterable
from dataclasses import dataclass

from prcbook._utils.errors import MissingInputError
from prcbook.core.metrics.measure import Measurement
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Threshold

_RATES = ("precision", "recall", "f1")
_AREAS = ("roc_auc", "average_precision")
_OF_TOP_SCORES = ("aurc",)
DIAGNOSTIC = ("youden", "positive_likelihood_ratio", "negative_likelihood_ratio")
_AGREEMENT = ("accuracy", "balanced_accuracy", "mcc", "kappa")


@dataclass(frozen=True)
class Entry:
    """A figure with its interval and its level by chance. Either is NaN where there is none."""

    measurement: Measurement
    interval: tuple[float, float]
    chance: float

    @property
    def query(self) -> Query:
        return self.measurement.query

    @property
    def value(self) -> float:
        return self.measurement.value


def may_abstain(decisions: Decisions) -> bool:
    """Whether coverage is worth showing."""
    policy = decisions.policy
    if isinstance(policy, Threshold):
        return bool(decisions.counts.unclassified.any())
    return policy is not None or decisions.predictions.abstains


def can_rank(decisions: Decisions) -> bool:
    """Whether one score puts the items in order."""
    predictions = decisions.predictions
    return predictions.has_top_score or (predictions.has_scores and predictions.pos is not None)


def glance_queries(decisions: Decisions) -> list[Query]:
    """The few figures that head a display."""
    predictions = decisions.predictions
    if predictions.task == "multilabel":
        decided = ["f1_macro", "f1_micro", "exact_match", "hamming_loss"]
    elif predictions.pos is not None:
        rest = ["recall_overall", "npv"] if may_abstain(decisions) else ["f1"]
        decided = ["precision", "recall", *rest, "accuracy"]
    elif may_abstain(decisions):
        decided = ["precision_micro", "precision_macro", "balanced_accuracy", "f1_macro"]
    else:
        decided = ["accuracy", "balanced_accuracy", "precision_macro", "f1_macro"]
    if may_abstain(decisions):
        decided.insert(0, "coverage")
    areas = [] if decisions.policy else _area_names(decisions)
    # The names of averages are long, so only one of those areas has room.
    roomy = predictions.pos is not None or not decisions.exist
    return _queries(decisions, decided, areas if roomy else areas[:1])


def table_queries(decisions: Decisions) -> list[Query]:
    """The rows of the metric table."""
    predictions = decisions.predictions
    averages = _averaged(_RATES, ["macro"])
    if predictions.task == "multilabel":
        averages += [*_averaged(_RATES, ["micro"]), "f1_weighted"]
        decided = ["exact_match", "hamming_loss", "set_accuracy", *averages]
    elif predictions.pos is not None:
        decided = [*_RATES, "specificity", "npv", "fpr", "fnr", *_AGREEMENT]
    else:
        decided = [*_AGREEMENT[:2], *averages, "f1_weighted", *_AGREEMENT[2:]]
    if may_abstain(decisions):
        overall = "recall_overall" if predictions.pos is not None else "recall_overall_micro"
        decided = ["coverage", *decided, overall]
    queries = _queries(decisions, decided, [*_area_names(decisions), "log_loss", "brier"])
    if predictions.task == "binary" and predictions.pos is None:
        both = [(name, label) for label in predictions.labels for name in _RATES[:2]]
        queries[2:2] = [resolve(predictions, name, label) for name, label in both]
    return queries


def stored_queries(decisions: Decisions) -> list[Query]:
    """Every figure that JSON holds for this kind of task."""
    predictions = decisions.predictions
    decided = ["accuracy", "coverage", *_averaged(_RATES, ["macro", "micro", "weighted"])]
    scored = _averaged(_AREAS, ["macro", "weighted"])
    if predictions.task == "multilabel":
        decided += _averaged((*_RATES, "jaccard"), ["samples"])
    else:
        decided += ["chance"]
        scored += _OF_TOP_SCORES if predictions.has_top_score else []
    if predictions.pos is not None:
        decided += ["fdr", "recall_overall", "selection_rate", *DIAGNOSTIC]
    elif predictions.task == "binary":
        scored += ["roc_auc"]
    queries = [*table_queries(decisions), *_queries(decisions, decided, scored)]
    return list({query.key: query for query in queries}.values())


def class_metrics(decisions: Decisions) -> list[str]:
    """The columns of the per-class table."""
    predictions = decisions.predictions
    names = [*_RATES] if decisions.exist else []
    if may_abstain(decisions) and predictions.chooses_for_all:
        names.append("coverage")
    return [*names, *_AREAS] if predictions.has_scores else names


def _averaged(names: Iterable[str], averages: Iterable[str]) -> list[str]:
    return [f"{name}_{average}" for average in averages for name in names]


def _area_names(decisions: Decisions) -> list[str]:
    return [*_AREAS] if decisions.predictions.pos is not None else _averaged(_AREAS, ["macro"])


def _queries(decisions: Decisions, decided: list[str], scored: list[str]) -> list[Query]:
    predictions, queries = decisions.predictions, []
    for name in [*(decided if decisions.exist else []), *scored]:
        if name in scored and name not in _OF_TOP_SCORES and not predictions.has_scores:
            continue
        try:
            queries.append(resolve(predictions, name))
        except MissingInputError:
            continue
    return queries
