"""Peak memory beyond the input, as tracemalloc counts NumPy's and Python's allocations."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

import prcbook as pb
from benchmarks import binary, data, multiclass
from benchmarks.harness import print_table, reached

MOST_BYTES = 40


def report(ev) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pb.report(ev, Path(folder, "report.html"))


WORK = {
    "the summary display": lambda ev: ev._repr_html_(),
    "`metrics()`, with intervals": lambda ev: repr(ev.metrics()),
    "`per_class()`, with intervals": lambda ev: repr(ev.per_class()),
    "`pr_curve()`, drawn": lambda ev: ev.pr_curve()._repr_html_(),
    "`choose_threshold(precision=0.9)`": lambda ev: ev.choose_threshold(precision=0.9),
    "`choose_band(precision=0.9, npv=0.98)`": lambda ev: ev.choose_band(precision=0.9, npv=0.98),
    "`choose_min_score(precision=0.9)`": lambda ev: ev.choose_min_score(precision=0.9),
    "the same with `per_class=True`": lambda ev: ev.choose_min_score(precision=0.9, per_class=True),
    "a whole HTML report": report,
}


def peak(work, *given, **options) -> int:
    """The most bytes held at once by `work` on a fresh evaluation."""
    # A small run first, so that imports do not count.
    work(pb.evaluate(*(x[:5000] for x in given), **{k: x[:5000] for k, x in options.items()}))
    tracemalloc.start()
    work(pb.evaluate(*given, **options))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def binary_rows():
    weights = np.random.default_rng(0).random(binary.ROWS)
    options = {
        "": {},
        ", weights": {"sample_weight": weights},
        ", weights and counts": {"sample_weight": weights, "counts": (4 * weights).astype(int)},
    }
    for dtype in ("float32", "float64"):
        given = data.binary(binary.ROWS, dtype)
        for name, more in options.items():
            yield "areas and best F1", dtype + name, peak(binary.figures, *given, **more)
    for name, work in WORK.items():
        yield name, "float64", peak(work, *given)


def multiclass_rows():
    for rows, classes in ((multiclass.ROWS, multiclass.CLASSES), (2_000_000, 10), (2_000_000, 3)):
        for dtype in ("float32", "float64"):
            truth, scores = data.multiclass(rows, classes, dtype)
            share = peak(multiclass.macro_auc, truth, scores) / scores.nbytes
            yield [f"{rows:,} × {classes}", dtype, f"{share:.2f}", 1, reached(share <= 1)]


def main() -> None:
    print_table(
        "Memory for 10 million binary rows",
        ("work", "scores", "bytes a row", "at most", "reached"),
        [
            [
                work,
                scores,
                f"{size / binary.ROWS:.0f}",
                MOST_BYTES,
                reached(size <= MOST_BYTES * binary.ROWS),
            ]
            for work, scores, size in binary_rows()
        ],
    )
    print_table(
        "Memory for a macro AUC",
        ("rows × classes", "scores", "copies of the score matrix", "at most", "reached"),
        multiclass_rows(),
    )


if __name__ == "__main__":
    main()
