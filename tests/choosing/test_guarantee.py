"""The guarantee on simulated populations: a small, seeded version of the benchmark."""

import re

import numpy as np
import pytest

import prcbook as pb
from benchmarks import _populations
from benchmarks._populations import CONFIDENCE, tolerated, uncorrected
from benchmarks._promises import TRIALS
from benchmarks.guarantee import ours, simulate

METHODS = {"prcbook": ours(CONFIDENCE), "uncorrected": uncorrected}


@pytest.mark.parametrize("population", _populations.traps(), ids=lambda one: one.name)
def test_the_guarantee_holds_where_an_uncorrected_test_does_not(population):
    _, (guaranteed, naive) = simulate(population, METHODS, draws=200)
    assert guaranteed <= tolerated(200)
    if population.name in ("flat", "flat, small", "ten tied values"):
        assert naive > tolerated(200)


@pytest.mark.parametrize("kind", TRIALS)
def test_each_kind_of_guarantee_holds_where_the_plain_choice_does_not(kind):
    rng = np.random.default_rng(0)
    assert np.mean([TRIALS[kind](rng) for _ in range(100)]) <= tolerated(100)
    assert np.mean([TRIALS[kind](rng, None) for _ in range(40)]) > tolerated(100)


def test_the_guarantee_keeps_most_of_the_possible_recall():
    shares = [
        simulate(one, {"prcbook": METHODS["prcbook"]}, draws=40)[0, 0] / one.best("recall")
        for one in _populations.target_test()
    ]
    assert np.mean(shares) > 0.78


def test_coverage_on_20_newsgroups(shared_data):
    with np.load(shared_data / "cleanlab_20news.npz") as stored:
        truth, scores = stored["y_true"], stored["proba"]
    whole, rng = pb.evaluate(truth, scores), np.random.default_rng(0)
    coverages = []
    for rows in rng.integers(len(truth), size=(20, len(truth) // 2)):
        half = pb.evaluate(truth[rows], scores[rows])
        policy = half.choose_min_score(precision=0.95, confidence_level=0.9).policy
        coverages.append(whole.at(policy).coverage)
    assert np.mean(coverages) > 0.92


def flawless(size):
    return pb.evaluate([1] * size, np.linspace(0.5, 1, size))


@pytest.mark.parametrize("name", ["precision", "recall"])
def test_it_takes_45_flawless_items(name):
    request = {name: 0.95, "confidence_level": 0.9}
    assert flawless(45).choose_threshold(**request).policy == pb.Threshold(0.5)
    with pytest.warns(pb.TargetWarning, match=r"too little evidence.* [12] more labelled item"):
        flawless(44).choose_threshold(**request)


def test_the_items_asked_for_are_about_enough(toy):
    table = pb.datasets.toy_binary()
    request = {"precision": 0.9, "npv": 0.6, "confidence_level": 0.9}
    with pytest.warns(pb.TargetWarning):
        said = toy.choose_band(**request).explanation
    copies = 1 + int(re.search(r"about (\d+) more", said)[1]) / 8

    def repeated(times):
        return pb.evaluate(table.truth, table.score, counts=[round(times)] * 8)

    assert repeated(1.1 * copies).choose_band(**request).met
    with pytest.warns(pb.TargetWarning):
        repeated(0.8 * copies).choose_band(**request)


def test_perfection_cannot_be_guaranteed(large):
    with pytest.warns(pb.TargetWarning, match="No sample can prove a rate of 100%"):
        large.choose_threshold(precision=1, confidence_level=0.9)


def test_counts_are_evidence_and_weights_are_not(columns):
    truth, scores = columns[0], columns[1].round(2)
    pairs, counts = np.unique(np.column_stack([truth, scores]), axis=0, return_counts=True)
    grouped = pairs[:, 0].astype(int), pairs[:, 1]
    request = {"precision": 0.95, "confidence_level": 0.9}
    by_row = pb.evaluate(truth, scores).choose_threshold(**request).policy
    assert pb.evaluate(*grouped, counts=counts).choose_threshold(**request).policy == by_row
    with pytest.raises(pb.InputError, match="differ within a class"):
        pb.evaluate(*grouped, sample_weight=counts).choose_threshold(**request)


def test_more_confidence_keeps_less(five):
    def coverage(level, **more):
        request = {"precision": 0.93, "per_class": True, "confidence_level": level}
        return five.choose_min_score(**request, **more).coverage

    assert coverage(None) > coverage(0.9, jointly=False) > coverage(0.9) > coverage(0.999)


def test_costs_choose_among_the_guaranteed_thresholds(large):
    request = {"precision": 0.95, "confidence_level": 0.9}
    lenient = large.choose_threshold(**request).policy
    assert large.choose_threshold(**request, costs=pb.Costs(fp=1, fn=1e6)).policy == lenient
    careful = large.choose_threshold(**request, costs=pb.Costs(fp=50, fn=1)).policy
    assert careful.threshold > lenient.threshold
