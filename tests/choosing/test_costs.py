import math
from dataclasses import replace

import pandas as pd
import pytest

import prcbook as pb

MATRIX = [[0, 1, 2], [30, 0, 4], [5, 6, -1]]


def test_every_outcome_has_its_price(toy):
    point = toy.at(pb.Band(0.2, 0.4, include_lower=True))
    costs = pb.Costs(tp=-1, fp=10, fn=100, tn=1000, review=0.5)
    assert costs.total(point) == -2 + 10 + 100 + 3000 + 0.5


def test_the_total_stands_beside_the_default_and_doing_nothing(toy):
    point = toy.choose_band(costs=pb.Costs(fp=5, fn=50, review=1))
    assert point.cost == 5
    assert (
        "It costs 5 in all, against 100 for the default decisions, 200 for doing nothing (no item "
        "is flagged) and 8 for reviewing every item." in point.explanation
    )


def test_prices_follow_the_positive_class(toy):
    costs = pb.Costs(fp=1, fn=10)
    assert (costs.total(toy), costs.total(toy.one_vs_rest(0))) == (20, 2)
    assert pb.Costs(matrix=[[0, 1], [10, 0]]).total(toy.one_vs_rest(0)) == 20


def test_a_matrix_for_two_classes_chooses_as_its_outcomes_do(large):
    for ev, matrix in ((large, [[0, 1], [9, 0]]), (large.one_vs_rest(0), [[0, 9], [1, 0]])):
        by_outcome = ev.choose_threshold(costs=pb.Costs(fp=1, fn=9))
        assert ev.choose_threshold(costs=pb.Costs(matrix=matrix)).policy == by_outcome.policy


def test_a_matrix_has_true_classes_in_rows_and_may_name_them():
    ev = pb.evaluate(list("abbc"), y_pred=list("aaac"))
    frame = pd.DataFrame(MATRIX, index=list("abc"), columns=list("abc"))
    shuffled = frame.loc[list("cab"), list("bca")]
    for matrix in (MATRIX, pd.DataFrame(MATRIX), shuffled, shuffled.to_dict("index")):
        costs = pb.Costs(matrix=matrix)
        assert costs.total(ev) == replace(costs, review=1).total(ev) == 2 * 30 - 1


def test_many_classes_take_one_price_for_any_mistake(three):
    assert pb.Costs(fp=10, tp=-1).total(three) == pb.Costs(fp=10, fn=10, tp=-1).total(three) == 14
    point = three.choose_min_score(costs=pb.Costs(fp=10, review=1))
    assert (point.policy, point.cost) == (pb.MinScore(0.7), 4)
    assert "8 for doing nothing (every item goes to review)" in point.explanation
    with pytest.raises(pb.InputError, match="`matrix=`"):
        pb.Costs(fp=5, fn=50).total(three)


def test_free_review_is_pointed_out(toy):
    assert "`review=`" in toy.choose_band(costs=pb.Costs(fp=5, fn=50)).explanation


@pytest.mark.parametrize(
    "costs",
    [
        pb.Costs(fp=0.1 + 0.2, review=2),
        pb.Costs(matrix=MATRIX),
        pb.Costs(matrix={"a": {"a": 0, "b": 1}, "b": {"a": 2, "b": 0}}),
    ],
)
def test_costs_print_as_the_call_that_makes_them(costs):
    assert eval(repr(costs), {"Costs": pb.Costs}) in {costs}


@pytest.mark.parametrize(
    ("prices", "fix"),
    [
        ({}, "Every cost is 0"),
        ({"fp": math.inf}, "finite number"),
        ({"fn": math.nan}, "finite number"),
        ({"review": "1"}, "finite number"),
        ({"fp": 1, "matrix": MATRIX}, "Leave out fp"),
        ({"matrix": [[0, 1, 2], [1, 0, 2]]}, "square"),
        ({"matrix": [[0, 1], [1]]}, "square"),
        ({"matrix": [[0, None], [1, 0]]}, "missing"),
        ({"matrix": {"a": {"a": 0}, "b": {"a": 1, "b": 0}}}, "same classes"),
    ],
)
def test_bad_costs_name_the_fix(prices, fix):
    with pytest.raises(pb.InputError, match=fix):
        pb.Costs(**prices)


def test_costs_that_do_not_fit_the_classes_name_the_fix(toy):
    with pytest.raises(pb.InputError, match="3 rows for the 2 classes"):
        toy.choose_threshold(costs=pb.Costs(matrix=MATRIX))
    with pytest.raises(pb.InputError, match="nothing for 0, 1"):
        pb.Costs(matrix={"a": {"a": 0, "b": 1}, "b": {"a": 2, "b": 0}}).total(toy)
    with pytest.raises(pb.InputError, match="`pos_label=`"):
        pb.Costs(fp=1, fn=2).total(pb.evaluate(["a", "b"], y_pred=["a", "a"]))


@pytest.mark.parametrize("per_class", [False, True])
def test_a_prohibitive_price_does_not_blur_the_small_ones(five, large, per_class):
    def policies(price):
        costs = pb.Costs(fp=price, fn=price, tp=2, tn=2, review=1)
        gated = five.choose_min_score(costs=costs, max_review=0.97, per_class=per_class)
        return gated.policy, large.choose_band(costs=costs, max_review=0.9).policy

    assert policies(1e13) == policies(1e5)


def test_reviewing_everything_can_be_cheapest():
    ev, costs = pb.evaluate([0, 1], [0.9, 0.1]), pb.Costs(fp=9, fn=9, review=1)
    for point in (ev.choose_band(costs=costs), ev.choose_min_score(costs=costs)):
        assert (point.coverage, point.cost, point.met) == (0, 2, None)
        assert point.explanation.startswith("Reviewing every item is cheaper")
