"""A folder is labelled in batches as the same rows are in one file."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from prcbook.engines import files, labelling

ROWS = 240
SCORES = np.linspace(0.3, 1, ROWS).round(2)
ITEMS = {
    "id": [f"{at:04}" for at in range(ROWS)],
    "note": ["=1+1", None, 'two\nlines, "quoted"'] * (ROWS // 3),
    "size": [None, *range(1, ROWS)],
    "at": pd.date_range("2024-01-01", periods=ROWS, freq="h", tz="Asia/Tokyo"),
}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(labelling, "BATCH_BYTES", 3000)


def save(policy, **columns):
    policy.save("policy.json")
    table = pa.table(ITEMS | columns)
    pq.write_table(table, "one.parquet")
    Path("folder").mkdir()
    for at in range(3):
        pq.write_table(table.slice(at * 80, 80), f"folder/part-{at}.parquet")


def apply(*arguments):
    return CliRunner().invoke(main, ["apply", "policy.json", *arguments])


def content(name):
    if name.endswith((".parquet", ".feather")):
        reader = (
            pq.read_table if name.endswith(".parquet") else lambda x: pa.ipc.open_file(x).read_all()
        )
        return (table := reader(name)).to_pylist(), table.schema.types[:4], table.schema.types[-1]
    raw = Path(name).read_bytes()
    return gzip.decompress(raw) if name.endswith(".gz") else raw


def assert_as_one_file(suffix, *options):
    said = []
    for source, name in (("one.parquet", "a"), ("folder", "b")):
        result = apply(source, "-o", name + suffix, "--review-queue", f"q{name}{suffix}", *options)
        assert result.exit_code == 0, result.stderr
        said.append((result.stdout.splitlines()[0], result.stderr))
    assert said[0] == said[1]
    assert content(f"b{suffix}") == content(f"a{suffix}")
    assert content(f"qb{suffix}") == content(f"qa{suffix}")


@pytest.mark.parametrize("suffix", [".parquet", ".feather", ".csv", ".tsv.gz", ".json", ".jsonl"])
def test_every_format(suffix):
    # The first batches have no answer, and the last nothing to review.
    save(pb.Band(0.2, 0.7), score=SCORES.astype(np.float32))
    assert_as_one_file(suffix)


def test_the_decisions_and_standard_output():
    save(pb.Band(0.4, 0.7), score=SCORES)
    assert apply("folder", "-o", "out.parquet").exit_code == 0
    expected = [1 if x >= 0.7 else 0 if x < 0.4 else None for x in SCORES]
    assert pq.read_table("out.parquet")["decision"].to_pylist() == expected
    assert apply("folder", "-o", "-").stdout == apply("one.parquet", "-o", "-").stdout


def test_margins_of_which_whole_batches_look_like_probabilities():
    policy = pb.evaluate([0, 1, 0, 1], [-4, 0.5, -2, 3]).choose_threshold(precision=1.0).policy
    save(policy, margin=np.r_[SCORES[:-1], -3])
    assert_as_one_file(".parquet", "--score", "margin")


def test_a_class_that_is_predicted_only_at_the_end():
    save(pb.MinScore(0.6), pred=["a"] * (ROWS - 2) + ["b", "c"], confidence=SCORES)
    assert_as_one_file(".parquet")


def test_lists_of_scores():
    save(pb.MinScore(0.6, labels=["a", "b", "c"]), scores=[[x, 1 - x, 0] for x in SCORES])
    assert_as_one_file(".parquet")


def test_many_labels():
    save(pb.Band(0.4, {"a": 0.5, "b": 0.9}), score_a=SCORES, score_b=SCORES[::-1])
    assert_as_one_file(".parquet")


def test_missing_scores_are_refused_by_row_or_dropped():
    save(pb.Threshold(0.5), score=np.where(np.arange(ROWS) < 150, SCORES, np.nan))
    Path("out.csv").write_text("earlier")
    result = apply("folder", "-o", "out.csv")
    assert (result.exit_code, Path("out.csv").read_text()) == (2, "earlier")
    assert "row 151" in result.stderr
    assert_as_one_file(".csv", "--drop-missing")


def test_partitions_become_columns_and_the_folder_is_not_written_to():
    pb.Threshold(0.5).save("policy.json")
    frame = pd.DataFrame({"shop": ["x", "y"], "score": [0.9, 0.1]})
    frame.to_parquet("folder", partition_cols=["shop"])
    assert apply("folder", "-o", "-").stdout.split() == [
        "score,shop,decision",
        "0.9,x,1",
        "0.1,y,0",
    ]
    assert "is inside folder" in apply("folder", "-o", "folder/new.parquet").stderr


def test_a_large_file_is_read_in_batches_too(monkeypatch):
    save(pb.Threshold(0.5), score=np.r_[SCORES[:-1], np.inf])
    monkeypatch.setattr(files, "LARGE_CELLS", 10)
    assert (
        " to 240: column 'score' is infinite at row 240" in apply("one.parquet", "-o", "-").stderr
    )
