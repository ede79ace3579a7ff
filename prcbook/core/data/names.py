"""Common column names for each role. reading.columns.roles also checks the values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from prcbook._utils.errors import InputError, quote
from prcbook.core.data.labels import clean
from prcbook.core.data.spelling import words


def _names(text: str) -> frozenset[str]:
    return frozenset(name.replace("_", "") for name in text.split())


def key(name: str) -> str:
    """The form in which a column name is looked up below."""
    return words(name).replace("_", "")


TRUTH = _names(
    "truth y_true y label labels target targets actual actuals class obs true y_test "
    "ground_truth gold gold_label gold_labels true_label true_labels true_class "
    "actual_label actual_labels actual_class label_true"
)
PRED = _names(
    "y_pred pred preds predict predicted prediction predictions y_hat pred_class pred_label "
    "pred_labels predicted_class predicted_label predicted_labels prediction_label label_pred"
)
SCORE = _names(
    "score scores y_score y_scores prob probs proba probas probability probabilities y_prob "
    "y_proba pred_prob pred_probs pred_proba pred_score y_pred_prob y_pred_proba predict_proba "
    "predicted_prob predicted_proba predicted_probability predicted_score model_score"
)
CONFIDENCE = _names("confidence top_score prediction_score prediction_confidence")

COUNTS = _names("n count counts freq frequency")
_WEIGHTED = _names("sample sampling case row instance example obs observation survey importance")
WEIGHTS = frozenset(
    stem + ending for stem in _WEIGHTED for ending in ("weight", "weights", "wt", "wts", "wgt")
) | {"weights"}
# As often a feature: what a parcel or a patient weighs.
PERHAPS_WEIGHTS = _names("weight wt wgt")

# Columns that tell apart the several rows of one item.
MODEL = _names(
    "model models model_name model_id model_type model_version classifier clf estimator algorithm "
    "algo learner learner_id method system checkpoint wflow_id config"
)
SCORED_CLASS = _names("class class_id class_name category candidate label option choice variable")
_ITEMS = _names("item index idx row key text sentence question prompt file filename path image")

# These often name something else, so they count only when no name above is present.
TRUTH_AT_A_PINCH = _names("observed outcome reference expected")
PRED_AT_A_PINCH = _names("response")
SCORE_AT_A_PINCH = _names("logit logits decision_function")

# Endings that describe a score rather than name a class, as in score_margin or p_value.
NOT_CLASSES = _names(
    "value val max min mean avg sum total std sd var diff delta gap margin rank id date time "
    "version type name source raw bin band bucket decile percentile threshold entropy top "
    "class label labels score prob proba probability"
)
POSITIVE = _names("pos positive")

_GAP = r"[\s_.:-]"
_PREFIXES = (
    "prediction.?score|predicted.?prob(?:ability)?|(?:y.?)?pred.?proba?|y.?score|y.?proba?|"
    "probability|proba|probs?|scores?|confidence|logits?|y.?pred|predicted|prediction|pred|"
    "y.?true|truth|true|actual|target|label|p"
)
_PATTERNS = tuple(
    (shape, re.compile(pattern, re.IGNORECASE | re.DOTALL))
    for shape, pattern in (
        ("{}_", r"(?P<stem>p)\s*\([^=]*=(?P<c>.+)\)"),
        ("{}_", r"(?P<stem>confidence|probability|prob|score|p)\s*[(\[](?P<c>.+)[)\]]"),
        ("{}_", rf"\.?(?P<stem>{_PREFIXES}){_GAP}(?P<c>.+)"),
        ("{}#", r"(?P<stem>probability|proba|prob|score|p)(?P<c>[0-9]+)"),
        ("_{}", rf"(?P<c>.+){_GAP}(?P<stem>probability|proba|prob|score|true|pred)"),
    )
)
_NAMES_ITS_TRUTH = re.compile(r"prediction\s*\((?P<truth>.+)\)", re.IGNORECASE | re.DOTALL)

TRUTH_FAMILIES = frozenset({"true_", "ytrue_", "truth_", "actual_", "target_", "label_", "_true"})
PRED_FAMILIES = frozenset({"pred_", "ypred_", "predicted_", "prediction_", "_pred"})
LOGIT_FAMILIES = frozenset({"logit_", "logits_"})
# A feature such as credit_score is named like these.
VAGUE_FAMILIES = frozenset({"score_", "scores_", "score#", "_score", "p_", "p#"})


@dataclass(frozen=True)
class ClassColumn:
    """A column name taken apart: `score_cat` is of the family "score_" and the class "cat"."""

    family: str
    label: str


def split_name(name: str) -> ClassColumn | None:
    """The family and class in a name such as `prob.cat` or `P (kind=cat)`.

    >>> split_name("P (kind=cat)")
    ClassColumn(family='p_', label='cat')
    """
    for shape, pattern in _PATTERNS:
        if (match := pattern.fullmatch(clean(name))) and clean(match["c"]):
            return ClassColumn(shape.format(key(match["stem"])), clean(match["c"]))
    return None


def truth_named_in(name: str) -> str | None:
    """KNIME and RapidMiner put the truth column's name in the prediction's."""
    match = _NAMES_ITS_TRUTH.fullmatch(clean(name))
    return match["truth"] if match else None


def is_id(name: str) -> bool:
    """Whether a name, such as row_id or filename, suggests that its column identifies an item."""
    return key(name) in _ITEMS or bool(re.search(r"(?:^|_)(?:row|u?u|g?u)?id$", words(name)))


def check_no_weights(unused: Iterable[str]) -> None:
    """Refuse a column of weights that has no role: with it and without, the figures differ."""
    for name in unused:
        if key(name) in WEIGHTS:
            raise InputError(
                f"Column {quote(name)} looks like weights, but no option names it. Give it as "
                "`sample_weight=`, or count every row equally with `sample_weight=False`."
            )


def sounds_predicted(name: str) -> bool:
    return bool(re.search(r"pred|model|guess|output|hat\b|baseline", words(name)))


def kind_of(name: str) -> str | None:
    """Whether a name suggests "truth", "pred" or "score"; this is how a header is spotted."""
    if len(name) > 2000:
        return None
    short = key(name)
    if short in TRUTH:
        return "truth"
    if short in PRED or truth_named_in(name):
        return "pred"
    if short in SCORE or short in CONFIDENCE:
        return "score"
    if part := split_name(name):
        return "truth" if part.family in TRUTH_FAMILIES else "score"
    return None
