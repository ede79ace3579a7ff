"""The interval on each card, against what `interval()` gives in Python."""

import numpy as np
import pytest

import prcbook as pb
from tests.explorers.cases import binary, binary_columns, multiclass, multilabel, weights

CONTRASTS = ["lr+", "lr-", "youden"]


def grouped(groups=150, size=8, **options):
    """A group's rows share their class and much of their score."""
    random = np.random.default_rng(3)
    truth, scores = (np.repeat(column, size) for column in binary_columns(groups))
    scores = 1 / (1 + (1 / scores - 1) * np.exp(random.normal(0, 0.7, len(truth))))
    return pb.evaluate(truth, scores, groups=np.arange(len(truth)) // size, **options)


@pytest.mark.parametrize("options", [{}, {"sample_weight": weights(300)}, {"pos_label": 0}])
def test_closed_forms_equal_pythons_all_along_a_drag(explore, options):
    ev = binary(300, **options)
    screen = explore(ev.at(pb.Threshold(0.43210987)), metrics=CONTRASTS)
    assert screen.check_intervals(ev) == {}
    for _ in screen.drag([0.02, 0.6, 0.97, 1]):
        assert screen.check_intervals(ev) == {}
    screen.drag_to(0.7)
    screen.press("Band")
    assert screen.check_intervals(ev) == {}


def test_a_prevalence_gives_the_intervals_of_reweighted_data(explore):
    ev = binary(300)
    screen = explore(ev)
    screen.root.get_by_role("spinbutton", name="Prevalence in percent").fill("2")
    assert screen.check_intervals(ev.reweight({1: 0.02})) == {}


def test_groups_widen_them_exactly_where_python_was_asked_and_closely_between(explore):
    ev = grouped()
    screen = explore(ev.at(pb.Threshold(0.43210987)))
    assert screen.check_intervals(ev) == {}
    errors = [screen.check_intervals(ev) for _ in screen.drag([0.13, 0.31, 0.58, 0.77, 0.9])]
    assert 0 < max(error for own in errors for error in own.values()) < 0.1
    screen.press("Band")
    assert max(screen.check_intervals(ev).values()) < 0.5


@pytest.mark.parametrize(
    "ev", [multiclass(600), multiclass(600, sample_weight=weights(600)), multilabel()]
)
def test_averages_start_exact_and_are_marked_once_they_are_not(explore, ev):
    screen = explore(ev)
    assert screen.check_intervals(ev) == {}
    screen.drag_to(0.6)
    errors = screen.check_intervals(ev)
    assert all("_m" in key for key in errors)
    assert 0 < max(errors.values()) < 0.25


def test_a_metric_that_is_resampled_has_one_too(explore):
    ev = binary(600)
    screen = explore(ev, metrics="mcc")
    screen.drag_to(0.37)
    assert screen.check_intervals(ev).get("mcc", 0) < 0.15
