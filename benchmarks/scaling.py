"""Each workload at its own size and at ten times that, against the growth of n log n."""

import math
import os
import tempfile
from pathlib import Path

import numpy as np
import psutil

import prcbook as pb
from benchmarks import binary, data, labels, multiclass, report
from benchmarks.harness import duration, print_table, reached, timed

RUNS = 5
_BYTES_NEEDED = 6 * 2**30


def bootstrap(truth, scores):
    return pb.evaluate(truth, scores).interval("average_precision")


def own_time() -> float:
    """Processor time outside the operating system, which spends its share on fresh memory."""
    times = os.times()
    return times.user + times.children_user


def seconds(work, given) -> np.ndarray:
    """The shortest time on the clock, and the mean time of our own computing."""
    work(*given)
    start = own_time()
    shortest = timed(lambda: work(*given), RUNS, patience=math.inf).seconds
    return np.array([shortest, (own_time() - start) / RUNS])


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        workloads = {
            "binary areas and best F1": (binary.ROWS, data.binary, binary.with_prcbook),
            "text labels": (
                labels.ROWS,
                lambda n: data.text_labels(n, labels.CLASSES),
                labels.with_prcbook,
            ),
            "macro AUC": (
                multiclass.ROWS,
                lambda n: data.multiclass(n, multiclass.CLASSES),
                multiclass.with_prcbook,
            ),
            "bootstrap of average precision": (100_000, data.binary, bootstrap),
            "report": (
                report.ROWS,
                lambda n: [data.predictions_file(n, report.CLASSES, Path(folder))],
                report.with_prcbook,
            ),
        }
        for name, (size, make, work) in workloads.items():
            if size >= binary.ROWS and psutil.virtual_memory().available < _BYTES_NEEDED:
                rows.append([name, f"{size:,}", "", "", "", "", "", "too little memory here"])
                continue
            small, large = (seconds(work, make(n)) for n in (size, 10 * size))
            growth, allowed = large / small, 10 * math.log(10 * size) / math.log(size)
            times = [duration(small[0]), duration(large[0])]
            ratios = [f"{ratio:.1f}×" for ratio in (*growth, allowed)]
            rows.append([name, f"{size:,}", *times, *ratios, reached(growth[0] <= allowed)])
    columns = ["work", "rows", "time", "at ten times the rows", "growth", "in user CPU time"]
    columns += ["n log n", "reached"]
    print_table("Ten times the rows", columns, rows)


if __name__ == "__main__":
    main()
