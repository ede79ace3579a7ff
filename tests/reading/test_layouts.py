import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import prcbook as pb
from prcbook.reading.read import read_predictions
from tests.reading.tables import (
    WRITERS,
    as_csv,
    as_jsonl,
    label_sets,
    notes_of,
    pred_of,
    scores_of,
    truth_of,
)

TRUTH, PRED = ["cat", "dog", "fox", "cat"], ["cat", "dog", "cat", "fox"]
SCORES = {"fox": [0.1, 0.2, 0.3, 0.5], "cat": [0.7, 0.2, 0.4, 0.25], "dog": [0.2, 0.6, 0.3, 0.25]}
NOISE = {"id": [1, 2, 3, 4], "weight": [1.5, 2, 3, 4], "density": [0.3, 0.1, 0.9, 0.2]}


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def per_class(pattern):
    return {pattern.format(label): scores for label, scores in SCORES.items()}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    ("truth", "pred", "pattern"),
    [
        ("truth", "y_pred", "score_{}"),
        ("y_true", "predicted", "prob_{}"),
        ("y", "prediction", "proba_{}"),
        (" LABEL ", "Pred", "P_{}"),
        ("target", "pred", "{}"),
        ("Actual Class", "Predicted Class", "{} probability"),
        ("class", ".pred_class", ".pred_{}"),
        ("obs", "pred", "{}"),
        ("truth", "response", "prob.{}"),
        ("actual", "predict", "{}"),
        ("label", "prediction_label", "prediction_score_{}"),
        ("Species", "prediction_label", "prediction_score_{}"),
        ("kind", "Prediction (kind)", "P (kind={})"),
        ("kind", "prediction(kind)", "confidence({})"),
    ],
)
def test_a_column_for_each_class(read, write, truth, pred, pattern):
    found = read(write(rows_of({**NOISE, truth: TRUTH, **per_class(pattern), pred: PRED})))
    assert (truth_of(found), pred_of(found)) == (TRUTH, PRED)
    assert {label: scores_of(found, label) for label in found.labels} == SCORES
    assert found.sample_weight is None
    assert f"{truth.strip()!r} as the truth" in found.notes[0]


@pytest.mark.parametrize("name", ["score", "y_score", "prob", "proba", "Probability", "y_pred"])
def test_a_lone_score(read, name):
    found = read(f"id,age,y,{name}\n1,0.5,1,0.9\n2,0.25,0,0.2\n")
    assert (found.scores.tolist(), found.pos_label, found.pred) == ([0.9, 0.2], 1, None)


@pytest.mark.parametrize("name", ["prob_fraud", "FRAUD", "fraud_score", ".pred_fraud"])
def test_a_lone_score_named_after_a_class(read, name):
    assert read(f"truth,{name}\nfraud,0.9\nok,0.2\n").pos_label == "fraud"


def test_a_lone_score_for_the_other_class_is_not_inverted(read):
    found = read("truth,prob_ok\nfraud,0.25\nok,0.75\n", pos_label="fraud")
    assert scores_of(found, "fraud") == [0.75, 0.25]


def test_h2o_predictions_are_kept_where_they_are_not_the_top_class(read):
    found = read("actual,predict,p0,p1\n1,1,0.7,0.3\n0,0,0.9,0.1\n1,1,0.2,0.8\n")
    assert (pred_of(found), scores_of(found, 1)) == ([1, 0, 1], [0.3, 0.1, 0.8])
    assert "In 1 row, column 'predict' is not the class with the highest score" in notes_of(found)


@pytest.mark.parametrize("name", ["prediction_score", "confidence", "score"])
def test_confidence_is_not_read_as_the_positive_score(read, name):
    found = read(f"label,prediction_label,{name}\n1,1,.7\n0,0,.95\n1,1,.6\n0,0,.8\n")
    assert found.top.tolist() == [0.7, 0.95, 0.6, 0.8]
    assert scores_of(found, 1) == pytest.approx([0.7, 0.05, 0.6, 0.2])


@pytest.mark.parametrize("name", ["confidence", "score"])
def test_the_positive_score_is_not_read_as_confidence(read, name):
    found = read(f"label,pred,{name}\n1,1,.7\n0,0,.1\n1,0,.4\n")
    assert (found.top, found.scores.tolist()) == (None, [0.7, 0.1, 0.4])


def test_many_classes_with_only_a_confidence(read):
    found = read(as_csv(rows_of({"label": TRUTH, "pred": PRED, "score": SCORES["cat"]})))
    assert (found.top.tolist(), found.scores) == (SCORES["cat"], None)


@pytest.mark.parametrize("form", ["[{},{}]", "[{} {}]", "({}, {})", "DenseVector([{}, {}])"])
def test_spark_vectors_as_text(read, form):
    rows = [["label", "rawPrediction", "probability", "prediction"]]
    rows += [[y, "[-2.5,2.5]", form.format(1 - s, s), y] for y, s in ((1.0, 0.75), (0.0, 0.125))]
    found = read(as_csv(rows))
    assert (found.labels, scores_of(found, 1)) == ((0, 1), [0.75, 0.125])


def test_spark_vectors_as_structs():
    dense = {"type": 1, "size": None, "indices": None, "values": [0.25, 0.75]}
    sparse = {"type": 0, "size": 2, "indices": [0], "values": [1.0]}
    found = read_predictions(pa.table({"label": [1.0, 0.0], "probability": [dense, sparse]}))
    assert found.scores.tolist() == [[0.25, 0.75], [1, 0]]


def hugging_face(top=3, rename=str):
    return [
        sorted(
            ({"label": rename(label), "score": scores[row]} for label, scores in SCORES.items()),
            key=lambda entry: -entry["score"],
        )[:top]
        for row in range(4)
    ]


@pytest.mark.parametrize("name", ["scores", "predictions", "output"])
@pytest.mark.parametrize("kind", ["jsonl", "csv", "arrow"])
def test_hugging_face_lists_are_matched_by_label(read, name, kind):
    columns = {"text": list("abcd"), "label": TRUTH, name: hugging_face()}
    if kind == "arrow":
        found = read_predictions(pa.table(columns))
    else:
        found = read(WRITERS[kind](rows_of(columns)))
    assert {label: scores_of(found, label) for label in found.labels} == SCORES


def test_hugging_face_default_names(read):
    lists = hugging_face(rename=lambda label: f"LABEL_{sorted(SCORES).index(label)}")
    found = read(as_jsonl(rows_of({"label": [0, 1, 2, 0], "scores": lists})))
    assert scores_of(found, 2) == SCORES["fox"]


@pytest.mark.parametrize("top", [1, 2])
def test_hugging_face_top_few(read, top):
    found = read(as_jsonl(rows_of({"label": TRUTH, "scores": hugging_face(top)})))
    assert (pred_of(found), found.top.tolist()) == (PRED, [0.7, 0.6, 0.4, 0.5])


def test_conventional_pairs_match_each_other(read):
    found = read("label,prob_positive,prob_negative\n1,0.75,0.25\n0,0.125,0.875\n")
    assert (found.pos_label, scores_of(found, 1)) == (1, [0.75, 0.125])


@pytest.mark.parametrize("pattern", ["{}", "score_{}"])
def test_a_class_that_never_occurs_keeps_its_column(read, pattern):
    found = read(as_csv(rows_of({"truth": ["cat", "dog"] * 2, **per_class(pattern), **NOISE})))
    assert found.labels == ("fox", "cat", "dog")


def test_features_named_like_scores_are_left_alone(read):
    features = {
        "score_credit": [700, 650, 1, 2],
        "score_risk": NOISE["density"],
        "score_id": [1] * 4,
    }
    found = read(as_csv(rows_of({"truth": TRUTH, **per_class("score_{}"), **features})))
    assert found.labels == ("fox", "cat", "dog")


def test_numbered_features_are_not_the_scores_of_numbered_classes():
    frame = pd.DataFrame(np.random.default_rng(0).random((9, 5))).assign(target=[0, 1, 2] * 3)
    with pytest.raises(pb.InputError, match="`score=`"):
        read_predictions(frame)
    assert read_predictions(frame.assign(pred=frame.target)).scores is None


@pytest.mark.parametrize(
    "text",
    [
        "truth,pred,p1\n1,1,5.5\n0,0,12.1\n",
        "truth,pred,age,height\nage,age,0.5,1.7\nheight,age,3.5,1.8\n",
    ],
)
def test_features_named_like_classes_are_left_alone(read, text):
    assert read(text).scores is None


def test_columns_named_after_classes_are_pointed_out_if_unused(read):
    found = read("truth,pred,a,b\na,a,0.1,0.3\nb,a,0.2,0.4\n")
    assert "'a', 'b' was not used" in notes_of(found)


def test_confidence_out_of_a_hundred(read):
    assert read("y,pred,score\n1,1,87\n0,0,95\n1,0,60\n").top.tolist() == [87, 95, 60]


def test_convention_keeps_the_positive_class_when_the_other_is_scored(read):
    found = read("y,prob_0\n1,0.25\n0,0.875\n")
    assert (found.pos_label, scores_of(found, 1)) == (1, [0.75, 0.125])


def test_a_count_column_is_pointed_out(read):
    assert "give it as `counts=`" in notes_of(read("truth,pred,count\na,a,5\na,a,2\n"))


def test_fields_inside_objects_can_be_named(read):
    rows = [["y", "model"], [1, {"out": {"p": 0.9}}], [0, {"out": {"p": 0.2}}]]
    assert read(as_jsonl(rows), score="model.out.p").scores.tolist() == [0.9, 0.2]


def test_a_one_hot_copy_of_the_truth_is_not_a_score(read):
    assert read("truth,a,b,pred\na,1,0,b\nb,0,1,b\n").scores is None


def test_numbered_columns_follow_labels(read):
    text = "truth,prob_1,prob_0\ncat,0.25,0.75\ndog,0.875,0.125\n"
    assert scores_of(read(text, labels=["dog", "cat"]), "cat") == [0.25, 0.875]
    with pytest.raises(pb.InputError, match="`labels=`"):
        read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("truth,label,score\n1,1,.9\n0,1,.2", "'truth' or 'label'.*`truth=`"),
        ("truth,score,prob\n1,.8,.9\n0,.1,.2", "'score' or 'prob'.*`score=`"),
        ("truth,score,score\n1,.8,.9\n0,.1,.2", "'score' or 'score #2'"),
        ("truth,pred,predicted\n1,1,0\n0,1,1", "'pred' or 'predicted'.*`pred=`"),
        ("y,p_0,p_1,score_0,score_1\n1,.2,.8,.3,.7\n0,.6,.4,.9,.1", "'p_1' or 'score_0'"),
        ("y,score_1,score_2\n1,.9,.8\n0,.3,.1", "'score_1'.*'score_2'.*`score=`"),
        ("y,score_old,score_new\n1,.9,.8\n0,.3,.1", "may be in 'score_old', 'score_new'"),
        ("id,y,credit_score\n1,1,700\n2,0,640", "`score=`"),
        ("truth,score\nfraud,.9\nok,.6", "`pos_label=`"),
        ("y,confidence\n1,.9\n0,.6", "no column holds that class"),
        ("y,pred,score\n1,0,.9\n0,0,.6", "`top_score=` or `score=`"),
        ("smoker,pred\n1,1\n0,1\n0,0", "`truth=`, perhaps 'smoker'"),
        ("truth,prob_a,prob_b\na,.9,.1\nc,.5,.5", "'c' at line 3"),
        ("true_a,true_b,score_a\n1,0,.5\n1,1,.2", "one column for each label|labels"),
        ("1,0.9\n0,0.2", "no header"),
    ],
)
def test_ambiguous_layouts_name_the_option(read, text, message):
    with pytest.raises(pb.InputError, match=message):
        read(text)


@pytest.mark.parametrize("score", ["m_*", "m_cat,M_DOG,m_fox", ["m_dog", "m_fox", "m_cat"]])
def test_columns_can_be_named(read, score):
    text = as_csv(rows_of({"Gold Answer": TRUTH, **per_class("m_{}"), **NOISE}))
    found = read(text, truth="gold answer", score=score, sample_weight="weight", counts="id")
    assert (scores_of(found, "fox"), found.n) == (SCORES["fox"], 10)
    assert found.weights.tolist() == [1.5, 4, 9, 16]


def test_one_models_scores_are_not_paired_with_anothers_predictions(read):
    found = read("y,pred,score,score_new\n1,0,.2,.9\n0,1,.7,.3\n", score="score_new")
    assert found.pred is None
    assert "'pred' was not used" in notes_of(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "nope"}, "no column 'nope'.*'y', 'score'"),
        ({"truth": "y", "pred": "y"}, "named twice"),
        ({"score": [0.9, 0.2]}, "pb.evaluate"),
        ({"sheet": "a"}, "workbooks"),
        ({"sep": "ab"}, "one character"),
        ({"encoding": "nope"}, "`encoding=`"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(pb.InputError, match=message):
        read("y,score\n1,.9\n0,.2\n", **options)


SETS = [{"a"}, {"a", "b c"}, set(), {"b c", "d"}]
GIVEN = [{"d"}, {"a"}, {"a", "d"}, {"b c"}]
LIST_FORMS = {
    "json": lambda labels: json.dumps(labels),
    "python": str,
    "set": lambda labels: str(set(labels)),
    "tuple": lambda labels: str(tuple(labels)),
    "numpy": lambda labels: str(np.array(labels)),
    "bare": lambda labels: f"[{', '.join(labels)}]",
    "pipe": "|".join,
    "semicolon": "; ".join,
    "comma": ",".join,
}


@pytest.mark.parametrize("form", LIST_FORMS.values(), ids=LIST_FORMS)
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_lists_of_labels_in_a_cell(read, write, form):
    sides = {"labels": SETS, "predicted": GIVEN}
    found = read(write(rows_of({k: [form(sorted(x)) for x in sets] for k, sets in sides.items()})))
    assert (label_sets(found, found.truth), label_sets(found, found.pred)) == (SETS, GIVEN)


@pytest.mark.parametrize("mark", [" ", ",", "|"])
def test_lists_of_numbered_labels(read, mark):
    rows = [["labels", "pred"], [f"1{mark}2", "1"], ["2", f"2{mark}3"], ["3", f"1{mark}3"]]
    found = read(as_csv(rows))
    assert label_sets(found, found.pred) == [{1}, {2, 3}, {1, 3}]


def test_lists_beside_scores_and_indicators(read):
    columns = {"labels": [sorted(each) for each in SETS]}
    columns |= {f"score_{label}": [0.1, 0.2, 0.3, at / 8] for at, label in enumerate("dza")}
    columns |= {"score_b_c": [0.5] * 4}
    columns |= {f"pred_{x}": [x in each for each in GIVEN] for x in ("a", "b c", "d", "z")}
    found = read(as_jsonl(rows_of(columns)))
    assert found.labels == ("d", "z", "a", "b c")
    assert (label_sets(found, found.truth), label_sets(found, found.pred)) == (SETS, GIVEN)
    assert found.scores[3].tolist() == [0, 0.125, 0.25, 0.5]


@pytest.mark.parametrize(
    "text",
    [
        "true_a,true_b,pred_b,pred_a\n1,0,1,1\n1,1,0,0\n",
        "TRUE_a,TRUE_b,pred_B,pred_A\nyes,no,TRUE,true\nYes,1.0,FALSE,0\n",
        "a,b,b_pred,a_pred\n1,0,1,1\n1,1,0,0\n",
    ],
)
def test_indicator_columns_are_matched_by_name(read, text):
    found = read(text)
    assert label_sets(found, found.truth) == [{"a"}, {"a", "b"}]
    assert label_sets(found, found.pred) == [{"a", "b"}, set()]


def test_indicator_vectors_in_a_cell(read):
    found = read("y_true,y_score\n[1 0 1],[0.9 0.1 0.8]\n[0 0 1],[0.2 0.3 0.7]\n")
    assert found.truth.tolist() == [[1, 0, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    "classes",
    [
        ["Smith, John", "Doe, Jane"],
        ["pets|cat", "pets|dog"],
        ["[deleted]", "[removed]"],
        ["(0, 5]", "(5, 10]"],
        ["red", "wine", "red wine"],
    ],
)
def test_classes_that_only_look_like_lists(read, classes):
    found = read(as_csv(rows_of({"truth": classes, "pred": classes[::-1]})))
    assert truth_of(found) == classes


def test_label_sep_settles_it_either_way(read):
    assert read("truth,pred\na/b,c/d\ne,e\n", label_sep="/").labels == tuple("abcde")
    assert read("truth,pred\na|b,a\nb,b\n", label_sep="").labels == ("a", "a|b", "b")


@pytest.mark.parametrize(
    ("name", "options", "metric", "published"),
    [
        ("yardstick_two_class.csv", {}, "accuracy", 0.838),
        ("yardstick_hpc_cv.csv", {}, "log_loss", 0.802137),
        ("probably_segment_logistic.csv", {"pos_label": "good"}, "precision", 0.680),
        (
            "yardstick_pathology.csv",
            {"truth": "pathology", "pred": "scan", "pos_label": "abnorm"},
            "recall",
            231 / 258,
        ),
    ],
)
def test_published_files(shared_data, name, options, metric, published):
    found = pb.read(shared_data / name, **options)
    assert found.metric(metric) == pytest.approx(published, abs=5e-4)


def test_published_multilabel_file(shared_data):
    found = pb.read(shared_data / "ecg_multilabel.csv")
    f1 = [round(found.metric("f1", label=label), 3) for label in found.labels]
    assert f1 == [0.897, 0.944, 1.0, 0.882, 0.87, 0.96]


@pytest.mark.parametrize("name", ["cleanlab_20news.npz", "cleanlab_imdb.npz"])
def test_published_arrays(shared_data, name):
    found = read_predictions(shared_data / name)
    with np.load(shared_data / name) as arrays:
        assert (found.scores == arrays["proba"]).all()
        assert (found.truth == arrays["y_true"]).all()
    assert found.is_probability
