"""Each kind of requirement against a count by hand, and the ways in which it must not pass."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import prcbook as pb


def value(subject, text):
    return subject.check(text).to_list()[0]["value"]


def wilson(part, whole):
    return binomtest(part, whole).proportion_ci(method="wilson")


def table(*cells, columns=("truth", "score")):
    """Rows from tuples whose last entry says how often each occurs."""
    return pd.DataFrame([row for *row, times in cells for _ in range(times)], columns=columns)


BINARY = [(1, 0.9, 80), (1, 0.5, 6), (1, 0.1, 14), (0, 0.9, 10), (0, 0.5, 24), (0, 0.1, 166)]
BAND, COSTS = pb.Band(0.3, 0.7), pb.Costs(fp=5, fn=50, review=1)


def test_the_ends_of_an_interval():
    point = pb.read(table(*BINARY)).at(pb.Threshold(0.7))
    assert value(point, "precision.low>=0.8") == pytest.approx(wilson(80, 90).low)
    assert value(point, "fpr.high<=5%") == pytest.approx(wilson(10, 200).high)
    assert value(point, "f1_macro.low>=0.5") == point.interval("f1_macro")[0]
    assert value(point, "recall[0].low>=0.5") == value(point, "recall.low[0]>=0.5")
    assert point.check("precision>=0.85", "precision.low>=0.85").failed == ["precision.low>=0.85"]


def test_an_interval_allows_for_groups():
    point = pb.read(pb.datasets.claims(3000), groups="customer").at(pb.Threshold(0.5))
    assert value(point, "recall.low>=0.5") == point.interval("recall")[0]


@pytest.mark.parametrize("name", ["recall", "accuracy", "f1", "balanced_accuracy", "roc_auc"])
def test_dropping_rows_never_raises_an_interval(name):
    def low(score):
        return value(pb.read(table(*BINARY, (1, score, 60)), drop_missing=True), f"{name}.low>=0")

    assert low(None) <= low(0.0) + 0.01
    assert low(None) > low(0.0) - 0.05
    if name == "recall":
        assert low(None) == pytest.approx(wilson(86, 160).low)


def test_every_class():
    ev = pb.evaluate(list("aaaabbbbcc"), y_pred=list("aaaabbaaca"))
    row = ev.check("recall[*]>=0.6").to_list()[0]
    assert (row["metric"], row["value"], row["failing"]) == ("recall[*]", 0.5, ["b", "c"])
    assert ev.check("recall[*]>=0.5")
    assert value(ev, "fpr[*]<=0.1") == 3 / 6
    assert value(ev, "recall[*].low>=0") == pytest.approx(wilson(1, 2).low)


def test_no_class_escapes():
    assert not pb.evaluate(list("aabc"), y_pred=list("aabb")).check("precision[*]>=0.5")
    rows = table(("a", 0.9, 0.1, 5), ("b", 0.1, 0.9, 5), ("c", None, None, 1), columns=[*"tab"])
    ev = pb.read(rows, truth="t", score=["a", "b"], drop_missing=True)
    assert ev.check("recall[a]>=1", "recall[b]>=1", "recall[*]>=0.1").failed == ["recall[*]>=0.1"]
    starred = pb.evaluate(list("**bb"), y_pred=list("**b*"))
    assert starred.check("recall[*]>=1", r"recall[\*]>=1").failed == ["recall[*]>=1"]


def test_met_is_judged_on_these_items():
    policy = pb.read(table(*BINARY)).choose_threshold(precision=0.85).policy
    assert pb.read(table(*BINARY)).at(policy).check("met")
    assert pb.read(table(*BINARY, (0, 0.9, 5))).at(policy).check("met").failed == ["met"]


def test_the_queue_and_the_cost():
    point = pb.read(table(*BINARY)).at(BAND, costs=COSTS)
    assert value(point, "unclassified<=200") == 30 == len(point.review_queue())
    assert value(point, "unclassified<=10%") == value(point, "unclassified<=0.2") == 0.1
    assert value(point, "cost<=1") == 10 * 5 + 14 * 50 + 30
    assert point.check("cost<=780", "cost<780", "unclassified<30").failed == [
        "cost<780",
        "unclassified<30",
    ]


def test_a_dropped_row_is_in_the_queue_and_costs_its_worst():
    rows = table(*BINARY, (1, None, 3), (0, None, 2))
    point = pb.read(rows, drop_missing=True).at(BAND, costs=COSTS)
    assert value(point, "unclassified<=30") == 35
    assert value(point, "cost<=780") == 780 + 3 * 50 + 2 * 5


def test_prices_by_item_against_every_way_to_score_the_dropped_rows():
    rows = table(*BINARY, (1, None, 2), (0, None, 1)).assign(amount=np.arange(303.0))
    costs = pb.Costs(fp=5, fn="amount", review=1)

    def point(rows):
        return pb.read(rows, drop_missing=True).at(BAND, costs=costs)

    ways = itertools.product([0.1, 0.5, 0.9], repeat=3)
    dearest = max(point(rows.assign(score=[*rows["score"][:300], *way])).cost for way in ways)
    assert value(point(rows), "cost<=1") == dearest
    rows.loc[301, "amount"] = None
    assert not point(rows).check("cost<=1e9")


def test_answering_nothing_is_not_free():
    with pytest.warns(pb.TargetWarning):
        policy = pb.read(table(*BINARY)).choose_threshold(precision=0.99).policy
    point = pb.read(table(*BINARY)).at(policy, costs=pb.Costs(fp=5, fn=50))
    assert value(point, "cost<=100") == 100 * 50 + 200 * 5
    assert not point.check("met")


def test_a_multilabel_queue_counts_items():
    scores = [[0.5, 0.5], [0.9, 0.5], [0.9, 0.1], [0.1, 0.9]]
    point = pb.evaluate([[1, 0], [1, 1], [1, 0], [0, 1]], scores).at(BAND, costs=COSTS)
    assert (value(point, "unclassified<=9"), value(point, "cost<=9")) == (2, 3)
    assert value(point, "coverage[*]>=0.9") == 0.5


def test_a_user_s_metric_may_be_called_cost():
    own = pb.Metric("cost", lambda c: c.fp + c.fn)
    assert pb.read(table(*BINARY)).check("cost<=48", extra=[own]).to_list()[0]["value"] == 48


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("met", "chosen for a target"),
        ("cost<=5", "prices"),
        ("cost.high<=5", "on a total"),
        ("unclassified[1]<=5", "use coverage"),
        ("unclassified<=200%", "out of range"),
        ("accuracy[*]>=0.5", "one figure for all classes"),
        ("recall.middle>=0.5", "does not name a figure"),
        (".low>=0.5", "does not name a figure"),
    ],
)
def test_what_cannot_be_judged_is_refused(text, fix):
    with pytest.raises(pb.InputError, match=fix):
        pb.read(table(*BINARY)).at(BAND).check(text)
