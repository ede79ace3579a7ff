"""When a refusal advises `drop_missing=`, and what that option refuses to drop."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import prcbook as pb

ROUTES = {
    "frame": pb.read,
    "arrays": lambda frame, **options: pb.evaluate(frame["truth"], frame["score"], **options),
    "duckdb": lambda frame, **options: pb.read(duckdb.from_df(frame), **options),
    "polars": lambda frame, **options: pb.read(pl.from_pandas(frame).lazy(), **options),
}


def table(gaps=()):
    """Even rows are positive."""
    truth = 1 - np.arange(200) % 2
    frame = pd.DataFrame({"truth": truth, "score": (np.arange(200) * 7 % 100 + 30 * truth) / 130})
    frame.loc[list(gaps), "score"] = np.nan
    return frame


def refusal(read, *source, **options):
    with pytest.raises(pb.InputError) as caught:
        read(*source, **options)
    return str(caught.value)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("gaps", "reason"),
    [
        (range(20), None),
        (range(22), "11% of the rows"),
        (range(0, 20, 2), "differ from the others"),
    ],
)
def test_dropping_is_advised_for_a_few_rows_like_the_rest(route, gaps, reason):
    message = refusal(ROUTES[route], table(gaps))
    assert ("drop_missing" in message) == (reason is None)
    if reason:
        assert reason in message
    else:
        assert ROUTES[route](table(gaps), drop_missing=True).n == 180


def test_dropping_is_not_advised_if_the_mistakes_would_go():
    frame = table(range(10))
    frame["pred"] = np.where(frame.index < 20, 1 - frame["truth"], frame["truth"])
    assert "drop_missing" not in refusal(pb.read, frame)


def test_dropping_is_not_advised_if_only_the_top_scores_lack_a_truth():
    frame = table()
    frame["truth"] = frame["truth"].mask(frame["score"].rank(method="first") > 188)
    assert "drop_missing" not in refusal(pb.read, frame)


def test_random_gaps_are_seldom_taken_for_a_pattern():
    random = np.random.default_rng(0)
    gaps = (random.choice(200, 12, replace=False) for _ in range(100))
    assert sum("drop_missing" in refusal(ROUTES["arrays"], table(x)) for x in gaps) >= 95


@pytest.mark.parametrize("route", ["frame", "duckdb", "polars"])
def test_a_value_in_an_unknown_form_is_never_dropped(route):
    frame = table().astype({"score": str})
    frame.loc[:2, "score"] = ["", "n/a", "timeout"]
    assert ROUTES[route](frame, drop_missing=True).n == 197
    frame.loc[9, "score"] = "*0.9"
    for dropping in (False, True):
        message = refusal(ROUTES[route], frame, drop_missing=dropping)
        assert "'*0.9', which is not a score" in message
        assert "drop_missing" not in message


def test_an_unknown_truth_is_ignored_by_name_and_not_dropped(tmp_path):
    (path := tmp_path / "a.csv").write_text("truth,score\n1,.9\n0,.2\nunsure,.5\n")
    assert "`ignore=`" in refusal(pb.read, path, drop_missing=True)
    assert pb.read(path, ignore="unsure").n == 2


@pytest.mark.parametrize("word", ["café", "voilà", "così", "Íñigo", "naûve", "Œuf"])
@pytest.mark.parametrize("order", [("cp1252", "utf-8"), ("utf-8", "cp1252")])
@pytest.mark.parametrize("options", [{}, {"no_answer": "*", "fold_labels": True}])
def test_mixed_encodings_never_split_a_class(tmp_path, word, order, options):
    lines = (f"truth,pred\n{word},{word}\ntea,tea\n", f"tea,{word}\n")
    (path := tmp_path / "a.csv").write_bytes(b"".join(map(str.encode, lines, order)))
    assert "encoding" in refusal(pb.read, path, **options)


@pytest.mark.parametrize("cell", ["", "about 1"])
def test_a_gap_in_the_truth_is_placed_in_its_own_file(tmp_path, cell):
    (tmp_path / "p.csv").write_text("id,score\n3,.4\n2,.6\n1,.9\n")
    (tmp_path / "t.csv").write_text(f"id,truth\n1,{cell}\n2,0\n3,1\n")
    message = refusal(pb.read, tmp_path / "p.csv", truth_from=tmp_path / "t.csv")
    assert "at line 2 of t.csv" in message
