"""Each stated limit, served once by a whole process under a cap on memory and CPU time.

Name some cases to run only those: `python -m benchmarks.limits slices periods`.
"""

import gzip
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import prcbook as pb
from benchmarks import data
from benchmarks._capped import MOST_GB, MOST_SECONDS, capped
from benchmarks.harness import duration, print_table
from prcbook._utils.limits import MAX_CLASSES, MAX_LABEL_LENGTH
from prcbook.core.data.slicing import MAX_SLICES
from prcbook.explorers.payload import MOST_CLASSES
from prcbook.explorers.subsets import MOST_SLICES
from prcbook.reading import limits
from prcbook.reading.values.periods import MAX_PERIODS


def reported(subject, *suffixes: str, **options) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pb.report(subject, [Path(folder, f"report.{x}") for x in suffixes], **options)


def classes() -> None:
    frame = data.catalogue(100_000, MAX_CLASSES)
    ev, other = pb.read(frame), pb.read(frame.assign(pred=np.roll(frame.pred, 1)))
    point = ev.choose_min_score(costs=pb.Costs(fp=5, review=1), per_class=True)
    reported(point, "html", "pdf", "json", baseline=other)
    ev.confusion().plot()


def scored_classes() -> None:
    scores = data.multiclass(MAX_CLASSES, MAX_CLASSES, np.float32)
    pb.evaluate(*scores, labels=range(MAX_CLASSES)).to_dict()


def explorer() -> None:
    pb.evaluate(*data.multiclass(20_000, MOST_CLASSES, np.float32)).explore()


def explorer_slices() -> None:
    frame = data.class_scores(20_000, 50).assign(shop=np.arange(20_000) % MOST_SLICES)
    pb.read(frame).explore(by="shop", embed_rows=True)


def label_length() -> None:
    frame = data.catalogue(1000, 10)
    for side in ("truth", "pred"):
        frame[side] = frame[side].str.pad(MAX_LABEL_LENGTH, "right", "x")
    reported(pb.read(frame), "html", "pdf")


def slices() -> None:
    reported(pb.read(data.catalogue(100_000, 10, MAX_SLICES)), "html", "json", by="shop")


def periods() -> None:
    day = np.datetime64("2020-01-01") + np.arange(200_000) % MAX_PERIODS
    trend = pb.read(data.with_notes(200_000, 2).assign(day=day)).over("day", "day")
    reported(trend, "html", "json")


def read(path: Path, rows: int, through_duckdb: bool = False) -> None:
    import duckdb

    source = duckdb.read_parquet(str(path)) if through_duckdb else path
    assert pb.read(source).to_dict()["n"] == rows


def repeated(name: str, head: str, lines: list[str], rows: int, opener=open) -> tuple[Path, int]:
    """A text file of the same lines over and over, as many times as fit in `rows`."""
    times = rows // len(lines)

    def write(path: Path) -> None:
        with opener(path, "wt") as file:
            file.write(head)
            file.writelines(["".join(lines)] * times)

    return data.written(f"{times * len(lines)}-{name}", write), times * len(lines)


def items(form: str, count: int = 1000) -> list[str]:
    return [
        form.format(truth, round(score, 6))
        for truth, score in zip(*data.binary(count), strict=True)
    ]


def header(columns: int) -> str:
    return ",".join(["truth", "score", *(f"x{at}" for at in range(columns - 2))]) + "\n"


def columns():
    width = limits.MAX_COLUMNS
    return repeated(
        "columns.csv", header(width), items("{},{}" + ",a" * (width - 2) + "\n", 100), 100
    )


def cells():
    lines = items("{},{}" + ",7" * 98 + "\n")
    return repeated("cells.csv", header(100), lines, limits.MAX_CELLS // 100)


def size():
    lines = items("{},{}," + "a remark " * 20 + "\n")
    rows = (limits.MAX_TEXT_BYTES - 100) // sum(map(len, lines)) * len(lines)
    return repeated("size.csv", header(3), lines, rows)


def parquet():
    import pyarrow as pa
    import pyarrow.parquet as pq

    truth, scores = data.binary(100_000)
    remarks = [f"{row:0200}" for row in range(len(truth))]
    part = pa.table({"truth": truth, "score": scores, "remark": remarks})
    parts = limits.MAX_BYTES // part.nbytes

    def write(path: Path) -> None:
        with pq.ParquetWriter(path, part.schema, use_dictionary=False) as file:
            for _ in range(parts):
                file.write_table(part)

    return data.written(f"{parts}-parts.parquet", write), parts * len(part)


def packed():
    lines = items("{},{}\n", 2)
    rows = (limits.ALWAYS_UNPACKED_BYTES - 100) // sum(map(len, lines)) * 2
    return repeated("packed.csv.gz", header(2), lines, rows, gzip.open)


def json_objects():
    lines = items('{{"truth":{},"score":{}}}\n')
    return repeated("objects.jsonl", "", lines, limits.MAX_JSON_CONTAINERS - 1)


def json_depth():
    nested = "[" * (limits.MAX_JSON_DEPTH - 1) + "]" * (limits.MAX_JSON_DEPTH - 1)
    return repeated("deep.jsonl", "", items('{{"truth":{},"score":{},"x":' + nested + "}}\n"), 1000)


def preamble():
    head = "Exported for review\n" * (limits.MAX_HEADER_LINE - 1) + header(2)
    return repeated("preamble.csv", head, items("{},{}\n"), 1000)


def worksheet():
    """Written as XML, since a library would take ten minutes over it."""
    import pandas as pd

    width, sheet = 30, "xl/worksheets/sheet1.xml"
    rows = limits.MAX_SHEET_CELLS // width - 1
    numbers = np.random.default_rng(0).integers(10, size=(1000, width - 2))
    lines = [
        f"<row>{line}{''.join(f'<c><v>{x}</v></c>' for x in own)}</row>"
        for line, own in zip(items("<c><v>{}</v></c><c><v>{}</v></c>"), numbers, strict=True)
    ]

    def write(path: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            empty = Path(folder, "empty.xlsx")
            pd.DataFrame(columns=header(width).strip().split(",")).to_excel(empty, index=False)
            with zipfile.ZipFile(empty) as book:
                parts = {name: book.read(name) for name in book.namelist()}
        before, end, after = parts.pop(sheet).partition(b"</sheetData>")
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            for name, content in parts.items():
                book.writestr(name, content)
            with book.open(sheet, "w", force_zip64=True) as file:
                file.write(before)
                for start in range(0, rows, 1000):
                    file.write("".join(lines[: rows - start]).encode())
                file.write(end + after)

    return data.written(f"{rows}-sheet.xlsx", write), rows


def on_engine(make, width: int):
    name = f"{make.__name__}-1000-{width}.parquet"
    return (
        data.written(name, lambda path: make(1000, width).to_parquet(path, index=False)),
        1000,
        True,
    )


def engine_columns():
    return on_engine(data.with_notes, limits.MAX_ENGINE_COLUMNS)


def engine_classes():
    return on_engine(data.class_scores, limits.MAX_ENGINE_SCORES)


WORK = {
    classes: f"{MAX_CLASSES:,} classes: costs, a baseline, three reports and a heat map",
    scored_classes: f"{MAX_CLASSES:,} classes, each with a score for as many rows",
    explorer: f"{MOST_CLASSES:,} classes in an explorer",
    explorer_slices: f"{MOST_SLICES} slices of 50 classes in an explorer, 20,000 rows embedded",
    label_length: f"labels of {MAX_LABEL_LENGTH:,} characters, to HTML and PDF",
    slices: f"{MAX_SLICES:,} slices, to HTML and JSON",
    periods: f"{MAX_PERIODS:,} periods, to HTML and JSON",
}
# Each of these writes a file and gives the arguments of `read`.
FILES = {
    columns: f"{limits.MAX_COLUMNS:,} columns of CSV",
    cells: f"{limits.MAX_CELLS:,} cells of CSV",
    size: f"{limits.MAX_TEXT_BYTES // 2**20} MB of CSV",
    parquet: f"{limits.MAX_BYTES / 2**30:g} GB of Parquet, unpacked",
    packed: f"{limits.ALWAYS_UNPACKED_BYTES // 2**20} MB, packed at over 200 to 1",
    json_objects: f"{limits.MAX_JSON_CONTAINERS:,} JSON objects",
    json_depth: f"JSON {limits.MAX_JSON_DEPTH} levels deep",
    preamble: f"{limits.MAX_HEADER_LINE - 1} rows above the header",
    worksheet: f"{limits.MAX_SHEET_CELLS:,} cells in a worksheet",
    engine_columns: f"{limits.MAX_ENGINE_COLUMNS:,} columns through DuckDB",
    engine_classes: f"{limits.MAX_ENGINE_SCORES:,} columns of scores through DuckDB",
}


def main() -> int:
    cases = {case.__name__: case for case in (*WORK, *FILES)}
    if unknown := set(sys.argv[1:]) - set(cases):
        sys.exit(f"No case is called {unknown.pop()}. Choose from {', '.join(cases)}.")
    rows = []
    for case in map(cases.__getitem__, sys.argv[1:] or cases):
        cost = capped(case) if case in WORK else capped(read, *case())
        verdict = f"**{cost.failure}**" if cost.failure else "served"
        rows.append(
            [(WORK | FILES)[case], duration(cost.seconds), f"{cost.gigabytes:.2f} GB", verdict]
        )
        print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    title = f"The limits, under a cap of {MOST_GB} GB and {MOST_SECONDS} s"
    print_table(title, ("limit", "CPU time", "peak memory", "outcome"), rows)
    return any(row[-1] != "served" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
