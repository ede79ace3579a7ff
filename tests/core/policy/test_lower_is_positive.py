"""A distance gives the figures of its negation, with every threshold in its own units."""

import json
import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression

import prcbook as pb
from prcbook.cli.main import main

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 2, 200)
DISTANCE = (0.2 + 0.5 * RANDOM.random(200) + 0.25 * (1 - TRUTH)).round(2)
TABLE = pd.DataFrame({"label": TRUTH, "distance": DISTANCE})
NEGATED = pb.evaluate(TRUTH, -DISTANCE)
NEGATIVE_CUT = re.compile(r"(?<![\w.])[-−]0\.[2-9]\d?(?!\d)")


def read(source=TABLE, **options):
    return pb.read(source, score="distance", lower_is_positive=True, **options)


def decided(policy):
    if isinstance(policy, pb.Threshold):
        return (policy.threshold >= DISTANCE).astype(int).tolist()
    cleared = policy.upper <= DISTANCE if policy.include_lower else policy.upper < DISTANCE
    return np.where(policy.lower >= DISTANCE, 1, np.where(cleared, 0, None)).tolist()


@pytest.mark.parametrize("on_engine", [False, True])
def test_figures_and_cuts_mirror_those_of_the_negated_score(on_engine):
    ev = read(duckdb.connect().from_df(TABLE) if on_engine else TABLE)
    assert ev.metric("average_precision") == pytest.approx(NEGATED.metric("average_precision"))
    point, other = (x.choose_threshold(precision=0.9) for x in (ev, NEGATED))
    assert point.policy == pb.Threshold(-other.policy.threshold, lower_is_positive=True)
    assert point.metric("recall") == other.metric("recall")
    assert ev.pr_curve().at(precision=0.9).threshold == point.policy.threshold
    assert ev.pr_curve().to_frame()["threshold"].tolist() == np.unique(DISTANCE).tolist()
    band, other = (x.choose_band(precision=0.95, npv=0.95) for x in (ev, NEGATED))
    assert (band.policy.lower, band.policy.upper) == (-other.policy.upper, -other.policy.lower)
    assert band.metric("coverage") == other.metric("coverage")
    typed = ev.at(pb.Threshold(0.5))
    assert typed.policy.lower_is_positive
    assert typed.metric("precision") == pytest.approx(TRUTH[DISTANCE <= 0.5].mean())


@pytest.mark.parametrize(
    "policy",
    [
        read().choose_threshold(maximize="f1").policy,
        read().choose_band(precision=0.95, npv=0.95).policy,
        pb.Threshold(0.55, lower_is_positive=True),
        pb.Band(0.45, 0.7, lower_is_positive=True),
    ],
    ids=repr,
)
def test_every_route_remembers_the_direction(policy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy.save("p.json")
    loaded, expected = pb.load_policy("p.json"), decided(policy)
    assert loaded == policy != type(policy)(**policy.rule)
    assert loaded.apply(DISTANCE).tolist() == expected
    rows = duckdb.connect().from_df(TABLE).select(loaded.to_sql("distance")).fetchall()
    assert [row[0] for row in rows] == expected
    for ev in (read(), pb.read(TABLE, score="distance"), pb.evaluate(TRUTH, DISTANCE)):
        assert (
            ev.at(loaded).rows().sort_index()["answer"].replace(np.nan, None).tolist() == expected
        )
        assert ev.at(loaded).metric("roc_auc") == pytest.approx(NEGATED.metric("roc_auc"))
    TABLE.to_csv("in.csv", index=False)
    assert (
        CliRunner().invoke(main, "apply p.json in.csv --score distance -o out.csv").exit_code == 0
    )
    assert pd.read_csv("out.csv")["decision"].replace(np.nan, None).tolist() == expected
    run = CliRunner().invoke(main, "metrics in.csv --score distance --policy p.json --json")
    assert json.loads(run.stdout)["metrics"]["recall"] == read().at(policy).metric("recall")


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_a_wrapped_model_scores_the_other_class(method):
    features = DISTANCE[:, None]
    model = LogisticRegression().fit(features, TRUTH)
    scores = getattr(model, method)(features)
    scores = scores[:, 0] if scores.ndim == 2 else -scores
    policy = pb.evaluate(TRUTH, scores, lower_is_positive=True).choose_threshold(recall=0.8).policy
    assert policy.wrap(model).predict(features).tolist() == (scores <= policy.threshold).tolist()


def test_named_classes_and_the_other_class():
    table = TABLE.assign(label=np.where(TRUTH, "same", "other"))
    ev = read(table, pos_label="same")
    policy = ev.choose_threshold(precision=0.9).policy
    assert policy.apply([0.2, 0.9]).tolist() == ["same", "other"]
    opposite = ev.one_vs_rest("other").choose_threshold(precision=0.9).policy
    assert not opposite.lower_is_positive
    assert opposite.apply([0.2, 0.9]).tolist() == ["same", "other"]


def test_contradictions_are_refused():
    higher = pb.read(TABLE, score="distance").choose_threshold(recall=0.5).policy
    with pytest.raises(pb.InputError, match="higher is positive"):
        read().at(higher)
    with pytest.raises(pb.InputError, match="one score for each item"):
        pb.evaluate([0, 1, 2], np.eye(3), lower_is_positive=True)
    with pytest.raises(pb.InputError, match="one score for each item"):
        pb.Threshold(0.5, lower_is_positive=True).apply([[0.2, 0.8]])


def test_no_display_shows_a_negated_score(tmp_path):
    ev = read()
    point = ev.choose_band(precision=0.95, npv=0.95)
    pb.report(point, [tmp_path / "r.json", tmp_path / "r.md"])
    shown = [ev, point, ev.choose_threshold(recall=0.8), ev.pr_curve().at(recall=0.8), point.rows()]
    texts = [*map(str, shown), *(path.read_text() for path in tmp_path.iterdir())]
    assert not [found for text in texts for found in NEGATIVE_CUT.findall(text)]
    assert f"from {point.policy.lower:.2f} to {point.policy.upper:.2f} (lower is" in str(point)
    for ax in (point.plot(), point.pr_curve().plot(x="threshold")):
        assert ax.get_xlim()[0] > 0


def test_a_distance_is_compared_with_a_similarity():
    distance = read().at(pb.Threshold(0.5))
    similarity = pb.evaluate(TRUTH, 2 - DISTANCE).at(pb.Threshold(1.495))
    comparison = pb.compare({"distance": distance, "similarity": similarity})
    assert not comparison.to_frame()["difference"].any()
    explorer = comparison.explore()
    assert explorer.policies["distance"] == distance.policy
    explorer._rule = {"kind": "threshold", "upper": [-0.4, 1.6]}
    assert explorer.policies["distance"] == pb.Threshold(0.4, lower_is_positive=True)


def test_predictions_beside_a_distance_are_not_said_to_overrule_it():
    ev = read(TABLE.assign(pred=(DISTANCE < 0.5).astype(int)))
    assert "highest score" not in " ".join(ev.notes)
    assert ev.metric("precision") == pytest.approx(TRUTH[DISTANCE < 0.5].mean())
