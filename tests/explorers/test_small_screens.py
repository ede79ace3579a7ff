"""Explorers under a finger, in a narrow pane, and by keyboard alone."""

import numpy as np
import pytest
from playwright.sync_api import expect

import prcbook as pb
from tests.explorers.cases import binary, class_columns, multiclass, multilabel

PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 390, "height": 500}}
_CLIPPED = """root => [...root.querySelectorAll("th, td, th *, td *, .pbx-title")]
  .filter(one => one.checkVisibility() && one.clientWidth && one.scrollWidth > one.clientWidth + 1)
  .map(one => one.textContent).filter(Boolean)"""


@pytest.mark.parametrize("make", [binary, multiclass])
def test_a_vertical_swipe_only_scrolls_and_a_tap_moves_the_handle(explore, make):
    screen = explore(make(300), PHONE)
    page, before = screen.page, screen.policy
    page.add_style_tag(content="main { padding-block: 600px }")
    fingers = page.context.new_cdp_session(page)
    first_row = "[data-class='0'] :is(.pbx-track, .pbx-knob)"
    parts = screen.find(
        f".pbx-plot, .pbx-handle:visible, .pbx-chart > svg:visible, {first_row}"
    ).all()
    assert len(parts) >= 5
    for part in parts:
        part.evaluate("one => one.scrollIntoView({block: 'center', behavior: 'instant'})")
        box = part.bounding_box()
        x, y = box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            point = {"x": x + 3 * step, "y": y - 20 * step}
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        # A finger that rests before it lifts leaves the page still.
        page.wait_for_timeout(120)
        fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert part.bounding_box()["y"] < box["y"] - 20
        assert screen.policy == before
    width = screen.find(".pbx-plot").bounding_box()["width"]
    screen.find(".pbx-plot").tap(position={"x": 0.8 * width, "y": 40})
    expect(screen.handle()).to_contain_text("0.80")


def test_long_names_are_whole_and_stay_in_view_on_a_phone(explore):
    names = [f"Electronics > Audio > Headphones > Model {k} in black" for k in range(14)]
    truth, scores = class_columns(300, len(names))
    screen = explore(pb.evaluate(np.array(names)[truth], scores, labels=names), PHONE)
    assert screen.root.evaluate(_CLIPPED) == []
    assert screen.find(".pbx-matrix tbody th").all_inner_texts() == names
    heads = screen.find(".pbx-heads bdi").all_inner_texts()
    assert len(set(heads)) == len(heads)
    assert screen.find(".pbx-of-classes").evaluate("one => one.scrollWidth <= one.clientWidth")
    screen.find("[data-more]").evaluate("pane => pane.scrollBy(999, 0)")
    expect(screen.find("[data-more]")).to_have_count(0)
    assert screen.find(".pbx-matrix tbody th").first.bounding_box()["x"] >= 0


def test_no_card_or_slice_is_cut_short_on_a_phone(explore):
    screen = explore(binary(300), PHONE, by=np.arange(300) % 2)
    cut_short = """all => all.filter(one => one.scrollWidth > one.clientWidth + 1
        || one.scrollHeight > one.clientHeight + 2).map(one => one.textContent)"""
    parts = ".pbx-title, .pbx-interval, .pbx-slices :is(th, td)"
    assert screen.find(parts).evaluate_all(cut_short) == []


def test_the_ends_of_a_band_fit_their_column(explore):
    screen = explore(multilabel().at(pb.Band(1.2345e-05, 0.00012345)))
    for width in (1100, 800, 390):
        screen.page.set_viewport_size({"width": width, "height": 900})
        assert screen.find(".pbx-overview").evaluate(_CLIPPED) == []


def test_tab_goes_in_reading_order_and_rows_open_in_view(explore):
    viewport = {"width": 1100, "height": 600}
    screen = explore(multiclass(300, 24), {"viewport": viewport}, embed_rows=True)
    keyboard, tops = screen.page.keyboard, []
    screen.root.get_by_role("button", name="One minimum").focus()
    while not screen.find(".pbx-cell:focus").count():
        keyboard.press("Tab")
        tops.append(screen.find(":focus").evaluate("x => x.getBoundingClientRect().top + scrollY"))
        assert len(tops) < 26
    assert np.diff(tops).min() > -45
    keyboard.press("Enter")
    expect(screen.find(".pbx-rowlist")).to_be_in_viewport(ratio=0.99)
    screen.find(".pbx-link").first.press("ArrowDown")
    keyboard.press("Tab")
    expect(screen.find("[data-class='1'] .pbx-knob")).to_be_focused()
