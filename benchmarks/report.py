"""A file of 10,000 rows and 24 classes to HTML and PDF, as a whole process."""

import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks import data
from benchmarks.harness import (
    COST_COLUMNS,
    PRCBOOK,
    agree,
    cost_row,
    kept,
    print_table,
    print_versions,
    run,
    timed,
    timed_in_turn,
)

ROWS, CLASSES = 10_000, 24
IMPORTS = "import nbconvert, pandas, matplotlib.pyplot"


def with_prcbook(source: Path) -> str:
    return run(PRCBOOK, "report", source, "-o", "out.html", "-o", "out.pdf", cwd=source.parent)


def evidently_python() -> Path:
    """Evidently does not import beside pandas 3, so it gets an environment of its own."""
    home = kept("evidently")
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (home / "ready").exists():
        print(f"Installing Evidently in {home}", file=sys.stderr)
        run(sys.executable, "-m", "venv", home)
        run(python, "-m", "pip", "install", "evidently>=0.7", "pandas<3")
        (home / "ready").touch()
    return python


def main() -> None:
    command = evidently_python(), Path(__file__).with_name("_evidently_report.py")
    with tempfile.TemporaryDirectory() as folder:
        source = data.predictions_file(ROWS, CLASSES, Path(folder))
        ours, imports = timed_in_turn(
            lambda: with_prcbook(source),
            lambda: run(sys.executable, "-c", IMPORTS),
            rounds=4,
        )
        peer = timed(lambda: run(*command, source, Path(folder, "peer.html")), 3, patience=15)
        figures = json.loads(run(PRCBOOK, "metrics", source, "--json"))["metrics"]
    theirs = json.loads(peer.result)
    agree("accuracy", figures["accuracy"], theirs["Accuracy"])
    agree("the macro AUC", figures["roc_auc_macro"], theirs["RocAuc"])
    work = "CSV to HTML and PDF"
    rows = [
        cost_row(work, ours, "importing nbconvert, pandas and pyplot", imports, 2.5, 1.5),
        cost_row(work, ours, f"Evidently {theirs['version']}, HTML alone", peer, 1),
    ]
    print_table("A report on 10,000 × 24 scores", COST_COLUMNS, rows)
    print_versions("nbconvert", "pandas", "matplotlib", "typst")


if __name__ == "__main__":
    main()
