"""Peak memory beyond the input, as tracemalloc counts NumPy's and Python's allocations."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

import prcbook as pb
from benchmarks import binary, data, multiclass
from benchmarks.harness import print_table

ROWS = 2_000_000
# For the areas, the choosers and a report. Other work need only grow in proportion.
MOST_BYTES = 64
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


def binary_table() -> None:
    given, weights = data.binary(ROWS), np.random.default_rng(0).random(ROWS)
    rows = []
    for name, work in ({"the areas and the best F1": binary.figures} | ANY_TASK | BINARY).items():
        peaks = peak(work, *given), peak(work, *given, sample_weight=weights)
        rows.append([name, *(f"{most / ROWS:.0f}" for most in peaks)])
    print_table(
        f"Memory for {ROWS:,} binary rows; the areas, choosers and report may take {MOST_BYTES}",
        ("work", "bytes a row", "with weights"),
        rows,
    )


def multiclass_table() -> None:
    truth, scores = data.multiclass(multiclass.ROWS, multiclass.CLASSES)
    print_table(
        f"Memory for {multiclass.ROWS:,} × {multiclass.CLASSES} scores",
        ("work", "copies of the score matrix"),
        [
            [name, f"{peak(work, truth, scores) / scores.nbytes:.2f}"]
            for name, work in ({"a macro AUC": multiclass.macro_auc} | ANY_TASK).items()
        ],
    )


def main() -> None:
    binary_table()
    multiclass_table()


if __name__ == "__main__":
    main()
