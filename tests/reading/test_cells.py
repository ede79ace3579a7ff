"""Cells that are not ours stay as written."""

import csv
import io
import json
import random
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from pyarrow import feather

import prcbook as pb
from prcbook.cli.main import main
from tests.reading.tables import as_csv, as_xlsx

BAND = pb.Band(0.2, 0.7, labels=("ok", "fraud"), pos_label="fraud")
DECISIONS = {0.1: "ok", 0.5: None, 0.9: "fraud"}
CODES = [
    ["3.1", "3.10"],
    ["3.10", "3.11"],
    ["3", "3.0"],
    ["007", "7"],
    ["1e5", "100000"],
    ["1.5e3", "2.5"],
    ["0", "-0"],
    ["+1", "1"],
    ["NA", "1"],
    ["nan", "1.5"],
    ["true", "True"],
    ["9007199254740993", "9007199254740992"],
    ["0.12345678901234567890", "0.5"],
    ["2024-05-01", "01/05/2024"],
    [f"3.{minor}" for minor in range(25)],
]
TEXTS = [
    *CODES,
    ["3", "3.1"],
    ["x, y", 'say "hi"', "two\nlines", " padded ", "null", "é", "#5", "'tis", "Total"],
]
TYPED = [
    pa.array([1.5, float("nan"), None, float("inf")]),
    pa.array([Decimal("1.50"), None], pa.decimal128(18, 2)),
    pa.array([1, 86_399_999_999_999, None], pa.time64("ns")),
    pa.array([time(1, 2, 3)], pa.time32("ms")),
    pa.array([1, None], pa.timestamp("ns", "Asia/Tokyo")),
    pa.array([datetime(9999, 12, 31)], pa.timestamp("us")),
    pa.array([date(1, 1, 1), None]),
    pa.array([5, None], pa.duration("ms")),
    pa.array([2**64 - 1, None], pa.uint64()),
    pa.array([-3, None], pa.int8()),
    pa.array([0.1], pa.float32()),
    pa.array([True, None]),
    pa.array([b"\xff\0", b""]),
    pa.array([b"ab"], pa.binary(2)),
    pa.array(["", None, "3.10"], pa.large_string()),
    pa.array(["b", "a", None]).dictionary_encode(),
    pa.array([[1, None], [], None]),
    pa.array([{"a": float("nan"), "b": None}, None]),
    pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int32())),
    pa.nulls(1),
]


@pytest.fixture
def apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BAND.save("policy.json")

    def run(content, output, *options):
        Path("new").write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["apply", "policy.json", "new", "-o", output, *options]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return Path(output)

    return run


def saved(write, table):
    stream = io.BytesIO()
    write(table, stream)
    return stream.getvalue()


def records_in(path):
    if path.suffix in (".csv", ".tsv"):
        with path.open(newline="", encoding="utf-8") as stream:
            return list(csv.DictReader(stream, delimiter="," if path.suffix == ".csv" else "\t"))
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return (pq if path.suffix == ".parquet" else feather).read_table(path).to_pylist()


def evaluation(cells, sep=","):
    rows = [[cell, at % 2, 0.75] for at, cell in enumerate(cells)]
    return pb.read(io.StringIO(as_csv([["x", "truth", "score"], *rows], sep)))


def slices(cells, sep=","):
    return list(evaluation(cells, sep)._predictions.slices("x"))


@pytest.mark.parametrize("codes", CODES, ids=lambda codes: codes[0])
def test_codes_are_sliced_and_shown_as_written(codes):
    assert sorted(slices(codes * 2)) == sorted(codes)
    assert evaluation(codes * 2).rows().sort_index()["x"].tolist() == codes * 2


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["10", "9", ""], [9, 10, None]), (["1.5", "10", "2.0"], [1.5, 2, 10])],
)
def test_plain_numbers_are_numbers(cells, expected):
    assert slices(cells) == expected


@pytest.mark.parametrize("form", ["{:.2f}", "{:g}", "{:.18e}", "{:.3E}"])
@pytest.mark.parametrize("mark", ".,")
def test_amounts_are_cut_into_ranges_however_they_are_spelled(form, mark):
    amounts = [form.format(1 + step / 20).replace(".", mark) for step in range(50)]
    found = slices([*amounts, "NA"], ";")
    assert (found[0], found[-2:], len(found)) == ("1 to 1.45", ["3 to 3.45", None], 6)


def test_typed_numbers_are_sliced_as_numbers():
    amounts = pa.array([Decimal(step) / 4 for step in range(50)], pa.decimal128(18, 2))
    narrow = pa.array([3.1, 2.5] * 25, pa.float32())
    ev = pb.read(pa.table({"truth": [0, 1] * 25, "score": [0.7] * 50, "a": amounts, "b": narrow}))
    assert sorted(ev.by("a"))[:2] == ["0 to 2.25", "10 to 12.25"]
    assert sorted(ev.by("b")) == [2.5, 3.1]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("output", ["csv", "tsv", "jsonl", "parquet", "feather"])
def test_awkward_text_is_unchanged(apply, seed, output):
    draw = random.Random(seed)
    pools = {f"c{at}": pool for at, pool in enumerate(draw.sample(TEXTS, 8))}
    columns = {name: draw.sample((pool * 30)[:30], 30) for name, pool in pools.items()}
    scores = draw.choices(list(DECISIONS), k=30)
    records = pd.DataFrame(columns | {"score": scores}).to_dict("records")
    sources = (
        as_csv([list(records[0]), *(record.values() for record in records)]),
        "\n".join(map(json.dumps, records)),
        saved(pq.write_table, pa.Table.from_pylist(records)),
    )
    for source in sources:
        found = records_in(apply(source, f"out.{output}", "--review-queue", f"queue.{output}"))
        assert {name: [row[name] for row in found] for name in columns} == columns
        assert [row["decision"] or None for row in found] == [DECISIONS[x] for x in scores]
        assert records_in(Path(f"queue.{output}")) == [x for x in found if not x["decision"]]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("suffix", "write", "load"),
    [
        ("parquet", pq.write_table, pq.read_table),
        ("feather", feather.write_feather, feather.read_table),
    ],
)
def test_awkward_types_are_unchanged(apply, seed, suffix, write, load):
    draw = random.Random(seed)
    columns = {
        f"c{at}": pool.take(draw.choices(range(len(pool)), k=12))
        for at, pool in enumerate(draw.sample(TYPED, 12))
    }
    scores = draw.choices(list(DECISIONS), k=12)
    table = pa.table(columns | {"score": scores}, metadata={"owner": "risk"})
    noted = table.schema.field("score").with_nullable(False).with_metadata({"unit": "p"})
    table = table.cast(table.schema.set(12, noted))
    apply(saved(write, table), f"out.{suffix}", "--review-queue", f"queue.{suffix}")
    before = load("new")
    for name, rows in (("out", range(12)), ("queue", [x for x in range(12) if scores[x] == 0.5])):
        after = load(f"{name}.{suffix}")
        assert after["decision"].to_pylist() == [DECISIONS[scores[row]] for row in rows]
        assert after["decision"].type == pa.string()
        after = after.drop_columns("decision")
        assert after.schema.equals(before.schema, check_metadata=True)
        # Compared as text, since NaN equals nothing.
        for found, cells in zip(after.columns, before.take(list(rows)).columns, strict=True):
            assert list(map(repr, found)) == list(map(repr, cells))
    for output in ("out.csv", "out.jsonl"):
        assert len(records_in(apply(saved(write, table), output))) == 12


@pytest.mark.parametrize("index", [["a", "b", "c"], range(5, 8)])
def test_a_named_index_stays(apply, index):
    frame = pd.DataFrame({"score": list(DECISIONS)}, pd.Index(index, name="id"))
    apply(frame.to_parquet(), "out.parquet", "--review-queue", "queue.parquet")
    for name, expected in (("out", frame), ("queue", frame.iloc[[1]])):
        found = pd.read_parquet(f"{name}.parquet").drop(columns="decision")
        pd.testing.assert_frame_equal(found, expected)
    found = records_in(apply(frame.to_parquet(), "out.csv"))
    assert [row["id"] for row in found] == list(map(str, index))


def test_other_tools_see_the_new_column(apply):
    numbered = pd.DataFrame({7: [0.9]}).to_parquet()
    assert list(pd.read_parquet(apply(numbered, "out.parquet", "--score", "7"))) == [
        "7",
        "decision",
    ]
    key = b"org.apache.spark.sql.parquet.row.metadata"
    spark = pa.table({"score": [0.9]}, metadata={key: '{"fields": [{"name": "score"}]}'})
    schema = pq.read_schema(apply(saved(pq.write_table, spark), "out.parquet"))
    assert [x["name"] for x in json.loads(schema.metadata[key])["fields"]] == ["score", "decision"]


def test_a_queue_from_polars(apply):
    frame = pl.DataFrame({"id": ["a", "b", "c"], "score": list(DECISIONS)})
    apply(saved(pl.DataFrame.write_ipc, frame), "out.arrow", "--review-queue", "queue.arrow")
    assert pl.read_ipc("queue.arrow").rows() == [("b", 0.5, None)]


def test_json_records_are_copied(apply):
    lines = [
        '{"v": 3.10, "n": 123456789012345678901234, "x": NaN, "model": {"p": 0.90}}',
        '{"model": {"p": 1e-1, "tags": [1.0, null]}, "v": "3.10"}',
    ]
    found = apply("\n".join(lines), "out.jsonl", "--score", "model.p").read_text().splitlines()
    assert found == [
        f'{line[:-1]}, "decision": "{decision}"}}'
        for line, decision in zip(lines, ("fraud", "ok"), strict=True)
    ]
    first, _ = records_in(apply("\n".join(lines), "out.csv", "--score", "model.p"))
    assert (list(first), first["v"]) == (["v", "n", "x", "model", "decision"], "3.10")


def test_a_workbooks_times_are_not_cut_to_dates(apply):
    days = [datetime(2024, 5, 1), datetime(2024, 5, 2, 9, 30)]
    book = as_xlsx([["when", "score"], *([day, 0.9] for day in days)])
    assert [row["when"] for row in records_in(apply(book, "out.parquet"))] == days


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    ("last", "decision"),
    [(["Total", "", 0.8], "fraud"), (["Total", "", 1.5], ""), (["Total", "", ""], "")],
)
def test_a_last_row_called_total_is_kept(apply, write, last, decision):
    rows = [["text", "by", "score"], ["a", "x", 0.9], ["b", "y", 0.5], ["c", "x", 0.1], last]
    found = records_in(apply(write(rows), "out.csv", "--review-queue", "queue.csv"))
    assert list(found[-1].values()) == [*map(str, last), decision]
    assert [row["text"] for row in records_in(Path("queue.csv"))] == ["b"]
    assert [row["text"] for row in records_in(apply(write(rows), "out.parquet"))] == [
        *"abc",
        "Total",
    ]


def test_a_row_of_units_is_kept(apply):
    text = "mass,score\n(kg),%\n2,90\n3,10\n"
    assert apply(text, "out.csv").read_text().split() == [
        *("mass,score,decision", "(kg),%,", "2,90,fraud", "3,10,ok")
    ]
