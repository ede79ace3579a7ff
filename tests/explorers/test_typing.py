"""Typing a cut, and downloading a policy with its costs."""

import json

import pytest

import prcbook as pb
from tests.explorers.cases import binary, multiclass
from tests.explorers.test_handling import download


def test_a_threshold_and_both_ends_of_a_band(explore):
    ev = binary(300)
    screen = explore(ev)
    assert screen.type("the threshold", "0,35") == ""
    assert screen.check(ev) == pb.Threshold(0.35)
    assert (
        screen.type("the threshold", "35") == "The scores lie between 0.00 and 1.00. Is 0.35 meant?"
    )
    assert "is not a number" in screen.type("the threshold", "high")
    assert screen.type("the threshold", "0.60001") == "Moved to 0.60, the nearest stop."
    screen.press("Band")
    screen.type("the lower end", "0.2")
    assert screen.type("the upper end", "0.1") == "The upper end cannot lie below the lower, 0.20."
    screen.type("the upper end", "0.8")
    assert screen.check(ev) == pb.Band(0.2, 0.8)
    screen.press("Undo")
    assert screen.policy == pb.Band(0.2, 0.6)


def test_a_minimum_for_all_for_one_class_and_for_a_trial(explore):
    ev = multiclass(300, 3)
    screen = explore(ev)
    screen.type("the minimum score", "0.6")
    screen.type("the minimum score of “1”", "0.85")
    screen.type("the minimum score of “2”", "never")
    assert screen.check(ev) == pb.MinScore({0: 0.6, 1: 0.85, 2: None})
    screen.press("1")
    screen.type("the threshold", "0.25")
    assert screen.check(ev.one_vs_rest(1)) == pb.Threshold(0.25)


@pytest.mark.parametrize(
    ("ev", "prices"),
    [
        (binary(300), {"fp": 5, "fn": 50.5}),
        (multiclass(300, 3), {"fp": 7, "review": 1}),
    ],
)
def test_the_download_has_the_costs(explore, ev, prices):
    screen = explore(ev)
    assert download(screen).costs is None
    screen.price(**prices)
    saved = download(screen)
    assert saved.costs.items() >= prices.items()
    assert ev.at(saved).cost == pb.Costs(**prices).total(ev.at(saved)) > 0
    assert ev.explore(saved).costs.fp == prices["fp"]
    again = explore(ev.at(saved))
    again.price(fp=9)
    assert download(again).costs["fp"] == 9


def test_a_matrix_of_costs_follows_the_classes_by_name(explore):
    ev, costs = multiclass(300, 3), pb.Costs(matrix=[[0, 1, 2], [3, 0, 4], [5, 6, 0]], review=1)
    saved = download(explore(ev.at(pb.MinScore(0.6)), costs=costs))
    rows = ev._predictions
    turned = pb.evaluate(rows.truth, rows.scores[:, ::-1], labels=[2, 1, 0])
    assert turned.at(saved).cost == costs.total(ev.at(saved))


def test_costs_in_a_policy_file_are_checked_and_kept(tmp_path):
    stored = {"format": 2, "kind": "threshold", "threshold": 0.5, "inputs": None}
    pb.load_policy(stored | {"costs": {"fp": 5}}).save(tmp_path / "policy.json")
    assert json.loads((tmp_path / "policy.json").read_text())["costs"] == {"fp": 5}
    for costs in ({"fp": "5"}, {"price": 1}, {"matrix": [[1]]}, [5]):
        with pytest.raises(pb.InputError, match="damaged"):
            pb.load_policy(stored | {"costs": costs})
