"""Alarms, against the rule worked out directly. benchmarks/alarms.py has the long simulations."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import prcbook as pb


def weeks(wrong, flagged=200):
    """Each week has `flagged` flagged items, and 50 that are rightly cleared."""
    rows = [
        (week, *cell)
        for week, errors in enumerate(wrong, 1)
        for cell in ((1, 1, flagged - errors), (0, 1, errors), (0, 0, 50))
    ]
    frame = pd.DataFrame(rows, columns=["week", "truth", "pred", "times"])
    return frame.loc[frame.index.repeat(frame.pop("times"))].reset_index(drop=True)


def watch(rows, floor="precision>=0.9", read=(), **options):
    return pb.read(rows, **dict(read)).over("week").watch(floor, **options)


def test_the_evidence_is_the_shiryaev_roberts_statistic():
    wrong, expected = [20, 17, 26, 31, 29], []
    odds = np.array([1.05, 1.2, 1.4, 1.7, 2.25, 4.0]) / 9
    each = np.zeros(len(odds))
    for errors in wrong:
        each = (each + 1) * binom.pmf(errors, 200, odds / (1 + odds)) / binom.pmf(errors, 200, 0.1)
        expected.append(each.mean() / (52 / 0.05))
    assert watch(weeks(wrong)).to_frame()["evidence"].tolist() == pytest.approx(expected)


def test_an_alarm_says_since_when_and_how_far():
    found = watch(weeks([20] * 10 + [30] * 8))
    stored = found.to_dict()["watch"]["requirements"][0]
    assert 11 < found.alarm <= 15
    assert (stored["began"], stored["value"]) == (11, pytest.approx(0.85))
    assert f"Alarm since period {found.alarm}" in found.summary
    assert "5.0 points under" in found.summary


def test_looking_earlier_or_later_finds_the_same_alarm():
    rows = weeks([20] * 5 + [32] * 5 + [10] * 5)
    alarm = watch(rows).alarm
    seen = [watch(rows[rows["week"] <= last]).alarm for last in range(1, 16)]
    assert seen == [None] * (alarm - 1) + [alarm] * (16 - alarm)
    assert "Since then it is 95%" in watch(rows).summary
    assert watch(rows, since=11).alarm is None


def test_a_ceiling_mirrors_a_floor():
    rows = weeks([20, 30, 35, 35])
    assert watch(rows, "fdr<=0.1").alarm == watch(rows).alarm == 4


def test_weights_add_no_evidence():
    rows = weeks([20, 26, 28])
    weighted = watch(rows.assign(w=1000.0), read={"sample_weight": "w"}).to_frame()["evidence"]
    assert weighted.tolist() == pytest.approx(watch(rows).to_frame()["evidence"].tolist())


def test_mistakes_that_are_labelled_first_raise_no_alarm():
    rows = weeks([20, 20, 20]).astype({"truth": float})
    right = rows[(rows["week"] == 3) & (rows["truth"] == 1)]
    rows.loc[right.index[10:], "truth"] = np.nan
    found = watch(rows, read={"drop_missing": True})
    assert found.to_frame().loc[3, "precision"] == pytest.approx(1 / 3)
    assert found.alarm is None
    assert "taken as right" in found.summary


def test_a_missing_label_does_not_hide_a_fall():
    rows = weeks([60, 60]).astype({"truth": float})
    rows.loc[[0, 300], "truth"] = np.nan
    assert watch(rows, read={"drop_missing": True}).alarm == 1


def test_a_week_without_scores_counts_as_missed():
    rows = weeks([20, 20, 20]).rename(columns={"pred": "score"}).astype({"score": float})
    rows.loc[rows["week"] == 3, "score"] = np.nan
    found = watch(rows, "recall>=0.9", {"drop_missing": True})
    assert (found.alarm, found.to_frame().loc[3, "status"]) == (3, "unanswered")


def test_coverage_is_watched_before_the_labels_arrive():
    rows = pd.DataFrame({"week": [1] * 100 + [2] * 100, "truth": [0, 1] * 50 + [None] * 100})
    rows["score"] = [0.1, 0.9] * 75 + [0.5] * 50
    trend = pb.read(rows, drop_missing=True).at(pb.Band(0.3, 0.7)).over("week")
    assert trend.watch("coverage>=0.9").alarm == 2


@pytest.mark.parametrize(
    ("floor", "options", "message"),
    [
        ("f1>=0.9", {}, "not a share"),
        ("precision<=0.9", {}, "gets better"),
        ("precision>=1", {}, "no room"),
        ("precision>=0.9", {"false_alarm": 5}, "such as 0.05"),
        ("precision>=0.9", {"horizon": 0}, "such as 52"),
        ("precision>=0.9", {"since": 9}, "one of the periods"),
    ],
)
def test_bad_watches_are_explained(floor, options, message):
    with pytest.raises(pb.InputError, match=message):
        watch(weeks([20]), floor, **options)


def test_copies_of_a_row_raise_no_alarm_once_they_are_grouped():
    rows = weeks([20, 24, 26, 24]).rename_axis("owner").reset_index()
    copies, alone = rows.loc[rows.index.repeat(10)], watch(rows).to_frame()["evidence"]
    assert watch(copies, read={"groups": False}).alarm is not None
    grouped = watch(copies, read={"groups": "owner"})
    assert grouped.to_frame()["evidence"].tolist() == pytest.approx(alone.tolist(), rel=0.15)


def test_the_same_groups_in_every_period_count_once():
    rows = weeks([27] * 8)
    rows["owner"] = rows.groupby("week").cumcount()
    assert watch(rows, read={"groups": False}).alarm is not None
    assert watch(rows, read={"groups": "owner"}).alarm is None


def test_a_report_keeps_the_effective_size_of_its_groups(tmp_path):
    rows = weeks([30]).rename_axis("owner").reset_index()
    ev = pb.read(rows.loc[rows.index.repeat(10)], groups="owner")
    pb.report(ev, tmp_path / "week.json")
    stored, live = (pb.trend([x]).watch("precision>=0.9") for x in (tmp_path / "week.json", ev))
    assert stored.to_frame()["evidence"].item() == pytest.approx(live.to_frame()["evidence"].item())
    assert stored.alarm is None


def test_neither_luck_nor_missing_labels_read_as_a_recovery():
    assert "Since then" not in watch(weeks([20] * 5 + [32] * 8 + [23, 23])).summary
    rows = weeks([20] * 5 + [32] * 8)
    rows.loc[(rows["week"] > 11) & (rows.index % 10 > 0), "truth"] = None
    found = watch(rows, read={"drop_missing": True})
    assert "From period 6 on it is about 84%" in found.summary
    assert found.to_dict()["watch"]["requirements"][0]["value"] == pytest.approx(0.84)


def test_every_class_can_be_watched():
    rows = weeks([20] * 5 + [40] * 8)
    each = watch(rows, ["recall[0]>=0.7", "recall[1]>=0.7"])
    assert watch(rows, "recall[*]>=0.7").to_dict() == each.to_dict()
    assert each.failed == ["recall[0]>=0.7"]
    with pytest.raises(pb.InputError, match="allows for noise itself"):
        watch(rows, "precision.low>=0.8")


def test_a_floor_that_holds_does_not_deny_anothers_alarm():
    trend = pb.read(weeks([20] * 10 + [30] * 8)).over("week")
    summary = trend.watch("precision>=0.9", "recall>=0.9").summary
    assert summary.startswith("Alarm since")
    assert "No alarm on recall." in summary
