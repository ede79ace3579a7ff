"""Whatever else a table holds, and however late, an engine reads it as memory does."""

import csv
import datetime as dt
import json
from decimal import Decimal

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import prcbook as pb
from prcbook.engines import files, spooling
from prcbook.reading import limits
from tests.engines import tables
from tests.engines.tables import read

NAN = float("nan")
NOON = dt.datetime(2024, 3, 1, 12)
TEXTS = {
    "version": ["3.1", "3.10", "3.2"],
    "code": ["007", "7", "#5", ""],
    "prose": ["'tis", "dogs'", 'a 5" nail', '"quoted"', "a,b;c", "two\nlines", "a\r\nb", "back\\"],
    "Prose": ["café", " café", "NULL", "NA", "=1+1", "--", "a\tb"],
    "whole": ["1", "2", "-3", ""],
    "long": ["12345678901234567890", "12345678901234567891"],
    "rate": ["0.5", "2", "1.25"],
    "flag": ["true", "False", "yes"],
    "day": ["2024-01-02", "2024-01-02T03:04:05Z", "01/02/2024"],
    "amount": [*(f"{cents / 20:.2f}" for cents in range(60)), "NA", ""],
}
JSON_VALUES = {
    "number": [1, 2, 2.5, None],
    "truthy": [True, False, None],
    "digits": ["1", "2", None],
    "big": [2**53, 2**53 + 1],
}
TYPED = {
    "float": pa.array([0.5, NAN, None, 2.0]),
    "measure": pa.array([*np.linspace(0, 1, 50), NAN], pa.float32()),
    "single": pa.array([3.1, 0.2, NAN], pa.float32()),
    "serial": pa.array([Decimal(10**20 + 1), Decimal(10**20 + 2)], pa.decimal128(38, 0)),
    "big": pa.array([2**63 + 1, 2**63 + 2, None], pa.uint64()),
    "truthy": pa.array([True, False, None]),
    "money": pa.array([Decimal("3.10"), Decimal("2.00"), None], pa.decimal128(18, 2)),
    "date": pa.array([NOON.date(), dt.date(1999, 12, 31), None]),
    "moment": pa.array([NOON, NOON.replace(microsecond=500), None]),
    "zoned": pa.array([NOON, None], pa.timestamp("us", "Asia/Tokyo")),
    "time": pa.array([dt.time(1, 2), dt.time(1, 2, 3, 400), None]),
    "wait": pa.array([dt.timedelta(seconds=90), dt.timedelta(days=2), None]),
    "bytes": pa.array([b"ab", b"\xff'", None]),
    "category": pa.array(["b", "a", None]).dictionary_encode(),
    "nothing": pa.nulls(1),
}


@pytest.fixture
def both(monkeypatch):
    """Read a file on DuckDB, in pieces of a few rows, and in memory."""

    def read_both(path, piece=700, **options):
        theirs = read(path, **options)
        with monkeypatch.context() as patch:
            patch.setattr(limits, "MAX_BYTES", 1)
            patch.setattr(files, "LARGE_CELLS", 1)
            patch.setattr(spooling, "PIECE_BYTES", piece)
            return read(path, **options), theirs

    return read_both


def assert_same_figures(ours, theirs, columns=()):
    assert theirs.has_rows
    tables.assert_agree(ours, theirs, [None])
    for by in columns:
        found, expected = (
            [(repr(key), part.confusion().table.tolist()) for key, part in x.slices(by).items()]
            for x in (ours, theirs)
        )
        assert found == expected, by


def awkward(random, pools, rows=120):
    """Columns that keep to their first value until some random row, in a random order."""
    columns = {
        "truth": random.integers(2, size=rows).tolist(),
        "score": random.random(rows).tolist(),
    }
    for name, pool in pools.items():
        picks = random.integers(len(pool), size=rows) * (np.arange(rows) > random.integers(60))
        columns[name] = pool.take(picks) if isinstance(pool, pa.Array) else [pool[x] for x in picks]
    return {name: columns[name] for name in random.permutation(list(columns)).tolist()}


@pytest.mark.parametrize("seed", range(4))
def test_awkward_text_in_a_csv(both, tmp_path, seed):
    random, path = np.random.default_rng(seed), tmp_path / "a.csv"
    columns = awkward(random, TEXTS)
    encoding = ["utf-8", "cp1252", "utf-16", "utf-8-sig"][seed % 4]
    with path.open("w", encoding=encoding, newline="") as file:
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
        writer = csv.writer(file, delimiter=",;\t"[seed % 3], quoting=quoting)
        writer.writerows([columns, *zip(*columns.values(), strict=True)])
    ours, theirs = both(path, piece=int(random.integers(300, 3000)))
    assert_same_figures(ours, theirs, TEXTS)
    assert (ours.n, list(ours.slices("version"))) == (120, ["3.1", "3.10", "3.2"])


@pytest.mark.parametrize("seed", range(2))
def test_awkward_values_in_json_lines(both, tmp_path, seed):
    random, path = np.random.default_rng(seed), tmp_path / "a.jsonl"
    nested = {"anything": [None, {}, {"a": 1}, {"A": [1]}, [], [1, "x"], "text", 3]}
    columns = awkward(random, TEXTS | JSON_VALUES | nested)
    rows = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
    records = ({key: x for key, x in row if x is not None or seed % 2} for row in rows)
    path.write_text("\n".join(map(json.dumps, records)), "utf-8-sig")
    assert_same_figures(*both(path, piece=5000), TEXTS | JSON_VALUES)


@pytest.mark.parametrize("seed", [0])
def test_awkward_types_in_parquet(both, tmp_path, seed):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table(awkward(np.random.default_rng(seed), TEXTS | TYPED)), path)
    ours, theirs = both(path)
    assert_same_figures(ours, theirs, TEXTS | TYPED)
    lazy = polars.scan_parquet(path)
    assert_same_figures(read(lazy), read(lazy.collect()), TEXTS | TYPED)
    # DuckDB's own reader renames "Prose", and drops a column's zone and a duration's unit.
    kept = (TEXTS | TYPED).keys() - {"prose", "Prose", "zoned", "wait"}
    assert_same_figures(read(duckdb.read_parquet(str(path))), theirs, sorted(kept))


ROWS = "1,0.9,a\n0,0.2,b\n" * 60
UNTIDY = {
    "apostrophes": "truth,score,text\n1,0.5,'tis\n" + ROWS + "0,0.5,dogs'\n",
    "hashes": "id,truth,score\n" + "".join(f"#{k},1,0.9\n{k},0,0.2\n" for k in range(60)),
    "late quote": "truth,score,text\n" + ROWS + '"1",0.5,"a,\n""b"""\n',
    "inches": "truth,score,text\n" + ('1,0.5,5" nail\n0,0.1,"x\ny"\n' * 40),
    "titles and totals": "Results\n\ntruth,score,text\n" + ROWS + "\nTotal,66,\n",
    "units": "truth,score,text\n-,(%),-\n" + "1,90,a\n0,7.1,b\n" * 60,
    "joined files": ("truth,score,text\n" + ROWS) * 3,
    "short rows": "truth,score,text\n" + (ROWS + "1,0.5\n") * 2,
    "declared separator": "sep=|\rtruth|score|\r" + "1|0.9|\r0|0.2|\r" * 60,
    "padded": "truth, score, text\n" + '1, 0.9, "a,\nb"\n0, 0.2, c\n' * 40,
    "unquoted tabs": "truth\tscore\ttext\n"
    + ROWS.replace(",", "\t")
    + '1\t0.5\t"so\n0\t0.1\tit"\n',
    "row names": '"truth","score"\n' + "".join(f'"{k}",{k % 2},0.{k}\n' for k in range(99)),
}


@pytest.mark.parametrize("case", UNTIDY)
def test_untidy_files(both, tmp_path, case):
    (tmp_path / "a.csv").write_bytes(UNTIDY[case].encode())
    assert_same_figures(*both(tmp_path / "a.csv", piece=97))


def test_a_late_accent_names_the_encoding(both, tmp_path):
    text = "truth,pred\n" + "tea,tea\n" * 200 + "café,tea\ncafé,café\n"
    (tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    ours, theirs = both(tmp_path / "a.csv")
    assert (ours.labels, ours.notes) == (("café", "tea"), theirs.notes)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "truth,score,text\n" + ROWS + '1,0.5,"open\n' + ROWS, "quote mark on line 122"),
        ("a.csv", "truth,score,text\n" + ROWS + "1,0.5,a,b\n", "Line 122 has 4 cells"),
        ("a.csv", "truth,score\n", "no rows"),
        ("a.jsonl", '{"truth": 1, "score": 0.5}\n' * 99 + '{"truth": 1,', "at line 100"),
    ],
    ids=["open quote", "long row", "empty", "cut short"],
)
def test_a_broken_file_is_refused_at_its_line(tmp_path, monkeypatch, name, text, message):
    (tmp_path / name).write_text(text)
    monkeypatch.setattr(limits, "MAX_BYTES", 1)
    monkeypatch.setattr(spooling, "PIECE_BYTES", 97)
    with pytest.raises(pb.InputError, match=f"^{name}: .*{message}"):
        read(tmp_path / name)


def test_a_late_fraction_in_json_lines_is_not_rounded(both, tmp_path):
    line = '{{"truth": {0}, "score": 0.{0}5, "w": {1}}}\n'.format
    (tmp_path / "a.jsonl").write_text(line(1, 1) * 30_000 + line(0, 0.4) * 10)
    ours, _ = both(tmp_path / "a.jsonl", piece=2**18, sample_weight="w")
    assert ours.support.tolist() == pytest.approx([4, 30_000])


def test_scores_nested_in_json_lines(both, tmp_path):
    for first, late in (([1, 0], [0.3, 0.7]), ({"a": 1, "b": 0}, {"b": 0.7, "a": 0.3})):
        records = [{"truth": "a", "scores": first}] * 50 + [{"truth": "b", "scores": late}] * 50
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
        assert_same_figures(*both(tmp_path / "a.jsonl", labels=["a", "b"]))


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        (["0,4"], [1, 0.4, 0]),
        (["7.1%", "85 %"], [1, 0.85, 0.071, 0]),
        (["1,234", "0,5"], [1.234, 1, 0.5, 0]),
        (["1,234", "1,000.5"], [1234, 1000.5, 1, 0]),
        (["1\xa0200", "−0.5", "\u200b0.25"], [1200, 1, 0.25, 0, -0.5]),
    ],
)
def test_a_spelling_that_the_first_rows_lack(lazily, late, expected):
    cells = ["1", "0"] * 7_000 + late
    table = pa.table({"truth": np.arange(len(cells)) % 2, "score": cells})
    for source in (table, lazily(table)):
        found = read(source, score="score", drop_missing=True)
        assert found.class_tally(1).thresholds.tolist() == expected


@pytest.mark.parametrize(
    ("late", "message"), [(["1,234"], "`decimal=`"), (["5%", "40"], "without a % sign")]
)
def test_a_late_spelling_that_is_in_doubt(lazily, late, message):
    cells = ["1", "0"] * 7_000 + late
    table = pa.table({"truth": np.arange(len(cells)) % 2, "score": cells})
    for source in (table, lazily(table)):
        with pytest.raises(pb.InputError, match=message):
            read(source, score="score", drop_missing=True)


@pytest.mark.parametrize("blank", [None, NAN, ""])
def test_a_column_that_the_first_rows_leave_empty(lazily, blank):
    late = ["0.9", "0.2", "0.4"] if blank == "" else [0.9, 0.2, 0.4]
    table = pa.table(
        {"truth": np.arange(16_000) % 2, "prediction": [blank] * 13_000 + late * 1_000}
    )
    found = read(lazily(table), drop_missing=True)
    assert found.origin.roles == read(table, drop_missing=True).origin.roles
    assert found.class_tally(1).thresholds.tolist() == [0.9, 0.4, 0.2]


def test_a_field_inside_an_object(both, tmp_path):
    records = [{"truth": k % 2, "output": {"best": {"p": k / 50}}} for k in range(50)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert_same_figures(*both(tmp_path / "a.jsonl", score="output.best.p"))


@pytest.mark.parametrize("last", ["1.5", "NA", "v2"])
def test_thousands_of_amounts_are_ranges_unless_one_is_text(both, tmp_path, last):
    rows = "".join(f"{k % 2},0.{k % 7},{k / 100:.2f}\n" for k in range(5_000))
    (tmp_path / "a.csv").write_text(f"truth,score,amount\n{rows}1,0.5,{last}\n")
    ours, theirs = both(tmp_path / "a.csv", piece=2**15)
    if last != "v2":
        assert_same_figures(ours, theirs, ["amount"])
        return
    for predictions in (ours, theirs):
        with pytest.raises(pb.InputError, match="limit is 1,000"):
            predictions.slices("amount")


def test_nan_in_parquet_is_missing(both, tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"truth": [0, 1, 1, NAN], "score": [0.2, NAN, 0.9, 0.5]}), path)
    for source in (tmp_path, duckdb.read_parquet(str(path)), polars.scan_parquet(path)):
        assert read(source, drop_missing=True).class_tally(1).thresholds.tolist() == [0.9, 0.2]
        with pytest.raises(pb.InputError, match="2 of 4"):
            read(source)


def test_names_that_differ_only_by_case(tmp_path):
    table = pa.table({"truth": [0, 1], "Score": [0.9, 0.1], "score": [0.2, 0.8]})
    pq.write_table(table, tmp_path / "a.parquet")
    pq.write_table(table.select([2, 1, 0]), tmp_path / "b.parquet")
    assert [pb.read(tmp_path, score=x).metric("roc_auc") for x in ("Score", "score")] == [0, 1]
    relation = duckdb.read_parquet(str(tmp_path / "a.parquet"))
    assert [pb.read(relation, score=x).metric("roc_auc") for x in ("Score", "score_1")] == [0, 1]
    for source, options in ((relation, {"score": "score"}), (relation, {}), (tmp_path, {})):
        with pytest.raises(pb.InputError, match="Score"):
            read(source, **options)
