"""A comparison's explorer as its user works it."""

import prcbook as pb
from prcbook._utils import formatting
from tests.explorers.screen import Screen

_FIGURES = """rows => rows.map(row => Object.fromEntries(
  [...row.querySelectorAll("[data-figure]")].map(
    cell => [cell.dataset.figure, [...cell.children].map(part => part.textContent)])))"""


class ModelsScreen(Screen):
    @property
    def policies(self):
        return eval(self.find(".pbx-python").text_content(), {"pb": pb})

    def drag(self, places, end=0):
        """Hold the handle of model number `end`, and yield as it reaches each place."""
        self.handle(end).hover()
        track, mouse = self.find(".pbx-track").nth(end).bounding_box(), self.page.mouse
        mouse.down()
        for place in places:
            mouse.move(track["x"] + place * track["width"], track["y"] + 10)
            yield place
        mouse.up()

    def handle(self, end=0):
        return self.find(".pbx-knob").nth(end)

    def drag_model(self, model, place):
        self.drag_to(place, model)

    def click_curve(self, model):
        line = self.find(f".pbx-line.pbx-series-{model}").first
        middle = "x => x.getPointAtLength(x.getTotalLength() * 0.55)"
        x, y = line.evaluate(f"line => {{ const {{x, y}} = ({middle})(line); return [x, y] }}")
        self.find(".pbx-chart svg").first.click(position={"x": x, "y": y})

    def type_cut(self, model, text):
        self._enter(self.find(".pbx-model input").nth(model), text)

    def type_level(self, text):
        self._enter(self.root.get_by_label("Type the level to hold"), text)

    def _enter(self, field, text):
        field.fill(text)
        field.press("Enter")

    def check(self, models):
        """Every figure and interval on show is Python's, at the policies that are on show."""
        policies, rows = self.policies, self.find(".pbx-figures tbody tr").evaluate_all(_FIGURES)
        for (name, policy), shown in zip(policies.items(), rows, strict=True):
            point, names = models[name].at(policy), {}
            if isinstance(policy, pb.MinScore):
                names = {"precision": "accuracy", "selection_rate": "coverage"}
            assert len(shown) == (2 if names else 4)
            for key, texts in shown.items():
                spelled = formatting.decimal if key == "f1" else formatting.percent
                ends = " to ".join(map(spelled, point.interval(names.get(key, key))))
                assert texts == [spelled(point.metric(names.get(key, key))), ends], (name, key)
        return policies
