"""300 million rows of Parquet to an HTML and PDF report through DuckDB, in bounded memory."""

import json
import os
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.harness import PRCBOOK, agree, duration, kept, print_table, print_versions, reached

ROWS = 300_000_000
MOST_BYTES = 2e9
MOST_AUC_ERROR = 1e-4


def exact_figures(rows: int) -> dict:
    """The answers by plain NumPy over every row. They are kept, as the table is."""
    import pyarrow.parquet as pq

    folder, record = data.parquet_folder(rows), kept(f"parquet-{rows}.json")
    if record.exists():
        return json.loads(record.read_text())

    def scores_of(label):
        for path in sorted(folder.iterdir()):
            table = pq.read_table(path)
            yield np.sort(table["score"].to_numpy()[table["truth"].to_numpy() == label])

    positives = np.sort(np.concatenate(list(scores_of(1))))
    loss = -np.log(positives, dtype=np.float64).sum()
    outranked = alarms = 0
    for negatives in scores_of(0):
        below = sum(int(np.searchsorted(positives, negatives, x).sum()) for x in ("left", "right"))
        outranked += len(positives) * len(negatives) - below / 2
        alarms += int((negatives >= 0.5).sum())
        loss -= np.log1p(-negatives.astype(np.float64)).sum()
    found, others = int((positives >= 0.5).sum()), rows - len(positives)
    figures = {
        "confusion": [[others - alarms, alarms], [len(positives) - found, found]],
        "roc_auc": outranked / (len(positives) * others),
        "log_loss": loss / rows,
    }
    record.write_text(json.dumps(figures))
    return figures


def measured(*command: str) -> tuple[float, int]:
    """A process's time and its peak resident bytes."""
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(
        os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0
    )
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    # In a process of its own, since a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as pool:
        exact = pool.submit(exact_figures, ROWS).result()
    with tempfile.TemporaryDirectory() as folder:
        outputs = [f"--output={Path(folder, f'out.{kind}')}" for kind in ("html", "pdf", "json")]
        seconds, peak = measured(str(PRCBOOK), "report", str(data.parquet_folder(ROWS)), *outputs)
        ours = json.loads(Path(folder, "out.json").read_text())
    bound = float(re.search(r"AUC is off by at most ([\d.]+)", " ".join(ours["notes"]))[1])
    agree("the matrix", ours["confusion"], exact["confusion"], tolerance=0)
    agree("log loss", ours["metrics"]["log_loss"], exact["log_loss"])
    agree("ROC AUC", ours["metrics"]["roc_auc"], exact["roc_auc"], tolerance=bound)
    error = abs(ours["metrics"]["roc_auc"] - exact["roc_auc"])
    rows = [
        ["time to HTML, PDF and JSON", duration(seconds), "", ""],
        ["peak resident memory", f"{peak / 1e9:.2f} GB", "2 GB", reached(peak <= MOST_BYTES)],
        [
            "stated bound on the AUC's error",
            f"{bound:.1e}",
            "1e-04",
            reached(bound < MOST_AUC_ERROR),
        ],
        ["actual error of the AUC", f"{error:.1e}", "the bound", reached(error <= bound)],
    ]
    print_table("300 million rows of Parquet", ("figure", "measured", "at most", "reached"), rows)
    print_versions("duckdb", "narwhals")


if __name__ == "__main__":
    main()
