"""Working an exported explorer: pointer, keyboard, touch, buttons, rows, names and themes."""

import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook.explorers.bundle import static_bundle
from tests.explorers.cases import binary, class_columns, multiclass, multilabel, notebook_with
from tests.support import HOSTILE_NAMES


@pytest.fixture(scope="module")
def toy():
    return pb.read(pb.datasets.toy_binary())


def test_few_items_are_drawn_singly_and_the_keyboard_steps_through_them(explore, toy):
    screen = explore(toy)
    slider = screen.root.get_by_role("slider", name="Threshold")
    stops = []
    for key in ["ArrowRight", *["ArrowLeft"] * 2, "Shift+ArrowLeft", "PageUp", "End", "Home"]:
        slider.press(key)
        stops.append(float(slider.get_attribute("aria-valuenow")))
    assert stops == [0.7, 0.4, 0.3, 0.29, 0.3, 1, 0]
    screen.aim("best F1")
    tones = screen.find(".pbx-item").evaluate_all("all => all.map(one => one.dataset.tone)")
    assert tones == ["right"] * 3 + ["wrong"] * 2 + ["right"] * 3


def test_the_handles_of_a_band_cannot_cross(explore):
    screen = explore(binary().at(pb.Band(0.3, 0.6)))
    screen.handle("lower").press("ArrowRight")
    assert screen.policy == pb.Band(0.31, 0.6)
    screen.drag_to(0.9, "lower")
    assert screen.policy == pb.Band(0.6, 0.6)
    screen.drag_to(0.8, "upper")
    screen.handle("upper").press("Home")
    assert screen.policy == pb.Band(0.6, 0.6)


def test_a_finger_drags_the_handle(explore):
    screen = explore(binary(), {"has_touch": True, "viewport": {"width": 400, "height": 800}})
    box, plot = screen.handle().bounding_box(), screen.find(".pbx-plot").bounding_box()
    fingers = screen.page.context.new_cdp_session(screen.page)
    for kind, place in [("touchStart", 0.5), ("touchMove", 0.6), ("touchMove", 0.8)]:
        point = {"x": plot["x"] + place * plot["width"], "y": box["y"] + 10}
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert screen.policy.threshold == pytest.approx(0.8, abs=0.01)


def test_clicking_a_curve_moves_the_threshold_and_every_mark(explore):
    screen = explore(binary())

    def marks():
        return screen.find(".pbx-mark").evaluate_all("all => all.map(m => m.getAttribute('cx'))")

    for title in ("Precision and recall", "ROC", "By threshold"):
        before, chart = marks(), screen.find(f"[data-chart='{title}']")
        on_line = """path => {
            const {x, y} = path.getPointAtLength(0.3 * path.getTotalLength());
            return {x, y};
        }"""
        spot = chart.locator(".pbx-line").first.evaluate(on_line)
        chart.locator("svg").click(position=spot)
        mark = chart.locator(".pbx-mark").first
        assert [float(mark.get_attribute(f"c{name}")) for name in "xy"] == pytest.approx(
            [spot["x"], spot["y"]], abs=3
        )
        assert all(old != new for old, new in zip(before, marks(), strict=True))


def test_crowded_scores_can_be_spread_out(explore):
    ev = binary(5000, lambda scores: scores**6)
    screen = explore(ev)
    screen.press("Stretch the ends")
    screen.drag_to(0.2)
    assert 0 < screen.check(ev).threshold < 1e-4


@pytest.mark.parametrize("make", [binary, multiclass, multilabel])
def test_the_buttons_copy_the_line_and_download_the_file(explore, make):
    ev = make(300)
    screen = explore(ev, {"permissions": ["clipboard-read", "clipboard-write"]})
    screen.press("One for each class" if ev.task == "multiclass" else "Band")
    screen.press("Copy")
    screen.root.get_by_role("button", name="Copied").wait_for()
    assert screen.page.evaluate("navigator.clipboard.readText()") == screen.read()["python"]
    saved = download(screen)
    assert saved == screen.policy
    assert (list(saved.labels), saved.pos_label) == (list(ev.labels), ev.pos_label)
    assert ev.at(saved)._decisions.optimistic


def download(screen):
    with screen.page.expect_download() as started:
        screen.press("Download")
    return pb.load_policy(started.value.path())


def test_an_unmoved_policy_is_downloaded_with_its_target(explore, toy):
    assert download(explore(toy.choose_threshold(precision=0.9))).target.precision == 0.9


def test_the_table_of_classes_sorts(explore):
    ev = multiclass(500, 6)
    screen = explore(ev.at(pb.MinScore(0.5)))
    precision = [ev.at(pb.MinScore(0.5)).metric("precision", label=k) for k in range(6)]
    for direction in (1, -1):
        screen.press("Precision" if direction == 1 else "Precision ↑")
        order = [int(name) for name in screen.find(".pbx-link").all_inner_texts()]
        assert order == np.argsort(precision)[::direction].tolist()


@pytest.mark.parametrize("classes", [2, 3])
def test_embedded_rows_are_listed_as_python_lists_them(explore, classes):
    truth, scores = class_columns(200, classes)
    data = pd.DataFrame({"ticket": [f"T{row}" for row in range(200)]})
    scores = scores.round(2) if classes == 3 else scores[:, 1].round(2)
    ev = pb.evaluate(truth, scores, data=data)
    point = ev.at(pb.MinScore(0.7) if classes == 3 else pb.Band(0.3, 0.7, include_lower=True))
    screen = explore(point, embed_rows=True)
    for true, given in [(0, 1), (1, 0), (1, 1)]:
        screen.find(f"[data-cell='{true} {given}'] button").click()
        head, *rows = screen.rows()
        assert head[1:] == ["Row", "ticket"]
        assert [row[2] for row in rows] == point.rows(true, given)["ticket"].tolist()[:25]
    screen.press("Show more")
    assert len(screen.rows()) - 1 == point.confusion().counts[1, 1]
    screen.page.locator("[data-cell='1 1'] button").press("ArrowRight")
    screen.page.keyboard.press("ArrowRight")
    screen.page.keyboard.press("Enter")
    left = point.confusion().unclassified[1]
    assert screen.find(".pbx-rowlist .pbx-aside").inner_text().startswith(f"{left} rows")


def test_without_rows_a_cell_is_not_a_button(explore, toy):
    assert explore(toy).find(".pbx-matrix button").count() == 0


def test_names_and_values_are_text(explore):
    names = [*HOSTILE_NAMES, "猫", "שלום", "x" * 300]
    truth, scores = class_columns(120, len(names))
    data = pd.DataFrame({names[1]: np.resize(names, 120)})
    ev = pb.evaluate(np.array(names, object)[truth], scores, labels=names, data=data)
    own = pb.Metric(names[0], lambda c: c.tp, meaning=names[1])
    screen = explore(ev, embed_rows=True, metrics=own)
    assert screen.find(".pbx-link").all_text_contents() == names
    screen.press("One for each class")
    assert list(screen.check(ev, metrics=[own]).min_score) == names
    assert list(download(screen).labels) == names
    screen.find("[data-cell='1 1'] button").click()
    head, *rows = screen.rows()
    assert head[2] == names[1]
    assert [row[2] for row in rows] == [data.iloc[int(row[1]), 0] for row in rows] != []
    screen.find(".pbx-link").nth(1).click()
    assert names[1] in screen.find(".pbx-view .pbx-lead").text_content()
    assert screen.check(ev, metrics=[own]).pos_label == names[1]
    assert screen.page.evaluate("window.pwned") is None
    assert screen.find("b:text-is('bold')").count() == 0


def test_two_explorers_in_a_page_keep_apart(visit, toy):
    screen = visit(notebook_with(*[static_bundle(toy._decisions)] * 2))
    screen.drag_to(0.3)
    lines = screen.page.locator(".pbx-python").all_inner_texts()
    assert lines == ["pb.Threshold(0.3)", "pb.Threshold(0.5)"]


_LOWEST_CONTRAST = """root => {
  const paint = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const brightness = colors => {
    for (const color of colors) { paint.fillStyle = color; paint.fillRect(0, 0, 1, 1) }
    const linear = [...paint.getImageData(0, 0, 1, 1).data].map(
      v => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const grounds = one =>
    one ? [...grounds(one.parentElement), getComputedStyle(one).backgroundColor] : [];
  const texts = [...root.querySelectorAll(".pbx-root *")].filter(
    one => one.firstChild?.data && one.checkVisibility() && !one.disabled);
  return texts.map(one => {
    const style = getComputedStyle(one);
    const ink = one instanceof SVGElement ? style.fill : style.color;
    const ratio = brightness([...grounds(one), ink]) / brightness(grounds(one));
    return [Math.max(ratio, 1 / ratio), one.textContent];
  }).sort((a, b) => a[0] - b[0])[0];
}"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_view_is_legible_and_fits_a_phone(visit, theme):
    views = [
        binary(300).at(pb.Band(0.3, 0.7)),
        multiclass(300, 12),
        multiclass(300, 35),
        multilabel(),
    ]
    costs = pb.Costs(fp=5, review=1)
    notebook = notebook_with(*(static_bundle(view._decisions, costs=costs) for view in views))
    page = visit(notebook, color_scheme=theme, viewport={"width": 360, "height": 700}).page
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    ratio, text = page.locator("main").evaluate(_LOWEST_CONTRAST)
    assert ratio >= 4.5, text


def test_a_handle_that_is_out_of_sight_keeps_the_keyboard(explore):
    point = multiclass(3000, 12).at(pb.MinScore(dict.fromkeys(range(12), 0.5)))
    screen = explore(point, browser={"viewport": {"width": 1100, "height": 400}})
    screen.find("[data-class='0'] .pbx-knob").focus()
    screen.find(".pbx-mistakes").scroll_into_view_if_needed()
    screen.find("[data-class='0'][data-away]").wait_for()
    for _ in range(3):
        screen.page.keyboard.press("ArrowRight", delay=50)
    assert screen.policy.min_score[0] == 0.53
