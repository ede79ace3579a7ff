"""Planning an audit, and reading its sheet back as people return it."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import prcbook as pb
from benchmarks import _audits
from prcbook.cli.main import main

TRUTH, SCORES = _audits.simulated(0.1, 1.2, size=3000)
POOL = pd.DataFrame({"id": [f"{k:05}" for k in range(3000)], "text": "=A1 café", "score": SCORES})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def labelled(pool=POOL, truth=TRUTH, **options):
    sheet = pb.plan_audit(pool, 200, **options).to_frame()
    return sheet.assign(truth=truth[sheet.index])


def figures(ev):
    return [ev.metric("precision"), ev.metric("recall"), *ev.interval("precision")]


def prcbook(line):
    return CliRunner().invoke(main, line.split())


def test_the_sheet_is_a_shuffled_seeded_sample_that_stands_for_the_pool():
    plan = pb.plan_audit(POOL.set_index("id"), 200)
    sheet = plan.to_frame()
    assert list(sheet) == ["text", "score", "truth", "audit_stratum", "audit_weight"]
    assert (sheet.index.nunique(), sheet.truth.isna().all()) == (200, True)
    assert sheet.score.tolist() == SCORES[sheet.index.astype(int)].tolist()
    assert sheet.audit_weight[sheet.score >= 0.5].sum() == pytest.approx((SCORES >= 0.5).sum())
    assert sheet.audit_weight.sum() == pytest.approx(3000)
    assert sheet.audit_stratum[:30].nunique() > 4
    same, other = (labelled(seed=seed).id.tolist() for seed in (0, 1))
    assert same == sheet.index.tolist() != other


def test_the_plan_foresees_the_widths():
    widths = pb.plan_audit(POOL, 200).widths.loc["precision"]
    found = np.ptp(pb.read(labelled()).interval("precision"))
    assert widths.planned == pytest.approx(found, rel=0.3)
    assert widths.doubled < widths.planned < widths.random / 2


def test_blank_rows_are_made_up_for_within_their_strata():
    sheet = labelled().sort_values("id")
    sheet["truth"] = sheet.truth.mask(np.arange(200) < 60)
    by_stratum = sheet.groupby("audit_stratum")
    positives = by_stratum.truth.mean() * by_stratum.audit_weight.sum()
    found = positives[by_stratum.score.min() >= 0.5].sum() / positives.sum()
    sheet.to_csv("sheet.csv", index=False)
    for ev in (pb.read(sheet), pb.read("sheet.csv")):
        assert (ev.n, ev.metric("recall")) == (140, pytest.approx(found))
        assert "60 rows of 200 are still blank" in " ".join(ev.notes)


def test_a_stratum_needs_one_label():
    sheet = labelled().astype({"truth": float})
    rows = sheet.index[sheet.audit_stratum == sheet.audit_stratum.min()]
    sheet.loc[rows[1:], "truth"] = np.nan
    assert pb.read(sheet).metric("precision") == pytest.approx(figures(pb.read(labelled()))[0])
    sheet.loc[rows, "truth"] = np.nan
    with pytest.raises(pb.InputError, match="No row of the stratum 's1 of"):
        pb.read(sheet)
    with pytest.raises(pb.InputError, match="no labels yet"):
        pb.read(sheet.assign(truth=None))


def test_lost_rows_and_lost_cells_are_noticed():
    sheet = labelled()
    assert "Rows were removed" not in " ".join(pb.read(sheet).notes)
    for less in (sheet[3:], sheet[sheet.audit_stratum != sheet.audit_stratum.min()]):
        assert "Rows were removed" in " ".join(pb.read(less).notes)
    sheet.iloc[4, -2] = None
    with pytest.raises(pb.InputError, match="no stratum or no weight at row 4"):
        pb.read(sheet)


def test_a_workbook_survives_typing_and_sorting():
    POOL.to_csv("pool.csv", index=False)
    assert prcbook("audit pool.csv -n 200 -o sheet.xlsx").exit_code == 0
    book = openpyxl.load_workbook("sheet.xlsx")
    sheet = book.active
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=A1 café", "s")
    for at, row in enumerate(sorted(sheet.iter_rows(min_row=2, values_only=True)), 2):
        label = int(TRUTH[int(row[0])])
        for column, value in enumerate([*row[:3], label if at % 2 else f"{label} ", *row[4:]], 1):
            sheet.cell(at, column, value)
    book.save("sheet.xlsx")
    assert figures(pb.read("sheet.xlsx")) == pytest.approx(figures(pb.read(labelled())))
    before = Path("sheet.xlsx").read_bytes()
    assert "may hold labels" in prcbook("audit pool.csv -o sheet.xlsx").stderr
    assert Path("sheet.xlsx").read_bytes() == before


def test_a_csv_keeps_its_dialect_and_survives_rounding():
    POOL.to_csv("pool.csv", index=False, sep=";", decimal=",")
    pb.plan_audit("pool.csv", 200).save("sheet.csv")
    sheet = pd.read_csv("sheet.csv", sep=";", decimal=",", encoding="utf-8-sig")
    sheet = sheet.assign(truth=TRUTH[sheet.id]).round({"audit_weight": 2}).sort_values("score")
    sheet.to_csv("sheet.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    found = figures(pb.read("sheet.csv"))
    assert found == pytest.approx(figures(pb.read(labelled())), abs=0.002)


def test_the_sheet_remembers_its_options_and_its_policy():
    names, band = np.array(["ham", "spam"]), pb.Band(0.2, 0.8)
    pool = POOL.rename(columns={"score": "risk"}).assign(score=0.5)
    sheet = labelled(pool, names[TRUTH], policy=band, score="risk", pos_label="spam")
    ev, coverage = pb.read(sheet), pb.evaluate(TRUTH, SCORES).at(band).coverage
    assert (ev.pos_label, ev.metric("coverage")) == ("spam", pytest.approx(coverage))
    sheet.to_csv("sheet.csv", index=False)
    assert prcbook("report sheet.csv -o file.json").exit_code == 0
    pb.report(ev, "frame.json")
    for name in ("file.json", "frame.json"):
        assert json.loads(Path(name).read_text())["policy"]["upper"] == 0.8


def test_a_multiclass_audit_knows_how_often_each_answer_is_given():
    truth, scores = (x[:3000] for x in _audits.many_classes())
    sheet = labelled(scores, truth)
    given = np.bincount(scores[sheet.index].argmax(axis=1), sheet.audit_weight)
    assert given == pytest.approx(np.bincount(scores.argmax(axis=1)))
    low, high = pb.read(sheet).interval("accuracy")
    assert low < (scores.argmax(axis=1) == truth).mean() < high < low + 0.12


def test_labelling_the_whole_pool_gives_its_figures():
    sheet, whole = labelled(POOL[:200]), pb.evaluate(TRUTH[:200], SCORES[:200])
    assert figures(pb.read(sheet))[:2] == pytest.approx(figures(whole)[:2])


@pytest.mark.parametrize(
    ("pool", "options", "message"),
    [
        (POOL, {"n": 3001}, "budget is 3,001 labels, but the pool has 3,000 items"),
        (POOL, {"n": 0.1}, "whole number of labels"),
        (POOL.assign(truth=TRUTH), {}, "already has values"),
        (POOL.assign(sample_weight=2), {}, "looks like weights"),
        (POOL.assign(score=SCORES * 9), {}, "not probabilities"),
        (pl.DataFrame({"score": SCORES}).lazy(), {}, "stays on an engine"),
    ],
)
def test_refusals(pool, options, message):
    with pytest.raises(pb.InputError, match=message):
        pb.plan_audit(pool, **options)


def test_an_engine_refuses_a_sheet():
    with pytest.raises(pb.InputError, match="`strata=` need the rows"):
        pb.read(pl.from_pandas(labelled()).lazy())


def test_a_baseline_has_its_own_weights_or_none():
    sample = pd.DataFrame({"truth": [1, 0] * 20, "score": [0.9, 0.6, 0.8, 0.1] * 10})
    sample.assign(w=1 + 3 * (1 - sample.truth), tier=sample.truth).to_csv("now.csv", index=False)
    sample.assign(old=2 - sample.truth, part=sample.truth).to_csv("then.csv", index=False)
    line = "metrics now.csv --json --weight w --strata tier --baseline then.csv"
    assert "give --no-baseline-weight" in prcbook(line).stderr
    for flags, precision in (
        ("--no-baseline-weight", 2 / 3),
        ("--baseline-weight old --baseline-strata part", 2 / 4),
    ):
        rows = json.loads(prcbook(f"{line} {flags}").stdout)["comparison"]["models"][0]["metrics"]
        [row] = [row for row in rows if row["metric"] == "precision"]
        assert (row["baseline"], row["value"]) == pytest.approx((precision, 2 / 6))


def test_the_command_takes_a_configuration(tmp_path):
    POOL.to_csv(tmp_path / "pool.csv", index=False)
    (tmp_path / "audit.toml").write_text('file = "pool.csv"\nbudget = 120\noutput = "sheet.csv"')
    result = CliRunner().invoke(main, ["audit", "--config", str(tmp_path / "audit.toml")])
    assert result.exit_code == 0, result.output
    assert len(pd.read_csv(tmp_path / "sheet.csv")) == 120
