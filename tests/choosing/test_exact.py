"""Every search against brute force, on small samples full of ties and weights."""

from fractions import Fraction
from functools import partial
from math import inf
from unittest.mock import patch

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from prcbook._utils import chunking
from prcbook.choosing import judging
from prcbook.choosing.band import search
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.choosing.costs import Costs
from prcbook.choosing.min_score import knapsack
from prcbook.choosing.threshold import search as threshold
from prcbook.core.data.validation import build_predictions
from prcbook.core.metrics.metric import Metric
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, Threshold, spread
from tests.choosing import brute
from tests.choosing.brute import BUDGETS, LEVELS, PRICES, exact, maybe, samples, weight

thorough = settings(max_examples=300)

METRICS = ["f1", "fbeta", "jaccard", "accuracy", "mcc", "precision", "recall", "npv", "fpr"]
COSTS = st.fixed_dictionaries(dict.fromkeys(["fp", "fn", "tp", "tn", "review"], PRICES)).filter(
    lambda prices: any(prices.values())
)
SCOPES = [None, "per_class", "every_class"]


def lumpy(c):
    """Neither monotone nor linear, and its `if` cannot take arrays."""
    return (3 * c.tp - c.fp * c.fp if c.tn >= c.fn else -c.fp) - c.unclassified


def aims(names):
    return st.one_of(st.none(), st.sampled_from([*names, lumpy]), COSTS)


def arguments(aim):
    if isinstance(aim, dict):
        return {"costs": Costs(**aim)}
    if callable(aim):
        return {"maximize": Metric("lumpy", aim)}
    return {"maximize": aim, "beta": 2 if aim == "fbeta" else None}


def binary(sample):
    return build_predictions(sample.column(0), sample.column(2), labels=[0, 1], **sample.weights)


def gated(sample):
    return build_predictions(
        sample.column(0),
        y_pred=sample.column(1),
        top_score=sample.column(2),
        labels=range(sample.classes),
        **sample.weights,
    )


def assert_consistent(predictions, chosen):
    met = judging.met(Decisions(predictions, chosen.policy))
    assert met is (None if chosen.policy.target is None else chosen.reached)
    assert chosen.explanation.endswith(".")
    assert "nan" not in chosen.explanation


@thorough
@given(samples(), maybe(LEVELS), maybe(LEVELS), maybe(LEVELS), aims(METRICS), st.booleans())
def test_threshold(sample, precision, recall, fpr, aim, in_small_blocks):
    assume(precision or recall or fpr or aim)
    targets = {"precision": precision, "recall": recall, "fpr": fpr}
    predictions = binary(sample)
    with patch.object(threshold, "_STRIDE", 2 if in_small_blocks else 4096):
        chosen = choose_threshold(predictions, **targets, **arguments(aim))
    cut = brute.best_threshold(
        sample, targets, aim or ("recall" if precision or fpr else "precision")
    )
    assert chosen.policy == (Abstain() if cut is None else Threshold(cut))
    assert_consistent(predictions, chosen)


def check_band(sample, targets, budget, aim):
    predictions = binary(sample)
    chosen = choose_band(predictions, **targets, max_review=budget, **arguments(aim))
    default = "coverage" if any(targets.values()) else "accuracy"
    cuts = brute.best_band(sample, targets, budget, aim or default)
    assert chosen.policy == (Abstain() if cuts is None else Band(cuts[1], cuts[0], True))
    with patch.multiple(search, NARROW_FROM=0, STRETCHES=4):
        assert choose_band(predictions, **targets, max_review=budget, **arguments(aim)) == chosen
    with patch.multiple(search, NARROW_FROM=0, STRETCHES=4, THINNED=2):
        rough = choose_band(predictions, **targets, max_review=budget, **arguments(aim))
    assert rough.reached == chosen.reached
    assert_consistent(predictions, rough)
    assert_consistent(predictions, chosen)


BAND_AIMS = aims([*METRICS, "coverage", "recall_overall", "specificity"])


@thorough
@given(samples(), maybe(LEVELS), maybe(LEVELS), maybe(LEVELS), maybe(BUDGETS), BAND_AIMS)
def test_band_with_targets(sample, precision, recall, npv, budget, aim):
    assume(precision or recall or npv)
    check_band(sample, {"precision": precision, "recall": recall, "npv": npv}, budget, aim)


@thorough
@given(samples(most=16), maybe(BUDGETS), BAND_AIMS)
def test_band_without_targets(sample, budget, aim):
    assume(aim or budget is not None)
    check_band(sample, {}, budget, aim)


def check_min_score(sample, scope, precision, min_count, budget, aim, **request):
    assume(precision or scope != "every_class")
    predictions = gated(sample)
    choose = partial(
        choose_min_score,
        predictions,
        precision=precision,
        min_count=min_count,
        max_review=budget,
        **({scope: True} if scope else {}),
        **request,
    )
    chosen, found = choose(), None
    if chosen.reached:
        cuts = spread(chosen.policy.min_score, predictions.labels)
        found = tuple(inf if cut is None else cut for cut in cuts)
    assert found == brute.best_min_scores(sample, scope, precision, min_count, budget, aim)
    # The routes of long rankings must give the same policy, and the same reasons.
    with patch.object(chunking, "BLOCK", 2), patch.multiple(knapsack, NARROW_FROM=0, SAMPLE=3):
        assert choose() == chosen
    assert_consistent(predictions, chosen)


ANY_CLASSES = st.sampled_from([2, 3]).flatmap(lambda classes: samples(classes, most=14))


@pytest.mark.parametrize("scope", SCOPES)
@settings(max_examples=200)
@given(ANY_CLASSES, maybe(LEVELS), st.integers(1, 3), maybe(BUDGETS), st.booleans())
def test_min_score(scope, sample, precision, min_count, budget, for_accuracy):
    assume(precision or budget is not None)
    aim = "accuracy" if for_accuracy or not precision else "coverage"
    request = {"maximize": "accuracy"} if for_accuracy else {}
    check_min_score(sample, scope, precision, min_count, budget, aim, **request)


@pytest.mark.parametrize("scope", SCOPES)
@settings(max_examples=200)
@given(ANY_CLASSES, maybe(LEVELS), st.integers(1, 2), maybe(BUDGETS), st.data())
def test_cheapest_min_score(scope, sample, precision, min_count, budget, data):
    row = st.lists(PRICES, min_size=sample.classes, max_size=sample.classes)
    matrix = data.draw(st.lists(row, min_size=sample.classes, max_size=sample.classes))
    review = data.draw(PRICES)

    def saving(kept, queue):
        return -sum(exact(matrix[y][p]) * w for y, p, _, w in kept) - exact(review) * weight(queue)

    costs = Costs(matrix=matrix, review=review)
    check_min_score(sample, scope, precision, min_count, budget, saving, costs=costs)


@given(ANY_CLASSES, maybe(LEVELS), maybe(BUDGETS))
def test_min_score_for_macro_f1(sample, precision, budget):
    occurring = {label for row in sample.live for label in row[:2]}

    def macro_f1(kept, queue):
        def f1(k):
            right = weight([row for row in kept if row[0] == row[1] == k])
            sizes = sum(row[3] * row[:2].count(k) for row in kept)
            return brute.ratio(2 * right, sizes) or Fraction(0)

        return sum(map(f1, occurring)) / len(occurring) if kept else -inf

    check_min_score(sample, None, precision, 1, budget, macro_f1, maximize="f1_macro")
