import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import prcbook as pb
from prcbook.core.tally import distinct
from prcbook.reading.arrays import from_arrays
from tests.reading.tables import label_sets, notes_of, pred_of, scores_of, truth_of

Y, S = ["no", "yes", "yes", "no"], [0.25, 0.75, 0.5, 0.125]


class Tensor:
    """Offers nothing but the array protocol."""

    def __init__(self, values):
        self._values = np.array(values)

    def __array__(self, dtype=None, copy=None):
        return self._values


class TensorWithGradient(Tensor):
    dtype = "float32"

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("detach it first")

    def detach(self):
        return self

    def cpu(self):
        plain = Tensor(self._values)
        plain.dtype = self.dtype
        return plain


CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "array": np.array,
    "objects": lambda x: np.array(x, dtype=object),
    "column": lambda x: np.array(x)[:, None],
    "nested column": lambda x: [[item] for item in x],
    "list of 0-d arrays": lambda x: [np.array(item) for item in x],
    "series": pd.Series,
    "index": pd.Index,
    "category": lambda x: pd.Series(x, dtype="category"),
    "categorical": pd.Categorical,
    "nullable": lambda x: pd.Series(x).convert_dtypes(),
    "arrow-backed": lambda x: pd.Series(x).convert_dtypes(dtype_backend="pyarrow"),
    "one-column frame": lambda x: pd.DataFrame({"x": x}),
    "polars": pl.Series,
    "polars frame": lambda x: pl.DataFrame({"x": x}),
    "arrow": pa.array,
    "chunked": lambda x: pa.chunked_array([x[:1], x[1:]]),
    "dictionary": lambda x: pa.array(x).dictionary_encode(),
    "tensor": Tensor,
    "tensor with gradient": TensorWithGradient,
}


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize("truth", [Y, [0, 1, 1, 0], [False, True, True, False]])
def test_every_container_gives_the_same_predictions(wrap, truth):
    found = from_arrays(wrap(truth), wrap(S), y_pred=wrap(truth[::-1]))
    assert (truth_of(found), pred_of(found), found.scores.tolist()) == (truth, truth[::-1], S)
    assert found.pos_label == truth[1]


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["yes", "no", "unused"])])
def test_polars_categories(kind):
    assert from_arrays(pl.Series(Y, dtype=kind), S).labels == ("no", "yes")


def test_numpy_input_keeps_its_type_and_loads_no_pandas():
    code = (
        "import sys, numpy as np; from prcbook.reading.arrays import from_arrays;"
        "s = np.float32([[.2, .8], [.6, .4]]); p = from_arrays(np.array(['a', 'b']), s);"
        "print(np.shares_memory(p.scores, s), p.scores.dtype,"
        "{'pandas', 'pyarrow'} & {*sys.modules})"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert output.strip() == "False float32 set()"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize("pattern", ["{}", "score_{}", ".pred_{}", "m1 {} (val)", "P_{}"])
def test_score_columns_follow_their_names(frame, pattern):
    scores = frame({pattern.format("low"): [0.8, 0.4], pattern.format("high"): [0.2, 0.6]})
    found = pb.evaluate(["low", "high"], scores)
    assert found.metric("log_loss") == pytest.approx(0.366985, abs=1e-6)


def test_unnamed_columns_follow_labels_or_sorted_classes():
    scores = [[0.8, 0.2], [0.4, 0.6]]
    for matrix in (scores, pd.DataFrame(scores), pd.Series(scores), pl.Series(scores)):
        assert scores_of(from_arrays(["low", "high"], matrix), "high") == [0.8, 0.4]
        found = from_arrays(["low", "high"], matrix, labels=np.array(["low", "high"]))
        assert scores_of(found, "high") == [0.2, 0.6]


def test_a_series_named_after_a_class_scores_that_class():
    assert from_arrays(["fraud", "ok"], pd.Series([0.9, 0.1], name="p_ok")).pos_label == "ok"


def test_a_column_number_is_not_a_class():
    with pytest.raises(pb.InputError, match="pos_label"):
        from_arrays([1, 2], pd.DataFrame([[0.9, 0.1], [0.2, 0.8]])[1])


def test_keys_are_never_matched_by_their_order():
    rows = [{"x": 0.9, "y": 0.1}, {"y": 0.7, "x": 0.3}]
    assert scores_of(from_arrays(["x", "y"], rows), "y") == [0.1, 0.7]
    with pytest.raises(pb.InputError, match="'x', 'y'"):
        from_arrays(["a", "b"], rows, labels=["a", "b"])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_arguments_may_name_columns_of_data(frame):
    data = frame({"y": Y, "no": [1 - s for s in S], "yes": S, "w": [1, 2, 3, 4]})
    found = from_arrays("y", ["yes", "no"], sample_weight="w", data=data)
    assert (scores_of(found, "yes"), found.weights.tolist()) == (S, [1, 2, 3, 4])
    assert found.data["w"].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("argument", ["y_score", "y_pred", "sample_weight", "data"])
def test_different_indexes_are_refused(argument):
    other = pd.Series([0, 1, 1, 0], index=[3, 2, 1, 0])
    arguments = {
        "y_pred": [0, 1, 1, 0],
        argument: other.to_frame() if argument == "data" else other,
    }
    with pytest.raises(pb.InputError, match="different pandas indexes"):
        from_arrays(pd.Series([0, 1, 1, 0]), **arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_true": ["fraud", "ok"], "y_score": [0.9, 0.6]}, "`pos_label=`"),
        ({"y_true": [0, 1, 1], "y_score": [0.2, np.nan, 0.7]}, "missing at row 1"),
        ({"y_true": [0, 1], "y_score": [0.2, pd.NA]}, "missing at row 1"),
        ({"y_true": [0, 1], "y_score": pd.array([0.2, None])}, "missing at row 1"),
        ({"y_true": [0, 1], "y_score": np.ma.array([0.2, 0.3], mask=[0, 1])}, "missing at row 1"),
        ({"y_true": pd.array([0, None, 1]), "y_score": [0.2, 0.3, 0.4]}, "no label at row 1"),
        ({"y_true": [0, 1, 1], "y_pred": ["0", "1", "0"]}, r"\(str\).* int "),
        ({"y_true": [0, 1], "y_score": ["a", "b"]}, "`y_pred=`"),
        ({"y_true": [0, 1], "y_score": pl.Series(["0.1", "0.2"])}, "`y_pred=`"),
        ({"y_true": [0, 1], "y_pred": [0.2, 0.9]}, "does not look like classes"),
        ({"y_true": [0, 1], "y_pred": np.eye(2)}, "several columns"),
        ({"y_true": [0, 1], "y_pred": [[0.2, 0.8], [0.6, 0.4]]}, "`y_score=`"),
        ({"y_true": [0, 1], "y_pred": [0, 1], "sample_weight": [1, -1]}, "negative"),
        ({"y_true": [0, 1], "y_score": [0.1]}, "1 rows but y_true has 2"),
        ({"y_true": [0, 1], "y_score": [[0.1, 0.9], [0.2]]}, "differ in length"),
        ({"y_true": [], "y_score": []}, "no rows"),
        ({"y_true": [0, 1]}, "nothing to evaluate"),
        ({"y_true": "truth", "y_score": [0.1]}, "`data=`"),
        ({"y_true": "x", "y_score": "s", "data": {"y": [1], "s": [1]}}, "'y', 's'"),
        ({"y_true": iter([0, 1]), "y_score": [0.1, 0.2]}, "list or array"),
        ({"y_true": {0, 1}, "y_score": [0.1, 0.2]}, "list or array"),
        ({"y_true": 1, "y_score": 0.5}, "list or array"),
        ({"y_true": np.zeros((2, 2, 2)), "y_score": [0.1, 0.2]}, "shape"),
        ({"y_true": ["Cat", "cat", "cat"], "y_pred": ["cat"] * 3}, "'Cat' is in y_true at row 0"),
        ({"y_true": np.arange(99), "y_score": np.ones((99, 3))}, "does not look like classes"),
        ({"y_true": [[1, 0], [1, 1]], "y_pred": np.eye(2), "pos_label": 1}, "multilabel"),
        ({"y_true": np.array([[2, 0], [1, 1]]), "y_pred": np.eye(2)}, "either there"),
        ({"y_true": [["a"], ["a", "b"]], "y_score": np.ones((2, 3))}, "3 columns.*2 labels"),
        ({"y_true": [["a"], None, []], "y_pred": [["a"], [], []]}, "missing at row 1"),
    ],
)
def test_bad_input_names_the_fix(arguments, message):
    with pytest.raises(pb.InputError, match=message):
        from_arrays(**arguments)


def test_classes_that_do_not_occur_keep_their_place():
    assert pb.evaluate([0, 0, 0], y_pred=[0, 0, 0]).confusion().counts.tolist() == [[3, 0], [0, 0]]
    found = pb.evaluate(list("aabb"), y_pred=list("abbb"), labels=list("abc"))
    assert found.metric("f1", average="macro") == pytest.approx(0.733333, abs=1e-6)


def test_scores_are_taken_as_they_are():
    assert pb.evaluate([0, 0, 1, 1], [40, 41, 42, 43]).metric("roc_auc") == 1
    assert "two values only" in notes_of(from_arrays([1, 0, 1, 0], [1.0, 0.0, 0.0, 0.0]))
    single = pb.evaluate([1, 0], pd.Series([0.7, 0.2], dtype="Float32"))
    assert single.at(pb.Threshold(0.7)).metric("recall") == 1


def test_weights_lose_nothing():
    found = pb.evaluate([1, 1, 1], y_pred=[1, 1, 1], sample_weight=np.float32([16777216, 1, 1]))
    assert found.confusion().counts[1, 1] == 16777218
    found = pb.evaluate([0, 1, 0, 1], [0.95, 0.8, 0.6, 0.3], sample_weight=[0, 1, 1, 1])
    assert found.metric("average_precision") == pytest.approx(5 / 6)


def test_dropping_keeps_rows_together_and_says_so():
    data = pd.DataFrame({"id": list("abcde")})
    truth, scores = [1, None, 0, 2, 1], [0.9, 0.8, 0.1, np.nan, 0.4]
    found = from_arrays(truth, scores, data=data, drop_missing=True)
    assert (found.labels, found.scores.tolist()) == ((0, 1), [0.9, 0.1, 0.4])
    assert (found.data["id"].tolist(), found.row_numbers.tolist()) == (list("ace"), [0, 2, 4])
    assert found.origin.dropped == 2
    assert "Dropped 2 rows of 5" in notes_of(found)


def test_errors_after_dropping_name_the_row_as_given():
    with pytest.raises(pb.InputError, match="infinite at row 2"):
        from_arrays([None, 0, 1], [0.1, 0.2, np.inf], drop_missing=True)


SETS = [{"a"}, {"a", "b"}, set(), {"b", "c"}]
INDICATORS = [[1, 0, 0], [1, 1, 0], [0, 0, 0], [0, 1, 1]]


@pytest.mark.parametrize(
    "truth",
    [
        INDICATORS,
        np.array(INDICATORS, dtype=bool),
        np.array(INDICATORS, dtype=np.float32),
        sparse.csr_array(INDICATORS),
        pd.DataFrame(INDICATORS, columns=["true_a", "true_b", "true_c"]),
        pl.DataFrame(INDICATORS, schema=list("abc"), orient="row").select("c", "a", "b"),
        SETS,
        [sorted(each) for each in SETS],
        pd.Series([tuple(each) for each in SETS]),
        pl.Series([sorted(each) for each in SETS]),
    ],
)
def test_multilabel_forms(truth):
    scores = np.arange(12).reshape(4, 3) / 12
    found = from_arrays(truth, scores, y_pred=SETS[::-1], labels=["a", "b", "c"])
    assert (label_sets(found, found.truth), label_sets(found, found.pred)) == (SETS, SETS[::-1])
    assert found.scores.tolist() == scores.tolist()


def test_lists_of_numbers_are_labels_unless_they_are_all_indicators():
    found = from_arrays([[0, 1], [0, 1]], y_pred=[[0, 2], [1]])
    assert label_sets(found, found.truth) == [{0, 1}, {0, 1}]


def test_a_one_hot_truth_gets_a_note():
    assert "exactly one true label" in notes_of(from_arrays(np.eye(3), np.eye(3) / 2))


@given(
    st.lists(st.text(max_size=5), min_size=1, max_size=400, unique=True),
    st.sampled_from([str, object]),
)
def test_numbering_by_words_is_exact(names, kind):
    values = np.array(names, dtype=kind)[np.random.default_rng(0).integers(len(names), size=9000)]
    codes, found = distinct.number_array(values)
    assert [found[code] for code in codes] == values.tolist()
    assert len(set(found)) == len(found)


def test_numbering_survives_collisions_strides_and_late_classes(monkeypatch):
    monkeypatch.setattr(distinct, "_SLOT_BITS", 3)
    values = np.repeat([f"class {number}" for number in range(700)], 400)[::2]
    codes, found = distinct.number_array(values)
    assert (np.array(found)[codes] == values).all()
    assert len(found) == 700
