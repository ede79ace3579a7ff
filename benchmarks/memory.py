"""Peak memory beyond the input, as tracemalloc counts NumPy's and Python's allocations."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

import prcbook as pb
from benchmarks import binary, data, multiclass
from benchmarks.harness import print_table, reached

MOST_BYTES = 40
COSTS = pb.Costs(fp=1, fn=5, review=0.3)


def report(ev) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pb.report(ev, [Path(folder, "report.html"), Path(folder, "report.json")])


def shown(method: str, **request):
    return lambda ev: getattr(ev, method)(**request)._repr_html_()


def slices(ev) -> str:
    return ev.by(np.resize(np.arange(4, dtype=np.int8), ev.n))._repr_html_()


ANY_TASK = {
    "the summary display": lambda ev: ev._repr_html_(),
    "`metrics()`, with intervals": shown("metrics"),
    "`per_class()`, with intervals": shown("per_class"),
    "`plots()`": shown("plots"),
    "`calibration()`": shown("calibration"),
    "`mistakes()`": shown("mistakes"),
    "`choose_min_score(precision=0.9)`": shown("choose_min_score", precision=0.9),
    "the same for each class, within a budget": shown(
        "choose_min_score", max_review=0.1, per_class=True
    ),
    "a report, as HTML and JSON": report,
    "a micro AUC": lambda ev: ev.metric("roc_auc_micro"),
    "`by()`, in four slices": slices,
}
BINARY = {
    "`choose_threshold(precision=0.9)`": shown("choose_threshold", precision=0.9),
    "`choose_band(precision=0.9, npv=0.98)`": shown("choose_band", precision=0.9, npv=0.98),
    "`choose_min_score` for uneven costs": shown("choose_min_score", costs=COSTS),
    "`reweight()`": shown("reweight", class_shares={1: 0.1}),
}


def peak(work, *given, **options) -> int:
    """The most bytes held at once by `work` on a fresh evaluation, beyond its copy of the input."""
    # A small run first, so that imports do not count.
    work(pb.evaluate(*(x[:5000] for x in given), **{k: x[:5000] for k, x in options.items()}))
    tracemalloc.start()
    work(pb.evaluate(*given, **options))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most - sum(x.nbytes for x in (given[1], options.get("sample_weight")) if x is not None)


def per_row(work, *given, **options) -> list[str]:
    size = peak(work, *given, **options) / binary.ROWS
    return [f"{size:.0f}", reached(size <= MOST_BYTES)]


def copies(work, truth, scores) -> list[str]:
    share = peak(work, truth, scores) / scores.nbytes
    return [f"{share:.2f}", reached(share <= 1)]


def binary_tables() -> None:
    weights = np.random.default_rng(0).random(binary.ROWS)
    options = {
        "": {},
        ", weights": {"sample_weight": weights},
        ", weights and counts": {"sample_weight": weights, "counts": (4 * weights).astype(int)},
    }
    rows = []
    for dtype in ("float32", "float64"):
        given = data.binary(binary.ROWS, dtype)
        for name, more in options.items():
            rows.append([dtype + name, *per_row(binary.figures, *given, **more)])
    print_table(
        "Memory for the areas and the best F1 of 10 million rows",
        ("scores", "bytes a row", f"within {MOST_BYTES}"),
        rows,
    )
    print_table(
        "Memory for other work on those rows",
        ("work", "bytes a row", f"within {MOST_BYTES}", "with weights", f"within {MOST_BYTES}"),
        [
            [name, *per_row(work, *given), *per_row(work, *given, sample_weight=weights)]
            for name, work in (ANY_TASK | BINARY).items()
        ],
    )


def multiclass_tables() -> None:
    rows = []
    for size, classes in ((multiclass.ROWS, multiclass.CLASSES), (2_000_000, 10), (2_000_000, 3)):
        for dtype in ("float32", "float64"):
            truth, scores = data.multiclass(size, classes, dtype)
            rows.append(
                [f"{size:,} × {classes}", dtype, *copies(multiclass.macro_auc, truth, scores)]
            )
    print_table(
        "Memory for a macro AUC",
        ("rows × classes", "scores", "copies of the score matrix", "within 1"),
        rows,
    )
    truth, scores = data.multiclass(multiclass.ROWS, multiclass.CLASSES)
    print_table(
        f"Memory for other work on {multiclass.ROWS:,} × {multiclass.CLASSES} scores",
        ("work", "copies of the score matrix", "within 1"),
        [[name, *copies(work, truth, scores)] for name, work in ANY_TASK.items()],
    )


def main() -> None:
    binary_tables()
    multiclass_tables()


if __name__ == "__main__":
    main()
