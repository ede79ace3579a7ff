"""Results as JSON. The keys are a released format: add to them, never change them."""

import math

FORMAT = 1


def number(value: float) -> float | None:
    """JSON has no NaN, so an undefined value is null."""
    return float(value) if math.isfinite(value) else None
