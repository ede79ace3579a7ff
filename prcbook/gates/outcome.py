"""How one requirement came out."""

import math
from dataclasses import dataclass
from typing import Any

from prcbook._utils.types import Label
from prcbook.core.metrics.requirements import Limit

# A slice is named by its column and its value.
Slice = tuple[str, Any]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """`passed` is None in a slice that is too small to judge. `measured` is the value in words."""

    text: str
    key: str
    passed: bool | None
    measured: str
    value: float = math.nan
    limit: Limit | None = None
    where: Slice | None = None
    # Of a requirement on every class.
    failing_classes: tuple[Label, ...] | None = None
    is_custom: bool = False

    @property
    def margin(self) -> float:
        return self.limit.margin(self.value) if self.limit else 0.0


def against(limit: Limit, key: str, readings: list[tuple[float, str]]) -> Outcome:
    """Every reading must hold. The first that fails is shown, or else the first."""
    failing = (one for one in readings if not limit.holds_for(one[0]))
    value, measured = next(failing, readings[0])
    # Rounding could make a failure look like a pass, or the reverse.
    if 0 < abs(value - limit.bound) < 5e-4:
        measured += f", or {value:.9g}"
    passed = bool(limit.holds_for(value))
    return Outcome(
        text=limit.text, key=key, passed=passed, measured=measured, value=value, limit=limit
    )
