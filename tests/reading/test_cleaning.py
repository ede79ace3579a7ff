"""Answers that are no class, and labels that need respelling. Figures are counted by hand."""

import io
import json
import re
import shlex
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main

CASES = Path(__file__).parent / "cases"


def run(*arguments):
    return CliRunner().invoke(main, ["metrics", *map(str, arguments)], catch_exceptions=False)


def figures(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    found = json.loads(result.stdout)
    return found["metrics"] | {"n": found["n"], "classes": len(found["labels"])}


def text(content, **options):
    return pb.read(io.StringIO(content), **options)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "outside_answers.csv --no-answer '*'",
            {"classes": 3, "coverage": 7 / 9, "accuracy": 6 / 7, "recall_overall_micro": 2 / 3},
        ),
        (
            "outside_binary.csv --no-answer unsure --pos-label yes",
            {"classes": 2, "coverage": 5 / 6, "precision": 2 / 3, "recall_overall": 2 / 3},
        ),
        ("answers_blank.csv --no-answer ''", {"coverage": 4 / 6, "accuracy": 3 / 4}),
        ("answers_case.csv --fold-labels", {"accuracy": 3 / 4}),
        ("ignore_index.csv --ignore=-100", {"n": 4, "accuracy": 3 / 4}),
        ("hf_label_names.jsonl --rename LABEL_0=0 --rename LABEL_1=1", {"accuracy": 3 / 4}),
        ("outlier_signs.csv --rename-pred 1=0 --rename-pred=-1=1", {"accuracy": 5 / 6}),
        ("submission.csv --truth-from solution.csv", {"roc_auc": 0.75}),
        ("lines_pred.txt --no-header --truth-from lines_truth.txt", {"n": 4, "accuracy": 3 / 4}),
        ("fasttext_truth.txt --no-header --truth 1 --pred 2", {"n": 4, "accuracy": 3 / 4}),
    ],
)
def test_real_files(line, expected, monkeypatch):
    monkeypatch.chdir(CASES)
    found = figures(*shlex.split(line))
    assert {key: found[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("outside_answers.csv", "--no-answer '*'"),
        ("outside_binary.csv --pos-label yes", "--no-answer"),
        ("answers_case.csv", "--fold-labels"),
        ("answers_case.csv --no-answer '*'", "--fold-labels"),
        ("hf_label_names.jsonl", "--rename"),
        ("hf_label_names.jsonl --no-answer '*'", "--rename-pred"),
        ("outlier_signs.csv", "--rename-pred 1=0 --rename-pred=-1=1"),
        ("submission.csv", "--truth-from"),
        ("lines_pred.txt --truth-from lines_truth.txt", "--no-header"),
        ("fasttext_truth.txt", "--no-header"),
        ("fasttext_truth.txt --truth __label__a --score 0.93", "--no-header"),
    ],
)
def test_a_refusal_names_the_flag_that_works(line, advice, monkeypatch):
    monkeypatch.chdir(CASES)
    result = run(*shlex.split(line))
    assert result.exit_code == 2
    assert advice in result.output
    assert not re.search(r"`\w+=|\w\(\)", result.output)


def test_unanswered_items_count_against_each_class():
    ev = pb.read(CASES / "outside_answers.csv", no_answer="*")
    assert ev.metric("recall_overall", average="macro") == pytest.approx(2 / 3)
    assert ev.interval("coverage") == pytest.approx((0.4526, 0.9368), abs=0.06)  # Wilson, 7 of 9
    lenient = pb.read(CASES / "outside_answers.csv", no_answer="*", rename_pred={"kitten": "cat"})
    assert pb.compare([ev, lenient]).difference("coverage") == {"model 2": pytest.approx(1 / 9)}


def test_configuration_keys(tmp_path):
    (tmp_path / "t.txt").write_text("a\nb\nb\nskip\n<=5\n")
    (tmp_path / "p.txt").write_text("A.\n1\n?\na\nlow\n")
    (tmp_path / "c.toml").write_text(
        'file = "p.txt"\ntruth-from = "t.txt"\nno-header = true\nfold-labels = true\n'
        'ignore = "skip"\nno-answer = ["?"]\nrename = ["<=5=low"]\nrename_pred = {1 = "b"}\n'
    )
    found = figures("--config", tmp_path / "c.toml")
    assert (found["n"], found["coverage"], found["accuracy"]) == (4, 3 / 4, 1)


MESSY = pd.DataFrame(
    [
        *[("cat", "Cat."), ("cat", "kitty"), ("cat", "dog"), ("Dog", "dog"), ("dog", "dog")],
        *[("dog", "I cannot; mail bob@example.org"), ("hound", None), ("fox", "cat, dog")],
        *[("fox", "fox"), ("skip", "eel"), (None, "cat")],
    ],
    columns=["truth", "pred"],
).assign(shop=[*"uuuuuvvvvvv"])
OPTIONS = {
    "no_answer": "*",
    "ignore": ["skip", ""],
    "rename": {"hound": "dog"},
    "rename_pred": {"kitty": "cat"},
    "fold_labels": True,
}
ROUTES = {
    "frame": lambda frame, **options: pb.read(frame, **options),
    "csv": lambda frame, **options: text(frame.to_csv(index=False), **options),
    "arrays": lambda frame, **options: pb.evaluate("truth", y_pred="pred", data=frame, **options),
    "polars": lambda frame, **options: pb.read(pl.from_pandas(frame).lazy(), **options),
    "duckdb": lambda frame, **options: pb.read(duckdb.from_df(frame.astype(object)), **options),
}


@pytest.mark.parametrize("route", ROUTES)
def test_every_option_at_once(route):
    ev = ROUTES[route](MESSY, **OPTIONS)
    assert tuple(ev.labels) == ("cat", "dog", "fox")
    assert ev.confusion().counts.tolist() == [[2, 1, 0], [0, 2, 0], [0, 0, 1]]
    assert ev.confusion().unclassified.tolist() == [0, 2, 1]
    assert ev.by("shop").to_frame()["coverage"].to_dict() == {"u": 1, "v": 0.25}
    said = ev.provenance().to_frame().loc["Cleaning", "value"]
    assert re.findall(r"\d+", said) == ["2", "1", "1", "2", "3"]


@pytest.mark.parametrize("route", ["frame", "arrays", "polars"])
def test_text_answers_meet_a_truth_of_numbers(route):
    frame = pd.DataFrame({"truth": [1, 0, 1, 0], "pred": ["1", "0", "unsure", "1"]})
    ev = ROUTES[route](frame, no_answer="unsure")
    assert (tuple(ev.labels), ev.metric("coverage"), ev.metric("precision")) == (
        (0, 1),
        3 / 4,
        1 / 2,
    )


@pytest.mark.parametrize("saved", [True, False])
def test_answers_reach_a_report_only_with_embed_rows(tmp_path, saved):
    MESSY.to_csv(tmp_path / "a.csv", index=False)
    ev = pb.read(tmp_path / "a.csv" if saved else MESSY, **OPTIONS)
    paths = [tmp_path / f"r.{suffix}" for suffix in ("ipynb", "json", "md")]
    pb.report(ev, paths, by=["shop"])
    assert not any("bob@" in x.read_text() or "cat, dog" in x.read_text() for x in paths)
    assert json.loads(paths[1].read_text())["provenance"]["cleaned_rows"]["no_answer"] == 3
    assert "bob@" in " ".join(ev.rows(pred="unable to classify")["pred"].dropna())


def test_rows_keep_their_place_after_ignoring_and_dropping():
    content = "truth,score\n-100,\n1,0.9\n0,\n-100,0.1\n0,0.7\n"
    with pytest.raises(pb.InputError, match=r"line 4 \(1 row"):
        text(content, ignore=-100)
    ev = text(content, ignore=-100, drop_missing=True)
    assert ev.rows(true=0).index.tolist() == [4]
    arrays = pb.evaluate([9, 1, 0, 9, 0], [0, 0.9, np.nan, 0.1, 0.7], ignore=9, drop_missing=True)
    assert arrays.rows(true=0).index.tolist() == [4]


def test_scores_follow_a_renamed_class():
    frame = pd.DataFrame({"truth": [*"abc"], "p_c": [0.1, 0.2, 0.7], "p_a": [0.8, 0.2, 0.1]})
    frame["p_b"] = 1 - frame.p_a - frame.p_c
    options = {"rename": {"a": "z", "b": "y", "c": "x"}, "labels": [*"zyx"]}
    keyed = pd.DataFrame({"truth": frame.truth, "score": frame.iloc[:, 1:].to_dict("records")})
    keyed["score"] = [{key[2:]: x for key, x in row.items()} for row in keyed.score]
    tables = (frame, pl.from_pandas(frame).lazy(), keyed, pl.from_pandas(keyed).lazy())
    for ev in (
        *(pb.read(table, **options) for table in tables),
        pb.evaluate(frame.truth, frame.iloc[:, 1:], **options),
    ):
        assert (tuple(ev.labels), ev.metric("accuracy")) == (("z", "y", "x"), 1)


def test_unnamed_scores_are_not_reordered_by_a_renaming():
    rename, frame = {0: "zebra", 1: "ant"}, {"truth": [0, 1], "score": [[0.9, 0.1], [0.2, 0.8]]}
    for read in (
        lambda **more: pb.evaluate(*frame.values(), rename=rename, **more),
        lambda **more: pb.read(frame, rename=rename, **more),
        lambda **more: pb.read(pl.LazyFrame(frame), rename=rename, **more),
    ):
        with pytest.raises(pb.InputError, match="sorted order"):
            read()
        assert read(labels=["zebra", "ant"]).metric("accuracy") == 1


def test_a_class_that_no_item_has_is_still_an_answer():
    assert text("truth,pred\nyes,yes\nyes,no\nyes,eh\n", no_answer="*").metric("accuracy") == 0.5
    ev = text("truth,pred\na,a\nb,c\nb,eh\n", no_answer="*", labels=[*"abc"])
    assert ev.metric("coverage") == 2 / 3


def test_a_true_class_cannot_be_no_answer():
    with pytest.raises(pb.InputError, match="`ignore=`"):
        text("truth,pred\na,a\nb,b\nunsure,unsure\n", no_answer="unsure")


def test_one_joined_answer_leaves_the_task_as_it_is():
    content = 'truth,pred\nbilling,billing\nrefund,refund\nrefund,"billing, refund"\nbug,bug\n'
    assert (text(content).task, text(content).metric("accuracy")) == ("multiclass", 3 / 4)
    assert text(content, no_answer="*").metric("coverage") == 3 / 4
    assert text(content, label_sep=",").task == "multilabel"
    listed = {"truth": [*"abbc"], "pred": ["a", ["a", "b"], "b", "c"]}
    assert pb.read(listed, no_answer="*").metric("coverage") == 3 / 4


def test_lists_of_labels_are_cleaned():
    options = {"no_answer": "unsure", "fold_labels": True, "rename_pred": {"bee": "b"}}
    for ev in (
        text("truth,pred\na|b,A|bee\na,unsure\nb,b\n", **options),
        pb.evaluate(
            [["a", "b"], ["a"], ["b"]], y_pred=[["A", "bee"], ["unsure"], ["b"]], **options
        ),
        text("true_a,true_b,pred_a,pred_b\n1,1,1,1\n1,0,unsure,unsure\n0,1,0,1\n", **options),
    ):
        assert (tuple(ev.labels), ev.metric("coverage"), ev.metric("f1_micro")) == (
            ("a", "b"),
            4 / 6,
            1,
        )


def test_a_class_that_two_encodings_split_is_refused():
    raw = "truth,pred\ncafé,tea\ntea,tea\ntea,tea\ntea,tea\n".encode("cp1252")
    raw += "café,café\n".encode()
    with pytest.raises(pb.InputError, match="their encoding"):
        pb.read(io.BytesIO(raw))
    assert pb.read(io.BytesIO(raw), rename={"cafÃ©": "café"}).labels == ["café", "tea"]
