"""A table of scores without a truth, and what a policy answers for each of its rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array, Label
from prcbook.choosing.audit import Pool
from prcbook.core.data.model_outputs import ModelOutputs
from prcbook.core.data.names import COUNTS, WEIGHTS, key, kind_of
from prcbook.core.data.numbers import are_probabilities
from prcbook.core.data.spelling import fold
from prcbook.core.policy.applying import model_outputs
from prcbook.core.policy.matching import is_multilabel, match
from prcbook.core.policy.policies import MinScore, Policy
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.reading.audits.labelled_sheet import OPTIONS, STRATUM, TRUTH, WEIGHT
from prcbook.reading.labelling import Labeller, decision_inputs
from prcbook.reading.options import Dialect
from prcbook.reading.request import Request
from prcbook.reading.sources import load_table
from prcbook.reading.table import Table
from prcbook.reading.values.classes import is_blank

# Scores that are not probabilities are stretched to log odds with this standard deviation.
_LOGIT_SPREAD = 2.5


@dataclass(frozen=True, eq=False)
class ScoredPool:
    """The `rows` of a table that have scores. `options` are needed to read those scores again."""

    table: Table
    rows: Array
    outputs: ModelOutputs
    pool: Pool
    scored: tuple[str, ...]
    options: dict[str, Any]
    notes: list[str]

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.outputs.labels

    def likely_truth(self, rows: Array, random: np.random.Generator) -> Array:
        """True classes for some items, drawn as if the scores were right."""
        pool, outputs, luck = self.pool, self.outputs, random.random(len(rows))
        if pool.flagged is not None:
            return np.where(luck < pool.chance[rows], pool.flagged, 1 - pool.flagged)
        if outputs.scores is not None and outputs.scores.ndim == 2:
            running = _chances(outputs, rows).cumsum(axis=1)
            return np.asarray((running < (luck * running[:, -1])[:, None]).sum(axis=1))
        size, best = len(self.labels), outputs.decided[rows].astype(np.intp)
        return (best + (luck > pool.chance[rows]) * random.integers(1, size, len(rows))) % size


def read_pool(source: Any, policy: Policy | None, request: Request, dialect: Dialect) -> ScoredPool:
    """Without a policy, the answers are the model's own."""
    if policy is not None and is_multilabel(policy):
        raise InputError(
            "An audit is planned for one class an item, and this policy is multilabel. Plan for "
            "one label, with its column as `score=` and its own threshold as `policy=`."
        )
    if request.lower_is_positive and not (policy and policy.lower_is_positive):
        raise InputError(
            "An audit takes the direction from its policy. Give one such as "
            "pb.Threshold(0.3, lower_is_positive=True)."
        )
    if dialect.scored_class is not None:
        raise InputError(
            "An audit draws rows, so it needs one for each item. Pivot the table to a column "
            "score_<class> for each class."
        )
    table = load_table(_as_table(source), dialect, request.wanted, verbatim=True)
    with table.named_in_errors():
        _check_names(table)
        labeller = Labeller.of(policy or MinScore(0.0), table, request, dialect, TRUTH)
        columns, rows, notes = labeller.read(table)
        if not len(rows):
            raise InputError("The table has no rows. Check the step that made it.")
        inputs = decision_inputs(labeller.policy, columns, labeller.request)
        rule, scores = inputs[:2]
        if policy is None and scores.ndim == 1 and columns.pred is None:
            _check_probabilities(scores, table)
        outputs = model_outputs(*inputs)
        if policy is None:
            if rule.pos_label in outputs.labels:
                outputs = outputs.with_positive(outputs.labels.index(rule.pos_label))
            answers = outputs.answers
        else:
            outputs, rule = match(rule, outputs)
            answers = rule.decide(outputs)
    if not outputs.is_probability:
        notes.append("The scores are not probabilities, so the expected widths are rough.")
    if counts := [name for name in table.columns if key(name) in COUNTS]:
        notes.append(f"Each row is one item, whatever {quote(counts[0])} says.")
    roles = labeller.roles.by_role
    is_named = request.wanted or (policy and policy.inputs and policy.inputs.named)
    options: dict[str, Any] = {role: list(x) for role, x in roles.items()} if is_named else {}
    own = labeller.request.given
    options |= {"labels": own["labels"]} if "labels" in own else {}
    if labeller.policy.pos_label not in (None, 1) and len(outputs.labels) == 2:
        options |= replace(Request(), pos_label=labeller.policy.pos_label).given
    if policy is not None:
        options["policy"] = {
            k: x for k, x in policy_to_dict(policy).items() if x is not None or k in policy.rule
        }
    scored = tuple(name for names in roles.values() for name in names)
    pool = _pool(outputs, answers.astype(np.intp))
    return ScoredPool(table, rows, outputs, pool, scored, options, notes)


def _as_table(source: Any) -> Any:
    """Bare scores get the headings that `read` knows them by."""
    if isinstance(source, pd.Series):
        return source.to_frame(source.name if kind_of(str(source.name)) == "score" else "score")
    if isinstance(source, np.ndarray) and source.dtype.names is None and source.ndim in (1, 2):
        frame = pd.DataFrame(source)
        return (
            frame.add_prefix("score_") if frame.shape[1] > 1 else frame.set_axis(["score"], axis=1)
        )
    return source


def _check_names(table: Table) -> None:
    for name in table.columns:
        if fold(name) in (STRATUM, WEIGHT, OPTIONS):
            raise InputError(
                f"Column {quote(name)} marks an audit's sheet. Plan from the whole pool of scores."
            )
        if key(name) in WEIGHTS:
            raise InputError(
                f"Column {quote(name)} looks like weights, but an audit counts each row "
                "as one item. Plan from all the items or, if that is so, rename the column."
            )
        if fold(name) == TRUTH and not all(map(is_blank, pd.unique(table.frame[name].dropna()))):
            raise InputError(
                f"Column {quote(name)} already has values, and the sheet needs that name for the "
                "new labels. Rename or remove the column."
            )


def _check_probabilities(scores: Array, table: Table) -> None:
    if not are_probabilities(scores, "score", table.origin):
        raise InputError(
            "These scores are not probabilities, so 0.5 is no natural threshold. Give the one "
            "that you use as `policy=`."
        )


def _pool(outputs: ModelOutputs, answers: Array) -> Pool:
    if outputs.pos is not None and outputs.has_scores:
        chance = outputs.class_scores(outputs.pos).astype(np.float64)
        if not outputs.is_probability:
            flagged = chance[answers == outputs.pos]
            chance = _squashed(chance, flagged.min() if len(flagged) else chance.max())
        return Pool(answers, chance.clip(0, 1), outputs.pos)
    chance = np.nan_to_num(outputs.top_score.astype(np.float64), posinf=0, neginf=0)
    if not outputs.is_probability and outputs.score_ndim == 2:
        chance = _chances(outputs, slice(None)).max(axis=1)
    elif not outputs.is_probability:
        chance = _squashed(chance, np.quantile(chance, 0.1))
    return Pool(answers, chance.clip(0, 1))


def _squashed(scores: Array, middle: float) -> Array:
    return np.asarray(expit(_LOGIT_SPREAD * (scores - middle) / (scores.std() or 1)))


def _chances(outputs: ModelOutputs, rows: Array | slice) -> Array:
    assert outputs.scores is not None
    scores = outputs.scores[rows].astype(np.float64)
    return np.asarray(scores.clip(min=1e-12) if outputs.is_probability else softmax(scores, axis=1))
