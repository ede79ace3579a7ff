"""A gate fails closed: what has a truth and no answer is missed."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics as sk

import prcbook as pb
from prcbook.cli.main import main

NAN = np.nan


def gated(ev, figure):
    lower_is_better = figure.startswith(("fnr", "fpr", "log_loss", "brier", "hamming", "aurc"))
    return ev.check(figure + ("<=0" if lower_is_better else ">=1")).to_list()[0]["value"]


def mostly_unscored():
    return pd.DataFrame({"label": [1] * 100 + [0] * 100, "score": [0.9] + [NAN] * 99 + [0.1] * 100})


def table(classes=3, size=300):
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=size)
    scores = rng.random((size, classes)) + 0.5 * np.eye(classes)[truth]
    frame = pd.DataFrame(scores / scores.sum(axis=1, keepdims=True)).add_prefix("prob_")
    frame.loc[rng.random(size) < 0.1 + 0.2 * (truth == 1), "prob_1"] = NAN
    others = {"shop": rng.choice(["a", "b", None], size), "size": rng.random(size)}
    return frame.assign(label=truth, w=rng.random(size) + 0.1, **others)


def read(frame, engine="memory", **options):
    if engine == "duckdb":
        import pyarrow as pa

        frame = pytest.importorskip("duckdb").from_arrow(pa.Table.from_pandas(frame))
    return pb.read(frame, drop_missing=True, **options)


def answers(frame):
    scores = frame.filter(like="prob_").to_numpy()
    return np.where(np.isnan(scores).any(axis=1), -1, scores.argmax(axis=1))


engines = pytest.mark.parametrize("engine", ["memory", "duckdb"])


def test_the_command_fails_and_says_how_many(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mostly_unscored().to_csv("in.csv", index=False)
    line = "report in.csv --drop-missing --require recall>=0.99 -o r.json -o r.md"
    assert CliRunner().invoke(main, line.split()).exit_code == 1
    stored = json.loads((tmp_path / "r.json").read_text("utf-8"))
    assert (stored["unanswered"], stored["requirements"][0]["value"]) == (99, 0.01)
    assert "99 unanswered items" in (tmp_path / "r.md").read_text("utf-8")


@pytest.mark.parametrize("drop", [False, True])
def test_blank_answers(drop):
    ev = pb.evaluate(
        ["a", "b", "c"] * 100, y_pred=["a", "b", "c"] * 60 + [None] * 120, drop_missing=drop
    )
    for figure in ("coverage", "accuracy", "recall[a]", "recall_macro"):
        assert gated(ev, figure) == pytest.approx(0.6)
    assert (gated(ev, "precision[a]"), ev.to_dict()["unanswered"]) == (1, 120)


@engines
@pytest.mark.parametrize("classes", [2, 3])
def test_no_answer_is_a_class_that_is_always_wrong(engine, classes):
    frame = table(classes)
    ev = read(frame, engine, sample_weight="w")
    pair, weights = (frame.label, answers(frame)), {"sample_weight": frame.w}
    expected = {
        "coverage": np.average(pair[1] >= 0, weights=frame.w),
        "accuracy": sk.accuracy_score(*pair, **weights),
        "mcc": sk.matthews_corrcoef(*pair, **weights),
        "kappa": sk.cohen_kappa_score(*pair, **weights),
        "top_k_accuracy(k=1)": sk.accuracy_score(*pair, **weights),
        "fpr[1]": np.average(np.isin(pair[1], [1, -1]), weights=frame.w * (frame.label != 1)),
    }
    for name in ("precision", "recall", "f1", "jaccard"):
        for average in ("macro", "micro", "weighted"):
            score = getattr(sk, f"{name}_score")
            expected[f"{name}_{average}"] = score(
                *pair, labels=range(classes), average=average, **weights
            )
    assert {key: gated(ev, key) for key in expected} == pytest.approx(expected)


@engines
def test_an_unscored_item_has_the_worst_scores(engine):
    frame = table()
    ev, own = read(frame, engine), np.eye(3, dtype=bool)[frame.label]
    lost, scores = answers(frame) < 0, frame.filter(like="prob_").to_numpy()
    worst = np.where(lost[:, None], np.where(own, -1, 2), scores)
    for average in ("macro", "micro", "weighted"):
        expected = sk.roc_auc_score(own, worst, average=average)
        assert gated(ev, f"roc_auc_{average}") == pytest.approx(expected)
    scored = sk.average_precision_score(own[~lost, 1], scores[~lost, 1])
    assert gated(ev, "average_precision[1]") == pytest.approx(scored * (~lost)[own[:, 1]].mean())
    wrong = np.where(lost[:, None], np.roll(own, 1, axis=1), scores)
    assert gated(ev, "log_loss") == pytest.approx(sk.log_loss(frame.label, wrong))
    assert gated(ev, "brier") == pytest.approx(((wrong - own) ** 2).sum(axis=1).mean())
    assert gated(ev, "aurc") > ev.metric("aurc")
    if engine == "memory":
        assert gated(ev, "roc_auc_ovo") < ev.metric("roc_auc_ovo")


@engines
def test_each_slice_has_its_own_dropped_rows(engine):
    frame = table()
    frame["grade"] = (frame.index % 3 + 0.1).astype("float32")
    frame["price"] = [Decimal(f"{row % 3}.10") for row in frame.index]
    ev, right = read(frame, engine), frame.label == answers(frame)
    for shop, part in ev.by("shop").items():
        rows = frame.shop.isna() if shop is None else frame.shop == shop
        assert gated(part, "accuracy") == pytest.approx(right[rows].mean())
    for by in ("size", ["shop", "size"], "grade", "price"):
        lost = [part.to_dict()["unanswered"] for part in ev.by(by).values()]
        assert sum(lost) == (answers(frame) < 0).sum() > max(lost)


@engines
def test_derived_evaluations_keep_them(engine):
    frame = table()
    ev, recall = read(frame, engine), (answers(frame) == 1)[frame.label == 1].mean()
    assert gated(ev.one_vs_rest(1), "recall") == pytest.approx(recall)
    assert gated(ev.reweight({0: 0.1, 1: 0.8, 2: 0.1}), "recall[1]") == pytest.approx(recall)
    if engine == "memory":
        rolled = ev.rollup({0: "even", 1: "odd", 2: "even"})
        assert gated(rolled, "recall[odd]") == pytest.approx(recall)


@engines
def test_a_row_without_a_weight_is_the_heaviest_and_one_without_a_truth_is_nothing(engine):
    frame = pd.DataFrame(
        {"label": [1, 1, 0, NAN], "score": [0.9, 0.2, 0.1, 0.3], "w": [1, NAN, 3, 1]}
    )
    ev = read(frame, engine, sample_weight="w")
    assert (gated(ev, "recall"), ev.to_dict()["unanswered"]) == (1 / 4, 1)
    assert read(frame, engine, counts="w").to_dict()["unanswered"] == 3


@engines
def test_a_class_that_was_dropped_whole(engine):
    frame = pd.DataFrame(
        {"label": list("abcd"), "pred": list("abcd"), "confidence": [1, 0.9, 0.8, NAN]}
    )
    ev = read(frame, engine)
    assert gated(ev, "recall_macro") == gated(ev, "balanced_accuracy") == 3 / 4


def test_multilabel():
    truth = np.array([[1, 0], [1, 1], [0, 1], [1, 0]])
    scores = [[0.9, 0.1], [0.9, NAN], [0.2, 0.8], [0.7, 0.2]]
    expected = {
        "recall[0]": 2 / 3,
        "recall_micro": 3 / 5,
        "recall_macro": (2 / 3 + 1 / 2) / 2,
        "precision_micro": 1,
        "hamming_loss": 2 / 8,
        **dict.fromkeys(
            ["coverage", "accuracy", "f1_samples", "set_accuracy", "accuracy[1]"], 3 / 4
        ),
    }
    blank = np.where([[0], [1], [0], [0]], NAN, truth)
    for ev in (pb.evaluate(truth, scores, drop_missing=True), pb.evaluate(truth, y_pred=blank)):
        assert {key: gated(ev, key) for key in expected} == pytest.approx(expected)
        assert ev.to_dict()["unanswered"] == 1


def test_a_label_that_is_never_answered_fails():
    ev = pb.evaluate([[1, 0], [0, 1], [0, 0]], [[0.9, 0.8], [0.1, 0.2], [0.2, 0.9]])
    with pytest.warns(pb.TargetWarning):
        point = ev.choose_threshold(precision=0.9)
    assert (point.met, gated(point, "recall_micro"), gated(point, "recall[1]")) == (False, 0.5, 0)


def test_an_undefined_class_does_not_lower_an_error_rate():
    ev = pb.evaluate(["a", "b", "c"], y_pred=["a", "b", "b"])
    assert ev.metric("fdr_macro") == pytest.approx(1 / 6)
    assert ev.check("fdr_macro<=0.2").to_list()[0]["value"] == pytest.approx(1 / 2)


def test_a_metric_of_ones_own_sees_the_misses():
    misses = pb.Metric("misses", lambda c: c.fn, higher_is_better=False)
    assert read(mostly_unscored()).check("misses<5", extra=[misses]).to_list()[0]["value"] == 99


@engines
def test_a_target_counts_them(engine):
    with pytest.warns(pb.TargetWarning, match="1/100"):
        assert read(mostly_unscored(), engine).choose_threshold(recall=0.99).met is False
    frame = pd.DataFrame(
        {
            "label": [1] * 10 + [0] * 10,
            "score": [NAN, *np.linspace(0.1, 0.9, 9), *np.linspace(0.05, 0.95, 10)],
        }
    )
    point = read(frame, engine).choose_threshold(recall=0.85)
    assert (point.met, gated(point, "recall")) == (True, 0.9)


def test_a_review_budget_counts_them():
    policy = pb.read(mostly_unscored().fillna(0.9)).choose_band(max_review=0.1).policy
    assert read(mostly_unscored()).at(policy).met is False


def test_a_packed_notebook_judges_alike(tmp_path):
    ev = read(table(), sample_weight="w")
    written = pb.report(ev, tmp_path / "r.ipynb", require="accuracy>0.5", by="shop")
    names = {}
    for cell in json.loads((tmp_path / "r.ipynb").read_text("utf-8"))["cells"][:3]:
        exec(cell["source"], names)
    assert names["requirements"].to_list() == written.requirements.to_list()
