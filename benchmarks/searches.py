"""How long each search takes on a million distinct scores, once the tally exists."""

import sys
import tracemalloc
from functools import partial

import numpy as np
from scipy.special import expit, softmax

from benchmarks import harness
from prcbook.choosing import judging
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.choosing.costs import Costs
from prcbook.core.data.validation import build_predictions
from prcbook.core.metrics.metric import Metric
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.guarantee import coin

ROWS = 1_000_000
CLASSES = 20
COSTS = Costs(fp=5, fn=50, review=1)
AMOUNTS = np.random.default_rng(1).lognormal(3.8, 0.9, ROWS)
BY_ITEM = Costs(fp=5, fn=AMOUNTS, review=1)
LEVELS = {0: 0.99, "*": 0.9}
POOLS = {k: k % 5 for k in range(CLASSES)}
ROI = Metric("roi", lambda c: 40 * c.tp - 5 * c.fp - c.unclassified)
MATRIX = Costs(matrix=abs(np.subtract.outer(range(CLASSES), range(CLASSES))), review=1)

THRESHOLDS = {
    "precision": {"precision": 0.95},
    "best F1": {"maximize": "f1"},
    "best MCC": {"maximize": "mcc"},
    "a metric of one's own": {"maximize": ROI},
    "costs": {"costs": COSTS},
    "costs by item": {"costs": BY_ITEM},
    "an alert budget": {"max_flagged": 0.01},
    "specificity, guaranteed": {"specificity": 0.95, "confidence_level": 0.9},
    "precision, guaranteed": {"precision": 0.95, "confidence_level": 0.9},
    "recall and FPR, guaranteed": {"recall": 0.8, "fpr": 0.2, "confidence_level": 0.9},
}
BANDS = {
    "precision and NPV": {"precision": 0.95, "npv": 0.95},
    "precision and recall": {"precision": 0.95, "recall": 0.95},
    "costs": {"costs": COSTS},
    "costs, recall and a budget": {"costs": COSTS, "recall": 0.9, "max_review": 0.2},
    "costs by item": {"costs": BY_ITEM},
    "costs by item and both budgets": {"costs": BY_ITEM, "max_review": 0.1, "max_flagged": 0.1},
    "a budget alone": {"max_review": 0.1},
    "best F1 within a budget": {"maximize": "f1", "max_review": 0.1},
    "best MCC within a budget": {"maximize": "mcc", "max_review": 0.1},
    "targets in conflict": {"precision": 0.99, "npv": 0.99, "max_review": 0.1},
    "precision and NPV, guaranteed": {"precision": 0.95, "npv": 0.95, "confidence_level": 0.9},
}
EACH = {"per_class": True}
MIN_SCORES = {
    "precision": {"precision": 0.95},
    "precision in every class": {"precision": 0.95, "every_class": True},
    "a cost matrix": {"costs": MATRIX},
    "best macro F1 within a budget": {"maximize": "f1_macro", "max_review": 0.1},
    "precision, guaranteed": {"precision": 0.95, "confidence_level": 0.9},
    "per class: precision": {"precision": 0.95, **EACH},
    "per class: a budget alone": {"max_review": 0.1, **EACH},
    "per class: a cost matrix and a budget": {"costs": MATRIX, "max_review": 0.1, **EACH},
    "per class: targets in conflict": {"precision": 0.99, "max_review": 0.1, **EACH},
    "per class: precision, guaranteed": {"precision": 0.95, "confidence_level": 0.9, **EACH},
    "costs by item": {"costs": Costs(fp=AMOUNTS, review=10)},
    "per class: a precision for each": {"precision": LEVELS, **EACH},
    "per pool: guaranteed": {"precision": 0.95, "confidence_level": 0.9, "pool": POOLS, **EACH},
    "per pool: costs and a budget": {"costs": MATRIX, "max_review": 0.1, "pool": POOLS, **EACH},
}


def binary(rows):
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.3
    predictions = build_predictions(truth, expit(rng.normal(size=rows) + 2.4 * truth - 1.2))
    predictions.class_tally(1)
    return predictions


def multiclass(rows):
    rng = np.random.default_rng(0)
    truth = rng.integers(CLASSES, size=rows)
    logits = rng.normal(size=(rows, CLASSES))
    logits[np.arange(rows), truth] += np.linspace(2.5, 4, CLASSES)[truth]
    predictions = build_predictions(truth, softmax(2 * logits, axis=1))
    assert predictions.top_tally
    assert predictions.top_tallies
    return predictions


def from_cold(chooser, predictions, request):
    """A search that works out its guarantee's rules anew, as a first call does."""
    coin.first_stage.cache_clear()
    coin.second_stage.cache_clear()
    return chooser(predictions, **request)


def rows_for(chooser, predictions, requests):
    for name, request in requests.items():
        timing = harness.timed(partial(from_cold, chooser, predictions, request), repeats=3)
        chosen = timing.result
        if judging.met(Decisions(predictions, chosen.policy)) not in (None, chosen.reached):
            sys.exit(f"The rows disagree with the search for {name}: {chosen.explanation}")
        bounded = "no fast exact" in chosen.explanation or "too many" in chosen.explanation
        yield [
            f"`{chooser.__name__}`",
            name,
            "bounded" if bounded else "exact",
            harness.duration(timing.seconds),
            harness.reached(timing.seconds < 1),
        ]


def best_f1(rows):
    predictions = binary(rows)
    tally = predictions.class_tally(1)
    assert predictions.fingerprint
    search = partial(choose_threshold, predictions, maximize="f1")
    timing = harness.timed(search)
    tracemalloc.start()
    search()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    everywhere = 2 * tally.tp / (tally.tp + tally.fp + tally.positives)
    best = tally.thresholds[everywhere.argmax()]
    harness.agree("the best-F1 threshold", timing.result.policy.threshold, best, tolerance=0)
    return [f"{rows:,}", harness.duration(timing.seconds), f"{peak / 2**20:.1f} MiB"]


def main():
    two_classes = binary(ROWS)
    table = [
        *rows_for(choose_threshold, two_classes, THRESHOLDS),
        *rows_for(choose_band, two_classes, BANDS),
        *rows_for(choose_min_score, multiclass(ROWS), MIN_SCORES),
    ]
    harness.print_table(
        f"Searches on {ROWS:,} distinct scores ({CLASSES} classes for minimum scores)",
        ["chooser", "request", "search", "time", "under a second"],
        table,
    )
    harness.print_table(
        "The best-F1 search alone", ["rows", "time", "peak memory"], [best_f1(10 * ROWS)]
    )


if __name__ == "__main__":
    main()
