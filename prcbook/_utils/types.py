"""Type aliases that every layer uses."""

from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Label = str | int | float | bool
Task = Literal["binary", "multiclass", "multilabel"]
