"""A policy that was chosen after renaming decides alike on what the model really writes."""

import json
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 3, 150)
ODDS = np.exp(RANDOM.normal(size=(150, 3)) + 2 * np.eye(3)[TRUTH])
SCORES = (ODDS / ODDS.sum(axis=1, keepdims=True)).round(6)
BEST, TOP = SCORES.argmax(axis=1), SCORES.max(axis=1)
PETS = np.array(["cat", "dog", "fox"])
SHIFT, SWAP = {1: 0, 2: 1, 3: 2}, {0: 2, 2: 0}


def scores_of(*names):
    return {f"score_{name}": SCORES[:, at] for at, name in enumerate(names)}


CASES = {
    "shifted answers": (TRUTH, {"pred": BEST + 1, "confidence": TOP}, SHIFT),
    "swapped answers": (TRUTH, {"pred": 2 - BEST, "confidence": TOP}, {"0": "2", "2": "0"}),
    "coded answers": (PETS[TRUTH], {"pred": BEST, "confidence": TOP}, dict(enumerate(PETS))),
    "shifted columns": (TRUTH, scores_of(1, 2, 3), SHIFT),
    "swapped columns": (TRUTH, scores_of(2, 1, 0), SWAP),
    "a synonym": (PETS[TRUTH], scores_of("cat", "hound", "fox"), {"hound": "dog"}),
    "a lone score": ((TRUTH == 0).astype(int), scores_of(0), {0: 1, 1: 0}),
}


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(("truth", "outputs", "pairs"), CASES.values(), ids=CASES)
def test_every_way_of_serving_gives_the_chosen_decisions(truth, outputs, pairs, tmp_path):
    new = pd.DataFrame(outputs)
    saved, source, out = (tmp_path / name for name in ("policy.json", "new.csv", "out.jsonl"))
    point = pb.read(new.assign(truth=truth), rename_pred=pairs).choose_min_score(precision=0.93)
    point.policy.save(saved)
    policy = pb.load_policy(saved)
    new.assign(truth=truth).to_csv(source, index=False)
    command("apply", saved, source, "-o", out)
    database = sqlite3.connect(":memory:")
    new.to_sql("new", database)
    query = f"SELECT {policy.to_sql()} FROM new"
    for decisions in (
        policy.apply(new),
        [row[0] for row in database.execute(query)],
        [row[0] for row in duckdb.from_df(new).query("new", query).fetchall()],
        [json.loads(line)["decision"] for line in out.read_text().splitlines()],
    ):
        right = [x == y for x, y in zip(decisions, truth, strict=True) if x is not None]
        assert len(right) / 150 == pytest.approx(point.metric("coverage"))
        assert np.mean(right) == pytest.approx(point.metric("accuracy"))
    again = json.loads(command("metrics", source, "--policy", saved, "--json"))
    assert again["confusion"] == point.to_dict()["confusion"]
    sheet = pb.plan_audit(new, 150, policy).to_frame()
    sheet["truth"] = sheet.merge(new.assign(known=truth), how="left")["known"].to_numpy()
    assert pb.read(sheet).metric("accuracy") == pytest.approx(point.metric("accuracy"))


def test_a_wrapped_model_s_classes_are_renamed_too():
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression().fit(SCORES, 2 - TRUTH)
    table = pd.DataFrame(model.predict_proba(SCORES)).add_prefix("score_")
    table["pred"] = model.predict(SCORES)
    ev = pb.read(table.assign(truth=TRUTH), rename_pred=SWAP)
    policy = ev.choose_min_score(precision=0.9, per_class=True).policy
    expected = [None if x is None else 2 - x for x in policy.apply(table)]
    assert policy.wrap(model).predict(SCORES).tolist() == expected
