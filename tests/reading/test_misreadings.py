"""Tables that could be taken for something else give the right figures, or a refusal."""

import json
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics as sk

import prcbook as pb
from prcbook.cli.main import main

CASES = Path(__file__).parent / "cases"


@pytest.fixture(params=["memory", "duckdb"])
def load(request):
    def read_frame(columns, **options):
        frame = pd.DataFrame(columns)
        source = frame if request.param == "memory" else duckdb.connect().from_df(frame)
        return pb.read(source, **options)

    return read_frame


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("outlier_signs.csv", {}, "coded 0, 1 but .* coded -1, 1"),
        ("list_column_as_truth.jsonl", {"pred": "model_pred"}, "`truth=`"),
        ("long_binary.csv", {}, "each item and class.*'category'"),
        ("long_item_class.csv", {}, "each item and class.*'candidate'"),
        ("stacked_models.csv", {}, "each item and model.*'model'"),
        ("outside_answers.csv", {}, "free text.* line 7"),
    ],
)
def test_a_refusal_says_what_the_file_seems_to_be(name, options, message, load):
    with pytest.raises(pb.InputError, match=message):
        pb.read(CASES / name, **options)
    if name.endswith(".csv"):
        with pytest.raises(pb.InputError, match=message.removesuffix(".* line 7")):
            load(pd.read_csv(CASES / name))


WEIGHTED = {"truth": [1, 0, 1], "score": [0.9, 0.8, 0.7]}


@pytest.mark.parametrize("name", ["sample_weight", "Sample Weights", "case_wts", "sampleWeight"])
def test_a_column_of_weights_must_be_used_or_declined(load, name):
    table = WEIGHTED | {name: [1, 8, 1]}
    with pytest.raises(pb.InputError, match=r"`sample_weight=`.*`sample_weight=False`"):
        load(table)
    assert load(table, sample_weight=name).metric("precision") == pytest.approx(2 / 10)
    assert load(table, counts=name).n == 10
    assert load(table, sample_weight=False).metric("precision") == pytest.approx(2 / 3)


def test_weights_beside_columns_that_evaluate_names():
    table = WEIGHTED | {"sample_weight": [1, 8, 1]}
    with pytest.raises(pb.InputError, match="looks like weights"):
        pb.evaluate("truth", "score", data=table)
    ev = pb.evaluate("truth", "score", data=table, sample_weight=False)
    assert ev.metric("precision") == pytest.approx(2 / 3)


def test_a_table_of_counts_is_not_read_as_one_item_a_row(load):
    table = {"truth": list("aabb"), "pred": list("abab"), "n": [90, 2, 3, 5]}
    with pytest.raises(pb.InputError, match="`counts=`"):
        load(table)
    assert load(table, counts="n").metric("accuracy") == 0.95
    assert load(table | {"pred": list("aaab")}).n == 4


def test_a_plain_weight_may_be_a_feature(load):
    ev = load(WEIGHTED | {"weight": [61, 88, 70]})
    assert ev.metric("precision") == pytest.approx(2 / 3)
    assert "Rows count equally" in " ".join(ev.notes)


def test_predictions_settle_the_order_of_a_vector(load):
    frame = pd.read_csv(CASES / "vector_order.csv")
    scores = np.array([np.array(x.strip("[]").split(","), float) for x in frame["probability"]])
    for ev in (
        pb.read(CASES / "vector_order.csv"),
        load(frame),
        load(frame.assign(probability=scores.tolist())),
        pb.evaluate(frame["label"], scores, y_pred=frame["prediction"]),
    ):
        assert ev.metric("roc_auc", average="macro") == 1
        assert ev.metric("log_loss") == pytest.approx(0.337856, abs=1e-6)


@pytest.mark.parametrize("threshold", [0.15, 0.5, 0.85])
@pytest.mark.parametrize("step", [1, -1])
def test_two_scores_in_either_order_at_any_threshold(threshold, step):
    truth, score = [0, 0, 1, 0, 1, 1], np.array([0.1, 0.2, 0.3, 0.4, 0.45, 0.9])
    pair = np.c_[1 - score, score][:, ::step]
    ev = pb.evaluate(truth, pair, y_pred=(score > threshold).astype(int))
    assert ev.metric("roc_auc") == pytest.approx(8 / 9)


def test_an_order_that_the_predictions_leave_open():
    scores = [[0.8, 0.1, 0.1]] * 4
    with pytest.raises(pb.InputError, match="`labels=`"):
        pb.evaluate(list("ccab"), scores, y_pred=list("cccc"))


def test_a_one_hot_truth_beside_a_distribution_is_one_class():
    ev = pb.read(CASES / "one_hot_truth.csv")
    assert (ev.task, ev.metric("accuracy")) == ("multiclass", 3 / 4)
    named = {
        "true_b": [1, 0, 0],
        "true_a": [0, 1, 1],
        "p_a": [0.4, 0.7, 0.2],
        "p_b": [0.6, 0.3, 0.8],
    }
    assert pb.read(named | {"pred": ["b", "a", None]}).metric("coverage") == pytest.approx(2 / 3)
    assert pb.read(named, pos_label="a").metric("recall") == 1 / 2
    assert pb.evaluate(np.eye(3), np.eye(3) / 2).task == "multilabel"


@pytest.mark.parametrize(
    "text",
    [
        "I'm sorry, but I can't classify the message from ann@example.com.",
        "Blocked: ann@example.com",
        "As an AI model I have no opinion",
        "The text does not fit any category.",
        "抱歉我无法回答这个问题。",
        "the review mentions both cats and dogs so either of the two labels could apply",
    ],
)
def test_free_text_is_refused_and_not_repeated(load, text):
    table = {"truth": ["cat", "dog", "cat"], "pred": ["cat", "dog", text]}
    with pytest.raises(pb.InputError, match="not classes") as refusal:
        load(table)
    assert text[:12] not in str(refusal.value)
    assert load(table, labels=["cat", "dog", text]).metric("accuracy") == pytest.approx(2 / 3)
    with pytest.raises(pb.InputError, match="not classes"):
        pb.evaluate([{"cat"}, {"cat", "dog"}], y_pred=[{"cat"}, {text}])


@pytest.mark.parametrize(
    ("classes", "absent"),
    [
        (["cat", "dog"], "Cavalier King Charles Spaniel"),
        (["Stage II", "Stage III"], "Stage I"),
        (["Apple", "Shell"], "Procter and Gamble Co."),
        (["I want a refund.", "Where is my order?"], "I need a new password."),
    ],
)
def test_a_real_class_may_be_absent_from_the_truth(load, classes, absent):
    ev = load({"truth": classes * 2, "pred": [*classes, classes[0], absent]})
    assert ev.metric("accuracy") == 3 / 4


def test_classes_counted_from_one_against_zero(load):
    truth = np.arange(30) % 3
    with pytest.raises(pb.InputError, match="count from 0"):
        load({"truth": truth, "pred": truth + 1})
    assert load({"truth": truth, "pred": truth + 1}, labels=range(4)).metric("accuracy") == 0


def test_long_tables_without_ids(load):
    rng = np.random.default_rng(0)
    truth, score = rng.integers(0, 2, 40), rng.random(40)
    models = {"model": np.repeat(["a", "b"], 40), "y": np.tile(truth, 2), "score": rng.random(80)}
    with pytest.raises(pb.InputError, match="item and model"):
        load(models)
    pairs = np.c_[1 - score, score].ravel()
    with pytest.raises(pb.InputError, match="item and class"):
        load({"k": [0, 1] * 40, "y": truth.repeat(2), "score": pairs})


def test_a_second_model_far_down_the_table(load):
    rows = np.arange(30_000)
    table = {"id": rows % 15_000, "model": rows // 15_000, "y": rows % 2, "score": rows / 30_000}
    with pytest.raises(pb.InputError, match="item and model"):
        load(table)


def test_the_command_declines_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(WEIGHTED | {"sample_weight": [1, 8, 1]}).to_csv("in.csv", index=False)
    Path("off.toml").write_text("no-weight = true")
    Path("on.toml").write_text('weight = "sample_weight"')

    def run(options):
        return CliRunner().invoke(main, f"metrics in.csv --json {options}".split())

    for options in ("", "--weight sample_weight --no-weight"):
        refusal = run(options)
        assert refusal.exit_code == 2
        assert "--weight" in refusal.stderr
        assert "--no-weight" in refusal.stderr
    for options, precision in {
        "--no-weight": 2 / 3,
        "--config off.toml": 2 / 3,
        "--config on.toml --no-weight": 2 / 3,
        "--config off.toml --weight sample_weight": 2 / 10,
    }.items():
        assert json.loads(run(options).stdout)["metrics"]["precision"] == pytest.approx(precision)


def test_an_error_cell_is_missing_in_a_workbook_as_in_csv(tmp_path):
    rows = [["truth", "pred"], ["a|b", "a"], ["#N/A", "b"], ["b", "b"], [None, "a"], ["a", "a"]]
    book = openpyxl.Workbook()
    sheet = book.create_sheet("run")
    for row, cells in enumerate(rows, 3):
        for column, cell in enumerate(cells, 2):
            sheet.cell(row, column, cell)
    book.save(tmp_path / "in.xlsx")
    pd.DataFrame(rows[1:], columns=rows[0]).to_csv(tmp_path / "in.csv", index=False)
    for name in ("in.csv", "in.xlsx"):
        with pytest.raises(pb.InputError, match="#N/A"):
            pb.read(tmp_path / name)
        ev = pb.read(tmp_path / name, drop_missing=True)
        assert (ev.n, ev.metric("precision", average="micro")) == (4, 3 / 4)


def test_repeated_ids_and_routed_models_are_ordinary_rows(load):
    rng = np.random.default_rng(0)
    table = {
        "id": np.arange(80),
        "patient_id": np.arange(40).repeat(2),
        "eye": [0, 1] * 40,
        "model": np.repeat(["a", "b"], 40),
        "y": rng.integers(0, 2, 40).repeat(2),
        "score": rng.random(80),
    }
    assert load(table).metric("roc_auc") == pytest.approx(
        sk.roc_auc_score(table["y"], table["score"])
    )
