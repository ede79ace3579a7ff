"""How often the 95% intervals of clinical figures hold the true value.

The true values come from one huge sample. `--full` takes more samples.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import prcbook as pb
from benchmarks.harness import print_table

SAMPLES, FULL_SAMPLES = 400, 2000
POPULATION = 2_000_000
LEAST = 0.92
PER_PATIENT = 5


@dataclass(frozen=True)
class Study:
    name: str
    positives: int
    negatives: int
    separation: float = 1.5
    design: str = "simple"

    def draw(self, random: np.random.Generator, times: int = 1) -> pb.Evaluation:
        n = (self.positives + self.negatives) * times
        truth = random.random(n) < self.positives / (self.positives + self.negatives)
        noise, options = random.normal(size=n), {}
        if self.design == "grouped":
            patient = np.arange(n) // PER_PATIENT
            truth = truth[patient * PER_PATIENT]
            noise = 0.7 * random.normal(size=n)[patient] + 0.7 * noise
            options = {"groups": patient}
        elif self.design == "weighted":
            options = {"sample_weight": random.gamma(2, size=n) * (1 + truth)}
        marker = noise + self.separation * (truth - 0.5)
        marker = np.rint(marker) if self.design == "rounded" else marker
        return pb.evaluate(truth, 1 / (1 + np.exp(-marker)), **options)


STUDIES = [
    Study("100 and 400", 100, 400),
    Study("400 and 100", 400, 100),
    Study("30 and 60", 30, 60),
    Study("AUC 0.98", 100, 400, 3.0),
    Study("weighted", 200, 400, design="weighted"),
    Study("7 scores", 200, 400, design="rounded"),
    Study("120 patients", 200, 400, design="grouped"),
]
Figure = Callable[[pb.Evaluation, bool], tuple[float, tuple[float, float] | None]]


def on_curve(kind: str, free: str, **target: float) -> Figure:
    def figure(ev: pb.Evaluation, with_interval: bool):
        point = getattr(ev, f"{kind}_curve")().at(**target)
        return point[free], point.interval(free) if with_interval else None

    return figure


def of_policy(ev: pb.Evaluation, with_interval: bool):
    """The interval that takes the threshold as given, which answers another question."""
    point = ev.roc_curve().at(fpr=0.05)
    policy = pb.Threshold(min(point.threshold, 1.0))
    return point.recall, ev.at(policy).interval("recall") if with_interval else None


def plain(name: str) -> Figure:
    return lambda ev, with_interval: (ev.metric(name), ev.interval(name) if with_interval else None)


OF_A_POLICY = "the same, by a fixed policy's interval"
FIGURES = {
    "recall at FPR 5%": on_curve("roc", "recall", fpr=0.05),
    OF_A_POLICY: of_policy,
    "recall at FPR 1%": on_curve("roc", "recall", fpr=0.01),
    "recall at FPR 20%": on_curve("roc", "recall", fpr=0.2),
    "FPR at recall 90%": on_curve("roc", "fpr", recall=0.9),
    "precision at recall 50%": on_curve("pr", "precision", recall=0.5),
    "precision at recall 90%": on_curve("pr", "precision", recall=0.9),
    "recall at precision 85%": on_curve("pr", "recall", precision=0.85),
    **{f"`{name}`": plain(name) for name in ("youden", "lr+", "lr-")},
}


@dataclass(frozen=True)
class Grading:
    """Five uneven grades. A share `wild` of the answers is any grade at all."""

    name: str
    n: int
    noise: float
    wild: float = 0.0

    def draw(self, random: np.random.Generator, times: int = 1) -> pb.Evaluation:
        n = self.n * times
        truth = random.choice(5, n, p=[0.4, 0.25, 0.2, 0.1, 0.05])
        near = np.rint(random.normal(truth, self.noise)).clip(0, 4).astype(int)
        given = np.where(random.random(n) < self.wild, random.integers(0, 5, n), near)
        return pb.evaluate(truth, y_pred=given, labels=range(5))


GRADINGS = [
    Grading("500 items", 500, 0.8),
    Grading("50 items", 50, 0.8),
    Grading("100 items, 3% wild", 100, 0.3, 0.03),
]
OF_GRADES = {
    f"`{name}`": plain(name)
    for name in ("linear_kappa", "quadratic_kappa", "youden_macro", "lr-_macro")
}


def coverage(study: Study | Grading, figures: dict[str, Figure], samples: int) -> list[float]:
    random = np.random.default_rng(0)
    population = study.draw(random, POPULATION // study.draw(random).n)
    truths = np.array([figure(population, False)[0] for figure in figures.values()])
    held, tried = np.zeros((2, len(figures)))
    for _ in range(samples):
        ev = study.draw(random)
        low, high = np.array([figure(ev, True)[1] for figure in figures.values()]).T
        tried += ~np.isnan(low + truths)
        held += (low <= truths) & (truths <= high)
    return list(held / tried)


def show(title: str, studies: list, figures: dict[str, Figure], samples: int) -> None:
    columns = [coverage(study, figures, samples) for study in studies]
    rows = [
        [name, *(f"{x:.1%}" if round(x, 3) >= LEAST else f"**{x:.1%}**" for x in shares)]
        for name, *shares in zip(figures, *columns, strict=True)
    ]
    print_table(title, ["figure", *(study.name for study in studies)], rows)


if __name__ == "__main__":
    samples = FULL_SAMPLES if "--full" in sys.argv else SAMPLES
    show("Coverage, by positives and negatives", STUDIES, FIGURES, samples)
    show("Coverage for five grades", GRADINGS, OF_GRADES, samples)
    print(f"From {samples:,} samples. Bold is below {LEAST:.0%}.")
