"""Costs that differ by item."""

import json
from functools import partial
from itertools import product
from math import inf
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prcbook as pb
from prcbook.choosing.band import search
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import spread
from tests.choosing import brute
from tests.choosing.brute import BUDGETS, LEVELS, PRICES, exact, maybe, samples
from tests.choosing.test_exact import binary, gated

COSTS = pb.Costs(fp=5, fn="amount")
OUTCOMES = {(1, 1): "tp", (0, 1): "fp", (1, 0): "fn", (0, 0): "tn"}


def prices(sample, names):
    own = st.lists(PRICES, min_size=len(sample.rows), max_size=len(sample.rows))
    return st.fixed_dictionaries({"fp": own} | dict.fromkeys(names, st.one_of(own, PRICES)))


def total(sample, given_prices, outcome_of):
    def price(k, row):
        own = given_prices[outcome_of(row)]
        return exact(own[k] if isinstance(own, list) else own) * exact(row[3])

    return sum(price(k, row) for k, row in enumerate(sample.rows))


def in_band(upper, lower, row):
    return "review" if lower < row[2] < upper else OUTCOMES[row[0], int(row[2] >= upper)]


@settings(max_examples=200)
@given(st.data(), samples(), maybe(LEVELS), maybe(BUDGETS), st.booleans(), st.booleans())
def test_thresholds_and_bands_against_brute_force(data, sample, recall, budget, is_band, narrows):
    own = data.draw(prices(sample, ["fn", "tp", "tn", "review"]))
    predictions, costs = binary(sample), pb.Costs(**own)
    if is_band:
        with patch.multiple(search, NARROW_FROM=0 if narrows else inf, STRETCHES=3):
            policy = choose_band(predictions, costs=costs, recall=recall, max_review=budget).policy
        ends = product([inf, *sample.scores], [*sample.scores, -inf])
        rules = [(upper, lower) for upper, lower in ends if lower < upper]
        rule = policy.rule.get("upper"), policy.rule.get("lower")
    else:
        policy = choose_threshold(predictions, costs=costs, recall=recall).policy
        rules = [(cut, inf) for cut in [inf, *sample.scores]]
        rule = policy.rule.get("threshold"), inf
    totals = {
        one: total(sample, own, partial(in_band, *one))
        for one in rules
        if (found := brute.outcome(sample, *one)).meets({"recall": recall})
        and sample.within_budget(found.queue, budget)
    }
    assert totals.get(rule) == min(totals.values(), default=None)
    if totals:
        assert costs.total(Decisions(predictions, policy)) == pytest.approx(float(totals[rule]))


@given(st.data(), samples(classes=3, most=8), st.booleans())
def test_minimum_scores_against_brute_force(data, sample, per_class):
    own = data.draw(prices(sample, ["tp", "review"]))

    def cost(cuts):
        def outcome(row):
            return "review" if row[2] < cuts[row[1]] else "tp" if row[0] == row[1] else "fp"

        return total(sample, own, outcome)

    options = [inf, *sample.scores]
    policies = product(options, repeat=3) if per_class else [[cut] * 3 for cut in options]
    policy = choose_min_score(gated(sample), costs=pb.Costs(**own), per_class=per_class).policy
    cuts = [inf if x is None else x for x in spread(policy.min_score, range(3))]
    assert cost(cuts) == min(map(cost, policies))


@pytest.fixture(scope="module")
def table():
    return pb.datasets.payments(3000).rename(columns={"score_fraud": "score"})


@pytest.fixture(scope="module")
def ev(table):
    return pb.read(table, pos_label="fraud")


def by_hand(table, threshold):
    fraud, flagged = table.truth == "fraud", table.score >= threshold
    caught, missed = (table.amount[fraud & side].sum() for side in (flagged, ~flagged))
    return {"cost": missed + 5 * (flagged & ~fraud).sum(), "caught": caught, "missed": missed}


@pytest.mark.parametrize("as_array", [False, True])
def test_the_money_of_the_whole_and_of_each_slice(table, as_array):
    gaps = table.assign(score=table.score.mask(table.index % 7 == 0))
    ev = pb.read(gaps, pos_label="fraud", drop_missing=True)
    point = ev.choose_threshold(costs=pb.Costs(fp=5, fn=table.amount if as_array else "amount"))
    kept, cut = gaps.dropna(), point.policy.threshold
    expected = by_hand(kept, cut)
    assert {"cost": point.cost, **point.money} == pytest.approx(expected | {"in_review": 0})
    assert f"catches {expected['caught']:,.2f} " in point.explanation
    slices = point.by("channel")
    for channel, rows in kept.groupby("channel"):
        found = slices.to_frame().loc[channel, list(expected)].to_dict()
        assert found == pytest.approx(by_hand(rows, cut))
        assert f"{found['caught']:,.2f}" in repr(slices)
        inner = slices[channel].by("region")
        for region, few in rows.groupby("region"):
            assert inner[region].cost == pytest.approx(by_hand(few, cut)["cost"])


def test_the_first_class_may_be_the_positive_one():
    ev = pb.evaluate(["a", "b", "a", "a"], [0.9, 0.6, 0.5, 0.1], pos_label="a", labels=["a", "b"])
    point = ev.at(pb.Band(0.3, 0.8), costs=pb.Costs(fn=[1, 20, 300, 4000], review=[0, 2, 3, 0]))
    assert (point.cost, point.money) == (4005, {"caught": 1, "missed": 4000, "in_review": 300})


@pytest.mark.parametrize(
    ("sep", "cells"),
    [
        (",", ["1234.50", "3.00", "20.00"]),
        (",", ['"$1,234.50"', "$3.00", "$20.00"]),
        (";", ["1.234,50 €", "3,00 €", "20,00 €"]),
        (";", ["1\u00a0234,5", "3", "20"]),
    ],
)
def test_amounts_as_people_save_them(tmp_path, sep, cells):
    rows = [("truth", "score", "Amount"), *zip("101", ("0.9", "0.6", "0.3"), cells, strict=True)]
    (path := tmp_path / "p.csv").write_text("\n".join(map(sep.join, rows)), encoding="utf-8")
    assert COSTS.money(pb.read(path)) == {"caught": 1234.5, "missed": 20, "in_review": 0}


@pytest.mark.parametrize(
    ("amounts", "price", "message"),
    [
        ([1, None, 3], "amount", r"'amount' is missing or not a number at row 1.*Fill in a number"),
        (["1", "ask", "3"], "amount", "missing or not a number at row 1"),
        ([1, 2, inf], "amount", "infinite at row 2"),
        (["1,234", "2", "3"], "amount", "`decimal=`"),
        ([1, 2, 3], "amont", "There is no column 'amont'"),
        ([1, 2, 3], [1, 2], "2 prices for 3 rows"),
        ([1, 2, 3], [1, np.nan, 2], "`fn=` is missing"),
    ],
)
def test_bad_prices_name_the_fix(amounts, price, message):
    ev = pb.read(pd.DataFrame({"truth": [1, 0, 1], "score": [0.9, 0.6, 0.3], "amount": amounts}))
    for use in (ev.choose_threshold, partial(ev.at, pb.Threshold(0.5))):
        with pytest.raises(pb.InputError, match=message):
            use(costs=pb.Costs(fn=price))


def test_an_engine_says_that_it_cannot(table):
    on_engine = pb.read(pl.from_pandas(table).lazy(), pos_label="fraud")
    with pytest.raises(pb.InputError, match="so it cannot price by item"):
        on_engine.choose_threshold(costs=COSTS)


@pytest.mark.parametrize("as_array", [False, True])
def test_a_report_and_its_notebook_have_the_money(ev, table, tmp_path, as_array):
    later = pb.datasets.payments(1000, seed=1)
    first, second = (pb.Costs(fp=5, fn=x.amount) if as_array else COSTS for x in (table, later))
    chosen = ev.choose_threshold(costs=first, max_flagged=0.05)
    point = pb.read(later).at(chosen.policy, costs=second)
    paths = [tmp_path / f"report.{kind}" for kind in ("ipynb", "json")]
    pb.report(point, paths, chosen=chosen)
    notebook, stored = (json.loads(path.read_text()) for path in paths)
    assert (stored["cost"], stored["money"]) == (point.cost, point.money)
    assert f"misses {point.money['missed']:,.2f}" in json.dumps(notebook)
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and not cell["outputs"]:
            exec("".join(cell["source"]), names)
    assert (names["chosen"].money, names["point"].money) == (chosen.money, point.money)


def test_an_array_is_not_carried_to_other_rows(ev, table, tmp_path):
    chosen = ev.choose_threshold(costs=pb.Costs(fp=5, fn=table.amount))
    with pytest.raises(pb.InputError, match="fits its own rows only"):
        pb.report(pb.read(pb.datasets.payments(3000, seed=1)), tmp_path / "r.json", chosen=chosen)
