import csv
import gzip
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from prcbook.reading.writing import csv_bytes
from tests.reading.tables import as_xlsx

BAND = pb.Band(0.2, 0.7, labels=("ok", "fraud"), pos_label="fraud")
MINIMUM = pb.MinScore({"a": 0.6, "b": 0.8, "c": None}, labels=("a", "b", "c"))
NEW = 'id,amount,note,score\n007,1.50,NA,0.90\n008,-2,"x, y",0.5\n009,1e3,,0.1\n'


@pytest.fixture
def apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(policy, content, *options, output="out.csv"):
        policy.save("policy.json")
        Path("new.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["apply", "policy.json", "new.csv", "-o", output, *options]
        return CliRunner().invoke(main, arguments)

    return run


def rows_in(name, sep=","):
    with Path(name).open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream, delimiter=sep))


def test_columns_are_kept_as_written_and_the_queue_holds_the_rest(apply):
    result = apply(BAND, NEW, "--review-queue", "queue.csv")
    assert "Classified 66.7% (2/3); 1 item to review." in result.output
    written = rows_in("out.csv")
    assert [row[:-1] for row in written] == rows_in("new.csv")
    assert [row[-1] for row in written] == ["decision", "fraud", "", "ok"]
    assert rows_in("queue.csv") == [written[0], written[2]]


@pytest.mark.parametrize(
    ("policy", "content", "options", "expected"),
    [
        (BAND, "p_ok\n0.1\n0.5\n0.9", [], ["fraud", "", "ok"]),
        (BAND, "fraud,ok\n0.9,0.1\n0.1,0.9", [], ["fraud", "ok"]),
        (BAND, "pred,score\nfraud,0.9\nok,0.1", [], ["fraud", "ok"]),
        (BAND, "pred,confidence\nfraud,0.9\nok,0.95\nok,0.6", [], ["fraud", "ok", ""]),
        (BAND, "truth,score\nok,0.9\n,0.1", [], ["fraud", "ok"]),
        (BAND, "risk\n0.9", ["--score", "risk"], ["fraud"]),
        (BAND, "id,score\n1,\n2,0.9", ["--drop-missing"], ["fraud"]),
        (BAND, as_xlsx([["score"], [0.9], [0.1]]), [], ["fraud", "ok"]),
        (pb.Threshold(0.5), "score\n0.5\n0.4", [], ["1", "0"]),
        (pb.Threshold(0.8), "pred,score\n1,0.9\n1,0.6\n0,0.1", [], ["1", "0", "0"]),
        (pb.Threshold(0.5), "p0,p1\n0.4,0.6\n0.6,0.4", [], ["1", "0"]),
        (pb.Threshold(0.5), "score_spam\n0.6\n0.4", [], ["spam", "not spam"]),
        (pb.Threshold(0.3), "p_a,p_b\n0.4,0.6\n0.1,0.9", ["--pos-label", "a"], ["a", "b"]),
        (MINIMUM, "p_c,p_a,p_b\n.1,.7,.2\n.1,.2,.7\n.9,.05,.05", [], ["a", "", ""]),
        (MINIMUM, 'probability\n"[0.1,0.8,0.1]"', [], ["b"]),
        (MINIMUM, 'probability\n"[0.1,0.8,0.1]"', ["--labels", "b,a,c"], ["a"]),
        (MINIMUM, "pred,confidence\na,0.7\nb,0.7", [], ["a", ""]),
        (pb.MinScore(0.7), "pred,confidence\nx,0.7\ny,0.6\nz,0.9", [], ["x", "", "z"]),
        (pb.MinScore(0.7), "p_x,p_y,p_z\n.1,.1,.8\n.4,.3,.3", [], ["z", ""]),
        (
            pb.Threshold(0.3, labels=("not b", "b"), pos_label="b"),
            "p_a,p_b,p_c\n.6,.3,.1\n.1,.2,.7",
            [],
            ["b", "not b"],
        ),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_decisions(apply, policy, content, options, expected):
    result = apply(policy, content, *options)
    assert result.exit_code == 0, result.output
    assert [row[-1] for row in rows_in("out.csv")[1:]] == expected


def test_many_labels(apply):
    policy = pb.Band({"a": 0.2, "b": 0.5}, {"a": 0.8, "b": 0.5}, labels=("a", "b"))
    apply(policy, "score_b,score_a\n0.5,0.1\n0.4,0.5\n", "--review-queue", "queue.csv")
    assert [x[2:] for x in rows_in("out.csv")] == [
        ["decision_b", "decision_a"],
        ["1", "0"],
        ["0", ""],
    ]
    assert len(rows_in("queue.csv")) == 2


def test_a_chosen_policy_decides_as_it_did_when_chosen(apply, shared_data):
    path = shared_data / "yardstick_hpc_cv.csv"
    point = pb.read(path).choose_min_score(precision=0.8)
    frame = pd.read_csv(path, dtype=str)
    apply(point.policy, frame.drop(columns="obs").to_csv(index=False))
    decided = pd.read_csv("out.csv").decision
    assert decided.notna().mean() == pytest.approx(point.coverage)
    assert (decided == frame.obs).sum() == point.confusion().counts.trace()


@pytest.mark.parametrize(
    ("policy", "content", "message"),
    [
        (MINIMUM, "p_a,p_b\n0.4,0.6", "policy is for the classes"),
        (MINIMUM, "p_a,p_b,p_c,p_d\n.1,.2,.3,.4", "policy is for the classes"),
        (MINIMUM, "p_x,p_y,p_z\n.2,.3,.5", "policy is for the classes"),
        (MINIMUM, "pred,confidence\nd,0.9", "'d'"),
        (MINIMUM, "score\n0.9", "3 classes"),
        (BAND, "score_spam\n0.9", "policy is for the classes"),
        (BAND, "p_fraud,p_ok,p_other\n.2,.3,.5", "policy is for the classes"),
        (BAND, "truth,score\n1,0.9\n0,0.1", "policy is for the classes"),
        (BAND, "pred\nok", "needs scores"),
        (BAND, "id,score\n1,0.9\n2,\n", "line 3"),
        (BAND, "id,score\n1,0.9\n2,inf\n", "line 3"),
        (BAND, "Decision,score\nx,0.9", "--column"),
    ],
)
def test_refusals_leave_the_earlier_output(apply, policy, content, message):
    Path("out.csv").write_text("earlier")
    result = apply(policy, content)
    assert (result.exit_code, Path("out.csv").read_text()) == (2, "earlier")
    assert message in result.output


@pytest.mark.parametrize("output", ["new.csv", "policy.json", "absent/out.csv", "out.xlsx"])
def test_outputs_that_cannot_be(apply, output):
    assert apply(BAND, NEW, output=output).exit_code == 2
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "policy.json"]
    assert Path("new.csv").read_text() == NEW


@pytest.mark.parametrize(
    ("output", "load"),
    [
        ("out.parquet", lambda path: pd.read_parquet(path).to_dict("records")),
        ("out.json", lambda path: json.loads(path.read_text())),
        (
            "out.jsonl.gz",
            lambda x: [*map(json.loads, gzip.decompress(x.read_bytes()).splitlines())],
        ),
    ],
)
def test_other_formats(apply, output, load):
    apply(BAND, NEW, output=output)
    first, second, _ = load(Path(output))
    assert (first["id"], first["score"], first["decision"]) == ("007", 0.9, "fraud")
    assert pd.isna(second["decision"])


def test_parquet_keeps_its_types(apply):
    frame = pd.DataFrame(
        {
            "when": pd.to_datetime(["2024-05-01", "2024-05-02"], utc=True),
            "big": pd.array([2**60 + 1, None]),
            "tags": [["a"], []],
            "score": pd.Series([0.7, 0.1], dtype="float32"),
        }
    )
    apply(BAND, frame.to_parquet(), output="out.parquet")
    before, after = (
        pd.read_parquet(x, dtype_backend="pyarrow") for x in ("new.csv", "out.parquet")
    )
    assert after.pop("decision").tolist() == ["fraud", "ok"]
    assert after.astype(str).equals(before.astype(str))


def test_semicolons_and_decimal_commas_stay(apply):
    apply(BAND, "Betrag;score\n-1,50;0,9\n")
    assert rows_in("out.csv", ";")[1] == ["-1,50", "0,9", "fraud"]


def test_standard_output_holds_only_the_table(apply):
    assert apply(BAND, "score\n0.9\n", output="-").stdout.split() == ["score,decision", "0.9,fraud"]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =cmd|x"])
def test_formulas_are_neutralised_in_cells_and_headings(cell):
    text = csv_bytes(pd.DataFrame({cell: pd.Categorical([cell])})).decode()
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["'" + cell]] * 2


@pytest.mark.parametrize("cell", ["-1", "+0,5", "-1e-07", "-12.5%", "-", "a=b", 'x"\ny'])
def test_other_cells_are_written_as_they_are(cell):
    text = csv_bytes(pd.DataFrame({"x": [cell]})).decode()
    assert list(csv.reader(io.StringIO(text, newline="")))[1] == [cell]


def test_apply_neutralises_what_it_copies(apply):
    apply(pb.MinScore(0.5), "note,p_=a,p_b\n=HYPERLINK(1),0.75,0.25\n")
    assert rows_in("out.csv")[1] == ["'=HYPERLINK(1)", "0.75", "0.25", "'=a"]
