"""A target is judged anew on each data set."""

import pytest

import prcbook as pb
from prcbook.choosing.judging import checks, verdict


def test_a_policy_without_a_target_has_no_verdict(toy):
    point = toy.at(pb.Threshold(0.5))
    assert (point.met, verdict(point._decisions), checks(point._decisions)) == (None, None, [])


def test_a_target_can_fail_on_other_data(toy):
    policy = toy.choose_band(precision=0.9, npv=0.75, max_review=0.25).policy
    other = pb.evaluate([1, 0, 0, 0], [0.9, 0.8, 0.5, 0.1]).at(policy)
    found = [(check.name, check.value, check.passed) for check in checks(other._decisions)]
    assert found == [("precision", 0.5, False), ("npv", 1, True), ("max_review", 0.25, True)]
    assert other.met is False
    assert verdict(other._decisions) == (
        "The target is not met: precision is 50% (1/2), against a target of at least 90%."
    )


def test_an_undefined_rate_fails(toy):
    policy = toy.choose_threshold(precision=0.9).policy
    assert pb.evaluate([1, 0], [0.2, 0.1]).at(policy).met is False


def test_a_target_is_inclusive():
    point = pb.evaluate([1] * 7 + [0] * 3, [0.5] * 10).choose_threshold(precision=0.7, fpr=1)
    assert point.met is True


def test_each_answered_class_is_judged_and_the_others_are_named(three):
    with pytest.warns(pb.TargetWarning):
        policy = three.choose_min_score(precision=0.95, per_class=True).policy
    scores = [[0.9, 0.1, 0], [0, 0.9, 0.1], [0.1, 0.1, 0.8]]
    assert pb.evaluate([1, 3, 3], scores, labels=[1, 2, 3]).at(policy).met is True
    other = pb.evaluate([1, 2, 2], scores, labels=[1, 2, 3]).at(policy)
    assert verdict(other._decisions) == (
        "The target is not met: precision of “3” is 0% (0/1), against a target of at least 95%. "
        "The policy never answers “2”."
    )


def test_a_count_budget_counts_weight(toy):
    policy = toy.choose_band(precision=0.9, npv=0.75, max_review=2).policy
    columns = [1, 0, 1, 0], [0.9, 0.5, 0.4, 0.1]
    for kind in ("sample_weight", "counts"):
        assert pb.evaluate(*columns, **{kind: [3, 1, 1, 3]}).at(policy).met is True
        assert pb.evaluate(*columns, **{kind: [2, 2, 1, 3]}).at(policy).met is False
