"""Answers that follow from counts already collected, which saves a scan of the table."""

from typing import Protocol

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.model_outputs import DEFAULT_THRESHOLD, Decider, OutputSpec
from prcbook.core.policy.policies import Band, MinScore, Threshold, spread
from prcbook.core.tally.confusion import Confusion
from prcbook.engines.cells import Cells
from prcbook.engines.grid import Groups

# True class, decided class, given class and weight.
Outcome = tuple[int, int, int, float]


class Curves(Protocol):
    """The cells that an engine has counted."""

    def class_cells(self, index: int) -> Cells: ...

    @property
    def top_cells(self) -> list[Cells]: ...


def against_rest(by_class: Array, index: int) -> Array:
    """The first axis as the other classes together, then one class."""
    return np.array([np.delete(by_class, index, axis=0).sum(axis=0), by_class[index]])


def own_matrix_against_rest(labels: tuple[Label, ...], whole: Confusion, index: int) -> Confusion:
    is_own = (np.arange(len(whole.labels)) == index).astype(np.intp)
    return Confusion(labels, whole.classified.regrouped(is_own, is_own, (2, 3)), np.zeros(2))


def from_cells(model: OutputSpec, curves: Curves, policy: Decider, summed: str) -> Groups | None:
    """A binary task's outcomes under a policy, unless one of its cuts falls inside a cell."""
    found = None
    if type(policy) in (Threshold, Band):
        found = _by_class_score(model, curves, policy)
    elif type(policy) is MinScore and model.task == "binary":
        found = _by_top_score(model, curves, policy)
    if found is None:
        return None
    names = ("truth", "decided", "given", f"{summed}_all")
    return dict(zip(names, map(np.array, zip(*found, strict=True)), strict=True))


def _by_class_score(model: OutputSpec, curves: Curves, policy: Decider) -> list[Outcome] | None:
    positive = model.positive()
    negative = 1 - positive
    assert isinstance(policy, Threshold | Band)
    policy = policy.oriented
    if isinstance(policy, Band):
        lower, upper = (float(end) for end in (policy.lower, policy.upper))  # type: ignore[arg-type]
        if model.has_decisions and model.default_threshold is None:
            return None
        cuts = [(upper, False), (DEFAULT_THRESHOLD, False), (lower, policy.include_lower)]
    else:
        cuts = [(float(policy.threshold), False)] * 3  # type: ignore[arg-type]
    if not model.has_decisions:
        cuts[1] = cuts[0]
    cells = curves.class_cells(positive)
    passed = [cells.above(*cut) for cut in cuts]
    found: list[Outcome] = []
    for side, truth in enumerate((positive, negative)):
        counts = [pair[side] for pair in passed if pair is not None]
        if len(counts) < len(cuts):
            return None
        flagged, not_cleared = counts[0], max(counts[0], counts[2])
        leaning = min(max(counts[1], flagged), not_cleared)
        everything = (cells.tally.positives, cells.tally.negatives)[side]
        found += [
            (truth, positive, positive, flagged),
            (truth, positive, 2, leaning - flagged),
            (truth, negative, 2, not_cleared - leaning),
            (truth, negative, negative, everything - not_cleared),
        ]
    return found


def _by_top_score(model: OutputSpec, curves: Curves, policy: MinScore) -> list[Outcome] | None:
    found: list[Outcome] = []
    cuts = spread(policy.min_score, model.labels)
    for decided, (cells, cut) in enumerate(zip(curves.top_cells, cuts, strict=True)):
        kept = (0, 0) if cut is None else cells.above(cut)
        if kept is None:
            return None
        totals = (cells.tally.positives, cells.tally.negatives)
        for truth, answered, total in zip((decided, 1 - decided), kept, totals, strict=True):
            found += [(truth, decided, decided, answered), (truth, decided, 2, total - answered)]
    return found
