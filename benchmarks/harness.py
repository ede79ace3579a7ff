"""What the benchmarks share: timing, agreement checks, tables and a record of the machine."""

import gc
import os
import platform
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import psutil

PRCBOOK = Path(sysconfig.get_path("scripts"), "prcbook")
SPEED_COLUMNS = ("work", "prcbook", "peer", "peer's time", "speed-up", "must", "goal", "reached")
COST_COLUMNS = ("work", "prcbook", "against", "its time", "ratio", "at most", "goal", "reached")


@dataclass(frozen=True)
class Timing:
    """The shortest of some runs, and what the last one returned."""

    seconds: float
    result: Any


def timed(work: Callable[[], Any], repeats: int = 5, patience: float = 6.0) -> Timing:
    """Run `work` up to `repeats` times, starting no new run after `patience` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        result = None
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return Timing(min(times), result)


def timed_in_turn(*works: Callable[[], Any], rounds: int) -> list[Timing]:
    """Time several things in alternation, so that a busy moment falls on all of them alike."""
    runs = [[timed(work, repeats=1) for work in works] for _ in range(rounds)]
    return [min(each, key=lambda one: one.seconds) for each in zip(*runs, strict=True)]


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Run a whole process, with bytecode caching on as users have it, and return its output."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def agree(what: str, ours: Any, theirs: Any, tolerance: float = 1e-9) -> None:
    """End the benchmark with an error unless two numbers or arrays match."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    if ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=0, atol=tolerance):
        sys.exit(f"The answers disagree on {what}: prcbook has {ours}, the peer {theirs}.")


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def reached(must: bool, goal: bool = False) -> str:
    """The last column of a table. A miss is printed, and never fails the run."""
    return "goal" if goal else "must" if must else "**missed**"


def speed_row(
    work: str, ours: Timing, peer: str, theirs: Timing, must: float, goal: float
) -> list[str]:
    """One row under `SPEED_COLUMNS`."""
    ratio = theirs.seconds / ours.seconds
    times = [duration(ours.seconds), peer, duration(theirs.seconds), f"{ratio:.1f}×"]
    return [work, *times, f"{must:g}×", f"{goal:g}×", reached(ratio >= must, ratio >= goal)]


def cost_row(
    work: str, ours: Timing, yardstick: str, theirs: Timing, must: float, goal: float | None = None
) -> list[str]:
    """One row under `COST_COLUMNS`, where a lower ratio is better."""
    ratio = ours.seconds / theirs.seconds
    times = [duration(ours.seconds), yardstick, duration(theirs.seconds), f"{ratio:.2f}×"]
    verdict = reached(ratio <= must, goal is not None and ratio <= goal)
    return [work, *times, f"{must:g}×", "" if goal is None else f"{goal:g}×", verdict]


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table under a heading."""
    lines = [columns, ["---"] * len(columns), *rows]
    body = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    print(f"### {title}\n\n{body}\n", flush=True)


def print_versions(*packages: str) -> None:
    """Name the peers that were measured."""
    print(f"With {', '.join(f'{name} {version(name)}' for name in packages)}.\n", flush=True)


def machine() -> str:
    """The hardware and the versions that every figure depends on."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if "model name" in line).partition(":")[2].strip()
    vectors = np.show_config("dicts")["SIMD Extensions"].get("found") or ["no vector extensions"]
    return (
        f"{processor} ({vectors[-1]}), {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, NumPy {np.__version__}, prcbook {version('prcbook')}"
    )


def kept(name: str) -> Path:
    """A place for generated data and environments that later runs reuse."""
    default = Path(tempfile.gettempdir()) / "prcbook-bench"
    folder = Path(os.environ.get("PRCBOOK_BENCH_CACHE", default))
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
