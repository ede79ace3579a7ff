"""How long `import prcbook` and `prcbook --help` take, as whole processes."""

import sys

from benchmarks.harness import (
    COST_COLUMNS,
    PRCBOOK,
    cost_row,
    print_table,
    print_versions,
    run,
    timed_in_turn,
)


def main() -> None:
    pandas, imported, loaded, helped = timed_in_turn(
        lambda: run(sys.executable, "-c", "import pandas"),
        lambda: run(sys.executable, "-c", "import prcbook"),
        lambda: run(sys.executable, "-c", "from prcbook import evaluate"),
        lambda: run(PRCBOOK, "--help"),
        rounds=7,
    )
    rows = [
        cost_row("`import prcbook`", imported, "`import pandas`", pandas, 1.3),
        # The package loads its names on first use, so that cost is shown too.
        cost_row("`from prcbook import evaluate`", loaded, "`import pandas`", pandas, 1.3),
        cost_row("`prcbook --help`", helped, "`import pandas`", pandas, 0.5),
    ]
    print_table("Starting up", COST_COLUMNS, rows)
    print_versions("pandas")


if __name__ == "__main__":
    main()
