"""Every result of a review shows, stores and plots itself, for every kind of predictions."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

import prcbook as pb
from prcbook.display.blocks import Lead, Table
from tests import review_samples
from tests.support import HOSTILE_NAMES, ROOT

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::prcbook.ComparisonWarning"
)


def kinds():
    truth, scores = review_samples.binary(60)
    classes, matrix = review_samples.multiclass(60)
    return {
        "one item": lambda: pb.evaluate([1], [0.7]),
        "one class": lambda: pb.evaluate([0, 0, 0], [0.1, 0.2, 0.7]),
        "logits": lambda: pb.evaluate(truth, 10 * scores - 5),
        "no positive class": lambda: pb.evaluate(list("abab"), y_pred=list("abba")),
        "weights": lambda: pb.evaluate(truth, scores, sample_weight=np.arange(60) % 4 / 3),
        "nothing classified": lambda: pb.evaluate(classes, matrix).at(pb.Abstain()),
        "top score": lambda: pb.evaluate(classes, y_pred=matrix.argmax(1), top_score=matrix.max(1)),
        "minimum score": lambda: pb.evaluate(classes, matrix).at(pb.MinScore(0.7)),
        "multilabel band": lambda: review_samples.evaluation("multilabel", 60).at(
            pb.Band(0.4, 0.6)
        ),
    }


def reviews(judged):
    yield judged.by(np.arange(judged.n) % 3)
    yield pb.compare([judged, judged.by(np.arange(judged.n) % 2)[0]], paired=False)
    yield pb.compare([judged] * 3)
    if judged._predictions.is_probability and "a" not in judged.labels:
        yield judged.calibration()
    if judged.task != "binary":
        yield judged.rollup({0: "low", 1: "low"}).hierarchy()


@pytest.mark.parametrize("kind", kinds())
def test_every_result_leads_with_a_sentence_and_has_every_form(kind):
    for result in reviews(kinds()[kind]()):
        assert result._view()[0] == Lead(result.summary)
        assert " ".join(repr(result).split()).startswith(result.summary)
        assert "nan" not in repr(result)
        assert len(result.to_frame())
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["format"] == 1
        ax = Figure().subplots()
        assert result.plot(ax) is ax
        assert ax.get_xlabel()


def stored():
    ev = pb.evaluate(list("aabc"), y_pred=list("abbc"), top_score=[0.9, 0.6, 0.8, 0.7])
    results = {
        "slices": ev.by(["x", "x", "y", "y"]),
        "comparison": pb.compare({"old": ev, "new": ev.at(pb.MinScore(0.7))}, metrics="accuracy"),
        "calibration": ev.calibration(bins=1),
        "hierarchy": ev.rollup({"a": "p", "b": "p"}).hierarchy(),
        "mean": pb.map_at_k([["a"], ["b"]], [["a"], ["a", "b"]]),
    }
    return {name: result.to_dict() for name, result in results.items()}


def keys_in(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(keys_in(inner, f"{path}.{key}") for key, inner in value.items()))
    return keys_in(value[0], path) if isinstance(value, list) and value else {path}


def test_stored_results_keep_every_released_key():
    released = json.loads((ROOT / "tests" / "samples" / "review-1.json").read_text("utf-8"))
    assert keys_in(released) <= keys_in(stored())


def test_users_names_stay_text():
    names = np.array(HOSTILE_NAMES)
    truth, scores = review_samples.multiclass(200, classes=len(names))
    ev = pb.evaluate(names[truth], scores, labels=names)
    worse = pb.evaluate(names[truth], scores[::-1], labels=names)
    for result in [
        ev.by(names[np.arange(200) % len(names)]),
        pb.compare({names[0]: ev, names[1]: worse}),
        ev.calibration(names[0]),
        ev.rollup(dict.fromkeys(names[:3], names[0])).hierarchy(),
    ]:
        page = BeautifulSoup(result._repr_html_(), "html.parser")
        assert not page.find_all(["script", "b"])
        assert names[0] in page.get_text()


def test_displays_stay_small_with_many_slices_classes_and_models():
    truth, scores = review_samples.multiclass(6000, classes=150, separation=3)
    ev, other = (pb.evaluate(truth, s, labels=range(150)) for s in (scores, scores[::-1]))
    for result in [
        ev.by(np.arange(6000) % 150),
        pb.compare([ev, other], metrics="accuracy"),
        pb.compare([review_samples.evaluation("binary")] * 9),
        ev.rollup({k: f"group {k // 3}" for k in range(150)}).hierarchy(),
    ]:
        for table in (block for block in result._view() if isinstance(block, Table)):
            assert len(table.body) <= 20
            assert len(table.head) <= 7


def test_overlaid_curves_are_each_models_own():
    models = {
        "a": review_samples.evaluation("binary"),
        "b": pb.evaluate(*review_samples.binary(seed=3)),
    }
    ax = pb.compare(models, paired=False).plot(Figure().subplots(), kind="roc")
    curves = [line for line in ax.lines if line.get_gid()]
    for line, (name, ev) in zip(curves, models.items(), strict=True):
        assert line.get_label().startswith(name)
        assert np.trapezoid(line.get_ydata(), line.get_xdata()) == pytest.approx(
            ev.metric("roc_auc")
        )


@pytest.fixture(scope="module", params=[None, "weight"])
def twins(request):
    truth, scores = review_samples.binary(600)
    columns = {"weight": np.arange(600) % 3 + 0.5, "shop": np.arange(600) % 2}
    frame = pd.DataFrame({"truth": truth, "score": scores.round(3), **columns})
    sources = frame, duckdb.from_df(frame)
    return [pb.read(source, sample_weight=request.param) for source in sources]


def test_counts_from_an_engine_give_the_same_review(twins):
    rows, counts = twins
    for name in ("precision", "f1", "mcc", "roc_auc", "average_precision", "aurc"):
        assert counts.interval(name) == pytest.approx(rows.interval(name), abs=0.004), name
    assert counts.interval("log_loss") == pytest.approx(rows.interval("log_loss"), abs=0.006)
    for review in (
        lambda ev: ev.by("shop"),
        lambda ev: ev.calibration(),
        lambda ev: ev.reweight({1: 0.05}).metrics("precision"),
        lambda ev: pb.compare(dict(ev.by("shop")), paired=False, metrics=["f1", "roc_auc"]),
    ):
        pd.testing.assert_frame_equal(*(review(ev).to_frame() for ev in twins), check_dtype=False)
    assert counts.notes[1:] == rows.notes[1:]


def test_what_needs_rows_says_so(twins):
    counts = twins[1]
    for needs_rows in (counts.rows, counts.review_queue, lambda: pb.compare([counts, counts])):
        with pytest.raises(pb.InputError, match="needs the rows"):
            needs_rows()
