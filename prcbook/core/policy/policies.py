"""Policies: small frozen values that turn scores into a class or into "unable to classify"."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.files import PathLike
from prcbook._utils.types import Array, Label
from prcbook.core.data.direction import sign_of
from prcbook.core.data.labels import code_type, spelled_like
from prcbook.core.data.model_outputs import ModelOutputs
from prcbook.core.policy.applying import apply_policy
from prcbook.core.policy.base_policy import BasePolicy
from prcbook.core.policy.inputs import inputs_of
from prcbook.core.policy.policy_files import read_policy, save_policy
from prcbook.core.policy.sql import policy_sql
from prcbook.core.policy.sql_columns import ScoreColumns, sql_columns
from prcbook.core.policy.target import Target
from prcbook.core.tally.tally import in_type_of


class Cuts(Mapping[Label, float | None]):
    """A read-only score for each class; it prints and compares as a dict."""

    def __init__(self, cuts: Mapping[Any, Any], what: str) -> None:
        self._cuts = {
            spelled_like(label, ()): None
            if cut is None
            else _number(cut, f"{what} of {quote(label)}")
            for label, cut in cuts.items()
        }
        if not self._cuts or len(self._cuts) != len(cuts):
            raise InputError(f"{what} must name each class once.")

    def __getitem__(self, label: Label) -> float | None:
        return self._cuts[label]

    def __iter__(self) -> Iterator[Label]:
        return iter(self._cuts)

    def __len__(self) -> int:
        return len(self._cuts)

    def __hash__(self) -> int:
        return hash(frozenset(self._cuts.items()))

    def __repr__(self) -> str:
        return repr(self._cuts)

    def in_order(self, labels: Sequence[Label]) -> list[float | None]:
        """The cuts of these classes, matched by name."""
        cuts = {spelled_like(label, labels): cut for label, cut in self._cuts.items()}
        known = set(labels)
        missing = [label for label in labels if label not in cuts]
        unknown = [label for label in cuts if label not in known]
        if missing or unknown:
            problem = (
                f"has nothing for {listing(missing)}" if missing else f"names {listing(unknown)}"
            )
            raise InputError(
                f"The policy {problem}, but the classes are {listing(labels)}. Give a score for "
                "each of them, or None for one that is never answered."
            )
        return [cuts[label] for label in labels]


Cut = float | Mapping[Any, float | None]


@dataclass(frozen=True, repr=False)
class Policy(BasePolicy):
    """What all policies share. Two are equal if their rule is, whatever else they carry.

    A chosen policy carries its `labels`, `pos_label` and `target`. `inputs` says what the scores
    that chose it meant, and `chosen_on` is a digest of them. One that was downloaded from an
    explorer has the `costs` that were entered there.

    >>> import prcbook as pb
    >>> isinstance(pb.Threshold(0.5), pb.Policy)
    True
    """

    def for_each_label(self, labels: Sequence[Label]) -> "list[Policy]":
        """The binary policy of each label of a multilabel task."""
        raise InputError(
            f"{type(self).__name__} picks one class for each item, which does not fit a multilabel "
            "task. Use pb.Threshold or pb.Band."
        )

    def bound_to(self, predictions: Any, target: Target | None = None) -> Self:
        """This rule, found on the ranking of some predictions, as chosen there for a target."""
        own = self.in_units_of(predictions).made_for(predictions)
        return replace(own, target=target, chosen_on=predictions.fingerprint)

    def in_units_of(self, predictions: Any) -> Self:
        """A rule on the positive class's ranking, as one on the scores that the user gave."""
        return self.oriented._mirrored() if sign_of(predictions) < 0 else self  # noqa: SLF001

    def made_for(self, predictions: Any) -> Self:
        """This rule, with the classes of some predictions and what their scores mean."""
        return replace(
            self,
            labels=predictions.labels,
            pos_label=predictions.pos_label,
            inputs=inputs_of(predictions, self.cuts_top_score),
        )

    def apply(
        self, y_score: Any, labels: Sequence[Any] | None = None, *, y_pred: Any = None
    ) -> Array:
        """Label new items. None stands for "unable to classify".

        A table gives the columns that the policy was chosen on. Otherwise the scores' classes are
        those in `labels`, in their names, or as they were then. Beside `y_pred`, one column of
        scores is the confidence in it. A multilabel policy gives True, False or None for each
        item and label.

        >>> import prcbook as pb
        >>> pb.Band(0.2, 0.7).apply([0.9, 0.5, 0.1]).tolist()
        [1, None, 0]
        """
        return apply_policy(self, y_score, labels, y_pred)

    def to_sql(
        self,
        score: ScoreColumns | None = None,
        *,
        pred: str | None = None,
        top_score: str | None = None,
        labels: Sequence[Any] | None = None,
        dialect: str = "standard",
        dtype: Any = None,
    ) -> str | dict[Label, str]:
        """One CASE expression that decides as `apply` does, or a dict with one for each label.

        `score` is a column, or a dict of class to column; by default, the columns that the policy
        was chosen on. NULL stands for "unable to classify", and a NULL or NaN score gets that.
        `dialect` is "standard", "duckdb", "sqlite" or "spark". With `dtype`, "float32" or
        "float64", the expression need not ask for the columns' type.

        >>> print(Threshold(0.5).to_sql("p", dtype="float64"))
        CASE WHEN "p" - "p" = 0 AND ... THEN CASE WHEN "p" >= 0.5e0 THEN 1 ELSE 0 END END
        """
        return policy_sql(self, sql_columns(self, score, pred, top_score, labels), dialect, dtype)

    def wrap(
        self, model: Any, *, unclassified: Any = None, labels: Sequence[Any] | None = None
    ) -> Any:
        """A scikit-learn classifier whose `predict` is this policy on the model's scores.

        It answers `unclassified` where the policy is unable to classify. `labels` gives the
        policy's name for each of the model's `classes_`, if they differ.

        >>> from sklearn.linear_model import LogisticRegression
        >>> model = LogisticRegression().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
        >>> Band(0.3, 0.7).wrap(model).predict([[0], [1.5], [3]]).tolist()
        [0, None, 1]
        """
        if not any(hasattr(model, name) for name in ("predict_proba", "decision_function")):
            raise InputError(
                f"{type(model).__name__} has no predict_proba or decision_function, and a policy "
                "needs scores. Wrap a classifier that has one, or give its scores to apply()."
            )
        try:
            from prcbook.estimators.classifier import PolicyClassifier
        except ModuleNotFoundError as error:
            raise InputError(
                "wrap() needs scikit-learn. Install it with `pip install scikit-learn`, or give "
                "the model's scores to apply()."
            ) from error
        return PolicyClassifier(model, self, unclassified=unclassified, labels=labels)

    def save(self, path: PathLike) -> None:
        """Write versioned JSON that `pb.load_policy` reads; see there for an example."""
        save_policy(self, path)


@dataclass(frozen=True, repr=False)
class Threshold(Policy):
    """Positive if the score is at least `threshold`. A dict gives one for each of many labels.

    With `lower_is_positive`, it is positive if the score is at most that.

    >>> Threshold(0.3).apply([0.3, 0.29]).tolist()
    [1, 0]
    >>> Threshold(0.3, lower_is_positive=True).apply([0.3, 0.31]).tolist()
    [1, 0]
    """

    kind = "threshold"
    cuts_class_score = True

    threshold: Cut

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("threshold", _cut(self.threshold, "The threshold"))
        _check_direction(self)

    def decide(self, outputs: ModelOutputs) -> Array:
        scores, positive = _positive_scores(self, outputs)
        flagged = scores >= in_type_of(_single(self.oriented.threshold), scores)
        return (flagged if positive else ~flagged).astype(np.int8)

    def for_each_label(self, labels: Sequence[Label]) -> list[Policy]:
        return [
            Abstain() if cut is None else Threshold(cut) for cut in spread(self.threshold, labels)
        ]


@dataclass(frozen=True, repr=False)
class Band(Policy):
    """Positive from `upper` up, negative below `lower`, and unable to classify between.

    With `include_lower`, a score equal to `lower` is negative too. Dicts give a band for each of
    many labels. With `lower_is_positive`, scores up to `lower` are positive and those above `upper`
    negative, as is `upper` itself with `include_lower`.

    >>> Band(0.2, 0.7, include_lower=True).apply([0.7, 0.3, 0.2]).tolist()
    [1, None, 0]
    """

    kind = "band"
    cuts_class_score = True

    lower: Cut
    upper: Cut
    include_lower: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("lower", _cut(self.lower, "The band's lower end"))
        self._set("upper", _cut(self.upper, "The band's upper end"))
        if self.include_lower not in (True, False):
            raise InputError(
                f"`include_lower=` is {quote(self.include_lower)}. Give True or False."
            )
        self._set("include_lower", bool(self.include_lower))
        _check_direction(self)
        ends = [end for end in (self.lower, self.upper) if isinstance(end, Cuts)]
        if ends:
            self.for_each_label(list(ends[0]))
        elif _single(self.lower) > _single(self.upper):
            raise InputError(
                f"The band's lower end {self.lower} is above its upper end {self.upper}. Swap them."
            )

    def __repr__(self) -> str:
        closed = ", include_lower=True" if self.include_lower else ""
        return f"Band(lower={self.lower!r}, upper={self.upper!r}{closed}{self._direction})"

    def decide(self, outputs: ModelOutputs) -> Array:
        scores, positive = _positive_scores(self, outputs)
        own = self.oriented
        lower, upper = (in_type_of(_single(end), scores) for end in (own.lower, own.upper))
        given = np.full(len(scores), 2, np.int8)
        given[scores <= lower if self.include_lower else scores < lower] = 1 - positive
        given[scores >= upper] = positive
        return given

    def for_each_label(self, labels: Sequence[Label]) -> list[Policy]:
        return [
            Band(
                -math.inf if lower is None else lower,
                math.inf if upper is None else upper,
                self.include_lower,
            )
            for lower, upper in zip(
                spread(self.lower, labels), spread(self.upper, labels), strict=True
            )
        ]


@dataclass(frozen=True, repr=False)
class MinScore(Policy):
    """The predicted class if its score is at least `min_score`, else unable to classify.

    A dict gives a minimum for each predicted class; None never answers.

    >>> scores = [[0.8, 0.1, 0.1], [0.4, 0.3, 0.3]]
    >>> MinScore(0.7).apply(scores, labels=["cat", "dog", "fox"]).tolist()
    ['cat', None]
    """

    kind = "min_score"
    cuts_top_score = True

    min_score: Cut

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("min_score", _cut(self.min_score, "The minimum score"))

    def decide(self, outputs: ModelOutputs) -> Array:
        size = len(outputs.labels)
        cuts = self.minimums(outputs.labels)
        limits, given = np.array(cuts), outputs.decided.astype(code_type(size), copy=False)

        def decide(rows: slice) -> Array:
            top = outputs.top_scores(rows)
            return np.where(top >= in_type_of(limits, top)[given[rows]], given[rows], size)

        return by_blocks(decide, len(given))

    def minimums(self, labels: Sequence[Label]) -> list[float]:
        """The minimum of each class, which is infinite for one that is never answered."""
        return [math.inf if cut is None else cut for cut in spread(self.min_score, labels)]


@dataclass(frozen=True, repr=False)
class Abstain(Policy):
    """Classify nothing. This is what a target out of reach gives.

    >>> Abstain().apply([0.9, 0.1]).tolist()
    [None, None]
    """

    kind = "abstain"

    def decide(self, outputs: ModelOutputs) -> Array:
        column = outputs.decided if outputs.scores is None else outputs.scores
        return np.full(len(column), len(outputs.labels), code_type(len(outputs.labels)))

    def for_each_label(self, labels: Sequence[Label]) -> list[Policy]:
        return [Abstain() for _ in labels]


def load_policy(path: PathLike | dict[str, Any]) -> Policy:
    """Read a policy that `policy.save` wrote, or its JSON object, such as a report's `policy`.

    >>> import prcbook as pb, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pb.Threshold(0.7).save(f"{folder}/policy.json")
    ...     pb.load_policy(f"{folder}/policy.json")
    Threshold(0.7)
    """
    return read_policy(path, [Threshold, Band, MinScore, Abstain])


def spread(cut: Cut, labels: Sequence[Label]) -> list[float | None]:
    """One cut for each class, from a shared one or a dict."""
    return cut.in_order(labels) if isinstance(cut, Cuts) else [_single(cut)] * len(labels)


def _number(value: Any, what: str) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and value == value:
        try:
            return float(value)
        except OverflowError:
            pass
    raise InputError(f"{what} is {quote(value)}. Give a number, such as 0.7.")


def _cut(value: Any, what: str) -> Cut:
    return Cuts(value, what) if isinstance(value, Mapping) else _number(value, what)


def _check_direction(policy: Policy) -> None:
    if policy.lower_is_positive and any(isinstance(cut, Cuts) for cut in policy.rule.values()):
        raise InputError("`lower_is_positive=` fits two classes, and not a cut for each label.")


def _single(cut: Cut) -> float:
    if isinstance(cut, Mapping):
        raise InputError(
            "A threshold or band for each label fits a multilabel task only. Give one number, or "
            "use pb.MinScore for a minimum in each predicted class."
        )
    return cut


def _positive_scores(policy: Policy, outputs: ModelOutputs) -> tuple[Array, int]:
    if outputs.task != "binary":
        raise InputError(
            f"{type(policy).__name__} needs two classes, but there are {len(outputs.labels):,}. "
            "Use pb.MinScore, or one_vs_rest() for one class against the others."
        )
    return outputs.class_scores(outputs.positive()), outputs.positive()
