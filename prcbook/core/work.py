"""Long work: both cores, bounded temporaries and a progress bar."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Small enough to stay in the processor's cache, large enough to hide Python's overhead.
BLOCK = 1 << 16
_WORTH_THREADS = 500_000
_WORTH_A_BAR = 20_000_000
# Seconds before a bar appears, and between its updates.
PATIENCE = 1.0
_REFRESH = 0.2
_ONE_BAR = threading.Lock()


def blocks(length: int, width: int = 1) -> list[slice]:
    """Slices that cut `length` rows of `width` values into cache-sized pieces."""
    step = max(1, BLOCK // width)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a bar after a second in a notebook or terminal and none in a pipe."""
    if not _is_watched():
        yield from items
        return
    size = len(items) if total is None and isinstance(items, Sized) else total
    done = 0
    with waiting(what, (lambda: done / size) if size else None):
        for item in items:
            yield item
            done += 1


@contextmanager
def waiting(what: str, share: Callable[[], float] | None = None) -> Iterator[None]:
    """Show a bar while the block runs long: the `share` that is done, or else the time taken."""
    if not _is_watched() or not _ONE_BAR.acquire(blocking=False):
        yield
        return
    finished = threading.Event()
    # The context tells a notebook's kernel which cell the bar belongs to.
    watcher = threading.Thread(
        target=copy_context().run, args=(_watch, what, share, finished), daemon=True
    )
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        try:
            watcher.join()
        finally:
            _ONE_BAR.release()


def _is_watched() -> bool:
    return _in_notebook() or bool(sys.stderr and sys.stderr.isatty())


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _watch(what: str, share: Callable[[], float] | None, finished: threading.Event) -> None:
    if finished.wait(PATIENCE):
        return
    bar = _bar(what, "{desc} {percentage:3.0f}%|{bar}| {elapsed}" if share else "{desc} {elapsed}")
    try:
        bar.start_t -= PATIENCE
        while True:
            bar.n = min(share(), 1.0) if share else 0
            bar.refresh()
            if finished.wait(_REFRESH):
                return
    finally:
        bar.close()


def _bar(what: str, layout: str) -> Any:
    from tqdm import tqdm

    return tqdm(desc=what, total=1.0, bar_format=layout, leave=False)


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
