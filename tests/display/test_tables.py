"""What the matrix and the metric table say, read back from their HTML."""

import numpy as np
import pytest
from bs4 import BeautifulSoup

import prcbook as pb
from tests import subjects
from tests.support import HOSTILE_NAMES


def page(shown):
    return BeautifulSoup(shown._repr_html_(), "html.parser")


def cells(shown):
    rows = page(shown).table.select("tr")
    return [[cell.get_text(" ", strip=True) for cell in row.select("th, td")] for row in rows]


def uneven():
    scores = [0.1, 0.1, 0.1, 0.9, 0.5, 0.1, 0.1, 0.9, 0.9, 0.9, 0.9]
    return pb.evaluate([0] * 5 + [1] * 6, scores).at(pb.Band(0.2, 0.7))


def test_a_binary_matrix_names_its_axes_cells_and_margins():
    assert cells(uneven().confusion()) == [
        ["", "Predicted class", "", "", ""],
        ["True class", "0", "1", "Unable to classify", "Total", "Recall of classified"],
        ["0", "3 TN", "1 FP", "1", "5", "75% 3/4"],
        ["1", "2 FN", "4 TP", "0", "6", "66.7% 4/6"],
        ["Total", "5", "5", "1", "11", ""],
        ["Precision", "60% 3/5", "80% 4/5", "", "", ""],
    ]


def test_cell_names_follow_the_positive_class():
    ev = pb.evaluate(list("aab"), y_pred=list("abb"), pos_label="a")
    assert cells(ev.confusion())[2][:3] == ["a", "1 TP", "1 FN"]


@pytest.mark.parametrize(
    ("options", "first_row", "values"),
    [
        ({"normalize": "row"}, ["60% TN", "20% FP", "20%"], [0.6, 0.2, 0.2]),
        ({"normalize": "column"}, ["60% TN", "20% FP", "100%"], [0.6, 0.2, 1]),
        ({"normalize": "all"}, ["27.3% TN", "9.1% FP", "9.1%"], [3 / 11, 1 / 11, 1 / 11]),
        ({"errors_only": True}, ["", "1 FP", "1"], [0, 1, 1]),
    ],
)
def test_other_forms(options, first_row, values):
    matrix = uneven().confusion(**options)
    assert cells(matrix)[2][1:4] == first_row
    assert matrix.to_frame().iloc[0].tolist() == values


def test_a_hundred_classes_keep_every_cell_and_lead_with_the_worst_pairs():
    matrix = subjects.many_classes(100, 2000).confusion()
    rows = page(matrix).select("table.prcbook-matrix tbody tr")
    shown = [[int(cell.text or 0) for cell in row.select("td")[:100]] for row in rows]
    assert shown == matrix.counts.tolist()
    worst = (matrix.counts - np.diag(matrix.counts.diagonal())).max()
    assert cells(matrix)[1][2] == str(worst) == str(matrix.most_confused()["count"][0])


def test_a_thousand_classes_become_a_summary():
    truth = np.arange(5000) % 1000
    ev = pb.evaluate(truth, y_pred=np.where(truth % 7, truth, 3))
    for shown in (ev, ev.confusion(), ev.per_class()):
        assert len(page(shown).select("td")) < 300
    assert ev.confusion().to_frame().shape == (1000, 1000)


def test_a_metric_has_its_fraction_interval_chance_and_meaning():
    assert cells(pb.read(pb.datasets.toy_binary()).metrics("accuracy"))[1] == [
        "Accuracy",
        "75% (6/8)",
        "40.9% to 92.9%",
        "50%",
        "The share of answers that are right.",
    ]


def test_small_classes_are_flagged():
    truth = ["big"] * 40 + ["small"] * 3
    table = pb.evaluate(truth, y_pred=truth).per_class()
    assert [row[1] for row in cells(table)[1:]] == ["40", "3 †"]
    assert table.to_frame()["too_small"].tolist() == [False, True]


def test_a_point_leads_with_a_sentence_and_says_when_it_is_optimistic():
    point = pb.read(pb.datasets.toy_multiclass()).choose_min_score(precision=0.95)
    assert page(point).p.text == (
        "At a minimum score of 0.70, 50% of items are classified, with precision 100% (4/4); "
        "4 go to review."
    )
    assert "optimistic" in repr(point)
    other = pb.read(pb.datasets.toy_multiclass().iloc[1:])
    assert "optimistic" not in repr(other.at(point.policy))


@pytest.mark.parametrize("name", subjects.SUBJECTS)
def test_every_shape_of_input_displays(name):
    subject = subjects.SUBJECTS[name]()
    for shown in (subject, subject.metrics(), subject.per_class()):
        soup = page(shown)
        assert not soup.select("script, style, svg")
        for text in (repr(shown), soup.get_text(" ")):
            assert text.strip()
            assert not {"nan", "nan%", "inf", "None"} & set(text.split())


def test_names_stay_text():
    ev = subjects.hostile()
    for shown in (ev, ev.confusion(), ev.per_class()):
        soup = page(shown)
        assert not soup.select("script, b")
        assert set(HOSTILE_NAMES) <= {cell.get_text("\n") for cell in soup.select("th")}


def test_plain_text_cannot_steer_a_terminal():
    text = repr(pb.evaluate(["\x1b[2Ja", "b"], y_pred=["b", "b"]))
    assert "\x1b" not in text
    assert "\\x1b[2Ja" in text
