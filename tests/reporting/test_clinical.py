"""Clinical terms, named metrics and ranges, in reports and on the command line."""

import json
import re
from base64 import b64decode
from html import unescape

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main


@pytest.fixture
def study():
    random = np.random.default_rng(0)
    truth = random.random(400) < 0.3
    score = 1 / (1 + np.exp(-random.normal(2 * truth - 1.5)))
    age = random.integers(20, 90, 400)
    return pd.DataFrame({"truth": truth * 1, "score": score.round(4), "age": age})


def printed(*arguments):
    result = CliRunner().invoke(main, ["metrics", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def words_of(path):
    """What a reader sees of a notebook, pictures included, up to its provenance."""
    parts = []
    for cell in json.loads(path.read_text())["cells"]:
        if cell["source"] == "## Provenance":
            break
        parts += [cell["source"]] * (cell["cell_type"] == "markdown")
        for output in cell.get("outputs", ()):
            html = output["data"]["text/html"]
            pictures = [b64decode(one).decode() for one in re.findall(r'base64,([^"]+)', html)]
            parts += [re.sub("<[^>]*>", " ", one) for one in (html, *pictures)]
    return unescape(" ".join(parts))


def test_a_clinical_report_has_that_fields_words_and_figures(study, tmp_path):
    point = pb.read(study).choose_threshold(specificity=0.8)
    paths = [tmp_path / "r.ipynb", tmp_path / "r.json"]
    pb.report(point, paths, terms="clinical", bins={"age": [40, 60]})
    words = words_of(paths[0])
    assert not re.findall(r"(?i)(?<!average )(?:recall|precision)\b", words)
    for wanted in ("Sensitivity", "PPV", "NPV", "1 − specificity", "Youden", "40 to under 60"):
        assert wanted in words
    stored = json.loads(paths[1].read_text())
    assert stored["metrics"]["recall"] == point.metric("recall")
    assert stored["intervals"]["youden"] == list(point.interval("youden"))
    assert [one["target"]["specificity"] for one in stored["fixed_specificity"]] == [0.8, 0.9, 0.95]
    expected = point.roc_curve().at(fpr=0.05).interval("recall")
    assert stored["fixed_specificity"][-1]["intervals"]["recall"] == pytest.approx(expected)
    assert stored["decision_curve"]["model"] == point.decision_curve().to_frame()["model"].tolist()
    names = {}
    for cell in json.loads(paths[0].read_text())["cells"]:
        if cell["cell_type"] == "code" and "provenance" not in cell["source"]:
            exec(cell["source"], names)
    assert names["point"].policy == point.policy


def test_the_users_own_words_stay(study, tmp_path):
    named = study.assign(
        truth=np.where(study["truth"], "recall", "no recall"),
        **{"precision lab": np.where(study["age"] > 50, "high precision", "plain")},
    )
    ev = pb.read(named, pos_label="recall")
    pb.report(ev, tmp_path / "r.ipynb", terms="clinical", by="precision lab", require="recall > 0")
    words = words_of(tmp_path / "r.ipynb")
    for own in ("“recall”", "no recall", "precision lab", "high precision", "recall > 0"):
        assert own in words
        assert own.replace("recall", "sensitivity").replace("precision", "PPV") not in words
    assert "sensitivity is" in words


@pytest.mark.parametrize("target", [{"fpr": 0.1}, {"specificity": 0.9}])
def test_will_it_hold_shows_the_rate_that_was_the_target(study, tmp_path, target):
    point, [name] = pb.read(study).choose_threshold(**target), target
    pb.report(point, tmp_path / "r.json")
    plain, guaranteed = json.loads((tmp_path / "r.json").read_text())["operating_points"]
    assert plain[name] == point.metric(name) != guaranteed[name]


def test_flags_and_configuration_keys(study, tmp_path):
    study.to_csv(file := tmp_path / "p.csv", index=False)
    (config := tmp_path / "c.toml").write_text('terms = "clinical"\nby = "age"\nbins = [40, 60]')
    text = printed(file, "--terms", "clinical", "--bins", "age=40,60")
    assert text == printed(file, "--config", config)
    assert "Sensitivity" in text
    assert "Risk threshold" in text
    stored = json.loads(printed(file, "--by", "age", "--bins", "60", "--decision-curve", "--json"))
    rates = {
        one["value"]: one["metrics"]["selection_rate"] for one in stored["slices"][0]["slices"]
    }
    flagged, old = study["score"] >= 0.5, study["age"] >= 60
    assert rates == {"under 60": flagged[~old].mean(), "60 and up": flagged[old].mean()}
    assert len(stored["decision_curve"]["threshold"]) == 99


def test_named_metrics_on_the_command_line(tmp_path):
    (file := tmp_path / "grades.csv").write_text("truth,pred\n1,1\n2,4\n4,4\n4,2\n1,2\n2,2\n")
    asked = file, "--labels", "1,2,3,4", "--metric", "quadratic_kappa", "--metric", "lr+"
    stored = json.loads(printed(*asked, "--json"))
    assert stored["metrics"]["quadratic_kappa"] == pytest.approx(0.470588, abs=1e-6)
    assert stored["per_class"][3]["positive_likelihood_ratio"] == 2
    assert "Quadratic kappa" in printed(*asked)


@pytest.mark.parametrize("engine", ["memory", "duckdb", "polars"])
def test_ranges_are_those_of_pandas(study, tmp_path, engine):
    study["dose"] = (study["age"] // 10 / 10).astype(np.float32).mask(study["age"] < 25)
    study.to_parquet(path := tmp_path / "p.parquet")
    source = study
    if engine != "memory":
        module = pytest.importorskip(engine)
        source = module.read_parquet(str(path)) if engine == "duckdb" else module.scan_parquet(path)
    ev = pb.read(source)
    cut = pd.cut(study["age"], [0, 40, 60, 99], right=False).value_counts(sort=False).tolist()
    by_age = ev.by("age", bins=[40, 60])
    assert [by_age[key].n for key in ("under 40", "40 to under 60", "60 and up")] == cut
    by_dose = ev.by("dose", bins=[0.7])
    assert by_dose["0.7 and up"].n == (study["age"] >= 70).sum()
    assert by_dose[None].n == (study["age"] < 25).sum()


def test_a_dropped_row_counts_in_its_own_range(study):
    study.loc[0, ["truth", "score", "age"]] = 1, np.nan, 70
    slices = pb.read(study, drop_missing=True).by("age", bins=[60])
    unanswered = {key: part.to_dict()["unanswered"] for key, part in slices.items()}
    assert unanswered == {"under 60": 0, "60 and up": 1}


@pytest.mark.parametrize("bins", [4, [], [60, 40], [40, 40], ["a"], [40, np.nan]])
def test_edges_must_be_rising_numbers(study, bins):
    with pytest.raises(pb.InputError, match="in rising order"):
        pb.read(study).by("age", bins=bins)


def test_only_one_column_of_numbers_is_cut(study):
    ev = pb.read(study.assign(site="north"))
    with pytest.raises(pb.InputError, match="the value 'north'"):
        ev.by("site", bins=[1])
    with pytest.raises(pb.InputError, match="several"):
        ev.by(["age", "age"], bins=[1])


def test_no_slice_is_the_worst_at_being_flagged(study):
    ev = pb.read(study)
    summary = ev.by(study["truth"], metrics="selection_rate").summary
    assert re.search("runs from .* in “1” to .* in “0”. That gap is more than noise", summary)
    with pytest.raises(pb.InputError, match="neither better nor worse"):
        ev.choose_threshold(maximize="selection_rate")


def test_a_target_for_each_class_is_shown_by_the_worst_class():
    point = pb.read(pb.datasets.catalogue(n=1500)).choose_min_score(precision=0.7, every_class=True)
    shown = pb.side_by_side({"plain": point}).to_frame()["worst_precision"].item()
    assert shown == point.per_class(confidence_level=None).to_frame()["precision"].min()
