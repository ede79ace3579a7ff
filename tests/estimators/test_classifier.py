"""A wrapped model predicts what the operating point counted."""

import pickle
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import prcbook as pb

X, Y = make_classification(300, n_informative=4, flip_y=0.1, random_state=0)
X3, CODES = make_classification(300, n_informative=4, n_classes=3, random_state=0)
NAMES = np.array(["dog", "cat", "fox"])
Y3 = NAMES[CODES]
MODEL, MODEL3 = LogisticRegression().fit(X, Y), LogisticRegression().fit(X3, Y3)


def assert_as_counted(point, model, X, y):
    answers = point.policy.wrap(model).predict(X)
    labels = list(point.labels)
    counted = [[np.sum((y == a) & (answers == b)) for b in labels] for a in labels]
    assert counted == point.confusion().counts.tolist()
    assert np.sum(counted) + sum(x is None for x in answers) == len(y)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(
    "model", [LogisticRegression(), RidgeClassifier(), KNeighborsClassifier(4)], ids=repr
)
def test_binary_points(model, positive):
    ev = pb.from_estimator(model.fit(X, Y), X, Y, pos_label=positive)
    assert_as_counted(ev.choose_threshold(precision=0.85), model, X, Y)
    assert_as_counted(ev.choose_band(precision=0.9, npv=0.9), model, X, Y)
    assert_as_counted(ev.choose_min_score(precision=0.5), model, X, Y)


@pytest.mark.parametrize(
    "model", [LogisticRegression(), RidgeClassifier(), KNeighborsClassifier(4)], ids=repr
)
def test_classes_are_matched_by_name(model):
    ev = pb.from_estimator(model.fit(X3, Y3), X3, Y3, labels=["fox", "dog", "cat"])
    for precision in (0.3, 0.85):
        assert_as_counted(ev.choose_min_score(precision=precision, per_class=True), model, X3, Y3)


def test_a_threshold_is_scikit_learns():
    theirs = FixedThresholdClassifier(LogisticRegression(), threshold=0.7).fit(X, Y).predict(X)
    ours = pb.Threshold(0.7).wrap(MODEL).predict(X)
    np.testing.assert_array_equal(ours, theirs, strict=True)


def test_the_policy_says_which_scores():
    point = pb.evaluate(Y, MODEL.decision_function(X)).choose_threshold(precision=0.9)
    assert_as_counted(point, MODEL, X, Y)
    point = pb.evaluate(Y, MODEL.predict_proba(X)[:, 1]).choose_band(precision=0.9, npv=0.9)
    assert_as_counted(point, MODEL, X, Y)
    with pytest.raises(pb.InputError, match="has no predict_proba"):
        point.policy.wrap(RidgeClassifier().fit(X, Y)).predict(X)
    with pytest.raises(pb.InputError, match="is for the classes"):
        point.policy.wrap(LogisticRegression().fit(X, Y + 1)).predict(X)


def test_an_outlier_detector():
    model, y = IsolationForest(n_estimators=5, random_state=0).fit(X), 1 - 2 * Y
    point = pb.from_estimator(model, X, y, pos_label=-1).choose_threshold(recall=0.5)
    assert_as_counted(point, model, X, y)


def test_one_against_the_rest():
    point = pb.from_estimator(MODEL3, X3, Y3).one_vs_rest("dog").choose_threshold(recall=0.8)
    assert_as_counted(point, MODEL3, X3, np.where(Y3 == "dog", "dog", "not dog"))
    wrapped = point.policy.wrap(MODEL3)
    assert wrapped.classes_.tolist() == ["not dog", "dog"]
    assert wrapped.predict_proba(X3)[:, 1].tolist() == MODEL3.predict_proba(X3)[:, 1].tolist()
    assert wrapped.score(X3, Y3) == pytest.approx(point.metric("accuracy"))


def test_a_model_of_coded_classes_answers_in_its_own():
    coded = LogisticRegression().fit(X3, CODES)
    policy = pb.MinScore({"cat": 0.5, "dog": 0.8, "fox": None})
    answers = policy.wrap(coded, labels=NAMES, unclassified=-1).predict(X3)
    scores = coded.predict_proba(X3)
    expected = np.where(scores[:, 0] >= 0.8, 0, np.where(scores[:, 1] >= 0.5, 1, -1))
    np.testing.assert_array_equal(answers, expected, strict=True)


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize(
    "model", [OneVsRestClassifier(LogisticRegression()), KNeighborsClassifier()]
)
def test_many_labels(model, width):
    X, y = make_multilabel_classification(80, 5, n_classes=width, random_state=0)
    assert pb.Threshold(0.5).wrap(model.fit(X, y)).predict(X).tolist() == model.predict(X).tolist()
    point = pb.from_estimator(model, X, y).choose_threshold(recall=0.9)
    found = point.policy.wrap(model, unclassified=-1).predict(X)
    recalls = (found * y).sum(axis=0) / y.sum(axis=0)
    assert recalls.mean() == pytest.approx(point.metric("recall", average="macro"))


def test_pickle_clone_and_pipeline():
    policy = (
        pb.from_estimator(MODEL3, X3, Y3).choose_min_score(precision=0.8, per_class=True).policy
    )
    wrapped = policy.wrap(MODEL3, unclassified="unable to classify")
    expected = wrapped.predict(X3).tolist()
    assert "unable to classify" in expected
    assert is_classifier(wrapped)
    assert pickle.loads(pickle.dumps(wrapped)).predict(X3).tolist() == expected
    copy = clone(wrapped)
    with pytest.raises(NotFittedError):
        copy.predict(X3)
    assert copy.fit(X3, Y3).predict(X3).tolist() == expected
    assert copy.policy.inputs == policy.inputs
    assert wrapped.score(X3, Y3) == np.mean(np.array(expected) == Y3)
    same = StandardScaler(with_mean=False, with_std=False).fit(X3)
    assert make_pipeline(same, wrapped).predict(X3).tolist() == expected
    pipeline = make_pipeline(StandardScaler(), policy.wrap(LogisticRegression()))
    assert 0 < cross_val_score(pipeline, X3, Y3, cv=2, error_score="raise").min() < 1
    grid = {"policy": [pb.Threshold(0.999), pb.Threshold(0.5)], "estimator__C": [1.0]}
    search = GridSearchCV(pb.Threshold(0).wrap(MODEL), grid, cv=2, scoring="f1").fit(X, Y)
    assert search.best_params_["policy"] == pb.Threshold(0.5)


def test_refusals(monkeypatch):
    with pytest.raises(pb.InputError, match="needs scores"):
        pb.Threshold(0.5).wrap(StandardScaler())
    with pytest.raises(pb.InputError, match="pos_label"):
        pb.Threshold(0.5).wrap(LogisticRegression().fit(X, NAMES[Y])).predict(X)
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "prcbook.estimators.classifier")
    with pytest.raises(pb.InputError, match="pip install scikit-learn"):
        pb.Threshold(0.5).wrap(MODEL)
