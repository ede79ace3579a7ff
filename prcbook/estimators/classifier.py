"""A scikit-learn classifier whose predictions follow a policy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from prcbook._utils.errors import InputError, listing
from prcbook._utils.types import Array, Label
from prcbook.core.data.classes import declared_labels, infer_positive
from prcbook.core.data.labels import position
from prcbook.core.policy.applying import decide, renames_in
from prcbook.core.policy.base_policy import BasePolicy
from prcbook.core.policy.inputs import Inputs
from prcbook.core.policy.matching import check_classes, is_multilabel, model_classes, singled_out
from prcbook.core.policy.renaming import renamed
from prcbook.estimators.model_scores import class_scores, is_outlier_detector, label_scores


def _model_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class PolicyClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """What `policy.wrap(model)` returns. It predicts at once if `estimator` is fitted.

    `fit` trains a clone of the estimator, and leaves the policy as it is.

    >>> import prcbook as pb
    >>> from sklearn.linear_model import LogisticRegression
    >>> wrapped = pb.Band(0.3, 0.7).wrap(LogisticRegression(), unclassified=-1)
    >>> wrapped.fit([[0], [1], [2], [3]], [0, 0, 1, 1]).predict([[0], [1.5], [3]]).tolist()
    [0, -1, 1]
    """

    def __init__(
        self,
        estimator: Any,
        policy: BasePolicy,
        *,
        unclassified: Any = None,
        labels: Sequence[Any] | None = None,
    ) -> None:
        self.estimator = estimator
        self.policy = policy
        self.unclassified = unclassified
        self.labels = labels

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit a clone of the estimator. `params`, such as `sample_weight`, go to its `fit`."""
        self.estimator_ = clone(self.estimator).fit(X, y, **params)
        return self

    def predict(self, X: Any) -> Array:
        """Each item's class, or `unclassified`. For many labels, a matrix of 1, 0 and that."""
        answers = self._decide(X)
        unanswered = np.equal(answers, np.array(None))
        if answers.ndim == 2:
            classes, codes = np.array([0, 1]), answers.astype(bool).astype(np.intp)
        else:
            classes = self.classes_
            places = {label: at for at, label in enumerate(self._answer_names())}
            codes = np.array([places.get(answer, 0) for answer in answers], np.intp)
            if self.policy.kind == "threshold":
                return np.asarray(classes[codes])
        # The type depends on the policy alone, never on whether this batch has an unanswered item.
        fill = np.asarray(self.unclassified)
        kinds = {classes.dtype.kind, fill.dtype.kind}
        is_alike = len(kinds) == 1 or kinds <= {"i", "u", "f"}
        found: Array = classes.astype(np.result_type(classes, fill) if is_alike else object)[codes]
        found[unanswered] = self.unclassified
        return found

    @available_if(_model_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """The estimator's probabilities, for the classes in `classes_`."""
        scores, single = self._model.predict_proba(X), self._single()
        return scores if single is None else np.c_[1 - scores[:, single], scores[:, single]]

    @available_if(_model_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """The estimator's margins, for the classes in `classes_`."""
        scores, single = self._model.decision_function(X), self._single()
        return scores if single is None else scores[:, single]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of all items that get the right answer, so an unclassified one is wrong."""
        answers, truth = self.predict(X).astype(object), np.asarray(y, dtype=object)
        truth = truth.reshape(answers.shape)
        if (single := self._single()) is not None:
            is_own = (truth == self._own_classes()[single]) | (truth == self.classes_[1])
            truth = self.classes_[is_own.astype(np.intp)]
        right = (answers == truth).reshape(len(answers), -1).all(axis=1)
        return float(np.average(right, weights=sample_weight))

    @property
    def classes_(self) -> Any:
        """The estimator's classes, or the policy's two if it sets one against the rest."""
        if self._single() is None:
            return self._own_classes()
        return np.array(self._answer_names(), dtype=object)

    @property
    def n_features_in_(self) -> int:
        return int(self._model.n_features_in_)

    @property
    def feature_names_in_(self) -> Any:
        return self._model.feature_names_in_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = self.estimator.__sklearn_tags__().input_tags
        return tags

    @property
    def _model(self) -> Any:
        model = getattr(self, "estimator_", self.estimator)
        if isinstance(model, BaseEstimator):
            try:
                check_is_fitted(model)
            except NotFittedError:
                raise NotFittedError(
                    f"{type(model).__name__} is not fitted. Call fit(), or wrap a fitted model. "
                    "To keep it fitted through clone(), wrap FrozenEstimator(model)."
                ) from None
        return model

    def _own_classes(self) -> Any:
        model = self._model
        if (known := getattr(model, "classes_", None)) is not None:
            return known if self._has_many_labels() else np.asarray(known)
        if is_outlier_detector(model):
            return np.array([-1, 1])
        if self.labels is None:
            raise InputError(
                f"{type(model).__name__} has no classes_. Give the class of each of its scores in "
                "`labels=`."
            )
        return np.asarray(self.labels)

    def _has_many_labels(self) -> bool:
        model = self._model
        while steps := getattr(model, "steps", None):
            model = steps[-1][1]
        model = getattr(model, "best_estimator_", model)
        known = getattr(model, "classes_", None)
        is_nested = isinstance(known, list) and np.ndim(known[0]) == 1
        is_network = getattr(model, "out_activation_", None) == "logistic" and model.n_outputs_ > 1
        return bool(is_nested or is_network or getattr(model, "multilabel_", False))

    def _names(self) -> list[Label]:
        """The policy's name for each of the estimator's classes."""
        own = self._own_classes()
        given = (
            renamed(own.tolist(), renames_in(self.policy)) if self.labels is None else self.labels
        )
        if len(given) != len(own):
            raise InputError(
                f"`labels=` has {len(given)} classes, but the model has {listing(own.tolist())}. "
                "Give the policy's name for each, in that order."
            )
        return list(declared_labels(list(given), model_classes(self.policy), "The model's classes"))

    def _single(self) -> int | None:
        """The class that the policy sets against two or more others, if it does."""
        if is_multilabel(self.policy) or self._has_many_labels() or len(self._own_classes()) == 2:
            return None
        return singled_out(self.policy, self._names())

    def _answer_names(self) -> Sequence[Label]:
        single, names = self._single(), self._names()
        return names if single is None else [(self.policy.labels or ())[0], names[single]]

    def _method(self) -> str:
        """The method that gives scores on the policy's scale."""
        model, inputs = self._model, self.policy.inputs
        is_probability = inputs.probabilities if inputs else hasattr(model, "predict_proba")
        if self.policy.lower_is_positive and inputs and hasattr(model, "predict_proba"):
            is_probability = inputs.range[0] >= 0 and inputs.range[1] <= 1
        method = "predict_proba" if is_probability else "decision_function"
        if not hasattr(model, method):
            scale = "probabilities" if is_probability else "scores that are not probabilities"
            raise InputError(
                f"The policy is for {scale}, but {type(model).__name__} has no {method}. Wrap the "
                "model that it was chosen for, or choose one on pb.from_estimator(model, X, y)."
            )
        return method

    def _decide(self, X: Any) -> Array:
        model, policy, method = self._model, self.policy, self._method()
        if is_multilabel(policy) or self._has_many_labels():
            return self._decide_labels(label_scores(model, X, method))
        scores, names, inputs = (
            class_scores(model, X, method),
            self._names(),
            policy.inputs or Inputs(),
        )
        pred = None
        if policy.cuts_top_score and (inputs.needs_pred or "pred" in inputs.columns):
            named = dict(zip(self._own_classes().tolist(), names, strict=True))
            pred = [named[label] for label in np.ravel(model.predict(X)).tolist()]
            policy = replace(policy, inputs=replace(inputs, renamed=()))  # `names` are the new ones
        if policy.lower_is_positive and len(names) == 2:
            # A score that falls as an item gets more positive is the other class's.
            check_classes(policy, names)
            usual = infer_positive(names)
            positive = names[1 if usual is None else usual]
            positive = positive if policy.pos_label is None else policy.pos_label
            other = 1 - position(positive, names)
            own = replace(policy, labels=policy.labels or tuple(names), pos_label=positive)
            return decide(own, scores[:, other], [positive], None, False)
        if inputs.probabilities and len(names) == 2 and inputs.score_class in names:
            # The policy saw this column alone, and 1 - score may differ from the other by rounding.
            check_classes(policy, names)
            lone = scores[:, names.index(inputs.score_class)]
            return decide(policy, lone, [inputs.score_class], pred, False)
        return decide(policy, scores, names, pred, False)

    def _decide_labels(self, scores: Array) -> Array:
        policy, names = self.policy, None
        if self.labels is not None:
            names = declared_labels(self.labels, model_classes(policy), "`labels=`")
        if not is_multilabel(policy) and policy.cuts_class_score and policy.labels is None:
            policy = replace(policy, labels=tuple(names or range(scores.shape[1])), pos_label=None)
        if is_multilabel(policy) != self._has_many_labels() and hasattr(self._model, "classes_"):
            many, one = ("policy", "model") if is_multilabel(policy) else ("model", "policy")
            raise InputError(
                f"The {many} is for many labels an item, and the {one} for one class. Choose a "
                "policy on pb.from_estimator(model, X, y)."
            )
        return decide(policy, scores, names, None, False)
