"""An explorer keeps its user's work: Undo, Reset, open classes, and what is typed."""

import nbformat
import pytest
from playwright.sync_api import expect

import prcbook as pb
from prcbook.explorers.outputs import MIME_TYPE
from tests.explorers.cases import binary, binary_columns, multiclass, multilabel
from tests.explorers.test_handling import download
from tests.support import ROOT


def test_undo_and_redo_step_through_every_change(explore):
    point = binary(400).choose_threshold(precision=0.8, confidence_level=0.9)
    screen = explore(point)

    def slow_drag():
        for _ in screen.drag([0.2, 0.3]):
            screen.settle()

    states = [screen.read()]
    for change in (
        slow_drag,
        lambda: screen.find("[data-price=fn]").press_sequentially("125"),
        lambda: screen.root.get_by_label("Prevalence in percent").fill("2"),
        lambda: screen.aim("recall at least 99%"),
        lambda: screen.press("Band"),
        lambda: screen.press("Reset"),
    ):
        change()
        states.append(screen.read())
        assert states[-1] != states[-2]
    assert states[-1] == states[0]
    assert download(screen).target == point.policy.target
    for state in states[-2::-1]:
        screen.press("Undo")
        assert screen.read() == state
    expect(screen.root.get_by_role("button", name="Undo")).to_be_disabled()
    for state in states[1:]:
        screen.page.keyboard.press("Control+Shift+Z")
        assert screen.read() == state


def test_tuned_minimums_return_and_an_open_class_leaves_them_alone(explore):
    ev, tuned = multiclass(300, 3), pb.MinScore({0: 0.5123, 1: None, 2: 0.8456})
    screen = explore(ev.at(tuned))
    screen.press("One minimum")
    assert screen.aim("best F1").startswith("Which average over the classes? Say “macro F1”")
    assert screen.aim("best macro F1").startswith("Found")
    screen.press("One for each class")
    assert screen.check(ev) == tuned
    screen.press("2")
    screen.drag_to(0.3)
    assert screen.find(".pbx-python").inner_text() == f"pb.{tuned!r}"
    assert download(screen) == tuned


def test_the_picture_of_an_open_class_is_that_of_the_policy():
    explorer = multiclass(300, 3).explore(pb.MinScore(0.7))
    closed = explorer._still
    explorer.label = 1
    assert explorer._still == closed
    assert explorer._stored["data"][MIME_TYPE]["changed"]["_view"]["label"] == 1


def test_a_bare_policy_gets_its_classes_and_the_first_format_does_too(visit):
    ev = pb.read(pb.datasets.payments(300))
    explorer = ev.explore()
    assert explorer.policy.apply([0.9, 0.1]).tolist() == ["fraud", "genuine"]
    explorer.policy = pb.Threshold(0.05)
    assert explorer.policy.apply([0.1]).tolist() == ["fraud"]

    screen = visit(nbformat.read(ROOT / "tests/samples/explorer-1.ipynb", 4))
    saved = download(screen)
    assert (saved, saved.labels, saved.pos_label) == (pb.Band(0.1, 0.7), (0, 1), 1)
    assert screen.aim("best F1").startswith("Found")
    screen.press("Reset")
    assert screen.policy == saved


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (binary, {"policy": pb.Band(0.1, float("inf"), True), "prevalence": 0.02}),
        (binary, {"policy": pb.Threshold(0.3, pos_label=0), "costs": pb.Costs(fn=2.5)}),
        (multiclass, {"policy": pb.MinScore(dict.fromkeys(range(5)) | {1: 0.4})}),
        (multilabel, {"policy": pb.Threshold({"sky": 0.1, "cat": None, "yeti": 0.3})}),
    ],
)
def test_the_line_beside_the_picture_restores_the_work(make, settings):
    left, fresh = make(200).explore(), make(200).explore()
    assert left._restoring("fresh") is None
    for name, value in settings.items():
        setattr(left, name, value)
    exec(left._restoring("fresh"), {"pb": pb, "fresh": fresh})
    assert {name: getattr(fresh, name) for name in settings} == settings
    assert fresh._still == left._still


def test_what_is_typed_is_used_or_questioned(explore):
    screen = explore(binary(300))
    assert screen.aim("threshold 95") == "The scores lie between 0.00 and 1.00. Is 0.95 meant?"
    assert screen.policy == pb.Threshold(0.5)
    share = screen.root.get_by_label("Prevalence in percent")
    for change in (
        lambda: screen.price(fp=2),
        lambda: share.fill("4"),
        lambda: screen.press("Reset"),
    ):
        assert screen.aim("90% precision").startswith("Found")
        change()
        expect(screen.find(".pbx-target .pbx-status")).to_be_empty()
    before, actual = screen.read(), share.input_value()
    share.fill("")
    share.press_sequentially("150")
    expect(screen.find(".pbx-refusal")).to_be_visible()
    assert screen.read() == before
    share.press("Enter")
    assert share.input_value() == actual


def test_a_new_band_is_modest_and_a_budget_still_flags(explore):
    truth, scores = binary_columns(600, share=0.02)
    ev = pb.evaluate(truth, scores**6 * (0.3 + 0.7 * truth))
    screen = explore(ev.at(pb.Threshold(0.169)))
    screen.press("Band")
    assert 0.9 <= ev.at(screen.policy).coverage < 1
    assert "best F1" in screen.aim("review at most 50%")
    surest = (scores**6)[truth == 1] > (0.3 * scores**6)[truth == 0].max()
    counts = ev.at(screen.check(ev)).confusion().counts
    assert (counts[1, 1], counts[0, 1], counts[1, 0]) == (surest.sum(), 0, 0)


def test_a_band_is_for_the_label_that_is_picked(explore):
    screen = explore(multilabel())
    screen.press("Band")
    assert screen.find(".pbx-cut-text").all_inner_texts()[1:] == ["0.50", "0.50"]
    assert screen.policy.lower["sky"] < 0.5
    screen.drag_to(0.9, "lower")
    expect(screen.handle("lower")).to_be_visible()
    screen.press("Threshold")
    assert screen.policy == pb.Threshold(dict.fromkeys(["sky", "cat", "yeti"], 0.5))
