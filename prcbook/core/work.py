"""Long work: both cores, bounded temporaries and a progress bar."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from html import escape
from importlib import import_module
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Draw = Callable[[float, float], None]

# Small enough to stay in the processor's cache, large enough to hide Python's overhead.
BLOCK = 1 << 16
_WORTH_THREADS = 500_000
_WORTH_A_BAR = 5_000_000
_MOST_THREADS = 4
_WORKER = "prcbook-worker"
# Seconds before a bar appears, and between its updates.
PATIENCE = 1.0
_REFRESH = 0.2
_ONE_BAR = threading.Lock()


def blocks(length: int, width: int = 1, times: int = 1) -> list[slice]:
    """Slices that cut `length` rows of `width` values into pieces of `times` the cache's size."""
    step = max(1, times * BLOCK // width)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def count_type(most: int) -> str:
    """The narrowest integers for counts and positions up to `most`, with room to add two."""
    return "int32" if most < 2**30 else "int64"


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a bar after a second in a notebook or terminal and none in a pipe."""
    size = len(items) if total is None and isinstance(items, Sized) else total
    done = 0
    with waiting(what, (lambda: done / size) if size else None):
        for item in items:
            yield item
            done += 1


@contextmanager
def waiting(what: str, share: Callable[[], float] | None = None) -> Iterator[None]:
    """Show a bar while the block runs long: the `share` that is done, or else the time taken."""
    watched = _in_notebook() or bool(sys.stderr and sys.stderr.isatty())
    if not watched or not _ONE_BAR.acquire(blocking=False):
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


def waiting_if_long(what: str, size: int) -> AbstractContextManager[None]:
    """`waiting`, if the work touches enough values that it might take a second."""
    return waiting(what) if size >= _WORTH_A_BAR else nullcontext()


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

    def results() -> Iterator[Result]:
        yield from map(function, items) if pool is None else pool.map(function, items)

    try:
        shown = what is not None and size >= _WORTH_A_BAR
        return list(progress(results(), what or "", len(items)) if shown else results())
    finally:
        if pool is not None:
            pool.shutdown(cancel_futures=True)


def _cores() -> int:
    # A container may be given fewer cores than its machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _watch(what: str, share: Callable[[], float] | None, finished: threading.Event) -> None:
    start = time.monotonic()
    if finished.wait(PATIENCE):
        return
    with (_notebook_bar if _in_notebook() else _terminal_bar)(what, share is not None) as draw:
        while not finished.is_set():
            draw(min(share(), 1.0) if share else 0.0, time.monotonic() - start)
            finished.wait(_REFRESH)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _terminal_bar(what: str, measured: bool) -> Iterator[Draw]:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {unit}" if measured else "{desc}… {unit}"
    with tqdm(desc=what, total=1.0, unit="", bar_format=layout, leave=False) as bar:

        def draw(share: float, seconds: float) -> None:
            bar.n, bar.unit = share, f"{seconds:.0f} s"
            bar.refresh()

        yield draw


@contextmanager
def _notebook_bar(what: str, measured: bool) -> Iterator[Draw]:
    """An output that empties itself, so that a saved or exported notebook shows no trace."""
    output = import_module("IPython.display").display({}, raw=True, display_id=True)

    def draw(share: float, seconds: float) -> None:
        bar = f'<progress value="{share:.3f}"></progress>' if measured else "<progress></progress>"
        output.update(
            {"text/html": f"<label>{escape(what)} {bar} {seconds:.0f} s</label>"}, raw=True
        )

    try:
        yield draw
    finally:
        output.update({}, raw=True)
