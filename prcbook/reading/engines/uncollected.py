"""A stand-in for a column that was left on the engine."""

from typing import Any, NoReturn, cast

import numpy as np

from prcbook.core.rows import rows_needed
from prcbook.core.types import Array


class Uncollected:
    """Stands for a column of a known kind. Reading it is an error, never a wrong number."""

    def __init__(self, ndim: int, dtype: np.dtype[Any]) -> None:
        self.ndim, self.dtype = ndim, dtype

    def __repr__(self) -> str:
        return "<left on the engine>"

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise rows_needed("This")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    __array__ = __array_ufunc__ = __array_function__ = __len__ = __iter__ = __getitem__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __pow__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _refuse


def uncollected(ndim: int = 1, dtype: Any = np.float64) -> Array:
    return cast(Array, Uncollected(ndim, np.dtype(dtype)))
