import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn import metrics

import prcbook as pb
from tests import review_samples


def test_map_at_k_reproduces_ben_hamners_cases(shared_data):
    cases = pd.read_csv(shared_data / "benhamner_mapk.csv").groupby("case")
    assert len(cases) == 11
    for _, rows in cases:
        found = pb.map_at_k(rows.actual.str.split(), rows.predicted.str.split(), rows.k.iloc[0])
        assert found == pytest.approx(rows.expected_map.iloc[0])


@pytest.mark.parametrize(
    ("denominator", "expected"),
    [("min", [5 / 9, 1]), ("relevant", [1 / 3, 1]), ("k", [5 / 9, 1 / 3])],
)
def test_the_denominator_is_a_named_choice(denominator, expected):
    found = pb.map_at_k([set("abcde"), {"a"}], [list("axb"), ["a"]], k=3, denominator=denominator)
    assert found.to_frame().average_precision.tolist() == pytest.approx(expected)
    assert "divided by" in found._repr_html_()


def test_a_repeat_is_a_hit_once_and_takes_a_place():
    assert pb.map_at_k([{"q"}], [["q", "q"]], k=2) == 1
    assert pb.precision_at_k([{"q", "r"}], [["q", "q", "r"]], k=2) == 0.5
    assert pb.recall_at_k([["q", "q", "r"]], [["q", "q", "r"]], k=2) == 0.5


def test_full_rankings_match_scikit_learn():
    truth, scores = review_samples.multilabel(labels=8)
    truth[:, 0] = 1
    relevant, ranked = [np.flatnonzero(row) for row in truth], np.argsort(-scores)
    expected = metrics.label_ranking_average_precision_score(truth, scores)
    assert pb.map_at_k(relevant, ranked, k=8) == pytest.approx(expected)
    top = np.argsort(ranked) < 3
    for ours, theirs in [
        (pb.precision_at_k, metrics.precision_score),
        (pb.recall_at_k, metrics.recall_score),
    ]:
        assert ours(relevant, ranked, k=3) == pytest.approx(theirs(truth, top, average="samples"))


def test_queries_come_as_dicts_single_items_or_one_flat_pair():
    assert pb.map_at_k({"x": ["a"], "y": ["b"]}, {"y": ["a", "b"], "x": ["a"]}) == 0.75
    assert pb.map_at_k(["a", "b"], [["a"], ["a", "b"]]) == 0.75
    assert pb.map_at_k({"a", "b"}, ["x", "a"]) == 0.25
    assert pb.map_at_k([[1], [2]], pd.DataFrame([[1, None], [3, 2]])) == 0.75


def test_a_query_with_nothing_relevant_scores_zero_and_is_mentioned():
    found = pb.map_at_k([["a"], []], [["a"], ["a"]])
    assert found == 0.5
    assert "1 query scored 0" in found.to_dict()["rule"]


def test_counts_narrow_the_interval_and_weights_do_not():
    lists = [["a"], ["b"]], [["a"], ["a"]]
    counted, weighted = (
        pb.recall_at_k(*lists, **{how: [300, 100]}) for how in ("counts", "sample_weight")
    )
    assert counted == weighted == 0.75
    assert counted.interval() == pytest.approx((0.705, 0.79), abs=0.01)
    assert review_samples.width(weighted.interval()) > 0.5


def test_the_result_is_a_plain_number_wherever_one_is_needed():
    found = pb.precision_at_k([["a"]], [["a"]], k=4)
    assert (json.dumps(found), repr(found), pickle.loads(pickle.dumps(found))) == (
        "0.25",
        "0.25",
        0.25,
    )


@pytest.mark.parametrize(
    ("relevant", "ranked", "k", "message"),
    [
        ([["a"]], [["a"]], 0, "`k=`"),
        ([["a"]], [["a"], ["b"]], 1, "1 queries and `ranked=` has 2"),
        ([], [], 1, "0 queries"),
        ([["a"]], [{"a", "b"}], 1, "no list"),
        (pd.Series(["1 2"]), pd.Series(["1 3"]), 1, "Split the text"),
        (["1 2", "3"], ["1 3", "4 5"], 1, "Split the text"),
        ([[1]], [["1"]], 1, "one type"),
        ([[1]], [[0.2, 0.8]], 1, "looks like a score"),
        ({"x": ["a"]}, {"y": ["a"]}, 1, "Only one of"),
    ],
)
def test_bad_rankings_are_refused(relevant, ranked, k, message):
    with pytest.raises(pb.InputError, match=message):
        pb.map_at_k(relevant, ranked, k)


def test_cross_entropy_is_entropy_plus_divergence():
    (_, truth), (_, scores) = review_samples.multiclass(seed=1), review_samples.multiclass()
    expected = entropy(truth, axis=1) + entropy(truth, scores, axis=1)
    weights = np.arange(400)
    found = pb.cross_entropy(truth, scores, sample_weight=weights)
    assert found == pytest.approx(np.average(expected, weights=weights))
    assert found.to_frame().entropy.tolist() == pytest.approx(entropy(truth, axis=1))


def test_cross_entropy_of_hard_labels_is_log_loss():
    truth, scores = review_samples.binary()
    assert pb.cross_entropy(truth, scores) == pytest.approx(metrics.log_loss(truth, scores))
    truth, scores = review_samples.multilabel()
    expected = metrics.log_loss(truth.ravel(), scores.ravel())
    assert pb.cross_entropy(truth, scores, multilabel=True) == pytest.approx(expected)


def test_cross_entropy_matches_columns_by_name():
    truth = pd.DataFrame({"a": [1.0], "b": [0.0]})
    assert pb.cross_entropy(truth, pd.DataFrame({"b": [0.2], "a": [0.8]})) == -np.log(0.8)


@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        ([[3, 1]], [[0.5, 0.5]], "Divide votes"),
        ([[0.5, 0.5]], [[2.0, -1.0]], "softmax"),
        ([[0.9, 0.9]], [[0.5, 0.5]], "`multilabel=True`"),
        ([1], [[0.5, 0.5]], "log_loss"),
        ([0.5, np.nan], [0.5, 0.5], "row 1"),
    ],
)
def test_bad_soft_labels_are_refused(truth, scores, message):
    with pytest.raises(pb.InputError, match=message):
        pb.cross_entropy(truth, scores)
