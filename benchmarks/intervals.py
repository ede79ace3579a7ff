"""How often a 95% interval holds the true value, in samples from populations that we know.

The true values come from one huge sample. `--full` takes more samples and adds the
hard cases and the differences between models.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.harness import print_table
from prcbook.core.data.multilabel import build_multilabel
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.validation import build_predictions
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import resolve
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.differences import Differences
from prcbook.uncertainty.intervals import Uncertainty

SAMPLES, FULL_SAMPLES = 400, 1000
POPULATION = 1_000_000
TARGET = (0.92, 0.975)

Sampler = Callable[[np.random.Generator, int], Decisions]


def calibrated(random: np.random.Generator, truth: np.ndarray, share, separation) -> np.ndarray:
    """The true probability of the class, given a marker that is normal within each class."""
    marker = random.normal(separation * truth)
    logit = separation * (marker - separation / 2) + np.log(share / (1 - share))
    return 1 / (1 + np.exp(-logit))


def binary(share: float, separation: float, weighted: bool = False) -> Sampler:
    def sample(random: np.random.Generator, n: int) -> Decisions:
        truth = random.random(n) < share
        weights = random.gamma(2, size=n) * (1 + truth) if weighted else None
        scores = calibrated(random, truth, share, separation)
        return Decisions(build_predictions(truth, scores, sample_weight=weights))

    return sample


def multiclass(sizes: list[float], separation: float) -> Sampler:
    shares = np.array(sizes) / sum(sizes)

    def sample(random: np.random.Generator, n: int) -> Decisions:
        truth = random.choice(len(shares), n, p=shares)
        markers = random.normal(separation * (truth[:, None] == np.arange(len(shares))))
        odds = shares * np.exp(separation * markers)
        scores = odds / odds.sum(axis=1, keepdims=True)
        return Decisions(build_predictions(truth, scores, labels=range(len(shares))))

    return sample


def mislabelled(random: np.random.Generator, n: int) -> Decisions:
    """Rare positives, of which a tenth look like any negative."""
    truth = random.random(n) < 0.02
    looks_positive = truth & (random.random(n) < 0.9)
    return Decisions(build_predictions(truth, calibrated(random, looks_positive, 0.02, 3.5)))


def answers(sizes: list[int], recalls: list[float]) -> Sampler:
    """Classes in fixed proportions. A mistake names the first class, or for that one the second."""

    def sample(random: np.random.Generator, n: int) -> Decisions:
        truth = np.resize(np.repeat(np.arange(len(sizes)), sizes), n)
        given = np.where(random.random(n) < np.array(recalls)[truth], truth, truth == 0)
        return Decisions(build_predictions(truth, y_pred=given, labels=range(len(sizes))))

    return sample


def multilabel(random: np.random.Generator, n: int) -> Decisions:
    shares = np.array([0.4, 0.3, 0.2, 0.2])
    busy = random.choice([0.5, 1.5], (n, 1))
    truth = random.random((n, len(shares))) < shares * busy
    return Decisions(build_multilabel(truth, calibrated(random, truth, shares, 2.0)))


ONE_CLASS = "accuracy precision recall specificity f1 mcc kappa roc_auc average_precision"
BINARY = f"{ONE_CLASS} balanced_accuracy aurc log_loss brier"
ANSWERS = "accuracy balanced_accuracy mcc kappa precision_macro f1_macro f1_weighted"
AVERAGES = "precision_macro f1_macro f1_weighted roc_auc_macro average_precision_macro"
MULTICLASS = f"accuracy balanced_accuracy mcc {AVERAGES} roc_auc_ovo log_loss"
MULTILABEL = f"exact_match hamming_loss set_accuracy f1_micro f1_samples {AVERAGES}"


def blurred(random: np.random.Generator, decisions: Decisions) -> Decisions:
    """A somewhat worse model of the same items."""
    predictions = decisions.predictions
    scores = predictions.scores
    noisy = scores * np.exp(random.normal(scale=0.7, size=scores.shape))
    rest = 1 - scores if scores.ndim == 1 else noisy.sum(axis=1, keepdims=True) - noisy
    return Decisions(replace(predictions, scores=noisy / (noisy + rest)))


@dataclass(frozen=True)
class Case:
    """With `paired` set, the figure is the difference between a model and a blurred one."""

    name: str
    sampler: Sampler
    metrics: str
    n: int = 500
    paired: bool | None = None


ORDINARY = [
    Case("binary, 30% positive", binary(0.3, 1.5), BINARY),
    Case("binary, 10% positive", binary(0.1, 2.0), BINARY),
    Case("binary, weighted", binary(0.3, 1.5, weighted=True), BINARY),
    Case("5 classes", multiclass([3, 2, 2, 1, 1], 2.0), MULTICLASS),
    Case("4 labels", multilabel, MULTILABEL),
]
HARD = [
    Case("2% positive (10 items)", binary(0.02, 2.5), BINARY),
    Case("nearly perfect (AUC 0.998)", binary(0.3, 4.0), BINARY),
    Case("50 items", binary(0.3, 1.5), BINARY, n=50),
    Case("20 classes, long tail", multiclass([1 / k for k in range(1, 21)], 2.5), MULTICLASS),
]
HARD += [
    Case("5,000 items, 2% positive", HARD[0].sampler, BINARY, n=5000),
    Case("2,000 items, 20 classes", HARD[3].sampler, MULTICLASS, n=2000),
    Case("200 items, 20 classes", HARD[3].sampler, MULTICLASS, n=200),
    Case("10 positives, weak model", binary(0.02, 1.0), BINARY),
    Case("10 positives, some mislabelled", mislabelled, BINARY),
    Case("classes of 7, 10 and 2, one found", answers([7, 10, 2], [0.95, 0.05, 0.1]), ANSWERS, 19),
    Case("classes of 7, 10 and 2, most found", answers([7, 10, 2], [0.9, 0.9, 0.7]), ANSWERS, 19),
]
BINARY_GAPS = "accuracy precision recall f1 roc_auc average_precision log_loss"
MULTICLASS_GAPS = "accuracy f1_macro roc_auc_macro average_precision_macro"
DIFFERENCES = [
    Case(f"{task}, {'paired' if paired else 'unpaired'}", sampler, metrics, paired=paired)
    for task, sampler, metrics in [
        ("binary", ORDINARY[0].sampler, BINARY_GAPS),
        ("5 classes", ORDINARY[3].sampler, MULTICLASS_GAPS),
    ]
    for paired in (True, False)
]


def coverage(case: Case, samples: int) -> dict[str, float]:
    """The share of samples whose interval holds the truth, among those that have an interval."""
    random = np.random.default_rng(0)
    population = case.sampler(random, POPULATION)
    queries = [resolve(population.predictions, name) for name in case.metrics.split()]
    truths = np.array([measure(population, query).value for query in queries])
    if case.paired is not None:
        worse = blurred(random, population)
        truths = np.array([measure(worse, query).value for query in queries]) - truths
    held, tried = np.zeros((2, len(queries)))
    for _ in range(samples):
        sample = case.sampler(random, case.n)
        if case.paired is None:
            spreads = map(Uncertainty(sample).of, queries)
        else:
            other = blurred(random, sample if case.paired else case.sampler(random, case.n))
            differences = Differences(sample, other, case.paired, ResamplingPlan())
            spreads = map(differences.of, zip(queries, queries, strict=True))
        low, high = np.array([spread.interval() for spread in spreads]).T
        tried += ~np.isnan(low)
        held += (low <= truths) & (truths <= high)
    return dict(zip(case.metrics.split(), held / tried, strict=True))


def show(title: str, cases: list[Case], samples: int) -> None:
    results = [coverage(case, samples) for case in cases]

    def cell(share: float | None) -> str:
        if share is None:
            return ""
        return f"{share:.1%}" if TARGET[0] <= round(share, 3) <= TARGET[1] else f"**{share:.1%}**"

    names = dict.fromkeys(name for result in results for name in result)
    rows = [[f"`{name}`", *(cell(result.get(name)) for result in results)] for name in names]
    print_table(title, ["metric", *(case.name for case in cases)], rows)
    mean = np.mean([share for result in results for share in result.values()])
    error = 2 * math.sqrt(0.95 * 0.05 / samples)
    print(f"The mean is {mean:.1%}. With {samples:,} samples, each figure is good to ±{error:.1%}.")
    print(f"Bold is outside {TARGET[0]:.0%} to {TARGET[1]:.1%}.\n")


def main(full: bool) -> None:
    show("Coverage of 95% intervals at n = 500", ORDINARY, FULL_SAMPLES if full else SAMPLES)
    if full:
        show("Coverage in other cases", HARD, FULL_SAMPLES)
        show("Coverage of differences at n = 500", DIFFERENCES, FULL_SAMPLES)


if __name__ == "__main__":
    main("--full" in sys.argv)
