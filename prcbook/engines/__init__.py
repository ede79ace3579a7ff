"""Tables that stay where they are: Spark, DuckDB or Polars groups the rows, and counts come back.

`read` finds the columns' roles in a sample, and `validation` checks every row. The result,
in `predictions`, answers from the cached queries of `scans`. Only `opening` and `files` know one
engine from another; the rest is Narwhals.
"""

import os
from pathlib import Path

_LAZY_TYPES = {
    ("pyspark", "DataFrame"),
    ("duckdb", "DuckDBPyRelation"),
    ("_duckdb", "DuckDBPyRelation"),
    ("polars", "LazyFrame"),
}


def takes(source: object) -> bool:
    """Whether a source is read on an engine: a lazy table, a folder or a very large file."""
    if isinstance(source, str | os.PathLike):
        from prcbook.engines.files import needs_engine

        return source not in ("", "-") and needs_engine(Path(os.path.expanduser(source)))  # noqa: PTH111
    kinds = type(source).__mro__
    return any((kind.__module__.split(".")[0], kind.__name__) in _LAZY_TYPES for kind in kinds)
