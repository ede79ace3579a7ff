"""The code in "How to serve this" runs, and decides as the operating point does."""

import json
import shlex
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main

FRAME = pd.DataFrame({"truth": ["ok", "fraud"] * 2, "score_ok": [0.9, 0.5, 0.6, 0.1]})
EV = pb.read(FRAME, pos_label="fraud")


@pytest.mark.parametrize("point", [EV.at(pb.Threshold(0.5)), EV.choose_threshold(precision=1.0)])
def test_the_code_runs(point, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save, command, _, sql = point.serving().to_frame()["code"]
    exec(save, {"pb": pb, "point": point})
    FRAME[["score_ok"]].to_csv("new.csv", index=False)
    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0
    assert pd.read_csv("labelled.csv").decision.tolist() == FRAME.truth.tolist()
    assert [x for (x,) in duckdb.sql(f"SELECT {sql} FROM 'new.csv'").fetchall()] == list(
        FRAME.truth
    )


def test_only_a_report_with_a_policy_ends_with_it(tmp_path):
    def last_heading(subject):
        pb.report(subject, path := Path(tmp_path, "report.ipynb"))
        sources = ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
        return [text for text in sources if text.startswith("## ")][-1]

    assert last_heading(EV.at(pb.Threshold(0.5))) == "## How to serve this"
    assert last_heading(EV) == "## Provenance"


def test_long_sql_and_a_policy_that_answers_nothing():
    point = pb.read(pb.datasets.catalogue()).at(pb.MinScore(0.8))
    assert point.serving().to_frame()["code"].iloc[-1] == "prcbook apply policy.json --sql"
    assert "nothing to serve" in repr(EV.at(pb.Abstain()).serving())
