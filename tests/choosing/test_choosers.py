"""The choosers as users call them: inputs of every kind, and requests that make no sense."""

import math
import warnings

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

import prcbook as pb


def test_best_f1_of_many_blocks_matches_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random(200_000) < 0.1
    scores = rng.normal(size=len(truth)) + 1.5 * truth
    precision, recall, cuts = precision_recall_curve(truth, scores)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    ev = pb.evaluate(truth, scores)
    assert ev.choose_threshold(maximize="f1").policy.threshold == cuts[f1.argmax()]
    limited = ev.choose_threshold(maximize="f1", precision=0.8)
    assert limited.policy.threshold == cuts[(f1 * (precision >= 0.8)).argmax()]


def test_either_class_can_be_the_positive_one():
    table = pb.datasets.toy_binary()
    ev = pb.read(table)
    point = ev.one_vs_rest(0).choose_threshold(precision=0.75)
    assert point.policy == pb.Threshold(0.8)
    assert point.metric("recall") == 3 / 4
    assert ev.at(point.policy).met
    assert point.policy.pos_label == 0


def test_one_class_against_the_rest(three):
    point = three.one_vs_rest(3).choose_threshold(recall=1)
    assert (point.policy, point.metric("precision")) == (pb.Threshold(0.4), 1)
    assert three.at(point.policy).met


def test_float32_scores_keep_their_own_cut(columns):
    truth, scores = columns[0], columns[1].astype(np.float32)
    point = pb.evaluate(truth, scores).choose_band(precision=0.97, npv=0.97)
    assert point.met
    assert {point.policy.lower, point.policy.upper} <= set(scores.tolist())


def test_scores_need_not_be_probabilities():
    ev = pb.evaluate([0, 1, 0, 1], [-7.0, -3.0, -5.0, 40.0])
    assert ev.choose_threshold(maximize="mcc").policy == pb.Threshold(-3)
    cheapest = ev.choose_threshold(costs=pb.Costs(fp=1, fn=1))
    assert "0 in all, against 2 for doing nothing" in cheapest.explanation


def test_a_metric_of_ones_own(toy):
    roi = pb.Metric("roi", lambda c: 40 * c.tp - 5 * c.fp)
    assert toy.choose_threshold(maximize=roi).metric(roi) == 4 * 40 - 3 * 5
    harm = pb.Metric("harm", lambda c: 9 * c.fp + c.fn, higher_is_better=False)
    assert toy.choose_threshold(maximize=harm).policy == pb.Threshold(0.7)


def test_a_metric_of_ones_own_for_a_minimum_score(three):
    gain = pb.Metric("gain", lambda c: c.tp - 10 * c.fp)
    assert three.choose_min_score(maximize=gain, label=1).policy == pb.MinScore(0.7)
    assert three.choose_min_score(maximize=gain, label=3).policy == pb.MinScore(0.4)


def test_flagging_nothing_is_chosen_for_costs_and_mentioned_for_a_metric():
    ev = pb.evaluate([0, 0, 0, 1], [0.9, 0.8, 0.7, 0.1])
    assert ev.choose_threshold(costs=pb.Costs(fp=1, fn=1)).policy == pb.Threshold(math.inf)
    point = ev.choose_threshold(maximize="accuracy")
    assert point.policy == pb.Threshold(0.9)
    assert "Flagging nothing at all would do better, at 75%" in point.explanation


def test_a_float_budget_is_a_share_and_an_int_is_items(toy):
    assert toy.choose_band(max_review=1).metric("accuracy") == 6 / 8
    assert toy.choose_band(max_review=1.0).metric("accuracy") == 1


def test_a_shared_score_for_every_class_is_stricter_than_one_for_all(five):
    overall = five.choose_min_score(precision=0.95)
    shared = five.choose_min_score(precision=0.95, every_class=True)
    assert min(overall.metric("precision", label=k) for k in five.labels) < 0.95
    assert min(shared.metric("precision", label=k) for k in five.labels) >= 0.95
    assert shared.policy.min_score > overall.policy.min_score


def test_a_saved_policy_keeps_its_target(five, tmp_path):
    point = five.choose_min_score(
        precision=0.9, per_class=True, max_review=0.5, confidence_level=0.9, jointly=False
    )
    point.policy.save(tmp_path / "policy.json")
    loaded = pb.load_policy(tmp_path / "policy.json")
    assert (loaded, loaded.target) == (point.policy, point.policy.target)
    assert five.at(loaded).met


def test_a_target_out_of_reach_warns_at_the_callers_line(toy):
    with pytest.warns(pb.TargetWarning, match="No threshold has") as caught:
        point = toy.choose_threshold(precision=0.9, recall=0.9)
    assert caught[0].filename == __file__
    assert (point.policy, point.met, point.coverage) == (pb.Abstain(), False, 0)


@pytest.mark.parametrize("truth", [[0, 0, 0], [1, 1, 1]])
@pytest.mark.parametrize("level", [None, 0.9])
def test_a_truth_of_one_class_is_explained(truth, level):
    ev = pb.evaluate(truth, [0.2, 0.5, 0.9])
    with pytest.warns(pb.TargetWarning, match=r"item here belongs to “1”"):
        ev.choose_threshold(recall=0.5, fpr=0.5, confidence_level=level)
    with warnings.catch_warnings(action="error"):
        assert ev.choose_threshold(maximize="mcc").policy.threshold in (0.2, 0.9)


COSTS = pb.Costs(fp=1, fn=1)


@pytest.mark.parametrize(
    ("method", "request_", "fix"),
    [
        ("threshold", {}, "Say what to aim for"),
        ("threshold", {"precision": 95}, "write 0.95"),
        ("threshold", {"precision": 0}, "above 0"),
        ("threshold", {"recall": math.nan}, "above 0"),
        ("threshold", {"fpr": "0.1"}, "above 0"),
        ("threshold", {"precision": 0.9, "confidence_level": 1}, "below 1"),
        ("threshold", {"maximize": "f1", "confidence_level": 0.9}, "no rate is asked for"),
        ("threshold", {"maximize": "f1", "costs": COSTS}, "not both"),
        ("threshold", {"maximize": "roc_auc"}, "no policy changes it"),
        ("threshold", {"maximize": "f11"}, "Did you mean 'f1'"),
        ("threshold", {"maximize": "fbeta"}, "needs `beta=`"),
        ("threshold", {"maximize": len}, "pb.Metric"),
        ("threshold", {"precision": 0.9, "beta": 2}, "is for F-beta"),
        ("threshold", {"costs": {"fp": 1}}, "pb.Costs"),
        ("band", {"max_review": 2.5}, "number of items as an int"),
        ("band", {"max_review": -1}, "number of items as an int"),
        ("band", {"precision": 0.9, "recall": 0.9, "confidence_level": 0.9}, "Give `npv=`"),
        ("min_score", {"precision": 0.9, "min_count": 0}, "whole number from 1"),
        ("min_score", {"precision": 0.9, "per_class": "yes"}, "True or False"),
        ("min_score", {"precision": 0.9, "per_class": True, "every_class": True}, "not both"),
        ("min_score", {"max_review": 1, "every_class": True}, "Give `precision=`"),
        ("min_score", {"precision": 0.9, "label": 1}, "one_vs_rest"),
        ("min_score", {"maximize": "mcc", "per_class": True}, "no exact search"),
    ],
)
def test_a_bad_request_names_the_fix(toy, method, request_, fix):
    with pytest.raises(pb.InputError, match=fix):
        getattr(toy, f"choose_{method}")(**request_)


def test_a_chooser_that_does_not_fit_the_task_names_the_fix(three):
    for chooser in (three.choose_threshold, three.choose_band):
        with pytest.raises(pb.InputError, match=r"choose_min_score\(\), or one_vs_rest\(1\)"):
            chooser(precision=0.9)
    no_scores = pb.evaluate([0, 1], y_pred=[0, 1])
    with pytest.raises(pb.InputError, match="Give the scores"):
        no_scores.choose_threshold(precision=0.9)
    with pytest.raises(pb.InputError, match="`top_score=`"):
        no_scores.choose_min_score(precision=0.9)
    with pytest.raises(pb.InputError, match="`pos_label=`"):
        pb.evaluate(["a", "b"], [[0.8, 0.2], [0.3, 0.7]]).choose_band(max_review=1)


@pytest.mark.parametrize(
    "request_",
    [
        {"precision": 0.95, "recall": 0.97},
        {"precision": 0.95, "npv": 0.97, "confidence_level": 0.9},
        {"max_review": 0.1},
        {"maximize": "f1", "max_review": 300},
        {"costs": pb.Costs(fp=5, fn=50, tp=-1, review=1), "max_review": 0.3},
    ],
)
def test_ruling_out_stretches_of_a_long_tally_changes_no_band(monkeypatch, large, request_):
    everywhere = large.choose_band(**request_).policy
    monkeypatch.setattr("prcbook.choosing.band.search.NARROW_FROM", 0)
    monkeypatch.setattr("prcbook.choosing.band.search.STRETCHES", 100)
    assert large.choose_band(**request_).policy == everywhere


@pytest.mark.parametrize("confidence", [0.01, 0.5, 0.999999999])
@pytest.mark.parametrize("level", [0.001, 0.9, 0.999999])
@pytest.mark.filterwarnings("ignore::prcbook.TargetWarning", "error::RuntimeWarning")
def test_a_guarantee_is_never_laxer_than_the_sample(large, level, confidence):
    for name in ("precision", "recall", "fpr"):
        point = large.choose_threshold(**{name: level}, confidence_level=confidence)
        assert point.met is (point.policy != pb.Abstain())
