"""A user's metric is what its function says, even under the name of one of ours."""

import json

import numpy as np
import pytest

import prcbook as pb
from prcbook.core.metrics.registry import METRICS


def gain(counts):
    return (counts.tp - 0.25 * counts.fp) / counts.classified


def attempt(question):
    try:
        return repr(question())
    except pb.InputError as error:
        return type(error).__name__


def answers(name):
    metric = pb.Metric(name, gain)
    many = pb.read(pb.datasets.toy_multiclass())
    two = pb.read(pb.datasets.toy_binary())
    unnamed = pb.evaluate(list("aabb"), [[0.9, 0.1], [0.4, 0.6], [0.3, 0.7], [0.2, 0.8]])
    tags = pb.evaluate([["a"], ["a", "b"], ["b"]], y_pred=[["a"], ["b"], ["a", "b"]])
    subjects = (many, many.at(pb.MinScore(0.6)), many.at(pb.Abstain()), two, unnamed, tags)
    asked = [{}, *({"average": how} for how in ("macro", "micro", "weighted", "samples", "ovo"))]
    found = [
        attempt(lambda: ask(metric, **details))  # noqa: B023
        for subject in subjects
        for details in [*asked, {"label": subject.labels[0]}]
        for ask in (subject.metric, lambda *a, **k: subject.interval(*a, draws=100, **k))  # noqa: B023
    ]
    table = two.metrics([metric])
    entry = table._entries[0]
    flat = pb.Metric(name, lambda counts: 0.5 + 0 * counts.tp)
    return [
        *found,
        repr(table.to_frame().drop(columns="meaning").to_numpy().tolist()),
        entry.query.format(entry.value),
        attempt(lambda: two.interval(flat)),
        repr(two.choose_threshold(maximize=metric).policy),
        repr(pb.compare([two, two.at(pb.Threshold(0.3))]).interval(metric)),
    ]


@pytest.fixture(scope="module")
def expected():
    return answers("mine")


@pytest.mark.parametrize("name", METRICS)
def test_the_name_changes_nothing(name, expected):
    assert answers(name) == expected


def test_a_macro_average_is_the_mean_of_the_function():
    ev = pb.evaluate(list("aabbc"), y_pred=list("abbbb"))
    wanted = np.mean([1 / 5, (2 - 0.25 * 2) / 5, 0])
    assert ev.metric(pb.Metric("accuracy", gain), average="macro") == pytest.approx(wanted)


def test_a_report_gives_the_users_figure_under_the_users_name(tmp_path):
    ev, metric = pb.read(pb.datasets.toy_binary()), pb.Metric("accuracy", gain)
    pb.report(ev, tmp_path / "r.json", metrics=metric)
    stored = json.loads((tmp_path / "r.json").read_text())
    assert stored["metrics"]["accuracy"] == ev.metric(metric) != ev.metric("accuracy")


def test_a_users_recall_leaves_our_longer_names_to_us():
    ev = pb.evaluate([1, 1, 0], y_pred=[1, 1, 0])
    assert ev.check("recall_overall>=1", "recall<0.7", extra=[pb.Metric("recall", gain)]).passed
