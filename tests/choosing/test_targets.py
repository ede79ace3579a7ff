"""What follows from a row in the table of targets."""

import inspect
import json
from dataclasses import replace
from itertools import product
from math import inf

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from scipy.stats import binom

import prcbook as pb
from prcbook.choosing.choosers import choose_band, choose_threshold
from prcbook.cli.main import main
from prcbook.core.policy.target import TARGETS, targets_of
from tests.choosing import brute
from tests.choosing.brute import BUDGETS, LEVELS, maybe, samples
from tests.choosing.test_exact import assert_consistent, binary


@pytest.mark.parametrize("kind", ["threshold", "band", "min_score"])
def test_a_chooser_takes_the_targets_of_its_policy(kind):
    keywords = inspect.signature(getattr(pb.Evaluation, f"choose_{kind}")).parameters
    assert keywords.keys() & TARGETS.keys() == set(targets_of(kind))


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_is_a_configuration_key_and_is_saved(name, tmp_path):
    pb.datasets.toy_binary().to_csv(tmp_path / "two.csv", index=False)
    config, saved = tmp_path / "run.toml", tmp_path / "policy.json"
    config.write_text(f'file = "two.csv"\n{name} = 0.5\nsave-policy = "policy.json"\n')
    assert CliRunner().invoke(main, ["metrics", "--config", str(config)]).exit_code == 0
    assert pb.load_policy(saved).target.levels == {name: 0.5}


@given(samples(), LEVELS, maybe(LEVELS))
def test_specificity_against_brute_force(sample, specificity, recall):
    targets, predictions = {"specificity": specificity, "recall": recall}, binary(sample)
    chosen = choose_threshold(predictions, **targets)
    cut = brute.best_threshold(sample, targets, "recall")
    assert chosen.policy == (pb.Abstain() if cut is None else pb.Threshold(cut))
    assert_consistent(predictions, chosen)


def test_guaranteed_specificity_allows_what_a_binomial_test_does(large, columns):
    negatives = np.count_nonzero(columns[0] == 0)
    most = np.flatnonzero(binom.cdf(np.arange(negatives), negatives, 0.05) <= 0.1)[-1]
    point = large.choose_threshold(specificity=0.95, confidence_level=0.9)
    assert point.policy == large.choose_threshold(specificity=1 - most / negatives).policy
    assert point.policy != large.choose_threshold(specificity=0.95).policy


def test_the_explorer_keeps_a_specificity_goal(large):
    explorer = large.explore()
    goal = {"specificity": 0.95}
    explorer.set_state({"_rule": {"kind": "threshold", "upper": 0.5, "goal": goal}})
    assert explorer.policy.target.levels == goal


def test_format_1_never_holds_a_later_target(toy, tmp_path):
    policy, path = toy.choose_threshold(specificity=0.75).policy, tmp_path / "policy.json"
    replace(policy, inputs=None).save(path)
    stored = json.loads(path.read_text())
    assert (stored["format"], pb.load_policy(path).target) == (2, policy.target)
    del stored["inputs"]
    with pytest.raises(pb.InputError, match="not one of format 1"):
        pb.load_policy(stored | {"format": 1})


@given(samples(), BUDGETS, maybe(LEVELS), maybe(BUDGETS))
def test_max_flagged_against_brute_force(sample, most, precision, review):
    def recall(found):
        return found.objective_value("recall")

    def fits(upper):
        return sample.within_budget([row for row in sample.live if row[2] >= upper], most)

    predictions, targets = binary(sample), {"precision": precision}
    if review is None:
        chosen = choose_threshold(predictions, max_flagged=most, **targets)
        rules = [(cut, inf) for cut in sample.scores]
        rule = chosen.policy.rule.get("threshold"), inf
    else:
        request = {"max_flagged": most, "max_review": review, "maximize": "recall"}
        chosen = choose_band(predictions, **request, **targets)
        ends = product([inf, *sample.scores], [*sample.scores, -inf])
        rules = [(upper, lower) for upper, lower in ends if lower < upper]
        rule = chosen.policy.rule.get("upper"), chosen.policy.rule.get("lower")
    outcomes = {one: brute.outcome(sample, *one) for one in rules if fits(one[0])}
    allowed = {
        one: recall(found)
        for one, found in outcomes.items()
        if found.meets(targets) and sample.within_budget(found.queue, review)
    }
    assert allowed.get(rule) == max(allowed.values(), default=None)
    assert_consistent(predictions, chosen)


def test_max_flagged_is_a_share_on_a_batch_of_another_size(columns):
    truth, scores = columns
    point = pb.evaluate(truth, scores).choose_threshold(max_flagged=300)
    order = np.argsort(scores)
    assert pb.evaluate(np.tile(truth, 3), np.tile(scores, 3)).at(point.policy).met
    assert not pb.evaluate(truth[order[-200:]], scores[order[-200:]]).at(point.policy).met
    assert pb.evaluate(truth[order[200:]], scores[order[200:]]).at(point.policy).met


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ({"recall": 0.75, "max_flagged": 2}, r"is 50% \(2/4\), at 0.70. The targets need 4 items"),
        ({"max_flagged": 0}, "The highest threshold already flags 1 item."),
    ],
)
def test_too_few_alerts_are_explained(toy, request_, said):
    with pytest.warns(pb.TargetWarning, match=said):
        assert toy.choose_threshold(**request_).met is False


def test_a_target_of_another_chooser_names_it(toy, three):
    with pytest.raises(pb.InputError, match=r"Use choose_threshold\(\), on one_vs_rest"):
        three.choose_min_score(specificity=0.9)
    with pytest.raises(pb.InputError, match=r"`npv=` is no target .* Use choose_band"):
        toy.choose_threshold(npv=0.9)


def test_a_warning_points_at_the_caller(toy):
    with pytest.warns(pb.TargetWarning) as caught:
        toy.choose_threshold(max_flagged=0)
    assert caught[0].filename == __file__
