"""`lazily` turns a pandas DataFrame into each engine's own kind of table."""

import pyarrow as pa
import pytest

from prcbook.engines import grid, opening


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
