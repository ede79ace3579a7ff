"""What users see, compared with files under snapshots/: report JSON, displays and messages.

After a change that is meant, record again and read the diff before committing it:

    PRCBOOK_RECORD=1 pytest tests/test_snapshots.py
"""

import difflib
import json
import os
import re
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prcbook as pb

SNAPSHOTS = Path(__file__).parent / "snapshots"
pytestmark = pytest.mark.filterwarnings("ignore::prcbook.TargetWarning")


def assert_matches(name, text):
    path = SNAPSHOTS / name
    if os.environ.get("PRCBOOK_RECORD") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    recorded = path.read_text(encoding="utf-8")
    if text != recorded:
        lines = recorded.splitlines(), text.splitlines()
        diff = "\n".join(difflib.unified_diff(*lines, name, "now", lineterm="", n=2))
        pytest.fail(f"{diff}\n\nIf this is meant, run again with PRCBOOK_RECORD=1.", pytrace=False)


def readable(document):
    """JSON with six significant digits, and each list of numbers on one line."""
    rounded = json.loads(
        json.dumps(document), parse_float=lambda text: float(f"{round(float(text), 9):.6g}") + 0.0
    )
    text = json.dumps(rounded, indent=1, ensure_ascii=False)
    return re.sub(r'\[\n([^\[\]{}"]*)\]', lambda row: f"[{' '.join(row[1].split())}]", text) + "\n"


def payments(seed=0, rows=400):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.3
    score = 1 / (1 + np.exp(-random.normal(2.6 * truth - 1.6, 1.2)))
    channel = random.choice(["shop", "web"], rows)
    return pd.DataFrame({"truth": truth * 1, "score": score.round(3), "channel": channel})


def binary(seed=0, **options):
    table = payments(seed)
    return pb.evaluate(table["truth"], table["score"], data=table, **options)


def multiclass(rows=300):
    random = np.random.default_rng(2)
    labels = ["pet/cat", "pet/dog", "wild/fox"]
    truth = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    odds = np.exp(random.normal(size=(rows, 3)) + 1.5 * np.eye(3)[truth])
    scores = (odds / odds.sum(axis=1, keepdims=True)).round(6)
    return pb.evaluate(np.array(labels)[truth], scores, labels=labels)


def multilabel(rows=200):
    random = np.random.default_rng(3)
    truth = random.random((rows, 3)) < [0.5, 0.3, 0.15]
    scores = 1 / (1 + np.exp(-random.normal(2.5 * truth - 1.5, 1.0)))
    return pb.evaluate(truth * 1, scores.round(3), labels=["beach", "dog", "night"])


def labels_only(rows=120):
    random = np.random.default_rng(4)
    truth, guess = random.choice(["high", "low", "none"], (2, rows), p=[0.2, 0.3, 0.5])
    return pb.evaluate(truth, y_pred=np.where(random.random(rows) < 0.6, truth, guess))


SUBJECTS = {
    "binary": binary,
    "threshold": lambda: binary().choose_threshold(precision=0.8),
    "band": lambda: binary().choose_band(precision=0.9, npv=0.95),
    "costs": lambda: binary().choose_band(costs=pb.Costs(fp=5, fn=20, review=2)),
    "weighted": lambda: binary(sample_weight=1 + np.arange(400) % 4 / 2).at(pb.Threshold(0.4)),
    "counted": lambda: binary(counts=1 + np.arange(400) % 3),
    "multiclass": multiclass,
    "min_score": lambda: multiclass().choose_min_score(precision=0.85),
    "per_class": lambda: multiclass().choose_min_score(precision=0.85, per_class=True),
    "multilabel": multilabel,
    "per_label": lambda: multilabel().choose_threshold(precision=0.8),
    "labels_only": labels_only,
}


@cache
def subject(name):
    return SUBJECTS[name]()


REPORTS = {name: (name, dict) for name in SUBJECTS} | {
    "slices_and_baseline": (
        "threshold",
        lambda: {
            "by": "channel",
            "baseline": binary(seed=1),
            "require": ["precision>=0.75", "recall>=0.95"],
        },
    ),
    "hierarchy_and_shares": (
        "multiclass",
        lambda: {
            "hierarchy": "/",
            "class_shares": {"pet/cat": 0.2, "pet/dog": 0.2, "wild/fox": 0.6},
        },
    ),
}


@pytest.mark.parametrize("name", REPORTS)
def test_report_json(name, tmp_path):
    about, options = REPORTS[name]
    pb.report(subject(about), tmp_path / "report.json", **options())
    document = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    assert document["provenance"].pop("version") == pb.__version__
    assert_matches(f"reports/{name}.json", readable(document))


def run(code, **names):
    """The text of an expression's value. Snapshots quote each expression above its result."""
    makers = {"binary": binary, "multiclass": multiclass, "payments": payments}
    makers |= {"multilabel": multilabel, "labels_only": labels_only}
    return repr(eval(code, {"pb": pb, "np": np, "pd": pd, **makers, **names}))


def transcript(results):
    text = "\n".join(f">>> {code}\n{result}\n" for code, result in results.items())
    return re.sub(r" +$", "", text, flags=re.MULTILINE)


EVERY_DISPLAY = ["it", "it.metrics()", "it.per_class()", "it.confusion()", "it.findings()"]
MORE_DISPLAYS = {
    "binary": [
        "it.pr_curve()",
        "it.roc_curve()",
        "it.calibration()",
        "it.menu()",
        "it.by('channel')",
        "pb.compare({'old': binary(seed=1), 'new': it}, paired=False)",
        "it.choose_threshold(precision=0.7, confidence_level=0.9)",
    ],
    "threshold": ["it.policy", "it.check('precision>=0.75', 'recall>=0.95')"],
    "band": ["it.policy", "it.by('channel')"],
    "multiclass": ["it.calibration()", "it.rollup('/').hierarchy()", "it.one_vs_rest('pet/dog')"],
    "per_class": ["it.policy"],
    "per_label": ["it.policy"],
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_text_displays(name):
    codes = EVERY_DISPLAY + MORE_DISPLAYS.get(name, [])
    shown = {code: run(code, it=subject(name)) for code in codes}
    assert_matches(f"displays/{name}.txt", transcript(shown))


ERRORS = [
    "pb.evaluate([], [])",
    "pb.evaluate([0, 1, 1])",
    "pb.evaluate([0, 1, 1], [0.2, 0.7])",
    "pb.evaluate([0, 1, 1], [0.2, np.nan, 0.7])",
    "pb.evaluate([0, None, 1], [0.2, 0.5, 0.7])",
    "pb.evaluate([0, 1, 1], ['low', 'high', 'high'])",
    "pb.evaluate([0.2, 0.7, 0.9], [0, 1, 1])",
    "pb.evaluate(['cat', 'dog'], [0.2, 0.7])",
    "pb.evaluate(['cat', 'dog'], [0.2, 0.7], pos_label='fox')",
    "pb.evaluate(['a', 'b', 'c'], [0.2, 0.7, 0.5])",
    "pb.evaluate(['a', 'b', 'c'], np.eye(3), labels=['a', 'b'])",
    "pb.evaluate([0, 1], [0.2, 0.7], sample_weight=[1, -1])",
    "pb.evaluate([0, 1], [0.2, 0.7], counts=[1, 1.5])",
    "pb.read('absent.csv')",
    "pb.read(pd.DataFrame({'a': [0, 1], 'b': [1, 0]}))",
    "pb.read(payments(), truth='truht')",
    "pb.Band(lower=0.8, upper=0.2)",
    "pb.Threshold(np.nan)",
    "pb.Costs(fp=np.nan, fn=1)",
    "pb.load_policy({'format': 99})",
    "binary().metric('precison')",
    "binary().metric('fbeta')",
    "binary().metric('exact_match')",
    "binary().by('chanel')",
    "binary().check('precision')",
    "binary().check('precision>=90')",
    "binary().choose_threshold()",
    "binary().choose_threshold(precision=90)",
    "binary().choose_threshold(precision=0.8, confidence_level=95)",
    "binary().choose_threshold(maximize='roc_auc')",
    "binary().choose_band(max_review=-1)",
    "binary().reweight(class_shares={2: 0.5})",
    "multiclass().metric('precision', label='pet/cow')",
    "multiclass().metric('precision', average='mean')",
    "multiclass().choose_threshold(precision=0.9)",
    "multiclass().at(pb.Threshold(0.5))",
    "multilabel().choose_min_score(precision=0.9)",
    "labels_only().metric('roc_auc', average='macro')",
    "labels_only().calibration()",
    "labels_only().choose_min_score(precision=0.9)",
    "pb.compare({'only': binary()})",
    "pb.compare({'a': binary(), 'b': multiclass()})",
    "pb.report(binary(), 'report.docx')",
]
WARNINGS = [
    "pb.evaluate([0, 1, 0], [0.9, 0.5, 0.1]).choose_threshold(precision=0.9)",
    "pb.evaluate([0, 0, 0], [0.9, 0.5, 0.1]).choose_threshold(recall=0.9)",
    "binary().choose_threshold(precision=0.99, recall=0.99)",
    "binary().choose_threshold(precision=0.99, confidence_level=0.95)",
    "binary().choose_band(precision=0.99, npv=0.99, max_review=0.01)",
    "multiclass().choose_min_score(precision=0.99, min_count=200)",
    "multiclass().choose_min_score(precision=0.9, per_class=True, min_count=50)",
    "multilabel().choose_threshold(precision=0.8, recall=0.9)",
]


def test_errors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    messages = {}
    for code in ERRORS:
        try:
            run(code)
        except pb.InputError as error:
            messages[code] = str(error)
    assert [code for code in ERRORS if code not in messages] == []
    assert_matches("errors.txt", transcript(messages))


def test_warnings():
    messages = {}
    for code in WARNINGS:
        with warnings.catch_warnings(record=True, action="always") as caught:
            run(code)
        assert caught, code
        messages[code] = "\n".join(f"{one.category.__name__}: {one.message}" for one in caught)
    assert_matches("warnings.txt", transcript(messages))
