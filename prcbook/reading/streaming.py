"""Writing labelled rows to one file, a batch at a time."""

import gzip
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from prcbook._utils.errors import InputError
from prcbook.reading import writing
from prcbook.reading.labelled import Labelled


def write_batches(
    batches: Iterable[Labelled], path: Path, only_unanswered: bool, stream: IO[bytes]
) -> None:
    """Write what `Labelled.content` would give for all the batches as one table."""
    suffix = writing.format_of(path)
    with ExitStack() as stack:
        sink: Any = stream
        if path.suffix.lower() == ".gz":
            sink = stack.enter_context(gzip.GzipFile("", "wb", fileobj=stream, mtime=0))
        if suffix in writing.COLUMNAR:
            try:
                _write_columnar((x.as_arrow(only_unanswered) for x in batches), suffix, sink)
            except pa.ArrowException as error:
                raise InputError(
                    f"{path.name} cannot hold this table ({error}). Write .jsonl."
                ) from error
        elif suffix == ".json":
            _write_array((x.content(Path("a.jsonl"), only_unanswered) for x in batches), sink)
        else:
            plain, header = Path(f"a{suffix}"), 0
            for batch in batches:
                sink.write(batch.content(plain, only_unanswered)[header:])
                if suffix in writing.SEPARATORS:
                    names = pd.DataFrame(columns=[*batch.table.header, *batch.answers])
                    header = len(writing.table_bytes(names, plain))


def _write_columnar(tables: Iterable[pa.Table], suffix: str, sink: IO[bytes]) -> None:
    opener = pq.ParquetWriter if suffix == ".parquet" else pa.ipc.new_file
    with ExitStack() as stack:
        writer = None
        for table in tables:
            writer = writer or stack.enter_context(opener(sink, table.schema))
            if len(table):
                writer.write_table(table)


def _write_array(pieces: Iterable[bytes], sink: IO[bytes]) -> None:
    sink.write(b"[")
    for at, lines in enumerate(filter(None, pieces)):
        sink.write(b",\n" * bool(at) + lines.rstrip(b"\n").replace(b"\n", b",\n"))
    sink.write(b"]\n")
