"""Which column is taken for the groups, in memory and on an engine."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import prcbook as pb
from prcbook.core.policy.decisions import decisions_of
from prcbook.reporting.loading import loading_code

ITEM = np.repeat(np.arange(60), 5)
FRAME = pd.DataFrame({"truth": ITEM % 2, "score": np.random.default_rng(0).random(60)[ITEM]})
GROUPED = pb.evaluate(FRAME.truth, FRAME.score, groups=ITEM).interval("recall")
PLAIN = pb.read(FRAME).interval("recall")


def text(shown):
    return " ".join(repr(shown).split())


@pytest.mark.parametrize("name", ["id", "Customer ID", "patient", "subject_id", "userId"])
def test_a_repeating_id_is_the_groups(name, tmp_path):
    frame = FRAME.assign(**{name: [f"P{k}" for k in ITEM]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    for ev in (pb.read(tmp_path / "a.csv"), pb.evaluate("truth", "score", data=frame)):
        assert ev.interval("recall") == pytest.approx(GROUPED)
        assert f"Values of {name!r} repeat" in text(ev)
    assert pb.read(frame, groups=False).interval("recall") == PLAIN != GROUPED


@pytest.mark.parametrize(
    "column",
    [
        {"id": np.arange(300)},
        {"id": [None] * 100 + list(range(200))},
        {"user_id": 7},
        {"region_id": ITEM},
        {"customer": np.where(ITEM % 3, "new", "returning")},
        {"subject": [f"topic {'x' * k}" for k in ITEM]},
    ],
)
def test_other_columns_are_not(column):
    assert pb.read(FRAME.assign(**column)).interval("recall") == PLAIN


def test_the_wider_of_two_groupings_is_taken():
    frame = FRAME.assign(visit_id=ITEM, patient_id=ITEM // 3)
    assert pb.read(frame).provenance().to_frame().loc["Groups", "value"] == "“patient_id”"


def test_a_row_with_no_group():
    frame = FRAME.assign(user_id=np.where(ITEM < 2, np.nan, ITEM))
    with pytest.raises(pb.InputError, match="'user_id' is missing an id at row 0"):
        pb.read(frame, groups="user_id")
    own = pb.evaluate(FRAME.truth, FRAME.score, groups=np.r_[-1:-11:-1, ITEM[10:]])
    for ev in (pb.read(frame, drop_missing=True), pb.evaluate("truth", "score", data=frame)):
        assert ev.interval("recall") == pytest.approx(own.interval("recall"))
        assert "Rows with no id (10)" in text(ev)


@pytest.mark.parametrize("groups", [None, "id"])
def test_an_id_for_each_model_is_another_layout(groups):
    with pytest.raises(pb.InputError, match="each item and model"):
        pb.read(FRAME.assign(id=ITEM, model=[*"abcde"] * 60), groups=groups)


@pytest.mark.parametrize(("groups", "expected"), [(None, GROUPED), (False, PLAIN)])
def test_a_reports_notebook_keeps_the_choice(groups, expected, tmp_path):
    ev, space = pb.read(FRAME.assign(id=ITEM), groups=groups), {"pb": pb}
    exec(loading_code("again", decisions_of(ev).predictions, None, tmp_path), space)
    assert space["again"].interval("recall") == pytest.approx(expected)


@pytest.mark.parametrize("lazy", [lambda x: pl.from_pandas(x).lazy(), duckdb.from_df])
@pytest.mark.parametrize("spelled", [int, str])
def test_an_engine_gives_figures_but_never_the_intervals_of_independent_rows(lazy, spelled):
    once = pd.concat([FRAME] * 100).assign(user_id=list(map(spelled, range(30_000))))
    assert pb.read(lazy(once)).interval("recall") == pytest.approx(pb.read(once).interval("recall"))
    twice = pd.concat([once, once])  # No id repeats until long after the rows that are sampled.
    ev = pb.read(lazy(twice))
    assert ev.metric("recall") == pb.read(twice).metric("recall")
    with pytest.raises(pb.InputError, match="'user_id' repeats"):
        ev.interval("roc_auc")
    with pytest.raises(pb.InputError, match="A guarantee needs the rows"):
        ev.choose_threshold(precision=0.5, confidence_level=0.9)
    assert np.isnan(ev.calibration().p_value)
    assert "Values of 'user_id' repeat" in text(ev)
    assert np.isfinite(pb.read(lazy(twice), groups=False).interval("recall")).all()
