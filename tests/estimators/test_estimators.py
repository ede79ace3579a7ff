import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.covariance import EllipticEnvelope
from sklearn.datasets import load_iris, make_multilabel_classification
from sklearn.ensemble import IsolationForest, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, OneClassSVM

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


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        scaled,
        lambda model: GridSearchCV(scaled(model), {"svc__C": [1]}, cv=2),
        lambda model: scaled(GridSearchCV(model, {"C": [1]}, cv=2)),
        lambda model: StackingClassifier([("a", LinearSVC())], model, cv=2),
        lambda model: FrozenEstimator(scaled(model).fit(X, y)),
    ],
)
def test_scores_of_pairs_are_refused_inside_any_wrapper(wrap):
    with pytest.raises(pb.InputError, match="pairs of classes"):
        pb.from_estimator(wrap(SVC(decision_function_shape="ovo")).fit(X, y), X, y)


def test_one_against_one_is_fine_where_each_model_has_two_classes():
    for model, rows in [
        (scaled(SVC(decision_function_shape="ovo")), two),
        (OneVsRestClassifier(SVC(decision_function_shape="ovo")), slice(None)),
    ]:
        ev = pb.from_estimator(model.fit(X[rows], y[rows]), X[rows], y[rows])
        assert ev.metric("accuracy") == model.score(X[rows], y[rows])


@pytest.mark.parametrize(
    "model",
    [
        IsolationForest(n_estimators=10, random_state=0),
        scaled(OneClassSVM()),
        LocalOutlierFactor(novelty=True),
        EllipticEnvelope(random_state=0),
    ],
)
def test_an_outlier_detector_scores_normal_items_highest(model):
    features, outlier = X.to_numpy(), y == "virginica"
    model.fit(features[~outlier])
    signs = np.where(outlier, -1, 1)
    area = sk.roc_auc_score(outlier, -model.decision_function(features))
    assert area > 0.5
    for positive in (-1, 1):
        ev = pb.from_estimator(model, features, signs, pos_label=positive)
        assert ev.metric("roc_auc") == pytest.approx(area)
        recall = sk.recall_score(signs, model.predict(features), pos_label=positive)
        assert ev.metric("recall") == pytest.approx(recall)
    with pytest.raises(pb.InputError, match="-1 for an outlier"):
        pb.from_estimator(model, features, outlier.astype(int))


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
