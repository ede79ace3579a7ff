"""Periods, their figures and their marks."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score, roc_auc_score

import prcbook as pb
from prcbook.api.trends.results import history_of

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture(scope="module")
def year():
    return pb.datasets.claims().drop(columns="customer")


def table(dates, truth=None, score=None):
    n = len(dates)
    truth = [1, 0] * (n // 2) + [1] * (n % 2) if truth is None else truth
    return pd.DataFrame({"date": dates, "truth": truth, "score": score or np.linspace(0.9, 0.1, n)})


def volumes(dates, every=None, **options):
    return pb.read(table(dates)).over("date", every, **options).to_frame()["n"].to_dict()


def test_each_month_agrees_with_scikit_learn(year):
    frame = pb.read(year).at(pb.Threshold(0.4)).over("date", "month").to_frame()
    for month, rows in year.groupby(year["date"].str[:7]):
        truth, flagged = rows["truth"] == "fraud", rows["score_fraud"] >= 0.4
        expected = {
            "n": len(rows),
            "precision": precision_score(truth, flagged),
            "recall": recall_score(truth, flagged),
            "roc_auc": roc_auc_score(truth, rows["score_fraud"]),
            "prevalence": truth.mean(),
            "flagged": flagged.mean(),
        }
        assert frame.loc[month, list(expected)].to_dict() == pytest.approx(expected)
    assert frame["status"].tolist() == ["complete"] * 11 + ["partial"]


def test_prevalence_is_told_from_a_change_in_the_model():
    year = pb.datasets.claims()
    changes = pb.read(year, groups="customer").over("date").to_dict()["changes"]
    assert (changes["shares"]["first"], changes["shares"]["last"]) == ("2024-03-25", "2024-04-29")
    assert (changes["model"]["of"], changes["model"]["first"]) == ("fpr", "2024-09-02")
    spring = pb.read(year[year["date"] < "2024-09"], groups="customer").over("date")
    assert spring.to_dict()["changes"]["model"] is None
    assert "did not change" in spring.summary


def test_precision_at_the_usual_shares_is_that_of_a_reweighting(year):
    trend = pb.read(year).over("date", "quarter")
    usual = trend["2024-Q2"].reweight({"fraud": (year["truth"] == "fraud").mean()})
    found = trend.to_frame().loc["2024-Q2", "precision_at_usual_shares"]
    assert found == pytest.approx(usual.metric("precision"))


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24 11:59 PM", "2/1/24 12:00 AM"],
        ["31.01.2024 23:59", "1.2.2024 0:00"],
        ["31 Jan 2024", "February 1st, 2024"],
        ["31-Jan-24", "01-Feb-24"],
        ["Wed, 31 Jan 2024 23:59:00 GMT", "Thu, 01 Feb 2024 00:00:00 GMT"],
        ["2024-01-31T23:59:59.5-05:00", "2024-02-01T00:00:00-05:00"],
        ["2024-01-31 23:00 EST", " 2024-02-01 00:30:00 EST "],
        [20240131, 20240201],
        [1706745599, 1706745600],
        [1706745599000, 1706745600000],
        [45322, 45323],
        pd.to_datetime(["2024-01-31 23:30", "2024-02-01 00:30"]).tz_localize("Asia/Tokyo"),
        pd.to_datetime(["2024-01-31", "2024-02-01"]).date,
    ],
    ids=lambda dates: str(dates[0]),
)
def test_dates_as_people_write_them(dates, tmp_path):
    expected = {"2024-01-31": 1, "2024-02-01": 1}
    assert volumes(dates, "day") == expected
    table(dates).to_csv(tmp_path / "saved.csv", index=False)
    assert pb.read(tmp_path / "saved.csv").over("date", "day").to_frame()["n"].to_dict() == expected


def test_time_zones():
    one_moment = ["2024-01-31T23:30:00-08:00", "2024-02-01T07:30:00Z"]
    assert volumes(one_moment, "day") == {"2024-02-01": 2}
    assert volumes(one_moment, "day", timezone="America/Los_Angeles") == {"2024-01-31": 2}
    summer_time = ["2024-03-01T00:30:00+01:00", "2024-04-01T00:30:00+02:00"]
    assert volumes(summer_time, "month") == {"2024-03": 1, "2024-04": 1}


def test_an_ambiguous_day_and_month_is_refused_until_it_is_settled():
    dates = ["01/02/2024", "03/02/2024"]
    with pytest.raises(pb.InputError, match="'%d/%m/%Y' or '%m/%d/%Y'"):
        volumes(dates)
    assert volumes(dates, "month", date_format="%d/%m/%Y") == {"2024-02": 2}


@pytest.mark.parametrize(
    ("dates", "options", "message"),
    [
        (["13/02/2024", "02/14/2024"], {}, "day first in"),
        (["2024-01-01", "soon"], {}, "'soon', which cannot be read"),
        (["2024-02-30", "2024-02-01"], {}, "'2024-02-30'"),
        (["north", "south"], {}, "no evident order"),
        ([1, 2], {"every": "week"}, "not dates"),
        (["1900-01-02", "2024-01-01"], {}, "stray date"),
        (["2024-01-01", "2024-01-02"], {"every": "fortnight"}, "Use one of"),
        (["2024-01-01", "2024-01-02"], {"timezone": "Mars"}, "Europe/Paris"),
    ],
)
def test_bad_dates_are_explained(dates, options, message):
    with pytest.raises(pb.InputError, match=message):
        volumes(dates, **options)


@pytest.mark.parametrize(
    ("values", "order"),
    [
        ([5, 1, 2, 4], [1, 2, 3, 4, 5]),
        (["week 10", "week 9"], ["week 9", "week 10"]),
        (["Q1 2025", "Q4 2024"], ["Q4 2024", "Q1 2025"]),
        (["Feb", "Jan"], ["Jan", "Feb"]),
        (pd.Categorical(["late", "early"], ["early", "late"], ordered=True), ["early", "late"]),
    ],
)
def test_ordered_columns(values, order):
    assert list(volumes(values)) == order


@pytest.fixture(scope="module")
def gappy(year):
    rows = year[(year["date"] >= "2024-01-03") & (year["date"] < "2024-02-19")].copy()
    rows = rows[~rows["date"].between("2024-01-15", "2024-01-21")]
    rows = rows.drop(rows[rows["date"].between("2024-01-22", "2024-01-28")].index[20:])
    rows.loc[rows["date"] >= "2024-02-08", "truth"] = None
    rows.loc[rows.index[:3], "date"] = None
    rows.loc[rows.index[5:9], "score_fraud"] = np.nan
    return rows


def test_periods_are_marked_and_unlabelled_ones_keep_their_shares(gappy):
    trend = pb.read(gappy, drop_missing=True).at(pb.Band(0.2, 0.7)).over("date")
    frame, last = trend.to_frame(), gappy[gappy["date"] >= "2024-02-12"]["score_fraud"]
    marks = ["partial", "complete", "empty", "small", "complete", "partly labelled", "unlabelled"]
    assert frame["status"].tolist() == marks
    assert frame["n"].sum() == len(gappy) - 3
    assert trend.to_dict()["notes"] == ["Left out 3 items without a date or period."]
    found = frame.iloc[-1]
    assert (found["n"], found["labelled"]) == (len(last), 0)
    assert found["flagged"] == pytest.approx((last >= 0.7).mean())
    assert found["reviewed"] == pytest.approx(last.between(0.2, 0.7).mean())
    assert np.isnan(found["precision"])


def test_a_slice_keeps_its_own_unlabelled_rows(gappy):
    north = pb.read(gappy, drop_missing=True).by("region")["north"].over("date").to_frame()
    alone = pb.read(gappy[gappy["region"] == "north"], drop_missing=True).over("date").to_frame()
    pd.testing.assert_frame_equal(north, alone)


@pytest.mark.parametrize("engine", ["duckdb", "polars"])
@pytest.mark.parametrize("kind", ["text", "zoned", "zoned text"])
def test_engines_agree_with_memory(gappy, engine, kind, tmp_path):
    rows, options = gappy.copy(), {}
    if kind != "text":
        seconds = pd.to_timedelta(np.arange(len(rows)) * 7919 % 86_400, unit="s")
        rows["date"] = (pd.to_datetime(rows["date"]) + seconds).dt.tz_localize("UTC")
        options = {"timezone": "Asia/Kathmandu"}
    if kind == "zoned text":
        rows["date"] = rows["date"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    rows.to_parquet(tmp_path / "part.parquet", index=False)
    lazy = tmp_path if engine == "duckdb" else pytest.importorskip("polars").scan_parquet(tmp_path)
    found, expected = (
        pb.read(source, drop_missing=True).at(pb.Band(0.2, 0.7)).over("date", **options)
        for source in (lazy, rows)
    )
    pd.testing.assert_frame_equal(
        found.watch("recall>=0.99").to_frame(), expected.watch("recall>=0.99").to_frame()
    )


def test_files_and_their_reports_give_what_one_table_gives(year, tmp_path):
    rows, policy = year[year["date"].between("2024-08-19", "2024-09-15")], pb.Threshold(0.5)
    whole = pb.read(rows).at(policy).over("date")
    for key in whole:
        own = rows[(pd.to_datetime(rows["date"]) - pd.Timestamp(key)).dt.days.between(0, 6)]
        own.to_csv(tmp_path / f"{key}.csv", index=False)
        pb.report(pb.read(own).at(policy), tmp_path / f"{key}.json")
    for ending in ("csv", "json"):
        trend = pb.trend(sorted(tmp_path.glob(f"*.{ending}"), reverse=True), policy=policy)
        for floor in ("precision>=0.85", "recall[honest]>=0.96"):
            pd.testing.assert_frame_equal(
                trend.watch(floor).to_frame(), whole.watch(floor).to_frame()
            )


def test_a_file_may_lack_its_truth_and_a_week_may_be_missing(year, tmp_path):
    rows = year.head(500)
    rows.to_csv(tmp_path / "claims_20240101.csv", index=False)
    rows.assign(truth=None).to_csv(tmp_path / "claims_20240115.csv", index=False)
    rows.drop(columns="truth").to_csv(tmp_path / "claims_20240122.csv", index=False)
    frame = pb.trend(tmp_path.glob("*.csv")).to_frame()
    assert frame["status"].tolist() == ["complete", "empty", "unlabelled", "unlabelled"]
    assert frame["flagged"].dropna().tolist() == [(rows["score_fraud"] > 0.5).mean()] * 3


def test_a_report_of_format_1_is_a_period():
    row = pb.trend([SAMPLES / "report-1.json"]).to_frame().iloc[0]
    stored = json.loads((SAMPLES / "report-1.json").read_text())
    assert (row["n"], row["precision"], row["recall"], row["flagged"]) == (8, 1, 0.5, 0.25)
    assert [row["roc_auc_low"], row["roc_auc_high"]] == stored["intervals"]["roc_auc"]


@pytest.mark.parametrize(
    ("data", "floor"),
    [(pb.datasets.catalogue, "accuracy>=0.99"), (pb.datasets.photo_tags, "recall_micro>=0.99")],
)
def test_other_tasks_from_rows_and_from_reports(data, floor, tmp_path):
    parts = {n: pb.read(data(300, seed=n)) for n in (1, 2)}
    for n, ev in parts.items():
        pb.report(ev, tmp_path / f"{n}.json")
    live = pb.trend(parts).watch(floor)
    stored = pb.trend({n: tmp_path / f"{n}.json" for n in parts}).watch(floor)
    pd.testing.assert_frame_equal(stored.to_frame(), live.to_frame())
    assert live.alarm == 1
    assert "Alarm since period 1" in repr(live)


def test_periods_that_do_not_belong_together_are_refused(year):
    with pytest.raises(pb.InputError, match="periods of one task"):
        pb.trend({1: year.head(99), 2: pb.datasets.toy_multiclass()})
    with pytest.raises(pb.InputError, match="another policy"):
        pb.trend([SAMPLES / "report-1.json"], policy=pb.Threshold(0.1))
    with pytest.raises(pb.InputError, match="Correct them: 33"):
        pb.trend([table([1, 2, 3], score=[0.9, 0.1, None])])


def test_the_plot_has_the_values_and_the_floor(year):
    watch = pb.read(year).over("date", "quarter").watch("recall>=0.8")
    lines = {line.get_label(): line.get_ydata() for line in watch.plot().lines}
    assert list(lines["floor 80%"]) == [0.8, 0.8]
    assert list(next(iter(lines.values()))) == watch.to_frame()["recall"].tolist()


def test_class_shares_rest_on_what_uneven_groups_are_worth():
    # Ten large customers make up half of each week. Two more of them being positive is no news.
    def week(number, large_positives):
        large = [(f"{number}L{k}", k < large_positives) for k in range(10) for _ in range(100)]
        small = [(f"{number}S{k}", k < 300) for k in range(1000)]
        return pd.DataFrame(large + small, columns=["customer", "truth"]).assign(week=number)

    rows = pd.concat([week(number, 3 + 2 * (number == 3)) for number in (1, 2, 3)])
    rows["pred"] = rows["truth"]
    changes = [
        pb.read(rows, groups=groups).over("week").to_dict()["changes"]["shares"]
        for groups in ("customer", False)
    ]
    assert (changes[0], changes[1]["first"]) == (None, 3)


def test_groups_on_an_engine_are_refused_rather_than_never_alarmed():
    rows = pb.datasets.claims(600)
    ev = pb.read(duckdb.from_df(rows))
    for make in (lambda: ev.over("date"), lambda: pb.trend({"a": ev, "b": ev})):
        with pytest.raises(pb.InputError, match="needs the rows"):
            make()


def test_a_stored_report_remembers_what_its_groups_are_worth(tmp_path):
    weeks = {k: pb.read(pb.datasets.claims(3000, seed=k), groups="customer") for k in (1, 2)}
    for key, ev in weeks.items():
        pb.report(ev, tmp_path / f"{key}.json")
    stored, measured = (history_of(pb.trend(x)) for x in (tmp_path.glob("*.json"), weeks))
    for one, other in zip(stored.periods, measured.periods, strict=True):
        # Sizes are geometric with a mean of 3, so E[size²] / E[size] is 5.
        assert one.effective_items == other.effective_items == pytest.approx(3000 / 5, rel=0.15)
