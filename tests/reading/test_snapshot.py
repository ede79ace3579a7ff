"""Nothing done to the input afterwards changes an evaluation."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

import prcbook as pb

pytestmark = pytest.mark.filterwarnings("ignore:The inplace keyword")


def arrays():
    return {
        "truth": np.int8([0, 1, 0, 1, 1, 0]),
        "score": np.array([0.1, 0.9, 0.7, 0.3, 0.8, 0.2]),
        "w": np.array([1.0, 2, 3, 4, 5, 6]),
        "shop": np.array([1, 1, 1, 2, 2, 3]),
    }


def seen(ev):
    slices = {key: part.metric("accuracy") for key, part in ev.by("shop").items()}
    return ev.metric("roc_auc"), slices, ev.mistakes().to_frame().to_csv()


def arrow_backed(columns):
    return pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)


def view(columns):
    return pd.DataFrame(columns, copy=False)


@pytest.mark.parametrize("table", [dict, view, arrow_backed, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "make",
    [
        lambda t: pb.read(t, sample_weight="w"),
        lambda t: pb.evaluate("truth", "score", sample_weight="w", data=t),
        lambda t: pb.evaluate(t["truth"], t["score"], sample_weight=t["w"], data=t),
    ],
)
def test_overwriting_the_arrays_under_a_table(table, make):
    columns = arrays()
    ev = make(table(columns))
    for values in columns.values():
        values[:] = values[::-1].copy()
    assert seen(ev) == seen(make(table(arrays())))


def test_changing_a_frame_in_place():
    def frame():
        table = pd.DataFrame(arrays()).assign(tags=[["a"] for _ in range(6)])
        return table.astype({"truth": "category"})

    table = frame()
    ev = pb.read(table)
    table["tags"].iloc[2].append("b")
    table.loc[0, "truth"] = 1
    table.index.name = "renamed"
    table.sort_values("score", inplace=True)
    table.drop(columns="shop", inplace=True)
    assert seen(ev) == seen(pb.read(frame()))


def test_changing_a_models_features():
    table = pd.DataFrame(arrays())
    features, truth = table[["score", "shop"]].copy(), table["truth"].to_numpy(copy=True)
    model = LogisticRegression().fit(features, truth)
    expected = seen(pb.from_estimator(model, features.copy(), truth.copy()))
    ev = pb.from_estimator(model, features, truth)
    features.sort_values("score", inplace=True)
    truth[:] = 0
    assert seen(ev) == expected


def test_reusing_multilabel_matrices():
    truth, scores = np.int8([[1, 1], [0, 1], [0, 0]]), np.array([[0.9, 0.8], [0.2, 0.7], [0, 0]])
    ev = pb.evaluate(truth, scores)
    truth[:], scores[:] = 1 - truth, 0.5
    assert ev.metric("roc_auc", average="macro") == 1
