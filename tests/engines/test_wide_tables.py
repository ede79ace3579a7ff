"""Tables with many columns, and the limits on what is read."""

import io

import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook.reading import limits

duckdb = pytest.importorskip("duckdb")


def scored(classes):
    random = np.random.default_rng(0)
    names = np.array([f"class {k}" for k in range(classes)])
    frame = pd.DataFrame(random.dirichlet(np.ones(classes), 600), columns=names)
    return frame.assign(truth=names[np.arange(600) % classes], shop=np.arange(600) // 300)


def test_many_classes_give_the_same_figures_as_in_memory():
    frame = scored(40)
    ours, theirs = pb.read(duckdb.from_df(frame)), pb.read(frame)
    assert ours.to_dict()["metrics"] == pytest.approx(theirs.to_dict()["metrics"])
    assert ours.metric("top_k_accuracy", k=5) == theirs.metric("top_k_accuracy", k=5)
    one, other = (ev.one_vs_rest("class 7").by("shop")[1].confusion() for ev in (ours, theirs))
    assert one.counts.tolist() == other.counts.tolist()


@pytest.mark.parametrize(
    ("limit", "found"),
    [("MAX_ENGINE_COLUMNS", "7 columns;"), ("MAX_ENGINE_SCORES", "5 columns of scores;")],
)
def test_a_table_too_wide_for_duckdb_is_refused_and_loads_as_a_frame(monkeypatch, limit, found):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(pb.InputError, match=f"{found} through DuckDB the limit is 4.*pandas"):
        pb.read(duckdb.from_df(scored(5)))
    assert pb.read(scored(5)).n == 600


def test_long_text_goes_through_duckdb_or_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 100)
    scored(3).to_csv(path := tmp_path / "long.csv", index=False)
    assert not pb.read(path)._predictions.has_rows
    with pytest.raises(pb.InputError, match=r"The text is over the limit.*pandas"):
        pb.read(io.BytesIO(path.read_bytes()))
