"""Predictions to explore, and notebooks that hold their explorers."""

import numpy as np
import pandas as pd
from nbformat import v4

import prcbook as pb
from prcbook.explorers.bundle import static_bundle


def notebook_with(*bundles):
    outputs = [v4.new_output("display_data", bundle) for bundle in bundles]
    return v4.new_notebook(cells=[v4.new_code_cell("", outputs=outputs)])


def notebook_of(judged, **options):
    return notebook_with(static_bundle(judged._decisions, **options))


def binary_columns(n, share=0.3, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(n) < share).astype(int)
    return truth, 1 / (1 + np.exp(1.5 - 3 * truth - 1.6 * random.standard_normal(n)))


def binary(n=5000, change=lambda scores: scores, **options):
    truth, scores = binary_columns(n)
    return pb.evaluate(truth, change(scores), **options)


def class_columns(n, classes, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(0, classes, n)
    scores = random.standard_normal((n, classes), dtype=np.float32)
    scores[np.arange(n), truth] += np.log(classes) * 0.5 + 0.8
    np.exp(2 * scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return truth, scores


def multiclass(n=3000, classes=5, **options):
    return pb.evaluate(*class_columns(n, classes), **options)


def multilabel(n=400):
    """Rounded scores, so that ties matter, and a label that no item has."""
    columns = {}
    for seed, (label, share) in enumerate({"sky": 0.5, "cat": 0.1, "yeti": 0.0}.items()):
        truth, scores = binary_columns(n, share, seed)
        columns |= {f"true_{label}": truth, f"score_{label}": scores.round(2).clip(max=0.9)}
    return pb.read(pd.DataFrame(columns))


def weights(n):
    return np.random.default_rng(1).gamma(2, size=n)
