"""How cost grows with classes, slices and columns. Times are CPU time."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np

import prcbook as pb
from benchmarks import data
from benchmarks._capped import Cost, capped, cpu_timed
from benchmarks.harness import agree, duration, print_table, print_versions, reached

ROWS, CLASSES = 100_000, 10_000


def report(source: Path, suffix: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pb.report(pb.read(source), Path(folder, f"report.{suffix}"))


def as_dict(classes: int) -> float:
    ev = pb.read(data.catalogue(ROWS, classes))
    tracemalloc.start()
    ev.to_dict()
    return tracemalloc.get_traced_memory()[1] / 1e6


def sliced() -> str:
    return pb.read(data.catalogue(ROWS, 1000, shops=1000)).by("shop")._repr_html_()


def reading(paths: list[Path], through_duckdb: bool) -> list[float]:
    """The time from each file to its figures. The first is read twice, as imports are no part."""
    import duckdb

    def figures(path: Path) -> dict:
        return pb.read(duckdb.read_parquet(str(path)) if through_duckdb else path).to_dict()

    found = figures(paths[0])["metrics"]
    agree("the figures", [*found.values()], [*pb.read(paths[0]).to_dict()["metrics"].values()])
    turns = 2 if through_duckdb else 1  # Its times vary the most.
    runs = [[cpu_timed(lambda path=path: figures(path))[0] for path in paths] for _ in range(turns)]
    return np.min(runs, axis=0).tolist()


def with_prcbook(truth, pred):
    table = pb.evaluate(truth, y_pred=pred)
    figures = table.per_class(confidence_level=None).to_frame()[["precision", "recall", "f1"]]
    return len(table.confusion().cells()), figures.to_numpy().T


def with_scikit_learn(truth, pred):
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    figures = precision_recall_fscore_support(truth, pred, zero_division=np.nan)[:3]
    return np.count_nonzero(confusion_matrix(truth, pred)), figures


def with_pycm(truth, pred):
    from pycm import ConfusionMatrix

    found = ConfusionMatrix(truth.tolist(), pred.tolist())
    figures = [[by[name] for name in found.classes] for by in (found.PPV, found.TPR, found.F1)]
    filled = sum(count > 0 for row in found.table.values() for count in row.values())
    return filled, [[np.nan if x == "None" else x for x in row] for row in figures]


def per_class(route):
    frame = data.catalogue(ROWS, CLASSES)
    truth, pred = (frame[side].to_numpy(str) for side in ("truth", "pred"))
    route(truth[:3].repeat(5), truth[:3].repeat(5))  # Imports are not part of the work.
    return cpu_timed(lambda: route(truth, pred))


def done(cost: Cost) -> Cost:
    if cost.failure:
        raise SystemExit(f"prcbook failed: {cost.failure}")
    return cost


def growth_row(work: str, small: float, large: float, most: float) -> list[str]:
    ratio = large / small
    measured = f"{duration(small)}, then {duration(large)}: {ratio:.1f}×"
    return [work, measured, f"{most:g}×", reached(ratio <= most)]


def memory_row(work: str, megabytes: float, most: float) -> list[str]:
    return [work, f"{megabytes:,.0f} MB", f"{most:,.0f} MB", reached(megabytes <= most)]


def class_rows():
    files = [
        data.written(
            f"classes-{k}.csv", lambda x, k=k: data.catalogue(ROWS, k).to_csv(x, index=False)
        )
        for k in (100, CLASSES)
    ]
    for suffix in ("html", "json"):
        few, many = (done(capped(report, path, suffix)) for path in files)
        work = f"a process from CSV to {suffix.upper()}"
        yield growth_row(f"{work}: 100, then 10,000 classes", few.seconds, many.seconds, 4)
        yield memory_row(f"{work}: 10,000 classes", 1000 * many.gigabytes, 1000)
    yield memory_row("`to_dict()` of 5,000 classes", done(capped(as_dict, 5000)).result, 100)
    yield memory_row("1,000 classes in 1,000 slices", 1000 * done(capped(sliced)).gigabytes, 1000)


def column_rows():
    def row(work, make, rows, widths, suffix, through_duckdb=False):
        def file(width):
            def write(path):
                getattr(make(rows, width), f"to_{suffix}")(path, index=False)

            return data.written(f"{make.__name__}-{rows}-{width}.{suffix}", write)

        seconds = done(capped(reading, [*map(file, widths)], through_duckdb)).result
        return growth_row(work, *seconds, 15)

    work = "3,000 rows through DuckDB: 30, then 300 classes"
    yield row(work, data.class_scores, 3000, (30, 300), "parquet", through_duckdb=True)
    work = "1,000 rows of Parquet: 200, then 2,000 text columns"
    yield row(work, data.with_notes, 1000, (200, 2000), "parquet")
    work = "100 rows of CSV: 2,000, then 20,000 columns"
    yield row(work, data.with_notes, 100, (2000, 20_000), "csv")


def peer_rows():
    ours = done(capped(per_class, with_prcbook))
    own_seconds, (filled, figures) = ours.result
    yield ["prcbook", duration(own_seconds), f"{ours.gigabytes:.2f} GB", ""]
    for name, route in {"scikit-learn": with_scikit_learn, "PyCM": with_pycm}.items():
        theirs = capped(per_class, route)
        if theirs.failure:
            yield [name, f"{theirs.failure}, after {duration(theirs.seconds)}", "", ""]
            continue
        seconds, found = theirs.result
        agree("the occupied cells", filled, found[0])
        agree("the per-class figures", np.nan_to_num(figures), np.nan_to_num(found[1]))
        yield [
            name,
            duration(seconds),
            f"{theirs.gigabytes:.2f} GB",
            f"{seconds / own_seconds:.1f}×",
        ]


def main() -> None:
    columns = ("work", "measured", "at most", "reached")
    print_table("100,000 rows of many classes", columns, class_rows())
    print_table("Ten times the columns", columns, column_rows())
    title = "100,000 text labels, 10,000 classes: matrix and per-class figures"
    print_table(title, ("tool", "time", "the process's peak", "our speed-up"), peer_rows())
    print_versions("scikit-learn", "pycm", "duckdb")


if __name__ == "__main__":
    main()
