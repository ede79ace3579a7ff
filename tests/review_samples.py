"""Seeded predictions, and slow references that follow the textbook definitions."""

import numpy as np

import prcbook as pb


def binary(n=400, share=0.3, separation=1.5, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(n) < share).astype(int)
    logit = separation * (random.normal(separation * truth) - separation / 2)
    return truth, 1 / (1 + np.exp(-logit) * (1 - share) / share)


def multiclass(n=400, classes=4, separation=1.5, seed=0):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(2, classes + 2)
    truth = random.choice(classes, n, p=shares / shares.sum())
    odds = np.exp(separation * random.normal(separation * (truth[:, None] == np.arange(classes))))
    return truth, odds / odds.sum(axis=1, keepdims=True)


def multilabel(n=400, labels=3, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random((n, labels)) < random.choice([0.2, 0.6], (n, 1))).astype(int)
    return truth, 1 / (1 + np.exp(-random.normal(2 * truth - 1)))


TASKS = {"binary": binary, "multiclass": multiclass, "multilabel": multilabel}


def blur(scores, scale=0.8, seed=1, normalise=False):
    noisy = scores * np.exp(np.random.default_rng(seed).normal(scale=scale, size=scores.shape))
    return noisy / noisy.sum(axis=1, keepdims=True) if normalise else noisy / (noisy + 1 - scores)


def evaluation(task, n=400, **options):
    return pb.evaluate(*TASKS[task](n), **options)


def row_bootstrap(figure, n, draws=600):
    """`figure(rows)` in plain resamples of the rows."""
    random = np.random.default_rng(5)
    return np.array([figure(random.integers(n, size=n)) for _ in range(draws)])


def delong_covariance(truth, *models):
    """From every pair of a positive and a negative, as in DeLong, DeLong and Clarke-Pearson."""
    wins = [(np.sign(s[truth == 1, None] - s[None, truth == 0]) + 1) / 2 for s in models]
    of_positives, of_negatives = ([w.mean(axis=axis) for w in wins] for axis in (1, 0))
    return np.cov(of_positives) / (truth == 1).sum() + np.cov(of_negatives) / (truth == 0).sum()


def delong_variance(truth, scores, weights=None):
    """From each item's share of the other class below it, for samples too large for all pairs."""
    weights = np.ones(len(truth)) if weights is None else weights
    variance = 0.0
    for own in (truth == 1, truth == 0):
        order = np.argsort(scores[~own])
        others, below = scores[~own][order], np.r_[0, np.cumsum(weights[~own][order])]
        ends = (below[np.searchsorted(others, scores[own], side)] for side in ("left", "right"))
        placed, shares = sum(ends) / (2 * below[-1]), weights[own] / weights[own].sum()
        variance += (shares**2 @ (placed - shares @ placed) ** 2) / (1 - shares @ shares)
    return variance


def width(bounds):
    return bounds[1] - bounds[0]
