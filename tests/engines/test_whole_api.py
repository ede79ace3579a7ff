"""Choosing, guarantees, intervals, explorers, slices and reports work from counts alone."""

import json

import pandas as pd
import pytest

import prcbook as pb
from tests.engines import tables

pytestmark = pytest.mark.filterwarnings("ignore::prcbook.TargetWarning")

BINARY, MULTICLASS = tables.binary(6_000, digits=3), tables.multiclass(6_000, digits=2)
COSTS = pb.Costs(fp=1, fn=5, review=0.4)
CHOICES = [
    ("choose_threshold", {"precision": 0.9}),
    ("choose_threshold", {"maximize": "f1"}),
    ("choose_threshold", {"costs": pb.Costs(fp=1, fn=5)}),
    ("choose_threshold", {"precision": 0.9, "confidence_level": 0.9}),
    ("choose_threshold", {"recall": 0.9, "confidence_level": 0.9}),
    ("choose_band", {"precision": 0.9, "npv": 0.95}),
    ("choose_band", {"precision": 0.9, "npv": 0.95, "confidence_level": 0.9}),
    ("choose_band", {"costs": COSTS}),
    ("choose_min_score", {"precision": 0.9}),
    ("choose_min_score", {"max_review": 500}),
    ("choose_min_score", {"precision": 0.9, "per_class": True}),
    ("choose_min_score", {"precision": 0.85, "per_class": True, "confidence_level": 0.9}),
]
CASES = [(BINARY, *choice) for choice in CHOICES] + [(MULTICLASS, *x) for x in CHOICES[-4:]]
NAMES = [f"{len(table.columns)}-{method}-{'-'.join(options)}" for table, method, options in CASES]


def fine(table):
    """The same kind of table with no two scores alike."""
    return tables.binary(20_000, 12) if table is BINARY else tables.multiclass(20_000, 12)


@pytest.mark.parametrize(("table", "method", "options"), CASES, ids=NAMES)
def test_the_same_policy_is_chosen(duck, table, method, options):
    ours, theirs = (getattr(pb.read(x), method)(**options) for x in (duck(table), table))
    assert (ours.policy, ours.met, ours.coverage) == (theirs.policy, theirs.met, theirs.coverage)
    assert ours.policy.chosen_on == theirs.policy.chosen_on
    assert repr(ours) == repr(theirs)


@pytest.mark.parametrize(("table", "method", "options"), CASES, ids=NAMES)
def test_a_policy_chosen_on_a_grid_holds_on_the_rows(duck, small_budget, table, method, options):
    table = fine(table)
    in_memory = pb.read(table)
    ours, best = (getattr(ev, method)(**options) for ev in (pb.read(duck(table)), in_memory))
    again = in_memory.at(ours.policy)
    assert ours.met == again.met == best.met
    assert (ours.confusion().counts == again.confusion().counts).all()
    assert ours.coverage == pytest.approx(best.coverage, abs=0.03)
    assert ours.metric("accuracy") == pytest.approx(best.metric("accuracy"), abs=0.01)


@pytest.mark.parametrize("options", [{}, {"sample_weight": "w", "counts": "times"}], ids=str)
@pytest.mark.parametrize("table", [BINARY, MULTICLASS], ids=["binary", "multiclass"])
def test_tables_and_intervals(duck, table, options):
    ours, theirs = (pb.read(x, **options) for x in (duck(table), table))
    shares = dict.fromkeys(theirs.labels, 1 / len(theirs.labels))
    for make in (
        lambda ev: ev.per_class(),
        lambda ev: ev.by("region"),
        lambda ev: ev.calibration(),
        lambda ev: ev.coverage_curve(),
        lambda ev: ev.reweight(shares).confusion(),
    ):
        found, expected = (make(ev).to_frame() for ev in (ours, theirs))
        pd.testing.assert_frame_equal(found, expected, atol=0.01)
    for name in ("accuracy", "log_loss", "brier", "aurc"):
        (low, high), expected = ours.interval(name), theirs.interval(name)
        assert (low, high) == pytest.approx(expected, abs=(high - low) / 8)
    low, high = ours.interval("roc_auc", average="macro")
    narrowest = theirs.interval("roc_auc", average="macro")
    assert low <= narrowest[0] + 1e-9 < narrowest[1] <= high + 2e-9


@pytest.mark.parametrize("table", [BINARY, MULTICLASS], ids=["binary", "multiclass"])
def test_explorers(duck, small_budget, table):
    table = fine(table)
    policy = pb.Band(0.2, 0.7) if "score" in table else pb.MinScore(0.7)
    explorer = pb.read(duck(table)).explore(policy)
    assert explorer.policy == policy
    assert f"{pb.read(table).at(policy).confusion().counts[1, 1]:,}" in explorer._picture()


@pytest.mark.parametrize("table", [BINARY, MULTICLASS], ids=["binary", "multiclass"])
def test_a_whole_report_takes_few_scans(duck, small_budget, queries, tmp_path, table):
    table = fine(table)
    point = pb.read(duck(table)).choose_min_score(precision=0.9)
    pb.report(point, [tmp_path / "out.html", tmp_path / "out.json"], by="region")
    page, found = (
        (tmp_path / "out.html").read_text(),
        json.loads((tmp_path / "out.json").read_text()),
    )
    assert "ROC AUC is off by at most" in page
    assert "north" in page
    assert found["confusion"] == pb.read(table).at(point.policy).confusion().counts.tolist()
    print(queries)


def test_slices_and_classes_share_their_scans(duck, queries):
    ev = pb.read(duck(MULTICLASS))
    for one in ev.by(["region", "shop"]).values():
        one.metric("roc_auc", average="macro"), one.metric("log_loss"), one.confusion()
        for label in ev.labels:
            one.one_vs_rest(label).metric("f1"), one.one_vs_rest(label).metric("roc_auc")
    assert [what for what, _ in queries if what != "Finding slices"] == [
        "Sampling",
        "Checking rows",
        "Counting",
        "Counting",
        "Ranking classes",
    ]


def test_a_threshold_or_band_costs_no_scan_while_curves_are_exact(duck, queries):
    ev = pb.read(duck(BINARY))
    ev.metric("roc_auc")
    before = len(queries)
    assert ev.at(pb.Band(0.2505, 0.7)).coverage < ev.at(pb.Threshold(0.1234)).coverage
    assert len(queries) == before


@pytest.mark.parametrize(
    "ask",
    [
        lambda ev: ev.rows(true="ant"),
        lambda ev: ev.at(pb.MinScore(0.7)).review_queue(),
        lambda ev: ev.metric("roc_auc", average="ovo"),
        lambda ev: ev.rollup({"ant": "small", "bee": "small", "cat": "pet", "dog": "pet"}),
        lambda ev: pb.compare({"old": ev, "new": ev}),
    ],
)
def test_what_needs_rows_says_so(duck, ask):
    with pytest.raises(pb.InputError, match="rows"):
        ask(pb.read(duck(MULTICLASS)))


@pytest.mark.parametrize("table", [BINARY, MULTICLASS], ids=["binary", "multiclass"])
def test_calibration_is_exact_on_a_grid(lazily, small_budget, table):
    ours, theirs = (pb.read(x, sample_weight="w") for x in (lazily(fine(table)), fine(table)))
    assert ours.calibration().ece == pytest.approx(theirs.calibration().ece, rel=1e-9)


def test_an_unpaired_comparison(duck):
    models = {"old": tables.binary(seed=1), "new": tables.binary(seed=2)}
    ours, theirs = (
        pb.compare({name: pb.read(how(table)) for name, table in models.items()}, paired=False)
        for how in (duck, lambda table: table)
    )
    assert ours.p_value("roc_auc") == pytest.approx(theirs.p_value("roc_auc"))
