"""How often a 95% interval holds the true value, in samples from populations that we know.

Run `python -m benchmarks.intervals [SAMPLES]`. The true values come from one huge sample.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.harness import print_table
from prcbook.core.build import build_predictions
from prcbook.core.decisions import Decisions
from prcbook.core.measure import measure
from prcbook.core.multilabel import build_multilabel
from prcbook.core.query import resolve
from prcbook.uncertainty.intervals import Uncertainty

SAMPLES = 1000
POPULATION = 1_000_000
TARGET = (0.93, 0.97)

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


def multilabel(random: np.random.Generator, n: int) -> Decisions:
    shares = np.array([0.4, 0.3, 0.2, 0.2])
    busy = random.choice([0.5, 1.5], (n, 1))
    truth = random.random((n, len(shares))) < shares * busy
    return Decisions(build_multilabel(truth, calibrated(random, truth, shares, 2.0)))


ONE_CLASS = "accuracy precision recall specificity f1 mcc kappa roc_auc average_precision"
BINARY = f"{ONE_CLASS} balanced_accuracy aurc log_loss brier"
AVERAGES = "precision_macro f1_macro f1_weighted roc_auc_macro average_precision_macro"
MULTICLASS = f"accuracy balanced_accuracy mcc {AVERAGES} roc_auc_ovo log_loss"
MULTILABEL = f"exact_match hamming_loss set_accuracy f1_micro f1_samples {AVERAGES}"


@dataclass(frozen=True)
class Case:
    name: str
    sampler: Sampler
    metrics: str
    n: int = 500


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
LARGE = [Case("binary, 30% positive", binary(0.3, 1.5), "average_precision log_loss", n=5000)]


def coverage(case: Case, samples: int) -> dict[str, float]:
    """The share of samples whose interval holds the truth, among those that have an interval."""
    random = np.random.default_rng(0)
    population = case.sampler(random, POPULATION)
    queries = [resolve(population.predictions, name) for name in case.metrics.split()]
    truths = [measure(population, query).value for query in queries]
    held, tried = np.zeros((2, len(queries)))
    for _ in range(samples):
        uncertainty = Uncertainty(case.sampler(random, case.n))
        for index, query in enumerate(queries):
            low, high = uncertainty.of(query).interval()
            tried[index] += not math.isnan(low)
            held[index] += low <= truths[index] <= high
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


def main(samples: int) -> None:
    error = 2 * math.sqrt(0.95 * 0.05 / samples)
    print(f"{samples:,} samples each, so a figure is good to ±{error:.1%}.", end=" ")
    print("Bold is outside 93% to 97%.\n")
    show("Coverage of 95% intervals at n = 500", ORDINARY, samples)
    show("Coverage in hard cases", HARD, samples)
    show("Coverage at n = 5,000, with merged steps and coin tosses", LARGE, samples)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else SAMPLES)
