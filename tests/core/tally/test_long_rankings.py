"""Many distinct scores: the memory that they take, and the shortcuts that keep it down."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook._utils import chunking
from prcbook.choosing.band import search
from prcbook.choosing.min_score import knapsack
from prcbook.core.tally import cache

ROWS = 400_000
COSTS = pb.Costs(fp=1, fn=5, review=0.3)
WORK = {
    "figures": lambda ev: ev.to_dict(),
    "metrics": lambda ev: ev.metrics().to_frame().to_dict(),
    "per class": lambda ev: ev.per_class().to_frame().to_dict(),
    "micro": lambda ev: ev.metric("roc_auc_micro"),
    "calibration": lambda ev: ev.calibration(strategy="quantile").to_frame().to_dict(),
    "reading off": lambda ev: dict(ev.coverage_curve().at(precision=0.9)),
    "mistakes": lambda ev: ev.mistakes().to_frame().to_dict(),
    "guarantee": lambda ev: ev.choose_threshold(precision=0.8, confidence_level=0.9).explanation,
    "best MCC": lambda ev: ev.choose_threshold(maximize="mcc").explanation,
    "band": lambda ev: ev.choose_band(precision=0.9, npv=0.98).explanation,
    "band for MCC": lambda ev: ev.choose_band(maximize="mcc", max_review=0.1).explanation,
    "costs": lambda ev: ev.choose_min_score(costs=COSTS).explanation,
    "every class": lambda ev: ev.choose_min_score(precision=0.8, every_class=True).explanation,
    "knapsack": lambda ev: ev.choose_min_score(max_review=0.1, per_class=True).explanation,
}


@pytest.fixture(scope="module")
def columns():
    random = np.random.default_rng(0)
    truth = (random.random(ROWS) < 0.3).astype(int)
    return truth, 1 / (1 + np.exp(2 - 1.5 * (random.normal(size=ROWS) + 1.5 * truth)))


@pytest.fixture
def scaled_down(monkeypatch):
    """The fixed allowances, made as small beside these rows as they are beside ten million."""
    monkeypatch.setattr(chunking, "BLOCK", 2048)
    monkeypatch.setattr(cache, "ROOM", 2**20)
    monkeypatch.setattr(search, "STRETCHES", 200)
    monkeypatch.setattr(search, "THINNED", 2000)
    monkeypatch.setattr("prcbook.choosing.band.pairs.GRID", 200)
    monkeypatch.setattr("prcbook.uncertainty.intervals._MOST_RESAMPLED_SCORES", 20_000)
    monkeypatch.setattr(knapsack, "NARROW_FROM", 8000)
    monkeypatch.setattr(knapsack, "WORK", 40_000)


@pytest.mark.usefixtures("scaled_down")
@pytest.mark.parametrize("name", [name for name in WORK if name not in ("micro", "reading off")])
def test_binary_scores_take_at_most_64_bytes_a_row(columns, name):
    WORK[name](pb.evaluate(*columns))  # Imports and tables of constants do not count.
    tracemalloc.start()
    try:
        WORK[name](pb.evaluate(*columns))
        assert tracemalloc.get_traced_memory()[1] <= 64 * ROWS
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", WORK)
def test_narrow_counts_and_an_emptied_cache_change_nothing(monkeypatch, columns, name):
    # Given counts are tallied in 64 bits, and by the other sort.
    wide = WORK[name](pb.evaluate(*columns, counts=np.ones(ROWS, int)))
    if name == "mistakes":
        del wide["counts"]
    monkeypatch.setattr(cache, "ROOM", 0)
    np.testing.assert_equal(WORK[name](pb.evaluate(*columns)), wide)


def test_a_curve_hands_out_counts_that_can_be_multiplied(columns):
    last = pb.evaluate(*columns).pr_curve().to_frame().tail(1)
    positives = int(columns[0].sum())
    assert (last["tp"] * last["fp"]).item() == positives * (ROWS - positives)


def test_the_worst_mistakes_lead_the_whole_listing(columns):
    ev = pb.evaluate(columns[0], columns[1].round(2))
    assert ev.mistakes(50).to_frame().index.tolist() == [str(row) for row in ev.rows().index[:50]]


def test_a_row_without_weight_is_no_mistake():
    ev = pb.evaluate([0, 0, 1], [0.9, 0.8, 0.7], sample_weight=[0, 1, 1])
    assert ev.mistakes().to_frame().index.tolist() == ["1"]


def test_a_slice_of_a_slice_lists_its_own_rows_of_the_table(columns):
    table = pd.DataFrame({"truth": columns[0][:60], "score": columns[1][:60]})
    table = table.assign(half=np.arange(60) % 2, third=np.arange(60) % 3)
    table.loc[4, "score"] = np.nan
    inner = (
        pb.read(table, truth="truth", score="score", drop_missing=True).by("half")[0].by("third")
    )
    assert sorted(inner[1].rows().index) == list(range(10, 60, 6))
    assert inner.summary.endswith(".")


def test_an_evaluation_with_tallies_can_be_pickled(columns):
    ev = pb.evaluate(columns[0][:100], columns[1][:100])
    area = ev.coverage_curve().area
    assert pickle.loads(pickle.dumps(ev)).coverage_curve().area == area
