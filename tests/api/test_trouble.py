import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import prcbook as pb
from tests import review_samples


@pytest.fixture
def table():
    return pd.DataFrame(
        {
            "text": list("abcdefg"),
            "region": ["north", "south", "north", None, "south", "north", "south"],
            "truth": [1, 0, 0, 1, 1, 0, 1],
            "score": [0.9, 0.95, 0.6, 0.3, 0.01, 0.1, 0.55],
        },
        index=[10, 20, 30, 40, 50, 60, 60],
    )


def test_slices_are_the_same_as_filtering_first_and_come_worst_first():
    frame = pb.datasets.payments(n=4000)
    policy = pb.Band(0.1, 0.5)
    slices = pb.read(frame).at(policy).by("channel")
    for channel, rows in frame.groupby("channel"):
        assert slices[channel].to_dict() == pb.read(rows).at(policy).to_dict()
    found = slices.to_frame()
    assert found.f1.is_monotonic_increasing
    assert found.n.sum() == 4000
    assert tuple(found.loc["web", ["recall_low", "recall_high"]]) == slices["web"].interval(
        "recall"
    )
    assert pb.read(frame).by("channel", metrics="fnr").to_frame().fnr.is_monotonic_decreasing


def test_slices_keep_missing_values_and_take_several_columns_or_values(table):
    ev = pb.read(table)
    assert {key: part.n for key, part in ev.by(" Region").items()} == {
        "north": 3,
        "south": 3,
        None: 1,
    }
    assert ev.by(["region", "truth"])["north", 0].n == 2
    assert set(ev.by(table.score > 0.5)) == {True, False}
    assert "east" not in ev.by("region")


def test_measurements_are_sliced_into_ranges():
    ev = review_samples.evaluation("binary", 100, data=pd.DataFrame({"age": np.arange(100) + 0.5}))
    assert ev.by("age").to_frame().n.to_dict()["0.5 to 19.5"] == 20


def test_the_worst_of_many_equal_slices_is_called_noise_and_a_weak_one_is_not():
    truth, scores = review_samples.multiclass(4000)
    shop = np.arange(4000) % 40
    assert "could be noise" in pb.evaluate(truth, scores).by(shop).summary
    scores[shop == 7] = scores[shop == 7, ::-1]
    summary = pb.evaluate(truth, scores).by(shop).summary
    assert "is “7”" in summary
    assert "more than noise" in summary


def test_bad_slices_name_the_fix(table):
    for ev, column, message in [
        (pb.read(table), "regoin", "no column 'regoin'.*'region'"),
        (pb.read(table), [1, 2, 3, 4, 5], "5 values but there are 7 rows"),
        (review_samples.evaluation("binary"), "region", "`data=`"),
        (review_samples.evaluation("binary", 2000), np.arange(2000), "2,000 slices"),
    ]:
        with pytest.raises(pb.InputError, match=message):
            ev.by(column)


def test_rows_are_the_users_own_with_the_most_confident_mistakes_first(table):
    ev = pb.read(table)
    assert "".join(ev.rows().text) == "ebdcafg"
    alarms = ev.rows(true=0, pred=1)
    assert alarms[table.columns].equals(table.iloc[[1, 2]])
    assert list(alarms.columns) == [*table.columns, "answer", "outcome"]
    assert "".join(ev.by("region")["south"].rows().text) == "ebg"


def test_added_columns_never_replace_the_users(table):
    listed = pb.read(table.assign(outcome="mine")).rows()
    assert set(listed.outcome) == {"mine"}
    assert set(listed.prcbook_outcome) == {"right", "wrong"}
    gaps = pd.array([None] * 7, dtype="string")
    assert pb.read(table.assign(answer=gaps)).rows().prcbook_answer.notna().all()


def test_each_cell_lists_as_many_rows_as_it_counts():
    point = review_samples.evaluation("multiclass").at(pb.MinScore(0.6))
    for (true, pred), count in point.confusion().to_frame().stack().items():
        assert len(point.rows(true=true, pred=pred)) == count


def test_the_review_queue_is_the_unclassified_rows(table):
    queue = pb.read(table).at(pb.Band(0.2, 0.7)).review_queue()
    assert "".join(queue.text) == "dcg"
    assert queue.suggestion.tolist() == [0, 1, 1]
    assert queue.answer.isna().all()
    assert pb.read(table).review_queue().empty


def test_multilabel_rows_name_the_missed_and_extra_labels():
    ev = pb.evaluate(
        [[1, 0], [1, 0], [0, 1]], [[0.9, 0.1], [0.4, 0.1], [0.8, 0.3]], labels=["a", "b"]
    )
    listed = ev.rows()
    assert listed.index.tolist() == [2, 1, 0]
    assert listed.loc[2, ["missed", "extra"]].tolist() == [["b"], ["a"]]
    assert ev.rows(label="a", true=True, pred=False).index.tolist() == [1]
    assert ev.at(pb.Band(0.35, 0.5)).review_queue().unclassified.tolist() == [["a"]]


@pytest.mark.parametrize("digits", [1, 6])
def test_calibration_matches_scikit_learn(digits):
    truth, scores = review_samples.binary()
    scores = (scores**2).round(digits)
    found = pb.evaluate(truth, scores).calibration()
    observed, said = calibration_curve(truth, scores, n_bins=10)
    frame = found.to_frame()
    assert frame.observed.tolist() == pytest.approx(observed)
    assert frame.mean_score.tolist() == pytest.approx(said)
    assert found.ece == pytest.approx(np.average(abs(observed - said), weights=frame.n))
    assert found.brier == pytest.approx(metrics.brier_score_loss(truth, scores))
    assert found.p_value < 0.01


def test_calibration_of_top_scores_of_one_class_and_of_pooled_labels():
    def same(found, hits, scores, **options):
        expected = pb.evaluate(hits, scores, **options).calibration()
        assert found.to_frame().to_numpy() == pytest.approx(expected.to_frame().to_numpy())
        return expected

    truth, scores = review_samples.multiclass()
    weights = np.random.default_rng(0).random(400)
    ev = pb.evaluate(truth, scores, sample_weight=weights)
    same(ev.calibration(), truth == scores.argmax(1), scores.max(1), sample_weight=weights)
    one = same(ev.calibration(2), truth == 2, scores[:, 2], sample_weight=weights)
    assert (ev.calibration().brier, ev.calibration(2).brier) == pytest.approx(
        (ev.metric("brier"), one.brier)
    )
    truth, scores = review_samples.multilabel()
    same(pb.evaluate(truth, scores).calibration(), truth.ravel(), scores.ravel())


def test_calibration_tells_noise_from_overconfidence():
    honest = review_samples.evaluation("binary", 2000).calibration(strategy="quantile", bins=5)
    assert "could be noise" in honest.summary
    assert honest.to_frame().n.tolist() == pytest.approx([400] * 5, abs=1)
    truth, scores = review_samples.multiclass()
    sharp = scores**4 / (scores**4).sum(axis=1, keepdims=True)
    assert "overconfident" in pb.evaluate(truth, sharp).calibration().summary


def test_calibration_needs_probabilities():
    for ev in (pb.evaluate([0, 1], [-3.0, 4.0]), pb.evaluate([0, 1], y_pred=[0, 1])):
        with pytest.raises(pb.InputError, match="needs probabilities"):
            ev.calibration()


def test_reweighting_follows_bayes_rule_and_keeps_the_policy():
    point = review_samples.evaluation("binary").at(pb.Threshold(0.3))
    rare, recall, fpr = point.reweight({1: 0.02}), point.metric("recall"), point.metric("fpr")
    assert rare.metric("precision") == pytest.approx(0.02 * recall / (0.02 * recall + 0.98 * fpr))
    assert rare.metric("roc_auc") == pytest.approx(point.metric("roc_auc"))
    assert (rare.policy, rare.n) == (point.policy, 400)
    assert any(note.startswith("Reweighted to 2%") for note in rare.notes)


def test_equal_shares_turn_accuracy_into_balanced_accuracy():
    ev = review_samples.evaluation("multiclass", counts=np.arange(400))
    even = ev.reweight(dict.fromkeys(ev.labels, 0.25))
    assert even.metric("accuracy") == pytest.approx(ev.metric("balanced_accuracy"))


def test_overlapping_labels_are_reweighted_together():
    support = (
        review_samples.evaluation("multilabel")
        .reweight({0: 0.1, 2: 0.5})
        .per_class()
        .to_frame()
        .support
    )
    assert support[[0, 2]].tolist() == pytest.approx([40, 200])


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        ({"a": 0.5, "b": 0.4}, "adds up to 0.9"),
        ({"a": 1.0}, "nothing for 'b'"),
        ({"a": 0.5, "b": 0.4, "c": 0.1}, "No item is 'c'"),
        ({"a": 10, "b": 90}, "from 0 to 1"),
        ({"z": 1.0}, "not a class"),
        (0.1, "must map classes"),
    ],
)
def test_bad_shares_are_refused(shares, message):
    with pytest.raises(pb.InputError, match=message):
        pb.evaluate(list("ab"), y_pred=list("ac")).reweight(shares)


def notes_cases():
    truth, scores = review_samples.binary()
    classes, matrix = review_samples.multiclass()
    tags, columns = review_samples.multilabel()
    return [
        ("inverted", truth, 1 - scores),
        ("inverted", classes, (1 - matrix) / 3),
        ("“1” seem inverted", tags, abs(columns - [0, 1, 0])),
        ("no better than chance", truth, scores[::-1]),
        ("no better than chance", classes, matrix[::-1]),
        ("400 items share 5 scores", truth, (scores * 4).round() / 4),
        ("score exactly 0.00", truth, scores * (scores > 0.2)),
        ("strongly imbalanced", *review_samples.binary(share=0.04)),
        ("“3” was never answered", classes, matrix * [1, 1, 1, 0]),
        ("leave out “4”", classes, np.c_[matrix, np.zeros(400)]),
    ]


@pytest.mark.parametrize(("phrase", "truth", "scores"), notes_cases())
def test_notes_point_out_the_trouble(phrase, truth, scores):
    labels = range(scores.shape[1]) if scores.ndim == 2 else None
    assert phrase in " ".join(pb.evaluate(truth, scores, labels=labels).notes)


@pytest.mark.parametrize("task", review_samples.TASKS)
def test_a_sound_model_gets_no_notes(task):
    assert review_samples.evaluation(task).notes == []
