"""Every metric, declared once. Tables, the glossary, requirements and tests all read this."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.metrics.metric import Definition, Metric
from prcbook.core.tally.counts import Counts, divide


def _total(per_class: Any) -> Any:
    return np.sum(per_class, axis=-1)


def _fbeta(c: Counts, beta: float) -> tuple[Any, Any]:
    weighted = (1 + beta**2) * c.tp
    return weighted, weighted + beta**2 * c.fn + c.fp


def _balanced_accuracy(c: Counts) -> tuple[Any, Any]:
    recalls = np.nan_to_num(divide(c.tp, c.actual))
    return _total(recalls), _total(c.support > 0) * (_total(c.actual) > 0)


def _agreement(c: Counts) -> Any:
    """Agreement beyond chance, times n squared. Summed by class to avoid cancellation."""
    return _total(c.tp * c.tn - c.fp * c.fn)


def _mcc(c: Counts) -> tuple[Any, Any]:
    spread = _total(c.actual * (c.fp + c.tn)), _total(c.predicted * (c.fn + c.tn))
    # Rounding in the roots must not carry a perfect model past 1.
    agreement = _agreement(c)
    return agreement, np.maximum(np.sqrt(spread[0]) * np.sqrt(spread[1]), np.abs(agreement))


def _kappa(c: Counts) -> tuple[Any, Any]:
    return _agreement(c), _total(c.actual * (c.fn + c.tn))


def _set_accuracy(c: Counts) -> tuple[Any, Any]:
    answered = c.unclassified == 0
    return np.nan_to_num(divide(c.tp, c.tp + c.fp + c.fn), nan=1.0) * answered, answered


def _share(name: str, function: Callable[..., Any], **details: Any) -> Definition:
    return Definition(name, function, is_ratio=True, is_share=True, **details)


def _ratio(name: str, function: Callable[..., Any], **details: Any) -> Definition:
    return Definition(name, function, is_ratio=True, **details)


def _loss(name: str, **details: Any) -> Definition:
    return Definition(
        name, lambda p, **options: p.mean_loss(name, **options), kind="loss", **details
    )


_NEVER_GIVEN = "no item was given this class"
_NO_POSITIVES = "no classified item belongs to this class"
_NO_NEGATIVES = "every classified item belongs to this class"
_NOWHERE = "the class is in neither the truth nor the answers"

_DECLARED = (
    _share(
        "accuracy",
        lambda c: (_total(c.tp), _total(c.actual)),
        kind="overall",
        title="Accuracy",
        synonyms=("micro_accuracy",),
        formula="right answers / all answers",
        meaning="The share of answers that are right.",
    ),
    _ratio(
        "balanced_accuracy",
        _balanced_accuracy,
        kind="overall",
        title="Balanced accuracy",
        synonyms=("macro_accuracy",),
        formula="mean of each true class's recall",
        meaning="Accuracy if every class were equally common.",
    ),
    _share(
        "chance",
        lambda c: (np.max(c.actual, axis=-1), _total(c.actual)),
        kind="overall",
        title="Chance",
        formula="largest class / all answers",
        meaning="The accuracy of always naming the largest class.",
    ),
    _share(
        "precision",
        lambda c: (c.tp, c.predicted),
        title="Precision",
        synonyms=("ppv", "positive_predictive_value"),
        formula="TP / (TP + FP)",
        meaning="Of the items given the class, the share that belong to it.",
        undefined=_NEVER_GIVEN,
    ),
    _share(
        "recall",
        lambda c: (c.tp, c.actual),
        title="Recall",
        synonyms=("tpr", "sensitivity", "true_positive_rate", "hit_rate"),
        formula="TP / (TP + FN)",
        meaning="Of the classified items in the class, the share that were found.",
        undefined=_NO_POSITIVES,
    ),
    _share(
        "recall_overall",
        lambda c: (c.tp, c.support),
        title="Overall recall",
        formula="TP / (TP + FN + unclassified items of the class)",
        meaning="Recall when an unclassified item counts as missed.",
        undefined="no item belongs to this class",
    ),
    _share(
        "specificity",
        lambda c: (c.tn, c.tn + c.fp),
        title="Specificity",
        synonyms=("tnr", "true_negative_rate", "selectivity"),
        formula="TN / (TN + FP)",
        meaning="Of the classified items outside the class, the share that were cleared.",
        undefined=_NO_NEGATIVES,
    ),
    _share(
        "npv",
        lambda c: (c.tn, c.tn + c.fn),
        title="NPV",
        synonyms=("negative_predictive_value",),
        formula="TN / (TN + FN)",
        meaning="Of the items cleared, the share that really are outside the class.",
        undefined="no item was cleared",
    ),
    _share(
        "fnr",
        lambda c: (c.fn, c.actual),
        title="False negative rate",
        synonyms=("miss_rate", "false_negative_rate"),
        higher_is_better=False,
        formula="FN / (TP + FN)",
        meaning="Of the classified items in the class, the share that were missed.",
        undefined=_NO_POSITIVES,
    ),
    _share(
        "fpr",
        lambda c: (c.fp, c.tn + c.fp),
        title="False positive rate",
        synonyms=("fall_out", "fallout", "false_positive_rate"),
        higher_is_better=False,
        formula="FP / (FP + TN)",
        meaning="Of the classified items outside the class, the share that raised a false alarm.",
        undefined=_NO_NEGATIVES,
    ),
    _share(
        "fdr",
        lambda c: (c.fp, c.predicted),
        title="False discovery rate",
        synonyms=("false_discovery_rate",),
        higher_is_better=False,
        formula="FP / (TP + FP)",
        meaning="Of the items given the class, the share that are false alarms.",
        undefined=_NEVER_GIVEN,
    ),
    _ratio(
        "f1",
        lambda c: _fbeta(c, 1.0),
        title="F1",
        synonyms=("f1_score", "f_measure", "dice"),
        formula="2 TP / (2 TP + FP + FN)",
        meaning="One figure that is high only if precision and recall both are.",
        undefined=_NOWHERE,
    ),
    _ratio(
        "fbeta",
        _fbeta,
        title="F-beta",
        synonyms=("f_beta", "fbeta_score"),
        parameters={"beta": None},
        formula="(1 + β²) TP / ((1 + β²) TP + FP + β² FN)",
        meaning="Like F1, with recall counting β times as much as precision.",
        undefined=_NOWHERE,
    ),
    _share(
        "jaccard",
        lambda c: (c.tp, c.tp + c.fp + c.fn),
        title="Jaccard index",
        synonyms=("iou", "jaccard_score"),
        formula="TP / (TP + FP + FN)",
        meaning="The overlap of what was predicted and what is true.",
        undefined=_NOWHERE,
    ),
    _ratio(
        "mcc",
        _mcc,
        kind="overall",
        title="Matthews correlation",
        synonyms=("matthews_corrcoef", "phi"),
        range=(-1.0, 1.0),
        formula="correlation of the answers with the truth",
        meaning="1 is perfect and 0 is guessing, however uneven the classes.",
        undefined="the truth or the answers have one class only",
    ),
    _ratio(
        "kappa",
        _kappa,
        kind="overall",
        title="Cohen's kappa",
        synonyms=("cohen_kappa", "cohens_kappa"),
        range=(-1.0, 1.0),
        formula="(accuracy − expected) / (1 − expected)",
        meaning="How much of the way from lucky agreement to perfect the model gets.",
        undefined="the truth and the answers are all the same class",
    ),
    _share(
        "coverage",
        lambda c: (_total(c.classified), _total(c.classified + c.unclassified)),
        kind="overall",
        title="Coverage",
        formula="classified items / all items",
        meaning="The share of all items (or label decisions) that get an answer.",
        undefined="there are no items",
    ),
    Definition(
        "roc_auc",
        lambda tally: tally.roc_auc,
        kind="ranking",
        title="ROC AUC",
        synonyms=("auc", "auroc"),
        formula="area under recall against the false positive rate",
        meaning="How often an item in the class outscores one outside it.",
        undefined="the truth has one class only, so there is nothing to rank it against",
    ),
    Definition(
        "average_precision",
        lambda tally: tally.average_precision,
        kind="ranking",
        title="Average precision",
        synonyms=("ap", "auprc", "pr_auc"),
        formula="sum of precision × gain in recall, over thresholds",
        meaning="Precision averaged over every level of recall.",
        undefined="no item belongs to this class",
    ),
    Definition(
        "aurc",
        lambda tally: tally.aurc,
        kind="top",
        title="Area under risk-coverage",
        higher_is_better=False,
        formula="sum of error rate × gain in coverage, over minimum scores",
        meaning="The error rate averaged over every coverage, surest items first.",
        undefined="there are no items",
    ),
    _loss(
        "log_loss",
        title="Log loss",
        synonyms=("cross_entropy", "logloss"),
        higher_is_better=False,
        range=(0.0, np.inf),
        formula="mean of −ln(probability of the true class)",
        meaning="A penalty that is steep for being confident and wrong.",
    ),
    _loss(
        "brier",
        title="Brier score",
        synonyms=("brier_score",),
        higher_is_better=False,
        range=(0.0, 2.0),
        formula="mean squared gap between probability and truth",
        meaning="How far the probabilities are from what happened.",
    ),
    _loss(
        "top_k_accuracy",
        title="Top-k accuracy",
        parameters={"k": None},
        is_share=True,
        formula="items whose class is among the k best scores / all items",
        meaning="How often the true class is on the model's shortlist.",
    ),
    _share(
        "exact_match",
        lambda c: ((c.fp + c.fn + c.unclassified) == 0, c.unclassified == 0),
        kind="item",
        title="Exact match",
        synonyms=("subset_accuracy",),
        formula="items with every label right / items with every label answered",
        meaning="The share of items whose whole set of labels is right.",
    ),
    _share(
        "hamming_loss",
        lambda c: (c.fp + c.fn, c.classified),
        kind="item",
        title="Hamming loss",
        higher_is_better=False,
        formula="wrong label decisions / all label decisions",
        meaning="The share of yes-or-no label decisions that are wrong.",
    ),
    _ratio(
        "set_accuracy",
        _set_accuracy,
        kind="item",
        title="Set-based accuracy",
        synonyms=("jaccard_accuracy",),
        formula="mean of shared labels / labels in either set; 1 if both are empty",
        meaning="Accuracy with partial credit for getting some labels right.",
    ),
)

METRICS = {metric.name: metric for metric in _DECLARED}
_BY_NAME = {name: metric for metric in _DECLARED for name in (metric.name, *metric.synonyms)}


def definition_of(metric: str | Metric) -> Definition:
    """Look up a name or synonym, or wrap a user's metric."""
    if isinstance(metric, Definition):
        return metric
    if isinstance(metric, Metric):
        return Definition(
            metric.name,
            metric.function,
            title=metric.name,
            higher_is_better=metric.higher_is_better,
            meaning=metric.meaning,
            formula=metric.formula,
            range=(-np.inf, np.inf),
            is_custom=True,
            undefined="its formula gives no number for these counts",
        )
    if not isinstance(metric, str):
        raise InputError(f"{quote(metric)} is not a metric. Give a name or a pb.Metric.")
    key = metric.strip().casefold().replace(" ", "_").replace("-", "_")
    if key not in _BY_NAME:
        close = get_close_matches(key[:60], _BY_NAME, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Use one of {listing(METRICS, 40)}."
        raise InputError(f"There is no metric {quote(metric)}. {hint}")
    return _BY_NAME[key]
