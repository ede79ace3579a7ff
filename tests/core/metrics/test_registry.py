"""Every metric's chance level and interval, against simulations that only use its value.

A new metric is tested as soon as it is declared, in every form that each kind of task accepts.
"""

from dataclasses import MISSING, fields
from functools import cache
from statistics import NormalDist

import numpy as np
import pytest

import prcbook as pb
from prcbook.core.metrics.metric import Definition
from prcbook.core.metrics.registry import METRICS

TASKS = ("binary", "multiclass", "multilabel")
LABELS = {"binary": [0, 1], "multiclass": [0, 1, 2, 3], "multilabel": [0, 1, 2]}
FORMS = ("{}{}", "{}{}[1]", *(f"{{}}_{a}{{}}" for a in ("macro", "micro", "weighted", "samples")))
FORMS += ("{}_ovo{}",)
PARAMETERS = {"beta": 2, "k": 2}
POLICIES = dict.fromkeys(TASKS, pb.Band(0.47, 0.53)) | {"multiclass": pb.MinScore(0.4)}
ROWS, COPIES, RESAMPLES = 1200, 40, 250
Z = NormalDist().inv_cdf(0.975)


@cache
def sample(task):
    """The truth and probabilities of a middling model on uneven classes."""
    random = np.random.default_rng(0)
    if task == "multiclass":
        truth = random.choice(4, ROWS, p=[0.45, 0.25, 0.18, 0.12])
        odds = np.exp(random.normal(size=(ROWS, 4)) + 1.2 * np.eye(4)[truth])
        return truth, odds / odds.sum(axis=1, keepdims=True)
    truth = random.random((ROWS, 3)) < [0.6, 0.3, 0.2]
    scores = 1 / (1 + np.exp(-random.normal(1.4 * truth - 0.6)))
    return (truth[:, 1] * 1, scores[:, 1]) if task == "binary" else (truth * 1, scores)


def evaluate(task, truth, scores=None, **options):
    return pb.evaluate(truth, scores, labels=LABELS[task], **options)


def answers(task, scores):
    return scores.argmax(axis=1) if task == "multiclass" else (scores >= 0.5) * 1


def accepts(ev, figure):
    try:
        ev.metrics(figure, confidence_level=None).to_frame()
    except pb.InputError:
        return False
    return True


@cache
def figures(name):
    """Each task with each way to ask it for this metric."""
    given = ", ".join(f"{key}={PARAMETERS[key]}" for key in METRICS[name].parameters)
    asked = [form.format(name, f"({given})" if given else "") for form in FORMS]
    evaluations = {task: evaluate(task, *sample(task)) for task in TASKS}
    found = [(task, one) for task, ev in evaluations.items() for one in asked if accepts(ev, one)]
    assert found, f"No task accepts {name}."
    return found


def row(ev, figure, confidence_level=None):
    return ev.metrics(figure, confidence_level=confidence_level).to_frame().iloc[0]


def value(ev, figure):
    [found] = dict(ev.metrics(figure, confidence_level=None)).values()
    return found


@cache
def shuffled_answers(task):
    truth, scores = (np.repeat(part, COPIES, axis=0) for part in sample(task))
    return evaluate(task, truth, y_pred=np.random.default_rng(1).permutation(answers(task, scores)))


@cache
def class_shares_as_scores(task):
    truth, scores = sample(task)
    shares = np.bincount(truth) / ROWS if task == "multiclass" else truth.mean(axis=0)
    return evaluate(task, truth, np.broadcast_to(shares, scores.shape))


@cache
def commonest_answer(task):
    truth, _ = sample(task)
    seen, times = np.unique(truth, axis=0, return_counts=True)
    return evaluate(task, truth, y_pred=np.broadcast_to(seen[times.argmax()], truth.shape))


@cache
def shuffled_confidence(task):
    truth, scores = (np.repeat(part, COPIES, axis=0) for part in sample(task))
    confidence = np.random.default_rng(1).random(len(truth))
    return evaluate(task, truth, y_pred=answers(task, scores), top_score=confidence)


# As in docs/metrics.md. Other figures of decisions shuffle the answers, and other figures of
# scores give every item the class shares.
OWN_NO_SKILL_MODEL = {
    "accuracy": commonest_answer,
    "exact_match": commonest_answer,
    "hamming_loss": class_shares_as_scores,
    "aurc": shuffled_confidence,
}
WITHOUT_CHANCE = {"chance", "coverage", "set_accuracy", "selection_rate"}


def no_skill_model(name, task, figure):
    if name in OWN_NO_SKILL_MODEL and not figure.startswith("accuracy_macro"):
        return OWN_NO_SKILL_MODEL[name](task)
    shuffled = shuffled_answers(task)
    return shuffled if accepts(shuffled, figure) else class_shares_as_scores(task)


@pytest.mark.parametrize("name", METRICS)
def test_chance_is_what_a_model_without_skill_gets(name):
    stated, simulated = {}, {}
    for task, figure in figures(name):
        stated[task, figure] = row(evaluate(task, *sample(task)), figure)["chance"]
        if name in WITHOUT_CHANCE or "_samples" in figure:
            simulated[task, figure] = np.nan
        elif task == "multilabel" and figure.endswith("[1]"):
            # The binary task is this label on its own.
            simulated[task, figure] = simulated["binary", figure.removesuffix("[1]")]
        else:
            simulated[task, figure] = value(no_skill_model(name, task, figure), figure)
            assert np.isfinite(simulated[task, figure]), (task, figure)
    assert stated == pytest.approx(simulated, abs=0.01, rel=0.02, nan_ok=True)


def test_no_field_of_a_metric_has_a_default():
    assert {(one.default, one.default_factory) for one in fields(Definition)} == {(MISSING,) * 2}


@pytest.mark.parametrize("name", METRICS)
def test_a_metric_says_whether_it_moves_with_prevalence(name):
    task, figure = figures(name)[0]
    task, figure = ("multiclass", figure) if "k" in METRICS[name].parameters else (task, figure)
    truth, scores = sample(task)
    weights = np.where(truth.reshape(ROWS, -1)[:, 0] == 1, 5.0, 1.0)
    before, after = (
        value(evaluate(task, truth, scores, sample_weight=one).at(POLICIES[task]), figure)
        for one in (None, weights)
    )
    assert METRICS[name].moves_with_prevalence == (abs(before - after) > 1e-9)


def with_a_review_queue(task, rows, weighted):
    truth, scores = sample(task)
    weights = np.random.default_rng(2).uniform(0.2, 2, ROWS)[rows] if weighted else None
    return evaluate(task, truth[rows], scores[rows], sample_weight=weights).at(POLICIES[task])


@cache
def resamples(task, weighted):
    """A plain bootstrap: whole rows drawn with replacement, and evaluated from the start."""
    draws = np.random.default_rng(3).integers(0, ROWS, (RESAMPLES, ROWS))
    return [with_a_review_queue(task, rows, weighted) for rows in draws]


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", METRICS)
def test_an_interval_agrees_with_a_plain_bootstrap(name, weighted):
    """With this many rows every sound method is close to the normal interval."""
    wrong = {}
    for task, figure in figures(name):
        stated = row(with_a_review_queue(task, np.arange(ROWS), weighted), figure, 0.95)
        reach = Z * np.std([value(point, figure) for point in resamples(task, weighted)], ddof=1)
        if reach < 1e-12:
            continue  # Such as the top two of two classes.
        below, above = (stated["value"] - stated["low"]), (stated["high"] - stated["value"])
        width, lean = (above + below) / (2 * reach), (above - below) / (2 * reach)
        # The reference is good to about 10%, and allowances for unseen mistakes only widen.
        if not (0.85 < width < 1.25 and abs(lean) < 0.2):
            wrong[task, figure] = f"{width:.2f} times as wide, and off centre by {lean:.2f}"
    assert wrong == {}


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.is_share])
def test_a_proportion_of_items_has_wilsons_interval(name):
    """On few rows, where methods differ. The ends are where the score test just rejects."""
    checked = 0
    for task, figure in figures(name):
        stated = row(with_a_review_queue(task, np.arange(60), False), figure, 0.95)
        share, whole = stated["value"], stated["whole"]
        pools_decisions = "_micro" in figure or (task == "multilabel" and not whole <= 60)
        if np.isnan(whole) or pools_decisions:
            continue
        ends = np.roots([1 + Z**2 / whole, -2 * share - Z**2 / whole, share**2])
        assert [stated["low"], stated["high"]] == pytest.approx(sorted(ends)), (task, figure)
        checked += 1
    assert checked or name == "hamming_loss"
