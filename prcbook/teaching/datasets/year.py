"""A synthetic year of predictions, in which first the class shares change and then the model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from prcbook.teaching.arguments import seeded, whole_number
from prcbook.teaching.datasets.drawing import calibrated_score, frame, ids, size

if TYPE_CHECKING:
    import pandas as pd

_FIRST_DAY, _DAYS = np.datetime64("2024-01-01"), 364
_CLAIMS_EACH, _DAYS_APART, _SHARED_VARIANCE = 3, 4, 0.6
_FRAUD, _SEPARATION = 0.2, 3.2
# Days of the year from 0: 25 March to 5 May, and 2 September.
_WAVE, _FRAUD_IN_WAVE = range(84, 126), 0.35
_FAULT, _LIFT = 245, 0.55


def claims(n: int = 52_000, *, unlabelled_days: int = 0, seed: int = 0) -> pd.DataFrame:
    """Synthetic insurance claims over the 52 weeks from Monday 1 January 2024.

    A customer makes three claims on average, within four days. They share a class and most of
    their score, so read the table with `groups="customer"`. Fraud is 20% of the claims, but 35%
    from 25 March to 5 May, while the model stays the same. From 2 September a fault raises the
    scores of honest claims. `truth` is empty in the last `unlabelled_days` days.

    >>> claims().columns.tolist()
    ['claim_id', 'date', 'customer', 'region', 'truth', 'score_fraud']
    """
    n, random = size(n), seeded(seed)
    unlabelled_days = whole_number(unlabelled_days, "unlabelled_days", 0, _DAYS - 1)
    customer = np.cumsum(random.random_sample(n) < 1 / _CLAIMS_EACH)
    customers = int(customer[-1]) + 1
    first = random.randint(0, _DAYS, customers)
    rate = np.where(np.isin(first, _WAVE), _FRAUD_IN_WAVE, _FRAUD)
    fraud = (random.random_sample(customers) < rate)[customer]
    region = random.choice(["north", "south", "east", "west"], customers)[customer]
    day = (first[customer] + random.randint(0, _DAYS_APART, n)) % _DAYS
    noise = np.sqrt(_SHARED_VARIANCE) * random.standard_normal(customers)[customer]
    noise += np.sqrt(1 - _SHARED_VARIANCE) * random.standard_normal(n)
    evidence = np.where(fraud, _SEPARATION, -_SEPARATION) / 2 + noise
    evidence += _LIFT * (~fraud & (day >= _FAULT))
    truth = np.where(fraud, "fraud", "honest").astype(object)
    truth[day >= _DAYS - unlabelled_days] = None
    order = np.argsort(day, kind="stable")
    return frame(
        {
            "claim_id": ids("K", n),
            "date": (_FIRST_DAY + day[order]).astype(str),
            "customer": np.array(ids("C", customers))[customer[order]],
            "region": region[order],
            "truth": truth[order],
            "score_fraud": calibrated_score(evidence[order], _SEPARATION, _FRAUD),
        }
    )
