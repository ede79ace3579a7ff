"""Past the budget: thresholds are fewer, counts stay exact, and the stated bounds hold."""

import re

import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook.engines import grid
from tests.engines import tables
from tests.engines.tables import read

pytestmark = pytest.mark.usefixtures("small_budget")
ROWS = 20_000


def stated_bounds(predictions):
    (note,) = (note for note in predictions.notes if "grid" in note)
    found = re.search(r"AUC is off by at most ([\d.]+), and average precision by ([\d.]*\d)", note)
    return float(found[1]), float(found[2])


def assert_exact_at_thresholds(ours, theirs):
    places = np.searchsorted(-theirs.thresholds, -ours.thresholds)
    np.testing.assert_array_equal(theirs.thresholds[places], ours.thresholds)
    np.testing.assert_allclose(ours.tp, theirs.tp[places], rtol=1e-12)
    np.testing.assert_allclose(ours.fp, theirs.fp[places], rtol=1e-12)
    assert ours.total == pytest.approx(theirs.total)


def assert_on_grid(ours, theirs):
    auc, precision = stated_bounds(ours)
    assert not ours.class_tally(1).exact
    for index in range(len(theirs.labels)):
        mine, full = ours.class_tally(index), theirs.class_tally(index)
        assert not mine.exact or len(mine) == len(full)
        assert len(mine) <= grid.BUDGET
        assert_exact_at_thresholds(mine, full)
        assert abs(mine.roc_auc - full.roc_auc) <= auc
        assert abs(mine.average_precision - full.average_precision) <= precision
    for policy in tables.policies(theirs.labels):

        def matrix(predictions, policy=policy):
            return [predictions.confusion(policy).table, predictions.confusion(policy).withheld]

        tables.assert_same(matrix, ours, theirs, policy)
    return auc


def shaped(name):
    frame = tables.binary(ROWS, digits=15)
    odds = np.log(frame.score / (1 - frame.score))
    scores = {
        "ordinary": frame.score,
        "float32": frame.score.astype(np.float32),
        "saturated": 1 / (1 + np.exp(-3 * odds)),
        "tiny": frame.score * 1e-30,
        "near one": 1 - (1 - frame.score) * 1e-9,
        "crowded with outliers": np.r_[0, 1, 0.3 + frame.score[2:] * 1e-7],
        "half zeros": frame.score.where(frame.shop > 0, 0.0),
        "logits": odds,
        "amounts with an outlier": np.r_[1e300, 5000 + odds[1:]],
    }
    return frame.assign(score=scores[name])


@pytest.mark.parametrize(
    "shape",
    [
        "ordinary",
        "float32",
        "saturated",
        "tiny",
        "near one",
        "crowded with outliers",
        "half zeros",
        "logits",
        "amounts with an outlier",
    ],
)
def test_any_shape_of_scores_is_resolved(lazily, shape):
    frame = shaped(shape)
    assert assert_on_grid(read(lazily(frame)), read(frame)) < 1e-3


def test_many_classes_with_weights(lazily):
    frame = tables.multiclass(ROWS, digits=12)
    ours, theirs = (read(x, sample_weight="w", counts="times") for x in (lazily(frame), frame))
    assert_on_grid(ours, theirs)
    assert_exact_at_thresholds(ours.top_tally, theirs.top_tally)
    assert_exact_at_thresholds(ours.squared.class_tally(2), theirs.squared.class_tally(2))
    for mine, full in zip(ours.top_tallies, theirs.top_tallies, strict=True):
        assert_exact_at_thresholds(mine, full)
    for name in ("log_loss", "brier"):
        assert ours.mean_loss(name) == pytest.approx(theirs.mean_loss(name), rel=1e-12)


def test_the_explorers_matrix_is_exact_at_each_of_its_stops(lazily):
    frame = tables.multiclass(ROWS, digits=12, dtype=np.float32)
    theirs = read(frame)
    truth, decided, top, weight = read(lazily(frame)).top_groups()
    for cut in np.unique(top)[::9]:
        matrix = np.zeros((4, 4), int)
        np.add.at(matrix, (truth, decided), weight * (top >= cut))
        np.testing.assert_array_equal(matrix, theirs.confusion(pb.MinScore(float(cut))).counts)


def test_each_slice_states_its_own_bound(lazily):
    frame = tables.binary(ROWS, digits=12)
    ours, theirs = (read(x).slices("shop") for x in (lazily(frame), frame))
    assert len({assert_on_grid(ours[key], theirs[key]) for key in theirs}) > 1


def test_many_rows_with_few_distinct_scores_stay_exact(lazily):
    frame = tables.binary(ROWS, digits=3)
    tables.assert_agree(read(lazily(frame)), read(frame))


def test_the_budget_is_the_border(duck):
    for distinct, exact in ((grid.BUDGET, True), (grid.BUDGET + 1, False)):
        rows = np.arange(ROWS)
        frame = pd.DataFrame({"truth": rows % 2, "score": 0.4 + rows % distinct * 1e-5})
        assert read(duck(frame)).class_tally(1).exact == exact


def test_the_bound_is_reached_by_the_worst_order(duck, monkeypatch):
    monkeypatch.setattr(grid, "TOLERANCE", 1.0)
    steps = np.repeat(np.linspace(0.1, 0.9, 4), ROWS // 4)
    within = np.tile(np.arange(ROWS // 4), 4)
    frame = pd.DataFrame({"truth": within >= ROWS // 8, "score": steps + within * 1e-13})
    ours = read(duck(frame))
    error = read(frame).class_tally(1).roc_auc - ours.class_tally(1).roc_auc
    assert error == pytest.approx(0.125, rel=1e-3)
    assert stated_bounds(ours)[0] == 0.13


def test_only_counts_are_collected(lazily, queries):
    predictions = read(lazily(tables.binary(ROWS, digits=12)))
    predictions.slices("shop")[0].confusion(pb.MinScore(0.8))
    assert max(rows for what, rows in queries if what != "Sampling") <= grid.BUDGET + 1
