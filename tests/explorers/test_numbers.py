"""In an exported page with no network, the numbers on screen equal Python's."""

import math
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook.engines import grid
from tests.explorers import cases
from tests.explorers.cases import binary, multiclass, multilabel, weights
from tests.support import need

PLACES = np.r_[-0.05, np.random.default_rng(0).random(10), 1.05].tolist()
COSTS = pb.Costs(fp=5, fn=12.5, review=1)
ROI = pb.Metric("roi", lambda c: 40 * c.tp - 5 * c.fp)


@pytest.fixture
def on_engine(monkeypatch):
    """Reads through DuckDB, with a budget so small that the tallies are coarse."""
    need(find_spec("duckdb"), "DuckDB is not installed")
    import duckdb

    monkeypatch.setattr(grid, "BUDGET", 3000)
    monkeypatch.setattr(grid, "CELLS", 500)

    def read(truth, scores):
        columns = (
            pd.DataFrame(scores).add_prefix("score_")
            if scores.ndim == 2
            else pd.DataFrame({"score": scores})
        )
        return pb.read(duckdb.from_df(columns.assign(truth=truth)))

    return read


BINARY = {
    "eight items": lambda: pb.read(pb.datasets.toy_binary()),
    "thinned": lambda: binary(50_000),
    "float32 ties": lambda: binary(3000, lambda s: s.round(2).astype(np.float32)),
    "float16": lambda: binary(3000, lambda s: s.astype(np.float16)),
    "logits": lambda: binary(3000, lambda s: 30 * np.log(s / (1 - s))),
    "weights": lambda: binary(3000, sample_weight=weights(3000)),
    "counts": lambda: binary(300, counts=np.arange(300) * 1000),
    "first class positive": lambda: binary(300, lambda s: 1 - s, pos_label=0),
    "one class": lambda: pb.evaluate([0, 0, 0], [0.2, 0.6, 0.9]),
    "one score": lambda: pb.evaluate([0, 1, 0], [7.0, 7.0, 7.0]),
}


@pytest.mark.parametrize("case", BINARY)
def test_a_threshold_and_a_band_at_many_places(explore, case):
    ev = BINARY[case]()
    screen = explore(ev, costs=COSTS, metrics=[ROI, "mcc", "kappa"])
    seen = {screen.check(ev, COSTS, [ROI]) for _ in screen.drag(PLACES)}
    screen.press("Band")
    for end in ("lower", "upper"):
        seen |= {screen.check(ev, COSTS, [ROI]) for _ in screen.drag(PLACES[:7], end)}
    assert len(seen) >= 12
    assert {type(policy) for policy in seen} == {pb.Threshold, pb.Band}


@pytest.mark.parametrize(
    "policy",
    [
        pb.Threshold(0.8000001234567),
        pb.Threshold(-3.0),
        pb.Threshold(math.inf),
        pb.Band(0.25, 0.75, include_lower=True),
        pb.Band(0.123456789, 0.123456789, include_lower=True),
        pb.Band(-math.inf, 0.654321987),
        pb.Abstain(),
    ],
    ids=repr,
)
def test_a_policy_from_python_is_never_moved(explore, policy):
    ev = binary(20_000, lambda scores: np.r_[scores[:-50], [0.25] * 25, [0.123456789] * 25])
    screen = explore(ev.at(policy))
    assert screen.check(ev) == policy
    screen.handle().press("ArrowLeft" if policy != pb.Threshold(-3.0) else "ArrowRight")
    screen.handle().press("ArrowRight")
    assert screen.check(ev) != policy or isinstance(policy, pb.Band)
    if screen.policy != policy:
        screen.press("Reset")
    assert screen.check(ev) == policy


MULTICLASS = {
    "eight items": lambda: pb.read(pb.datasets.toy_multiclass()),
    "twelve classes": lambda: multiclass(8000, 12),
    "weights": lambda: multiclass(3000, 4, sample_weight=weights(3000)),
    "a class with no items": lambda: pb.evaluate(
        [0, 1, 1], np.eye(3) * 0.7 + 0.1, labels=[0, 1, 2]
    ),
    "two classes": lambda: binary(300),
    "top score only": lambda: pb.evaluate(
        list("abca"), y_pred=list("abbc"), top_score=[9, 5, 2, 7]
    ),
}


@pytest.mark.parametrize("case", MULTICLASS)
def test_one_minimum_and_one_for_each_class(explore, case):
    ev, costs = MULTICLASS[case](), pb.Costs(fp=3, fn=3, review=1)
    screen = explore(
        ev.at(pb.MinScore(0.6)) if ev.task == "binary" else ev, costs=costs, metrics=ROI
    )
    screen.check(ev, costs, [ROI])
    for place in PLACES[:7]:
        screen.drag_to(place)
        screen.settle()
        assert isinstance(screen.check(ev, costs, [ROI]).min_score, float)
    screen.press("One for each class")
    for index, place in enumerate([0.99, 0.6]):
        screen.click_in(f"[data-class='{index}'] .pbx-track", place, 0.5)
    screen.settle()
    cuts = list(screen.check(ev, costs, [ROI]).min_score.values())
    assert cuts[0] is None
    assert cuts[1] is not None


def test_tables_out_of_sight_catch_up_after_a_drag(explore):
    ev = multiclass(8000, 12)
    screen = explore(ev, browser={"viewport": {"width": 1100, "height": 500}})
    for places in (PLACES[1:6], PLACES[6:11]):
        list(screen.drag(places))
        screen.settle()
        assert screen.check(ev).min_score == pytest.approx(max(places[-1], 0.1), abs=0.1)


def test_a_hundred_classes(explore):
    ev = multiclass(20_000, 100)
    cuts = {k: None if k == 3 else 0.1 + k / 173 for k in range(100)}
    point = ev.at(pb.MinScore(cuts))
    screen = explore(point)
    assert screen.check(ev) == point.policy
    counts = point.confusion().counts
    screen.click_in(".pbx-map", 7.5 / 101, 7.5 / 100)
    assert screen.find(".pbx-heatmap p").inner_text() == f"Truly “7”, predicted “7”: {counts[7, 7]}"
    mistakes = np.sort(counts[~np.eye(100, dtype=bool)])[::-1]
    assert screen.find(".pbx-mistake b").all_inner_texts() == [str(n) for n in mistakes[:8]]


def test_picking_a_class_opens_it_against_the_rest(explore):
    ev = pb.read(pb.datasets.catalogue(1500))
    screen = explore(ev.at(pb.MinScore(0.5)))
    screen.press("jeans")
    for _ in screen.drag(PLACES[:5]):
        assert screen.check(ev).pos_label == "jeans"
    screen.press("← All classes")
    assert screen.check(ev) == pb.MinScore(0.5)


@pytest.mark.parametrize(
    "policy",
    [
        pb.Threshold(0.5),
        pb.Threshold({"sky": 0.31234567, "cat": None, "yeti": 0.95}),
        pb.Band({"sky": 0.2, "cat": 0.1234567, "yeti": 0.3}, 0.95, include_lower=True),
    ],
    ids=repr,
)
def test_each_label_has_its_own_cut(explore, policy):
    ev = multilabel()
    screen = explore(ev.at(policy), costs=COSTS, metrics=ROI)
    assert screen.check(ev, COSTS, [ROI], label=0) == policy
    for index, kind in enumerate(["Threshold", "Band", "Band"]):
        screen.press(ev.labels[index])
        screen.press(kind)
        for place in PLACES[1:4]:
            screen.drag_to(place, "lower" if index == 1 else "upper")
            screen.settle()
            moved = screen.check(ev, COSTS, [ROI], label=index)
    assert len(set(moved.upper.values())) > 1


def test_counts_from_an_engine_are_exact_between_its_thresholds_too(explore, on_engine):
    truth, scores = cases.binary_columns(30_000)
    ev, in_memory = on_engine(truth, scores), pb.evaluate(truth, scores)
    assert not ev._predictions.class_tally(1).exact
    policy = pb.Band(0.2000001, 0.7000001, include_lower=True)
    screen = explore(ev.at(policy))
    assert screen.check(in_memory) == policy
    for end in ("upper", "lower"):
        for _ in screen.drag([0.9, 0.1, 0.5], end):
            screen.check(in_memory)
    screen.aim("precision at least 90% and npv at least 99%")
    assert in_memory.at(screen.check(in_memory)).metric("npv") >= 0.99
    assert screen.find("button.pbx-cell").count() == 0


def test_many_classes_from_an_engine(explore, on_engine):
    truth, scores = cases.class_columns(30_000, 4)
    ev, in_memory = on_engine(truth, scores), pb.evaluate(truth, scores)
    screen = explore(ev.at(pb.MinScore(0.612345)))
    assert screen.check(in_memory) == pb.MinScore(0.612345)
    for place in (0, 0.45, 0.8):
        screen.drag_to(place)
        screen.settle()
        screen.check(in_memory)
    screen.press("2")
    screen.drag_to(0.3)
    screen.check(in_memory)


def test_a_metric_that_cannot_be_traced_is_tabulated_and_never_guessed(explore):
    ev, root = binary(400), pb.Metric("root", lambda c: math.sqrt(c.tp) - c.unclassified)
    screen = explore(ev, metrics=root)
    for _ in screen.drag(PLACES[:5]):
        screen.check(ev, metrics=[root])
    screen.press("Band")
    assert screen.read()["cards"]["own:root"] == ["…", "needs Python"]


def test_a_prevalence_moves_precision_and_leaves_the_roc_curve(explore):
    ev = binary(2000)
    screen = explore(ev.at(pb.Band(0.2, 0.6)), costs=COSTS)

    def curves():
        names = ("ROC", "Precision and recall")
        return [screen.find(f"[data-chart='{n}'] .pbx-line").get_attribute("d") for n in names]

    before = curves()
    screen.root.get_by_label("Prevalence in percent").fill("1.5")
    screen.check(ev.reweight({1: 0.015}), COSTS)
    assert [old == new for old, new in zip(before, curves(), strict=True)] == [True, False]
    screen.root.get_by_role("slider", name="Prevalence").press("ArrowRight")
    screen.check(ev.reweight({1: 0.02}), COSTS)
    screen.find(".pbx-prevalence .pbx-chip").click()
    screen.check(ev, COSTS)


def test_costs_are_typed_or_come_as_a_matrix(explore):
    ev = binary(300)
    screen = explore(ev)
    assert "cost" not in screen.read()["cards"]
    assert screen.aim("lowest cost") == "Enter some costs first."
    screen.price(fp=0.25, fn=1000)
    assert "cost" in screen.read()["cards"]
    screen.check(ev, pb.Costs(fp=0.25, fn=1000))

    ev, costs = multiclass(300, 3), pb.Costs(matrix=[[0, 1, 9], [2, -1, 3], [7, 4, 0]], review=1.5)
    screen = explore(ev, costs=costs)
    screen.aim("lowest cost")
    assert costs.total(ev.at(screen.check(ev, costs))) == ev.choose_min_score(costs=costs).cost


TARGETS = {
    "Threshold": {
        "precision at least 95%": {"precision": 0.95},
        "recall at least 90%": {"recall": 0.9},
        "recall at least 100%": {"recall": 1.0},
        "fpr at most 2%": {"fpr": 0.02},
        "specificity at least 95%": {"specificity": 0.95},
        "precision 70% and recall 70%": {"precision": 0.7, "recall": 0.7},
        "flagged at most 40": {"max_flagged": 40},
        "best F1": {"maximize": "f1"},
        "best mcc": {"maximize": "mcc"},
        "best roi": {"maximize": ROI},
        "lowest cost": {"costs": COSTS},
    },
    "Band": {
        "precision at least 95% and NPV at least 99%": {"precision": 0.95, "npv": 0.99},
        "precision at least 60% and NPV at least 80%": {"precision": 0.6, "npv": 0.8},
        "precision 90% and recall 95%": {"precision": 0.9, "recall": 0.95},
        "review at most 10%": {"max_review": 0.1},
        "review at most 25 items": {"max_review": 25},
        "review at most 25 and alerts at most 5%": {"max_review": 25, "max_flagged": 0.05},
        "lowest cost": {"costs": COSTS},
    },
    "One minimum": {
        "precision at least 90%": {"precision": 0.9},
        "review at most 10%": {"max_review": 0.1},
        "lowest cost": {"costs": pb.Costs(fp=3, review=1)},
    },
    "One for each class": {
        "precision at least 90%": {"precision": 0.9, "per_class": True},
        "lowest cost": {"costs": pb.Costs(fp=3, review=1), "per_class": True},
    },
}


@pytest.mark.parametrize("kind", TARGETS)
def test_a_typed_target_lands_where_the_choosers_do(explore, kind):
    is_binary = kind in ("Threshold", "Band")
    ev = binary(600, lambda scores: scores.round(3)) if is_binary else multiclass(600, 6)
    costs = TARGETS[kind]["lowest cost"]["costs"]
    choose = getattr(ev, f"choose_{kind.lower() if is_binary else 'min_score'}")
    screen = explore(ev, costs=costs, metrics=ROI)
    screen.press(kind)
    for text, keywords in TARGETS[kind].items():
        assert screen.aim(text).startswith("Found on this data")
        with warnings.catch_warnings(action="ignore"):
            expected = choose(**keywords)
        landed = ev.at(screen.check(ev, costs, [ROI]))
        assert (landed._decisions.given == expected._decisions.given).all(), text


def test_a_target_for_all_labels(explore):
    ev = multilabel()
    screen = explore(ev)
    screen.root.get_by_role("textbox", name="Target").fill("precision at least 80%")
    screen.press("All labels")
    assert "left alone: “yeti”" in screen.find(".pbx-target .pbx-status").inner_text()
    with warnings.catch_warnings(action="ignore"):
        chosen = dict(ev.choose_threshold(precision=0.8).policy.threshold)
    assert screen.policy == pb.Threshold({**chosen, "yeti": 0.5})


def test_a_target_out_of_reach_says_how_near_it_gets_and_moves_nothing(explore):
    screen = explore(pb.evaluate([0, 1, 1, 0], [0.9, 0.8, 0.7, 0.1]))
    assert screen.aim("precision at least 90%") == "Out of reach: Precision gets to 66.7% at best."
    assert screen.policy == pb.Threshold(0.5)
    screen.aim("threshold 0.75")
    assert screen.policy == pb.Threshold(0.75)
