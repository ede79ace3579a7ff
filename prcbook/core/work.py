"""Long work: both cores, bounded temporaries and a progress bar."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Small enough to stay in the processor's cache, large enough to hide Python's overhead.
BLOCK = 1 << 16
_WORTH_THREADS = 500_000
_WORTH_A_BAR = 20_000_000


def blocks(length: int, width: int = 1) -> list[slice]:
    """Slices that cut `length` rows of `width` values into cache-sized pieces."""
    step = max(1, BLOCK // width)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a bar after a second in a notebook or terminal and none in a pipe."""
    if "ipykernel" not in sys.modules and not (sys.stderr and sys.stderr.isatty()):
        return iter(items)
    from tqdm.auto import tqdm

    bar: Iterable[Item] = tqdm(items, desc=what, total=total, delay=1.0, leave=False)
    return iter(bar)


def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], size: int, what: str | None = None
) -> list[Result]:
    """Map over items, in threads if the work touches enough values (`size`) to repay them."""
    workers = min(len(items), os.cpu_count() or 1, 4)
    if size < _WORTH_THREADS or workers < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(workers)
    try:
        results = pool.map(function, items)
        return list(
            progress(results, what, len(items)) if what and size > _WORTH_A_BAR else results
        )
    finally:
        pool.shutdown(cancel_futures=True)
