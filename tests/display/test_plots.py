"""What is drawn, read back from the artists."""

import base64
import re
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure

import prcbook as pb
from tests import subjects
from tests.support import HOSTILE_NAMES

toy = pb.read(pb.datasets.toy_binary())
three = pb.read(pb.datasets.toy_multiclass())


@pytest.fixture
def ax():
    return Figure().subplots()


def line(ax, name):
    return next(one for one in ax.lines if one.get_label().startswith(name))


def test_a_pr_curve_is_steps_with_its_point_and_chance(ax):
    assert toy.at(pb.Threshold(0.3)).pr_curve().plot(ax) is ax
    curve = line(ax, "1 (AP")
    x, y = curve.get_data()
    assert curve.get_drawstyle() == "steps-pre"
    assert (np.diff(x) * y[1:]).sum() == pytest.approx(toy.metric("average_precision"))
    assert line(ax, "operating point").get_xydata().tolist() == [[0.75, 0.75]]
    assert set(line(ax, "chance").get_ydata()) == {0.5}


def test_a_bands_point_lies_on_the_curve(ax):
    toy.at(pb.Band(0.1, 0.7)).roc_curve().plot(ax)
    assert line(ax, "operating point").get_xydata().tolist() == [[0, 0.5]]


def test_rates_against_the_threshold(ax):
    three.at(pb.MinScore(0.7)).coverage_curve().plot(ax, x="threshold")
    assert dict(line(ax, "Coverage").get_xydata())[0.7] == 0.5
    assert set(line(ax, "cut at").get_xdata()) == {0.7}


def test_overlaid_curves_differ_in_colour_and_dashes(ax):
    toy.pr_curve(1).plot(ax, name="first")
    toy.pr_curve(0).plot(ax, name="second")
    first, second = line(ax, "first"), line(ax, "second")
    assert first.get_color() != second.get_color()
    assert first.get_linestyle() != second.get_linestyle()


@pytest.mark.parametrize("kind", ["pr_curve", "roc_curve"])
def test_a_long_curve_is_thinned_without_moving(ax, kind):
    curve = getattr(subjects.binary(300_000), kind)()
    x, y = line(curve.plot(ax), "1 (").get_data()
    full = curve.to_frame()
    across, up = ("recall", "precision") if kind == "pr_curve" else ("fpr", "recall")
    assert len(x) < 2000
    assert (y.min(), y.max(), x[-1]) == (full[up].min(), full[up].max(), 1)
    assert np.trapezoid(y, x) == pytest.approx(np.trapezoid(full[up], full[across]), abs=2e-4)


def test_few_items_are_drawn_one_by_one_with_the_cuts_between(ax):
    toy.at(pb.Band(0.2, 0.7, include_lower=True)).plot(ax)
    items = [one for one in ax.lines if len(one.get_xdata()) == 1]
    assert "".join(one.get_marker() for one in items) == "osoohhoo"
    cuts = [one.get_xdata()[0] for one in ax.lines if len(one.get_xdata()) == 2]
    assert cuts == [3.5, 5.5]


def test_the_histogram_splits_at_the_cuts_exactly(ax):
    point = subjects.binary().at(pb.Band(0.313, 0.678))
    (tn, fp), (fn, tp) = point.confusion().counts
    left_0, left_1 = point.confusion().unclassified
    drawn = [
        (patch.get_data().values - patch.get_data().baseline).sum()
        for patch in point.plot(ax).patches
    ]
    positives, negatives = np.array([fn, left_1, tp]), np.array([tn, left_0, fp])
    assert drawn == pytest.approx([*positives / positives.sum(), *-negatives / negatives.sum()])


def test_the_matrix_plot_has_true_classes_in_rows(ax):
    pb.evaluate(list("aaab"), y_pred=list("abbb")).confusion().plot(ax)
    assert {text.get_position(): text.get_text() for text in ax.texts}[1, 0] == "2"
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("True class", "Predicted class")


def test_names_stay_text_and_settings_stay_put():
    before = dict(mpl.rcParams)
    html = subjects.hostile().pr_curve()._repr_html_()
    svg = base64.b64decode(re.search('base64,([^"]+)', html)[1])
    text = "".join(ElementTree.fromstring(svg).itertext())
    assert all(name in text for name in HOSTILE_NAMES if len(name) < 18 and "\n" not in name)
    assert dict(mpl.rcParams) == before


def test_the_same_input_draws_the_same_bytes():
    assert subjects.binary()._repr_html_() == subjects.binary()._repr_html_()


def test_several_axes_are_refused():
    with pytest.raises(pb.InputError, match="one matplotlib Axes"):
        toy.plot(Figure().subplots(2))
