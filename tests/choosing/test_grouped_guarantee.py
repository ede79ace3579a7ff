"""The guarantee where rows come in groups, and a small run of the sampling benchmark."""

import json

import numpy as np
import pytest

import prcbook as pb
from benchmarks import _groups
from benchmarks._groups import COPIES, EQUAL
from prcbook.core.data.sampling import sampling_of
from prcbook.core.policy.decisions import decisions_of


def test_intervals_cover_only_if_groups_are_heeded():
    assert _groups.coverage("binary", EQUAL, 50, 40).mean() > 0.91
    assert _groups.coverage("binary", EQUAL, 50, 20, grouped=False).mean() < 0.8


def test_a_flat_population_fools_the_guarantee_only_if_groups_are_ignored():
    assert _groups.flat_misses(EQUAL, 100, 80) <= 0.1
    assert _groups.flat_misses(EQUAL, 100, 30, grouped=False) > 0.3


@pytest.mark.parametrize("of_all", [False, True])
def test_running_design_effects_match_a_jackknife_at_one_cut(of_all):
    truth, scores, groups = EQUAL.draw("binary", 400, np.random.default_rng(0))
    sampling = sampling_of(decisions_of(pb.evaluate(truth, scores, groups=groups)).predictions)
    order, cut = np.argsort(-scores), 1500
    effect = sampling.running_effects(order, None if of_all else truth[order] == 0)[1][cut]
    rows = order if of_all else order[:cut]
    wrong, own = np.arange(len(rows)) < cut if of_all else truth[rows] == 0, groups[rows]
    left_out = np.array([wrong[own != group].mean() for group in np.unique(own)])
    jackknife = (len(left_out) - 1) * left_out.var() / (wrong.var() / len(rows))
    alike, mistaken = (np.bincount(own) ** 2).sum() / len(rows), len(np.unique(own[wrong]))
    assert effect == pytest.approx((mistaken * jackknife + 10 * alike) / (mistaken + 10), rel=0.01)


POOLS = {0: "a", 1: "b", 2: "b"}


@pytest.mark.parametrize(
    ("task", "chooser", "target", "figure"),
    [
        ("binary", "choose_threshold", {"precision": 0.8}, "recall"),
        ("binary", "choose_threshold", {"recall": 0.8}, "specificity"),
        ("binary", "choose_threshold", {"fpr": 0.1}, "recall"),
        ("binary", "choose_band", {"precision": 0.8, "npv": 0.95}, "coverage"),
        ("multilabel", "choose_threshold", {"precision": 0.8}, "recall_micro"),
        ("multiclass", "choose_min_score", {"precision": 0.85}, "coverage"),
        ("multiclass", "choose_min_score", {"precision": 0.8, "per_class": True}, "coverage"),
        (
            "multiclass",
            "choose_min_score",
            {"precision": 0.8, "per_class": True, "pool": POOLS},
            "coverage",
        ),
    ],
)
def test_copies_prove_no_more_than_one_row_each(task, chooser, target, figure):
    truth, scores, _ = _groups.UNRELATED.draw(task, 150, np.random.default_rng(0))
    rows = np.repeat(np.arange(len(truth)), 6)
    samples = [pb.evaluate(truth[rows], scores[rows], groups=groups) for groups in (rows, None)]
    grouped, ignored, once = (
        getattr(ev, chooser)(**target, confidence_level=0.9)
        for ev in (*samples, pb.evaluate(truth, scores))
    )
    assert 0.85 * once.metric(figure) < grouped.metric(figure) <= once.metric(figure) + 0.005
    assert grouped.metric(figure) < ignored.metric(figure)
    assert "guarantee is approximate" in grouped.explanation
    assert "approximate" not in once.explanation


def test_a_saved_policy_says_that_its_guarantee_is_approximate(tmp_path):
    truth, scores, groups = COPIES.draw("binary", 600, np.random.default_rng(0))
    ev, path = pb.evaluate(truth, scores, groups=groups), tmp_path / "policy.json"
    ev.choose_threshold(precision=0.8, confidence_level=0.9).policy.save(path)
    assert json.loads(path.read_text())["target"]["approximate"] is True
    assert pb.load_policy(path).target.approximate
    assert not ev.choose_threshold(precision=0.8).policy.target.approximate
