"""`lazily` turns a pandas DataFrame into each engine's own kind of table."""

import importlib.util
import shutil
import sys

import pyarrow as pa
import pytest

from prcbook.engines import grid, opening
from tests.support import need


def as_arrow(frame):
    return (
        frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame, preserve_index=False)
    )


def on_duckdb(frame):
    import duckdb

    return duckdb.connect().from_arrow(as_arrow(frame))


def on_polars(frame):
    import polars

    return polars.from_arrow(as_arrow(frame)).lazy()


@pytest.fixture(params=[on_duckdb, on_polars], ids=["duckdb", "polars"])
def lazily(request):
    return request.param


@pytest.fixture
def duck():
    return on_duckdb


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    need(importlib.util.find_spec("pyspark"), "PySpark is not installed")
    need(shutil.which("java"), "Java is not on PATH")
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture
def small_budget(monkeypatch):
    """Make a table of thousands of rows behave as one of millions does."""
    monkeypatch.setattr(grid, "BUDGET", 3_000)
    monkeypatch.setattr(grid, "CELLS", 500)
    monkeypatch.setattr(grid, "FEWEST_CELLS", 50)


@pytest.fixture
def queries(monkeypatch):
    """The purpose of each query that has been run, and how many rows it brought back."""
    ran, collect = [], opening.Engine.collect

    def recorded(engine, frame, what):
        table = collect(engine, frame, what)
        ran.append((what, len(table)))
        return table

    monkeypatch.setattr(opening.Engine, "collect", recorded)
    return ran
