import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import prcbook as pb
from prcbook.reading import limits
from tests.reading.tables import BINARY, as_csv, as_xlsx

ROWS = 3000


@pytest.mark.parametrize(
    "truth",
    [
        range(ROWS),
        [f"order-{number}" for number in range(ROWS)],
        np.random.default_rng(0).random(ROWS).round(2),
        [number // 2 for number in range(5000)],
        [number % 10_001 for number in range(50_000)],
        ["a" * 2001, "b"],
    ],
    ids=["numbers", "text ids", "continuous", "each twice", "too many", "too long"],
)
@pytest.mark.parametrize("others", [{"score": 0.5}, {"pred": "a"}, {"p_a": 0.25, "p_b": 0.75}])
def test_what_does_not_look_like_classes(read, truth, others):
    with pytest.raises(pb.InputError, match="does not look like classes"):
        read(pd.DataFrame({"truth": truth, **others}).to_csv(index=False))


def test_a_thousand_classes_are_fine(read):
    frame = pd.DataFrame(np.eye(1000) / 2 + 0.0005).add_prefix("p_").assign(truth=range(1000))
    assert len(read(frame.to_parquet()).labels) == 1000


def test_too_many_columns(read):
    with pytest.raises(pb.InputError, match="limit is 20,000"):
        read(as_csv([range(20_001)] * 2))


@pytest.mark.parametrize("depth", [limits.MAX_JSON_DEPTH + 1, 100_000])
def test_deep_json(read, depth):
    with pytest.raises(pb.InputError, match="64 levels"):
        read(f'{{"y": 1, "score": 0.5, "x": {"[" * depth}{"]" * depth}}}')


def test_deep_brackets_in_a_cell(read):
    with pytest.raises(pb.InputError, match="not a score"):
        read(f"y,score\n1,{'[' * 100_000}{']' * 100_000}\n0,0.5\n")


def zip_of(name, content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda x: zip_of("a.csv", x), lambda x: zip_of("y.npy", x)]
)
def test_files_that_unpack_beyond_reason(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    with pytest.raises(pb.InputError, match="unpacks to more than"):
        read(pack(bytes(2**23)))


def test_an_array_that_claims_to_be_enormous(read):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, claim)
    with pytest.raises(pb.InputError, match="cut short"):
        read(zip_of("y_true.npy", header.getvalue()))


def test_a_stray_cell_in_a_sheets_far_corner(read):
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx(BINARY)))
    book.active["XFD1048576"] = "x"
    stream = io.BytesIO()
    book.save(stream)
    with pytest.raises(pb.InputError, match="stray cells"):
        read(stream.getvalue())


def test_too_many_cells(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    for content in (as_csv(BINARY), pd.DataFrame(BINARY[1:], columns=BINARY[0]).to_parquet()):
        with pytest.raises(pb.InputError, match="limit is 10 cells"):
            read(content)
