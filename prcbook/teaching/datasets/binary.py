"""Synthetic binary data sets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from prcbook.teaching.arguments import number, one_of, seeded
from prcbook.teaching.datasets.drawing import calibrated_score, frame, ids, size

if TYPE_CHECKING:
    import pandas as pd

_MARKER_CENTRE = 5.0

# Share of payments, fraud rate, and how far apart the model puts fraud and the rest.
_CHANNELS = {"in store": (0.45, 0.008, 3.6), "web": (0.4, 0.03, 3.3), "phone": (0.15, 0.03, 2.1)}
_REGIONS = ("north", "south", "east", "west")
_OLD_MODEL_NOISE = 0.7


def disease(
    n: int = 200, *, prevalence: float = 0.5, separation: float = 2.0, seed: int = 0
) -> pd.DataFrame:
    """Synthetic patients with two blood markers, both higher in the sick.

    The classes are round clouds whose centres are `separation` standard deviations apart, and
    `n * prevalence` patients, rounded, are sick. `score_sick` is the exact probability of being
    sick given the markers, so it is calibrated, and no model can do better.

    >>> patients = disease(1000, prevalence=0.02, seed=1)
    >>> patients.columns.tolist(), int((patients.truth == "sick").sum())
    (['marker_a', 'marker_b', 'truth', 'score_sick'], 20)
    """
    n, random = size(n), seeded(seed)
    prevalence = number(prevalence, "prevalence", 0, 1)
    separation = number(separation, "separation", 0, 20)
    sick = random.permutation(n) < round(n * prevalence)
    shift = np.where(sick, separation, -separation) / (2 * np.sqrt(2))
    markers = np.round(_MARKER_CENTRE + shift + random.standard_normal((2, n)), 3)
    evidence = (markers.sum(axis=0) - 2 * _MARKER_CENTRE) / np.sqrt(2)
    return frame(
        {
            "marker_a": markers[0],
            "marker_b": markers[1],
            "truth": np.where(sick, "sick", "healthy"),
            "score_sick": calibrated_score(evidence, separation, prevalence),
        }
    )


def payments(
    n: int = 20_000, *, model: Literal["new", "old"] = "new", seed: int = 0
) -> pd.DataFrame:
    """Synthetic card payments, about 2% of them fraud, with a calibrated score.

    Rows are independent, and each seed is another sample of the same population. The model is
    weakest on the phone `channel`; `region` and `amount` make no difference. `model="old"` gives
    a noisier model's scores for the same payments.

    >>> payments().columns.tolist()
    ['payment_id', 'channel', 'region', 'amount', 'truth', 'score_fraud']
    """
    n, random = size(n), seeded(seed)
    one_of(model, "model", ("new", "old"))
    shares, rates, separations = np.array(list(_CHANNELS.values())).T
    channel = random.choice(len(_CHANNELS), n, p=shares)
    region = random.choice(_REGIONS, n)
    amount = np.round(random.lognormal(3.8, 0.9, n), 2)
    fraud = random.random_sample(n) < rates[channel]
    separation = separations[channel]
    evidence = np.where(fraud, separation, -separation) / 2 + random.standard_normal(n)
    if model == "old":
        spread = np.hypot(1, _OLD_MODEL_NOISE)
        evidence = (evidence + _OLD_MODEL_NOISE * random.standard_normal(n)) / spread
        separation = separation / spread
    return frame(
        {
            "payment_id": ids("T", n),
            "channel": np.array(list(_CHANNELS))[channel],
            "region": region,
            "amount": amount,
            "truth": np.where(fraud, "fraud", "genuine"),
            "score_fraud": calibrated_score(evidence, separation, rates[channel]),
        }
    )
