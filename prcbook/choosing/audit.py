"""Which items to label: strata by score, and more labels where they tell the most."""

from dataclasses import dataclass

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.slicing import positions_by_code

# One label cannot show how a stratum varies.
FEWEST_LABELS = 2
# This share of the labels ignores the scores, in case they are wrong.
_EVEN_SHARE = 0.2
_STRATA, _MOST_SIDES, _LABELS_IN_A_STRATUM = 8, 100, 10


@dataclass(frozen=True, eq=False)
class Pool:
    """Unlabelled items: a code for each one's answer, and the model's chance for it.

    In a binary task `chance` is that of a positive, and `flagged` the code of that answer. In any
    other, it is the chance that the model's best class is right.
    """

    answers: Array
    chance: Array
    flagged: int | None = None

    def priorities(self) -> Array:
        """Each item's share of the labels: its doubt times its influence (Neyman's allocation)."""
        chance, sizes = self.chance, np.bincount(self.answers)
        own, sides = sizes[self.answers], np.count_nonzero(sizes)
        if self.flagged is None:
            # On accuracy, and on the mean of the classes' precisions.
            influence = np.hypot(1 / len(own), 1 / (sides * own))
            even = np.full(len(own), 1 / len(own))
        else:
            # On precision and on recall.
            is_flagged, positives = self.answers == self.flagged, max(chance.sum(), 1e-9)
            recall = chance[is_flagged].sum() / positives
            influence = np.hypot(is_flagged / own, (is_flagged - recall) / positives)
            even = 1 / (sides * own)
        informed = np.sqrt(chance * (1 - chance)) * influence
        if not informed.any():
            return even
        return np.asarray((1 - _EVEN_SHARE) * informed / informed.sum() + _EVEN_SHARE * even)


@dataclass(frozen=True, eq=False)
class Design:
    """The positions in each stratum, and how many of them to label."""

    strata: list[Array]
    labels: Array

    @classmethod
    def of(cls, pool: Pool, budget: int, random: np.random.Generator) -> "Design":
        """Cut each answer's items, in order of score, into strata of equal priority."""
        priorities, strata = pool.priorities(), []
        wanted = min(_STRATA, max(budget // _LABELS_IN_A_STRATUM, 1))
        for side in _sides(pool, budget):
            mixed = random.permutation(side)  # Ties must not follow the file's order.
            ordered = mixed[np.argsort(-pool.chance[mixed], kind="stable")]
            running = priorities[ordered].cumsum()
            parts = max(round(wanted * running[-1]), 1)
            cuts = np.searchsorted(running, running[-1] * np.arange(1, parts) / parts)
            strata += [part for part in np.split(ordered, cuts) if len(part)]
        shares, sizes = np.array([(priorities[x].sum(), len(x)) for x in strata]).T
        return cls(strata, _allocated(shares, sizes.astype(np.int64), budget))

    @property
    def sizes(self) -> Array:
        return np.array([len(stratum) for stratum in self.strata])

    def draw(self, random: np.random.Generator) -> tuple[Array, Array]:
        """A sample's positions in the pool and their strata, shuffled."""
        pairs = zip(self.strata, self.labels, strict=True)
        rows = np.concatenate([random.choice(stratum, n, replace=False) for stratum, n in pairs])
        order = random.permutation(len(rows))
        return rows[order], np.repeat(np.arange(len(self.labels)), self.labels)[order]


def _sides(pool: Pool, budget: int) -> list[Array]:
    """The items with each answer. The rarest of many classes share strata if labels are few."""
    sides = [rows for rows in positions_by_code(pool.answers) if len(rows)]
    most = min(max(budget // _LABELS_IN_A_STRATUM, 3), budget // FEWEST_LABELS, _MOST_SIDES)
    if len(sides) <= most:
        return sides
    sides.sort(key=len, reverse=True)
    return [*sides[: most - 1], np.concatenate(sides[most - 1 :])]


def _allocated(shares: Array, sizes: Array, budget: int) -> Array:
    """Whole numbers of labels that sum to the budget, by `shares` as far as the sizes allow.

    >>> _allocated(np.array([0.5, 0.49, 0.01]), np.array([10, 1000, 1000]), 50)
    array([10, 38,  2])
    """
    fewest, low, high = np.minimum(sizes, FEWEST_LABELS), 0.0, float((sizes / shares).max())
    for _ in range(100):
        scale = (low + high) / 2
        too_many = np.clip(scale * shares, fewest, sizes).sum() > budget
        low, high = (low, scale) if too_many else (scale, high)
    exact = np.clip(low * shares, fewest, sizes)
    labels = np.floor(exact + 1e-9).astype(np.int64)
    labels[np.argsort(labels - exact, kind="stable")[: budget - labels.sum()]] += 1
    return np.asarray(labels)
