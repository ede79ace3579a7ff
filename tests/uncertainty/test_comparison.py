import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

import prcbook as pb
from prcbook.uncertainty import differences
from tests import review_samples
from tests.review_samples import row_bootstrap, width


def pair(task, n=400, **options):
    truth, scores = review_samples.TASKS[task](n)
    blurred = review_samples.blur(scores, normalise=task == "multiclass")
    return {
        "old": pb.evaluate(truth, blurred, **options),
        "new": pb.evaluate(truth, scores, **options),
    }


def test_roc_auc_gets_delongs_paired_test():
    truth, new = review_samples.binary()
    new, old = new.round(2), review_samples.blur(new).round(1)
    found = pb.compare({"old": pb.evaluate(truth, old), "new": pb.evaluate(truth, new)})
    gap = metrics.roc_auc_score(truth, new) - metrics.roc_auc_score(truth, old)
    error = np.sqrt([-1, 1] @ review_samples.delong_covariance(truth, old, new) @ [-1, 1])
    assert found.difference("roc_auc") == {"new": pytest.approx(gap)}
    assert found.interval("roc_auc")["new"] == pytest.approx(norm.interval(0.95, gap, error))
    assert found.p_value("roc_auc")["new"] == pytest.approx(2 * norm.sf(abs(gap) / error))


@pytest.mark.parametrize(("name", "label"), [("accuracy", None), ("recall", 1), ("specificity", 1)])
def test_shares_of_the_same_items_get_mcnemars_exact_test(name, label):
    truth, scores = review_samples.multiclass()
    old, new = review_samples.blur(scores, normalise=True).argmax(axis=1), scores.argmax(axis=1)
    counts = np.random.default_rng(0).integers(1, 3, len(truth))
    models = [pb.evaluate(truth, y_pred=answers, counts=counts) for answers in (old, new)]
    items = {"accuracy": truth >= 0, "recall": truth == 1, "specificity": truth != 1}[name]
    hits = [given != 1 if name == "specificity" else given == truth for given in (old, new)]
    table = metrics.confusion_matrix(*hits, sample_weight=counts * items)
    found = pb.compare(models).p_value(name, label=label)["model 2"]
    assert found == pytest.approx(mcnemar(table, exact=True).pvalue)


def test_tangos_interval_is_where_the_score_test_just_rejects():
    lost, gained, items = 4, 16, 80
    for end in differences.mcnemar(lost, gained, items).interval():
        # The chance of a lost item that is likeliest under this difference, by brute force.
        chances = np.linspace(1e-7, (1 - end) / 2 - 1e-7, 400_000)
        cells = [chances, chances + end, 1 - 2 * chances - end]
        best = chances[np.argmax([lost, gained, items - lost - gained] @ np.log(cells))]
        score = (gained - lost - items * end) / np.sqrt(items * (2 * best + end * (1 - end)))
        assert abs(score) == pytest.approx(1.96, abs=1e-3)


@pytest.mark.parametrize(
    ("task", "n", "name"),
    [
        ("binary", 400, "precision"),
        ("binary", 1500, "average_precision"),
        ("binary", 400, "log_loss"),
        ("binary", 400, "aurc"),
        ("multiclass", 400, "f1_macro"),
        ("multiclass", 400, "accuracy"),
        ("multiclass", 400, "roc_auc_macro"),
        ("multiclass", 400, "roc_auc_ovo"),
        ("multilabel", 400, "f1_micro"),
    ],
)
def test_paired_widths_match_a_plain_bootstrap_of_the_rows(task, n, name):
    models = pair(task, n, sample_weight=np.random.default_rng(0).gamma(3, size=n))

    def gap(rows):
        old, new = (type(ev._decisions)(ev._predictions.take(rows)) for ev in models.values())
        return pb.Evaluation(new).metric(name) - pb.Evaluation(old).metric(name)

    expected = 2 * 1.96 * row_bootstrap(gap, n, 400).std()
    assert width(pb.compare(models).interval(name)["new"]) == pytest.approx(expected, rel=0.14)


def test_two_periods_get_newcombes_interval():
    old, new = (pb.evaluate([1, 1], y_pred=[1, 0], counts=c) for c in ([48, 32], [56, 14]))
    found = pb.compare({"old": old, "new": new}, paired=False)
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert found.interval("recall")["new"] == pytest.approx(expected)
    level = 1 - found.p_value("recall")["new"]
    assert found.interval("recall", confidence_level=level)["new"][0] == pytest.approx(0, abs=1e-9)


def test_holm_matches_statsmodels():
    p_values = [0.2, 0.001, 0.03, 0.011, 0.9]
    assert differences.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("task", review_samples.TASKS)
@pytest.mark.parametrize("paired", [True, False])
def test_p_values_intervals_and_verdicts_agree(task, paired):
    frame = pb.compare(pair(task), paired=paired).to_frame()
    clear = frame.p_value < 0.05
    assert (clear == ((frame.low > 0) | (frame.high < 0))).all()
    assert (clear == frame.verdict.isin(["better", "worse"])).all()
    assert frame.difference.tolist() == pytest.approx((frame.value - frame.baseline).tolist())


def test_the_summary_says_whether_a_difference_is_more_than_noise():
    models = pair("binary", 3000)
    found = pb.compare(models)
    assert found.summary.startswith("“new” is better than “old” on ROC AUC")
    assert "more than noise" in found.summary
    assert found.to_frame().loc[("new", "log_loss"), "verdict"] == "better"
    assert "is worse than" in pb.compare(dict(reversed(models.items()))).summary
    assert "could be noise" in pb.compare(pair("binary", 30)).summary


@pytest.mark.parametrize("task", review_samples.TASKS)
def test_a_model_does_not_differ_from_itself(task):
    frame = pb.compare(
        [review_samples.evaluation(task), review_samples.evaluation(task)]
    ).to_frame()
    assert (frame.p_value == 1).all()
    assert (frame.verdict == "the same").all()


def test_four_changed_answers_are_never_more_than_noise():
    truth = [1] * 20 + [0] * 20
    found = pb.compare([pb.evaluate(truth, y_pred=[0] * k + truth[k:]) for k in (4, 0)])
    for name in ("f1", "mcc", "recall"):
        assert found.p_value(name)["model 2"] == pytest.approx(0.125)
        assert found.interval(name)["model 2"][0] <= 0


def test_classes_are_matched_by_name_whatever_their_order():
    truth, scores = review_samples.multiclass()
    old = pb.evaluate(truth, review_samples.blur(scores, normalise=True))
    plain = pb.compare([old, pb.evaluate(truth, scores)])
    turned = pb.compare([old, pb.evaluate(truth, scores[:, ::-1], labels=[3, 2, 1, 0])])
    assert turned.confusion_change().equals(plain.confusion_change())
    for name in ("recall", "roc_auc", "f1"):
        assert turned.difference(name, label=0) == pytest.approx(plain.difference(name, label=0))
        ends = [found.interval(name, label=0)["model 2"] for found in (turned, plain)]
        assert ends[0] == pytest.approx(ends[1], abs=0.015)


def test_it_shows_the_change_in_the_matrix_and_the_classes_that_got_worse():
    truth = np.repeat(list("abc"), 100)
    answers = np.where(np.arange(300) < 30, "b", truth)
    models = {"old": pb.evaluate(truth, y_pred=truth), "new": pb.evaluate(truth, y_pred=answers)}
    found = pb.compare(models)
    assert found.confusion_change().loc["a"].tolist() == [-30, 30, 0]
    assert found.per_class().verdict.to_dict() == {"a": "worse", "b": "worse", "c": "the same"}
    assert "more than noise for “a” and “b”" in repr(found)
    periods = pb.compare(models, paired=False)
    assert periods.confusion_change().loc["a"].tolist() == pytest.approx([-0.3, 0.3, 0])


def test_points_that_abstain_and_custom_metrics_compare():
    ev, roi = (
        review_samples.evaluation("binary"),
        pb.Metric("roi", lambda c: 4 * c.tp - c.unclassified),
    )
    band = ev.at(pb.Band(0.2, 0.8))
    found = pb.compare({"all": ev, "band": band}, metrics=[roi, "coverage", "coverage[1]"])
    assert found.difference(roi)["band"] == band.metric(roi) - ev.metric(roi)
    assert found.to_frame().verdict.tolist() == ["worse"] * 3
    assert found.confusion_change()["unable to classify"].sum() == round(400 * (1 - band.coverage))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"y_true": [1, 0, 0, 0]}, "truths differ in 1 rows, first at row 1"),
        ({"y_true": [1, 0, 0], "y_score": [0.1, 0.2, 0.3]}, "4 and 3 rows"),
        ({"sample_weight": [1, 1, 2, 1]}, "sample weights differ"),
        ({"counts": [1, 1, 2, 1]}, "counts differ"),
        ({"data": pd.DataFrame({"id": [3, 2, 1, 4]})}, "truths differ"),
    ],
)
def test_it_refuses_to_pair_different_items(other, message):
    given = {"y_true": [1, 1, 0, 0], "y_score": [0.9, 0.4, 0.6, 0.2]}
    first = pb.evaluate(**given, data=pd.DataFrame({"id": [1, 2, 3, 4]}))
    with pytest.raises(pb.InputError, match=f"{message}.*`paired=False`"):
        pb.compare([first, pb.evaluate(**given | other)])


def test_it_refuses_what_is_no_comparison():
    ev = review_samples.evaluation("binary")
    for models, message in [
        ({"a": ev}, "two or more"),
        ({"a": ev, "b": [0.2]}, "'b' is a list"),
        ([ev, review_samples.evaluation("multilabel")], "multilabel"),
        ([ev, ev.one_vs_rest(0)], "different positive classes"),
        ([ev, pb.evaluate(list("ab"), y_pred=list("ab"))], "different classes"),
    ]:
        with pytest.raises(pb.InputError, match=message):
            pb.compare(models, paired=False)


def test_it_warns_when_class_shares_make_precision_incomparable():
    old, new = (
        pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0], counts=counts)
        for counts in ([400, 100, 50, 450], [80, 20, 90, 810])
    )
    with pytest.warns(pb.ComparisonWarning, match=r"50% of “old” but 10% .* about 88\.9%"):
        found = pb.compare({"old": old, "new": new}, paired=False)
    comparable = found.to_frame().loc["new", "comparable"]
    assert (comparable["recall"], comparable["precision"]) == (True, False)
    assert "the same balanced accuracy" in found.summary


def test_a_total_is_not_comparable_between_periods_of_different_sizes():
    old, new = (pb.evaluate([1, 0], y_pred=[1, 1], counts=[n, n]) for n in (100, 300))
    own = [pb.Metric("found", lambda c: c.tp), pb.Metric("rate", lambda c: c.tp / (c.tp + c.fp))]
    found = pb.compare([old, new], paired=False, metrics=own)
    assert found.to_frame().comparable.tolist() == [False, True]
    assert "not comparable" in found.summary


@pytest.mark.filterwarnings("error")
def test_two_samples_of_one_long_tailed_population_raise_no_warning():
    old, new = (pb.read(pb.datasets.catalogue(n=2000, seed=seed)) for seed in (0, 1))
    assert pb.compare([old, new], paired=False).warnings == []
