"""Explorers of a distance, and of a truth that is partly known."""

import numpy as np

import prcbook as pb
from tests.explorers.test_handling import download

RANDOM = np.random.default_rng(0)


def test_a_distance_is_explored_in_its_own_units(explore):
    truth = RANDOM.integers(0, 2, 200)
    distance = (2 + 5 * RANDOM.random(200) + 2.5 * (1 - truth)).round(1)
    ev = pb.evaluate(truth, distance, lower_is_positive=True)
    screen = explore(ev.at(pb.Threshold(4.25)), embed_rows=True)
    assert screen.check(ev) == pb.Threshold(4.25, lower_is_positive=True)
    screen.aim("threshold 5")
    assert screen.handle().text_content() == "5.00"
    assert screen.check(ev) == download(screen) == pb.Threshold(5, lower_is_positive=True)
    screen.find("[data-cell='1 1'] button").click()
    assert float(screen.rows()[1][0]) == distance.min()
    screen.aim("precision at least 90%")
    assert screen.check(ev) == ev.choose_threshold(precision=0.9).policy
    screen.press("Band")
    band = screen.check(ev)
    assert band.lower < band.upper
    for name, typed in {"Type the lower end": "4", "Type the upper end": "6"}.items():
        screen.root.get_by_role("textbox", name=name).fill(typed)
        screen.page.keyboard.press("Enter")
    band = screen.check(ev)
    assert band == pb.Band(4, 6, lower_is_positive=True)
    assert download(screen).apply(distance).tolist() == band.apply(distance).tolist()
    shown = screen.root.evaluate("root => root.innerText")
    assert not {f"{sign}{digit}" for sign in "-−" for digit in "23456789" if sign + digit in shown}


def test_unknown_labels_are_in_no_cell(explore):
    full = RANDOM.integers(0, 2, (100, 2))
    scores = (0.3 * full + 0.7 * RANDOM.random((100, 2))).round(2)
    truth = np.where(RANDOM.random((100, 2)) < [0.5, 0], np.nan, full)
    ev = pb.evaluate(truth, scores, drop_missing=True)
    screen = explore(ev, embed_rows=True)
    screen.drag_to(0.3)
    cut = screen.check(ev, label=0).threshold[0]
    screen.find("[data-cell='0 1'] button").click()
    assert len(screen.rows()) - 1 == ((truth[:, 0] == 0) & (scores[:, 0] >= cut)).sum()
