"""Results travel through pickle, as they do between processes and into caches."""

import pickle
from functools import cache

import numpy as np
import pytest

import prcbook as pb

pytestmark = pytest.mark.filterwarnings("ignore::prcbook.TargetWarning")


@cache
def binary(model="new"):
    frame = pb.datasets.payments(model=model).head(1500)
    return pb.read(frame.assign(week=np.arange(1500) // 500))


@cache
def multiclass():
    return pb.read(pb.datasets.digits().head(300))


def multilabel():
    random = np.random.default_rng(0)
    return pb.evaluate(random.random((90, 3)) > 0.5, random.random((90, 3)))


def gain(counts):
    return 40 * counts.tp - 5 * counts.fp


def point():
    return binary().choose_threshold(costs=pb.Costs(fp=1, fn=5))


def compared():
    return pb.compare({"old": binary("old"), "new": binary()})


RESULTS = {
    "evaluation": multiclass,
    "multilabel": multilabel,
    "point": point,
    "slices": lambda: binary().by("channel"),
    "slices of a point": lambda: point().by("channel"),
    "slices by an own metric": lambda: binary().by("channel", metrics=[pb.Metric("gain", gain)]),
    "metrics": lambda: binary().metrics(),
    "classes": lambda: multiclass().per_class(),
    "matrix": lambda: multiclass().confusion(),
    "matrices": lambda: multilabel().confusion(),
    "calibration": lambda: binary().calibration(),
    "curve": lambda: binary().pr_curve(),
    "point of a curve": lambda: binary().pr_curve().at(recall=0.5),
    "curves": lambda: multiclass().roc_curve(),
    "decision curve": lambda: binary().decision_curve(),
    "menu": lambda: binary().menu(),
    "plots": lambda: binary().plots(),
    "plots of classes": lambda: multiclass().plots(),
    "findings": lambda: binary().findings(compared(), binary().over("week")),
    "findings of classes": lambda: multiclass().findings(),
    "requirements": lambda: binary().check("recall >= 0.1"),
    "comparison": compared,
    "trend": lambda: binary().over("week"),
    "alarms": lambda: binary().over("week").watch("recall >= 0.9"),
    "reworded": lambda: binary().metrics().with_terms("clinical"),
    "hierarchy": lambda: multiclass().rollup({k: k % 2 for k in range(10)}).hierarchy(),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_the_same_after_pickling(name):
    result = RESULTS[name]()
    shown = repr(result)  # Whatever it caches has to be pickled too.
    stored = result.to_dict() if hasattr(result, "to_dict") else None
    copy = pickle.loads(pickle.dumps(result))
    assert repr(copy) == shown
    assert stored is None or copy.to_dict() == stored
