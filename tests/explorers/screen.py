"""An explorer as its user works it, and what Python says that it should show."""

import math

import prcbook as pb
from prcbook._utils import formatting
from prcbook.choosing.costs import money
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import resolve

_READ = """root => {
  const all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const texts = (element, selector) => all(selector, element).map(one => one.textContent);
  const cards = selector => Object.fromEntries(
    all(selector).map(card => [card.dataset.figure, texts(card, ".pbx-figure, .pbx-detail")]));
  return {
    python: all(".pbx-python, .pbx-trial").at(-1).textContent,
    cards: cards(".pbx-card:not(.pbx-overview *)"),
    overview: cards(".pbx-overview .pbx-card"),
    matrix: all(".pbx-matrix tbody tr").map(row => texts(row, "td:not([hidden]) .pbx-count")),
    classes: Object.fromEntries(all(".pbx-classes tbody tr").map(row => [
      row.dataset.class,
      Object.fromEntries(
        all("[data-figure]", row).map(cell => [cell.dataset.figure, texts(cell, "span, small")])),
    ])),
  };
}"""


class Screen:
    def __init__(self, root):
        self.root, self.page = root, root.page

    def find(self, selector):
        return self.root.locator(selector)

    def read(self):
        return self.root.evaluate(_READ)

    @property
    def policy(self):
        return policy_in(self.read())

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def handle(self, end="upper"):
        return self.find(f".pbx-handle[data-end={end}]")

    def drag(self, places, end="upper"):
        """Hold a handle, and yield as it reaches each place from 0 to 1 along the axis."""
        self.handle(end).hover()
        plot, mouse = self.find(".pbx-plot").bounding_box(), self.page.mouse
        mouse.down()
        for place in places:
            mouse.move(plot["x"] + place * plot["width"], plot["y"] + 60)
            yield place
        mouse.up()

    def drag_to(self, place, end="upper"):
        list(self.drag([place], end))

    def click_in(self, selector, across, down):
        box = self.find(selector).bounding_box()
        self.find(selector).click(position={"x": across * box["width"], "y": down * box["height"]})

    def aim(self, target):
        """Type a target, and give what the explorer says to it."""
        box = self.root.get_by_role("textbox", name="Target")
        box.fill(target)
        box.press("Enter")
        return self.find(".pbx-target .pbx-status").text_content()

    def type(self, cut, text):
        """Type a cut, and give what the explorer says to it."""
        field = self.root.get_by_role("textbox", name=f"Type {cut}", exact=True)
        field.fill(text)
        field.press("Enter")
        return "".join(self.find(".pbx-typed:visible").all_text_contents())

    def price(self, **prices):
        for name, price in prices.items():
            self.find(f"[data-price={name}]").fill(str(price))

    def settle(self):
        self.page.wait_for_timeout(260)

    def rows(self):
        self.find(".pbx-rowlist:not([aria-busy]):visible").wait_for()
        read = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.find(".pbx-rows tr").evaluate_all(read)

    def check(self, judged, costs=None, metrics=(), label=None):
        """Every number on show equals Python's, at the policy whose line of Python is on show."""
        shown = self.read()
        whole = judged.at(policy_in(shown))._decisions
        decisions = whole if label is None else whole.members[label]
        table = decisions.confusion.table
        width = len(shown["matrix"][0]) if shown["matrix"] else 0
        assert not table[:, width:].any() or not width
        for row, counts in zip(shown["matrix"], table if width else [], strict=True):
            assert [text or "0" for text in row] == [formatting.amount(n) for n in counts[:width]]
        own = {f"own:{metric.name}": metric for metric in metrics}
        assert len(shown["cards"]) >= 6
        _check_cards(shown["cards"], decisions, costs, own)
        _check_cards(shown["overview"], whole, costs, own)
        for index, figures in shown["classes"].items():
            for key, texts in figures.items():
                name, label = key.removeprefix("class_"), whole.predictions.labels[int(index)]
                assert texts == _texts(whole, name, label=label), (shown["python"], label, key)
        return whole.policy

    def check_intervals(self, judged):
        """Exact intervals equal Python's. Gives each other's error, as a share of its width."""
        read = """cards => cards.map(card => [card.dataset.figure,
            ...[".pbx-figure", ".pbx-interval"].map(one => card.querySelector(one).textContent)])"""
        point = judged.at(self.policy)
        cards = self.find(".pbx-card:not(.pbx-overview *)").evaluate_all(read)
        if judged.task != "multilabel":
            return self.check_figures(point, cards)
        label = self.find(".pbx-subject").text_content()
        overview = self.find(".pbx-overview .pbx-card").evaluate_all(read)
        return self.check_figures(point, overview) | self.check_figures(point, cards, label=label)

    @staticmethod
    def check_figures(point, figures, **details):
        errors = {}
        for key, value, text in (one for one in figures if one[0] not in ("review", "cost")):
            assert value == _texts(point._decisions, key, **details)[0], (point.policy, key)
            query = resolve(point._decisions.predictions, key, **details)
            low, high = point.interval(key, **details)
            if text.startswith("≈"):
                ends = [
                    float(end.strip("≈ %")) / (100 if "%" in end else 1)
                    for end in text.split(" to ")
                ]
                errors[key] = max(abs(ends[0] - low), abs(ends[1] - high)) / (high - low)
            else:
                expected = "" if math.isnan(low) else f"{query.format(low)} to {query.format(high)}"
                assert text == expected, (point.policy, key)
        return errors


def policy_in(shown):
    return eval(shown["python"], {"pb": pb})


def _check_cards(cards, decisions, costs, own):
    for key, (value, detail) in cards.items():
        if key == "review":
            left = sum(member.confusion.unclassified.sum() for member in decisions.members)
            expected = [formatting.amount(left), ""]
        elif key == "cost":
            expected = [money(costs.total(decisions)), ""]
        elif (name := key.removesuffix("_macro")) in own:
            expected = _texts(decisions, own[name], average="macro" if name != key else None)
        else:
            expected = _texts(decisions, key)
        assert [value, detail if expected[1] else ""] == expected, (decisions.policy, key)


def _texts(decisions, metric, **details):
    found = measure(decisions, resolve(decisions.predictions, metric, **details))
    return [
        found.query.format(found.value),
        formatting.fraction(*found.fraction) if found.fraction else "",
    ]
