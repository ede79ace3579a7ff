"""How often a guarantee misses and how much it keeps, beside MAPIE and the plain choice."""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np

from benchmarks import _populations, harness
from benchmarks._populations import CONFIDENCE, TARGET, Population, tolerated, uncorrected
from benchmarks._promises import TRIALS
from prcbook.choosing.choosers import choose_min_score, choose_threshold
from prcbook.core.data.validation import build_predictions

NEWS = Path(__file__).resolve().parents[2] / "shared" / "data" / "cleanlab_20news.npz"


def ours(confidence):
    def choose(predictions):
        chosen = choose_threshold(predictions, precision=TARGET, confidence_level=confidence)
        return chosen.policy.rule.get("threshold")

    return choose


def mapie(method):
    from mapie.risk_control import BinaryClassificationController

    def choose(predictions):
        controller = BinaryClassificationController(
            lambda scores: np.column_stack([1 - scores, scores]),
            risk="precision",
            target_level=TARGET,
            confidence_level=CONFIDENCE,
            fwer_method=method,
        )
        with warnings.catch_warnings(action="ignore"):
            controller.calibrate(predictions.scores, predictions.truth)
        return controller.best_predict_param

    return choose


def methods():
    return {
        "prcbook": ours(CONFIDENCE),
        "MAPIE": mapie("bonferroni_holm"),
        "MAPIE, fixed sequence": mapie("fixed_sequence"),
        "uncorrected test": uncorrected,
        "plain choice": ours(None),
    }


def simulate(population, choosers, draws, kept="recall"):
    """For each method, the mean of what it keeps (nothing if it gives up), and its miss rate."""
    rng = np.random.default_rng(0)
    totals = np.zeros((2, len(choosers)))
    for _ in range(draws):
        predictions = population.sample(rng)
        for column, choose in enumerate(choosers.values()):
            if (threshold := choose(predictions)) is not None:
                rates = population.rates(threshold)
                totals[:, column] += rates[kept], rates["precision"] < TARGET
    return totals / draws


def power_table(title, populations, choosers, draws, misses):
    rows, shares = [], []
    for population in populations:
        recall, misses[population] = simulate(population, choosers, draws)
        best = population.best("recall")
        shares.append(recall / best)
        rows.append(
            [population.name, f"{population.size:,}", *(f"{x:.3f}" for x in (best, *recall))]
        )
    means = (f"**{share:.1%}**" for share in np.mean(shares, axis=0))
    rows.append(["**mean share of the best**", "", "", *means])
    harness.print_table(title, ["population", "items", "best possible", *choosers], rows)


def news_table(choosers, draws, misses):
    """Half of a real file, drawn with replacement, so that the file is the population."""
    if not NEWS.exists():
        print(f"20 Newsgroups is left out: {NEWS.name} is not in ../shared/data.\n")
        return
    with np.load(NEWS) as stored:
        whole = build_predictions(stored["y_true"], stored["proba"])
    right = 1.0 * (whole.decided == whole.truth)
    population = Population("20 Newsgroups", whole.n // 2, whole.top_score, right, 1 - right)

    def by_min_score(sample):
        gated = build_predictions(
            sample.truth, y_pred=np.ones(sample.n, int), top_score=sample.scores
        )
        chosen = choose_min_score(gated, precision=TARGET, confidence_level=CONFIDENCE)
        return chosen.policy.rule.get("min_score")

    choosers = {**choosers, "prcbook": by_min_score}
    coverage, misses[population] = simulate(population, choosers, draws, "coverage")
    cells = (f"{x:.1%}" for x in (population.best("coverage"), *coverage))
    harness.print_table(
        "Mean coverage of one minimum score",
        ["population", "items", "best possible", *choosers],
        [[population.name, f"{population.size:,}", *cells]],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    draws, choosers, misses = parser.parse_args().draws, methods(), {}
    harness.print_versions("mapie")
    power_table("Mean recall", _populations.target_test(), choosers, draws, misses)
    power_table("Mean recall on other shapes", _populations.others(), choosers, draws, misses)
    news_table(choosers, draws, misses)
    for population in _populations.traps():
        misses[population] = simulate(population, choosers, draws)[1]
    harness.print_table(
        f"Miss rate in {draws:,} draws",
        ["population", *choosers],
        ([one.name, *(f"{x:.1%}" for x in rates)] for one, rates in misses.items()),
    )
    rng = np.random.default_rng(0)
    kinds = {
        name: [np.mean([trial(rng, level) for _ in range(draws)]) for level in (CONFIDENCE, None)]
        for name, trial in TRIALS.items()
    }
    harness.print_table(
        "Miss rate of the other guarantees",
        ["target", "prcbook", "plain choice"],
        ([name, *(f"{x:.1%}" for x in rates)] for name, rates in kinds.items()),
    )
    worst = max(rates[0] for rates in [*misses.values(), *kinds.values()])
    if worst > tolerated(draws):
        sys.exit(f"The guarantee missed in {worst:.1%} of the draws of some population.")


if __name__ == "__main__":
    main()
