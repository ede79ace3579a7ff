"""`prcbook report` and `prcbook metrics` as a scheduled job uses them."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from tests.support import ROOT


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pb.datasets.toy_binary().to_csv("two.csv", index=False)
    pb.datasets.toy_multiclass().to_csv("three.csv", index=False)
    pb.datasets.payments(4000).to_csv("today.csv", index=False)
    pb.datasets.payments(4000, seed=1).to_csv("last_week.csv", index=False)


def run(line, **options):
    return CliRunner().invoke(main, shlex.split(line), **options)


def figures(line, **options):
    result = run(f"metrics {line} --json", **options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_json_has_the_documented_keys():
    stored = figures("three.csv")
    expected = {
        "format": 1,
        "task": "multiclass",
        "n": 8,
        "labels": [1, 2, 3],
        "pos_label": None,
        "confusion": [[3, 1, 0], [1, 1, 0], [0, 0, 2]],
        "unclassified": [0, 0, 0],
        "policy": None,
        "requirements": [],
    }
    assert {key: stored[key] for key in expected} == expected
    assert stored["metrics"]["f1_macro"] == 0.75
    assert "Columns used" in stored["notes"][0]


def test_undefined_is_null_and_standard_input_works():
    assert figures("-", input="y,score\n1,0.2\n1,0.9\n")["metrics"]["roc_auc"] is None


def test_plain_text():
    assert "75% (6/8)" in run("metrics two.csv").stdout


@pytest.mark.parametrize(
    ("options", "policy"),
    [
        ("two.csv --precision 90%", pb.Threshold(0.7)),
        ("two.csv --maximize f1", pb.Threshold(0.3)),
        ("two.csv --cost-fp 1 --cost-fn 10", pb.Threshold(0.1)),
        ("two.csv --precision 0.9 --npv 0.75", pb.Band(0.2, 0.7, True)),
        ("two.csv --threshold 0", pb.Threshold(0)),
        ("two.csv --band 0.1 0.7", pb.Band(0.1, 0.7)),
        ("three.csv --precision 0.95", pb.MinScore(0.7)),
        ("three.csv --precision 0.95 --per-class", pb.MinScore({1: 0.7, 2: None, 3: 0.4})),
        ("three.csv --max-review 4", pb.MinScore(0.7)),
        ("three.csv --max-review 0.5", pb.MinScore(0.7)),
    ],
)
def test_options_pick_the_chooser(options, policy):
    stored = figures(f"{options} --save-policy policy.json")
    assert pb.load_policy(stored["policy"]) == pb.load_policy("policy.json") == policy


def test_a_cost_matrix_is_matched_by_name():
    Path("costs.csv").write_text(",1,0\n1,0,10\n0,1,0\n")
    assert figures("two.csv --cost-matrix costs.csv")["policy"]["threshold"] == 0.1


def test_a_failed_gate_still_writes_the_report_and_exits_1():
    assert run("metrics last_week.csv --recall 0.7 --save-policy policy.json").exit_code == 0
    result = run(
        "report today.csv --policy policy.json --baseline last_week.csv --by region "
        "--require 'precision>=0.99' --require 'recall>=0.3' -o r.html -o r.json -o r.md"
    )
    assert (result.exit_code, result.stderr) == (1, "Failed: precision>=0.99\n")
    stored = json.loads(Path("r.json").read_text())
    point = pb.read("today.csv").at(pb.load_policy("policy.json"))
    assert [one["passed"] for one in stored["requirements"]] == [False, True]
    assert stored["metrics"]["precision"] == point.metric("precision")
    assert stored["slices"] == [point.by("region").to_dict()]
    before = pb.read("last_week.csv").at(point.policy)
    compared = pb.compare({"baseline": before, "current": point}, paired=False)
    assert stored["comparison"] == compared.to_dict()
    assert "✗ failed" in Path("r.md").read_text()
    assert "✗ failed" in Path("r.html").read_text()


def test_choose_on_one_file_and_check_on_another():
    run("report today.csv --choose-on last_week.csv --recall 0.7 --confidence-level 0.8 -o r.json")
    stored = json.loads(Path("r.json").read_text())
    earlier, today = pb.read("last_week.csv"), pb.read("today.csv")
    plain, sure = (earlier.choose_threshold(recall=0.7, confidence_level=c) for c in (None, 0.8))
    points = [plain, today.at(plain.policy), sure, today.at(sure.policy)]
    assert [row["recall"] for row in stored["operating_points"]] == [
        p.metric("recall") for p in points
    ]
    assert pb.load_policy(stored["policy"]) == sure.policy


def test_without_a_target_there_is_a_menu():
    run("report today.csv -o r.json")
    assert len(json.loads(Path("r.json").read_text())["operating_points"]) >= 3


def test_a_target_out_of_reach_does_not_replace_a_saved_policy():
    Path("policy.json").write_text("earlier")
    result = run("metrics two.csv --precision 1 --recall 1 --save-policy policy.json")
    assert (result.exit_code, Path("policy.json").read_text()) == (1, "earlier")
    assert result.stderr.startswith("Warning: ")


def test_a_saved_policy_settles_the_positive_class():
    Path("named.csv").write_text("y,score\nfraud,0.9\nok,0.6\nfraud,0.4\nok,0.1\n")
    figures("named.csv --pos-label fraud --precision 1 --save-policy policy.json")
    assert figures("named.csv --policy policy.json")["metrics"]["recall"] == 0.5


def test_configuration_format_1_with_paths_from_its_own_folder():
    Path("job").mkdir()
    shutil.copy(ROOT / "tests/samples/config-1.toml", "job/job.toml")
    for name in ("today.csv", "last_week.csv"):
        shutil.move(name, "job")
    assert run("report --config job/job.toml").exit_code == 1
    stored = json.loads(Path("job/weekly.json").read_text())
    assert (stored["title"], stored["labels"][0]) == ("Weekly fraud check", "fraud")
    assert stored["policy"]["target"] == {"recall": 0.7, "max_review": 200}
    more = run("metrics --config job/job.toml --require 'recall>0' --json")
    assert json.loads(more.stdout)["requirements"][:-1] == stored["requirements"]


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        ("precison = 0.9", "Did you mean 'precision'"),
        ("format = 2", "Upgrade"),
        ("by = region", "not valid TOML"),
        ("per-class = 'no'", "true or false"),
        ("precision = [0.9]", "text or a number"),
    ],
)
def test_bad_configuration(content, fix):
    Path("job.toml").write_text(content)
    result = run("metrics two.csv --config job.toml")
    assert (result.exit_code, fix in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("metrics absent.csv", "absent.csv"),
        ("metrics two.csv --pos-label maybe", "--pos-label"),
        ("metrics two.csv --precision 95", "--precision is 95.0. For 95.0%, write 0.95"),
        ("metrics two.csv --band 0.9 0.1", "Swap"),
        ("metrics two.csv --threshold 0.5 --precision 0.9", "--require"),
        ("metrics two.csv --threshold 0.5 --min-score 0.5", "Give one"),
        ("metrics two.csv --save-policy p.json", "--precision"),
        ("metrics three.csv --recall 0.9", "--chooser"),
        ("metrics three.csv --threshold 0.5", "--min-score"),
        ("metrics two.csv --policy three.csv", "not valid JSON"),
        ("metrics two.csv --cost-matrix three.csv", "one row and one column"),
        ("metrics two.csv --precision 0.9 --save-policy two.csv", "also an input"),
        ("metrics - --baseline -", "only once"),
        ("report two.csv -o r.json --threshold 0.5 --save-policy r.json", "named twice"),
    ],
)
def test_bad_input_exits_2_with_one_message(line, fix):
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert fix in result.stderr
    assert "\n" not in result.stderr.split("\n\n")[-1].strip()


@pytest.mark.parametrize("line", ["--debug metrics absent.csv", "metrics absent.csv --debug"])
def test_a_traceback_only_with_debug(line):
    assert "Traceback" in run(line).stderr


def test_the_demo_leaves_other_files_alone():
    Path("payments.csv").write_text("mine")
    assert run("demo .").exit_code == 2
    assert Path("payments.csv").read_text() == "mine"
