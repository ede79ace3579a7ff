import bz2
import gzip
import hashlib
import io
import json
import lzma
import pickle
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import prcbook as pb
from prcbook.reading.read import read_predictions
from tests.reading.tables import (
    BINARY,
    SAMPLES,
    as_csv,
    as_jsonl,
    as_xlsx,
    contents,
    notes_of,
    scores_of,
    truth_of,
)


def frame_of(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def saved(save, *arguments, **keywords):
    stream = io.BytesIO()
    save(stream, *arguments, **keywords)
    return stream.getvalue()


def zipped(stream, **members):
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


FORMATS = {
    "csv": as_csv,
    "tsv": lambda rows: as_csv(rows, "\t"),
    "pandas index": lambda rows: frame_of(rows).to_csv(),
    "gzip": lambda rows: gzip.compress(as_csv(rows, "\t").encode()),
    "bzip2": lambda rows: bz2.compress(as_csv(rows).encode()),
    "xz": lambda rows: lzma.compress(as_jsonl(rows).encode()),
    "zip": lambda rows: saved(zipped, only=as_csv(rows)),
    "xlsx": as_xlsx,
    "jsonl": as_jsonl,
    "parquet": lambda rows: frame_of(rows).to_parquet(),
    "polars parquet": lambda rows: saved(pl.from_pandas(frame_of(rows)).write_parquet),
    "feather": lambda rows: saved(frame_of(rows).to_feather),
    "npz": lambda rows: saved(np.savez, **{k: v.tolist() for k, v in frame_of(rows).items()}),
    "json rows": json.dumps,
    "json lists": lambda rows: json.dumps(frame_of(rows).to_dict("list")),
    "json wrapped": lambda rows: json.dumps({"v": 2, "rows": frame_of(rows).to_dict("records")}),
    **{
        f"json {orient}": lambda rows, orient=orient: frame_of(rows).to_json(
            orient=orient, indent=1
        )
        for orient in ("records", "columns", "index", "split", "table")
    },
}
TABLES = {
    "pandas": frame_of,
    "nullable": lambda rows: frame_of(rows).convert_dtypes(),
    "arrow-backed": lambda rows: frame_of(rows).convert_dtypes(dtype_backend="pyarrow"),
    "categorical": lambda rows: frame_of(rows).astype({rows[0][1]: "category"}),
    "objects": lambda rows: frame_of(rows).astype(object),
    "polars": lambda rows: pl.from_pandas(frame_of(rows)),
    "arrow": lambda rows: pa.table(frame_of(rows)),
    "columns": lambda rows: frame_of(rows).to_dict("list"),
    "records": lambda rows: frame_of(rows).to_dict("records"),
    "stream": lambda rows: io.StringIO(as_csv(rows)),
}


@pytest.mark.parametrize(("rows", "expected"), SAMPLES.values(), ids=SAMPLES)
@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_the_content_decides_the_format(read, write, rows, expected):
    assert contents(read(write(rows), "no_suffix")) == expected


@pytest.mark.parametrize(("rows", "expected"), SAMPLES.values(), ids=SAMPLES)
@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_tables_in_memory(make, rows, expected):
    assert contents(read_predictions(make(rows))) == expected


def test_standard_input(monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(gzip.compress(as_csv(BINARY).encode())))
    monkeypatch.setattr(sys, "stdin", piped)
    found = read_predictions("-")
    assert (contents(found), found.origin.name) == (SAMPLES["binary"][1], "standard input")


def test_provenance(read):
    text = "Results\n\nid,y,p\n007,a,0.9\n\n008,b,0.2\n"
    origin = read(text, "run.csv", score="p", pos_label="a").origin
    assert (origin.name, origin.sha256) == ("run.csv", hashlib.sha256(text.encode()).hexdigest())
    assert origin.roles == {"truth": ("y",), "score": ("p",)}
    assert origin.options == {"score": "p", "pos_label": "a"}
    assert [origin.line_of(row) for row in (0, 1)] == [4, 6]


def test_the_users_columns_come_along(read):
    data = read("code;age;note;y;score\n007;31;NA;1;0,9\n008;;x;0;0,2\n").data
    assert data.iloc[0].tolist() == ["007", 31, "NA", 1, 0.9]
    assert pd.isna(data["age"][1])


def test_a_frame_is_not_changed_and_keeps_its_index():
    frame = frame_of(BINARY).rename(columns={"truth": " Truth "}).set_index("id")
    before = frame.copy()
    assert read_predictions(frame).data.equals(before)
    assert frame.equals(before)


def test_the_sheet_that_holds_predictions_is_found(read):
    found = read(as_xlsx(About=[["Made in May"]], Results=BINARY, Empty=[]))
    assert "Read the sheet 'Results'" in notes_of(found)


def test_two_such_sheets_need_a_choice(read):
    book = as_xlsx(Old=BINARY[:3], New=BINARY)
    assert [read(book, sheet=sheet).n for sheet in ("old", "New", 1, "2")] == [2, 4, 2, 4]
    with pytest.raises(pb.InputError, match=r"'Old', 'New'.*`sheet=`"):
        read(book)
    with pytest.raises(pb.InputError, match="no sheet 'x'"):
        read(book, sheet="x")


def test_npz_with_a_matrix_and_class_names(read):
    scores = np.float32([[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]])
    found = read(saved(np.savez, y_true=[0, 2], proba=scores, classes=["z", "y", "x"], seed=1))
    assert (truth_of(found), found.scores.dtype) == (["z", "x"], np.float32)
    assert scores_of(found, "z") == scores[:, 0].tolist()


def test_npz_multilabel(read):
    found = read(saved(np.savez, y_true=[[1, 1], [0, 1], [0, 0]], y_score=np.full((3, 2), 0.25)))
    assert (found.task, found.truth.tolist()) == ("multilabel", [[1, 1], [0, 1], [0, 0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"truth,score\n", "no rows"),
        (saved(np.savez, y_true=np.array([{}, 1], dtype=object)), "pickled"),
        (saved(np.savez, y_true=[0, 1, 1], y_score=[0.1, 0.2]), "y_score"),
        (pickle.dumps(BINARY), "pickle"),
        (saved(np.save, [1, 2]), "numpy.savez"),
        (saved(zipped, a="x", b="y"), "'a', 'b'"),
        (b"<!DOCTYPE html><p>Sign in", "web page"),
        (FORMATS["gzip"](BINARY)[:-9], "damaged"),
        (FORMATS["parquet"](BINARY)[:-20], "damaged"),
        (as_xlsx(BINARY)[:-40], "damaged"),
        (as_jsonl(BINARY)[:-9], "line 4"),
        ('{"y": 1, "y": 0, "score": 0.5}', "'y' occurs twice"),
        ('y,score,note\n1,0.9,"open\n0,0.2,x\n', "quote mark on line 2"),
        ("y,score\n1,0,9\n0,0,2\n", "Line 2 has 3 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_unreadable_files_say_why(read, content, message):
    with pytest.raises(pb.InputError, match=f"(?s)^predictions.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("source", "message"),
    [("absent.csv", "no file"), ("s3://bucket/a.csv", "local files"), (3, "not int")],
)
def test_unreadable_sources_say_why(source, message):
    with pytest.raises(pb.InputError, match=message):
        read_predictions(source)
