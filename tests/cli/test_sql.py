"""`prcbook apply --sql` selects what `prcbook apply` writes."""

from pathlib import Path

import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main

FRAME = pd.DataFrame({"p_a": [0.9, 0.5, 0.2], "p_b": [0.1, 0.5, 0.8]})


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("new.csv", index=False)


def apply(policy, *arguments):
    policy.save("policy.json")
    return CliRunner().invoke(main, ["apply", "policy.json", *arguments])


@pytest.mark.parametrize(
    ("policy", "options"),
    [
        (pb.Band(0.5, 0.9), "--score p_a --labels ham,spam --pos-label spam"),
        (pb.Band(0.5, 0.9, labels=["a", "b"], pos_label="b"), "--score p_a"),
        (pb.MinScore({"a": 0.5, "b": 0.9}), "--score p_b,p_a --column answer"),
        (pb.Threshold({"a": 0.5, "b": 0.8}), "--score p_a --score p_b"),
        (
            pb.read(FRAME.assign(truth=list("abb")), score="p_*")
            .choose_min_score(precision=1.0)
            .policy,
            "",
        ),
    ],
)
def test_the_same_decisions(policy, options):
    sql = apply(policy, "--sql", *options.split()).stdout
    assert apply(policy, "new.csv", "-o", "out.parquet", *options.split()).exit_code == 0
    expected = duckdb.sql("SELECT * EXCLUDE (p_a, p_b) FROM 'out.parquet'")
    found = duckdb.sql(f"SELECT {sql} FROM 'new.csv'")
    assert found.fetchall() == expected.fetchall()
    assert " AS " not in sql or found.columns == expected.columns


def test_to_a_file():
    apply(pb.Threshold(0.5), "--sql", "--dialect", "spark", "-o", "rule.sql")
    assert Path("rule.sql").read_text() == pb.Threshold(0.5).to_sql(dialect="spark") + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new.csv --sql", "reads no FILE"),
        ("--sql --score p_*", "List the columns"),
        ("--sql --top-score p", "Give --pred"),
        ("--sql -o policy.json", "also an input"),
        ("new.csv -o out.csv --dialect spark", "Add --sql"),
        ("new.csv", "--output"),
        ("", "or give --sql"),
    ],
)
def test_refusals(arguments, message):
    result = apply(pb.Threshold(0.5), *arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
