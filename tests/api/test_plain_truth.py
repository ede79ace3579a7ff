"""Legends, advice and listings say only what is so."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import prcbook as pb


def legend_of(draw):
    ax = Figure().subplots()
    draw(ax)
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_coverage_plot_does_not_call_the_models_accuracy_chance():
    ev = pb.read(pb.datasets.toy_multiclass())
    assert "answering everything (75%)" in legend_of(ev.coverage_curve().plot)
    both = legend_of(lambda ax: pb.compare({"a": ev, "b": ev}).plot(ax, kind="coverage"))
    assert "answering everything" in both
    assert "chance" not in both
    assert "chance (50%)" in legend_of(pb.read(pb.datasets.toy_binary()).pr_curve().plot)


def test_a_guarantee_with_weights_does_not_advise_counts():
    ev = pb.evaluate([0, 1, 1], [0.1, 0.6, 0.9], sample_weight=[50, 1, 2])
    for choose in (ev.choose_threshold, ev.choose_band, ev.choose_min_score):
        with pytest.raises(pb.InputError, match="how the rows were sampled") as refusal:
            choose(precision=0.9, confidence_level=0.9)
        assert "count" not in str(refusal.value)


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_the_review_queue_has_one_order_whatever_the_truth(task):
    random = np.random.default_rng(1)
    scores = random.dirichlet([1, 1, 1], 60)
    truths, scores, policy = {
        "binary": (random.integers(2, size=(2, 60)), scores[:, 0], pb.Band(0.2, 0.8)),
        "multiclass": (random.integers(3, size=(2, 60)), scores, pb.MinScore(0.7)),
        "multilabel": (random.integers(2, size=(2, 60, 3)), scores, pb.Band(0.3, 0.6)),
    }[task]
    one, other = (pb.evaluate(y, scores).at(policy).review_queue().index.tolist() for y in truths)
    assert len(one) > 20
    assert one == other


def test_tied_rows_of_a_table_sorted_by_class_are_mixed_in_the_queue():
    point = pb.evaluate([0] * 50 + [1] * 50, [0.4] * 100).at(pb.Band(0.2, 0.8))
    queue = point.review_queue()
    assert 15 < queue.truth.head(50).sum() < 35
    assert queue.index.tolist() == point.review_queue().index.tolist()
