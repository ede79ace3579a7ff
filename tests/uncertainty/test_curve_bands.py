"""Intervals on curves, against plain bootstraps and known populations, and decision curves."""

from statistics import NormalDist

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve, roc_curve

import prcbook as pb

NORMAL = NormalDist()


def draw(random, n):
    truth = random.random(n) < 0.4
    return truth, 1 / (1 + np.exp(-random.normal(1.5 * truth - 0.75)))


def recall_at_fpr(truth, scores, weights):
    fpr, recall, _ = roc_curve(truth, scores, sample_weight=weights)
    return recall[fpr <= 0.1].max()


def fpr_at_recall(truth, scores, weights):
    fpr, recall, _ = roc_curve(truth, scores, sample_weight=weights)
    return fpr[recall >= 0.8].min()


def precision_at_recall(truth, scores, weights):
    precision, recall, _ = precision_recall_curve(truth, scores, sample_weight=weights)
    return precision[recall >= 0.8].max()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("curve", "target", "free", "reference"),
    [
        ("roc_curve", {"fpr": 0.1}, "recall", recall_at_fpr),
        ("roc_curve", {"recall": 0.8}, "fpr", fpr_at_recall),
        ("pr_curve", {"recall": 0.8}, "precision", precision_at_recall),
    ],
)
def test_an_interval_agrees_with_a_bootstrap_that_picks_the_threshold_again(
    curve, target, free, reference, weighted
):
    random = np.random.default_rng(0)
    truth, scores = draw(random, 3000)
    weights = random.gamma(2, size=3000) * (0.3 + scores) if weighted else np.ones(3000)
    ev = pb.evaluate(truth, scores, sample_weight=weights if weighted else None)
    point = getattr(ev, curve)().at(**target)
    assert point[free] == pytest.approx(reference(truth, scores, weights))
    resamples = random.integers(0, 3000, (150, 3000))
    error = np.std([reference(truth[rows], scores[rows], weights[rows]) for rows in resamples])
    low, high = point.interval(free)
    # Both rest on the slope of one sample's curve, so each is good to about 15%.
    assert 0.8 < (high - low) / (2 * 1.96 * error) < 1.3


def test_sensitivity_at_a_fixed_specificity_is_covered_where_a_policys_interval_fails():
    random, true = np.random.default_rng(1), NORMAL.cdf(1.5 - NORMAL.inv_cdf(0.95))
    held = []
    for _ in range(200):
        ev = pb.evaluate(*draw(random, 400))
        point = ev.roc_curve().at(specificity=0.95)
        both = point.interval("sensitivity"), ev.at(pb.Threshold(point.threshold)).interval("tpr")
        held.append([low <= true <= high for low, high in both])
    estimated, fixed = np.mean(held, axis=0)
    assert fixed < 0.8
    assert estimated >= 0.92


def test_counts_act_like_repeated_rows():
    truth, scores = draw(np.random.default_rng(2), 100)
    times = np.arange(100) % 3 + 1
    counted = pb.evaluate(truth, scores, counts=times)
    repeated = pb.evaluate(truth.repeat(times), scores.repeat(times))
    one, other = (ev.roc_curve().at(recall=0.7) for ev in (counted, repeated))
    assert one.interval("fpr") == other.interval("fpr")
    assert one.interval("specificity") == pytest.approx(1 - np.array(one.interval("fpr"))[::-1])


def test_a_flawless_sample_is_not_certain():
    ev = pb.evaluate([0] * 10 + [1] * 10, np.arange(20) / 20)
    low, high = ev.roc_curve().at(fpr=0.05).interval("recall")
    assert low < ev.interval("recall")[0] < high == 1
    assert ev.roc_curve().at(fpr=0).interval("recall") == (0, 1)
    assert ev.pr_curve().at(recall=1).interval("precision")[0] < 0.75
    assert ev.pr_curve().at(precision=0.99).interval("recall") == (0, 1)


@pytest.mark.parametrize(
    ("curve", "x", "y"), [("roc", "fpr", "recall"), ("pr", "recall", "precision")]
)
def test_a_band_is_the_interval_at_each_point(curve, x, y):
    made = getattr(pb.evaluate(*draw(np.random.default_rng(3), 2000)), f"{curve}_curve")()
    [band] = made.plot(band=True, confidence_level=0.9).collections
    corners = band.get_paths()[0].vertices
    heights = np.sort(corners[np.isclose(corners[:, 0], 0.5), 1])
    expected = made.at(**{x: 0.5}).interval(y, confidence_level=0.9)
    assert heights == pytest.approx(expected, abs=0.003)
    assert not made.plot().collections


def test_what_has_no_interval_says_so():
    ev = pb.read(pb.datasets.toy_multiclass())
    assert len(ev.roc_curve().plot(band=True).collections) == 3
    with pytest.raises(pb.InputError, match="Give `label=`"):
        ev.roc_curve(average="micro").plot(band=True)
    with pytest.raises(pb.InputError, match="Only ROC and PR"):
        ev.coverage_curve().at(coverage=0.5).interval("precision")
    with pytest.raises(pb.InputError, match="for 'recall' only"):
        ev.roc_curve(1).at(fpr=0.5).interval("fpr")


def test_net_benefit_is_counted_item_by_item():
    random = np.random.default_rng(4)
    truth, scores = draw(random, 300)
    scores, weights = scores.round(2).astype(np.float32), random.uniform(0.5, 2, 300)
    point = pb.evaluate(truth, scores, sample_weight=weights).at(pb.Band(0.2, 0.6))
    for risk, row in point.decision_curve().to_frame().iterrows():
        worth = np.where(truth, 1, -risk / (1 - risk))
        treated = [scores >= np.float32(risk), scores >= np.float32(0.6), True, False]
        expected = [np.average(worth * who, weights=weights) for who in treated]
        assert row.tolist() == pytest.approx(expected)


def test_a_decision_curve_needs_probabilities_or_decisions():
    logits = pb.evaluate([0, 1, 1, 0], [-2.0, 3.0, 1.0, 0.5])
    with pytest.raises(pb.InputError, match="probabilities or decisions"):
        logits.decision_curve()
    curve = logits.at(pb.Threshold(0.7)).decision_curve(thresholds=[0, 0.1, 0.5])
    assert curve.to_frame()["decisions"].tolist() == [0.5] * 3
    assert curve.summary.endswith("10% to 50%.")
    with pytest.raises(pb.InputError, match="from 0 to below 1"):
        logits.decision_curve(thresholds=[10, 20])
