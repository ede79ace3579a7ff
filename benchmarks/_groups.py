"""Simulated populations of grouped rows, and how intervals and guarantees fare on them."""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, softmax

import prcbook as pb
from prcbook.core.metrics.query import resolve
from prcbook.core.policy.decisions import decisions_of
from prcbook.uncertainty.intervals import intervals

POSITIVE, TARGET, CONFIDENCE = 0.3, 0.8, 0.9
CLASS_SHARES = (0.4, 0.3, 0.3)
FIGURES = {
    "binary": ("precision", "recall", "f1", "accuracy", "mcc", "roc_auc", "average_precision",
               "brier"),
    "multiclass": ("accuracy", "f1_macro", "kappa", "roc_auc_macro", "log_loss"),
    "multilabel": ("f1_micro", "f1_macro", "exact_match", "average_precision_macro"),
}  # fmt: skip


@dataclass(frozen=True)
class Design:
    """Groups of `rows` rows, or of that many on average, that share a part of their noise.

    A group has one true class, unless it shares nothing.
    """

    name: str
    rows: int
    shared: float
    geometric: bool = False

    def groups(self, count, random):
        sizes = random.geometric(1 / self.rows, count) if self.geometric else self.rows
        return np.repeat(np.arange(count), sizes)

    def noise(self, groups, random, *width):
        own = random.standard_normal((len(groups), *width))
        common = random.standard_normal((groups[-1] + 1, *width))[groups]
        return np.sqrt(self.shared) * common + np.sqrt(1 - self.shared) * own

    def truth(self, task, groups, random, positive=POSITIVE):
        units = groups if self.shared else np.arange(len(groups))
        if task == "multiclass":
            return random.choice(3, units[-1] + 1, p=CLASS_SHARES)[units]
        width = () if task == "binary" else (3,)
        return (random.random((units[-1] + 1, *width)) < positive).astype(np.int8)[units]

    def scores(self, task, truth, groups, random):
        if task == "multiclass":
            return softmax(1.5 * (1.5 * np.eye(3)[truth] + self.noise(groups, random, 3)), axis=1)
        return expit(2 * (2 * truth - 1 + self.noise(groups, random, *truth.shape[1:])))

    def draw(self, task, count, random):
        groups = self.groups(count, random)
        truth = self.truth(task, groups, random)
        return truth, self.scores(task, truth, groups, random), groups


EQUAL = Design("10 rows", 10, 0.6)
UNEQUAL = Design("geometric sizes, mean 10", 10, 0.6, geometric=True)
COPIES = Design("5 near copies", 5, 0.97)
UNRELATED = Design("10 unrelated rows", 10, 0.0)
DESIGNS = (EQUAL, UNEQUAL, COPIES, UNRELATED)


@cache
def true_figures(task):
    """A lone row is distributed alike in every design, so one large sample serves them all."""
    truth, scores, _ = UNRELATED.draw(task, 40_000, np.random.default_rng(1))
    ev = pb.evaluate(truth, scores)
    return np.array([ev.metric(name) for name in FIGURES[task]])


def coverage(task, design, count, trials, grouped=True):
    """For each figure, the share of 95% intervals that hold its true value."""
    random, wanted, held = np.random.default_rng(count), true_figures(task), []
    for _ in range(trials):
        truth, scores, groups = design.draw(task, count, random)
        if len(np.unique(truth)) < 2 + (task == "multiclass"):
            continue
        decisions = decisions_of(pb.evaluate(truth, scores, groups=groups if grouped else None))
        queries = [resolve(decisions.predictions, name) for name in FIGURES[task]]
        low, high = np.transpose(intervals(decisions, queries))
        held.append((low <= wanted) & (wanted <= high))
    return np.mean(held, axis=0)


def false_verdicts(design, count, trials, grouped=True):
    """How often equally good models differ in F1, accuracy or AUC, or a slice is found worse."""
    random, found = np.random.default_rng(count), []
    for _ in range(trials):
        truth, scores, groups = design.draw("binary", count, random)
        data = pd.DataFrame({"slice": groups % 3})
        first, second = (
            pb.evaluate(truth, each, data=data, groups=groups if grouped else None)
            for each in (scores, design.scores("binary", truth, groups, random))
        )
        both = pb.compare({"a": first, "b": second})
        ends = [both.interval(name)["b"] for name in ("f1", "accuracy", "roc_auc")]
        weakest = first.by("slice")._review.weakest  # noqa: SLF001
        found.append(
            [*(low > 0 or high < 0 for low, high in ends), bool(weakest and weakest.beyond_noise)]
        )
    return np.mean(found, axis=0)


def true_rates(threshold):
    """The precision and the recall of a threshold in the binary population."""
    cut = logit(threshold) / 2
    recall, alarms = ndtr(1 - cut), ndtr(-1 - cut)
    return POSITIVE * recall / (POSITIVE * recall + (1 - POSITIVE) * alarms), recall


def chosen_threshold(truth, scores, groups, **target):
    ev = pb.evaluate(truth, scores, labels=[0, 1], groups=groups)
    with warnings.catch_warnings(action="ignore", category=pb.TargetWarning):
        point = ev.choose_threshold(**target, confidence_level=CONFIDENCE)
    return point.policy.rule.get("threshold")


def guarantee(design, count, trials, grouped=True):
    """How often precision and recall miss a guaranteed 80%, and how much recall is kept."""
    best = true_rates(brentq(lambda cut: true_rates(cut)[0] - TARGET, 0.01, 0.99))[1]
    random, found = np.random.default_rng(count), []
    for _ in range(trials):
        truth, scores, groups = design.draw("binary", count, random)
        sample = truth, scores, groups if grouped else None
        precise = chosen_threshold(*sample, precision=TARGET)
        complete = chosen_threshold(*sample, recall=TARGET, maximize="specificity")
        precision, recall = (1, 0) if precise is None else true_rates(precise)
        short = complete is not None and true_rates(complete)[1] < TARGET
        found.append([precision < TARGET, short, recall / best])
    return np.mean(found, axis=0)


def flat_misses(design, count, trials, grouped=True):
    """The hardest case: every threshold has a precision just short of 80%, so any choice misses."""
    random, misses = np.random.default_rng(count), 0
    for _ in range(trials):
        groups = design.groups(count, random)
        truth = design.truth("binary", groups, random, positive=TARGET - 1e-4)
        sample = truth, expit(design.noise(groups, random)), groups if grouped else None
        misses += chosen_threshold(*sample, precision=TARGET) is not None
    return misses / trials
