import hashlib
import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import prcbook as pb
from prcbook import datasets
from tests.support import ROOT


@pytest.mark.parametrize(
    ("name", "task", "classes", "positive", "digest"),
    [
        ("toy_binary", "binary", 2, 1, "799a34fe"),
        ("toy_multiclass", "multiclass", 3, None, "f52840fe"),
        ("disease", "binary", 2, "sick", "4eea7d18"),
        ("payments", "binary", 2, "fraud", "50960d5b"),
        ("catalogue", "multiclass", 24, None, "37c334a3"),
        ("photo_tags", "multilabel", 6, None, "05f29b04"),
        ("breast_cancer", "binary", 2, "malignant", "6d051ba0"),
        ("digits", "multiclass", 10, None, "0e2817f6"),
    ],
)
def test_each_reads_without_options_and_never_changes(name, task, classes, positive, digest):
    frame = getattr(datasets, name)()
    ev = pb.read(frame)
    assert (ev.task, len(ev.labels), ev.pos_label) == (task, classes, positive)
    text = frame.to_csv(index=False, float_format="%.6f", lineterminator="\n")
    assert hashlib.sha256(text.encode()).hexdigest()[:8] == digest


def test_the_toys_hold_the_exact_decimals():
    assert datasets.toy_binary().score.tolist() == [0.9, 0.7, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05]
    matrix = datasets.toy_binary(score_matrix=True)
    assert matrix.score_0.tolist() == [0.1, 0.3, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95]


@pytest.mark.parametrize("separation", [1, 2, 3])
def test_the_disease_has_the_auc_of_its_formula(separation):
    ev = pb.read(datasets.disease(40_000, prevalence=0.25, separation=separation))
    assert ev.metric("roc_auc") == pytest.approx(ndtr(separation / np.sqrt(2)), abs=0.01)
    assert ev.metric("chance") == 0.75


@pytest.mark.parametrize(
    "make",
    [
        lambda n: datasets.disease(n, prevalence=0.2),
        datasets.payments,
        lambda n: datasets.payments(n, model="old"),
        datasets.catalogue,
        datasets.photo_tags,
    ],
)
def test_synthetic_scores_are_calibrated(make):
    assert pb.read(make(30_000)).calibration().ece < 0.007


def test_the_catalogue_has_a_tree_and_a_long_tail():
    sizes = datasets.catalogue().truth.value_counts()
    assert set(sizes.index) == set(datasets.catalogue_tree())
    assert sizes.max() > 50 * sizes.min()


def test_both_payment_models_score_the_same_rows():
    new, old = (datasets.payments(500, model=model, seed=4) for model in ("new", "old"))
    pd.testing.assert_frame_equal(new.iloc[:, :-1], old.iloc[:, :-1])
    assert not new.equals(datasets.payments(500, seed=5))


@pytest.mark.parametrize("model", ["logistic", "naive_bayes"])
@pytest.mark.parametrize("name", ["breast_cancer", "digits"])
def test_the_script_remakes_the_real_predictions(name, model):
    made = runpy.run_path(str(ROOT / "scripts" / "make_datasets.py"))[name](model)
    pd.testing.assert_frame_equal(
        made, getattr(datasets, name)(model), atol=0.01, check_dtype=False
    )


@pytest.mark.parametrize(
    "options", [{"n": 0}, {"n": 2.5}, {"seed": None}, {"prevalence": 3}, {"separation": "2"}]
)
def test_bad_arguments_are_named(options):
    with pytest.raises(pb.InputError, match=f"`{next(iter(options))}=`"):
        datasets.disease(**options)
