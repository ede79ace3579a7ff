"""A verdict that was picked from many allows for the picking."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import prcbook as pb


def equal_models(seed, models=10, items=300, edge=0.0):
    rng = np.random.default_rng(seed)
    truth = rng.random(items) < 0.4
    shared = rng.normal(size=items)
    edges = [0.0] * (models - 1) + [edge]
    scores = [(1.5 + x) * (truth - 0.5) + 0.7 * (shared + rng.normal(size=items)) for x in edges]
    return [pb.evaluate(truth, 1 / (1 + np.exp(-score))) for score in scores]


def test_ten_equal_models_seldom_get_a_verdict():
    alone = together = 0
    for seed in range(100):
        result = pb.compare(equal_models(seed), metrics=["roc_auc", "accuracy"])
        alone += min(result.p_value("roc_auc").values()) < 0.05
        together += result.to_frame()["verdict"].isin(["better", "worse"]).any()
    assert together <= 5 < 15 < alone


def test_a_better_model_is_still_found_among_ten():
    result = pb.compare(equal_models(0, edge=1.0), metrics="roc_auc")
    assert result.summary.startswith("Of 9 models, 1 beat")
    adjusted = result.to_frame()["p_value"].min()
    assert adjusted == pytest.approx(result.p_value("roc_auc")["model 10"] * 9 / 0.6, abs=0)


def patients(seed, weak=(75, 200), items=3000, recall=0.39):
    rng = np.random.default_rng(seed)
    age, truth = rng.integers(18, 91, items), rng.random(items) < 0.1
    found = np.where((age >= weak[0]) & (age <= weak[1]), recall, 0.94)
    flagged = rng.random(items) < np.where(truth, found, 0.02)
    score = (flagged + rng.random(items)) / 2
    return pd.DataFrame({"truth": truth * 1, "score": score, "age": age})


@pytest.mark.parametrize(
    ("weak", "name"), [((75, 200), "75 and up"), ((0, 30), "up to 30"), ((40, 55), "40 to 55")]
)
def test_the_summary_finds_a_weak_range_of_whole_numbers(weak, name):
    table = patients(0, weak, items=12_000)
    slices = pb.read(table).by("age", metrics="recall")
    ill = table[table.truth == 1]
    inside = ill.age.between(*weak)
    there, rest = ((ill.score[rows] >= 0.5).mean() for rows in (inside, ~inside))
    assert slices.summary == (
        f"The weakest range of age is “{name}”: recall is {there:.1%} there, against {rest:.1%} "
        "for the rest. That gap is more than noise."
    )
    assert len(slices) == 73
    assert name in slices._repr_html_()


@pytest.mark.parametrize("weighted", [False, True])
def test_an_engine_finds_the_same_range(weighted):
    table = patients(1).assign(w=lambda t: 1.0 + t.index % 3)
    options = {"sample_weight": "w"} if weighted else {}
    ours, theirs = (pb.read(x, **options).by("age") for x in (duckdb.from_df(table), table))
    assert ours.summary == theirs.summary
    assert "and up" in ours._repr_html_()


def test_a_figure_of_scores_finds_a_range_too():
    summary = pb.read(patients(0)).by("age", metrics="roc_auc").summary
    assert "and up" in summary
    assert "more than noise" in summary


def test_ranges_seldom_raise_a_false_alarm():
    summaries = [pb.read(patients(seed, recall=0.94)).by("age").summary for seed in range(40)]
    assert sum("more than noise" in summary for summary in summaries) <= 2


def test_a_slice_too_small_to_judge_is_never_named():
    truth, pred = [1, 0] * 30, [0, 1] * 5 + [1, 0] * 25
    ev = pb.evaluate(truth, y_pred=pred)
    assert ev.by(np.repeat(list("abcdef"), 10)).summary.startswith("No slice has enough items")
    summary = ev.by(["small"] * 10 + ["large"] * 50).summary
    assert summary.startswith("The only slice with enough items to judge is “large”")
