import math

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import prcbook as pb
from prcbook.core.data.resampling import Resamples, ResamplingPlan
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import AVERAGES, resolve
from prcbook.core.metrics.registry import METRICS
from prcbook.uncertainty import influence, intervals, scarcity
from tests import review_samples
from tests.review_samples import row_bootstrap, width

Z = 1.959963984540054


def every_query(judged):
    for metric in METRICS.values():
        for details in [{}, {"label": judged.labels[1]}, *({"average": a} for a in AVERAGES)]:
            try:
                parameters = dict.fromkeys(metric.parameters, 2)
                yield resolve(judged._predictions, metric.name, **details, **parameters)
            except pb.InputError:
                continue


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", review_samples.TASKS)
@pytest.mark.parametrize(("n", "extra"), [(12, None), (300, "sample_weight"), (1500, "counts")])
def test_every_defined_figure_has_an_interval_that_holds_it(task, n, extra):
    column = np.random.default_rng(0).integers(0, 4, n)
    ev = review_samples.evaluation(task, n, **({extra: column} if extra else {}))
    point = ev.at(pb.MinScore(0.5) if task == "multiclass" else pb.Band(0.4, 0.6))
    queries = list(every_query(point))
    found = intervals.intervals(point._decisions, queries, draws=200)
    assert len(queries) > 60
    for query, (low, high) in zip(queries, found, strict=True):
        value = measure(point._decisions, query).value
        is_mean_ratio = query.average is not None and math.isinf(query.metric.range[1])
        if math.isnan(value) or (is_mean_ratio and value in (0, math.inf) and math.isnan(low)):
            assert math.isnan(low + high), query.key
        else:
            assert query.metric.range[0] <= low <= value <= high <= query.metric.range[1], query.key
            assert low < high, query.key


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize(("right", "wrong"), [(3, 0), (0, 5), (81, 182)])
def test_a_proportion_gets_wilsons_interval(right, wrong, level):
    ev = pb.evaluate([1] * right + [0] * wrong, y_pred=[1] * (right + wrong))
    expected = proportion_confint(right, right + wrong, 1 - level, "wilson")
    assert ev.interval("precision", confidence_level=level) == pytest.approx(expected, abs=1e-12)


def test_f1_is_wilsons_interval_of_the_jaccard_index_transformed():
    ev = pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0], counts=[30, 5, 10, 99])
    ends = np.array(proportion_confint(30, 45, method="wilson"))
    assert ev.interval("f1") == pytest.approx(2 * ends / (1 + ends))


def test_roc_auc_gets_delongs_variance_on_the_logit_scale():
    truth, scores = review_samples.binary()
    scores = scores.round(1)
    area = metrics.roc_auc_score(truth, scores)
    reach = Z * np.sqrt(review_samples.delong_covariance(truth, scores)) / (area * (1 - area))
    expected = expit(logit(area) + np.array([-reach, reach]))
    assert pb.evaluate(truth, scores).interval("roc_auc") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("task", "n", "name"),
    [
        ("binary", 400, "average_precision"),
        ("binary", 4000, "average_precision"),
        ("binary", 400, "mcc"),
        ("binary", 3000, "log_loss"),
        ("binary", 1500, "aurc"),
        ("multiclass", 400, "f1_macro"),
        ("multiclass", 400, "roc_auc_weighted"),
        ("multiclass", 400, "roc_auc_micro"),
        ("multiclass", 400, "roc_auc_ovo"),
        ("multiclass", 1500, "average_precision_macro"),
        ("multilabel", 400, "hamming_loss"),
        ("multilabel", 400, "f1_samples"),
        ("multilabel", 1500, "precision_micro"),
        ("multilabel", 400, "average_precision_micro"),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_widths_match_a_plain_bootstrap_of_the_rows(task, n, name, weighted, monkeypatch):
    monkeypatch.setattr(scarcity, "_MANY_POSITIVES", 0)  # A plain bootstrap allows for no bias.
    weights = np.random.default_rng(2).gamma(2, size=n) if weighted else None
    ev = review_samples.evaluation(task, n, sample_weight=weights)
    figures = row_bootstrap(lambda rows: taken(ev, rows).metric(name), n, 400)
    assert width(ev.interval(name, draws=4000)) == pytest.approx(2 * Z * figures.std(), rel=0.13)


def taken(ev, rows):
    return pb.Evaluation(type(ev._decisions)(ev._predictions.take(rows)))


@pytest.mark.parametrize("name", ["roc_auc_macro", "average_precision_weighted"])
def test_the_route_for_large_score_matrices_agrees_with_the_usual_one(name, monkeypatch):
    usual = review_samples.evaluation("multiclass", 6000).interval(name)
    monkeypatch.setattr(intervals, "_MOST_RESAMPLED_SCORES", 0)
    monkeypatch.setattr(influence, "MOST_SCORES", 0)
    large = review_samples.evaluation("multiclass", 6000).interval(name)
    assert large != usual
    assert width(large) == pytest.approx(width(usual), rel=0.08)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_long_tally_is_read_in_blocks_and_steps_without_loss(weighted, monkeypatch):
    n = 150_000
    weights = np.random.default_rng(0).gamma(2, size=n) if weighted else None
    monkeypatch.setattr(intervals, "_MOST_RESAMPLED_SCORES", 0)
    ev = review_samples.evaluation("binary", n, sample_weight=weights)
    predictions = ev._predictions
    variances = {
        "roc_auc": review_samples.delong_variance(predictions.truth, predictions.scores, weights),
        "average_precision": influence.area_variance(
            predictions, resolve(predictions, "average_precision")
        ),
    }
    for name, tolerance in [("roc_auc", 1e-4), ("average_precision", 0.06)]:
        error = np.sqrt(variances[name])
        assert width(ev.interval(name)) == pytest.approx(2 * Z * error, rel=tolerance)
    by_formula = ev.interval("log_loss")
    monkeypatch.undo()
    assert width(by_formula) == pytest.approx(width(ev.interval("log_loss")), rel=0.08)


def test_coin_tosses_give_a_large_unit_a_bell_curve():
    counts = np.r_[10_000.0, 1_000_000.0, np.ones(2000)]
    cells = np.minimum(np.arange(len(counts)), 1)
    drawn = Resamples(counts, None, int(counts.sum()), ResamplingPlan()).sums(cells, 2)
    assert drawn.sum(axis=1) == pytest.approx(counts.sum())
    assert np.quantile(drawn[:, 0], [0.025, 0.975]) == pytest.approx([9805, 10_195], abs=25)


@pytest.mark.parametrize("name", ["recall", "mcc", "roc_auc", "average_precision", "brier"])
def test_counts_add_evidence_and_weights_never_do(name):
    truth, scores = review_samples.binary(100)
    plain = pb.evaluate(truth, scores).interval(name)
    heavy = pb.evaluate(truth, scores, sample_weight=np.full(100, 64.0)).interval(name)
    counted = pb.evaluate(truth, scores, counts=np.full(100, 16)).interval(name)
    repeated = pb.evaluate(truth.repeat(16), scores.repeat(16)).interval(name)
    assert heavy == pytest.approx(plain)
    assert counted == pytest.approx(repeated)
    assert width(counted) == pytest.approx(width(plain) / 4, rel=0.15)


def test_class_weights_move_wilsons_interval_as_they_move_the_odds():
    ev = pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0], counts=[40, 10, 0, 50])
    rare = ev.reweight({1: 0.1})
    low = proportion_confint(40, 40, method="wilson")[0]
    assert rare.interval("precision") == pytest.approx((low / (low + 9 * (1 - low)), 1))
    assert rare.interval("recall") == pytest.approx(ev.interval("recall"))


@pytest.mark.parametrize(
    "name", ["f1", "mcc", "roc_auc", "average_precision", "f1_macro", "balanced_accuracy"]
)
def test_a_flawless_small_sample_is_not_certainty(name):
    low, high = pb.evaluate([1, 1, 1, 0, 0, 0], [0.9, 0.8, 0.7, 0.3, 0.2, 0.1]).interval(name)
    assert low < 0.8
    assert high == 1


def test_a_custom_total_varies_as_a_multinomial_does():
    roi = pb.Metric("roi", lambda c: 40 * c.tp - 5 * c.fp)
    ev = pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0], counts=[300, 100, 200, 400])
    error = math.sqrt(1000 * (40**2 * 0.3 + 5**2 * 0.2 - 11**2))
    assert ev.interval(roi) == pytest.approx((11_000 - Z * error, 11_000 + Z * error), abs=150)


def test_intervals_depend_on_the_seed_but_not_on_row_order_or_on_each_other():
    truth, scores = review_samples.multiclass()
    ev, backwards = pb.evaluate(truth, scores), pb.evaluate(truth[::-1], scores[::-1])
    assert ev.interval("f1_macro") == backwards.interval("f1_macro")
    assert ev.interval("f1_macro") != ev.interval("f1_macro", seed=1)
    table = ev.metrics().to_frame()
    for name, row in table.iterrows():
        assert ev.interval(name) == (row.low, row.high)


def test_classes_are_too_small_by_their_effective_number_of_items():
    truth, weights = [0] * 30 + [1] * 29 + [2] * 40, [0.01] * 30 + [9] * 29 + [1] * 39 + [99]
    ev = pb.evaluate(truth, y_pred=truth, sample_weight=weights)
    assert intervals.too_small(ev._decisions).tolist() == [False, True, True]


@pytest.mark.parametrize(
    "options",
    [{"confidence_level": x} for x in (95, 0, 1, "high", math.nan, None)]
    + [{"draws": 3}, {"seed": -1}],
)
def test_bad_options_are_named(options):
    with pytest.raises(pb.InputError, match=f"`{next(iter(options))}=`"):
        review_samples.evaluation("binary").interval("mcc", **options)
