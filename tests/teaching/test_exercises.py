import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import prcbook as pb
from prcbook.teaching import Between, Exercise, Matrix, Part, Prediction
from tests.support import HOSTILE_NAMES


def exercise(answer, **options):
    return Exercise(answer, **{"hint": "The hint.", "solution": "The solution.", **options})


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (2 / 3, [0.67, "2/3", "66.7 %", Fraction(2, 3), np.float32(0.667)], [0.66, "2/0", [2 / 3]]),
        (40, [40.0, np.int8(40), "40", 400 * (1 - 0.9)], [40.004, 41, 10**400]),
        (1, [1.0], [True]),
        (False, [np.False_, "No"], [0, None, True]),
        (math.nan, [np.nan], [0, None]),
        ("recall", ["Sensitivity", " TPR "], ["precision", 1]),
        ("in store", ["In  Store."], ["store"]),
        ([[3, 1], [0, 2]], [np.array([[3, 1], [0, 2]])], [[[3, 0], [1, 2]], [3, 1, 0, 2]]),
        ([0.5, 1], [(0.5, 1), pd.Series([0.5, 1])], [[1, 0.5], [0.5], 0.5]),
        ({"f1", "npv"}, [["NPV", "f1"]], [["f1"], ["f1", "npv", "fpr"], [], "f1"]),
        ({1: 0.7, 2: None}, [{2: None, 1: 0.7}], [{1: 0.7}, {1: 0.7, 2: 0}]),
        (pb.Threshold(0.7), [pb.Threshold(0.7)], [pb.MinScore(0.7), 0.7, np.ones(2)]),
    ],
)
def test_answers_match_however_they_are_written(expected, right, wrong):
    check = exercise(expected).check
    assert [check(answer).status for answer in right] == ["right"] * len(right)
    assert [check(answer).status for answer in wrong] == ["wrong"] * len(wrong)


@pytest.mark.parametrize("blank", [..., [0.5, ...], {"a": ...}, {...}, "..."])
def test_a_blank_anywhere_is_not_tried(blank):
    feedback = exercise([0.5, 1]).check(blank)
    assert (feedback.status, bool(feedback)) == ("not tried", False)


def test_an_unforeseen_answer_gets_help_that_keeps_the_secret():
    assert "percentage" in exercise(0.75).check(75).message
    assert "not a list" in exercise(0.75).check([0.75]).message
    assert exercise([1, 2, 3]).check([1, 0, 3]).message == "2 of 3 right. Look again at value 2."
    assert "0.75" not in repr(exercise(0.75).check(0.2)) + repr(exercise(0.75))


def test_functions_are_tried_on_the_cases():
    precision = exercise(
        lambda tp, fp: tp / (tp + fp),
        cases=[(1, 1), (3, 1)],
        mistakes={lambda tp, fp: fp / (tp + fp): "That is the false discovery rate."},
    )
    assert precision.check(lambda tp, fp: 1 - fp / (tp + fp))
    assert precision.check(lambda tp, fp: ...).status == "not tried"
    assert precision.check(lambda a, b: b / (a + b)).recognised
    assert precision.check(lambda tp, fp: 0.5).message == "For 3, 1, your function gives 0.5."
    assert "return" in precision.check(lambda tp, fp: None).message
    assert "ZeroDivisionError" in precision.check(lambda tp, fp: tp / 0).message
    assert "without calling" in precision.check(0.75).message


def test_the_solution_is_folded_inside_the_hint():
    page = BeautifulSoup(exercise(1).check(2)._repr_html_(), "html.parser")
    assert "The hint." in page.details.p.text
    assert "The solution." in page.details.details.text
    assert not page.select("details[open]")
    assert "The solution." in repr(exercise(1).check(1))


@pytest.mark.parametrize("text", HOSTILE_NAMES[:-1])
def test_text_stays_text(text):
    html = exercise(1, hint=text).check(text)._repr_html_()
    page = BeautifulSoup(html, "html.parser")
    assert text in page.text
    assert not page.select("script, b")


@pytest.mark.parametrize(
    ("answer", "options", "message"),
    [
        (0.75, {"mistakes": {0.752: "Close."}}, "cannot be told apart"),
        (0.75, {"mistakes": [0.6]}, "`mistakes=`"),
        (0.75, {"tolerance": -1}, "`tolerance=`"),
        (0.75, {"cases": [1]}, "`cases=`"),
        (abs, {}, "`cases=`"),
        (..., {}, "not tried"),
    ],
)
def test_a_faulty_exercise_is_refused(answer, options, message):
    with pytest.raises(pb.InputError, match=message):
        exercise(answer, **options)


def test_a_part_goes_by_the_variable_that_holds_it():
    both = exercise([0.75, 0.5, 4], mistakes={(0.75, 0.25, 4): "That is the share missed."})
    coverage, recall, alarms = 0.1, 0.25, 4
    feedback = both.check([coverage, recall, alarms])
    assert feedback.recognised
    assert feedback.message == (
        "1 of 3 right. recall: That is the share missed. Look again at coverage."
    )


def test_an_unquoted_name_is_explained():
    def precision():
        pass

    assert 'Write "precision"' in exercise("precision").check(precision).message
    assert 'Write "precision"' in exercise(["precision", "npv"]).check([precision, "npv"]).message


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: exercise("up", choices=["higher", "lower"]), "not among the choices"),
        (lambda: exercise("a", choices=["a", "b"], mistakes={"c": "No."}), "not among the choices"),
        (lambda: exercise(1, choices=[1, 2]), "must list texts"),
        (lambda: exercise({"a": Part(0.5, mistakes={0.501: "Close."})}), "cannot be told apart"),
        (lambda: exercise(0.5, mistakes={Between(0, 1): "Wide."}), "cannot be told apart"),
        (lambda: exercise(1, form=exercise(pb.Threshold(0.5))), "`form=`"),
        (lambda: Matrix([[1, 2]], rows=["a", "b"], columns=["c"]), "2 by 1"),
        (lambda: Between(0.3, 0.2), "the lower first"),
        (lambda: Between(None, 1), "the lower first"),
        (lambda: Prediction("Which?", pb.Threshold(0.5)), "a number, text or a choice"),
    ],
)
def test_a_faulty_form_is_refused(declare, message):
    with pytest.raises(pb.InputError, match=message):
        declare()
