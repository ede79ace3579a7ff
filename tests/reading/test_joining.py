"""The truth in another table, and files without a header."""

import io
import json

import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from prcbook.core.policy.decisions import decisions_of

TRUTH = "id,label,shop\n1,a,u\n2,b,u\n3,c,v\n"


def read(given, true=TRUTH, **options):
    return pb.read(io.StringIO(given), truth_from=io.StringIO(true), **options)


@pytest.mark.parametrize(
    ("given", "true", "options"),
    [
        ("id,pred\n3,c\n1,a\n2,a\n", TRUTH, {}),
        ("ID;label\n3;c\n1.0;a\n 2;a\n", TRUTH, {}),
        ("id,answer\n3,c\n1,a\n2,a\n", TRUTH, {}),
        ('{"id":3,"pred":"c"}\n{"id":1,"pred":"a"}\n{"id":2,"pred":"a"}\n', TRUTH, {}),
        ("id,a,b,c\n3,.1,.1,.8\n1,.8,.1,.1\n2,.8,.1,.1\n", TRUTH, {}),
        ("sku,pred\nz,c\nx,a\ny,a\n", "sku,gold\nx,a\ny,b\nz,c\n", {}),
        ("user_id,id,pred\n7,3,c\n7,1,a\n8,2,a\n", "user_id,id,y\n7,1,a\n8,2,b\n7,3,c\n", {}),
        ("3,c\n1,a\n2,a\n", "1,a\n2,b\n3,c\n", {"header": False}),
        ("pred\na\na\nc\n", "label\na\nb\nc\n\n", {}),
        ("pred\na\na\nc\n", TRUTH, {"item_id": False}),
    ],
)
def test_each_prediction_meets_its_truth(given, true, options):
    counts = read(given, true, **options).confusion().counts
    assert counts.tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1]]


def test_ids_and_other_columns_come_along():
    true = pd.read_csv(io.StringIO(TRUTH)).assign(w=[1, 3, 4])
    given = pd.DataFrame({"id": ["3", "1", "2"], "pred": [*"caa"]}, index=[7, 8, 9])
    ev = pb.read(given, truth_from=true, sample_weight="w")
    assert ev.by("shop").to_frame()["accuracy"].to_dict() == {"u": 1 / 4, "v": 1}
    assert ev.rows(true="b").index.tolist() == [9]
    assert decisions_of(ev).predictions.ids("item_id").spelled_out().tolist() == ["3", "1", "2"]


def test_a_submission_with_a_column_for_each_label():
    ev = read("id,x,z\n2,.2,.9\n1,.8,.7\n3,.1,.3\n", "id,x,z\n1,1,0\n2,0,1\n3,0,0\n")
    assert (ev.task, tuple(ev.labels), ev.metric("f1_micro")) == ("multilabel", ("x", "z"), 4 / 5)


@pytest.mark.parametrize(
    ("given", "true", "message"),
    [
        ("id,pred\n1,a\n", TRUTH, r"no prediction for 2 ids .* such as '2'"),
        ("id,pred\n1,a\n2,a\n3,a\n9,a\n", TRUTH, r"no truth .* for 1 id, such as '9'"),
        ("id,pred\n1,a\n2,a\n3,a\n2,b\n", TRUTH, r"repeated id in 1 row, such as '2' at line 5"),
        ("id,pred\n1,a\n2,a\n3,a\n", TRUTH + "3,c,v\n", r"repeated id in 1 row, such as '3'"),
        ("id,pred\n1,a\n,a\n3,a\n", TRUTH, "no id in 1 row"),
        ("pred\na\na\nc\n", TRUTH, "`item_id=False`"),
        ("pred\na\na\n", "label\na\nb\nc\n", "2 rows, but .* has 3"),
        ("shop,pred\nv,a\nu,a\nu,c\n", "shop,label\nu,a\nu,b\nv,c\n", "another order"),
        ("id,label,score\n1,a,.9\n2,a,.8\n3,c,.7\n", TRUTH, "`pred=`"),
    ],
)
def test_what_does_not_match_is_refused_even_when_dropping(given, true, message):
    with pytest.raises(pb.InputError, match=message):
        read(given, true, drop_missing=True)


@pytest.mark.parametrize("header", ["", "label\n"])
def test_a_blank_line_is_no_answer_and_keeps_its_place(header):
    ev = read(f"{header}a\n\nc\n\n", f"{header}a\nb\nc\nc\n", header=bool(header))
    assert (ev.n, ev.metric("coverage"), ev.metric("accuracy")) == (4, 0.5, 1)


def test_lines_may_hold_commas_spaces_and_quotes():
    given = 'big cat\n"No, sorry\nred fox\n'
    ev = read(given, "big cat\nbig cat\nred fox\n", header=False, no_answer="*")
    assert (tuple(ev.labels), ev.metric("coverage")) == (("big cat", "red fox"), 2 / 3)


def test_without_a_header_no_row_is_lost(tmp_path):
    frame = pd.DataFrame([(1, 2), (1, 1), (1, 2), (2, 2)])
    frame.to_csv(tmp_path / "a.csv", header=False, index=False)
    frame.to_excel(tmp_path / "a.xlsx", header=False, index=False)
    for name in ("a.csv", "a.xlsx"):
        ev = pb.read(tmp_path / name, header=False, truth=1, pred=2)
        assert ev.confusion().counts.tolist() == [[1, 2], [0, 1]]


def test_decimal_commas_in_a_bare_list_are_not_guessed():
    files = "0,9\n0,2\n0,6\n", "1\n0\n0\n"
    with pytest.raises(pb.InputError, match="`decimal=','`"):
        read(*files, header=False)
    assert read(*files, header=False, decimal=",").metric("roc_auc") == 1


def test_frames_whose_indexes_differ_are_not_joined_by_line():
    with pytest.raises(pb.InputError, match="index"):
        pb.read(pd.DataFrame({"pred": [*"ba"]}, [1, 0]), truth_from=pd.DataFrame({"y": [*"ab"]}))


def test_an_engine_refuses_by_name():
    with pytest.raises(pb.InputError, match="`truth_from=`"):
        pb.read(pl.LazyFrame({"pred": ["a"]}), truth_from={"truth": ["a"]})


def test_other_ids_are_not_paired_by_line():
    first, second = (
        read(f"id,pred\n{x},a\n{y},b\n3,b\n", "id,y\n1,a\n2,a\n3,b\n") for x, y in ("12", "21")
    )
    # Each gets another item wrong. Paired by line, they would seem to give the same answers.
    low, high = pb.compare([first, second]).interval("accuracy")["model 2"]
    assert (low, high) != pb.compare([first, first]).interval("accuracy")["model 2"]


def test_a_report_reads_both_files_again_and_overwrites_neither(tmp_path, monkeypatch):
    given, true = tmp_path / "p.csv", tmp_path / "t.json"
    given.write_text("id,pred\n3,c\n1,a\n2,a\n")
    pd.read_csv(io.StringIO(TRUTH)).to_json(true, orient="records")
    ev = pb.read(given, truth_from=true)
    with pytest.raises(pb.InputError):
        pb.report(ev, true)
    command = ["report", str(given), "--truth-from", str(true), "-o", str(true)]
    assert CliRunner().invoke(main, command).exit_code == 2
    pb.report(ev, [tmp_path / "r.ipynb", tmp_path / "r.json"])
    stored = json.loads((tmp_path / "r.json").read_text())["provenance"]["truth_from"]
    assert (stored["file"], len(stored["sha256"])) == ("t.json", 64)
    notebook = (tmp_path / "r.ipynb").read_text()
    assert str(tmp_path) not in notebook
    cells = ("".join(cell["source"]) for cell in json.loads(notebook)["cells"])
    monkeypatch.chdir(tmp_path)
    space = {"pb": pb}
    exec(next(code for code in cells if "pb.read(" in code), space)
    assert space["ev"].metric("accuracy") == 2 / 3
