"""The three choosers as functions on predictions: checks, defaults, and one choice per label.

`Evaluation` documents the arguments.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook.choosing import choice
from prcbook.choosing.band.chooser import BandChooser
from prcbook.choosing.binary import BinaryChooser
from prcbook.choosing.choice import Choice, LabelChoice, paragraph
from prcbook.choosing.costs import Costs
from prcbook.choosing.cut_costs import CutCosts
from prcbook.choosing.min_score.chooser import MinScoreChooser
from prcbook.choosing.min_score.coverage_table import CoverageTables
from prcbook.choosing.min_score.search import Aim
from prcbook.choosing.objective import Objective, query_to_maximize
from prcbook.choosing.targets import TargetTest, demands, scope_of
from prcbook.choosing.threshold.chooser import ThresholdChooser
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, Policy, Threshold
from prcbook.core.policy.target import Target, targets_of
from prcbook.uncertainty.guarantee.approximate import RankedRows

_EXPLAINED_LABELS = 3


def choose_threshold(
    predictions: AnyPredictions,
    *,
    maximize: str | Metric | None = None,
    beta: float | None = None,
    costs: Costs | None = None,
    **targets: Any,
) -> Choice:
    """The best threshold of a binary task, or of each label."""
    target = target_for(predictions, targets)
    _check_binary(predictions, "A threshold")
    _check_request(predictions, target, maximize, beta, costs, "threshold")
    default = "precision" if target.levels == target.rates_among("positives") else "recall"
    aim = costs or (default if maximize is None else maximize)
    return _choose_binary(ThresholdChooser, predictions, target, aim, beta)


def choose_band(
    predictions: AnyPredictions,
    *,
    maximize: str | Metric | None = None,
    beta: float | None = None,
    costs: Costs | None = None,
    **targets: Any,
) -> Choice:
    """The best band of a binary task, or of each label."""
    target = target_for(predictions, targets)
    _check_binary(predictions, "A band")
    _check_request(predictions, target, maximize, beta, costs, "band")
    if target.recall is not None and target.confidence_level is not None:
        raise InputError(
            "A band's recall depends on both of its ends, and there is no proof of a guarantee "
            "for it. Give `npv=` in place of `recall=`, or leave out `confidence_level=`."
        )
    if target.levels.keys() == {"max_flagged"} and costs is None and maximize is None:
        raise InputError(
            "`max_flagged=` alone would let a band send nearly everything to review. Give "
            "`max_review=` or a rate target too, or use choose_threshold()."
        )
    default = "coverage" if target.rates else "accuracy"
    aim = costs or (default if maximize is None else maximize)
    return _choose_binary(BandChooser, predictions, target, aim, beta)


def choose_min_score(
    predictions: AnyPredictions,
    *,
    maximize: str | Metric | None = None,
    beta: float | None = None,
    label: Any = None,
    average: str | None = None,
    costs: Costs | None = None,
    **targets: Any,
) -> Choice:
    """The best minimum score for the model's own decisions."""
    target = target_for(predictions, targets, by_class=False)
    precision, per_class, every_class = target.precision, target.per_class, target.every_class
    if isinstance(predictions, MultilabelPredictions):
        raise InputError(
            "A minimum score gates one class for each item, but this task is multilabel. Use "
            "choose_threshold() or choose_band(), which choose for each label."
        )
    _check_request(predictions, target, maximize, beta, costs, "min_score")
    if per_class and every_class:
        raise InputError(
            "Give `per_class=` for a minimum score in each class, or `every_class=` for one that "
            "they share, not both."
        )
    if every_class and precision is None:
        raise InputError("`every_class=` asks for a precision in every class. Give `precision=`.")
    pools = _checked_pools(predictions, target)
    aim: Aim = costs or ("accuracy" if precision is None else "coverage")
    if maximize is not None:
        aim = _min_score_aim(predictions, target, maximize, beta, label, average)
    elif label is not None or average is not None:
        raise InputError(
            "`label=` and `average=` go with `maximize=`. For a target in one class, use "
            "one_vs_rest()."
        )
    tables = CoverageTables(predictions, count_items=target.min_count > 1, pools=pools)
    if pools is not None:
        tables = tables.on_one_grid()
    if isinstance(aim, Query) or (costs is not None and costs.matrix is not None):
        tables = tables.with_true_classes()
    chosen = MinScoreChooser(tables, target).choose(aim)
    return _finish(
        chosen, predictions, target, costs, scope_of(target) if per_class or every_class else None
    )


def _checked_pools(predictions: Predictions, target: Target) -> list[list[int]] | None:
    """The classes of each pool, if there are pools, once the names in the target are checked."""
    asked = [*target.by_class, *(["pool"] if target.pool else [])]
    if asked and not (target.per_class or target.every_class):
        raise InputError(
            f"`{asked[0]}=` is given by class. Add `per_class=` for a minimum score in each "
            f"{scope_of(target)}, or `every_class=` for one that they share."
        )
    if target.pool is not None:
        target.pool.check_names(predictions.labels, "class")
    pools = target.pools(predictions.labels)
    for levels in target.by_class.values():
        levels.check_names(list(pools), scope_of(target))
    return None if target.pool is None else list(pools.values())


def target_for(
    predictions: AnyPredictions, targets: dict[str, Any], by_class: bool = True
) -> Target:
    """What was asked for. A guarantee is exact only for independent rows of known odds.

    `by_class` says that the policy cuts one class's score, so that its mistakes are of one class.
    """
    target, sampling = Target(**targets), sampling_of(predictions)
    if target.confidence_level is None or sampling.is_simple:
        return target
    has_known_odds = not sampling.is_weighted
    if sampling.is_weighted:
        members = [one.predictions for one in Decisions(predictions).members]
        weights = [sampling_of(member).class_weights() for member in members]
        is_described = sampling.strata is not None or all(x is not None for x in weights)
        has_known_odds = all(
            x is not None and (by_class or np.allclose(x, x[0], atol=0)) for x in weights
        )
        if not is_described:
            raise InputError(
                "`confidence_level=` needs to know how the rows were sampled, and the values of "
                "`sample_weight=` differ within a class. If each part of the data was sampled at "
                "its own rate, name the parts with `strata=`. Otherwise leave out "
                "`confidence_level=`, and check the policy on other data."
            )
    if sampling.is_independent and has_known_odds and by_class:
        return target
    sampling.need_rows("A guarantee")
    if not (sampling.is_independent or has_known_odds):
        raise InputError(
            "`confidence_level=` has no tested method for rows that come in groups and were also "
            "sampled at different rates. Leave it out and check the policy on other data or, if "
            "the rows are independent, give `groups=False`."
        )
    return replace(target, approximate=not (sampling.is_independent and has_known_odds))


def _check_binary(predictions: AnyPredictions, what: str) -> None:
    if predictions.task == "multiclass":
        raise InputError(
            f"{what} needs two classes, but there are {len(predictions.labels):,}. Use "
            f"choose_min_score(), or one_vs_rest({quote(predictions.labels[0])}) for one class "
            "against the others."
        )


def _check_request(
    predictions: AnyPredictions,
    target: Target,
    maximize: object,
    beta: object,
    costs: object,
    policy: str,
) -> None:
    if costs is not None and not isinstance(costs, Costs):
        raise InputError(f"`costs=` is {quote(costs)}. Give pb.Costs(fp=..., fn=...).")
    if costs is not None:
        costs.check(predictions)
    if costs is not None and maximize is not None:
        raise InputError("Give `maximize=` or `costs=`, not both: each says what is best.")
    if beta is not None and maximize is None:
        raise InputError("`beta=` is for F-beta. Give `maximize=` as 'fbeta' with it.")
    if target.confidence_level is not None and not target.rates:
        raise InputError(
            "`confidence_level=` guarantees a rate, and no rate is asked for. Give a target such "
            "as `precision=`, or leave it out."
        )
    if not target.levels and costs is None and maximize is None:
        names = ", ".join(f"`{name}=`" for name in targets_of(policy))
        raise InputError(
            f"Say what to aim for: a target ({names}), a metric for "
            "`maximize=` such as 'f1', or `costs=`."
        )


def _min_score_aim(
    predictions: Predictions,
    target: Target,
    maximize: str | Metric,
    beta: float | None,
    label: Any,
    average: str | None,
) -> Aim:
    query = query_to_maximize(predictions, maximize, beta, label, average)
    if not query.metric.is_custom:
        if query.key == "coverage":
            return "coverage"
        if query.key in ("accuracy", "precision_micro", "recall_micro", "f1_micro"):
            return "accuracy"
    if target.per_class:
        raise InputError(
            f"There is no exact search for the best {query.key} with a minimum score for each "
            "class. Give `maximize=` as 'accuracy' or 'coverage', use `costs=`, or leave out "
            "`per_class=`."
        )
    return query


def _choose_binary(
    kind: type[BinaryChooser],
    predictions: AnyPredictions,
    target: Target,
    aim: str | Metric | Costs,
    beta: float | None,
) -> Choice:
    many = isinstance(predictions, MultilabelPredictions)
    members = (
        predictions.members if isinstance(predictions, MultilabelPredictions) else [predictions]
    )
    target_test = TargetTest.of(target, len(members))
    choices = []
    for name, levels in target.by_class.items():
        if not many:
            raise InputError(
                f"`{name}=` is given by class, but a {kind.noun} aims at the positive class alone. "
                "Give one number, or use choose_min_score() with `per_class=`."
            )
        levels.check_names(predictions.labels, "label")
    for member, own in zip(members, target.for_each(predictions.labels), strict=False):
        positive = member.positive()
        chooser = kind(member, own, member.class_tally(positive))
        own_test = target_test.on(RankedRows.of_class(member, positive))
        choices.append(chooser.choose(_objective(chooser, aim, beta, many), own_test))
    chosen = _for_all_labels(predictions, target, kind.noun, choices) if many else choices[0]
    costs = aim if isinstance(aim, Costs) else None
    return _finish(chosen, predictions, target, costs, "label" if many else None)


def _objective(
    chooser: BinaryChooser, aim: str | Metric | Costs, beta: float | None, is_label: bool
) -> Objective:
    member = chooser.predictions
    if isinstance(aim, Costs) and aim.by_item:
        reviews = isinstance(chooser, BandChooser)
        return Objective(CutCosts.of(aim, member, chooser.tally, reviews), member.positive())
    if isinstance(aim, Costs):
        return Objective(aim.by_outcome(member), member.positive())
    query = query_to_maximize(member, aim, beta)
    if is_label and query.average == "micro":
        raise InputError(
            "Each label gets its own policy, which cannot aim at a micro average. Give "
            f"`maximize=` as {query.metric.name!r}, which also gives the best macro average."
        )
    if is_label and query.average:
        query = replace(query, average=None, index=member.positive())
    return Objective(query, member.positive())


def _for_all_labels(
    predictions: AnyPredictions, target: Target, noun: str, choices: list[LabelChoice]
) -> Choice:
    by_label = dict(zip(predictions.labels, choices, strict=True))
    failed = [label for label, one in by_label.items() if not one.reached]
    names = formatting.joined(map(formatting.named, failed), most=30)
    if len(failed) == len(choices):
        opening = f"No label has a {noun} with {demands(target)}."
    elif failed:
        opening = (
            f"{len(choices) - len(failed):,} of the {len(choices):,} labels have a {noun} with "
            f"{demands(target)}; {names} {'is' if len(failed) == 1 else 'are'} never answered."
        )
    else:
        opening = f"Each label has its own {noun}{choice.under(demands(target))}."
    details = [
        f"{formatting.named(label)}: {by_label[label].explanation}"
        for label in failed[:_EXPLAINED_LABELS]
    ]
    if not failed:
        objective_values = np.nan_to_num([one.objective_value for one in choices], nan=np.inf)
        hardest = predictions.labels[int(objective_values.argmin())]
        details = [f"The hardest is {formatting.named(hardest)}. {by_label[hardest].explanation}"]
    bound = choice.spacing_sentence(max(one.spacing for one in choices))
    explanation = paragraph([opening, *details, None if bound and bound in details[0] else bound])
    if len(failed) == len(choices):
        return Choice(Abstain(), explanation, reached=False)

    def cuts(name: str) -> dict[Any, float | None]:
        return {label: one.policy.rule.get(name) for label, one in by_label.items()}

    policy: Policy = (
        Threshold(cuts("threshold"))
        if noun == "threshold"
        else Band(cuts("lower"), cuts("upper"), include_lower=True)
    )
    return Choice(policy, explanation, partial=bool(failed))


def _finish(
    chosen: Choice,
    predictions: AnyPredictions,
    target: Target,
    costs: Costs | None,
    groups: str | None,
) -> Choice:
    has_target = bool(target.levels) or not chosen.reached
    policy = chosen.policy.bound_to(predictions, target if has_target else None)
    sentences: list[str | None] = [chosen.explanation]
    if chosen.reached:
        if costs is not None:
            sentences.append(choice.cost_sentence(costs, Decisions(predictions, policy)))
        sentences.append(choice.outlook(target, groups, sampling_of(predictions).is_independent))
    return Choice(policy, paragraph(sentences), costs, chosen.reached, chosen.partial)
