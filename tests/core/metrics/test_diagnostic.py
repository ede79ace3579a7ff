"""Likelihood ratios, Youden's index, the selection rate and weighted kappa."""

import json
import math

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.tree import DecisionTreeClassifier

import prcbook as pb


def table(tp, fn, fp, tn):
    return pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0], counts=[tp, fn, fp, tn])


def graded(seed=0, n=300, grades=5):
    random = np.random.default_rng(seed)
    truth = random.integers(0, grades, n)
    pred = np.clip(np.rint(random.normal(truth, 1.2)), 0, grades - 1).astype(int)
    return truth, pred, random.uniform(0.2, 2, n)


def test_figures_of_two_classes_are_scikit_learns():
    truth, pred, weights = graded(grades=2)
    ev = pb.evaluate(truth, y_pred=pred, sample_weight=weights)
    ratios = sk.class_likelihood_ratios(truth, pred, sample_weight=weights)
    assert (ev.metric("LR+"), ev.metric("lr-")) == pytest.approx(ratios)
    adjusted = sk.balanced_accuracy_score(truth, pred, sample_weight=weights, adjusted=True)
    assert ev.metric("youden") == pytest.approx(adjusted)
    assert ev.metric("selection_rate") == pytest.approx(np.average(pred, weights=weights))


def test_a_ratios_interval_is_close_to_the_textbook_one_on_a_large_table():
    ev = table(2310, 270, 320, 540)
    error = math.sqrt(1 / 2310 - 1 / 2580 + 1 / 320 - 1 / 860)
    expected = (2310 / 2580) / (320 / 860) * np.exp(np.array([-1.96, 1.96]) * error)
    assert ev.interval("lr+") == pytest.approx(expected, rel=0.005)


def test_youdens_interval_is_newcombes():
    from statsmodels.stats.proportion import confint_proportions_2indep

    expected = confint_proportions_2indep(9, 10, 3, 10, method="newcomb")
    assert table(9, 1, 3, 7).interval("youden") == pytest.approx(expected)


def test_a_ratio_without_false_alarms_is_infinite_and_has_a_lower_end():
    ev = table(40, 10, 0, 50)
    low, high = ev.interval("lr+")
    assert (ev.metric("lr+"), high) == (math.inf, math.inf)
    assert low == pytest.approx(0.8 / ev.interval("fpr")[1], rel=0.02)
    assert "∞" in repr(ev.metrics("lr+"))
    checked = ev.check("lr+>=10", "lr-<=0.1")
    assert [one["passed"] for one in checked.to_list()] == [True, False]
    assert json.dumps([ev.to_dict(), checked.to_list()], allow_nan=False)
    assert table(50, 0, 10, 40).interval("lr-")[0] == 0
    assert math.isnan(table(0, 50, 0, 50).metric("lr+"))


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_an_average_counts_no_infinite_or_undefined_ratio_as_zero(average):
    flawless_c = pb.evaluate(list("aaabbbcc"), y_pred=list("aabbbacc"))
    assert flawless_c.metric("lr+", average=average) == math.inf
    assert "infinite, as it is for “c”" in repr(flawless_c.metrics(f"lr+_{average}"))
    never_c = pb.evaluate(list("aaabbbcc"), y_pred=list("aabbbaab"))
    assert never_c.metric("lr+", average=average) == pytest.approx((2 / 3) / (2 / 5))
    assert "leaves out “c”" in repr(never_c.metrics(f"lr+_{average}"))
    assert not never_c.check(f"lr+_{average}>=1").passed


def test_a_search_can_maximize_youdens_index_and_the_ratios():
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.3
    scores = random.normal(truth * 1.0)
    ev, (fpr, tpr, _) = pb.evaluate(truth, scores), sk.roc_curve(truth, scores)
    assert ev.choose_threshold(maximize="youden").metric("youden") == pytest.approx(max(tpr - fpr))
    best = ev.choose_threshold(recall=0.5, maximize="lr+").metric("lr+")
    assert best == pytest.approx(max(tpr[tpr >= 0.5] / fpr[tpr >= 0.5]))


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_weighted_kappa_is_scikit_learns(weights):
    truth, pred, importance = graded()
    expected = sk.cohen_kappa_score(truth, pred, weights=weights, sample_weight=importance)
    ev = pb.evaluate(truth, y_pred=pred, sample_weight=importance)
    assert ev.metric(f"{weights}_kappa") == pytest.approx(expected)
    names = np.array(["none", "mild", "moderate", "severe", "critical"])
    ev = pb.evaluate(names[truth], y_pred=names[pred], labels=names, sample_weight=importance)
    assert ev.metric(f"{weights}_kappa") == pytest.approx(expected)


def test_a_grade_that_no_item_has_keeps_its_step_unless_the_order_is_given():
    truth, pred = [1, 2, 4, 4, 1, 2], [1, 4, 4, 2, 2, 2]
    for labels in ([1, 2, 3, 4], None):
        assert pb.evaluate(truth, y_pred=pred, labels=labels).metric("qwk") == pytest.approx(8 / 17)
    expected = sk.cohen_kappa_score(truth, pred, weights="quadratic")
    assert pb.evaluate(truth, y_pred=pred, labels=[1, 2, 4]).metric("qwk") == pytest.approx(
        expected
    )


def test_classes_in_words_are_never_taken_in_alphabetical_order():
    words, rows = ["low", "mid", "high"], [[0], [1], [2]]
    model = DecisionTreeClassifier().fit(rows, words)
    ev = pb.evaluate(words, y_pred=words)
    for unordered in (ev, pb.from_estimator(model, rows, words)):
        with pytest.raises(pb.InputError, match="lowest to highest in `labels=`"):
            unordered.metric("linear_kappa")
    assert pb.from_estimator(model, rows, words, labels=words).metric("linear_kappa") == 1


def test_a_requirement_puts_a_blank_grade_at_the_far_end():
    ev = pb.evaluate([1, 2, 3, 3, 1], y_pred=[1, 2, 3, None, None])
    worst = sk.cohen_kappa_score([1, 2, 3, 3, 1], [1, 2, 3, 1, 3], weights="quadratic")
    assert ev.metric("qwk") == 1
    assert ev.check("quadratic_kappa>0.9").to_list()[0]["value"] == pytest.approx(worst)


def test_weighted_kappa_is_compared_in_pairs_and_by_slice():
    truth, pred, _ = graded()
    better = np.where(np.arange(len(truth)) % 3, pred, truth)
    old, new = (pb.evaluate(truth, y_pred=one) for one in (pred, better))
    assert pb.compare({"old": old, "new": new}).p_value("quadratic_kappa")["new"] < 0.001
    frame = new.by(np.arange(len(truth)) % 3, metrics="qwk").to_frame()
    assert frame.loc[0, "quadratic_kappa"] == 1 > frame.loc[0, "quadratic_kappa_low"]
