"""A synthetic shop: its catalogue, and what it recommends."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from prcbook._utils.types import Array
from prcbook.teaching.arguments import seeded
from prcbook.teaching.datasets.drawing import DECIMALS, frame, ids, size

if TYPE_CHECKING:
    import pandas as pd

# Departments, and within each its categories, from the most to the least common.
_DEPARTMENTS = {
    "clothing": ("shirts", "jeans", "jackets", "scarves"),
    "electronics": ("phones", "laptops", "tablets", "cameras"),
    "kitchen": ("mugs", "pans", "knives", "kettles"),
    "footwear": ("trainers", "boots", "sandals", "slippers"),
    "toys": ("puzzles", "dolls", "blocks", "kites"),
    "garden": ("seeds", "planters", "hoses", "shears"),
}
_CATEGORIES = [name for names in _DEPARTMENTS.values() for name in names]
_DEPARTMENT = np.repeat(np.arange(len(_DEPARTMENTS)), [len(c) for c in _DEPARTMENTS.values()])
_POPULARITY = np.outer([10, 8, 5, 4, 2.5, 1.5], [10, 5, 2.5, 1]).ravel()
_POPULARITY /= _POPULARITY.sum()

# Share of products, and how much a listing from that seller reveals.
_SELLERS = {"brand": (0.45, 1.15), "retailer": (0.35, 1.0), "marketplace": (0.2, 0.7)}
_REGIONS = ("Americas", "Asia", "Europe")
_CATEGORY_SIGNAL, _DEPARTMENT_SIGNAL = 2.4, 2.0
# Pairs from different departments that resemble each other.
_LOOKALIKES = (("planters", "mugs"), ("shears", "knives"))
_LOOKALIKE_SIGNAL = 3.2

_SLOTS = 4


def catalogue(n: int = 6000, *, seed: int = 0) -> pd.DataFrame:
    """Synthetic products in 24 categories with a long tail, and a calibrated score for each.

    Categories in one department of `catalogue_tree()` resemble each other. Listings whose
    `seller` is "marketplace" are the hardest; `region` makes no difference. Rows are independent,
    and each seed is another sample of the same population.

    >>> catalogue().columns[:6].tolist()
    ['product_id', 'seller', 'region', 'truth', 'score_shirts', 'score_jeans']
    """
    n, random = size(n), seeded(seed)
    shares, clarities = np.array(list(_SELLERS.values())).T
    seller = random.choice(len(_SELLERS), n, p=shares)
    region = random.choice(_REGIONS, n)
    truth = random.choice(len(_CATEGORIES), n, p=_POPULARITY)
    centres, clarity = _centres(), clarities[seller, None]
    seen = clarity * centres[truth] + random.standard_normal((n, centres.shape[1]))
    logits = clarity * seen @ centres.T - clarity**2 * (centres**2).sum(axis=1) / 2
    odds = _POPULARITY * np.exp(logits - logits.max(axis=1, keepdims=True))
    scores = np.round(odds / odds.sum(axis=1, keepdims=True), DECIMALS)
    return frame(
        {
            "product_id": ids("P", n),
            "seller": np.array(list(_SELLERS))[seller],
            "region": region,
            "truth": np.array(_CATEGORIES)[truth],
            **{f"score_{name}": scores[:, index] for index, name in enumerate(_CATEGORIES)},
        }
    )


def catalogue_tree() -> dict[str, str]:
    """The department of each category in `catalogue()`, as `rollup` takes it.

    >>> catalogue_tree()["boots"]
    'footwear'
    """
    return {name: department for department, names in _DEPARTMENTS.items() for name in names}


def recommendations(n: int = 500, *, seed: int = 0) -> pd.DataFrame:
    """Synthetic customers: the categories each `bought`, and two ranked lists of four.

    `personal` comes from a noisy view of the customer's taste, and `bestsellers` is the same for
    everyone. These are rankings for `pb.map_at_k`, not predictions for `pb.read`.

    >>> recommendations().bestsellers[0]
    ['shirts', 'phones', 'jeans', 'mugs']
    """
    n, random = size(n), seeded(seed)
    shape = (n, len(_CATEGORIES))
    liking = 1.3 * random.standard_normal((n, len(_DEPARTMENTS)))[:, _DEPARTMENT]
    liking += 0.7 * random.standard_normal(shape)
    fame = np.log(_POPULARITY)
    wanted = _ranked(fame + liking + random.gumbel(size=shape))
    guessed = _ranked(fame + 0.8 * (liking + 0.7 * random.standard_normal(shape)))
    baskets = 1 + random.binomial(5, 0.3, n)
    bestsellers = _ranked(fame[None])[0][:_SLOTS]
    return frame(
        {
            "customer_id": ids("C", n),
            "bought": [sorted(names[:count]) for names, count in zip(wanted, baskets, strict=True)],
            "personal": [names[:_SLOTS] for names in guessed],
            "bestsellers": [list(bestsellers) for _ in range(n)],
        }
    )


def _centres() -> Array:
    """Where each category sits: an axis of its own, plus one for its department."""
    own = _CATEGORY_SIGNAL * np.eye(len(_CATEGORIES))
    shared = _DEPARTMENT_SIGNAL * np.eye(len(_DEPARTMENTS))[_DEPARTMENT]
    centres = np.hstack([own, shared])
    for name, other in _LOOKALIKES:
        row, twin = _CATEGORIES.index(name), _CATEGORIES.index(other)
        gap = centres[row] - centres[twin]
        centres[row] = centres[twin] + gap * _LOOKALIKE_SIGNAL / np.linalg.norm(gap)
    return centres


def _ranked(appeal: Array) -> list[list[str]]:
    order = np.argsort(-np.round(appeal, DECIMALS), axis=1, kind="stable")
    names: list[list[str]] = np.array(_CATEGORIES)[order].tolist()
    return names
