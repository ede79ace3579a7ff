"""The shading of guaranteed cuts, and the click that goes to the best of them."""

import numpy as np
import pytest
from scipy.stats import binom

import prcbook as pb
from tests.explorers.cases import binary, binary_columns, multiclass, multilabel, weights
from tests.explorers.test_handling import download
from tests.explorers.test_intervals import grouped


def line_of(judged):
    return judged.explore()._anchor["guarantee"]["lines"]["0"]


def test_the_shading_for_a_recall_is_that_of_the_binomial_test():
    truth, scores = binary_columns(1000)
    positives = np.sort(scores[truth == 1])
    misses = max(k for k in range(100) if binom.cdf(k, len(positives), 0.1) <= 0.05)
    line = line_of(pb.evaluate(truth, scores).choose_threshold(recall=0.9))
    assert line["ranges"][0] == [[scores.min(), positives[misses]]]


CHOICES = {
    "precision": (binary(2000), "choose_threshold", {"precision": 0.8}),
    "groups": (grouped(400), "choose_threshold", {"recall": 0.8}),
    "band": (binary(2000), "choose_band", {"precision": 0.8, "npv": 0.93}),
    "minimum": (multiclass(1500, 3), "choose_min_score", {"precision": 0.8}),
    "each": (multiclass(1500, 3), "choose_min_score", {"precision": 0.8, "per_class": True}),
    "labels": (multilabel(), "choose_threshold", {"recall": 0.7}),
}


@pytest.mark.filterwarnings("ignore:2 of the 3 labels")
@pytest.mark.parametrize("case", CHOICES)
def test_one_click_goes_where_the_chooser_does(explore, case):
    ev, chooser, target = CHOICES[case]
    point = getattr(ev, chooser)(**target)
    best = getattr(ev, chooser)(**target, confidence_level=0.95).policy
    screen = explore(point)
    said = screen.find(".pbx-guarantee").inner_text()
    assert ("approximately guarantees" in said) == (case == "groups")
    screen.find(".pbx-guarantee button").click()
    assert screen.check(ev, label=0 if case == "labels" else None) == best != point.policy
    assert download(screen).target == best.target
    if case != "each":
        shade = screen.find(".pbx-guaranteed").bounding_box()
        cut = screen.find(".pbx-plot .pbx-cut").last.bounding_box()
        assert shade["x"] - 2 <= cut["x"] + cut["width"] / 2 <= shade["x"] + shade["width"] + 2
    screen.press("Undo")
    assert screen.policy == point.policy


def test_it_appears_only_where_it_applies(explore):
    ev, weighted = binary(300), binary(300, sample_weight=weights(300))
    for point in (ev, ev.choose_threshold(maximize="f1"), weighted.choose_threshold(recall=0.8)):
        assert point.explore()._anchor["guarantee"] is None
    assert line_of(ev.choose_threshold(precision=0.99))["text"].startswith("On this data, no thr")
    screen = explore(ev.choose_threshold(recall=0.8))
    screen.root.get_by_role("spinbutton", name="Prevalence in percent").fill("2")
    assert screen.find(".pbx-guarantee").is_hidden()
    assert screen.find(".pbx-guaranteed").get_attribute("d") is None


def test_a_target_typed_for_one_label_is_guaranteed_for_that_label_alone():
    ev = multilabel()
    explorer = ev.explore()
    explorer.label = "sky"
    index = explorer._view["label"]
    explorer._rule = {"kind": "threshold", "upper": [0.5] * 3, "goal": {"recall": 0.8}}
    guarantee = explorer._anchor["guarantee"]
    best = ev.one_vs_rest("sky").choose_threshold(recall=0.8, confidence_level=0.95).policy
    assert list(guarantee["lines"]) == [str(index)]
    assert guarantee["best"]["rule"]["upper"] == [
        best.threshold if k == index else 0.5 for k in range(3)
    ]


def test_the_shading_on_strata_ends_where_the_chooser_does():
    rows = pb.datasets.payments(6000)
    rows["stands_for"] = np.where(rows["channel"] == "phone", 1, 2)
    ev = pb.read(rows, sample_weight="stands_for", strata="channel")
    best = ev.choose_threshold(precision=0.5, confidence_level=0.95).policy
    line = line_of(ev.choose_threshold(precision=0.5))
    assert min(low for low, _ in line["ranges"][0]) == best.threshold
    assert "approximately guarantees" in line["text"]
