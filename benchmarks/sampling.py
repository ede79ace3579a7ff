"""Intervals and guarantees on data as it was really collected. docs/sampling.md has the figures."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import _groups, harness
from benchmarks._groups import DESIGNS, FIGURES, UNEQUAL


def percent(share):
    return f"{share:.1%}"


def span(shares):
    return f"{percent(min(shares))} to {percent(max(shares))}"


def group_intervals(trials):
    def row(design, count):
        covered = [_groups.coverage(task, design, count, trials) for task in FIGURES]
        ignored = _groups.coverage("binary", design, count, trials // 4, grouped=False)
        return [design.name, count, *map(span, covered), span(ignored)]

    cases = [*((design, 50) for design in DESIGNS), (UNEQUAL, 300), (UNEQUAL, 15)]
    columns = ["rows of a group", "groups", *FIGURES, "binary, groups ignored"]
    harness.print_table("Groups: 95% intervals cover", columns, (row(*case) for case in cases))


def group_verdicts(trials):
    rows = (
        [
            design.name,
            *map(percent, _groups.false_verdicts(design, 100, trials // 2)),
            span(_groups.false_verdicts(design, 100, trials // 4, grouped=False)),
        ]
        for design in DESIGNS
    )
    columns = ["rows of a group", "F1", "accuracy", "ROC AUC", "worst slice", "groups ignored"]
    harness.print_table("Groups: false verdicts at 5%, with 100 groups", columns, rows)


def group_guarantee(trials):
    def row(design, count):
        precision, recall, kept = _groups.guarantee(design, count, trials)
        flat = _groups.flat_misses(design, count, trials)
        ignored = _groups.guarantee(design, count, trials // 4, grouped=False)[0]
        return [design.name, f"{count:,}", *map(percent, (precision, flat, recall, kept, ignored))]

    columns = ["rows of a group", "groups", "precision misses", "on a flat population"]
    columns += ["recall misses", "best recall kept", "precision misses, groups ignored"]
    rows = (row(design, count) for design in DESIGNS for count in (100, 1000))
    harness.print_table("Groups: a guarantee of 80% at 90% confidence", columns, rows)


def group_report(trials):
    def row(task, folder):
        truth, scores, groups = _groups.EQUAL.draw(task, 100_000, np.random.default_rng(0))
        columns = (
            pd.DataFrame(scores).add_prefix("score_") if scores.ndim > 1 else {"score": scores}
        )
        frame = pd.DataFrame(columns).assign(truth=truth, customer_id=groups, region=groups % 5)
        frame.sample(frac=1, random_state=0).to_parquet(folder / "rows.parquet", index=False)
        command = harness.PRCBOOK, "report", "rows.parquet", "--by", "region", "-o", "out.html"
        command += ("--precision", "0.9", "--confidence-level", "0.9")
        grouped, plain = harness.timed_in_turn(
            lambda: harness.run(*command, cwd=folder),
            lambda: harness.run(*command, "--no-groups", cwd=folder),
            rounds=2,
        )
        return harness.cost_row(f"{task} report", grouped, "`--no-groups`", plain, 3)

    with tempfile.TemporaryDirectory() as folder:
        rows = [row(task, Path(folder)) for task in ("binary", "multiclass")]
    harness.print_table("Groups: a million rows in 100,000 groups", harness.COST_COLUMNS, rows)


SECTIONS = {
    section.__name__: section
    for section in (group_intervals, group_verdicts, group_guarantee, group_report)
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sampling", description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="samples for each figure")
    parser.add_argument("--only", choices=SECTIONS, action="append", help="one table; repeatable")
    options = parser.parse_args()
    for name in options.only or SECTIONS:
        SECTIONS[name](options.trials)


if __name__ == "__main__":
    main()
