"""What is refused in memory is refused on an engine, with the column and the fix."""

import numpy as np
import pyarrow as pa
import pytest

import prcbook as pb
from tests.engines import tables
from tests.engines.tables import read

NAN, INF = float("nan"), float("inf")
GOOD = {"truth": [0, 1, 1], "score": [0.2, 0.6, 0.9]}
WEIGHED, COUNTED = {"sample_weight": "w"}, {"counts": "w"}

BAD = {
    "null score": (
        {"score": [0.2, None, 0.9]},
        {},
        "'score' has no readable number in 1 row.*33.3% of the rows",
    ),
    "NaN score": ({"score": [NAN, NAN, 0.9]}, {}, "'score' has no readable number in 2 rows"),
    "infinite score": ({"score": [0.2, -INF, 0.9]}, {"drop_missing": True}, "'score' is infinite"),
    "text score": (
        {"score": ["a", "b", "a"]},
        {"score": "score"},
        "Predicted classes go in `pred=`",
    ),
    "nothing left": ({"score": [NAN] * 3}, {"drop_missing": True}, "3 of 3"),
    "null label": ({"truth": [0, None, 1]}, {}, "'truth' is missing a label in 1 row"),
    "NaN label": ({"truth": [0, NAN, 1]}, {}, "'truth' is missing a label"),
    "blank label": ({"truth": ["no", " ", "yes"]}, {}, "'truth' is missing a label"),
    "unknown class": ({"truth": [0, 1, 7]}, {"labels": [0, 1]}, "has 7 .* not in `labels=`"),
    "three classes": ({"truth": [0, 1, 2]}, {}, "one score for each item, but there are 3 classes"),
    "no positive class": ({"truth": ["a", "b", "a"]}, {}, "`pos_label=`"),
    "wrong positive class": ({}, {"pos_label": 5}, "not a class"),
    "near twins": ({"truth": ["Yes", "yes", "no"]}, {}, "differ only by case"),
    "measurements": ({"truth": [0.5, 1.5, 0.5]}, {}, "2 different values in 3 rows"),
    "mixed types": ({"pred": ["0", "1", "1"]}, {}, "text .* with int"),
    "negative weight": ({"w": [1, -2, 1]}, WEIGHED, "'w' is negative"),
    "missing weight": ({"w": [1, None, 1]}, WEIGHED, "'w' has no readable number"),
    "infinite weight": ({"w": [1, INF, 1]}, WEIGHED, "'w' is infinite"),
    "zero weights": ({"w": [0, 0, 0]}, WEIGHED, "zero in every row"),
    "fractional count": ({"w": [1, 2.5, 3]}, COUNTED, "whole numbers"),
    "huge counts": ({"w": [2**52] * 3}, COUNTED, r"2\*\*53"),
    "weights and counts apart": (
        {"w": [1, 0, 0], "n": [0, 1, 1]},
        {"sample_weight": "w", "counts": "n"},
        "zero weight or count",
    ),
    "no such column": ({}, {"score": "nope"}, "no column 'nope'"),
    "ragged vectors": (
        {"score": [[0.2, 0.8], [0.5], [0.1, 0.9]]},
        {"drop_missing": True},
        "differ in length",
    ),
    "null vector": ({"score": [[0.2, 0.8], None, [0.1, 0.9]]}, {}, "no readable number in 1 row"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_tables(lazily, case):
    columns, options, message = BAD[case]
    table = pa.table(GOOD | columns)
    with pytest.raises(pb.InputError):
        read(table, **options)
    with pytest.raises(pb.InputError, match=message):
        read(lazily(table), **options)


def test_a_fault_far_past_the_sample_is_found(lazily):
    frame = tables.multiclass(30_000)
    frame.loc[29_999, "truth"] = "fox"
    with pytest.raises(pb.InputError, match=r"'fox'.*no score column"):
        read(lazily(frame))


@pytest.mark.parametrize("rows", [200, 30_000])
def test_ids_are_not_classes(lazily, rows):
    table = pa.table({"truth": np.arange(rows), "pred": np.arange(rows)})
    with pytest.raises(pb.InputError, match="does not look like classes"):
        read(lazily(table))


def test_an_empty_table(lazily):
    with pytest.raises(pb.InputError, match="no rows"):
        read(lazily(pa.table(GOOD).slice(0, 0)))


def test_a_multilabel_table_says_what_to_do(lazily):
    frame = pb.datasets.photo_tags()
    with pytest.raises(pb.InputError, match=r"multilabel.*one label at a time"):
        read(lazily(frame))
    truth = frame.filter(like="true_").columns[0]
    assert read(lazily(frame), truth=truth, score=truth.replace("true", "score")).task == "binary"


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("nope", "no column 'nope'"),
        ("id", "limit is 1,000"),
        (["a", "b"], "limit is 1,000"),
        (np.zeros(6000), "name of one"),
    ],
)
def test_bad_slices(lazily, by, message):
    ids = np.arange(6000)
    frame = tables.binary(6000).assign(id=ids, a=ids % 50, b=ids // 50)
    with pytest.raises(pb.InputError, match=message):
        read(lazily(frame)).slices(by)


def test_a_table_that_changes_between_scans():
    import duckdb

    connection = duckdb.connect()
    connection.execute("CREATE TABLE t AS SELECT range % 2 truth, range / 9 score FROM range(9)")
    ev = pb.read(connection.table("t"))
    connection.execute("INSERT INTO t VALUES (1, 0.5)")
    with pytest.raises(pb.InputError, match="has changed since it was read"):
        ev.metric("roc_auc")
    connection.close()
    with pytest.raises(pb.InputError, match="DuckDB could not read the table"):
        ev.metric("top_k_accuracy", k=1)


def test_an_engine_has_no_columns_and_refuses_to_give_rows(duck):
    predictions = read(duck(tables.binary()), sample_weight="w")
    for column in ("truth", "scores", "pred", "top", "sample_weight", "counts", "weights"):
        assert not hasattr(predictions, column)
    with pytest.raises(pb.InputError, match="Listing items needs the rows"):
        predictions.need_rows("Listing items")
    in_memory = read(tables.binary())
    assert in_memory.need_rows() is in_memory
