"""What a policy's numbers mean: a description of the scores that it was chosen on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from prcbook._utils.types import Label
from prcbook.core.data.class_columns import classes_of_columns, match_names
from prcbook.core.data.direction import sign_of
from prcbook.core.data.labels import rest_of
from prcbook.core.data.model_outputs import ModelOutputs
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.renaming import Renames, renames_of

INPUT_ROLES = ("score", "pred", "top_score")


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The `inputs` of a policy file; docs/choosing.md describes each field."""

    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    named: bool = False
    score_class: Label | None = None
    class_order: tuple[Label, ...] | None = None
    tie_order: tuple[Label, ...] = ()
    needs_pred: bool = False
    probabilities: bool = True
    dtype: str = "float64"
    range: tuple[float, float] = (0.0, 1.0)
    share_0_to_1: float | None = None
    size: float = 0.0
    renamed: Renames = ()

    @property
    def score_role(self) -> str:
        return "top_score" if "top_score" in self.columns else "score"

    @property
    def score_columns(self) -> tuple[str, ...]:
        """The names of the columns that held the scores or the top score, if they had names."""
        return self.columns.get(self.score_role, ())


def inputs_of(predictions: AnyPredictions, gates_own_class: bool) -> Inputs | None:
    """Describe some predictions. Predicted classes matter only to a policy that gates them."""
    single = predictions if isinstance(predictions, Predictions) else None
    if predictions.score_type is None:
        return None
    origin = predictions.origin
    columns = {role: names for role in INPUT_ROLES if (names := origin.columns(role)) is not None}
    ties = () if single is None else tuple(single.labels[at] for at in single.ties)
    # One class against the rest is still read from the scores of every class.
    is_narrowed = single is not None and len(single.tie_order or ()) > len(single.labels)
    classes = predictions.labels
    if single is not None and is_narrowed:
        classes = ties = single.tie_order or ()
    score_class = class_order = None
    names = columns.get("score", ())
    if single is not None and (single.has_top or single.score_ndim == 1) and not is_narrowed:
        if not single.has_top and single.score_class is not None:
            # A distance is about the positive class, and the policy says which way it runs.
            is_reversed = sign_of(single) < 0
            score_class = single.pos_label if is_reversed else single.labels[single.score_class]
        if len(names) > 1:
            columns["score"] = _columns_of(score_class, names)
            columns.pop("pred", None)
    else:
        class_order = _class_order(names, classes, "labels" in origin.options)
    if hasattr(predictions, "tree"):
        columns = {}  # A rollup's scores are in no column.
    share = None
    if predictions.has_rows and not predictions.is_probability:
        rows = predictions.need_rows()
        values = rows.top if isinstance(rows, ModelOutputs) and rows.has_top else rows.scores
        assert values is not None
        share = float(np.mean((values >= 0) & (values <= 1)))
    role = "top_score" if "top_score" in columns else "score"
    return Inputs(
        columns=columns,
        named=bool(columns.get(role))
        and (origin.was_named(role) or "scored_class" in origin.options),
        score_class=score_class,
        class_order=class_order,
        tie_order=ties,
        needs_pred=gates_own_class and single is not None and _has_own_classes(single),
        probabilities=predictions.is_probability,
        dtype=predictions.score_type.name,
        range=predictions.score_range,
        share_0_to_1=share,
        size=predictions.total_weight,
        renamed=renames_of(predictions, classes),
    )


def are_named_after(names: Sequence[str], classes: Sequence[Label]) -> bool:
    """Whether each column's name says which of these classes it scores."""
    found = classes_of_columns(names, classes) if names else None
    return found is not None and set(found) <= set(classes)


def is_rest_pair(labels: Sequence[Label] | None) -> bool:
    """Whether these are the classes that one_vs_rest() makes."""
    return labels is not None and len(labels) == 2 and labels[0] == rest_of(labels[1])


def in_sorted_order(classes: Sequence[Label]) -> list[Label]:
    return sorted(classes, key=lambda label: (isinstance(label, str), label))


def _columns_of(label: Label | None, names: tuple[str, ...]) -> tuple[str, ...]:
    """The column of one label among those of a multilabel task."""
    scored = [str(name) for name in classes_of_columns(names, ()) or ()]
    return tuple(names[at] for at in match_names(scored, [label]))


def _class_order(
    names: Sequence[str], classes: tuple[Label, ...], declared: bool
) -> tuple[Label, ...] | None:
    """The classes of a matrix without names, or None if two orders are likely."""
    ordered = in_sorted_order(classes)
    if are_named_after(names, classes):
        is_clear = classes_of_columns(names, classes) == ordered == list(classes)
    else:
        is_clear = declared or ordered == list(classes)
    return classes if is_clear else None


def _has_own_classes(predictions: Predictions) -> bool:
    """Whether the predicted classes are other than the scores would give."""
    if not predictions.has_pred or predictions.has_top:
        return False
    if not predictions.has_rows:
        return predictions.origin.columns("pred") is not None
    rows = predictions.need_rows()
    by_score = rows.without_pred()
    return not (by_score.has_decisions and np.array_equal(by_score.decided, rows.decided))
