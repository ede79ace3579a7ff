import math
from itertools import product

import pytest

import prcbook as pb
from prcbook.teaching.advice.questions import QUESTIONS
from tests.support import HOSTILE_NAMES

DATA = {
    "binary": lambda: pb.datasets.disease(300, separation=3),
    "multiclass": lambda: pb.datasets.catalogue(600),
    "multilabel": lambda: pb.datasets.photo_tags(300).iloc[:, [1, 2, 3, 7, 8, 9]],
}


def run_code(code, ev):
    """The values of the code's closing expression, as a notebook would show them."""
    setup, bracket, rest = code.rpartition("(\n" if code.endswith("\n)") else "\n")
    exec(setup, names := {"pb": pb, "ev": ev})
    values = eval((bracket + rest).strip(), names)
    return values if isinstance(values, tuple) else (values,)


@pytest.mark.parametrize("task", DATA)
def test_the_call_runs_for_every_set_of_answers(task):
    ev = pb.read(DATA[task]())
    others = {name: question.choices for name, question in QUESTIONS.items() if name != "task"}
    for answers in product(*others.values()):
        needs = dict(zip(others, answers, strict=True))
        label = ev.labels[0] if needs["classes"] == "one" and task != "binary" else None
        advice = pb.recommend(task, label=label, **needs)
        figures = advice.run(ev)
        assert tuple(figures) == advice.metrics
        assert tuple(figures.values()) == run_code(pb.recommend(task, **needs).code, ev)
        assert not any(map(math.isnan, figures.values())), needs
        assert (advice.metrics[0] == "coverage") == needs["abstain"]
        assert advice.reason.endswith(".")


@pytest.mark.parametrize(
    ("task", "needs", "main", "call"),
    [
        ("binary", {"costlier": "false_positive"}, "recall", "threshold(precision=0.95)"),
        ("binary", {"costlier": "false_negative", "target": 0.8}, "precision", "(recall=0.8)"),
        ("binary", {"classes": "all"}, "accuracy", 'metric("chance")'),
        ("binary", {"classes": "all", "abstain": True}, "coverage", "precision=0.95, npv=0.95"),
        ("binary", {"classes": "all", "costlier": "false_negative"}, "npv", "Costs(fp=1, fn=5)"),
        ("multiclass", {"weighting": "equal"}, "balanced_accuracy", 'average="macro"'),
        ("multiclass", {"use": "people"}, "accuracy", "top_k_accuracy"),
        ("multiclass", {"abstain": True, "weighting": "equal"}, "coverage", "per_class=True"),
        ("multiclass", {"label": "guns"}, "f1", 'one_vs_rest("guns")'),
        ("multilabel", {}, "f1", 'average="micro"'),
    ],
)
def test_the_advice_follows_the_answers(task, needs, main, call):
    advice = pb.recommend(task, **needs)
    assert (advice.metrics[0], call in advice.code) == (main, True)


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_class_name_stays_a_string_in_the_code(name):
    ev = pb.evaluate([name, "b", "c"], [[1, 0, 0], [0, 1, 0], [0, 0, 1]], labels=[name, "b", "c"])
    assert run_code(pb.recommend("multiclass", label=name).code, ev) == (1, 1, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.recommend("regression"), "'binary', 'multiclass'"),
        (lambda: pb.recommend(abstain="no"), "`abstain=`"),
        (lambda: pb.recommend(costlier=["fp"]), "'false_positive'"),
        (lambda: pb.recommend(target=95), "`target=`"),
        (lambda: pb.recommend("multiclass", classes="all", label="a"), "`label=`"),
        (lambda: pb.recommend().run(pb.read(pb.datasets.toy_multiclass())), "multiclass"),
        (lambda: setattr(pb.recommend().explore(), "answers", {"colour": 1}), "no question"),
        (lambda: pb.teaching.Boundary(pb.datasets.toy_binary()), "marker_a"),
        (lambda: pb.teaching.Boundary(pb.datasets.disease(), angle=math.nan), "`angle=`"),
    ],
)
def test_bad_answers_name_the_fix(call, message):
    with pytest.raises(pb.InputError, match=message):
        call()


def test_the_widget_can_be_set_and_observed():
    asker, seen = pb.recommend("multiclass").explore(), []
    asker.observe(lambda _: seen.append(asker.recommendation), "answers")
    asker.answers = {"weighting": "equal"}
    assert seen == [pb.recommend("multiclass", weighting="equal")]
