"""Costs by item, alert budgets, targets by class and pools, as flags and in a configuration."""

from pathlib import Path

import pandas as pd
import pytest

import prcbook as pb
from tests.cli.test_command import figures, run

pytestmark = pytest.mark.filterwarnings("ignore::prcbook.TargetWarning")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pb.datasets.toy_multiclass().to_csv("three.csv", index=False)
    pb.datasets.payments(2000).to_csv("today.csv", index=False)


def test_a_cost_may_be_a_column():
    stored = figures("today.csv --cost-fp 5 --cost-fn amount --max-flagged 2% --by channel")
    costs = pb.Costs(fp=5, fn="amount")
    point = pb.read(pb.datasets.payments(2000)).choose_threshold(costs=costs, max_flagged=0.02)
    assert stored["money"] == pytest.approx(point.money)
    assert sum(one["cost"] for one in stored["slices"][0]["slices"]) == pytest.approx(point.cost)


@pytest.mark.parametrize("options", ["--precision '1=95%, *=0.5'", "--config run.toml"])
def test_a_precision_for_each_class(options):
    Path("run.toml").write_text('precision = { 1 = "95%", "*" = 0.5 }')
    policy = pb.load_policy(figures(f"three.csv {options} --per-class")["policy"])
    assert policy == pb.MinScore({1: 0.7, 2: 0.55, 3: 0.4})


@pytest.mark.parametrize("text", ["class,pool\n1,a\n2,a\n3,b\n", "\ufeffKlasse;Pool\n3;b\n*;a\n"])
def test_pools_come_from_a_file(text):
    Path("pools.csv").write_text(text, encoding="utf-8")
    stored = figures("three.csv --precision 0.95 --per-class --pool pools.csv")
    assert pb.load_policy(stored["policy"]) == pb.MinScore({1: 0.7, 2: 0.7, 3: 0.4})


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("three.csv --max-flagged 2", "--max-flagged is a target for a threshold or band policy"),
        ("three.csv --precision 1=0.9 --per-class", "--precision has nothing for 2"),
        ("three.csv --precision 1=0.9,0.8 --per-class", "must name each class once"),
        ("three.csv --precision 0.9 --per-class --pool twice.csv", "in more than one pool"),
        ("gap.csv --cost-fn amount", "'amount' is missing or not a number at line 3"),
    ],
)
def test_errors_speak_of_flags_and_lines(options, said):
    Path("twice.csv").write_text("class,pool\n1,a\n1,b\n")
    gap = pd.DataFrame({"truth": [1, 0], "score": [0.9, 0.2], "amount": [5, None]})
    gap.to_csv("gap.csv", index=False)
    result = run(f"metrics {options}")
    assert (result.exit_code, said in " ".join(result.stderr.split())) == (2, True)
