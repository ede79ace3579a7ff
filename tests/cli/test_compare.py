"""`prcbook compare`, and pairing models' rows by their ids."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import f1_score, roc_auc_score

import prcbook as pb
from prcbook.cli.main import main
from tests.support import ROOT

TWO = "id,y_true,prob_xgb,prob_lr\n1,1,.9,.4\n2,0,.2,.6\n3,1,.8,.7\n4,0,.3,.5\n"
STACKED = (
    "id,model,y_true,y_score\n1,A,1,.9\n2,A,0,.2\n3,A,1,.8\n4,A,0,.3\n"
    "4,B,0,.5\n1,B,1,.4\n2,B,0,.6\n3,B,1,.7\n"
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.csv").write_text(TWO)
    Path("stacked.csv").write_text(STACKED)


@pytest.fixture
def pair():
    """Sorted by class, so that the truths cannot show a shuffle within a class."""
    random, truth = np.random.default_rng(0), np.repeat([0, 1], 40)
    old = pd.DataFrame({"id": range(80), "truth": truth, "score": random.random(80) + truth / 3})
    new = old.assign(score=old.score + truth / 20 + random.random(80) / 50)
    return old, new, new.sample(frac=1, random_state=0).sort_values("truth", kind="stable")


def run(line):
    return CliRunner().invoke(main, shlex.split(line))


def compared(line):
    result = run(f"compare {line} -o c.json")
    assert result.exit_code == 0, result.stderr
    return json.loads(Path("c.json").read_text())


def each(line, metric="roc_auc"):
    return {model["name"]: model["metrics"][metric] for model in compared(line)["models"]}


def rerun(path):
    names = {}
    for cell in json.loads(Path(path).read_text())["cells"]:
        if cell["cell_type"] == "code" and not cell["outputs"]:
            exec(cell["source"], names)
    return names["comparison"]


def test_a_column_for_each_model():
    assert each("two.csv --models prob_xgb,prob_lr") == {"prob_xgb": 1, "prob_lr": 0.5}


def test_the_refusal_of_stacked_models_names_a_command_that_works():
    advice = re.search("`prcbook compare FILE (.*?)`", run("metrics stacked.csv").stderr)[1]
    assert each(f"stacked.csv {advice}") == {"A": 1, "B": 0.5}


def test_a_model_takes_no_other_columns_of_scores_or_classes():
    table = pd.DataFrame({"truth": [1, 1, 0, 0, 1], "pred": [1, 1, 0, 0, 1]})
    table = table.assign(a=[0.9, 0.1, 0.6, 0.2, 0.3], b=[1, 0, 1, 1, 1], stars=[5, 4, 1, 3, 2])
    table.assign(score=[0.9, 0.8, 0.1, 0.2, 0.7]).to_csv("t.csv", index=False)
    f1 = {"a": f1_score(table.truth, table.a > 0.5), "b": f1_score(table.truth, table.b)}
    assert each("t.csv --models a,b", "f1") == pytest.approx(f1)
    areas = {name: roc_auc_score(table.truth, table[name]) for name in ("a", "stars")}
    assert each("t.csv --models a,stars") == pytest.approx(areas)


def test_several_columns_for_each_model():
    Path("t.csv").write_text(
        "y,x_a,x_b,x_c,z_c,z_b,z_a\na,.8,.1,.1,.1,.1,.8\nb,.1,.8,.1,.8,.1,.1\nc,.1,.1,.8,.8,.1,.1\n"
    )
    assert each("t.csv --models x_*,z_*", "accuracy") == {"x": 1, "z": pytest.approx(2 / 3)}


def test_files_are_named_by_what_tells_them_apart_and_paired_by_id(pair):
    old, new, shuffled = pair
    for folder, table in (("v1", old), ("v2", shuffled)):
        Path(folder).mkdir()
        table.to_csv(f"{folder}/pred.csv", index=False)
    found = compared("v*/pred.csv --metric roc_auc --confidence-level 90%")["comparison"]
    in_order = {"v1": pb.read(old), "v2": pb.read(new)}
    expected = pb.compare(in_order, metrics="roc_auc", confidence_level=0.9).to_dict()
    assert found["summary"] == expected["summary"]
    assert found["models"][0]["metrics"] == [pytest.approx(expected["models"][0]["metrics"][0])]


@pytest.mark.parametrize(
    "read",
    [
        pb.read,
        lambda x: pb.read(x.rename(columns={"id": "filename"})),
        lambda x: pb.read(x.set_index("id")),
        lambda x: pb.read(x.assign(index=range(80), request_id=x.score.astype(str) + "r")),
        lambda x: pb.read(x.rename(columns={"id": "sku"}), item_id="sku"),
        lambda x: pb.evaluate(x.truth, x.score, item_id=x.id),
    ],
)
def test_shuffled_rows_give_what_ordered_ones_do(pair, read):
    old, new, shuffled = pair
    expected = pb.compare([pb.evaluate(x.truth, x.score) for x in (old, new)]).p_value("roc_auc")
    assert expected["model 2"] < 0.01
    assert pb.compare([read(old), read(shuffled)]).p_value("roc_auc") == pytest.approx(expected)


def test_declining_ids_pairs_by_position(pair):
    old, new, _ = pair
    expected = pb.compare([pb.read(old), pb.read(new)]).p_value("roc_auc")
    other = pb.evaluate("truth", "score", data=new.assign(id=new.id + 100), item_id=False)
    assert pb.compare([pb.read(old), other]).p_value("roc_auc") == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x[x.id != 7], "'b' lacks 1 id that 'a' has, such as '7'"),
        (lambda x: pd.concat([x, x[:2].assign(id=[90, 91])]), "'b' has 2 ids that 'a' lacks"),
        (
            lambda x: pd.concat([x, x[3:4]]),
            "'b' has a repeated id in 1 row, such as '3' at line 82",
        ),
        (lambda x: x.assign(id=x.id.where(x.id != 1)), "'b' has no id in 1 row, first at line 3"),
        (lambda x: x.assign(id=x.id + 100), "give --no-item-id"),
        (lambda x: x.assign(id=x.id[::-1].to_numpy()), "truths differ in 80 rows.*matched by id"),
    ],
)
def test_ids_that_do_not_match_are_refused(pair, change, message):
    pair[0].to_csv("a.csv", index=False)
    change(pair[1]).to_csv("b.csv", index=False)
    result = run("compare a.csv b.csv")
    assert (result.exit_code, Path("compare.html").exists()) == (2, False)
    assert re.search(f"{message}.*give --no-paired", result.stderr)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("two.csv", "--models, or .* --models-in"),
        ("two.csv ./two.csv", "are one file"),
        ("two.csv --models prob_lr", "only the model 'prob_lr'"),
        ("two.csv --models prob_lr,prob_*", "'prob_lr' twice"),
        ("two.csv --models prob_lr,svm", "no column 'svm' for --models"),
        ("two.csv --models a,b --score c", "leave out --score"),
        ("two.csv --models a,b --models-in c", "Give one"),
    ],
)
def test_options_that_name_no_two_models(line, message):
    result = run(f"compare {line}")
    assert result.exit_code == 2
    assert re.search(message, result.stderr)


def test_every_format_from_a_configuration():
    Path("c.toml").write_text(
        'file = "stacked.csv"\nmodels-in = "model"\nmetric = ["roc_auc"]\nthreshold = 0.65\n'
        'output = ["c.html", "c.pdf", "c.md", "c.json", "c.ipynb"]\n'
    )
    result = run("compare --config c.toml")
    assert "Paired: the same 4 items" in result.stdout
    assert Path("c.pdf").read_bytes().startswith(b"%PDF")
    for name in ("c.html", "c.md"):
        assert "do not clearly differ on ROC AUC" in Path(name).read_text(encoding="utf-8")
    assert rerun("c.ipynb").to_dict() == json.loads(Path("c.json").read_text())["comparison"]


def test_a_notebook_pairs_packed_rows_as_the_report_did(pair):
    pair[0].to_csv("old.csv", index=False)
    result = pb.compare({"old": pb.read("old.csv"), "new": pb.read(pair[2])})
    pb.report(result, "c.ipynb")
    assert rerun("c.ipynb").p_value("roc_auc") == pytest.approx(result.p_value("roc_auc"))


def test_the_three_prompts_of_the_manual():
    page = (ROOT / "docs/comparing.md").read_text(encoding="utf-8").split("### Three prompts")[1]
    code, command = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    exec(code, {"Path": Path})
    stored = compared(command.replace("\\\n", "").removeprefix("prcbook compare"))
    verdict = stored["comparison"]["models"][0]["metrics"][0]
    assert (verdict["metric"], verdict["method"]) == ("recall_overall_micro", "McNemar")
    figures = {"terse": {}, "polite": {}, "steps": {}}
    for model in stored["comparison"]["models"]:
        for row in model["metrics"]:
            figures["terse"][row["metric"]] = row["baseline"]
            figures[model["name"]][row["metric"]] = row["value"]
    for name, own in figures.items():
        row = re.findall(r"(\d)/(\d)", re.search(rf"^\| {name} .*", page, re.MULTILINE)[0])
        shown = [own[key] for key in ("coverage", "accuracy", "recall_overall_micro")]
        assert shown == [int(part) / int(whole) for part, whole in row]
