"""Folders and oversized files go through DuckDB, from Python and from the command line."""

import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from prcbook.engines import files
from prcbook.reading import limits
from tests.engines import tables
from tests.engines.tables import read

TRIED = [None, pb.MinScore(0.7)]


@pytest.fixture
def folder(tmp_path):
    """As Spark leaves it, under a name that a pattern would misread."""
    path = tmp_path / "run [1] it's*"
    tables.multiclass().to_parquet(path, partition_cols=["shop"], index=False)
    (path / "_SUCCESS").touch()
    (path / "_temporary").mkdir()
    tables.multiclass().to_parquet(path / "_temporary" / "unfinished.parquet")
    return path


def test_a_partitioned_folder(folder):
    ours, theirs = read(folder), read(tables.multiclass())
    tables.assert_agree(ours, theirs, TRIED)
    tables.assert_agree(ours.slices("shop")[2], theirs.slices("shop")[2], TRIED)
    assert ours.origin.name == folder.name


def test_the_command_line_takes_a_folder(folder, tmp_path):
    tables.multiclass().to_parquet(tmp_path / "whole.parquet")
    results = [
        CliRunner().invoke(main, ["metrics", str(path), "--json"])
        for path in (folder, tmp_path / "whole.parquet")
    ]
    assert [result.exit_code for result in results] == [0, 0], results[0].output
    ours, theirs = (json.loads(result.stdout) for result in results)
    assert ours["confusion"] == theirs["confusion"]
    assert ours["metrics"] == pytest.approx(theirs["metrics"])


def test_only_a_large_parquet_file_stays_on_disk(tmp_path, monkeypatch):
    path = tmp_path / "scores.data"
    tables.binary(dtype=np.float32).to_parquet(path)
    theirs = read(path)
    assert theirs.has_rows
    monkeypatch.setattr(files, "LARGE_CELLS", 100)
    tables.assert_agree(read(path), theirs)


@pytest.mark.parametrize(
    ("name", "written", "options"),
    [
        ("a.csv", {}, {}),
        ("a.tsv", {"sep": "\t"}, {}),
        ("a.csv.gz", {}, {}),
        ("a.csv", {"sep": ";", "decimal": ","}, {}),
        ("a.csv", {"sep": ";", "decimal": ","}, {"sep": ";", "decimal": ","}),
        ("a.jsonl", None, {}),
    ],
)
@pytest.mark.parametrize("classes", [["no", "yes"], [0, 1, 2], ["007", "7a", "NA"]])
def test_a_text_file_too_large_to_load(tmp_path, monkeypatch, name, written, options, classes):
    frame, path = tables.multiclass(classes=classes), tmp_path / name
    if written is None:
        frame.to_json(path, orient="records", lines=True)
    else:
        frame.to_csv(path, index=False, **written)
    theirs = read(path, **options)
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    ours = read(path, **options)
    tables.assert_agree(ours, theirs, TRIED)
    for by in ("shop", "price", "region"):
        found, expected = ({k: x.n for k, x in p.slices(by).items()} for p in (ours, theirs))
        assert found == expected


def test_unreadable_cells_of_a_large_csv(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    path = tmp_path / "big.csv"
    path.write_text("truth,score\n" + "1,1\n0,0\n" * 15_000 + "1,0.4\n0,NA\nNA,0.5\n")
    with pytest.raises(pb.InputError, match=r"^big\.csv: .*\(2 of 30,003 have"):
        read(path)
    assert read(path, drop_missing=True).class_tally(1).thresholds.tolist() == [1, 0.4, 0]


@pytest.mark.parametrize("text", ["truth,score\n1,85%\n0,5%\n", "truth,score (%)\n1,85\n0,5\n"])
def test_percentages(tmp_path, monkeypatch, text):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    (tmp_path / "big.csv").write_text(text)
    assert read(tmp_path / "big.csv").class_tally(1).thresholds.tolist() == [0.85, 0.05]


def test_only_folders_below_the_path_are_columns(tmp_path):
    path = tmp_path / "region=eu" / "preds"
    for part in ("day=1/v=3.1/id=007", "day=2/v=3.10/id=a%2Fb", "day=NULL/v=3.1/id=7"):
        (path / part).mkdir(parents=True)
        tables.binary().to_parquet(path / part / "a.parquet")
    ours = read(path)
    assert list(ours.slices("region")) == ["north", "south", None]
    assert list(ours.slices("day")) == [1, 2, None]
    assert {key: x.n for key, x in ours.slices("v").items()} == {"3.1": 800, "3.10": 400}
    assert list(ours.slices("id")) == ["007", "7", "a/b"]


def test_no_file_of_a_folder_is_passed_over_in_silence(folder, tmp_path):
    (folder / "README.txt").write_text("notes")
    assert "Read only the Parquet files, not 'README.txt'." in read(folder).notes
    (tmp_path / "more").mkdir()
    tables.multiclass().to_parquet(tmp_path / "more" / "a.parquet")
    (folder / "linked").symlink_to(tmp_path / "more")
    (folder / "latest").symlink_to(folder / "shop=2")
    assert read(folder).n == 800
    (folder / "shop=1" / "b.csv").write_text("truth,score\n1,0.5\n")
    with pytest.raises(pb.InputError, match=r"'shop=1/b\.csv' beside"):
        read(folder)


def test_files_whose_columns_differ_are_matched_by_name(tmp_path):
    frame = tables.binary()
    frame[:100].to_parquet(tmp_path / "a.parquet", index=False)
    frame[100:].iloc[:, ::-1].to_parquet(tmp_path / "b.parquet", index=False)
    tables.assert_agree(read(tmp_path), read(frame), TRIED)
    frame.drop(columns="score").to_parquet(tmp_path / "c.parquet")
    with pytest.raises(pb.InputError, match="'score' has no readable number in 400 rows"):
        read(tmp_path)


def test_folders_that_cannot_be_read(tmp_path):
    (tmp_path / "a.csv").write_text("truth,score\n1,0.5\n")
    with pytest.raises(pb.InputError, match=r"no Parquet files \(it has 'a.csv'\)"):
        read(tmp_path)
    (tmp_path / "a.csv").unlink()
    (tmp_path / "cut.parquet").write_bytes(b"PAR1 and no more")
    with pytest.raises(pb.InputError, match=r"cut\.parquet is damaged"):
        read(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(pb.InputError, match="Delta"):
        read(tmp_path)


def test_without_duckdb_the_error_names_the_extra(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(pb.InputError, match=r"prcbook\[duckdb\]"):
        read(folder)


def test_a_bad_memory_limit(folder, monkeypatch):
    monkeypatch.setenv("PRCBOOK_DUCKDB_MEMORY", "plenty")
    with pytest.raises(pb.InputError, match="PRCBOOK_DUCKDB_MEMORY"):
        read(folder)
