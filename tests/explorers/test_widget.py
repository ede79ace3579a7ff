"""The widget from Python. `set_state` stands for a message from the page."""

import subprocess
import sys

import ipywidgets
import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook.core.policy.decisions import Decisions
from prcbook.explorers.bundle import can_explore, static_bundle
from prcbook.explorers.outputs import MIME_TYPE
from prcbook.explorers.packing import unpack
from tests.explorers.cases import binary, class_columns, multiclass, multilabel, weights


def data_of(judged, **options):
    return static_bundle(judged._decisions, **options)[MIME_TYPE]["state"]["_data"]


def test_it_opens_where_the_decisions_are():
    ev, costs = binary(), pb.Costs(fp=1, fn=9)
    point = ev.choose_threshold(costs=costs)
    assert ev.explore().policy == pb.Threshold(0.5)
    assert point.explore().policy is point.policy
    assert point.explore().costs is costs
    assert point.explore(pb.Band(0.1, 0.2)).policy == pb.Band(0.1, 0.2)
    assert multiclass().explore().policy == pb.MinScore(0.0)
    logits = pb.evaluate([0, 0, 1, 1], [40, 41, 42, 43])
    assert logits.at(logits.explore().policy).metric("f1") == 1
    truth, scores = class_columns(9000, 3)
    logits = pb.evaluate(truth, np.log(scores))
    assert logits.at(logits.explore().policy).coverage == 1


def test_the_policy_is_observed_and_linked():
    first, second, slider = binary().explore(), binary(50).explore(), ipywidgets.FloatSlider(0.2)
    seen = []
    first.observe(lambda change: seen.append(change["new"]), "policy")
    ipywidgets.link((first, "policy"), (second, "policy"))
    ipywidgets.dlink((slider, "value"), (first, "policy"), pb.Threshold)
    second.set_state({"_rule": {"kind": "threshold", "upper": 0.7}})
    assert seen == [pb.Threshold(0.2), pb.Threshold(0.7)]
    assert first._rule == {"kind": "threshold", "upper": 0.7}


def test_an_observer_may_overrule_a_drag():
    explorer = binary().explore()
    explorer.observe(lambda _: setattr(explorer, "policy", pb.Threshold(0.6)), "policy")
    explorer.set_state({"_rule": {"kind": "threshold", "upper": 0.1}})
    assert (explorer.policy, explorer._rule["upper"]) == (pb.Threshold(0.6), 0.6)
    assert "threshold of 0.60" in explorer._still


def test_the_picture_waits_for_the_end_of_a_drag():
    explorer = binary().explore()
    explorer.set_state({"_moving": True, "_rule": {"kind": "threshold", "upper": 0.1}})
    assert explorer.policy == pb.Threshold(0.1)
    assert "threshold of 0.50" in explorer._still
    explorer.set_state({"_moving": False, "_rule": {"kind": "threshold", "upper": 0.2}})
    assert "threshold of 0.20" in explorer._still


def test_a_dragged_policy_knows_its_classes_and_a_reset_one_its_target():
    ev = pb.read(pb.datasets.disease())
    point = ev.choose_threshold(precision=0.9)
    explorer = point.explore()
    chosen = explorer._rule
    explorer.set_state({"_rule": {"kind": "threshold", "upper": 0.3}})
    assert explorer.policy.apply([0.3, 0.2]).tolist() == ["sick", "healthy"]
    assert explorer.policy.target is None
    explorer.set_state({"_rule": chosen})
    assert explorer.policy is point.policy


BAND = {"kind": "band", "lower": 0.2, "upper": 0.5, "closed": False}
REVIEW = {"level": 0.1, "isShare": True}


@pytest.mark.parametrize(
    ("make", "rule", "goal", "choose"),
    [
        (binary, {"kind": "threshold"}, {"precision": 0.9}, {"precision": 0.9}),
        (binary, {"kind": "threshold"}, {"aim": "mcc"}, {"maximize": "mcc"}),
        (binary, BAND, {"review": REVIEW}, {"max_review": 0.1}),
        (binary, BAND, {"aim": "cost"}, {"costs": pb.Costs(fp=5, review=1)}),
        (multiclass, {"kind": "min_score"}, {"precision": 0.9}, {"precision": 0.9}),
        (multiclass, {"kind": "min_score"}, {"aim": "f1_macro"}, {"maximize": "f1_macro"}),
        (multiclass, {"kind": "min_score"}, {"aim": "cost"}, {"costs": pb.Costs(fp=5, review=1)}),
    ],
)
def test_the_kernel_refines_a_target_over_every_score(make, rule, goal, choose):
    ev = make(20_000)
    explorer = ev.explore(costs=pb.Costs(fp=5, review=1))
    explorer.set_state({"_rule": {"upper": 0.5, **rule, "goal": goal}})
    expected = getattr(ev, f"choose_{rule['kind']}")(**choose).policy
    assert (explorer.policy, explorer.policy.target) == (expected, expected.target)
    assert explorer._rule == explorer._anchor["rule"]


def test_a_target_for_one_label_leaves_the_others():
    ev = multilabel()
    explorer = ev.explore()
    explorer.label = "cat"
    explorer.set_state(
        {"_rule": {"kind": "threshold", "upper": [0.4] * 3, "goal": {"recall": 0.9}}}
    )
    cat = ev.one_vs_rest("cat").choose_threshold(recall=0.9).policy.threshold
    assert explorer.policy == pb.Threshold({"sky": 0.4, "cat": cat, "yeti": 0.4})


def test_another_kind_of_policy_brings_another_view():
    explorer = multiclass().explore()
    explorer.label = 2
    explorer.policy = multiclass().one_vs_rest(1).choose_threshold(recall=0.9).policy
    assert (unpack(explorer._data)["kind"], explorer.label) == ("binary", None)
    explorer.policy = pb.MinScore(0.4)
    assert unpack(explorer._data)["kind"] == "multiclass"

    explorer = binary().explore()
    explorer.policy = pb.Threshold(0.5, pos_label=0)
    assert unpack(explorer._data)["ladders"][0]["names"] == ["1", "0"]


def test_costs_and_prevalence_go_both_ways():
    ev = binary()
    explorer = ev.explore()
    explorer.prevalence, explorer.costs = 0.01, pb.Costs(fp=2)
    assert (explorer._view["prevalence"], explorer._view["costs"]["fp"]) == (0.01, 2)
    assert f"{ev.reweight({1: 0.01}).metric('precision'):.1%}" in explorer._still
    explorer.set_state({"_view": {**explorer._view, "prevalence": None, "costs": {"fn": 3}}})
    assert (explorer.prevalence, explorer.costs) == (None, pb.Costs(fn=3))


@pytest.mark.parametrize(
    ("make", "name", "value", "message"),
    [
        (binary, "policy", 0.5, "A policy is needed, not float"),
        (binary, "policy", None, "A policy is needed"),
        (multiclass, "policy", pb.Threshold(0.5), "needs two classes"),
        (multiclass, "policy", pb.MinScore({0: 0.5}), "has nothing for 1"),
        (multilabel, "policy", pb.MinScore(0.5), "does not fit a multilabel"),
        (multiclass, "label", "dog", "not a class"),
        (binary, "label", 1, "no class to open"),
        (binary, "prevalence", 5, "between 0 and 1"),
        (multiclass, "prevalence", 0.5, "needs a binary task"),
        (binary, "costs", {"fp": 1}, "Give pb.Costs"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(make, name, value, message):
    explorer = make(100).explore()
    before = getattr(explorer, name), explorer.get_state()
    with pytest.raises(pb.InputError, match=message):
        setattr(explorer, name, value)
    assert (getattr(explorer, name), explorer.get_state()) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["roc_auc"]}, "no handle moves it"),
        ({"metrics": "fbeta"}, "Give its formula"),
        ({"metrics": ["precison"]}, "Did you mean"),
        ({"metrics": 5}, "Give a list"),
        ({"metrics": "exact_match"}, "for multilabel"),
        ({"embed_rows": "yes"}, "True, False or a number"),
        ({"embed_rows": True}, "30,000 rows are too many"),
    ],
)
def test_bad_options_name_the_fix(options, message):
    with pytest.raises(pb.InputError, match=message):
        binary(30_000).explore(**options)


def test_classes_without_scores_have_nothing_to_explore():
    ev = pb.evaluate([0, 1], y_pred=[1, 1])
    assert not can_explore(ev._decisions)
    with pytest.raises(pb.InputError, match="no threshold to explore"):
        ev.explore()


def test_python_computes_what_the_page_cannot():
    ev = multilabel()
    explorer = ev.explore(metrics=["exact_match", "f1_samples"])
    explorer.set_state({"_rule": {"kind": "threshold", "upper": [0.3, 0.6, 0.9]}})
    point = ev.at(explorer.policy)
    assert explorer._computed["all"] == {n: point.metric(n) for n in ("exact_match", "f1_samples")}


def test_the_kernel_lists_rows_when_the_positive_class_comes_first():
    data = pd.DataFrame({"note": ["a", None, "c", "d"]})
    ev = pb.evaluate(["bad", "ok", "ok", "ok"], [0.9, 0.6, 0.8, 0.1], pos_label="bad", data=data)
    explorer, sent = ev.explore(), []
    explorer.send = sent.append
    question = {"id": 1, "label": 0, "cell": [0, 1], "most": 9, "rule": explorer._rule}
    explorer._handle_custom_msg(question, [])
    assert sent[0]["rows"] == [["0.80", "2", "c"], ["0.60", "1", ""]]


def test_rows_stay_out_unless_asked_for():
    data = pd.DataFrame({"name": [f"secret {row}" for row in range(500)]})
    ev = binary(500, data=data)
    assert "secret" not in str([unpack(data_of(ev)), ev.explore().get_state()])
    names = {row[1] for row in unpack(data_of(ev, embed_rows=8))["rows"]["cells"]}
    cells = [ev.rows(true, pred)["name"].head(2) for true in (0, 1) for pred in (0, 1)]
    assert names == set(pd.concat(cells))


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: binary(300_000), 60_000),
        (lambda: binary(2000, sample_weight=weights(2000)), 130_000),
        (lambda: multiclass(2000, 10), 400_000),
        (lambda: multiclass(800, 24), 400_000),
        (lambda: multiclass(150_000, 24, sample_weight=weights(150_000)), 400_000),
        (lambda: multiclass(100_000, 100), 400_000),
    ],
)
def test_the_data_stays_within_its_budget(make, limit):
    assert len(data_of(make())) < limit


def test_a_bundle_is_reproducible_and_needs_no_widgets():
    assert static_bundle(multiclass()._decisions) == static_bundle(
        Decisions(multiclass()._predictions)
    )
    code = (
        "import sys, prcbook as pb; from prcbook.explorers.bundle import static_bundle;"
        "static_bundle(pb.evaluate([0, 1], [0.2, 0.7])._decisions);"
        "sys.exit(len({'ipywidgets', 'matplotlib'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_stand_in_for_minus_infinity_does_not_stretch_the_axis():
    lowest = np.finfo(np.float64).min
    ev = binary(5000, lambda scores: np.r_[lowest, np.log(scores[1:])])
    (counted,) = unpack(data_of(ev))["ladders"]
    assert counted["stops"][-1] == lowest
    assert counted["axes"][0]["range"][0] > -200
