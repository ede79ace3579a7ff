"""Each sentence of a report's first page, against counts made by hand."""

import numpy as np
import pytest
from sklearn import metrics

import prcbook as pb


def first_page(subject, tmp_path, **options):
    pb.report(subject, tmp_path / "r.md", **options)
    return (tmp_path / "r.md").read_text().replace("\\", "")


def test_a_band_accounts_for_every_positive(tmp_path):
    truth = [1] * 10 + [0] * 30
    scores = [0.9] * 4 + [0.5] * 5 + [0.1] + [0.9] + [0.5] * 3 + [0.1] * 26
    page = first_page(pb.evaluate(truth, scores).at(pb.Band(0.2, 0.8)), tmp_path)
    assert "Of all “1” items, it finds 40% (4/10), leaves 5 to review and misses 1." in page
    assert "It misses 10% (1/10) of the “1” items" in page
    assert "It wrongly flags 3.3% (1/30) of the “0” items" in page
    assert "It leaves 50% (5/10) of the “1” items and 10% (3/30) of the “0” items to review" in page
    assert "3.2 times as likely to be “1” as one picked at random (80% against 25%)" in page
    assert "recall, NPV and accuracy leave out the items in review" in page
    assert "| Overall recall |" in page


def test_a_class_that_mostly_goes_to_review_is_not_called_found(tmp_path):
    sure, unsure = np.eye(3) * 0.85 + 0.05, np.eye(3) * 0.25 + 0.25
    scores = [sure[0]] * 4 + [sure[1]] * 4 + [sure[2]] + [unsure[2]] * 3
    point = pb.evaluate([0] * 4 + [1] * 4 + [2] * 4, scores).at(pb.MinScore(0.8))
    page = first_page(point, tmp_path)
    assert "Hardest to find is “2” (25% found, 1/4)" in page
    assert "it finds 75% of a class's items, or 100% of those that it classifies" in page
    assert "equally common" not in page


@pytest.fixture(scope="module")
def given_up():
    ev = pb.read(pb.datasets.photo_tags())
    with pytest.warns(pb.TargetWarning, match="never answered"):
        point = ev.choose_threshold(precision=0.95, confidence_level=0.9)
    cuts = [point.policy.threshold[label] for label in ev.labels]
    assert 0 < cuts.count(None) < len(cuts)
    given = ev._predictions.scores >= [np.inf if cut is None else cut for cut in cuts]
    return point, ev._predictions.truth, given


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
@pytest.mark.parametrize("name", ["precision", "recall", "f1", "jaccard"])
def test_a_label_that_is_never_answered_counts_as_missed(given_up, name, average):
    point, truth, given = given_up
    expected = getattr(metrics, f"{name}_score")(truth, given, average=average, zero_division=0)
    assert point.metric(name, average=average) == pytest.approx(expected)
    assert not point.check(f"{name}_{average}>={expected + 1e-6}").passed


def test_the_first_page_counts_unanswered_labels_as_missed(given_up, tmp_path):
    point, truth, given = given_up
    assert point.metric("hamming_loss") == pytest.approx(metrics.hamming_loss(truth, given))
    assert point.metric("exact_match") == pytest.approx(metrics.accuracy_score(truth, given))
    assert point.metric("coverage") < 1
    found, total = (truth & given).sum(), truth.sum()
    assert f"({found:,}/{total:,}) and misses {total - found:,}." in first_page(point, tmp_path)
    row = point.metrics().to_frame().loc["recall_micro"]
    assert row.low < found / total < row.high


def test_a_policy_that_answers_no_label_has_no_figures():
    point = pb.read(pb.datasets.photo_tags()).at(pb.Abstain())
    assert np.isnan([point.metric("hamming_loss"), point.metric("specificity_micro")]).all()


def test_a_wider_band_does_not_seem_to_find_more():
    ev = pb.evaluate([1, 1, 1, 1, 0], [0.9, 0.7, 0.3, 0.25, 0.1])
    points = {"narrow": ev.at(pb.Band(0.4, 0.6)), "wide": ev.at(pb.Band(0.2, 0.8))}
    table = pb.side_by_side(points).to_frame()
    assert table.recall.tolist() == [0.5, 1]
    assert table.recall_overall.tolist() == [0.5, 0.25]


def period(positives):
    truth = np.arange(1000) < positives
    return pb.evaluate(truth, np.where(truth | (np.arange(1000) > 990), 0.9, 0.1))


def test_a_shift_since_the_policy_was_chosen_is_under_what_to_watch(tmp_path):
    page = first_page(period(18), tmp_path, chosen=period(94).choose_threshold(precision=0.9))
    assert "9.4% of the data that chose the policy but 1.8%" in page.partition("What to watch")[2]


def test_a_shift_in_class_shares_is_under_what_to_watch(tmp_path):
    with pytest.warns(UserWarning, match="class shares differ"):
        page = first_page(period(18), tmp_path, baseline=period(94))
    assert "9.4% of “baseline” but 1.8% of “current”" in page.partition("What to watch")[2]
