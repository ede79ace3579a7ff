"""Intervals and guarantees on data as it was really collected. docs/sampling.md has the figures."""

import argparse
import tempfile
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import _audits, _groups, harness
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


def _pools():
    if not _audits.DATA.is_dir():
        print("The published pools are left out: they are not in ../shared/data.\n")
        return _audits.SIMULATED, (_audits.CLASSES,)
    return (*_audits.SIMULATED, *_audits.PUBLISHED), (_audits.CLASSES, _audits.NEWS)


def _pair(values, form="{:.1f}x"):
    return ", ".join(form.format(value) for value in values[:2])


def audit_intervals(trials):
    def row(pool):
        whole, figures = pool.evaluate(), pool.figures
        planned = _audits.record(pool.audits(trials // 2), whole, figures[:2])
        others = _audits.record(pool.audits(trials // 10), whole, figures[2:])
        plain = _audits.record(pool.random_samples(trials // 2), whole, figures[:2])
        widths = [_pair(100 * one.width, "{:.0f}") for one in (planned, plain)]
        covered = _pair(planned.coverage, "{:.1%}"), span(others.coverage)
        cells = [pool.name, _pair(plain.error / planned.error), *widths, *covered]
        if figures == _audits.BINARY and has_peer:
            # It takes a pass over the pool for each sample, so it sits some large pools out.
            is_run = pool in (_audits.RARE, *_audits.PUBLISHED)
            cells.insert(
                2, _pair(plain.error / _audits.with_ssepy(pool, trials // 5)) if is_run else ""
            )
        return cells

    if not (has_peer := find_spec("ssepy")):
        print("ssepy is left out: `pip install --no-deps ssepy` adds it.\n")
    columns = ["less squared error", "width in points", "at random", "covers", "others cover"]
    peer = ["ssepy"] if has_peer else []
    binary, multiclass = _pools()
    title = "Audits of 500 labels: "
    harness.print_table(
        f"{title}precision, recall", ["pool", columns[0], *peer, *columns[1:]], map(row, binary)
    )
    harness.print_table(
        f"{title}accuracy, macro precision", ["pool", *columns], map(row, multiclass)
    )


def _designs(trials):
    """Each sample's name, its population, and a function that draws it anew."""
    common, flat = _audits.COMMON, _audits.FLAT
    few = trials // 4
    return [
        ("by class, by chance", common, lambda: _audits.by_class(common, few)),
        ("by class, fixed numbers", common, lambda: _audits.by_class(common, few, fixed=True)),
        ("by region", common, lambda: _audits.by_region(common, few)),
        ("by class, by chance", flat, lambda: _audits.by_class(flat, 4 * trials, (0.002, 0.01))),
        ("by region", flat, lambda: _audits.by_region(flat, few)),
    ]


def strata_intervals(trials):
    def row(name, pool, samples):
        whole = pool.evaluate()
        rates = _audits.record(samples(), whole, pool.figures[:2]).coverage
        others = _audits.record(islice(samples(), trials // 10), whole, pool.figures[2:]).coverage
        return [name, pool.name, *map(percent, rates), span(others)]

    grouped = "an audit with groups", _audits.GROUPED, lambda: _audits.grouped_audits(trials // 4)
    rows = (row(*case) for case in (*_designs(trials)[:3], grouped))
    columns = ["sample", "population", "precision", "recall", "others"]
    harness.print_table("Strata: 95% intervals cover", columns, rows)


def strata_guarantee(trials):
    def row(name, pool, samples):
        cells = [name, pool.name]
        for target in ("precision", "recall"):
            if target == "recall" and (pool is _audits.FLAT or pool.figures != _audits.BINARY):
                return [*cells, "", ""]
            level = 0.8 if pool.figures == _audits.BINARY else 0.95
            _, missed, kept = _audits.guarantee(pool, samples(), **{target: level})
            cells += [percent(missed), "" if np.isnan(kept) else f"{kept:.0%}"]
        return cells

    binary, multiclass = _pools()
    audits = [
        ("audit", x, partial(x.audits, trials // (2 if x is _audits.FLAT else 10)))
        for x in (*binary, _audits.FLAT, *multiclass)
    ]
    columns = ["sample", "population", "precision misses", "best recall kept"]
    columns += ["recall misses", "best specificity kept"]
    rows = (row(*case) for case in (*_designs(trials), *audits))
    harness.print_table("Strata: a guarantee of 80% at 90% confidence", columns, rows)


SECTIONS = {
    section.__name__: section
    for section in (
        *(group_intervals, group_verdicts, group_guarantee, group_report),
        *(strata_intervals, strata_guarantee, audit_intervals),
    )
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sampling", description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=1000, help="samples for a table's main figures"
    )
    parser.add_argument("--only", choices=SECTIONS, action="append", help="one table; repeatable")
    options = parser.parse_args()
    for name in options.only or SECTIONS:
        SECTIONS[name](options.trials)


if __name__ == "__main__":
    main()
