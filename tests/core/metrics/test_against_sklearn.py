"""Every figure that scikit-learn also has, to 1e-9. docs/metrics.md lists the differences."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import prcbook as pb
from tests.core.strategies import binary_tasks, column, multiclass_tasks, weights

pytestmark = pytest.mark.filterwarnings("ignore")
tasks = binary_tasks() | multiclass_tasks()
RATES = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}


def same(value):
    return pytest.approx(value, abs=1e-9, rel=1e-9, nan_ok=True)


@given(tasks)
def test_matrix_and_agreement(task):
    ev, pair, w = task.evaluate(), (task.truth, task.pred), {"sample_weight": task.weights}
    assert ev.confusion().counts == same(sk.confusion_matrix(*pair, labels=task.labels, **w))
    assert ev.metric("accuracy") == same(sk.accuracy_score(*pair, **w))
    assert ev.metric("balanced_accuracy") == same(sk.balanced_accuracy_score(*pair, **w))
    if len({*task.truth, *task.pred}) > 1:
        assert ev.metric("kappa") == same(sk.cohen_kappa_score(*pair, **w))
    if min(len(set(task.truth)), len(set(task.pred))) > 1:
        assert ev.metric("mcc") == same(sk.matthews_corrcoef(*pair, **w))
    else:
        assert math.isnan(ev.metric("mcc"))


@given(tasks)
def test_rates_of_each_class(task):
    ev = task.evaluate()
    options = {"labels": task.labels, "sample_weight": task.weights, "zero_division": np.nan}
    precision, recall, fbeta, _ = sk.precision_recall_fscore_support(
        task.truth, task.pred, beta=2, **options
    )
    for k in task.labels:
        assert ev.metric("precision", label=k) == same(precision[k])
        assert ev.metric("fdr", label=k) == same(1 - precision[k])
        assert ev.metric("recall", label=k) == same(recall[k])
        assert ev.metric("fnr", label=k) == same(1 - recall[k])
        assert ev.metric("fbeta", beta=2, label=k) == same(fbeta[k])
    table = ev.per_class("precision", "recall", confidence_level=None).to_frame()
    assert table["precision"].to_numpy() == same(precision)
    assert table["recall"].to_numpy() == same(recall)


@given(tasks, st.integers(0, 1))
def test_rates_of_the_rest(task, k):
    ev, options = task.evaluate(), {"sample_weight": task.weights, "zero_division": np.nan}
    rest = (task.truth != k, task.pred != k)
    assert ev.metric("specificity", label=k) == same(sk.recall_score(*rest, **options))
    assert ev.metric("fpr", label=k) == same(1 - sk.recall_score(*rest, **options))
    assert ev.metric("npv", label=k) == same(sk.precision_score(*rest, **options))


@given(tasks, st.sampled_from(["macro", "micro", "weighted"]))
def test_averages(task, average):
    ev, options = task.evaluate(), {"sample_weight": task.weights, "zero_division": 0}
    for name, theirs in {**RATES, "jaccard": sk.jaccard_score}.items():
        expected = theirs(task.truth, task.pred, average=average, **options)
        assert ev.metric(name, average=average) == same(expected)


@given(binary_tasks())
def test_binary_scores(task):
    ev, pair, w = task.evaluate(), (task.truth, task.scores), {"sample_weight": task.weights}
    assert ev.metric("log_loss") == same(sk.log_loss(*pair, labels=[0, 1], **w))
    assert ev.metric("brier") == same(sk.brier_score_loss(*pair, pos_label=1, **w))
    assert ev.metric("roc_auc") == same(sk.roc_auc_score(*pair, **w))
    expected = sk.average_precision_score(*pair, **w) if task.truth.any() else math.nan
    assert ev.metric("average_precision") == same(expected)


@given(binary_tasks().filter(lambda task: len(set(task.truth)) == 2), st.booleans())
def test_curves(task, as_logits):
    task.scores = 9 * task.scores - 4 if as_logits else task.scores
    ev, pair, w = task.evaluate(), (task.truth, task.scores), {"sample_weight": task.weights}
    precision, recall, thresholds = sk.precision_recall_curve(*pair, **w)
    ours = ev.pr_curve().to_frame()[["threshold", "precision", "recall"]].to_numpy()
    assert ours[::-1] == same(np.c_[thresholds, precision[:-1], recall[:-1]])
    ours = ev.roc_curve().to_frame()[["fpr", "recall", "threshold"]].to_numpy()
    assert ours == same(np.column_stack(sk.roc_curve(*pair, drop_intermediate=False, **w)))


@given(multiclass_tasks().filter(lambda task: len(set(task.truth)) > 1))
def test_multiclass_scores(task):
    ev, w = task.evaluate(), {"sample_weight": task.weights}
    pair = (task.truth, task.scores)
    assert ev.metric("log_loss") == same(sk.log_loss(*pair, labels=task.labels, **w))
    assert ev.metric("brier") == same(sk.brier_score_loss(*pair, labels=task.labels, **w))
    present, indicators = np.unique(task.truth), np.eye(task.classes)[task.truth]
    for name, theirs in (("roc_auc", sk.roc_auc_score), ("ap", sk.average_precision_score)):
        micro = theirs(indicators, task.scores, average="micro", **w)
        assert ev.metric(name, average="micro") == same(micro)
        for average in ("macro", "weighted"):
            expected = theirs(indicators[:, present], task.scores[:, present], average=average, **w)
            assert ev.metric(name, average=average) == same(expected)


@given(multiclass_tasks(), st.integers(1, 2))
def test_top_k(task, k):
    # scikit-learn gives a tie to the last class and we to the first, so it sees them reversed.
    reverse = (task.classes - 1 - task.truth, task.scores[:, ::-1])
    expected = sk.top_k_accuracy_score(
        *reverse, k=k, labels=task.labels, sample_weight=task.weights
    )
    assert task.evaluate().metric("top_k_accuracy", k=k) == same(expected)


@given(multiclass_tasks().filter(lambda task: len(set(task.truth)) == task.classes))
def test_hand_and_till(task):
    expected = sk.roc_auc_score(task.truth, task.scores, multi_class="ovo")
    assert task.evaluate(sample_weight=None).metric("roc_auc", average="ovo") == same(expected)


@given(multiclass_tasks(), st.sampled_from([0.25, 1 / 3, 0.4, 0.5]))
def test_a_policy_is_judged_on_the_items_it_keeps(task, least):
    point, kept = task.evaluate().at(pb.MinScore(least)), task.scores.max(axis=1) >= least
    w = np.ones(len(kept)) if task.weights is None else task.weights
    assert point.coverage == same(w[kept].sum() / w.sum())
    expected = (w * (task.truth == task.pred))[kept].sum() / w[kept].sum()
    assert point.metric("accuracy") == same(expected)
    left = np.bincount(task.truth[~kept], w[~kept], task.classes)
    assert point.confusion().unclassified == same(left)


@given(multiclass_tasks())
def test_aurc_against_its_definition(task):
    top, wrong = task.scores.max(axis=1), task.truth != task.pred
    w = np.ones(len(top)) if task.weights is None else task.weights
    risks = [np.average(wrong[top >= score], weights=w[top >= score]) for score in top]
    assert task.evaluate().metric("aurc") == same(np.average(risks, weights=w))


@given(st.data(), st.integers(2, 12), st.sampled_from(["micro", "weighted", "samples", "macro"]))
def test_multilabel(data, rows, average):
    truth = data.draw(column(column(st.integers(0, 1), 3), rows))
    truth[0], truth[1] = 1, 0
    scores = data.draw(column(column(st.integers(0, 4), 3), rows)) / 4
    w, pred = {"sample_weight": data.draw(weights(rows))}, scores >= 0.5
    ev = pb.evaluate(truth, scores, **w)
    assert ev.confusion().counts == same(sk.multilabel_confusion_matrix(truth, pred, **w))
    assert ev.metric("accuracy") == same(sk.accuracy_score(truth, pred, **w))
    assert ev.metric("hamming_loss") == same(sk.hamming_loss(truth, pred, **w))
    overlap = sk.jaccard_score(truth, pred, average="samples", zero_division=1, **w)
    assert ev.metric("set_accuracy") == same(overlap)
    for name, theirs in RATES.items():
        undefined = np.nan if average == "micro" else 0
        expected = theirs(truth, pred, average=average, zero_division=undefined, **w)
        assert ev.metric(name, average=average) == same(expected)
    if average != "samples":
        area = sk.roc_auc_score(truth, scores, average=average, **w)
        assert ev.metric("roc_auc", average=average) == same(area)
