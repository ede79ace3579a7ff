"""Inputs and uses that meet only when a user combines them."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main


def scored(n=200, seed=0):
    random = np.random.default_rng(seed)
    score = random.random(n).round(3)
    truth = (np.random.default_rng(0).random(n).round(3) + np.arange(n) % 3 / 5 > 0.7).astype(int)
    return pd.DataFrame({"id": [f"k{i}" for i in range(n)], "truth": truth, "score": score})


def loaded(notebook):
    names = {}
    for cell in json.loads(notebook.read_text())["cells"]:
        if cell["cell_type"] == "code" and not cell["outputs"]:
            exec("".join(cell["source"]), names)
    return names


@pytest.mark.parametrize(
    "table",
    [
        {"truth": ["a", "b", "c"], "pred": [None] * 3},
        {"truth": [1, 0, 1], "score": [0.9, 0.2, 0.6], "pred": [None] * 3},
        {"true_a": [1, 0], "true_b": [1, 1], "pred_a": [None] * 2, "pred_b": [None] * 2},
    ],
)
def test_an_empty_column_of_predictions_is_refused(table, tmp_path):
    pd.DataFrame(table).to_csv(tmp_path / "empty.csv", index=False)
    with pytest.raises(pb.InputError, match="is empty in every row"):
        pb.read(tmp_path / "empty.csv")


def test_an_empty_submission_is_refused_beside_its_truth_and_on_an_engine(tmp_path):
    gold, blank = scored()[["id", "truth"]], pd.array([None] * 200, "Int64")
    with pytest.raises(pb.InputError, match="is empty in every row"):
        pb.read(gold[["id"]].assign(pred=blank), truth_from=gold)
    gold.assign(pred=blank).to_parquet(tmp_path / "part.parquet")
    with pytest.raises(pb.InputError, match="is empty in every row"):
        pb.read(tmp_path)


def test_a_model_may_decline_every_item_or_one_label():
    declined = {"truth": ["a", "b"], "pred": ["unsure"] * 2}
    assert pb.read(declined, no_answer=["unsure"]).metric("coverage") == 0
    half = {"true_a": [1, 0], "true_b": [1, 1], "pred_a": [1, 0], "pred_b": [None] * 2}
    assert pb.read(half).metric("coverage") == 0.5


def test_a_notebook_pairs_a_shuffled_baseline_as_its_report_did(tmp_path):
    new, old = pb.read(scored()), pb.read(scored(seed=1).sample(frac=1, random_state=0))
    pb.report(new, tmp_path / "report.ipynb", baseline=old, paired=True)
    names = loaded(tmp_path / "report.ipynb")
    expected = pb.compare({"baseline": old, "current": new}).to_frame()
    pd.testing.assert_frame_equal(names["comparison"].to_frame(), expected)


def test_tokens_pair_by_their_line_s_id():
    truth = ["B-LOC O O", "O B-LOC", "O O B-LOC O"]
    first = pd.DataFrame({"id": [7, 8, 9], "truth": truth, "pred": truth})
    second = first.assign(pred=["O O O", "O B-LOC", "O O O O"]).iloc[::-1]
    result = pb.compare({"first": pb.read(first), "second": pb.read(second)})
    assert result.difference("accuracy")["second"] == pytest.approx(-2 / 9)


def test_an_audit_takes_its_labels_from_another_table():
    pool = scored(400)
    gold = pool[["id", "truth"]]
    sheet = pb.plan_audit(pool.drop(columns="truth"), n=80).to_frame()
    filled = sheet.assign(truth=sheet["id"].map(gold.set_index("id")["truth"]))
    assert pb.read(sheet, truth_from=gold).interval("recall") == pb.read(filled).interval("recall")
    late = gold["id"].isin(sheet["id"][:5])
    with pytest.raises(pb.InputError, match="with a blank truth"):
        pb.read(sheet, truth_from=gold[~late])
    partly = pb.read(sheet, truth_from=gold.assign(truth=gold["truth"].mask(late)))
    assert partly.interval("recall") == pb.read(filled.assign(truth=filled["truth"][5:])).interval(
        "recall"
    )


@pytest.mark.parametrize(
    ("flags", "policy"),
    [
        ("--threshold 0.3 --lower-is-positive", pb.Threshold(0.3, lower_is_positive=True)),
        ("--band 0.3 0.6", pb.Band(0.3, 0.6)),
        ("--min-score 0.8", pb.MinScore(0.8)),
    ],
)
def test_the_audit_command_takes_every_typed_policy(flags, policy, tmp_path):
    pool, file, sheet = scored().drop(columns="truth"), tmp_path / "pool.csv", tmp_path / "out.csv"
    pool.to_csv(file, index=False)
    typed = ["audit", str(file), "-n", "60", "-o", str(sheet), *flags.split()]
    assert CliRunner().invoke(main, typed).exit_code == 0
    expected = pb.plan_audit(pool, 60, policy).to_frame()
    assert pd.read_csv(sheet)[["id", "audit_options"]].to_numpy().tolist() == (
        expected[["id", "audit_options"]].to_numpy().tolist()
    )


def test_a_notebook_resamples_groups_as_its_report_did(tmp_path):
    ev = pb.read(scored().assign(site=[f"g{i // 4}" for i in range(200)]), groups="site")
    pb.report(ev, tmp_path / "report.ipynb")
    assert loaded(tmp_path / "report.ipynb")["ev"].interval("mcc") == ev.interval("mcc")


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_a_period_s_file_may_lack_a_truth_of_numbers(ending, tmp_path):
    rows, files = scored(), [tmp_path / f"2024-0{month}.{ending}" for month in (1, 2)]
    for file, table in zip(files, (rows, rows.drop(columns="truth")), strict=True):
        if ending == "jsonl":
            table.to_json(file, orient="records", lines=True)
        else:
            getattr(table, f"to_{ending}")(file, index=False)
    flagged = pb.trend(files, policy=pb.Threshold(0.7)).to_frame()["flagged"]
    assert flagged.tolist() == [(rows["score"] >= 0.7).mean()] * 2


def test_a_period_without_a_truth_keeps_the_direction_of_its_scores():
    rows = scored()
    periods = {"2024-01": rows, "2024-02": rows.drop(columns="truth")}
    trend = pb.trend(periods, policy=pb.Threshold(0.3), lower_is_positive=True)
    assert trend.to_frame()["flagged"].tolist() == [(rows["score"] <= 0.3).mean()] * 2


def test_a_partly_known_label_is_given_to_a_share_of_its_own_rows():
    table = {
        "true_a": [1, 0, None, None],
        "true_b": [1, 0, 1, 0],
        "score_a": [0.9, 0.2, 0.3, 0.8],
        "score_b": [0.9, 0.6, 0.7, 0.1],
        "date": ["2024-01-05"] * 2 + ["2024-01-06"] * 2,
    }
    twice = pd.concat([pd.DataFrame(table), pd.DataFrame(table).assign(date="2024-02-05")])
    shares = pb.read(twice, drop_missing=True).over("date", every="month").to_frame()
    assert shares[["given[a]", "given[b]"]].to_numpy().tolist() == [[1 / 2, 3 / 4]] * 2
