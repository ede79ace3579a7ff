"""Net benefit (Vickers and Elkin): true positives, less false ones at a threshold's odds."""

from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, MissingInputError, quote
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import class_totals
from prcbook.core.policy.decisions import Decisions

_USUAL_RISKS = np.arange(1, 100) / 100


def net_benefits(decisions: Decisions, index: int, thresholds: Any = None) -> dict[str, Array]:
    """For each item and risk threshold: the net benefit of each way to decide who is treated.

    "model" treats from that probability up. "decisions" are those of a policy or of given
    predictions, which stay the same at every threshold; an unclassified item is not treated.
    """
    predictions, risks = decisions.predictions, _validated(thresholds)
    total = float(class_totals(predictions)[index])
    positives = float(predictions.support[index])

    def benefit(tp: Any, fp: Any) -> Array:
        return np.asarray((tp - fp * risks / (1 - risks)) / total)

    found = {}
    if predictions.has_scores and predictions.is_probability:
        found["model"] = benefit(*predictions.class_tally(index).above(risks))
    if decisions.policy is not None or predictions.has_pred:
        counts = decisions.counts.of_class(index)
        found["decisions"] = benefit(counts.tp, counts.fp)
    if not found:
        raise MissingInputError(
            "A decision curve needs probabilities or decisions, and these scores are neither. "
            "Calibrate them, or give a policy, as in at(pb.Threshold(...))."
        )
    everyone = benefit(positives, total - positives)
    return {"threshold": risks, **found, "treat_all": everyone, "treat_none": 0 * risks}


def _validated(thresholds: Any) -> Array:
    if thresholds is None:
        return _USUAL_RISKS
    risks = np.ravel(thresholds)
    if risks.dtype.kind not in "fiu" or not len(risks) or not ((risks >= 0) & (risks < 1)).all():
        raise InputError(
            f"`thresholds=` is {quote(thresholds)}. Give probabilities from 0 to below 1, as in "
            "[0.05, 0.1, 0.2]."
        )
    return np.unique(risks.astype(np.float64))
