"""The data sets stored in the package."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from prcbook.teaching.arguments import one_of
from prcbook.teaching.datasets.drawing import DECIMALS

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(__file__).with_name("data")
Model = Literal["logistic", "naive_bayes"]


def toy_binary(*, score_matrix: bool = False) -> pd.DataFrame:
    """Eight items, four of them positive, with scores constructed to be worked by hand.

    `score_matrix=True` gives a column for each class in place of the one score.

    >>> toy_binary(score_matrix=True).head(2)
       truth  score_0  score_1
    0      1      0.1      0.9
    1      1      0.3      0.7
    """
    items = _stored("toy_binary")
    if not score_matrix:
        return items
    return items[["truth"]].assign(score_0=(1 - items["score"]).round(2), score_1=items["score"])


def toy_multiclass() -> pd.DataFrame:
    """Eight items in three classes, with scores constructed to be worked by hand.

    >>> toy_multiclass().head(1)
       truth  score_1  score_2  score_3
    0      1      0.9     0.05     0.05
    """
    return _stored("toy_multiclass")


def breast_cancer(model: Model = "logistic") -> pd.DataFrame:
    """Real out-of-fold predictions of whether 569 breast masses are malignant.

    The cases and diagnoses are the Breast Cancer Wisconsin (Diagnostic) data of William H.
    Wolberg, W. Nick Street and Olvi L. Mangasarian (1995), from the UCI Machine Learning
    Repository, CC BY 4.0. Both models score the same cases, so they can be compared in pairs.

    >>> breast_cancer().columns.tolist()
    ['case_id', 'mean_radius', 'truth', 'score_malignant']
    """
    return _predictions("breast_cancer", model)


def digits(model: Model = "logistic") -> pd.DataFrame:
    """Real out-of-fold predictions for 1,797 handwritten digits.

    The images and labels are from Optical Recognition of Handwritten Digits by E. Alpaydin and
    C. Kaynak (1998), in the UCI Machine Learning Repository, CC BY 4.0. `image_id` is the row in
    scikit-learn's `load_digits()`.

    >>> digits().shape
    (1797, 12)
    """
    return _predictions("digits", model)


def _predictions(name: str, model: Model) -> pd.DataFrame:
    one_of(model, "model", ("logistic", "naive_bayes"))
    return _stored(f"{name}_{model}")


def _stored(name: str) -> pd.DataFrame:
    import pandas as pd

    # Rounding mends the last bit, which a fast parser can get wrong.
    return pd.read_csv(FOLDER / f"{name}.csv").round(DECIMALS)
