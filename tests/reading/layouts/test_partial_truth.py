"""Each label of a partly known truth is judged on its own rows, and on no others."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import prcbook as pb
from prcbook.core.metrics.chance import chance_level
from prcbook.core.metrics.query import resolve
from prcbook.core.policy.decisions import decisions_of
from prcbook.explorers.payload import Payload
from prcbook.explorers.rows import embedded_rows

LABELS, ROWS = ["a", "b", "c"], 240
RANDOM = np.random.default_rng(0)
FULL = (RANDOM.random((ROWS, 3)) < [0.5, 0.3, 0.15]).astype(float)
SCORES = (0.3 * FULL + 0.7 * RANDOM.random((ROWS, 3))).round(4)
KNOWN = RANDOM.random((ROWS, 3)) < [0.4, 0.7, 1]
TRUTH = np.where(KNOWN, FULL, np.nan)
OTHER_SCORES = np.where(KNOWN, SCORES, 1 - SCORES)
DATA = pd.DataFrame({"site": np.where(KNOWN[:, 0], RANDOM.integers(0, 2, ROWS), 2)})
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": RANDOM.random(ROWS) + 0.2},
    "counts": {"counts": RANDOM.integers(1, 4, ROWS)},
    "groups": {"groups": np.arange(ROWS) // 2},
}
OF_A_LABEL = ["precision", "f1", "mcc", "accuracy", "roc_auc", "average_precision", "log_loss"]
OF_ALL = ["f1_micro", "f1_macro", "f1_samples", "exact_match", "hamming_loss", "brier"]
OF_ALL += [f"{x}_{how}" for x in ("roc_auc", "average_precision") for how in ("micro", "macro")]


def partial(scores=SCORES, **options):
    return pb.evaluate(TRUTH, scores, labels=LABELS, drop_missing=True, data=DATA, **options)


def chance(ev, name, label=None):
    decisions = decisions_of(ev)
    return chance_level(decisions, resolve(decisions.predictions, name, label))


def alone(at, **design):
    own = KNOWN[:, at]
    return pb.evaluate(FULL[own, at], SCORES[own, at], **{k: x[own] for k, x in design.items()})


def test_blanks_are_refused_until_they_are_said_to_be_unknown():
    with pytest.raises(pb.InputError, match="`drop_missing=` judges each label"):
        pb.evaluate(TRUTH, SCORES)
    with pytest.raises(pb.InputError, match="blank in every row"):
        pb.evaluate(np.c_[FULL[:, :2], [np.nan] * ROWS], SCORES, drop_missing=True)
    assert f"({KNOWN[:, 0].sum()} to 240 of 240)" in " ".join(partial().notes)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_label_has_the_figures_of_its_known_rows(design):
    ev = partial(**DESIGNS[design])
    for at, label in enumerate(LABELS[:2]):
        own = alone(at, **DESIGNS[design])
        for name in OF_A_LABEL:
            assert ev.metric(name, label=label) == pytest.approx(own.metric(name)), name
            slack = 1e-9 if name in ("precision", "f1", "roc_auc") else 0.03
            slack = 0.03 if design == "groups" else slack
            expected = pytest.approx(own.interval(name), abs=slack)
            assert ev.interval(name, label=label) == expected, name


def test_pooled_figures_and_chance_count_known_pairs():
    ev, truth, scores = partial(), FULL[KNOWN], SCORES[KNOWN]
    wrong = KNOWN & ((SCORES >= 0.5) != FULL)
    expected = {
        "f1_micro": sk.f1_score(truth, scores >= 0.5),
        "roc_auc_micro": sk.roc_auc_score(truth, scores),
        "hamming_loss": wrong.sum() / KNOWN.sum(),
        "exact_match": 1 - wrong.any(axis=1).mean(),
        "brier": np.nanmean((TRUTH - SCORES) ** 2, axis=0).mean(),
    }
    assert {name: ev.metric(name) for name in expected} == pytest.approx(expected)
    blind = np.broadcast_to(np.nanmean(TRUTH, axis=0), TRUTH.shape)[KNOWN]
    assert chance(ev, "roc_auc_micro") == pytest.approx(sk.roc_auc_score(truth, blind))
    assert chance(ev, "average_precision", label="a") == pytest.approx(np.nanmean(TRUTH[:, 0]))


@pytest.mark.parametrize("design", DESIGNS)
def test_the_score_of_an_unknown_label_changes_nothing(design):
    first, second = (partial(x, **DESIGNS[design]) for x in (SCORES, OTHER_SCORES))
    blank = partial(np.where(KNOWN, SCORES, np.nan), **DESIGNS[design])
    for name in OF_ALL:
        assert first.interval(name) == pytest.approx(second.interval(name)), name
        assert first.metric(name) == blank.metric(name)
    assert first.calibration().to_dict() == second.calibration().to_dict()
    assert first.rows().index.tolist() == second.rows().index.tolist()
    gaps = pb.compare({"one": first, "other": second}).to_frame()
    assert not gaps["difference"].any()


def test_a_report_and_its_gates_ignore_unknown_labels(tmp_path):
    found = []
    for scores in (SCORES, OTHER_SCORES):
        point = partial(scores).at(pb.Band(0.3, 0.6), costs=pb.Costs(fp=1, fn=3, review=0.2))
        tree = {"a": "x", "b": "x", "c": "y"}
        gates = ["recall_macro>=0.5", "f1_samples>=0.2", "coverage>=0.5"]
        pb.report(point, tmp_path / "r.json", by="site", require=gates)
        found.append(json.loads((tmp_path / "r.json").read_text()))
        found[-1] |= {"provenance": None, "policy": None}
        found[-1]["tree"] = point.rollup(tree).hierarchy().to_frame().to_json()
    assert found[0] == found[1]
    assert "judged on the items where it is known" in json.dumps(found[0])


def test_choosers_and_explorers_see_known_rows_only():
    ev = partial()
    for target in ({"precision": 0.8}, {"maximize": "f1"}, {"costs": pb.Costs(fp=1, fn=3)}):
        cuts = ev.choose_threshold(**target).policy.threshold
        assert [*cuts.values()] == [
            alone(k).choose_threshold(**target).policy.threshold for k in range(3)
        ]
    decisions = decisions_of(ev)
    payload = Payload(decisions)
    sizes = [own["positives"] + own["negatives"] for own in payload.class_counts]
    embedded = embedded_rows(decisions, True, payload.whole, payload.slices)
    assert sizes == KNOWN.sum(axis=0).tolist() == [ROWS - x.count(-1) for x in embedded["member"]]


def test_a_dropped_row_is_missed_only_where_it_is_known():
    truth = [[1, np.nan], [1, np.nan], [0, 1], [1, 0]]
    scores = [[np.nan, 0.5], [0.9, 0.5], [0.1, 0.9], [0.9, 0.1]]
    ev = pb.evaluate(truth, scores, labels=["a", "b"], drop_missing=True)
    gates = ev.check("recall[a]>=0", "coverage[b]>=0", "specificity[b]>=0", "roc_auc[b]>=0")
    assert gates.to_frame()["value"].tolist() == pytest.approx([2 / 3, 1, 1, 1])


def test_reweighting_and_parents():
    heavier = partial().reweight({"a": 0.1})
    assert chance(heavier, "average_precision", label="a") == pytest.approx(0.1)
    truth = [[1, np.nan, 0], [0, np.nan, 1], [0, 0, 1]]
    ev = pb.evaluate(
        truth, y_pred=[[1, 0, 0], [0, 1, 1], [0, 0, 1]], labels=LABELS, drop_missing=True
    )
    assert ev.rollup({"a": "x", "b": "x", "c": "y"}).metric("precision", label="x") == 1


def test_a_gap_in_a_one_hot_truth_drops_the_row():
    truth = [[1, 0], [0, 1], [np.nan, 0]]
    ev = pb.evaluate(truth, [[0.8, 0.2], [0.3, 0.7], [0.5, 0.5]], drop_missing=True)
    assert (ev.task, ev.n) == ("binary", 2)
