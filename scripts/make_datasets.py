"""Rewrite the real predictions in `pb.datasets` from the data that scikit-learn bundles.

    python scripts/make_datasets.py

Each score comes from a model that did not see that row, by five-fold cross-validation.
docs/datasets.md credits the sources.
"""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from prcbook._utils.types import Array
from prcbook.teaching.datasets.bundled import FOLDER

MODELS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000, tol=1e-8)),
    # Without smoothing, a pixel that never varies in a class makes every score 0 or 1.
    "naive_bayes": make_pipeline(StandardScaler(), GaussianNB(var_smoothing=0.1)),
}


def out_of_fold(model: str, features: Array, truth: Array) -> Array:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    # Threads only slow a problem this small, and change the order of its sums.
    with threadpool_limits(1):
        scores = cross_val_predict(MODELS[model], features, truth, cv=folds, method="predict_proba")
    return np.round(scores, 6)


def breast_cancer(model: str) -> pd.DataFrame:
    cases = load_breast_cancer()
    truth = cases.target_names[cases.target]
    return pd.DataFrame(
        {
            "case_id": range(len(truth)),
            "mean_radius": cases.data[:, 0],
            "truth": truth,
            "score_malignant": out_of_fold(model, cases.data, truth == "malignant")[:, 1],
        }
    )


def digits(model: str) -> pd.DataFrame:
    images = load_digits()
    scores = out_of_fold(model, images.data, images.target)
    columns = {f"score_{digit}": scores[:, digit] for digit in images.target_names}
    return pd.DataFrame({"image_id": range(len(scores)), "truth": images.target, **columns})


if __name__ == "__main__":
    for make in (breast_cancer, digits):
        for name in MODELS:
            path = FOLDER / f"{make.__name__}_{name}.csv"
            make(name).to_csv(path, index=False, float_format="%g", lineterminator="\n")
            print(f"Wrote {path}")
