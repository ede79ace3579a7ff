"""A real local Spark gives what the same table gives in memory."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest

import prcbook as pb
from tests.core.policy import sql_cases
from tests.engines import tables
from tests.engines.conftest import as_arrow
from tests.engines.tables import read
from tests.engines.test_as_in_memory import TEXTS, TYPED, assert_same_figures, awkward
from tests.engines.test_grid import assert_on_grid

LAYOUTS = tables.layouts()
TRIED = [None, pb.Threshold(0.7), pb.Band(0.2, 0.7), pb.MinScore(0.7)]


@pytest.mark.parametrize(
    "layout", ["float32", "own threshold", "multiclass weighted", "two classes, top score"]
)
def test_layouts(spark, layout):
    frame, options = LAYOUTS[layout]
    ours = read(spark.createDataFrame(as_arrow(frame)), **options)
    tables.assert_agree(ours, read(frame, **options), TRIED)


def test_slices_and_names_with_dots(spark):
    frame = tables.multiclass(classes=[f"k{k}" for k in range(18)])
    frame = frame.rename(columns=lambda name: name.replace("score_", ".pred_"))
    for by in ("region", "price"):
        ours, theirs = (read(x).slices(by) for x in (spark.createDataFrame(as_arrow(frame)), frame))
        assert list(ours) == list(theirs)
        for key in theirs:
            np.testing.assert_array_equal(
                ours[key].confusion().table, theirs[key].confusion().table
            )


def test_the_output_of_a_spark_ml_model(spark, tmp_path):
    from pyspark.ml.functions import array_to_vector

    frame = tables.binary()
    rows = np.c_[1 - frame.score, frame.score].tolist()
    frame = frame[[]].assign(
        label=frame.truth * 1.0, prediction=frame.score.round(), probability=rows
    )
    scored = spark.createDataFrame(as_arrow(frame))
    scored = scored.withColumn("probability", array_to_vector("probability"))
    theirs = read(frame)
    tables.assert_agree(read(scored), theirs, TRIED[:2])
    scored.write.partitionBy("prediction").parquet(str(tmp_path / "scored"))
    tables.assert_agree(read(tmp_path / "scored"), theirs, TRIED[:2])


def test_numbers_as_text_and_slices_of_any_type(spark):
    kinds = ("float", "single", "money", "date", "zoned", "wait", "bytes")
    pools = {name: TYPED[name] for name in kinds} | {"version": TEXTS["version"]}
    pools["score"] = ["1", "0,5", "7.1%", "\xa00.25", "0"]
    frame = spark.createDataFrame(pa.table(awkward(np.random.default_rng(0), pools)))
    assert_same_figures(read(frame), read(frame.toArrow()), [*kinds, "version"])


def test_a_grid(spark, small_budget):
    frame = tables.binary(20_000, digits=12)
    assert_on_grid(read(spark.createDataFrame(as_arrow(frame))), read(frame))


def test_a_missing_score_is_refused(spark):
    table = spark.sql(
        "SELECT * FROM VALUES (1, 0.9D), (0, NULL), (0, double('NaN')) t(truth, score)"
    )
    with pytest.raises(pb.InputError, match="'score' has no readable number in 2 rows"):
        pb.read(table)


def test_a_requirement_counts_dropped_rows(spark):
    rows = [(1, 0.9, 1.0, "a"), (1, None, 3.0, "a"), (1, None, None, "b"), (0, 0.1, 2.0, "b")]
    table = spark.createDataFrame(rows, "label int, score double, w double, shop string")
    ev = pb.read(table, sample_weight="w", drop_missing=True)
    values = [one.check("recall>0").to_list()[0]["value"] for one in (ev, ev.by("shop")["a"])]
    assert values == [1 / 7, 1 / 4]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_policys_sql_decides_as_apply(spark, dtype):
    # One query for each table, since Spark is slow to plan.
    by_table = {}
    for policy, frame, options in sql_cases.cases(dtype).values():
        by_table.setdefault(frame.to_csv(), []).append((policy, frame, options))
    for cases in by_table.values():
        sql_cases.assert_all_decide_as_apply(cases, partial(in_spark, spark), "spark")


def in_spark(spark, table, expressions):
    names = [f"c{at}" for at in range(table.num_columns)]
    frame = spark.createDataFrame(table.rename_columns(names)).toDF(*table.column_names)
    frame.createOrReplaceTempView("scored")
    return spark.sql(f"SELECT {', '.join(expressions)} FROM scored").collect()


def test_a_label_that_looks_like_a_spark_variable_stays_text(spark):
    policy = pb.Threshold(0.5, labels=["${spark.app.name}", "{x}"], pos_label="{x}")
    found = in_spark(spark, pa.table({"p": [0.1, 0.5]}), [policy.to_sql("p", dialect="spark")])
    assert [row[0] for row in found] == ["${spark.app.name}", "{x}"]
