"""Small random tasks with ties, weights and absent classes."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

import prcbook as pb


@dataclass
class Task:
    truth: np.ndarray
    scores: np.ndarray
    weights: np.ndarray | None
    classes: int

    @property
    def labels(self):
        return list(range(self.classes))

    @property
    def pred(self):
        return self.scores.argmax(axis=1) if self.scores.ndim == 2 else (self.scores >= 0.5) * 1

    def evaluate(self, **options):
        options = {"labels": self.labels, "sample_weight": self.weights, **options}
        return pb.evaluate(self.truth, self.scores, **options)


def column(elements, rows):
    return st.lists(elements, min_size=rows, max_size=rows).map(np.array)


def weights(rows):
    return st.none() | column(st.sampled_from([0.125, 0.3, 1.0, 2.0, 7.5]), rows)


@st.composite
def binary_tasks(draw):
    rows = draw(st.integers(1, 30))
    score = st.integers(0, 8).map(lambda k: k / 8) | st.floats(0, 1, allow_subnormal=False)
    truth = draw(column(st.integers(0, 1), rows))
    return Task(truth, draw(column(score, rows)), draw(weights(rows)), 2)


@st.composite
def multiclass_tasks(draw):
    rows, classes = draw(st.integers(1, 30)), draw(st.integers(3, 5))
    votes = draw(column(column(st.integers(1, 5), classes), rows))
    truth = draw(column(st.integers(0, draw(st.integers(1, classes - 1))), rows))
    return Task(truth, votes / votes.sum(axis=1, keepdims=True), draw(weights(rows)), classes)
