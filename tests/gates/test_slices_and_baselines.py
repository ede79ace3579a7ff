"""Requirements on each slice, and the gate against a baseline."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import prcbook as pb

GOOD = [(1, 0.9, 45), (1, 0.1, 5), (0, 0.9, 5), (0, 0.1, 145)]
BAD = [(1, 0.9, 25), (1, 0.1, 25), (0, 0.9, 5), (0, 0.1, 145)]
TINY = [(1, 0.1, 4), (0, 0.1, 8)]


def table(**regions):
    rows = [(name, y, s) for name, cells in regions.items() for y, s, n in cells for _ in range(n)]
    return pd.DataFrame(rows, columns=["region", "truth", "score"])


def read(**regions):
    return pb.read(table(**regions), drop_missing=True).at(pb.Threshold(0.5))


def check(*texts, **regions):
    return read(**regions).by("region").check(*texts)


def test_large_slices_are_judged_and_small_ones_listed():
    checked = check("recall>=0.8", north=GOOD, south=BAD, isle=TINY)
    assert checked.failed == ["recall>=0.8 for region = south"]
    assert checked.skipped == ["recall>=0.8 for region = isle"]
    assert checked.to_frame().set_index("slice")["value"].to_dict() == {"south": 0.5, "north": 0.9}
    assert "“isle”: fewer than 30 items" in repr(checked)
    assert check("recall>=0.8", north=GOOD, isle=TINY)


def test_it_fails_if_no_slice_is_large_enough():
    assert "no slice is large enough" in repr(checked := check("recall>=0", a=TINY, b=TINY))
    assert not checked


def test_few_positives_excuse_recall_but_not_many_false_alarms():
    noisy = [(1, 0.1, 2), (0, 0.9, 50), (0, 0.1, 50)]
    texts = ["recall>=0.8", "precision>=0.8", "fpr<=0.1", "accuracy>=0.8", "recall[*]>=0.8"]
    checked = check(*texts, north=GOOD, south=noisy)
    assert checked.skipped == ["recall>=0.8 for region = south"]
    assert checked.failed == [f"{text} for region = south" for text in texts[1:]]


def test_met_in_each_slice():
    policy = pb.read(table(north=GOOD)).choose_threshold(recall=0.9).policy
    rows = table(north=GOOD, south=BAD, west=[(1, 0.1, 2), (0, 0.1, 90)])
    checked = pb.read(rows).at(policy).by("region").check("met")
    assert (checked.failed, checked.skipped) == (
        ["met for region = south"],
        ["met for region = west"],
    )


@pytest.mark.parametrize("engine", [pd.DataFrame, duckdb.from_df])
@pytest.mark.parametrize("kept", [3, 0])
def test_a_slice_cannot_hide_by_losing_its_rows(kept, engine):
    rows = table(north=GOOD * 20, south=[(1, 0.9, kept), (1, None, 40)])
    point = pb.read(engine(rows), drop_missing=True).at(pb.Threshold(0.5))
    assert point.check("recall>=0.8")
    assert len(point.by("region").check("recall>=0.8").failed) == 1


def test_each_slice_has_its_own_prices():
    rows = table(north=GOOD, south=BAD)
    costs = pb.Costs(fn=np.repeat([1, 10], 200))
    checked = pb.read(rows).at(pb.Threshold(0.5), costs=costs).by("region").check("cost<=100")
    assert checked.to_frame().set_index("slice")["value"].to_dict() == {"north": 5, "south": 250}


def against(before, after, paired=False):
    return pb.compare({"old": read(x=before), "new": read(x=after)}, paired=paired).check()


def test_only_a_clear_loss_fails():
    assert against(GOOD, BAD).failed == ["new no worse than old"]
    assert against(BAD, GOOD)
    assert against(GOOD, GOOD)
    assert against(GOOD, [(1, 0.9, 43), (1, 0.1, 7), *GOOD[2:]])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_dropped_rows_do_not_hide_a_loss():
    hidden = [(1, 0.9, 25), (1, None, 25), *BAD[2:]]
    assert "unanswered items as missed" in repr(checked := against(GOOD, hidden))
    assert not checked
    # Nor does a baseline with dropped rows lower the bar, or a steady share of them raise it.
    assert not against([*GOOD, (1, None, 200)], BAD)
    assert against([*GOOD, (1, None, 20)], [*GOOD, (1, None, 20)])


def test_blank_answers_do_not_hide_a_loss():
    truth = ["a", "b", "c"] * 100
    old = ["a"] * 30 + truth[30:]
    new = [""] * 90 + truth[90:]
    models = [pb.read(pd.DataFrame({"truth": truth, "pred": x}), no_answer="") for x in (old, new)]
    assert models[1].metric("accuracy") == 1
    assert not pb.compare(models).check()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_undefined_verdict_fails():
    ev = pb.read(table(x=GOOD))
    assert not pb.compare([ev.at(pb.Threshold(0.5)), ev.at(pb.Band(0, 1))]).check()
