"""Pools whose truth is known, and how audits and stratified samples fare on them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from scipy.special import expit, logit, softmax

import prcbook as pb
from benchmarks import _groups
from prcbook.choosing.audit import Design, Pool
from prcbook.core.metrics.query import resolve
from prcbook.core.policy.decisions import decisions_of
from prcbook.uncertainty.intervals import intervals

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SIZE, BUDGET, CONFIDENCE = 200_000, 500, 0.9
BINARY = ("precision", "recall", "f1", "accuracy", "mcc", "roc_auc", "average_precision", "brier")
MULTICLASS = ("accuracy", "precision_macro", "recall_macro", "f1_macro", "kappa")


@dataclass(frozen=True)
class Population:
    """A pool whose labels an audit may look up. `make` gives its truth and its scores."""

    name: str
    make: Callable

    @cached_property
    def items(self):
        return self.make()

    @property
    def figures(self):
        return BINARY if self.items[1].ndim == 1 else MULTICLASS

    def evaluate(self, rows=slice(None), **design):
        truth, scores = self.items
        labels = range(2 if scores.ndim == 1 else scores.shape[1])
        return pb.evaluate(truth[rows], scores[rows], labels=labels, **design)

    def audits(self, trials, budget=BUDGET):
        """What `plan_audit` draws, without a sheet in between."""
        scores, random = self.items[1], np.random.default_rng(0)
        if scores.ndim == 1:
            pool = Pool((scores >= 0.5).astype(np.intp), scores.clip(0, 1), 1)
        else:
            pool = Pool(scores.argmax(axis=1), scores.max(axis=1).clip(0, 1))
        design = Design.of(pool, budget, random)
        for _ in range(trials):
            rows, strata = design.draw(random)
            weights = (design.sizes / design.labels)[strata]
            yield self.evaluate(rows, strata=strata, sample_weight=weights)

    def random_samples(self, trials):
        random = np.random.default_rng(0)
        for _ in range(trials):
            yield self.evaluate(random.choice(len(self.items[0]), BUDGET, replace=False))


def simulated(positive=0.02, gap=1.6, sharper=1.0, hidden=0.0, size=SIZE):
    """Calibrated scores, unless logits are `sharper` or a share of the positives is `hidden`."""
    random = np.random.default_rng(1)
    truth = (random.random(size) < positive).astype(np.int8)
    looks_positive = truth * (random.random(size) >= hidden)
    noise = random.standard_normal(size) + gap * (2 * looks_positive - 1)
    return truth, expit(sharper * (2 * gap * noise + logit(positive)))


def many_classes():
    random = np.random.default_rng(1)
    shares = 0.6 ** np.arange(8)
    truth = random.choice(8, SIZE, p=shares / shares.sum())
    noise = 2.5 * np.eye(8)[truth] + random.standard_normal((SIZE, 8))
    return truth, softmax(2.5 * noise + np.log(shares), axis=1)


def published(name, positive=None):
    with np.load(DATA / name) as stored:
        truth, scores = stored["y_true"], stored["proba"].astype(np.float64)
    return (truth, scores) if positive is None else (1 * (truth == positive), scores[:, positive])


RARE = Population("2% positive", simulated)
HIDDEN = Population("2%, of which 40% score like negatives", partial(simulated, hidden=0.4))
COMMON = Population("10% positive", partial(simulated, 0.1, 1.2))
SIMULATED = (
    RARE,
    Population("2%, logits tripled", partial(simulated, sharper=3)),
    Population("2%, of which 15% score like negatives", partial(simulated, hidden=0.15)),
    HIDDEN,
    COMMON,
)
CLASSES = Population("8 unequal classes", many_classes)
PUBLISHED = (
    Population("IMDB", partial(published, "cleanlab_imdb.npz", 1)),
    Population("20 Newsgroups, one class", partial(published, "cleanlab_20news.npz", 3)),
)
NEWS = Population("20 Newsgroups", partial(published, "cleanlab_20news.npz"))


@dataclass(frozen=True)
class Record:
    """For each figure: the mean squared error, the median width and the coverage."""

    error: np.ndarray
    width: np.ndarray
    coverage: np.ndarray

    @classmethod
    def of(cls, found, wanted):
        """From each trial's values, lows and highs. An undefined figure has no error."""
        value, low, high = np.moveaxis(np.array(found), 1, 0)
        held = (low <= wanted) & (wanted <= high)
        error = np.nanmean((value - wanted) ** 2, axis=0)
        return cls(error, np.nanmedian(high - low, axis=0), held.mean(axis=0))


def record(samples, wanted, figures):
    found = []
    for ev in samples:
        decisions = decisions_of(ev)
        queries = [resolve(decisions.predictions, name) for name in figures]
        found.append(
            [[ev.metric(x) for x in figures], *np.transpose(intervals(decisions, queries))]
        )
    return Record.of(found, np.array([wanted.metric(name) for name in figures]))


def with_ssepy(population, trials):
    """Its own example's recipe: k-means strata of the scores and Neyman's allocation.

    It estimates means, so precision is the true positives over the known flagged share, and
    recall is the true positives over the positives. It has no interval for such a ratio.
    """
    import random

    from sklearn.cluster import KMeans
    from ssepy import ModelPerformanceEvaluator

    (truth, scores), found = population.items, []
    flagged = scores >= 0.5
    share = flagged.mean()
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  It draws from the global generators.
    peer = ModelPerformanceEvaluator(np.c_[scores * flagged, scores], BUDGET)
    peer.stratify_data(KMeans(8, random_state=0, n_init="auto"), X=scores)
    means = [scores[peer.strata_labels == k].mean() for k in np.unique(peer.strata_labels)]
    peer.allocate_budget("neyman", variances=[mean * (1 - mean) for mean in means])
    for _ in range(trials):
        rows = peer.sample("ssrs")
        labels = np.c_[truth[rows] * flagged[rows], truth[rows]].astype(np.float64)
        both = (peer.compute_estimate(labels, estimator)[0] for estimator in ("ht", "df"))
        found.append([[hits / share, hits / positives] for hits, positives in both])
    whole = population.evaluate()
    wanted = np.array([whole.metric("precision"), whole.metric("recall")])
    # The better of its two estimators for each figure.
    return ((np.array(found) - wanted) ** 2).mean(axis=0).min(axis=0)


def guarantee(population, samples, **target):
    """How often a guarantee is given, how often it misses, and the figure that it maximised."""
    whole, found = population.evaluate(), []
    [(name, level)] = target.items()
    is_binary = whole.task == "binary"
    gain = {"precision": "recall", "recall": "specificity"}.get(name, "recall")
    name, gain = (name, gain) if is_binary else ("accuracy", "coverage")

    def choose(ev, **more):
        with warnings.catch_warnings(action="ignore", category=pb.TargetWarning):
            if is_binary:
                return ev.choose_threshold(**target, maximize=gain, **more).policy
            return ev.choose_min_score(**target, **more).policy

    for ev in samples:
        policy = choose(ev, confidence_level=CONFIDENCE)
        point = None if policy == pb.Abstain() else whole.at(policy)
        found.append([1, point.metric(name) < level, point.metric(gain)] if point else [0, 0, 0])
    given, missed, gained = np.mean(found, axis=0)
    best = choose(whole)
    return given, missed, np.nan if best == pb.Abstain() else gained / whole.at(best).metric(gain)


def flat(level=0.8):
    """The hardest case: every threshold has a precision just short of the target."""
    random = np.random.default_rng(1)
    truth = np.diff(np.floor((level - 1e-4) * np.arange(SIZE + 1))).astype(np.int8)
    return truth, np.sort(expit(2 * random.standard_normal(SIZE) - 3))[::-1]


FLAT = Population("flat, just short of 80%", flat)


def by_class(population, trials, rates=(0.01, 0.1), fixed=False):
    """Samples that keep each class at its own rate: by chance, or in `fixed` numbers."""
    truth, random = population.items[0], np.random.default_rng(0)
    rates, classes = np.array(rates), [np.flatnonzero(truth == k) for k in range(len(rates))]
    for _ in range(trials):
        sizes = np.array(list(map(len, classes)))
        sizes = np.rint(sizes * rates).astype(int) if fixed else random.binomial(sizes, rates)
        rows = np.concatenate([random.choice(*pair) for pair in zip(classes, sizes, strict=True)])
        yield population.evaluate(rows, sample_weight=1 / rates[truth[rows]])


def by_region(population, trials):
    """Three strata that say nothing of the scores, of which the largest is barely sampled."""
    size, random = len(population.items[0]), np.random.default_rng(0)
    ends, labels = size * np.array([0, 1, 3, 10]) // 10, np.array([1500, 500, 300])
    strata, order = np.repeat(np.arange(3), labels), random.permutation(size)
    for _ in range(trials):
        rows = order[random.integers(ends[strata], ends[strata + 1])]
        weights = (np.diff(ends) / labels)[strata]
        yield population.evaluate(rows, strata=strata, sample_weight=weights)


def grouped_audits(trials, count=300):
    """Audits of pools of a few hundred customers, against the population that those come from."""
    random = np.random.default_rng(0)
    for _ in range(trials):
        truth, scores, groups = _groups.EQUAL.draw("binary", count, random)
        design = Design.of(Pool((scores >= 0.5).astype(np.intp), scores, 1), BUDGET, random)
        rows, strata = design.draw(random)
        weights = (design.sizes / design.labels)[strata]
        yield pb.evaluate(
            truth[rows], scores[rows], strata=strata, sample_weight=weights, groups=groups[rows]
        )


GROUPED = Population(
    "300 groups of 10",
    lambda: _groups.UNRELATED.draw("binary", 40_000, np.random.default_rng(1))[:2],
)
