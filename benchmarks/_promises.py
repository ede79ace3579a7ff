"""One trial of each kind of guarantee, on a population that makes it hard to keep.

A trial draws a sample, chooses a policy, and says whether it misses in the population.
"""

from functools import cache

import numpy as np

from benchmarks._populations import CONFIDENCE, TARGET, Population, target_test, traps
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.core.data.multilabel import build_multilabel
from prcbook.core.data.validation import build_predictions
from prcbook.core.policy.policies import spread

GROUPS = 4


@cache
def _balanced():
    return target_test()[0]


@cache
def _cliff():
    return next(one for one in traps() if one.name == "perfect, then flat")


@cache
def _two_cliffs():
    """The upper half of the scores is a cliff for positives, the lower half one for negatives."""
    half = _cliff()
    scores = np.r_[0.5 + half.scores / 2, 0.5 - half.scores / 2]
    positives, negatives = (
        np.r_[half.positives, half.negatives],
        np.r_[half.negatives, half.positives],
    )
    return Population("two cliffs", half.size, scores, positives, negatives)


def _threshold(**targets):
    def trial(rng, confidence=CONFIDENCE):
        population = _balanced()
        chosen = choose_threshold(population.sample(rng), **targets, confidence_level=confidence)
        if not chosen.reached:
            return False
        rates = population.rates(chosen.policy.threshold)
        return any(
            rates[name] > level if name == "fpr" else rates[name] < level
            for name, level in targets.items()
        )

    return trial


def _band(rng, confidence=CONFIDENCE):
    population = _two_cliffs()
    request = {"precision": TARGET, "npv": TARGET, "confidence_level": confidence}
    chosen = choose_band(population.sample(rng), **request)
    if not chosen.reached:
        return False
    precision = population.rates(chosen.policy.upper)["precision"]
    return min(precision, population.rates(chosen.policy.lower, strictly=True)["npv"]) < TARGET


def _any_short(cuts):
    return any(cut is not None and _cliff().rates(cut)["precision"] < TARGET for cut in cuts)


def _min_score(**scope):
    def trial(rng, confidence=CONFIDENCE):
        right, scores = np.concatenate([_cliff().draw(rng) for _ in range(2)], axis=1)
        given = rng.integers(GROUPS, size=len(scores))
        truth = np.where(right > 0, given, (given + 1) % GROUPS)
        predictions = build_predictions(truth, y_pred=given, top_score=scores)
        chosen = choose_min_score(
            predictions, precision=TARGET, confidence_level=confidence, **scope
        )
        return chosen.reached and _any_short(spread(chosen.policy.min_score, predictions.labels))

    return trial


def _labels(rng, confidence=CONFIDENCE):
    truth, scores = np.stack([_cliff().draw(rng) for _ in range(GROUPS)], axis=2)
    predictions = build_multilabel(truth, scores)
    chosen = choose_threshold(predictions, precision=TARGET, confidence_level=confidence)
    return chosen.reached and _any_short(chosen.policy.threshold.values())


TRIALS = {
    "recall": _threshold(recall=0.95),
    "false positive rate": _threshold(fpr=0.05),
    "precision and recall": _threshold(precision=0.85, recall=0.7),
    "band: precision and NPV": _band,
    "one minimum score": _min_score(),
    "one minimum score, every class": _min_score(every_class=True),
    "a minimum score per class": _min_score(per_class=True),
    "a threshold per label": _labels,
}
