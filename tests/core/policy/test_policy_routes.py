"""A saved policy gives its evaluation's decisions by every route, or refuses."""

import json
import warnings
from contextlib import suppress
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(main, list(words))


def saved(policy):
    policy.save("policy.json")
    return pb.load_policy("policy.json")


def applied(file, *options):
    result = run("apply", "policy.json", file, "-o", "out.json", *options)
    assert result.exit_code == 0, result.output
    return pd.DataFrame(json.loads(Path("out.json").read_text()), dtype=object)


def measured(file, *options):
    result = run("metrics", file, "--policy", "policy.json", "--json", *options)
    assert result.exit_code in (0, 1), result.output
    return json.loads(result.stdout)


def cells(report):
    """A matrix by the names of its classes, whatever their order."""
    labels = report["labels"]
    if report["task"] == "multilabel":
        return {row["label"]: (row["precision"], row["recall"]) for row in report["per_class"]}
    found = {(a, None): n for a, n in zip(labels, report["unclassified"], strict=True)}
    for truth, row in zip(labels, report["confusion"], strict=True):
        found |= {(truth, given): n for given, n in zip(labels, row, strict=True)}
    return found


def random_case(rng):
    """A table, the options to read it with, and its score columns. Coarse scores make ties."""
    kind = rng.choice(["lone", "named", "logit", "pair", "matrix", "positional", "top", "labels"])
    size = 3 if kind in ("matrix", "positional", "labels") else rng.choice([2, 2 + (kind == "top")])
    pools = [["ham", "spam", "eggs"], [0, 1, 2], ["no", "yes", "maybe"]]
    classes = list(rng.permutation(np.array(pools[rng.integers(3)][:size], object)))
    n, options = int(rng.integers(40, 90)), {}
    codes = np.r_[np.arange(size), rng.integers(size, size=n - size)]
    chances = (1 + 3 * np.eye(size)[codes]) / (size + 3)
    scores = np.array([rng.multinomial(10, row) for row in chances]) / 10
    table = {"truth": [classes[code] for code in codes]}
    if kind in ("lone", "logit"):
        own = scores[:, 1] if kind == "lone" else np.round(9 * scores[:, 1] - 4, 1)
        table |= {"score": rng.random(n).round(2), "new_model": own}
        columns, options = ["new_model"], {"score": "new_model", "pos_label": classes[1]}
    elif kind == "named":
        columns = [f"prob_{classes[1]}"]
        table[columns[0]], options = scores[:, 1], {"pos_label": classes[rng.integers(2)]}
    elif kind == "top":
        columns = ["confidence"]
        table |= {"pred": [classes[k] for k in scores.argmax(1)], "confidence": scores.max(1)}
        options = {"pos_label": classes[0]} if size == 2 else {}
    elif kind == "positional":
        columns = ["first", "second", "third"]
        table |= dict(zip(columns, scores.T, strict=True))
        options = {"score": columns, "labels": classes}
    else:
        columns = [f"prob_{label}" for label in classes]
        table |= dict(zip(columns, scores.T, strict=True))
        options = {"pos_label": classes[rng.integers(2)]} if kind == "pair" else {}
    if kind == "labels":
        del table["truth"]
        marks = (rng.random(scores.shape) < scores) | np.eye(3, dtype=bool)[codes]
        marks[0] = True
        table |= {f"true_{x}": marks[:, k].astype(int) for k, x in enumerate(classes)}
    dtype = rng.choice(["float32", "float64"])
    return pd.DataFrame(table).astype(dict.fromkeys(columns, dtype)), options, columns


def random_point(rng, ev, has_scores):
    if ev.task != "multilabel" and has_scores and rng.random() < 0.4:
        ev = ev.one_vs_rest(ev.labels[rng.integers(len(ev.labels))])
    level = float(rng.choice([0.5, 0.7, 0.9]))
    choosers = []
    if ev.task != "multiclass":
        choosers += [
            lambda: ev.choose_threshold(recall=level),
            lambda: ev.choose_band(max_review=0.3),
        ]
    if ev.task != "multilabel" and ev._predictions.has_top_score:
        choosers += [
            lambda: ev.choose_min_score(precision=level),
            lambda: ev.choose_min_score(precision=level, per_class=True),
        ]
    with warnings.catch_warnings(action="ignore", category=pb.TargetWarning):
        return choosers[rng.integers(len(choosers))]()


@pytest.mark.parametrize("seed", range(60))
def test_every_route_gives_the_decisions_of_the_evaluation(seed):
    rng = np.random.default_rng(seed)
    table, options, columns = random_case(rng)
    ev = pb.read(table, **options)
    point = random_point(rng, ev, "confidence" not in columns)
    policy, many = saved(point.policy), ev.task == "multilabel"
    names = [False, True, None] if many else [*point.labels, None]
    expected, matrix = np.array(names, object)[point._decisions.given], cells(point.to_dict())

    other_type = "float64" if table[columns[0]].dtype == "float32" else "float32"
    reversed_ = table[table.columns[::-1]]
    retyped = table.astype(dict.fromkeys(columns, other_type))
    for frame, step in ((table, 1), (reversed_, -1 if many else 1), (retyped, 1)):
        assert policy.apply(frame)[..., ::step].tolist() == expected.tolist()
        assert cells(pb.read(frame, **options).at(policy).to_dict()) == matrix
    pred = {"y_pred": table["pred"]} if "pred" in table else {}
    alone = table[columns[0]] if len(columns) == 1 else table[columns]
    assert policy.apply(alone, **pred).tolist() == expected.tolist()

    bare = [alone.to_numpy()]
    if len(columns) > 1 and "labels" not in options and not many:
        bare.append(table[sorted(columns)].to_numpy())
    for scores in bare:
        with suppress(pb.InputError):
            assert policy.apply(scores, **pred).tolist() == expected.tolist()

    table.to_csv("same.csv", index=False)
    reversed_.to_csv("reversed.csv", index=False)
    retyped.to_parquet("retyped.parquet")
    for file in ("same.csv", "reversed.csv", "retyped.parquet"):
        out = applied(file)
        decided = out[[f"decision_{x}" for x in ev.labels]] if many else out["decision"]
        assert (
            decided.to_numpy().astype(str).tolist()
            == (np.array([0, 1, None])[point._decisions.given] if many else expected)
            .astype(str)
            .tolist()
        )
        assert cells(measured(file)) == matrix
    if not many:
        for relation in (duckdb.read_csv("reversed.csv"), duckdb.read_parquet("retyped.parquet")):
            if str(relation.types[relation.columns.index("truth")]) != "BOOLEAN":
                assert cells(pb.read(relation, **options).at(policy).to_dict()) == matrix


TWO_MODELS = pd.DataFrame(
    {"label": [0, 0, 1, 1], "score": [0.9, 0.8, 0.2, 0.1], "new_model": [0.1, 0.2, 0.8, 0.9]}
)


@pytest.mark.parametrize("how", [["--precision", "1"], ["--threshold", "0.8"]])
def test_a_named_column_must_be_there_or_be_named_again(how):
    TWO_MODELS.to_csv("both.csv", index=False)
    TWO_MODELS[["label", "score"]].to_csv("old.csv", index=False)
    run("metrics", "both.csv", "--score", "new_model", *how, "--save-policy", "policy.json")
    assert applied("both.csv").decision.tolist() == [0, 0, 1, 1]
    for words in (["apply", "policy.json", "old.csv", "-o", "-"], ["metrics", "old.csv"]):
        result = run(*words, *(["--policy", "policy.json"] if words[0] == "metrics" else []))
        assert result.exit_code == 2
        assert "'new_model'" in result.output
    assert applied("old.csv", "--score", "score").decision.tolist() == [1, 1, 0, 0]
    with pytest.raises(pb.InputError, match="`score=`"):
        pb.read(TWO_MODELS).at(pb.load_policy("policy.json"))


def test_a_series_is_found_again_by_its_name():
    saved(pb.evaluate(TWO_MODELS.label, TWO_MODELS.new_model).choose_threshold(recall=1).policy)
    TWO_MODELS.to_csv("both.csv", index=False)
    assert applied("both.csv").decision.tolist() == [0, 0, 1, 1]


def test_a_lone_score_keeps_its_class():
    truth, scores = [0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9]
    other = pb.evaluate(truth, scores).one_vs_rest(0).choose_threshold(precision=1).policy
    assert saved(other).apply(scores).tolist() == truth
    table = pd.DataFrame({"label": truth, "score": scores[::-1]})
    policy = saved(pb.read(table, pos_label=0).choose_threshold(precision=1).policy)
    for source in (table, duckdb.from_df(table)):
        assert pb.read(source).at(policy).metric("accuracy") == 1


def test_a_lone_score_is_not_guessed_for_a_policy_from_both_columns():
    both = [[0.9, 0.1], [0.2, 0.8]]
    policy = pb.evaluate([0, 1], both, pos_label=0).choose_threshold(precision=1).policy
    with pytest.raises(pb.InputError, match="`labels=`"):
        policy.apply([0.1, 0.8])
    assert policy.apply([0.1, 0.8], labels=[1]).tolist() == [0, 1]


def test_a_confidence_beside_a_label_is_not_taken_for_the_positive_class():
    table = pd.DataFrame({"label": ["NEGATIVE", "POSITIVE"], "score": [0.1, 0.9]})
    saved(pb.read(table).choose_threshold(precision=1).policy)
    Path("new.csv").write_text("text,label,score\nawful,NEGATIVE,0.99\ngood,POSITIVE,0.95\n")
    result = run("apply", "policy.json", "new.csv", "-o", "-")
    assert result.exit_code == 2
    assert "--top-score" in result.output
    named = applied("new.csv", "--pred", "label", "--top-score", "score")
    assert named.decision.tolist() == ["NEGATIVE", "POSITIVE"]


def test_a_bare_matrix_is_refused_where_two_orders_are_likely():
    table = pd.DataFrame({"truth": [*"cab"], "p_c": [0.8, 0, 0], "p_a": [0.1, 1, 0], "p_b": 0.1})
    table.loc[1:, "p_b"] = [0, 1]
    policy = pb.read(table).choose_min_score(precision=1).policy
    with pytest.raises(pb.InputError, match="`labels=`"):
        policy.apply([[1, 0, 0]])
    assert policy.apply([[1, 0, 0]], labels=[*"abc"]).tolist() == ["a"]


def test_scores_on_another_scale_are_refused():
    truth, logits = np.arange(40) % 2, np.arange(40) % 2 * 6 - np.linspace(2, 4, 40)
    chances = 1 / (1 + np.exp(-logits))
    on_chances, on_logits = (
        saved(pb.evaluate(truth, x).choose_threshold(recall=1).policy) for x in (chances, logits)
    )
    for policy, scores in ((on_chances, 100 * chances), (on_logits, chances)):
        with pytest.raises(pb.InputError, match="chosen on"):
            policy.apply(scores)
        with pytest.raises(pb.InputError, match="chosen on"):
            pb.evaluate(truth, scores).at(policy)
    assert on_logits.apply([0.5]).tolist() == [0]


def test_a_small_batch_of_logits_is_not_taken_for_probabilities():
    ev = pb.evaluate([0, 0, 1, 1], [-2, -0.2, 0.6, 3]).one_vs_rest(0)
    assert ev.choose_threshold(recall=1).policy.apply([0.6]).tolist() == [1]


def test_a_policy_on_a_models_own_classes_needs_them():
    scores = [[0.6, 0.4], [0.9, 0.1]]
    policy = pb.evaluate([1, 0], scores, y_pred=[1, 0]).choose_min_score(precision=1).policy
    with pytest.raises(pb.InputError, match="`y_pred=`"):
        policy.apply(scores)
    assert policy.apply(scores, y_pred=[1, 0]).tolist() == [1, 0]


@pytest.mark.parametrize("chooser", ["choose_band", "choose_min_score"])
def test_a_count_budget_is_the_weighted_queue(chooser):
    scores, draws = np.random.default_rng(0).random((2, 1000))
    ev = pb.evaluate(draws < scores, scores, sample_weight=np.full(1000, 4))
    point = getattr(ev, chooser)(max_review=400)
    assert point.met
    assert 0 < sum(point.to_dict()["unclassified"]) <= 400


def test_a_count_budget_is_a_share_on_a_batch_of_another_size():
    rng = np.random.default_rng(0)
    scores = rng.random(2800)
    policy = saved(
        pb.evaluate(rng.random(2800) < scores, scores).choose_band(max_review=280).policy
    )
    inside = (policy.lower + policy.upper) / 2

    def met(size, in_review):
        batch = np.where(np.arange(size) < in_review, inside, 1.0)
        return pb.evaluate(np.arange(size) % 2 == 0, batch).at(policy).met

    assert [met(200, 199), met(200, 20), met(200, 21)] == [False, True, False]
    assert [met(2600, 280), met(3000, 281), met(5600, 560)] == [True, False, True]
