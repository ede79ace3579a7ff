"""What the synthetic data sets share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.teaching.arguments import whole_number

if TYPE_CHECKING:
    import pandas as pd

# Rounding hides the last-bit differences between processors' exponentials.
DECIMALS = 6
_MOST_ROWS = 10_000_000


def size(n: object) -> int:
    return whole_number(n, "n", 1, _MOST_ROWS)


def probability(log_odds: Array) -> Array:
    rounded: Array = np.round((1 + np.tanh(log_odds / 2)) / 2, DECIMALS)
    return rounded


def calibrated_score(
    evidence: Array, separation: float | Array, prevalence: float | Array
) -> Array:
    """P(positive), where the evidence is N(+separation/2, 1) for positives and N(-…) for others."""
    with np.errstate(divide="ignore"):
        return probability(separation * evidence + np.log(prevalence) - np.log1p(-prevalence))


def ids(prefix: str, n: int) -> list[str]:
    return [f"{prefix}{number:05d}" for number in range(1, n + 1)]


def frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns)
