"""Gates from the command line and a configuration, and their JUnit XML."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from tests.gates.test_slices_and_baselines import BAD, GOOD, TINY, table
from tests.support import HOSTILE_NAMES

CONFIG = """
file = "new.csv"
threshold = 0.5
by = "region"
each-slice = true
require = ["recall>=0.6", "cost<=100"]
cost-fn = 1
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(north=GOOD * 4).assign(shift="day").to_csv("old.csv", index=False)
    table(north=GOOD, south=BAD, isle=TINY).assign(shift="day").to_csv("new.csv", index=False)
    Path("c.toml").write_text(CONFIG)


def prcbook(line):
    return CliRunner().invoke(main, line.split())


def cases(path):
    return {case.get("name"): case[0].tag for case in ElementTree.parse(path).iter("testcase")}


def test_every_format_has_every_gate():
    Path("c.toml").write_text(f'{CONFIG}baseline = "old.csv"\nfail-if-worse = true')
    result = prcbook("report --config c.toml -o r.xml -o r.json -o r.md -o r.ipynb")
    failed = ["recall>=0.6 for region = south", "current no worse than baseline"]
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [f"Failed: {name}" for name in failed]
    found, suite = cases("r.xml"), ElementTree.parse("r.xml").find("testsuite")
    assert [name for name, tag in found.items() if tag == "failure"] == failed
    assert found["recall>=0.6 for region = isle"] == "skipped"
    assert [suite.get(x) for x in ("tests", "failures", "skipped")] == ["9", "2", "2"]
    stored = json.loads(Path("r.json").read_text())
    assert [one["slice"] for one in stored["skipped_requirements"]] == ["isle", "isle"]
    assert "Failed: 2 of 7" in Path("r.md").read_text()
    names = {}
    for cell in json.loads(Path("r.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code" and not cell["outputs"]:
            exec(cell["source"], names)
    assert names["requirements"].to_list() == stored["requirements"]


def test_the_exit_status():
    assert prcbook("metrics new.csv --by region --require recall>=0.6").exit_code == 0
    assert prcbook("metrics new.csv --by region --require recall>=0.6 --each-slice").exit_code == 1
    assert (
        prcbook("metrics old.csv --baseline new.csv --threshold .5 --fail-if-worse").exit_code == 0
    )
    assert (
        prcbook("metrics new.csv --baseline old.csv --threshold .5 --fail-if-worse").exit_code == 1
    )


def test_a_typed_column_adds_to_the_gated_ones():
    assert "region = south" in prcbook("metrics --config c.toml --by shift").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report new.csv --fail-if-worse", "--fail-if-worse needs --baseline"),
        ("report new.csv --fail-if-worse --baseline gone.csv", "gone.csv"),
        ("report new.csv --each-slice --require recall>=0", "needs a column in --by"),
        ("report new.csv --each-slice --by region", "--require"),
        ("report new.csv --require met --threshold 0.5", "chosen for a target"),
        ("report new.csv --require cost<=5", "--cost-fp"),
        ("report new.csv -o r.xml -o r.md", "would always pass"),
        ("report --config c.toml --cost-fn 0.01", "--cost-fn would change"),
        ("trend --config c.toml", "does not judge"),
    ],
)
def test_a_gate_that_cannot_judge_is_refused(line, message):
    result = prcbook(line)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not list(Path().glob("r*"))


def test_alarms_are_test_cases_too():
    result = prcbook("trend old.csv new.csv --watch recall>=0.9 --watch precision>=0.5 -o t.xml")
    assert result.exit_code == 1
    assert cases("t.xml") == {"recall>=0.9": "failure", "precision>=0.5": "system-out"}


def test_any_name_makes_valid_xml():
    ev = pb.read(table(**dict.fromkeys([*HOSTILE_NAMES, "a\x1bb"], GOOD)))
    pb.report(ev, "r.xml", by="region", require="recall>=1", each_slice=True, title="<&\x00>")
    names = [name.removeprefix("recall>=1 for region = ") for name in cases("r.xml")]
    assert set(names[1:]) == {*HOSTILE_NAMES, r"a\x1bb"}
