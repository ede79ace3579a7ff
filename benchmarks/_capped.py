"""Work in a process of its own, under a cap on its memory and its time."""

import multiprocessing
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import psutil

MOST_GB, MOST_SECONDS = 6, 180


@dataclass(frozen=True)
class Cost:
    """CPU time over all threads, peak resident memory, and the result or why there is none."""

    seconds: float
    gigabytes: float
    result: Any = None
    failure: str | None = None


def capped(work: Callable[..., Any], *arguments: Any) -> Cost:
    """The cost of a whole process, imports included. `work` is a module's own function."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_work, args=(sender, work, arguments))
    child.start()
    sender.close()
    watched, seconds, peak = psutil.Process(child.pid), 0.0, 0.0
    try:
        # A limit on address space would stop engines that reserve much and use little.
        while not receiver.poll(0.02):
            with suppress(psutil.NoSuchProcess):
                seconds = sum(watched.cpu_times()[:2])
                peak = max(peak, watched.memory_info().rss / 1e9)
            if peak > MOST_GB or seconds > MOST_SECONDS:
                cap = f"{MOST_GB} GB" if peak > MOST_GB else f"{MOST_SECONDS} s"
                return Cost(seconds, peak, failure=f"stopped at {cap}")
        seconds, result, failure = receiver.recv()
        child.join()
        return Cost(seconds, peak, result, failure)
    except EOFError:
        return Cost(seconds, peak, failure="crashed")
    finally:
        child.kill()
        child.join()


def cpu_timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The CPU time of some work alone, and its result."""
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def _work(sender: Connection, work: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    warnings.simplefilter("ignore")
    try:
        result, failure = work(*arguments), None
    except Exception as error:
        result, failure = None, f"{type(error).__name__}: {error}"[:200]
    sender.send((time.process_time(), result, failure))
