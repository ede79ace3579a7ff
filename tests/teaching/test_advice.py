import math
import re
from itertools import permutations, product

import pytest

import prcbook as pb
from prcbook.teaching.advice.questions import QUESTIONS
from tests.support import HOSTILE_NAMES
from tests.teaching.solved import LESSONS, prose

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


# The rarest products cannot reach the target, and a minimum score for each class says so.
@pytest.mark.filterwarnings("ignore:Of all minimum scores by class")
@pytest.mark.parametrize("task", DATA)
def test_every_cell_runs_on_a_sample_of_its_kind_whatever_was_left_in_ev(task):
    sample, leftover = pb.teaching.data_for(task), pb.read(pb.datasets.toy_binary())
    assert sample.task == task
    choices = [[task] if name == "task" else one.choices for name, one in QUESTIONS.items()]
    asked = (dict(zip(QUESTIONS, answers, strict=True)) for answers in product(*choices))
    for cell, needs in {pb.recommend(**needs).cell: needs for needs in asked}.items():
        label = sample.labels[0] if needs["classes"] == "one" and task != "binary" else None
        figures = pb.recommend(label=label, **needs).run(sample)
        assert run_code(cell, leftover) == tuple(figures.values()), needs
        assert not any(map(math.isnan, figures.values())), needs


def test_her_own_file_is_judged_by_the_cell_and_by_try_on(tmp_path):
    pb.datasets.toy_multiclass().to_csv(path := tmp_path / "mine.csv", index=False)
    advice = pb.recommend("multiclass", label=2, costlier="false_negative")
    cell = advice.cell.replace("my_file = None", f"my_file = {str(path)!r}")
    assert run_code(cell, None) == (2 / 3, 1)
    assert advice.try_on(path).figures == {"precision": 2 / 3, "recall": 1}
    assert "On your data: multiclass, 8 items, for" in repr(advice.try_on(path))
    assert advice.try_on(path, label=3).figures == {"precision": 1, "recall": 1}


@pytest.mark.parametrize(("label", "tried"), [("knives", "knives"), ("guns", "shirts")])
def test_a_sample_stands_in_with_its_first_class_only_if_it_lacks_hers(label, tried):
    advice = pb.recommend("multiclass", label=label)
    figures = pb.recommend("multiclass", label=tried).run(pb.read(pb.datasets.catalogue()))
    assert run_code(advice.cell, None) == tuple(figures.values())
    assert (trial := advice.try_on()).figures == figures
    assert f"a sample of products: multiclass, 6,000 items, for “{tried}”" in repr(trial)


@pytest.mark.parametrize(("asked", "given"), list(permutations(DATA, 2)))
def test_data_of_another_kind_is_refused(asked, given):
    with pytest.raises(pb.InputError, match=f"a {asked} task, but the data is {given}"):
        pb.recommend(asked).try_on(DATA[given]())


def test_the_last_lesson_asks_the_questions_that_it_promises():
    text = prose(LESSONS[-1])
    listed = re.findall(r"^\| ([^|]+\?) \|", text, re.MULTILINE)
    assert listed == [question.text for question in QUESTIONS.values()]
    assert (len(listed), set(re.findall(r"(\w+) questions", text.lower()))) == (6, {"six"})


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
        (lambda: pb.recommend("multiclass").try_on(label="mugs"), "singles out none"),
        (
            lambda: pb.recommend("multiclass", classes="one").try_on(pb.datasets.toy_multiclass()),
            "`label=`: one of 1, 2",
        ),
        (lambda: pb.teaching.data_for("regression"), "`task=`"),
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
