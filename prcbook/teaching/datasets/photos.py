"""A synthetic multilabel data set."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from prcbook.teaching.arguments import seeded
from prcbook.teaching.datasets.drawing import calibrated_score, frame, ids, size

if TYPE_CHECKING:
    import pandas as pd

# Share of photos with the tag, and how far apart the model puts them and the rest.
_TAGS = {
    "people": (0.55, 3.2),
    "outdoors": (0.45, 2.8),
    "food": (0.2, 3.0),
    "pet": (0.12, 2.6),
    "sunset": (0.06, 2.2),
    "fireworks": (0.02, 1.8),
}


def photo_tags(n: int = 2000, *, seed: int = 0) -> pd.DataFrame:
    """Synthetic photos with any number of six tags, from common and easy to rare and hard.

    Each tag has a `true_` column of 0 and 1 and a calibrated `score_` column.

    >>> photo_tags().filter(like="pet").columns.tolist()
    ['true_pet', 'score_pet']
    """
    n, random = size(n), seeded(seed)
    truth, scores = {}, {}
    for tag, (share, separation) in _TAGS.items():
        present = random.random_sample(n) < share
        evidence = np.where(present, separation, -separation) / 2 + random.standard_normal(n)
        truth[f"true_{tag}"] = present.astype(np.int64)
        scores[f"score_{tag}"] = calibrated_score(evidence, separation, share)
    return frame({"photo_id": ids("F", n), **truth, **scores})
