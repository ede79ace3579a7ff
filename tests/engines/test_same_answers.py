"""DuckDB and Polars give what the same table gives in memory."""

import numpy as np
import pyarrow as pa
import pytest

import prcbook as pb
from tests.engines import tables
from tests.engines.tables import assert_agree, read
from tests.support import HOSTILE_NAMES

LAYOUTS = tables.layouts()
FEW = [None, pb.Threshold(0.7), pb.MinScore(0.7)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(lazily, layout):
    frame, options = LAYOUTS[layout]
    assert_agree(read(lazily(frame), **options), read(frame, **options))


@pytest.mark.parametrize(
    "layout", ["binary", "logits", "two columns", "multiclass weighted", "top score"]
)
def test_one_class_against_the_rest(lazily, layout):
    frame, options = LAYOUTS[layout]
    ours, theirs = read(lazily(frame), **options), read(frame, **options)
    assert_agree(ours.one_vs_rest(0), theirs.one_vs_rest(0))
    assert_agree(*(x.one_vs_rest(1).with_positive(0) for x in (ours, theirs)), FEW)
    assert_agree(*(x.one_vs_rest(0).slices("shop")[1] for x in (ours, theirs)), FEW)


@pytest.mark.parametrize("by", ["Region", "price", ["region", "shop"], "truth"])
@pytest.mark.parametrize("layout", ["float32", "multiclass weighted"])
def test_slices(lazily, layout, by):
    frame, options = LAYOUTS[layout]
    ours, theirs = (read(table, **options).slices(by) for table in (lazily(frame), frame))
    assert list(ours) == list(theirs)
    for key in theirs:
        assert_agree(ours[key], theirs[key], FEW)


def test_a_slice_of_a_slice(lazily):
    frame = tables.binary()
    ours, theirs = (read(x).slices("region")[None].slices("shop") for x in (lazily(frame), frame))
    assert list(ours) == list(theirs) == [0, 1, 2]
    assert_agree(ours[2], theirs[2], FEW)


def test_a_float32_score_passes_its_own_threshold(lazily):
    table = pa.table({"truth": [1, 0], "score": np.float32([0.7, 0.2])})
    ev = pb.read(lazily(table))
    assert ev.at(pb.Threshold(0.7)).metric("recall") == 1
    assert ev.at(pb.MinScore(0.7)).coverage == 1


def test_names_are_never_read_as_syntax(lazily):
    classes = [*HOSTILE_NAMES, "a.b", "`tick`", "*", "^.*$", "x'); drop table t; --"]
    frame = tables.multiclass(digits=4, classes=classes).rename(columns={"region": 'a "b".c'})
    ours, theirs = read(lazily(frame)), read(frame)
    assert_agree(ours, theirs, FEW)
    assert list(ours.slices('a "b".c')) == ["north", "south", None]


@pytest.mark.parametrize("storage", ["list", "array", "text", "spark struct", "named struct"])
def test_scores_as_one_column_of_vectors(lazily, storage):
    frame = tables.multiclass(classes=[0, 1, 2])
    rows = frame.filter(like="score_").to_numpy().tolist()
    vectors = {
        "list": lambda: pa.array(rows, pa.list_(pa.float32())),
        "array": lambda: pa.array(rows, pa.list_(pa.float64(), 3)),
        "text": lambda: pa.array(map(str, rows)),
        "spark struct": lambda: pa.array({"type": 1, "values": row} for row in rows),
        "named struct": lambda: pa.array(dict(zip("210", row[::-1], strict=True)) for row in rows),
    }
    table = pa.table({"label": frame.truth, "probability": vectors[storage]()})
    assert_agree(read(lazily(table)), read(table), FEW)


def test_classes_that_the_first_rows_lack(lazily):
    frame = tables.multiclass(60_000).sort_values("truth")
    frame = frame.rename(columns=lambda name: name.removeprefix("score_"))
    assert_agree(read(lazily(frame)), read(frame), FEW)


def test_a_sorted_table_does_not_turn_a_score_into_a_confidence(lazily):
    frame = tables.binary(60_000).sort_values("score", ascending=False)
    frame = frame.assign(pred=(frame.score >= 0.5) * 1).rename(columns={"score": "confidence"})
    assert read(lazily(frame)).origin.roles["score"] == ("confidence",)


def test_rows_with_gaps_can_be_dropped(lazily):
    frame = tables.multiclass()
    frame.loc[3, "score_bee"], frame.loc[5, "truth"], frame.loc[7, "truth"] = np.nan, None, " "
    frame.loc[3, "truth"] = "a class of dropped rows only"
    ours, theirs = (read(x, drop_missing=True) for x in (lazily(frame), frame))
    assert (ours.n, ours.origin.dropped) == (397, 3)
    assert "Dropped 3 rows of 400" in ours.notes[1]
    np.testing.assert_array_equal(ours.confusion().table, theirs.confusion().table)
    assert ours.class_tally(1).roc_auc == pytest.approx(theirs.class_tally(1).roc_auc)
