"""Cut long arrays into blocks to bound temporaries, and map over them in threads."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from prcbook._utils.progress import progress
from prcbook._utils.types import Array

Item = TypeVar("Item")
Result = TypeVar("Result")

# Small enough to stay in the processor's cache, large enough to hide Python's overhead.
BLOCK = 1 << 16
_WORTH_THREADS = 500_000
_WORTH_A_BAR = 5_000_000
_MOST_THREADS = 4
_WORKER = "prcbook-worker"


def blocks(length: int, width: int = 1, times: int = 1) -> list[slice]:
    """Slices that cut `length` rows of `width` values into pieces of `times` the cache's size."""
    step = max(1, times * BLOCK // width)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def by_blocks(function: Callable[[slice], ArrayLike], length: int, width: int = 1) -> Array:
    """Join a function's results for each block of rows, so that its temporaries stay small.

    >>> by_blocks(lambda rows: np.r_[rows] * 2, 3).tolist()
    [0, 2, 4]
    """
    return np.concatenate([function(rows) for rows in blocks(length, width) or [slice(0, 0)]])


def count_type(most: int) -> str:
    """The narrowest integers for counts and positions up to `most`, with room to add two."""
    return "int32" if most < 2**30 else "int64"


def in_parallel(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    size: int,
    what: str | None = None,
    most: int = _MOST_THREADS,
) -> list[Result]:
    """Map over items, in threads if the work touches enough values (`size`) to repay them."""
    workers = min(len(items), _cores(), most, _MOST_THREADS)
    nested = threading.current_thread().name.startswith(_WORKER)
    pool = None
    if size >= _WORTH_THREADS and workers > 1 and not nested:
        pool = ThreadPoolExecutor(workers, _WORKER)
    try:
        results = map(function, items) if pool is None else pool.map(function, items)
        return list(
            progress(results, what, len(items)) if what and size >= _WORTH_A_BAR else results
        )
    finally:
        if pool is not None:
            pool.shutdown(cancel_futures=True)


def _cores() -> int:
    # A container may be given fewer cores than its machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
