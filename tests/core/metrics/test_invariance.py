"""Properties that hold for every metric in the catalogue, so that a new one is covered at once."""

import math
from dataclasses import replace

import numpy as np
import pytest

import prcbook as pb
from prcbook.core.metrics.registry import METRICS, definition_of
from tests.core.strategies import Task

ROWS = 60
HOW_TO_ASK = {
    "class": {"average": "macro"},
    "ranking": {"average": "macro"},
    "overall": {},
    "top": {},
    "loss": {},
    "item": {},
    "ordinal": {},
}
# These describe the data or the policy, and not how good the model is.
NOT_OF_THE_MODEL = {"chance", "coverage", "selection_rate"}
every_metric = pytest.mark.parametrize("name", METRICS)


@pytest.fixture
def task():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, ROWS)
    votes = random.integers(1, 30, (ROWS, 3)) + 12 * np.eye(3)[truth] + [0.1, 0.2, 0.3]
    return Task(truth, votes / votes.sum(axis=1, keepdims=True), None, 3)


def value(name, task, labels=(0, 1, 2), **options):
    metric = METRICS[name]
    truth = (
        np.eye(3, dtype=int)[task.truth] if metric.kind == "item" else np.take(labels, task.truth)
    )
    # Beside scores that sum to 1, a one-hot truth would be one class for each item.
    scores = 0.9 * task.scores if metric.kind == "item" else task.scores
    ev = pb.evaluate(truth, scores, labels=list(labels), **options)
    return ev.metric(name, **HOW_TO_ASK[metric.kind], **dict.fromkeys(metric.parameters, 2))


def rows_of(task, rows):
    return replace(task, truth=task.truth[rows], scores=task.scores[rows])


@every_metric
def test_row_order_and_class_names_do_not_matter(name, task):
    shuffled = rows_of(task, np.random.default_rng(1).permutation(ROWS))
    assert value(name, shuffled, ("z", "a", "m")) == pytest.approx(value(name, task))


@every_metric
def test_class_order_does_not_matter(name, task):
    reverse = replace(task, truth=2 - task.truth, scores=task.scores[:, ::-1])
    assert value(name, reverse) == pytest.approx(value(name, task))


@every_metric
def test_counts_and_weights_act_like_repeated_rows(name, task):
    times = np.arange(ROWS) % 4
    repeated = value(name, rows_of(task, np.repeat(np.arange(ROWS), times)))
    assert value(name, task, counts=times) == pytest.approx(repeated)
    assert value(name, task, sample_weight=times * 0.37) == pytest.approx(repeated)


@every_metric
def test_range_and_direction_are_as_declared(name, task):
    metric, middling = METRICS[name], value(name, task)
    perfect = value(name, replace(task, scores=np.eye(3)[task.truth]))
    assert metric.range[0] <= middling <= metric.range[1]
    if name not in NOT_OF_THE_MODEL:
        assert perfect == pytest.approx(metric.range[metric.higher_is_better])
        assert not math.isclose(perfect, middling)


@every_metric
def test_is_explained_and_answers_to_its_synonyms(name):
    metric = METRICS[name]
    assert metric.meaning.endswith(".")
    assert metric.formula
    for synonym in metric.synonyms:
        assert definition_of(synonym.upper()) is metric


@pytest.mark.parametrize("name", ["precision", "recall", "f1", "mcc", "kappa", "roc_auc", "ap"])
def test_chance_is_what_a_shuffled_model_scores(name):
    random = np.random.default_rng(2)
    truth = random.random(100_000) < 0.2
    scores = np.clip(random.normal(0.3 + 0.3 * truth, 0.2), 0, 1)
    chance = pb.evaluate(truth, scores).metrics(name, confidence_level=None).to_frame()["chance"]
    shuffled = pb.evaluate(truth, random.permutation(scores)).metric(name)
    assert chance.item() == pytest.approx(shuffled, abs=0.01)
