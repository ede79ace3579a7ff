"""Every metric, declared once. Tables, the glossary, requirements and tests all read this."""

import copyreg
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.metrics.metric import Contrast, Definition, Metric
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


def _likelihood_ratio(c: Counts, inside: Any, outside: Any) -> Any:
    """Infinite for an answer that only items inside the class get."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(inside * (c.fp + c.tn), outside * c.actual)


def _set_accuracy(c: Counts) -> tuple[Any, Any]:
    answered = c.unclassified == 0
    return np.nan_to_num(divide(c.tp, c.tp + c.fp + c.fn), nan=1.0) * answered, answered


def _entropy(shares: Any) -> Any:
    return -(shares[shares > 0] * np.log(shares[shares > 0])).sum()


def _gini(shares: Any) -> Any:
    return (1 - (shares**2).sum()) / (2 if len(shares) == 2 else 1)


def _largest_classes(shares: Any, k: int) -> Any:
    return np.sort(shares)[::-1][:k].sum()


# Most metrics have one form and no parameter, and every share is a percentage from 0 to 1.
_metric = partial(Definition, parameters=(), of_class=None, variants={})
_share = partial(_metric, form="share", range=(0.0, 1.0), style="percent")

_NO_ANSWERS = "no item was classified"
_NEVER_GIVEN = "no item was given this class"
_NO_POSITIVES = "no classified item belongs to this class"
_NO_NEGATIVES = "every classified item belongs to this class"
_ONE_SIDED = "the classified items are all inside the class, or all outside it"
_ALL_ALIKE = "the truth and the answers are all the same class"
_NOWHERE = "the class is in neither the truth nor the answers"

# fmt: off
_DECLARED = (
    _share(
        name="accuracy", title="Accuracy", synonyms=("micro_accuracy",),
        function=lambda c: (_total(c.tp), _total(c.actual)), formula="right answers / all answers",
        variants={"macro": "balanced_accuracy", "micro": "accuracy", "multilabel": "exact_match"},
        meaning="The share of answers that are right.", undefined=_NO_ANSWERS,
        kind="overall", better="higher", chance="largest_class", interval="wilson", averaging=None,
        moves_with_prevalence=True, unanswered="miss", search="ratio_of_sums",
    ),
    _metric(
        name="balanced_accuracy", title="Balanced accuracy", synonyms=("macro_accuracy",),
        function=_balanced_accuracy, formula="mean of each true class's recall",
        meaning="Accuracy if every class were equally common.", undefined=_NO_ANSWERS,
        kind="overall", form="ratio", range=(0.0, 1.0), style="percent", better="higher",
        chance="shuffled", interval="recalls_bootstrap", averaging=None,
        moves_with_prevalence=False, unanswered="miss", search="monotone",
    ),
    _share(
        name="chance", title="Chance", synonyms=(),
        function=lambda c: (np.max(c.actual, axis=-1), _total(c.actual)),
        formula="largest class / all answers",
        meaning="The accuracy of always naming the largest class.", undefined=_NO_ANSWERS,
        kind="overall", better=None, chance=None, interval="wilson", averaging=None,
        moves_with_prevalence=True, unanswered="ignored", search=None,
    ),
    _share(
        name="precision", title="Precision", synonyms=("ppv", "positive_predictive_value"),
        function=lambda c: (c.tp, c.predicted), formula="TP / (TP + FP)",
        meaning="Of the items given the class, the share that belong to it.",
        undefined=_NEVER_GIVEN,
        kind="class", better="higher", chance="shuffled", interval="wilson", averaging="zero",
        moves_with_prevalence=True, unanswered="miss", search="ratio_of_sums",
    ),
    _share(
        name="recall", title="Recall",
        synonyms=("tpr", "sensitivity", "true_positive_rate", "hit_rate"),
        function=lambda c: (c.tp, c.actual), formula="TP / (TP + FN)",
        meaning="Of the classified items in the class, the share that were found.",
        undefined=_NO_POSITIVES,
        kind="class", better="higher", chance="shuffled", interval="wilson", averaging="zero",
        moves_with_prevalence=False, unanswered="miss", search="ratio_of_sums",
    ),
    _share(
        name="recall_overall", title="Overall recall", synonyms=(),
        function=lambda c: (c.tp, c.support),
        formula="TP / (TP + FN + unclassified items of the class)",
        meaning="Recall when an unclassified item counts as missed.",
        undefined="no item belongs to this class",
        kind="class", better="higher", chance="shuffled", interval="wilson", averaging="support",
        moves_with_prevalence=False, unanswered="miss", search="ratio_of_sums",
    ),
    _share(
        name="specificity", title="Specificity",
        synonyms=("tnr", "true_negative_rate", "selectivity"),
        function=lambda c: (c.tn, c.tn + c.fp), formula="TN / (TN + FP)",
        meaning="Of the classified items outside the class, the share that were cleared.",
        undefined=_NO_NEGATIVES,
        kind="class", better="higher", chance="shuffled", interval="class_wilson", averaging="zero",
        moves_with_prevalence=False, unanswered="alarm", search="ratio_of_sums",
    ),
    _share(
        name="npv", title="NPV", synonyms=("negative_predictive_value",),
        function=lambda c: (c.tn, c.tn + c.fn), formula="TN / (TN + FN)",
        meaning="Of the items cleared, the share that really are outside the class.",
        undefined="no item was cleared",
        kind="class", better="higher", chance="shuffled", interval="class_wilson", averaging="zero",
        moves_with_prevalence=True, unanswered="ignored", search="ratio_of_sums",
    ),
    _share(
        name="fnr", title="False negative rate", synonyms=("miss_rate", "false_negative_rate"),
        function=lambda c: (c.fn, c.actual), formula="FN / (TP + FN)",
        meaning="Of the classified items in the class, the share that were missed.",
        undefined=_NO_POSITIVES,
        kind="class", better="lower", chance="shuffled", interval="wilson", averaging="zero",
        moves_with_prevalence=False, unanswered="miss", search="ratio_of_sums",
    ),
    _share(
        name="fpr", title="False positive rate",
        synonyms=("fall_out", "fallout", "false_positive_rate"),
        function=lambda c: (c.fp, c.tn + c.fp), formula="FP / (FP + TN)",
        meaning="Of the classified items outside the class, the share that raised a false alarm.",
        undefined=_NO_NEGATIVES,
        kind="class", better="lower", chance="shuffled", interval="class_wilson", averaging="zero",
        moves_with_prevalence=False, unanswered="alarm", search="ratio_of_sums",
    ),
    _share(
        name="fdr", title="False discovery rate", synonyms=("false_discovery_rate",),
        function=lambda c: (c.fp, c.predicted), formula="FP / (TP + FP)",
        meaning="Of the items given the class, the share that are false alarms.",
        undefined=_NEVER_GIVEN,
        kind="class", better="lower", chance="shuffled", interval="wilson", averaging="zero",
        moves_with_prevalence=True, unanswered="miss", search="ratio_of_sums",
    ),
    _metric(
        name="f1", title="F1", synonyms=("f1_score", "f_measure", "dice"),
        function=lambda c: _fbeta(c, 1.0), formula="2 TP / (2 TP + FP + FN)",
        meaning="One figure that is high only if precision and recall both are.",
        undefined=_NOWHERE,
        kind="class", form="ratio", range=(0.0, 1.0), style="decimal", better="higher",
        chance="shuffled", interval="jaccard", averaging="zero", moves_with_prevalence=True,
        unanswered="miss", search="ratio_of_sums",
    ),
    _metric(
        name="fbeta", title="F-beta", synonyms=("f_beta", "fbeta_score"), function=_fbeta,
        formula="(1 + β²) TP / ((1 + β²) TP + FP + β² FN)", parameters=("beta",),
        meaning="Like F1, with recall counting β times as much as precision.", undefined=_NOWHERE,
        kind="class", form="ratio", range=(0.0, 1.0), style="decimal", better="higher",
        chance="shuffled", interval="f_bootstrap", averaging="zero", moves_with_prevalence=True,
        unanswered="miss", search="ratio_of_sums",
    ),
    _share(
        name="jaccard", title="Jaccard index", synonyms=("iou", "jaccard_score"),
        function=lambda c: (c.tp, c.tp + c.fp + c.fn), formula="TP / (TP + FP + FN)",
        meaning="The overlap of what was predicted and what is true.", undefined=_NOWHERE,
        kind="class", better="higher", chance="shuffled", interval="class_wilson", averaging="zero",
        moves_with_prevalence=True, unanswered="miss", search="ratio_of_sums",
    ),
    _metric(
        name="youden", title="Youden's index", synonyms=("youden_j", "informedness"),
        function=lambda c: (c.tp * c.tn - c.fp * c.fn, c.actual * (c.fp + c.tn)),
        formula="TP / (TP + FN) − FP / (FP + TN)",
        meaning="How much more often the class is given inside it than outside it.",
        undefined=_ONE_SIDED,
        kind="class", form="ratio", range=(-1.0, 1.0), style="decimal", better="higher",
        chance="shuffled", interval=Contrast("recall", "-", "fpr"), averaging="defined",
        moves_with_prevalence=False, unanswered="alarm", search="monotone",
    ),
    _metric(
        name="positive_likelihood_ratio", title="Positive likelihood ratio", synonyms=("lr+",),
        function=lambda c: _likelihood_ratio(c, c.tp, c.fp),
        formula="(TP / (TP + FN)) / (FP / (FP + TN))",
        meaning="What being given the class multiplies an item's odds of it by.",
        undefined=f"{_NEVER_GIVEN}, or {_ONE_SIDED}",
        kind="class", form="value", range=(0.0, np.inf), style="decimal", better="higher",
        chance="shuffled", interval=Contrast("recall", "/", "fpr"), averaging="defined",
        moves_with_prevalence=False, unanswered="alarm", search=None,
    ),
    _metric(
        name="negative_likelihood_ratio", title="Negative likelihood ratio", synonyms=("lr-",),
        function=lambda c: _likelihood_ratio(c, c.fn, c.tn),
        formula="(FN / (TP + FN)) / (TN / (FP + TN))",
        meaning="What being cleared multiplies an item's odds of the class by.",
        undefined=f"no item was cleared, or {_ONE_SIDED}",
        kind="class", form="value", range=(0.0, np.inf), style="decimal", better="lower",
        chance="shuffled", interval=Contrast("fnr", "/", "specificity"), averaging="defined",
        moves_with_prevalence=False, unanswered="alarm", search=None,
    ),
    _share(
        name="selection_rate", title="Selection rate", synonyms=("flag_rate",),
        function=lambda c: (c.predicted, c.classified), formula="(TP + FP) / all answers",
        meaning="The share of classified items that were given the class.", undefined=_NO_ANSWERS,
        kind="class", better=None, chance=None, interval="class_wilson", averaging="zero",
        moves_with_prevalence=True, unanswered="ignored", search=None,
    ),
    _metric(
        name="mcc", title="Matthews correlation", synonyms=("matthews_corrcoef", "phi"),
        function=_mcc, formula="correlation of the answers with the truth",
        meaning="1 is perfect and 0 is guessing, however uneven the classes.",
        undefined="the truth or the answers have one class only",
        kind="overall", form="ratio", range=(-1.0, 1.0), style="decimal", better="higher",
        chance="shuffled", interval="cells_bootstrap", averaging=None, moves_with_prevalence=True,
        unanswered="class", search=None,
    ),
    _metric(
        name="kappa", title="Cohen's kappa", synonyms=("cohen_kappa", "cohens_kappa"),
        function=_kappa, formula="(accuracy − expected) / (1 − expected)",
        meaning="How much of the way from lucky agreement to perfect the model gets.",
        undefined=_ALL_ALIKE,
        kind="overall", form="ratio", range=(-1.0, 1.0), style="decimal", better="higher",
        chance="shuffled", interval="cells_bootstrap", averaging=None, moves_with_prevalence=True,
        unanswered="miss", search=None,
    ),
    _metric(
        name="linear_kappa", title="Linear kappa", synonyms=(),
        function=lambda grades: grades.kappa(1), formula="1 − mean distance / that by chance",
        meaning="Kappa for ordered classes, where a mistake counts by its distance.",
        undefined=_ALL_ALIKE,
        kind="ordinal", form="ratio", range=(-1.0, 1.0), style="decimal", better="higher",
        chance="zero", interval="fisher_bootstrap", averaging=None, moves_with_prevalence=True,
        unanswered="worst", search=None,
    ),
    _metric(
        name="quadratic_kappa", title="Quadratic kappa", synonyms=("qwk",),
        function=lambda grades: grades.kappa(2),
        formula="1 − mean squared distance / that by chance",
        meaning="Kappa for ordered classes, where a mistake counts by its squared distance.",
        undefined=_ALL_ALIKE,
        kind="ordinal", form="ratio", range=(-1.0, 1.0), style="decimal", better="higher",
        chance="zero", interval="fisher_bootstrap", averaging=None, moves_with_prevalence=True,
        unanswered="worst", search=None,
    ),
    _share(
        name="coverage", title="Coverage", synonyms=(),
        function=lambda c: (_total(c.classified), _total(c.classified + c.unclassified)),
        formula="classified items / all items",
        of_class=lambda c: (c.predicted, c.predicted + c.withheld),
        meaning="The share of all items (or label decisions) that get an answer.",
        undefined="there are no items",
        kind="overall", better="higher", chance=None, interval="wilson", averaging=None,
        moves_with_prevalence=True, unanswered="ignored", search="ratio_of_sums",
    ),
    _metric(
        name="roc_auc", title="ROC AUC", synonyms=("auc", "auroc"),
        function=lambda tally: tally.roc_auc,
        formula="area under recall against the false positive rate",
        meaning="How often an item in the class outscores one outside it.",
        undefined="the truth has one class only, so there is nothing to rank it against",
        kind="ranking", form="value", range=(0.0, 1.0), style="decimal", better="higher",
        chance="half", interval="delong", averaging="pairs", moves_with_prevalence=False,
        unanswered="worst", search=None,
    ),
    _metric(
        name="average_precision", title="Average precision", synonyms=("ap", "auprc", "pr_auc"),
        function=lambda tally: tally.average_precision,
        formula="sum of precision × gain in recall, over thresholds",
        meaning="Precision averaged over every level of recall.",
        undefined="no item belongs to this class",
        kind="ranking", form="value", range=(0.0, 1.0), style="decimal", better="higher",
        chance="prevalence", interval="debiased_bootstrap", averaging="defined",
        moves_with_prevalence=True, unanswered="worst", search=None,
    ),
    _metric(
        name="aurc", title="Area under risk-coverage", synonyms=(),
        function=lambda tally: tally.aurc,
        formula="sum of error rate × gain in coverage, over minimum scores",
        meaning="The error rate averaged over every coverage, surest items first.",
        undefined="there are no items",
        kind="top", form="value", range=(0.0, 1.0), style="decimal", better="lower",
        chance="shuffled", interval="bootstrap", averaging=None, moves_with_prevalence=True,
        unanswered="worst", search=None,
    ),
    _metric(
        name="log_loss", title="Log loss", synonyms=("cross_entropy", "logloss"),
        function=lambda p: p.mean_loss("log_loss"),
        formula="mean of −ln(probability of the true class)",
        meaning="A penalty that is steep for being confident and wrong.", undefined=_NO_ANSWERS,
        kind="loss", form="value", range=(0.0, np.inf), style="decimal", better="lower",
        chance=_entropy, interval="bootstrap", averaging=None, moves_with_prevalence=True,
        unanswered="worst", search=None,
    ),
    _metric(
        name="brier", title="Brier score", synonyms=("brier_score",),
        function=lambda p: p.mean_loss("brier"),
        formula="mean squared gap between probability and truth",
        meaning="How far the probabilities are from what happened.", undefined=_NO_ANSWERS,
        kind="loss", form="value", range=(0.0, 2.0), style="decimal", better="lower", chance=_gini,
        interval="bootstrap", averaging=None, moves_with_prevalence=True, unanswered="worst",
        search=None,
    ),
    _share(
        name="top_k_accuracy", title="Top-k accuracy", synonyms=(),
        function=lambda p, k: (p.mean_loss("top_k_accuracy", k=k), 1.0),
        formula="items whose class is among the k best scores / all items", parameters=("k",),
        meaning="How often the true class is on the model's shortlist.", undefined=_NO_ANSWERS,
        kind="loss", better="higher", chance=_largest_classes, interval="wilson", averaging=None,
        moves_with_prevalence=True, unanswered="worst", search=None,
    ),
    _share(
        name="exact_match", title="Exact match", synonyms=("subset_accuracy",),
        function=lambda c: ((c.fp + c.fn + c.unclassified) == 0, c.unclassified == 0),
        formula="items with every label right / items with every label answered",
        meaning="The share of items whose whole set of labels is right.", undefined=_NO_ANSWERS,
        kind="item", better="higher", chance="commonest_set", interval="wilson", averaging=None,
        moves_with_prevalence=True, unanswered="alarm", search=None,
    ),
    _share(
        name="hamming_loss", title="Hamming loss", synonyms=(),
        function=lambda c: (c.fp + c.fn, c.classified),
        formula="wrong label decisions / all label decisions",
        meaning="The share of yes-or-no label decisions that are wrong.", undefined=_NO_ANSWERS,
        kind="item", better="lower", chance="commonest_label", interval="bootstrap", averaging=None,
        moves_with_prevalence=True, unanswered="alarm", search=None,
    ),
    _metric(
        name="set_accuracy", title="Set-based accuracy", synonyms=("jaccard_accuracy",),
        function=_set_accuracy,
        formula="mean of shared labels / labels in either set; 1 if both are empty",
        meaning="Accuracy with partial credit for getting some labels right.",
        undefined=_NO_ANSWERS,
        kind="item", form="ratio", range=(0.0, 1.0), style="percent", better="higher", chance=None,
        interval="bootstrap", averaging=None, moves_with_prevalence=True, unanswered="alarm",
        search=None,
    ),
)
# fmt: on

METRICS = {metric.name: metric for metric in _DECLARED}
_BY_NAME = {name: metric for metric in _DECLARED for name in (metric.name, *metric.synonyms)}


def definition_of(metric: str | Metric | Definition) -> Definition:
    """Look up a name or synonym, or wrap a user's metric."""
    if isinstance(metric, Definition):
        return metric
    if isinstance(metric, Metric):
        return _metric(
            name=metric.name, title=metric.name, synonyms=(), function=metric.function,
            formula=metric.formula, meaning=metric.meaning,
            undefined="its formula gives no number for these counts",
            kind="class", form="custom", range=(-np.inf, np.inf), style="amount",
            better="higher" if metric.higher_is_better else "lower", chance="shuffled",
            interval="bootstrap", averaging="zero", moves_with_prevalence=True, unanswered="miss",
            search=None,
        )  # fmt: skip
    if not isinstance(metric, str):
        raise InputError(f"{quote(metric)} is not a metric. Give a name or a pb.Metric.")
    key = metric.strip().casefold().replace(" ", "_").replace("−", "-")
    key = key if key in _BY_NAME else key.replace("-", "_")
    if key not in _BY_NAME:
        close = get_close_matches(key[:60], _BY_NAME, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Use one of {listing(METRICS, 40)}."
        raise InputError(f"There is no metric {quote(metric)}. {hint}")
    return _BY_NAME[key]


def _pickled(metric: Definition) -> tuple[Any, ...]:
    """Ours go by name: their functions cannot be pickled, and code compares them by identity."""
    if METRICS.get(metric.name) is metric:
        return definition_of, (metric.name,)
    return partial(Definition, **vars(metric)), ()


copyreg.pickle(Definition, _pickled)
