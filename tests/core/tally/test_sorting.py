"""The fast tallies against a slow count at every threshold."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import prcbook as pb
from prcbook._utils import chunking
from prcbook.core.tally import ranks, sorting
from prcbook.core.tally.tally import Tally

AWKWARD = [0.0, -0.0, 0.5, -0.5, 1.0, 6e-8, -6e-8, 60000.0, -60000.0]
ROWS = st.lists(
    st.tuples(st.sampled_from(AWKWARD) | st.floats(-9, 9), st.booleans(), st.integers(0, 3)),
    max_size=40,
)
FLOATS = st.sampled_from([np.float16, np.float32, np.float64])


@pytest.fixture(autouse=True)
def tiny_blocks(monkeypatch):
    """Make a few rows cross the borders of blocks and threads."""
    monkeypatch.setattr(chunking, "BLOCK", 7)
    monkeypatch.setattr(chunking, "_WORTH_THREADS", 30)
    monkeypatch.setattr(sorting, "_SPLIT_SORT_FROM", 20)


def unzip(rows, dtype):
    kinds = (dtype, bool, np.int64)
    return (np.array([row[at] for row in rows], kind) for at, kind in enumerate(kinds))


def listed(tally):
    return list(zip(*(x.tolist() for x in (tally.thresholds, tally.tp, tally.fp)), strict=True))


@given(ROWS, FLOATS, st.sampled_from([None, 1, 0.25]))
def test_a_tally_counts_what_passes_each_distinct_score(rows, dtype, unit):
    scores, positive, weights = unzip(rows, dtype)
    weights = None if unit is None else weights * unit
    each = np.ones(len(rows), int) if weights is None else weights
    expected = [
        (cut, each[(scores >= cut) & positive].sum(), each[(scores >= cut) & ~positive].sum())
        for cut in sorted(set(scores[each > 0].tolist()), reverse=True)
    ]
    before = scores.copy()
    tally = Tally.of(scores, positive, weights)
    assert listed(tally) == expected
    counted_in = np.int32 if weights is None else weights.dtype
    assert (tally.thresholds.dtype, tally.tp.dtype) == (dtype, counted_in)
    assert (scores == before).all()


@given(st.lists(st.integers(-70, 70), max_size=40), st.sampled_from([-0.7, 0.0, 1.0]))
def test_weighted_scores_that_differ_in_their_last_bits_keep_their_order(steps, centre):
    scores = centre + np.array(steps) * np.spacing(centre)
    positive = np.arange(len(steps)) % 3 == 0
    weighted = Tally.of(scores, positive, np.ones(len(steps)))
    assert listed(weighted) == listed(Tally.of(scores, positive))


@given(ROWS, FLOATS)
def test_reduced_tallies_need_no_full_tally(rows, dtype):
    scores, positive, _ = unzip(rows, dtype)
    found = ranks.tally_from_ranks(scores.copy(), scores[positive])
    assert listed(found) == listed(Tally.of(scores, positive).drop_intermediate())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("classes", [3, 29])
def test_averaged_areas_match_scikit_learn_by_every_route(classes, order, weighted):
    random = np.random.default_rng(0)
    truth = np.arange(120) % classes
    hot = np.eye(classes)[truth]
    scores = np.asarray((random.normal(size=hot.shape) + hot).round(1), order=order)
    weights = random.random(120) if weighted else None
    ev = pb.evaluate(truth, scores, sample_weight=weights)
    for name, peer in (("roc_auc", roc_auc_score), ("average_precision", average_precision_score)):
        expected = peer(hot, scores, sample_weight=weights)
        assert ev.metric(name, average="macro") == pytest.approx(expected)
        pooled = peer(hot, scores, sample_weight=weights, average="micro")
        assert ev.metric(name, average="micro") == pytest.approx(pooled)


def test_one_sort_for_many_classes_gives_each_its_own_tally():
    random = np.random.default_rng(0)
    scores = random.normal(size=300).round(1).astype(np.float32)
    positive, codes = random.random(300) < 0.6, random.choice([0, 2, 3, 7], 300)
    for code, found in enumerate(sorting.counted_apart(scores, positive, codes, 9)):
        alone = Tally.of(scores[codes == code], positive[codes == code])
        for ours, theirs in zip(found, (alone.thresholds, alone.tp, alone.fp), strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("digits", [2, 7])
def test_a_sampled_tally_is_exact_in_its_areas_and_at_any_cut(digits):
    random = np.random.default_rng(0)
    positive = random.random(40_000) < 0.05
    scores = (random.normal(size=40_000) + positive).round(digits).astype(np.float32)
    full, sampled = Tally.of(scores, positive), ranks.sampled_tally(scores.copy(), scores[positive])
    cuts = np.r_[scores[:500], random.normal(size=500), -np.inf, np.inf]
    for strictly in (False, True):
        np.testing.assert_array_equal(sampled.above(cuts, strictly), full.above(cuts, strictly))
    assert sampled.roc_auc == pytest.approx(roc_auc_score(positive, scores))
    assert sampled.average_precision == pytest.approx(average_precision_score(positive, scores))
