"""Stratified samples: their intervals and guarantees. benchmarks/sampling.py has the long runs."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import beta

import prcbook as pb
from benchmarks import _audits
from prcbook.choosing.targets import TargetTest
from prcbook.core.policy.decisions import decisions_of
from prcbook.uncertainty.guarantee.approximate import RankedRows
from prcbook.uncertainty.guarantee.weighted import item_weights

RARE = _audits.Population("rare", partial(_audits.simulated, size=50_000))
HIDDEN = _audits.Population("hidden", partial(_audits.simulated, hidden=0.15, size=50_000))
SURE = {"confidence_level": 0.9}


@pytest.fixture(scope="module")
def kept():
    """Every positive, and one negative in ten."""
    truth, scores = _audits.simulated(0.05, 1.4, size=12_000)
    frame = pd.DataFrame({"truth": truth, "score": scores, "w": np.where(truth, 1.0, 10.0)})
    return frame[(truth == 1) | (frame.index % 10 == 0)].reset_index(drop=True)


def plain(frame, **options):
    return pb.read(frame.drop(columns="w"), **options)


def test_an_audit_beats_a_random_sample_and_covers():
    whole, figures = RARE.evaluate(), ("precision", "recall")
    planned = _audits.record(RARE.audits(80), whole, figures)
    random = _audits.record(RARE.random_samples(80), whole, figures)
    assert (random.error / planned.error > [15, 3.5]).all()
    assert (planned.coverage >= 0.92).all()
    assert (planned.width < [0.12, 0.35]).all()


def test_recall_allows_for_positives_that_the_sample_missed():
    assert _audits.record(HIDDEN.audits(80), HIDDEN.evaluate(), ["recall"]).coverage >= 0.92


def test_one_stratum_on_each_side_gives_jeffreys_interval_of_precision():
    truth = np.repeat([1, 0, 1, 0], [80, 20, 5, 95])
    flagged = np.repeat([1, 0], 100)
    ev = pb.evaluate(truth, y_pred=flagged, strata=flagged, sample_weight=90 - 80 * flagged)
    assert ev.metric("recall") == pytest.approx(800 / (800 + 450))
    assert ev.interval("precision") == pytest.approx(beta.interval(0.95, 80.5, 20.5), abs=0.006)


def test_groups_widen_a_stratified_interval():
    truth, flagged = np.repeat([1, 0, 1, 0], [160, 40, 20, 180]), np.repeat([1, 0], 200)
    sample = partial(
        pb.evaluate, truth, y_pred=flagged, strata=flagged, sample_weight=9 - 7 * flagged
    )
    copies = sample(groups=np.arange(400) // 4).interval("precision")
    assert np.ptp(copies) == pytest.approx(2 * np.ptp(sample().interval("precision")), rel=0.1)


@pytest.mark.parametrize("strata", [None, "truth"])
def test_sampling_by_class_moves_the_target_to_the_samples_odds(kept, strata):
    ev = pb.read(kept, sample_weight="w", strata=strata)
    point = ev.choose_threshold(precision=0.6, **SURE)
    # Odds of 3 to 2 in the population are 30 to 2 in the sample.
    assert point.policy == plain(kept).choose_threshold(precision=30 / 32, **SURE).policy
    assert not point.policy.target.approximate
    for target in ({"recall": 0.8}, {"fpr": 0.05}):
        both = (x.choose_threshold(**target, maximize="youden", **SURE) for x in (ev, plain(kept)))
        assert len({one.policy for one in both}) == 1
    band = ev.choose_band(npv=0.998, **SURE).policy
    assert band.lower == plain(kept).choose_band(npv=49.9 / 50.9, **SURE).policy.lower


def test_the_exact_route_needs_only_counts(kept):
    sources = kept, pl.from_pandas(kept).lazy()
    points = [
        pb.read(x, sample_weight="w").choose_threshold(precision=0.6, **SURE) for x in sources
    ]
    assert points[0].policy == points[1].policy != pb.Abstain()


def test_groups_that_were_sampled_by_class(kept):
    rows = kept.assign(customer_id=kept.index // 2)
    point = pb.read(rows, sample_weight="w").choose_threshold(precision=0.6, **SURE)
    assert point.policy == plain(rows).choose_threshold(precision=30 / 32, **SURE).policy
    assert point.policy.target.approximate


def test_equal_weights_change_no_guarantee():
    truth, scores = (x[:1500] for x in _audits.many_classes())
    equal, none = (pb.evaluate(truth, scores, sample_weight=w) for w in (np.full(1500, 0.3), None))
    both = [ev.choose_min_score(precision=0.95, **SURE).policy for ev in (equal, none)]
    assert (both[0], both[0].target) == (both[1], both[1].target)


def test_a_guarantee_on_an_audit_is_approximate_and_holds():
    given, missed, kept = _audits.guarantee(RARE, RARE.audits(20), precision=0.75)
    assert (given, missed <= 0.1, kept > 0.7) == (1, True, True)
    point = next(RARE.audits(1)).choose_threshold(precision=0.75, **SURE)
    assert "approximate, since the rows were sampled at different rates" in point.explanation


def test_no_recall_is_promised_from_a_heavy_stratum_that_showed_no_positive():
    truth, scores = np.repeat([1, 0], 300), np.linspace(1, 0, 600)
    design = {"strata": truth, "sample_weight": np.where(truth, 1, 1000)}
    with pytest.warns(pb.TargetWarning, match="too little evidence"):
        point = pb.evaluate(truth, scores, **design).choose_threshold(recall=0.9, **SURE)
    assert point.policy == pb.Abstain()


def test_the_scale_of_weights_changes_no_guarantee(kept):
    rows = kept.assign(tier=kept.index % 2, w=1.0 + 2 * (kept.index % 2))
    for target in ({"precision": 0.9}, {"recall": 0.8}):
        read = (
            pb.read(rows.assign(w=rows.w * k), sample_weight="w", strata="tier") for k in (1, 1e-4)
        )
        assert len({ev.choose_threshold(**target, **SURE).policy for ev in read}) == 1


def test_items_of_one_weight_are_their_own_effective_items():
    wrong = np.array([0.0, 3, 400]) * [[7], [49]]
    assert item_weights(900 * np.array([[7.0], [49]]), wrong, 7.0) == pytest.approx(7)


def test_what_has_no_guarantee_says_why(kept):
    rows = kept.assign(tier=kept.index % 2, w=1.0 + kept.index % 2)
    with pytest.raises(pb.InputError, match="name the parts with `strata=`"):
        pb.read(rows, sample_weight="w").choose_threshold(precision=0.6, **SURE)
    both = pb.read(rows.assign(user_id=kept.index // 3), sample_weight="w", strata="tier")
    with pytest.raises(pb.InputError, match="in groups and were also sampled at different rates"):
        both.choose_threshold(precision=0.6, **SURE)


def test_doubtful_strata_get_a_message(kept):
    rows = kept.assign(tier="usual")
    assert "counts as sampled at the same rate" in " ".join(plain(rows, strata="tier").notes)
    rows.loc[rows.w.idxmax(), "tier"] = "lone"
    with pytest.raises(pb.InputError, match="'lone' in column 'tier' has one row"):
        pb.read(rows, sample_weight="w", strata="tier")
    rows.loc[5, "tier"] = None
    with pytest.raises(pb.InputError, match="'tier' is missing an id at row 5"):
        pb.read(rows, sample_weight="w", strata="tier")


def test_a_curves_band_allows_for_positives_that_the_sample_missed():
    wanted = HIDDEN.evaluate().roc_curve().at(fpr=0.005).recall
    ends = [ev.roc_curve().at(fpr=0.005).interval("recall") for ev in HIDDEN.audits(40)]
    assert np.mean([low <= wanted <= high for low, high in ends]) >= 0.9


def test_heavier_strata_give_a_search_no_fresh_chance():
    passed = 0
    for ev in _audits.FLAT.audits(250):
        rows = decisions_of(ev).predictions
        test = TargetTest(0.1, is_approximate=True).on(RankedRows.of_class(rows, 1))
        passed += test.precise(rows.class_tally(1).tp, rows.class_tally(1).fp, 0.8, True).any()
    assert passed <= 25
