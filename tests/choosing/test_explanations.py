"""What the choosers say, with figures counted by hand or by choosing again."""

import re

import numpy as np
import pytest

import prcbook as pb
from prcbook.choosing.band import pairs
from prcbook.choosing.min_score import knapsack, search
from tests.support import HOSTILE_NAMES


def refusal(chooser, **request):
    with pytest.warns(pb.TargetWarning):
        return chooser(**request).explanation


def test_each_target_is_given_at_its_best_under_the_other(toy):
    assert refusal(toy.choose_threshold, precision=0.9, recall=0.9) == (
        "No threshold has precision of at least 90% and recall of at least 90%. "
        "With recall of at least 90%, the best precision is 57.1% (4/7), at 0.10. "
        "With precision of at least 90%, the best recall is 50% (2/4), at 0.70."
    )


def test_a_band_over_budget(toy):
    said = refusal(toy.choose_band, precision=1, npv=1, max_review=2)
    assert "and at most 2 items in review, the best precision is 60% (3/5)" in said
    assert "The targets need 5 items in review (62.5%)." in said
    assert "The class that limits it is “0”" in said


def test_a_minimum_score_over_budget(three):
    assert refusal(three.choose_min_score, precision=0.95, max_review=2) == (
        "No minimum score has precision of at least 95% and at most 2 items in review. "
        "Within that budget, the best precision is 83.3% (5/6), at 0.55. "
        "Precision of 95% needs 4 items in review (50%). "
        "The class that limits it is “2”, with precision 50% (1/2) there."
    )


@pytest.mark.parametrize("scope", [{}, {"per_class": True}, {"every_class": True}])
def test_the_alternatives_offered_are_just_reachable(five, scope):
    said = refusal(five.choose_min_score, precision=0.99, max_review=100, **scope)
    best = float(re.search(r"best precision\D+([\d.]+)%", said)[1]) / 100
    needed = int(re.search(r"needs ([\d,]+) items", said)[1].replace(",", ""))
    assert five.choose_min_score(precision=best - 0.0006, max_review=100, **scope).met
    assert five.choose_min_score(precision=0.99, max_review=needed, **scope).met
    refusal(five.choose_min_score, precision=best + 0.0006, max_review=100, **scope)
    refusal(five.choose_min_score, precision=0.99, max_review=needed - 1, **scope)
    assert "The class that limits it is" in said


def test_a_precision_that_no_budget_buys():
    ev = pb.evaluate(list("baab"), y_pred=list("aaab"), top_score=[0.9, 0.8, 0.7, 0.6])
    said = refusal(ev.choose_min_score, precision=0.9, max_review=1)
    assert "the best precision is 75% (3/4), at 0.60. No larger budget would be enough." in said


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_class_names_stay_as_they_are(name):
    ev = pb.evaluate(["a", "a"], y_pred=["a", name], top_score=[0.9, 0.8], labels=["a", name])
    with pytest.warns(pb.TargetWarning):
        point = ev.choose_min_score(precision=1, per_class=True)
    assert f"“{name}” is never" in point.explanation


def test_a_band_on_a_grid_states_its_spacing_and_comes_close(monkeypatch, columns):
    ev = pb.evaluate(columns[0][:600], columns[1][:600])
    best = ev.choose_band(maximize="mcc", max_review=0.2)
    monkeypatch.setattr(pairs, "GRID", 61)
    rough = ev.choose_band(maximize="mcc", max_review=0.2)
    assert "no fast exact search" not in best.explanation
    assert "any other is within 10 items of one that was" in rough.explanation
    assert rough.met
    assert 0 <= best.metric("mcc") - rough.metric("mcc") < 0.01


def test_a_band_among_thinned_cuts_states_its_spacing_and_comes_close(monkeypatch, columns):
    ev = pb.evaluate(columns[0][:600], columns[1][:600])
    best = ev.choose_band(maximize="mcc", max_review=0.2)
    monkeypatch.setattr("prcbook.choosing.band.search.THINNED", 61)
    rough = ev.choose_band(maximize="mcc", max_review=0.2)
    assert "any other is within 10 items of one that was" in rough.explanation
    assert rough.met
    assert 0 <= best.metric("mcc") - rough.metric("mcc") < 0.01


def test_a_minimum_score_on_a_grid_states_its_spacing(monkeypatch, five):
    best = five.choose_min_score(maximize="f1_macro", max_review=1000)
    monkeypatch.setattr(search, "CELLS", 5 * 101)
    rough = five.choose_min_score(maximize="f1_macro", max_review=1000)
    assert "within 10 items" in rough.explanation
    assert 0 <= best.metric("f1_macro") - rough.metric("f1_macro") < 0.002


def cheapest_by_dynamic_programming(options, need):
    totals = np.r_[0, np.full(need, np.inf)]
    for one in options:
        reach = np.maximum(np.arange(need + 1) - one.load[:, None].astype(int), 0)
        totals = (totals[reach] + one.cost[:, None]).min(axis=0)
    return totals[need]


@pytest.mark.parametrize("work", [knapsack.WORK, 1])
@pytest.mark.parametrize("seed", range(6))
def test_the_knapsack_is_exact_or_within_its_gap(monkeypatch, work, seed):
    rng = np.random.default_rng(seed)
    loads = [np.r_[0.0, np.cumsum(rng.integers(1, 4, 120))] for _ in range(6)]
    # Concave costs leave the widest gap between the floor and the answer.
    options = [
        knapsack.Options(load, 30 * load**0.7 + rng.normal(size=len(load)), 0 * load)
        for load in loads
    ]
    monkeypatch.setattr(knapsack, "WORK", work)
    found = knapsack.cheapest(options, 600)
    best = cheapest_by_dynamic_programming(options, 600)
    assert sum(one.load[pick] for one, pick in zip(options, found.picks, strict=True)) >= 600
    assert found.cost - found.gap - 1e-9 <= best <= found.cost + 1e-9
    assert (found.gap > 0) == (work == 1)
