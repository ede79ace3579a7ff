"""Intervals and tests where rows come in groups."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import prcbook as pb


def sample(task, items=120, seed=0):
    random = np.random.default_rng(seed)
    if task == "multilabel":
        truth = (random.random((items, 3)) < 0.4).astype(int)
        return truth, 1 / (1 + np.exp(1 - 2 * truth - random.normal(size=truth.shape)))
    classes = 2 if task == "binary" else 6
    truth = np.arange(items) % classes
    odds = np.exp(1.5 * np.eye(classes)[truth] + random.normal(size=(items, classes)))
    return truth, odds / odds.sum(axis=1, keepdims=True)


def copied(truth, scores, times=8):
    rows = np.repeat(np.arange(len(truth)), times)
    return pb.evaluate(truth[rows], scores[rows], groups=rows)


def width(interval):
    return interval[1] - interval[0]


FIGURES = {
    "binary": "precision recall f1 specificity accuracy mcc roc_auc average_precision brier",
    "multiclass": "accuracy f1_macro f1_micro balanced_accuracy kappa roc_auc_macro roc_auc_ovo "
    "average_precision_macro aurc log_loss",
    "multilabel": "f1_micro f1_macro f1_samples exact_match hamming_loss roc_auc_macro brier",
}


@pytest.mark.parametrize("task", FIGURES)
def test_copies_of_an_item_add_no_certainty(task):
    truth, scores = sample(task)
    once, copies = pb.evaluate(truth, scores), copied(truth, scores)
    asked = [(name, {}) for name in FIGURES[task].split()]
    asked += [(name, {"label": 1}) for name in ("precision", "recall", "npv", "f1", "roc_auc")]
    for name, options in asked:
        ratio = width(copies.interval(name, **options)) / width(once.interval(name, **options))
        assert 0.88 < ratio < 1.2, name


@pytest.mark.parametrize("task", FIGURES)
def test_copies_add_no_certainty_to_a_comparison(task):
    truth, first = sample(task)
    second = (first + sample(task, seed=1)[1]) / 2
    once = pb.compare({"a": pb.evaluate(truth, first), "b": pb.evaluate(truth, second)})
    copies = pb.compare({"a": copied(truth, first), "b": copied(truth, second)})
    for name in FIGURES[task].split():
        ratio = width(copies.interval(name)["b"]) / width(once.interval(name)["b"])
        assert 0.85 < ratio < 1.25, name


def test_a_rate_gets_wilsons_interval_at_the_jackknifes_effective_size():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(400), random.geometric(0.2, 400))
    right = random.random(len(groups)) < random.beta(2, 1, 400)[groups]
    left_out = np.array([right[groups != group].mean() for group in range(400)])
    size = right.mean() * (1 - right.mean()) / (399 * left_out.var())
    expected = stats.binomtest(round(size * right.mean()), round(size)).proportion_ci(
        method="wilson"
    )
    ev = pb.evaluate(np.ones(len(groups), int), y_pred=right * 1, labels=[0, 1], groups=groups)
    assert ev.interval("recall") == pytest.approx(tuple(expected), abs=0.002)


def test_a_flawless_sample_is_worth_its_groups():
    truth = np.repeat([0, 1], 400)
    low, _ = pb.evaluate(truth, y_pred=truth, groups=np.arange(800) // 20).interval("recall")
    assert low == pytest.approx(20 / (20 + stats.t.ppf(0.975, 19) ** 2), abs=0.003)


def test_groups_of_one_row_change_nothing():
    truth, scores = sample("binary")
    plain, own = pb.evaluate(truth, scores), copied(truth, scores, times=1)
    assert all(own.interval(x) == plain.interval(x) for x in FIGURES["binary"].split())


def test_counts_are_rows_of_their_group():
    truth, scores = sample("binary")
    counted = pb.evaluate(truth, scores, counts=np.full(120, 8), groups=np.arange(120))
    for name in ("precision", "roc_auc", "brier"):
        assert counted.interval(name) == pytest.approx(
            copied(truth, scores).interval(name), abs=3e-3
        )


def test_a_slice_of_few_unlucky_groups_is_within_noise():
    wrong = np.repeat(np.r_[np.arange(40) < 14, np.arange(40) < 10], 25)
    frame = pd.DataFrame({"truth": np.arange(2000) % 2, "site": np.repeat(["a", "b"], 1000)})
    frame = frame.assign(pred=frame.truth ^ wrong, patient_id=np.arange(2000) // 25)
    assert "could be noise" in pb.read(frame).by("site").summary
    assert "could be noise" not in pb.read(frame, groups=False).by("site").summary
