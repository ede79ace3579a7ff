import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.datasets import load_iris, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import prcbook as pb

iris = load_iris(as_frame=True)
X, y = iris.data.iloc[:, :2], iris.target_names[iris.target]
two = y != "setosa"


@pytest.mark.parametrize("labels", [None, ["virginica", "setosa", "versicolor"]])
def test_columns_follow_the_models_classes(labels):
    model = LogisticRegression().fit(X, y)
    ev = pb.from_estimator(model, X, y, labels=labels)
    assert ev.metric("log_loss") == pytest.approx(sk.log_loss(y, model.predict_proba(X)))
    assert (ev.confusion().counts == sk.confusion_matrix(y, model.predict(X), labels=labels)).all()


def test_a_class_may_be_absent_from_the_test_set():
    ev = pb.from_estimator(LogisticRegression().fit(X, y), X[two], y[two])
    assert ev.labels == ["setosa", "versicolor", "virginica"]


@pytest.mark.parametrize("positive", ["versicolor", "virginica"])
def test_a_margin_is_for_the_second_class_whichever_is_positive(positive):
    model = LinearSVC().fit(X[two], y[two])
    ev = pb.from_estimator(model, X[two], y[two], pos_label=positive)
    assert ev.metric("roc_auc") == pytest.approx(
        sk.roc_auc_score(y[two], model.decision_function(X[two]))
    )
    assert ev.metric("accuracy") == model.score(X[two], y[two])


def test_a_models_own_threshold_is_kept():
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.7).fit(X[two], y[two])
    ev = pb.from_estimator(model, X[two], y[two], pos_label="virginica")
    assert ev.metric("recall") == sk.recall_score(
        y[two], model.predict(X[two]), pos_label="virginica"
    )


def test_multilabel():
    features, truth = make_multilabel_classification(random_state=0)
    model = KNeighborsClassifier().fit(features, truth)
    ev = pb.from_estimator(model, features, truth)
    scores = np.column_stack([each[:, 1] for each in model.predict_proba(features)])
    assert ev.metric("roc_auc", average="macro") == pytest.approx(sk.roc_auc_score(truth, scores))


@pytest.mark.parametrize(("model", "fix"), [(LogisticRegression(), "fit"), ("model", "evaluate")])
def test_errors(model, fix):
    with pytest.raises(pb.InputError, match=fix):
        pb.from_estimator(model, X, y)
