"""SQLite and DuckDB decide as `apply` does. tests/engines/test_spark.py has Spark."""

import math
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import prcbook as pb
from prcbook.core.policy.sql_dialects import number
from tests.core.policy.sql_cases import assert_all_decide_as_apply, cases, chosen

CONNECTION = duckdb.connect()


def in_duckdb(table, expressions):
    return CONNECTION.from_arrow(table).project(", ".join(expressions)).fetchall()


def in_sqlite(table, expressions, kind=""):
    names = ['"{}" {}'.format(name.replace('"', '""'), kind) for name in table.column_names]
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE t ({', '.join(names)})")
        db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", rows)
        return db.execute(f"SELECT {', '.join(expressions)} FROM t").fetchall()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("dtype", "routes"),
    [
        (np.float64, [(in_sqlite, "sqlite"), (in_duckdb, "standard")]),
        (np.float32, [(in_duckdb, "duckdb")]),
    ],
)
def test_every_kind_decides_as_apply(dtype, routes, subtests):
    for name, case in cases(dtype).items():
        for run, dialect in routes:
            with subtests.test(name, dialect=dialect):
                assert_all_decide_as_apply([case], run, dialect)


def test_a_band_by_hand():
    table = pa.table({"order": [0.1, 0.2, 0.69, 0.7, None]})
    sql = pb.Band(0.2, 0.7, labels=["ok", "fraud"], pos_label="fraud").to_sql("order")
    for run in (in_sqlite, in_duckdb):
        assert run(table, [sql]) == [("ok",), (None,), (None,), ("fraud",), (None,)]


def test_scores_that_apply_refuses_get_no_decision():
    policy = chosen(pb.Threshold(0.5), pd.DataFrame({"truth": [0, 1], "score": [0.2, 0.9]}))
    sql = policy.to_sql()
    assert in_duckdb(pa.table({"score": [70.0, -3.0, 1.0]}), [sql]) == [(None,), (None,), (1,)]
    assert in_sqlite(pa.table({"score": ["0.7", "", "NaN"]}), [sql], "TEXT") == [(None,)] * 3
    assert in_sqlite(pa.table({"misspelt": [0.7]}), [sql]) == [(None,)]


def test_nan_in_parquet_whose_statistics_leave_it_out(tmp_path):
    pq.write_table(pa.table({"p": [0.8, math.nan, 0.9]}), tmp_path / "a.parquet")
    relation = CONNECTION.read_parquet(str(tmp_path / "a.parquet"))
    assert relation.project(pb.Threshold(0.5).to_sql("p")).fetchall() == [(1,), (None,), (1,)]


def test_sqlite_reads_each_literal_exactly():
    values = np.random.default_rng(0).random(20_000).tolist()
    with closing(sqlite3.connect(":memory:")) as db:
        assert [db.execute(f"SELECT {number(x)}").fetchone()[0] for x in values] == values


def test_a_top_score_of_classes_that_nothing_lists():
    sql = pb.MinScore(0.7).to_sql(top_score="p", pred="c")
    assert in_sqlite(pa.table({"p": [0.7, 0.6], "c": ["x", "y"]}), [sql]) == [("x",), (None,)]


def test_a_number_against_the_rest_is_text():
    ev = pb.evaluate([0, 1, 2], np.eye(3)).one_vs_rest(2)
    sql = ev.choose_threshold(precision=1.0).policy.to_sql("p")
    assert in_duckdb(pa.table({"p": [1.0, 0.0]}), [sql]) == [("2",), ("not 2",)]


def test_many_classes():
    scores = np.random.default_rng(0).integers(0, 90, (20, 150)) / 100
    frame = pd.DataFrame(scores).add_prefix("score_")
    case = pb.MinScore(0.89, labels=range(150)), frame, {}
    for dialect in ("sqlite", "standard"):
        assert_all_decide_as_apply([case], in_sqlite, dialect)


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        (pb.Threshold(0.5), {"dialect": "oracle"}, "Give one of"),
        (pb.Threshold(0.5), {"dtype": "int"}, "'float32' or 'float64'"),
        (pb.Threshold(0.5), {"score": ["a", "b", "c"]}, "needs two classes"),
        (pb.Threshold(0.5), {"score": "${p}", "dialect": "spark"}, "Rename the column"),
        (pb.MinScore(0.5), {"top_score": "p"}, "Give `pred=`"),
        (pb.MinScore(0.5), {"score": {"a": "p", "b": "P"}}, "ignores case"),
        (pb.MinScore(0.5, labels="abc"), {"score": {"a": "x", "b": "y"}}, "is for the classes"),
        (pb.MinScore(0.5, labels="abc"), {"score": "p"}, "One score cannot decide"),
    ],
)
def test_refusals(policy, options, message):
    with pytest.raises(pb.InputError, match=message):
        policy.to_sql(**options)
