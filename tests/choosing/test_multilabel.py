"""Each label gets what its own binary task would."""

import numpy as np
import pytest

import prcbook as pb

LABELS = ["easy", "hard", "noise"]


@pytest.fixture(scope="module")
def tags():
    rng = np.random.default_rng(2)
    truth = rng.random((1500, 3)) < 0.3
    scores = 1 / (1 + np.exp(1 - rng.normal(size=truth.shape) - truth * [4, 2.5, -2]))
    return pb.evaluate(truth.astype(int), scores, labels=LABELS)


@pytest.mark.parametrize(
    ("method", "request_"),
    [
        ("choose_threshold", {"recall": 0.9}),
        ("choose_threshold", {"maximize": "f1"}),
        ("choose_threshold", {"costs": pb.Costs(fp=1, fn=4)}),
        ("choose_band", {"max_review": 0.1}),
        ("choose_band", {"costs": pb.Costs(fp=5, fn=9, review=1)}),
    ],
)
def test_each_label_is_chosen_on_its_own(tags, method, request_):
    together = getattr(tags, method)(**request_)
    alone = [getattr(tags.one_vs_rest(label), method)(**request_) for label in LABELS]
    assert together.policy.for_each_label(LABELS) == [point.policy for point in alone]
    assert together.met is alone[0].met
    if "costs" in request_:
        assert together.cost == sum(point.cost for point in alone)


@pytest.mark.parametrize(("method", "more"), [("threshold", {}), ("band", {"npv": 0.95})])
def test_a_label_out_of_reach_is_named_and_never_answered(tags, method, more):
    with pytest.warns(pb.TargetWarning, match="“noise” is never answered"):
        point = getattr(tags, f"choose_{method}")(precision=0.9, **more)
    assert point.met is False
    assert point.metric("coverage", label="noise") == 0
    assert "2 of the 3 labels" in point.explanation
    assert "“noise” is never answered" in point.explanation


def test_no_label_in_reach(tags):
    with pytest.warns(pb.TargetWarning, match="No label has a threshold"):
        point = tags.choose_threshold(precision=1, recall=1)
    assert (point.policy, point.met) == (pb.Abstain(), False)


@pytest.mark.parametrize(("jointly", "each"), [(True, 1 - 0.3 / 3), (False, 0.7)])
def test_the_risk_is_shared_among_labels_unless_each_stands_alone(tags, jointly, each):
    with pytest.warns(pb.TargetWarning, match="never answered"):
        point = tags.choose_threshold(precision=0.9, confidence_level=0.7, jointly=jointly)
    alone = tags.one_vs_rest("hard").choose_threshold(precision=0.9, confidence_level=each)
    assert point.policy.threshold["hard"] == alone.policy.threshold
    assert ("some label misses is more likely" in point.explanation) is not jointly


def test_averages_in_maximize(tags):
    by_label = tags.choose_threshold(maximize="f1").policy
    assert tags.choose_threshold(maximize="f1_macro").policy == by_label
    with pytest.raises(pb.InputError, match="micro average"):
        tags.choose_threshold(maximize="f1_micro")


def test_a_minimum_score_is_refused(tags):
    with pytest.raises(pb.InputError, match="choose_threshold"):
        tags.choose_min_score(precision=0.9)


def test_best_f1_gives_the_published_ecg_figures(shared_data):
    point = pb.read(shared_data / "ecg_multilabel.csv").choose_threshold(maximize="f1")
    found = [round(point.metric("f1", label=label), 3) for label in point.labels]
    assert found == [0.897, 0.944, 1.000, 0.882, 0.870, 0.960]
