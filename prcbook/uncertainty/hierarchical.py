"""Partial credit in a tree of classes: hierarchical figures, and near and far mistakes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import UNKNOWN
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.sampling import EVERY_ROW, sampling_of
from prcbook.core.metrics.hierarchy import Tree
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import divide
from prcbook.uncertainty import estimates
from prcbook.uncertainty.estimates import Estimate

NAMES = ("hierarchical_precision", "hierarchical_recall", "hierarchical_f1")
OUTCOMES = ("right", "wrong_subclass", "wrong", "unclassified")


@dataclass(frozen=True, eq=False)
class HierarchicalMetrics:
    """Decisions among the subclasses of a tree."""

    decisions: Decisions
    tree: Tree

    @property
    def is_multilabel(self) -> bool:
        return self.decisions.predictions.task == "multilabel"

    @cached_property
    def outcomes(self) -> Array:
        """For each true parent, the weight of each of `OUTCOMES`."""
        parent_of, size = self.tree.parent_of, len(self.tree.parents)
        if self.is_multilabel:
            return np.array([self._outcomes_of_labels(parent_of == k) for k in range(size)])
        confusion = self.decisions.confusion
        square = confusion.classified
        true, given = square.rows, square.columns
        distance = (true != given).astype(np.intp) + (parent_of[true] != parent_of[given])
        table = np.zeros((size, len(OUTCOMES)), square.values.dtype)
        np.add.at(table, (parent_of[true], distance), square.values)
        np.add.at(table[:, -1], parent_of, confusion.unclassified)
        return table

    @cached_property
    def _known_labels(self) -> tuple[Array, Array]:
        """The truth and the answers, with neither having a label that is unknown."""
        truth = self.decisions.predictions.need_rows().truth
        return truth.clip(min=0), np.where(truth == UNKNOWN, 0, self.decisions.given)

    def _outcomes_of_labels(self, family: Array) -> Array:
        predictions = self.decisions.predictions.need_rows()
        truth, given = (side[:, family] for side in self._known_labels)
        outcome = np.select(
            [(given == 2).any(axis=1), (given == truth).all(axis=1), given.any(axis=1)],
            [3, 0, 1],
            2,
        )
        counted = np.where(truth.any(axis=1), outcome, len(OUTCOMES))
        sums, _ = sampling_of(predictions).sums_by_cell(counted, len(OUTCOMES) + 1)
        return sums[:-1].astype(np.float64)

    def figure(self, name: str, plan: ResamplingPlan | None = None) -> Estimate:
        """Nodes that the true and the given paths share, over those given, true or both.

        The root is left out, and only classified items count.
        """
        shared, given, true = self._nodes
        whole = (given, true, (given + true) / 2)[NAMES.index(name)]
        sums, squares = self._weights
        value = float(divide(sums @ shared, sums @ whole))
        if np.isnan(value):
            return estimates.unknown(value, "no item was classified")
        sampling = sampling_of(self.decisions.predictions)
        if value in (0, 1):
            items = float(sums[whole > 0].sum() ** 2 / squares[whole > 0].sum())
            estimate = estimates.wilson(value * items, items)
        else:
            resamples = sampling.resample_cells(sums, squares, plan or ResamplingPlan())
            draws = divide(resamples.total(shared), resamples.total(whole))
            estimate = estimates.from_draws(value, draws)
        if not sampling.is_independent:
            kinds = self._kinds[1]
            estimate = estimate.under(sampling.ratio_effect(shared[kinds], whole[kinds], EVERY_ROW))
        return estimate.within(0, 1)

    @cached_property
    def _kinds(self) -> tuple[Array, Array]:
        """The distinct triples of shared, given and true nodes, and each row's triple."""
        nodes = self._nodes_of_labels() if self.is_multilabel else self._nodes_of_classes()
        shape = tuple(int(column.max()) + 1 for column in nodes)
        keys, kinds = np.unique(np.ravel_multi_index(nodes, shape), return_inverse=True)
        return np.array(np.unravel_index(keys, shape)), kinds

    @property
    def _nodes(self) -> Array:
        return self._kinds[0]

    @cached_property
    def _weights(self) -> tuple[Array, Array]:
        return sampling_of(self.decisions.predictions).sums_by_cell(self._kinds[1])

    def _nodes_of_classes(self) -> list[Array]:
        decisions, ancestors = self.decisions, self.tree.ancestors
        paths = np.vstack([ancestors, np.full(ancestors.shape[1], -1)]).astype(np.int32)
        true, given = paths[decisions.predictions.need_rows().truth], paths[decisions.given]
        answered = given[:, :1] >= 0
        flags = ((true == given) & (true >= 0), given >= 0, (true >= 0) & answered)
        return [flag.sum(axis=1) for flag in flags]

    def _nodes_of_labels(self) -> list[Array]:
        (truth, answers), ancestors = self._known_labels, self.tree.ancestors
        answered = (answers != 2).all(axis=1)
        totals = np.zeros((3, len(answered)), np.intp)
        for node in range(ancestors.max() + 1):
            below = (ancestors == node).any(axis=1)
            true = truth[:, below].any(axis=1)
            given = (answers[:, below] == 1).any(axis=1)
            totals += [true & given, given, true]
        return list(totals * answered)
