import numpy as np
import pytest
from scipy.special import expit, softmax

import prcbook as pb


@pytest.fixture
def toy():
    return pb.read(pb.datasets.toy_binary())


@pytest.fixture
def three():
    return pb.read(pb.datasets.toy_multiclass())


@pytest.fixture(scope="session")
def columns():
    rng = np.random.default_rng(0)
    truth = rng.random(3000) < 0.4
    return truth.astype(int), expit(2 * rng.normal(size=3000) + 5.2 * truth - 2.6)


@pytest.fixture
def large(columns):
    return pb.evaluate(*columns)


@pytest.fixture(scope="session")
def class_columns():
    rng = np.random.default_rng(1)
    truth = rng.integers(5, size=4000)
    logits = rng.normal(size=(4000, 5))
    logits[np.arange(4000), truth] += np.linspace(1.5, 3, 5)[truth]
    return truth, softmax(2 * logits, axis=1)


@pytest.fixture
def five(class_columns):
    return pb.evaluate(*class_columns)
