import math

import numpy as np
import pytest

import prcbook as pb
from prcbook.core.tally.curves import thin

binary = pb.read(pb.datasets.toy_binary())
three = pb.read(pb.datasets.toy_multiclass())


def test_reading_off_gives_an_observed_threshold_unless_interpolated():
    exact = binary.pr_curve().at(precision=0.9)
    assert dict(exact) == {"threshold": 0.7, "recall": 0.5, "precision": 1}
    between = binary.pr_curve().at(precision=0.9, interpolate=True)
    assert between.threshold == pytest.approx(0.61)
    assert "interpolated" in repr(between)
    assert "interpolated" not in repr(exact)


def test_coverage_overall_and_within_a_predicted_class():
    assert three.coverage_curve().at(precision=0.95, interpolate=True).coverage == pytest.approx(
        0.53125
    )
    assert three.coverage_curve(1).at(precision=0.95).coverage == 3 / 4
    assert math.isnan(three.coverage_curve(2).at(precision=0.95).threshold)


@pytest.mark.parametrize(
    "target", [{}, {"fpr": 0.1}, {"precision": 0.5, "recall": 0.5}, {"recall": 2}]
)
def test_a_target_must_suit_the_curve(target):
    with pytest.raises(pb.InputError, match="recall="):
        binary.pr_curve().at(**target)


def test_each_class_has_its_curve_and_micro_pools_them():
    curves = three.pr_curve()
    assert curves.to_frame()["label"].unique().tolist() == list(curves) == [1, 2, 3]
    assert curves[2].area == three.one_vs_rest(2).metric("average_precision")
    assert three.roc_curve(average="micro").area == three.metric("roc_auc", average="micro")


def test_thinning_keeps_every_spike():
    x = np.linspace(0, 1, 200_000)
    y = np.full(len(x), 0.5)
    spikes = [17, 54_321, 199_000]
    y[spikes] = [1, 0, 0.9]
    kept = thin(x, y)
    assert len(kept) < 2_500
    assert {0, *spikes, len(x) - 1} <= set(kept)
