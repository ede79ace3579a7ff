"""`prcbook trend`, `--over` and `--watch`, and the reports that they write."""

import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main


@pytest.fixture
def claims(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pb.datasets.claims(12_000, unlabelled_days=10)
    rows.to_csv("claims.csv", index=False)
    return rows


def prcbook(line):
    return CliRunner().invoke(main, line.split())


def rerun(path):
    names = {}
    for cell in json.loads(Path(path).read_text())["cells"]:
        if cell["cell_type"] == "code" and not cell["outputs"]:
            exec(cell["source"], names)
    return names["trend"]


@pytest.mark.parametrize("command", ["report", "trend"])
def test_an_alarm_leads_the_report_and_gives_status_1(claims, command):
    over = f"{command} claims.csv --groups customer --over date --every month -o r.json -o r.md"
    result = prcbook(f"{over} --watch precision>=0.85")
    alarm = json.loads(Path("r.json").read_text())["trend"]["watch"]["alarm"]
    assert (result.exit_code, alarm >= "2024-09") == (1, True)
    assert f"Alarm since {alarm}" in result.stderr
    assert "Alarm since" in Path("r.md").read_text().splitlines()[2]
    assert prcbook(f"{over} --watch precision>=0.7").exit_code == 0


def test_metrics_watches_too(claims):
    result = prcbook("metrics claims.csv --over date --watch precision>=0.85 --json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["trend"]["periods"][-1]["marks"] == ["unlabelled"]


def test_files_from_a_configuration(claims):
    for month, rows in claims[claims["date"] >= "2024-08"].groupby(claims["date"].str[:7]):
        rows.to_csv(f"{month}.csv", index=False)
    Path("c.toml").write_text('file = "2024-*.csv"\nwatch = "precision>=0.85"\nthreshold = 0.5')
    assert prcbook("trend --config c.toml -o t.ipynb -o t.json").exit_code == 1
    stored = json.loads(Path("t.json").read_text())["trend"]
    assert [one["period"] for one in stored["periods"]] == [f"2024-{n:02}" for n in range(8, 13)]
    assert rerun("t.ipynb").to_dict() == stored


def test_a_notebook_gives_the_same_trend_without_a_file(claims):
    point = pb.read(claims, groups="customer", drop_missing=True).at(pb.Band(0.3, 0.6))
    watch = point.over("date", "quarter").watch("precision>=0.96", false_alarm=0.01)
    assert not pb.report(watch, "r.ipynb").passed
    pd.testing.assert_frame_equal(rerun("r.ipynb").to_frame(), watch.to_frame())


def test_a_period_s_name_stays_text(claims):
    name = "<b>$x$</b> *1*"
    pb.report(pb.trend({name: claims.head(200), "b": claims.head(300)}), ["t.html", "t.md"])
    assert "&lt;b&gt;$x$&lt;/b&gt; *1*" in Path("t.html").read_text()
    assert name not in Path("t.md").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report claims.csv --watch precision>=0.9", "--watch needs --over"),
        ("trend claims.csv --every week", "--every needs --over"),
        ("trend claims.csv --over date --horizon 9", "--horizon needs --watch"),
        ("trend claims.csv --over region", "no evident order"),
        ("trend claims.csv claims.csv", "given twice"),
        ("trend claims.csv gone.csv", "gone.csv"),
    ],
)
def test_mistakes_are_explained(claims, line, message):
    result = prcbook(line)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
