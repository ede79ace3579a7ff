"""A precision for each class, and pools of classes."""

import json
from itertools import product
from math import inf

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prcbook as pb
from prcbook.choosing.choosers import choose_min_score
from prcbook.core.policy.policies import spread
from tests.choosing.brute import BUDGETS, LEVELS, exact, maybe, samples, weight
from tests.choosing.test_exact import assert_consistent, gated

pytestmark = pytest.mark.filterwarnings("ignore::prcbook.TargetWarning")
TREE = pb.datasets.catalogue_tree()


@pytest.fixture(scope="module")
def shop():
    return pb.read(pb.datasets.catalogue())


def value_of(sample, cuts, pools, levels, min_count, budget, matrix):
    """What a policy is worth, or None if it misses a target."""
    kept = [row for row in sample.live if row[2] >= cuts[row[1]]]
    queue = [row for row in sample.live if row[2] < cuts[row[1]]]
    for name, level in levels.items():
        own = [row for row in kept if pools[row[1]] == name]
        right = weight([row for row in own if row[0] == row[1]])
        if own and (right < exact(level) * weight(own) or sample.items(own) < min_count):
            return None
    if not kept or not sample.within_budget(queue, budget):
        return None
    if matrix is None:
        return weight(kept)
    return -weight(queue) - sum(matrix[row[0]][row[1]] * row[3] for row in kept)


@settings(max_examples=200)
@given(
    samples(classes=3),
    st.sampled_from([None, "aab", "aba", "aaa"]),
    st.lists(LEVELS, min_size=3, max_size=3),
    st.sampled_from(["per_class", "every_class"]),
    st.integers(1, 3),
    maybe(BUDGETS),
    maybe(st.just([[0, 2, 5], [3, 0, 1], [4, 2, -1]])),
)
def test_against_brute_force(sample, pool, levels, scope, min_count, budget, matrix):
    pools = pool or range(3)
    levels = dict(zip(dict.fromkeys(pools), levels, strict=False))
    options = [inf, *sample.scores]
    if scope == "per_class":
        picks = (dict(zip(levels, x, strict=True)) for x in product(options, repeat=len(levels)))
        policies = [[pick[name] for name in pools] for pick in picks]
    else:
        policies = [[cut] * 3 for cut in options]
    rest = pools, levels, min_count, budget, matrix
    values = [x for cuts in policies if (x := value_of(sample, cuts, *rest)) is not None]
    predictions = gated(sample)
    chosen = choose_min_score(
        predictions,
        precision=levels,
        pool=pool and dict(enumerate(pool)),
        min_count=min_count,
        max_review=budget,
        costs=matrix and pb.Costs(matrix=matrix, review=1),
        **{scope: True},
    )
    assert chosen.reached == bool(values)
    assert_consistent(predictions, chosen)
    if values:
        cuts = [inf if x is None else x for x in spread(chosen.policy.min_score, range(3))]
        assert cuts in policies
        assert value_of(sample, cuts, *rest) == max(values)


def test_each_class_is_judged_by_its_own_level(shop):
    point = shop.choose_min_score(precision={"knives": 0.99, "*": 0.9}, per_class=True)
    strict, lenient = (shop.choose_min_score(precision=x, per_class=True) for x in (0.99, 0.9))
    expected = {**lenient.policy.min_score, "knives": strict.policy.min_score["knives"]}
    assert (dict(point.policy.min_score), point.met) == (expected, True)
    assert "at least 99% for “knives” and 90% for each of the others" in point.explanation
    judged = shop.at(lenient.policy.bound_to(shop._predictions, point.policy.target))
    assert judged.met is False
    assert "“knives”" in judged.explanation


def test_a_guaranteed_pool_is_one_class_that_shares_the_risk(shop):
    point = shop.choose_min_score(precision=0.95, per_class=True, pool=TREE, confidence_level=0.9)
    rows = shop._predictions
    parents = np.array([TREE[label] for label in shop.labels])[rows.decided]
    right = rows.decided == rows.truth
    for label, cut in point.policy.min_score.items():
        own = parents == TREE[label]
        alone = pb.evaluate(right[own], rows.top_score[own])
        found = alone.choose_threshold(precision=0.95, confidence_level=1 - 0.1 / 6).policy
        assert alone.at(pb.Threshold(inf if cut is None else cut)).metric("recall") == (
            pytest.approx(alone.at(pb.Threshold(found.rule.get("threshold", inf))).metric("recall"))
        )
    by_class = shop.choose_min_score(precision=0.95, per_class=True, confidence_level=0.9)
    assert by_class.coverage < 0.4 < 0.6 < point.coverage
    assert "The promise is for each pool as a whole" in point.explanation
    assert "in every answered pool at once" in point.explanation
    assert "met for 5 of 6 pools" in shop.at(point.policy).explanation


def test_labels_take_a_precision_each():
    tags = pb.read(pb.datasets.photo_tags())
    first = tags.labels[0]
    point = tags.choose_threshold(precision={first: 0.95, "*": 0.6})
    strict, lenient = (tags.choose_threshold(precision=x).policy.threshold for x in (0.95, 0.6))
    assert (dict(point.policy.threshold), point.met) == ({**lenient, first: strict[first]}, True)


def test_a_policy_file_carries_them(three, tmp_path):
    request = {"precision": {"inf": 0.6, "*": 0.9}, "pool": pd.Series({1: "inf", 2: "inf", 3: "b"})}
    policy, path = three.choose_min_score(per_class=True, **request).policy, tmp_path / "p.json"
    policy.save(path)
    loaded, stored = pb.load_policy(path), json.loads(path.read_text())
    assert (loaded.target, three.at(loaded).met) == (policy.target, True)
    assert stored["target"]["pool"][0] == {"label": 1, "pool": "inf"}
    del stored["inputs"]
    with pytest.raises(pb.InputError, match="not one of format 1"):
        pb.load_policy(stored | {"format": 1})


def test_an_engine_pools_as_the_rows_do(class_columns):
    truth, scores = class_columns
    table = pd.DataFrame(scores.round(2)).add_prefix("score_").assign(truth=truth)
    request = {"precision": 0.9, "per_class": True, "pool": {0: "a", 1: "a", "*": "b"}}
    on_engine = pb.read(pl.from_pandas(table).lazy()).choose_min_score(**request)
    assert on_engine.policy == pb.read(table).choose_min_score(**request).policy


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"precision": {1: 0.9, 2: 0.9}}, r"has nothing for 3\. Name each, or give '\*'"),
        ({"precision": {4: 0.9, "*": 0.9}}, "names 4, which is no class here"),
        ({"precision": {1: 95, "*": 0.9}}, "For 95%, write 0.95"),
        ({"precision": {1: 0.5, "1": 0.6, "*": 0.9}}, "names a class twice"),
        ({"precision": {}}, "Give a dict with a key for each class"),
        ({"precision": {"*": 0.9}, "per_class": False}, "Add `per_class=`"),
        ({"pool": {1: "a", 2: "a"}}, "`pool=` has nothing for 3"),
        ({"pool": {"a": [1, 2], "b": [3]}}, "Map each class to its pool"),
        ({"pool": {"*": "a"}, "per_class": False}, "Add `per_class=`"),
        ({"pool": {"*": "a"}, "precision": {1: 0.9, "*": 0.8}}, "no pool here. Use 'a'"),
    ],
)
def test_a_bad_mapping_names_the_fix(three, request_, message):
    with pytest.raises(pb.InputError, match=message):
        three.choose_min_score(**{"precision": 0.9, "per_class": True, **request_})


def test_a_binary_threshold_takes_one_precision(toy):
    with pytest.raises(pb.InputError, match="Give one number, or use choose_min_score"):
        toy.choose_threshold(precision={1: 0.9, 0: 0.8})
