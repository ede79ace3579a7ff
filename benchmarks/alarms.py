"""False alarms and delays of `watch` in simulated years, and the time of a report on 104 weeks."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import prcbook as pb
from benchmarks.harness import (
    COST_COLUMNS,
    PRCBOOK,
    agree,
    cost_row,
    print_table,
    reached,
    run,
    timed_in_turn,
)
from prcbook._utils.types import Array
from prcbook.uncertainty.trends.alarms import log_statistic

WEEKS, FLAGGED, FLOOR, FALL_IN = 52, 200, 0.9, 11
YEARS, GROUPED_YEARS = 20_000, 100
FALLS = (0.88, 0.87, 0.85, 0.8)


def errors_in(years: int, after: float, random: np.random.Generator) -> Array:
    rates = np.where(np.arange(1, WEEKS + 1) < FALL_IN, FLOOR, after)
    return random.binomial(FLAGGED, 1 - rates, (years, WEEKS))


def watch_alarms(errors: Array) -> Array:
    """The rule of `watch` on all years at once. `check_against_watch` ties the two together."""
    path = log_statistic(errors.astype(float), np.full(errors.shape, FLAGGED), 1 - FLOOR)
    return path >= np.log(WEEKS / 0.05)


def check_against_watch(errors: Array) -> None:
    for year, alarms in zip(errors, watch_alarms(errors), strict=True):
        cells = [
            (week, truth, 1, count)
            for week, wrong in enumerate(year)
            for truth, count in ((0, wrong), (1, FLAGGED - wrong))
        ]
        table = pd.DataFrame(cells, columns=["week", "truth", "pred", "times"])
        found = pb.read(table, counts="times").over("week").watch(f"precision>={FLOOR}").alarm
        agree("the alarm", -1 if found is None else found, alarms.argmax() if alarms.any() else -1)


def delay(alarms: Array) -> float:
    """Mean weeks from the fall to the alarm, counting both, in years without an earlier one."""
    later = alarms[~alarms[:, : FALL_IN - 1].any(axis=1), FALL_IN - 1 :]
    return float(np.where(later.any(axis=1), later.argmax(axis=1), later.shape[1]).mean() + 1)


def independent() -> None:
    random = np.random.default_rng(0)
    steady, falls = errors_in(YEARS, FLOOR, random), [errors_in(YEARS, x, random) for x in FALLS]
    check_against_watch(np.concatenate([steady[:3], falls[0][:3], falls[2][:3]]))
    rules = {
        "`--require` each week": lambda errors: errors > round(FLAGGED * (1 - FLOOR)),
        "`watch`": watch_alarms,
    }
    rows = []
    for name, rule in rules.items():
        false, delays = rule(steady).any(axis=1).mean(), [delay(rule(x)) for x in falls]
        verdict = reached(false <= 0.05 and delays[2] <= 4) if rule is watch_alarms else ""
        rows.append([name, f"{false:.1%}", *(f"{weeks:.1f}" for weeks in delays), verdict])
    columns = ["Rule", "Years with a false alarm", *(f"Weeks to find {x:.0%}" for x in FALLS), ""]
    print_table(f"52 weeks of 200 flagged items at a floor of 90%, {YEARS:,} years", columns, rows)


def grouped_year(weeks_each: int, random: np.random.Generator) -> pd.DataFrame:
    """Each customer has eight flagged items, all right or all wrong, over some weeks."""
    customers = WEEKS * FLAGGED // 8
    owner = np.repeat(np.arange(customers), 8)
    week = owner * WEEKS // customers + random.integers(0, weeks_each, len(owner))
    truth = (random.random(customers) < FLOOR)[owner].astype(int)
    table = pd.DataFrame({"week": week, "owner": owner, "truth": truth, "pred": 1})
    return table[table["week"] < WEEKS]


def grouped() -> None:
    random, rows = np.random.default_rng(1), []
    for weeks_each in (1, 4):
        years = [grouped_year(weeks_each, random) for _ in range(GROUPED_YEARS)]
        shares = []
        for groups in (False, "owner"):
            trends = (pb.read(year, groups=groups).over("week") for year in years)
            shares.append(np.mean([bool(x.watch(f"precision>={FLOOR}").failed) for x in trends]))
        rows.append([weeks_each, *(f"{x:.0%}" for x in shares), reached(shares[1] <= 0.05)])
    columns = ["Weeks that a customer spans", "False alarms without `groups`", "With", ""]
    print_table(
        f"The same with eight like items for a customer, {GROUPED_YEARS} years", columns, rows
    )


def speed() -> None:
    rows, random = 104 * 10_000, np.random.default_rng(2)
    truth = random.random(rows) < 0.2
    score = 1 / (1 + np.exp(-3 * (random.standard_normal(rows) + 3 * truth - 2)))
    date = np.datetime64("2024-01-01T00:00:00") + np.arange(rows) * (104 * 7 * 86_400) // rows
    table = pd.DataFrame({"date": date, "truth": truth.astype(int), "score": score.round(6)})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "all.csv", index=False)
        report = (PRCBOOK, "report", "all.csv", "-o", "out.html", "-o", "out.pdf")
        watching = ("--over", "date", "--every", "week", "--watch", "precision>=0.8")
        ours, plain = timed_in_turn(
            lambda: run(*report, *watching, cwd=folder), lambda: run(*report, cwd=folder), rounds=3
        )
    row = cost_row("With `--over` and `--watch`", ours, "A plain report", plain, 2)
    print_table("A report on 104 weeks of 10,000 timestamped rows", COST_COLUMNS, [row])


if __name__ == "__main__":
    independent()
    grouped()
    speed()
