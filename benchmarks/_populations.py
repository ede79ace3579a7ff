"""Populations whose true rates are known at every threshold, and samples drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, expit

from prcbook.core.data.predictions import RowPredictions
from prcbook.core.data.validation import build_predictions
from prcbook.core.tally.tally import Tally

TARGET = 0.95
CONFIDENCE = 0.9
JUST_SHORT = 0.949
_ATOMS = 200_000


@dataclass(frozen=True, eq=False)
class Population:
    """The mass of positives and of negatives at each score, and the size of a sample."""

    name: str
    size: int
    scores: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray

    @cached_property
    def _atoms(self):
        mass = np.r_[self.positives, self.negatives]
        truth = np.arange(len(mass)) < len(self.scores)
        return np.tile(self.scores, 2), truth, mass / mass.sum()

    @cached_property
    def _cumulative(self):
        return np.cumsum(self._atoms[2])

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(*self._atoms)

    def draw(self, rng):
        """The truth and the scores of one sample."""
        scores, truth, _ = self._atoms
        picked = np.searchsorted(self._cumulative[:-1], rng.random(self.size), side="right")
        return truth[picked], scores[picked]

    def sample(self, rng) -> RowPredictions:
        truth, scores = self.draw(rng)
        return build_predictions(truth, scores, labels=[False, True])

    def rates(self, threshold, strictly=False):
        """The true rates of calling everything from a threshold up positive."""
        tp, fp = self.tally.above(threshold, strictly)
        fn, tn = self.tally.positives - tp, self.tally.negatives - fp
        return {
            "precision": tp / (tp + fp) if tp + fp else 1.0,
            "npv": tn / (tn + fn) if tn + fn > 1e-12 else 1.0,
            "recall": tp / (tp + fn),
            "fpr": fp / (fp + tn),
            "coverage": tp + fp,
        }

    def best(self, name):
        """The most "recall" or "coverage" of any threshold that truly meets the target."""
        tally = self.tally
        good = tally.thresholds[tally.tp >= TARGET * (tally.tp + tally.fp)]
        return self.rates(good[-1])[name] if len(good) else 0.0


def gaussian(name, size, share, shift, score: Callable, noise=0.0) -> Population:
    """z is standard normal, plus `shift` for a positive and minus it for a negative.

    A share `noise` of the positives with z above 3.2 are labelled negative.
    """
    z = np.linspace(-8, 8, _ATOMS)
    positives = share * np.exp(-((z - shift) ** 2) / 2)
    negatives = (1 - share) * np.exp(-((z + shift) ** 2) / 2)
    flipped = noise * positives * (z > 3.2)
    return Population(name, size, score(z), positives - flipped, negatives + flipped)


def shaped(name, size, precision: Callable, atoms=_ATOMS) -> Population:
    """Evenly spread scores, where `precision(u)` is the true precision of the top share u."""
    top = np.arange(1, atoms + 1) / atoms
    positives = np.diff(top * precision(top), prepend=0)
    assert (abs(positives * atoms - 0.5) <= 0.5 + 1e-9).all(), f"{name} is no population"
    return Population(
        name, size, 1 - top + 0.5 / atoms, positives.clip(0), (1 / atoms - positives).clip(0)
    )


def _sigmoid(slope, offset=0.0):
    return lambda z: expit(slope * z + offset)


def _flat(top):
    return np.full(len(top), JUST_SHORT)


def target_test():
    """The six on which the share of the best possible recall is averaged."""
    return [
        gaussian("balanced, small", 1000, 0.5, 1, _sigmoid(2)),
        gaussian("balanced", 5000, 0.5, 1, _sigmoid(2)),
        gaussian("rare", 10_000, 0.05, 1.6, _sigmoid(3.2, -2.94)),
        gaussian("saturated", 3000, 0.3, 1.2, _sigmoid(6)),
        gaussian("noisy top", 3000, 0.5, 1.4, _sigmoid(2), noise=0.15),
        gaussian("coarse", 2000, 0.5, 1.2, lambda z: expit(2.4 * z).round(1)),
    ]


def others():
    """Other shapes, so that the method is not fitted to those six."""
    return [
        gaussian("tiny, strong model", 120, 0.5, 2, _sigmoid(4)),
        gaussian("small class", 2000, 0.05, 2.5, _sigmoid(5, -2.94)),
        gaussian("mostly right", 400, 0.92, 0.9, _sigmoid(1.8, 2.44)),
        gaussian("very noisy top", 1000, 0.5, 1.4, _sigmoid(2), noise=0.4),
        gaussian("weak model", 20_000, 0.5, 0.7, _sigmoid(1.4)),
    ]


def traps():
    """Where true precision is just short of the target over many thresholds."""
    return [
        shaped("flat", 3000, _flat),
        shaped("flat, small", 200, _flat),
        shaped("zig-zag", 3000, lambda u: TARGET + 0.0014 * np.sin(30 * u) - 0.0005),
        shaped("ten tied values", 3000, _flat, atoms=10),
        shaped(
            "perfect, then flat", 3000, lambda u: np.maximum(np.minimum(0.4 / u, 1), JUST_SHORT)
        ),
        shaped("flat, good, flat", 3000, _bump),
    ]


def _bump(top):
    errors = np.interp(top, [0, 0.1, 0.5, 0.55, 1], [0, 0.1, 0.1, 0.55, 1]) * (1 - JUST_SHORT)
    return 1 - errors / top


def uncorrected(predictions) -> float | None:
    """The most lenient threshold that passes its own binomial test, which is not valid."""
    tally = predictions.class_tally(1)
    passing = tally.thresholds[betainc(tally.tp, tally.fp + 1, TARGET) <= 1 - CONFIDENCE]
    return float(passing[-1]) if len(passing) else None


def tolerated(draws, risk=1 - CONFIDENCE):
    """The risk plus three standard errors of simulating it."""
    return risk + 3 * np.sqrt(risk * (1 - risk) / draws)
