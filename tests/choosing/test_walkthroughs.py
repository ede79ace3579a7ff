"""The two eight-item examples, row by row."""

import pytest

import prcbook as pb


def rates(point, *names):
    return [point.metric(name) for name in names]


def test_accuracy_and_chance_from_the_larger_of_two_scores():
    ev = pb.read(pb.datasets.toy_binary(score_matrix=True))
    assert rates(ev, "accuracy", "chance") == [6 / 8, 0.5]


def test_recall_at_90_percent_precision(toy):
    point = toy.choose_threshold(precision=0.9)
    assert (point.policy, point.metric("recall"), point.met) == (pb.Threshold(0.7), 2 / 4, True)
    read_off = toy.pr_curve().at(precision=0.9, interpolate=True).threshold
    assert read_off == pytest.approx(0.61)
    same = toy.at(pb.Threshold(0.6)).confusion().counts == point.confusion().counts
    assert same.all()


def test_best_f1(toy):
    point = toy.choose_threshold(maximize="f1")
    assert point.policy == pb.Threshold(0.3)
    assert rates(point, "f1", "precision", "recall") == [0.75, 3 / 4, 3 / 4]
    assert point.met is None


def test_band_without_any_error(toy):
    chosen = toy.choose_band(precision=1, recall=1)
    assert chosen.policy == pb.Band(0.05, 0.7, include_lower=True)
    for point in (chosen, toy.at(pb.Band(0.1, 0.7))):
        names = ("precision", "recall", "recall_overall", "npv", "coverage")
        assert rates(point, *names) == [1, 1, 2 / 4, 1, 3 / 8]


def test_band_for_precision_and_npv(toy):
    point = toy.choose_band(precision=0.9, npv=0.75)
    assert point.policy == pb.Band(0.2, 0.7, include_lower=True)
    assert rates(point, "precision", "npv", "coverage") == [1, 3 / 4, 6 / 8]


def test_top_scores_reach_the_same_decisions_as_the_band():
    scores = pb.datasets.toy_binary()["score"]
    by_band = pb.Band(0.2, 0.7, include_lower=True).apply(scores).tolist()
    assert by_band == [1, 1, None, None, 0, 0, 0, 0]
    assert pb.MinScore({1: 0.7, 0: 0.8}).apply(scores).tolist() == by_band


def test_three_class_matrix_and_rates(three):
    assert three.confusion().counts.tolist() == [[3, 1, 0], [1, 1, 0], [0, 0, 2]]
    assert rates(three, "accuracy", "balanced_accuracy") == [6 / 8, 0.75]
    for name in ("precision", "recall"):
        assert [three.metric(name, label=k) for k in (1, 2, 3)] == [3 / 4, 1 / 2, 1]


def test_one_threshold_for_95_percent_precision(three):
    point = three.choose_min_score(precision=0.95)
    assert (point.policy, point.coverage) == (pb.MinScore(0.7), 4 / 8)
    between = three.coverage_curve().at(precision=0.95, interpolate=True)
    assert between.coverage == pytest.approx(0.53125)


def test_a_threshold_for_each_class(three):
    with pytest.warns(pb.TargetWarning, match="“2” is never answered"):
        point = three.choose_min_score(precision=0.95, per_class=True)
    assert point.policy == pb.MinScore({1: 0.7, 2: None, 3: 0.4})
    assert [point.metric("coverage", label=k) for k in (1, 2, 3)] == [3 / 4, 0, 1]
    assert (point.coverage, point.met) == (5 / 8, True)
    assert "“2” is never answered: its best precision is 50% (1/2)" in point.explanation


def test_min_count_drops_the_small_class(three):
    with pytest.warns(pb.TargetWarning, match="“3” is never answered"):
        point = three.choose_min_score(precision=0.95, per_class=True, min_count=3)
    assert (point.policy, point.coverage) == (pb.MinScore({1: 0.7, 2: None, 3: None}), 3 / 8)
    assert "“3” is never answered: it has 2 predictions, fewer than the 3" in point.explanation


@pytest.mark.filterwarnings("error::prcbook.TargetWarning")
def test_classes_are_gated_by_prediction_and_not_by_truth():
    ev = pb.evaluate(list("aabbb"), y_pred=list("aaaab"), top_score=[0.9, 0.8, 0.7, 0.6, 0.5])
    assert ev.confusion().counts.tolist() == [[2, 0], [2, 1]]
    point = ev.choose_min_score(precision=1, per_class=True)
    assert point.policy == pb.MinScore({"a": 0.8, "b": 0.5})
