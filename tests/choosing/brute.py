"""Slow references that try every policy on the rows, in exact fractions."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import inf

from hypothesis import strategies as st

LEVELS = st.sampled_from([0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1.0])
BUDGETS = st.one_of(st.integers(0, 6), st.sampled_from([0.0, 0.1, 0.25, 0.3, 0.5, 0.75, 1.0]))
PRICES = st.sampled_from([0, 0.1, 0.2, 0.3, 1, 2, 3, 10, -0.1, -1])


def maybe(strategy):
    return st.one_of(st.none(), strategy)


def exact(number):
    return Fraction(str(number))


def ratio(part, whole):
    return Fraction(part) / whole if whole else None


@dataclass
class Sample:
    """Rows of (true class, predicted class, score, weight), and how the weights are meant."""

    rows: list
    weighting: str | None
    classes: int

    @property
    def live(self):
        return [(y, p, s, exact(w)) for y, p, s, w in self.rows if w]

    @property
    def scores(self):
        return sorted({row[2] for row in self.live}, reverse=True)

    @property
    def weights(self):
        return {self.weighting: [row[3] for row in self.rows]} if self.weighting else {}

    def column(self, index):
        return [row[index] for row in self.rows]

    def items(self, rows):
        return len(rows) if self.weighting == "sample_weight" else sum(row[3] for row in rows)

    def within_budget(self, queue, budget):
        if budget is None:
            return True
        if isinstance(budget, int):
            return weight(queue) <= budget
        return weight(queue) <= exact(budget) * weight(self.live)


@st.composite
def samples(draw, classes=2, most=12):
    weighting = draw(st.sampled_from([None, "sample_weight", "counts"]))
    weights = {None: [1], "sample_weight": [0.1, 0.2, 0.3, 1, 2.5, 0], "counts": [1, 2, 3, 7, 0]}
    label = st.integers(0, classes - 1)
    score = st.integers(0, draw(st.sampled_from([3, 10]))).map(lambda tenth: tenth / 10)
    row = st.tuples(label, label, score, st.sampled_from(weights[weighting]))
    size = draw(st.integers(1, most))
    rows = st.lists(row, min_size=size, max_size=size)
    return Sample(draw(rows.filter(lambda rows: any(row[3] for row in rows))), weighting, classes)


def weight(rows):
    return sum(row[3] for row in rows)


@dataclass
class Outcome:
    tp: Fraction
    fp: Fraction
    fn: Fraction
    tn: Fraction
    queue: list

    @property
    def unclassified(self):
        return weight(self.queue)

    def figure(self, name):
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        answered, agreement = tp + fp + fn + tn, tp * tn - fp * fn
        part, whole = {
            "precision": (tp, tp + fp),
            "recall": (tp, tp + fn),
            "recall_overall": (tp, tp + fn + weight([row for row in self.queue if row[0]])),
            "npv": (tn, tn + fn),
            "fpr": (fp, fp + tn),
            "specificity": (tn, fp + tn),
            "accuracy": (tp + tn, answered),
            "coverage": (answered, answered + self.unclassified),
            "f1": (2 * tp, 2 * tp + fp + fn),
            "fbeta": (5 * tp, 5 * tp + fp + 4 * fn),
            "jaccard": (tp, tp + fp + fn),
            # The signed square has the same order, and stays a fraction.
            "mcc": (agreement * abs(agreement), (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }[name]
        return ratio(part, whole)

    def meets(self, targets):
        def holds(name, level):
            value = self.figure(name)
            return value is not None and (value <= level if name == "fpr" else value >= level)

        return all(holds(name, exact(level)) for name, level in targets.items() if level)

    def objective_value(self, aim):
        if callable(aim):
            return aim(self)
        if isinstance(aim, dict):
            sizes = {**vars(self), "review": self.unclassified}
            return -sum(exact(price) * sizes[name] for name, price in aim.items())
        value = self.figure(aim)
        return -inf if value is None else -value if aim == "fpr" else value


def outcome(sample, upper, lower=inf):
    """Positive from `upper`, else negative up to `lower`."""
    yes = [row for row in sample.live if row[2] >= upper]
    no = [row for row in sample.live if row[2] < upper and row[2] <= lower]
    tp, fn = (weight([row for row in side if row[0]]) for side in (yes, no))
    queue = [row for row in sample.live if lower < row[2] < upper]
    return Outcome(tp, weight(yes) - tp, fn, weight(no) - fn, queue)


def best_threshold(sample, targets, aim):
    ranked = []
    for cut in sample.scores:
        found = outcome(sample, cut)
        if found.meets(targets):
            ranked.append((found.objective_value(aim), -found.fp - found.fn, cut))
    if not ranked:
        return None
    idle = outcome(sample, inf)
    if isinstance(aim, dict) and idle.meets(targets) and idle.objective_value(aim) > max(ranked)[0]:
        return inf
    return max(ranked)[2]


def best_band(sample, targets, budget, aim):
    """The best (upper, lower), or None."""
    ranked = []
    for upper, lower in product([inf, *sample.scores], [*sample.scores, -inf]):
        found = outcome(sample, upper, lower)
        if lower < upper and found.meets(targets) and sample.within_budget(found.queue, budget):
            ranked.append((found.objective_value(aim), -found.fp - found.fn, upper, lower))
    return max(ranked)[2:] if ranked else None


def best_min_scores(sample, scope, precision, min_count, budget, aim):
    """The best minimum of each class, with inf for none; or None. `aim` may be a function."""
    classes = range(sample.classes)
    if scope == "per_class":
        own = [[inf, *{row[2] for row in sample.live if row[1] == k}] for k in classes]
        candidates = product(*own)
    else:
        candidates = [(cut,) * sample.classes for cut in [inf, *sample.scores]]
    may_be_empty = callable(aim) and not precision and (min_count == 1 or scope == "per_class")
    ranked = []
    for cuts in candidates:
        kept = [row for row in sample.live if row[2] >= cuts[row[1]]]
        queue = [row for row in sample.live if row[2] < cuts[row[1]]]
        groups = [[row for row in kept if row[1] == k] for k in classes] if scope else [kept]
        if not sample.within_budget(queue, budget) or not (kept or may_be_empty):
            continue
        if any(
            sample.items(group) < min_count or _accuracy(group) < exact(precision or 0)
            for group in groups
            if group
        ):
            continue
        if callable(aim):
            objective_value = aim(kept, queue)
        else:
            objective_value = weight(kept) if aim == "coverage" else _accuracy(kept)
        ranked.append((objective_value, -weight([row for row in kept if row[0] != row[1]]), cuts))
    return max(ranked)[2] if ranked else None


def _accuracy(rows):
    return weight([row for row in rows if row[0] == row[1]]) / weight(rows)
