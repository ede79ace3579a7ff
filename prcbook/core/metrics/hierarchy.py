"""A tree of classes, and the same decisions judged at one of its levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array, Label
from prcbook.core.data.dropped import any_label
from prcbook.core.data.items import ItemRows
from prcbook.core.data.labels import code_type, spelled_like, tidy
from prcbook.core.data.multilabel import MultilabelPredictions
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, Cuts, MinScore, Policy
from prcbook.core.tally.tally import in_type_of

Path = tuple[Label, ...]


@dataclass(frozen=True, eq=False)
class Tree:
    """Each class's path from the top, and the name under which it is judged."""

    paths: tuple[Path, ...]
    judged_as: tuple[Label, ...]
    # The arguments of the rollup, for a report's notebook to repeat it.
    asked: tuple[Any, int | None] = field(default=(None, None), compare=False)

    @cached_property
    def parents(self) -> tuple[Label, ...]:
        return tuple(dict.fromkeys(self.judged_as))

    @cached_property
    def parent_of(self) -> Array:
        """Each class's position in `parents`."""
        places = {parent: index for index, parent in enumerate(self.parents)}
        return np.array([places[name] for name in self.judged_as], code_type(len(places)))

    @cached_property
    def ancestors(self) -> Array:
        """A number for the node at each depth of each class's path, or -1 past its end."""
        nodes: dict[Path, int] = {}
        table = np.full((len(self.paths), max(map(len, self.paths))), -1)
        for index, path in enumerate(self.paths):
            for depth in range(len(path)):
                table[index, depth] = nodes.setdefault(path[: depth + 1], len(nodes))
        return table


def tree_of(labels: Sequence[Label], tree: Mapping[Any, Any] | str, level: int | None) -> Tree:
    """Read a mapping of children to parents, or of parents to lists, or a separator in names."""
    if level is not None and (
        isinstance(level, bool) or not isinstance(level, Integral) or level < 1
    ):
        raise InputError(f"`level=` is {quote(level)}. Give a whole number: 1 is the tree's top.")
    if isinstance(tree, str) and tree:
        paths = [_split_path(label, tree) for label in labels]
    elif hasattr(tree, "items"):
        links = _links(labels, tree)
        paths = [_path(label, links, set(labels)) for label in labels]
    else:
        raise InputError(
            "rollup needs a dict of each class's parent, such as {'laptop': 'computers'}, or the "
            "separator in names such as 'computers/laptop'."
        )
    if all(len(path) == 1 for path in paths):
        raise InputError(f"The tree gives no class a parent. The classes are {listing(labels)}.")
    names = [(path[:-1] or path)[-1] if level is None else path[:level][-1] for path in paths]
    if len({isinstance(name, str) for name in names}) > 1:
        names = [str(name) for name in names]
    return Tree(tuple(paths), tuple(names), (tree if isinstance(tree, str) else links, level))


def _split_path(label: Label, separator: str) -> Path:
    parts = str(label).split(separator)
    return tuple(separator.join(parts[: depth + 1]).strip() for depth in range(len(parts)))


def _links(labels: Sequence[Label], tree: Any) -> dict[Label, Label]:
    links: dict[Label, Label] = {}
    known = set(labels)
    for key, value in tree.items():
        is_family = isinstance(value, list | tuple | set | frozenset)
        for child, parent in [(one, key) for one in value] if is_family else [(key, value)]:
            name, above = tidy(child), tidy(parent)
            if name is None or above is None or isinstance(parent, Mapping):
                raise InputError(
                    f"The tree has {quote(child)} under {quote(parent)}. Give each class or group "
                    "the name of its parent, and leave out those that have none."
                )
            name = as_class if (as_class := spelled_like(name, labels)) in known else name
            if links.setdefault(name, above) != above:
                raise InputError(
                    f"The tree has {quote(name)} under both {quote(links[name])} and "
                    f"{quote(above)}. Give each class one parent."
                )
    return links


def _path(label: Label, links: dict[Label, Label], classes: set[Label]) -> Path:
    path = [label]
    while path[0] in links:
        parent = links[path[0]]
        if parent in classes and not isinstance(parent, str):
            # In {0: 0, 1: 0, 2: 1}, the parents 0 and 1 are groups and not the classes 0 and 1.
            return (parent, *path)
        if parent == path[0]:
            break
        if parent in path:
            raise InputError(f"The tree goes in a circle through {listing(path)}. Break it.")
        path.insert(0, parent)
    return tuple(path)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class _WithSubclasses:
    """Predictions of parent classes that remember the decisions they came from.

    Under the policy `inherited`, they make the same decisions as `fine`.
    """

    fine: Decisions
    inherited: Policy | None
    tree: Tree

    def _fine_rows(self, index: Array) -> Decisions:
        return Decisions(self.fine.predictions.need_rows().take(index), self.fine.policy)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RolledUp(_WithSubclasses, RowPredictions):
    def take(self, index: Array) -> Self:
        return replace(super().take(index), fine=self._fine_rows(index))


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class RolledUpLabels(_WithSubclasses, MultilabelPredictions):
    def take(self, index: Array) -> Self:
        return replace(super().take(index), fine=self._fine_rows(index))


def subclasses_of(decisions: Decisions) -> tuple[Decisions, Tree] | None:
    """The decisions that were rolled up and their tree, with the weights that now apply."""
    rolled = decisions.predictions
    if not isinstance(rolled, RolledUp | RolledUpLabels) or rolled.labels != rolled.tree.parents:
        return None
    if decisions.policy != rolled.inherited:
        return None
    fine = rolled.fine.predictions.need_rows()
    if rolled.sample_weight is fine.sample_weight:
        return rolled.fine, rolled.tree
    weighted = replace(fine, sample_weight=rolled.sample_weight)
    return Decisions(weighted, rolled.fine.policy), rolled.tree


def roll_up(decisions: Decisions, tree: Tree) -> Decisions:
    """Every answer and every truth replaced by its parent. No decision changes."""
    fine = decisions.predictions.need_rows("A rollup")
    names = (one.name for one in fields(ItemRows) if one.name != "truth")
    shared: dict[str, Any] = {name: getattr(fine, name) for name in names}
    shared.update(
        labels=tree.parents, is_probability=fine.is_probability, fine=decisions, tree=tree
    )
    shared["dropped"] = fine.dropped and fine.dropped.rolled_up(tree.parent_of)
    if not isinstance(fine, Predictions):
        return _roll_up_labels(decisions, fine, tree, shared)
    if fine.task == "binary" or len(tree.parents) < 2:
        raise InputError(
            f"A rollup needs three or more classes under two or more parents, but this one has "
            f"{len(fine.labels):,} under {listing(tree.parents)}. Give a deeper `level=`, or "
            "leave out the tree's root."
        )
    scores, (policy, top) = fine.scores, _one_gate(decisions, fine)
    if scores is not None:
        # Probabilities of exclusive classes add up; any other score is that of the best child.
        adds_up = not fine.why_not_probabilities
        scores = _by_parent(np.add if adds_up else np.maximum, scores, tree)
        scores = scores.clip(0, 1, out=scores) if adds_up else scores
    parent_of = np.append(tree.parent_of, len(tree.parents)).astype(tree.parent_of.dtype)
    rolled = RolledUp(
        truth=tree.parent_of[fine.truth],
        pred=parent_of[fine.answers if policy is None else fine.decided],
        scores=scores,
        top=top,
        inherited=policy,
        **shared,
    )
    return Decisions(rolled, policy)


def _one_gate(decisions: Decisions, fine: RowPredictions) -> tuple[Policy | None, Array | None]:
    """A policy that needs no subclasses, and the scores on which it withholds the same items."""
    policy = _bare(decisions.policy)
    if not isinstance(policy, MinScore):
        return policy, fine.top
    top = fine.top_score
    if not isinstance(policy.min_score, Cuts):
        return policy, top
    cuts = [cut for cut in policy.min_score.values() if cut is not None]
    if not cuts:
        return Abstain(), top
    # What a stricter subclass withholds is put just under the lowest minimum.
    just_under = np.nextafter(in_type_of(min(cuts), top), in_type_of(-np.inf, top))
    withheld = decisions.given == len(fine.labels)
    return MinScore(min(cuts)), np.where(withheld, np.minimum(top, just_under), top)


# No, yes and no answer, ranked so that any yes gives the parent; this order is its own inverse.
_SURENESS = np.array([0, 2, 1], np.int8)


def _roll_up_labels(
    decisions: Decisions, fine: MultilabelPredictions, tree: Tree, shared: dict[str, Any]
) -> Decisions:
    """An item has a parent label if it has any of its children."""
    policy, pred = _bare(decisions.policy), fine.pred
    if policy is not None and any(isinstance(cut, Cuts) for cut in policy.rule.values()):
        if isinstance(policy, Band) or decisions.counts.unclassified.any():
            raise InputError(
                "A policy that abstains at other scores for each label cannot be carried to their "
                "parents. Roll up the evaluation, and choose a band there."
            )
        policy, pred = None, decisions.given
    families = (fine.truth[:, tree.parent_of == at] for at in range(len(tree.parents)))
    rolled = RolledUpLabels(
        truth=np.column_stack(list(map(any_label, families))),
        pred=None if pred is None else _SURENESS[_by_parent(np.maximum, _SURENESS[pred], tree)],
        scores=None if fine.scores is None else _by_parent(np.maximum, fine.scores, tree),
        inherited=policy,
        **shared,
    )
    return Decisions(rolled, policy)


def _bare(policy: Policy | None) -> Policy | None:
    """A policy's rule, without the classes and the target that it was chosen for."""
    return policy and type(policy)(**policy.rule)


def _by_parent(combine: np.ufunc, columns: Array, tree: Tree) -> Array:
    families = (columns[:, tree.parent_of == parent] for parent in range(len(tree.parents)))
    return np.column_stack([combine.reduce(family, axis=1) for family in families])
