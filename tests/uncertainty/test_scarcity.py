"""Intervals that rest on few items or few mistakes."""

import numpy as np
import pytest
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

import prcbook as pb
from prcbook.core.metrics.query import resolve
from prcbook.uncertainty import estimates, scarcity


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_roc_auc_of_ten_positives_holds_the_true_area():
    random, truth = np.random.default_rng(0), np.arange(500) < 10
    found = [pb.evaluate(truth, random.normal(2.5 * truth)).interval("roc_auc") for _ in range(300)]
    assert coverage(found, norm.cdf(2.5 / np.sqrt(2))) >= 0.92


def test_balanced_accuracy_of_tiny_classes_holds_the_mean_recall():
    random, recalls = np.random.default_rng(0), np.array([0.9, 0.1, 0.3])
    truth = np.repeat([0, 1, 2], [7, 10, 2])
    answers = np.where(random.random((200, 19)) < recalls[truth], truth, truth == 0)
    found = [pb.evaluate(truth, y_pred=given).interval("balanced_accuracy") for given in answers]
    assert coverage(found, recalls.mean()) >= 0.92


@pytest.mark.parametrize("sizes", [[7, 10], [7, 10, 2]])
@pytest.mark.parametrize("name", ["balanced_accuracy", "recall_macro"])
def test_classes_all_right_or_all_wrong_reach_as_far_as_their_wilson_intervals(name, sizes):
    truth = np.repeat(range(len(sizes)), sizes)
    ev = pb.evaluate(truth, y_pred=0 * truth, labels=[0, 1, 2])
    reaches = proportion_confint(0, np.array(sizes), method="wilson")[1] / len(sizes)
    low, high = ev.interval(name)
    assert low == pytest.approx(1 / len(sizes) - reaches[0], abs=0.01)
    assert high >= 1 / len(sizes) + np.linalg.norm(reaches[1:]) - 1e-9


def test_mcc_allows_for_hits_that_the_sample_lacks():
    ev = pb.evaluate([1, 0, 0], y_pred=[0, 1, 0], counts=[10, 1, 489])
    one_hit = pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0], counts=[1, 10, 1, 489])
    assert ev.interval("mcc")[1] > one_hit.metric("mcc")


def test_a_mistake_of_one_item_in_n_gives_wilsons_interval():
    share, variance = 0.9, 0.9 * 0.1 / 20
    spread = scarcity.with_unseen_mistake(estimates.normal(share, 0, ""), variance, 1 / 20, 1)
    assert spread.interval() == pytest.approx(proportion_confint(18, 20, method="wilson"))


def test_average_precision_reaches_down_to_the_precision_among_the_other_items():
    predictions = pb.evaluate([0, 1, 0, 1], [0.9, 0.8, 0.7, 0.6])._predictions
    query = resolve(predictions, "average_precision")
    spread = scarcity.without_own_hits(estimates.normal(0.5, 0, ""), predictions, query)
    assert spread.interval() == pytest.approx(((0 / 1 + 1 / 3) / 2, 0.5))


@pytest.mark.parametrize("name", ["f1_macro", "kappa", "roc_auc_ovo", "average_precision_macro"])
def test_scaling_the_weights_changes_no_allowance(name):
    random, truth = np.random.default_rng(0), np.repeat([0, 1, 2], [7, 10, 2])
    scores = random.dirichlet(np.ones(3), 19) + 0.5 * np.eye(3)[truth]
    weights = random.gamma(2, size=19)
    light, heavy = (pb.evaluate(truth, scores, sample_weight=weights * x) for x in (1, 64))
    assert light.interval(name) == pytest.approx(heavy.interval(name))
