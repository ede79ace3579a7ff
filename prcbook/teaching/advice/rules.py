"""The recipe: which chooser and metrics suit which needs, and why."""

from dataclasses import dataclass, field
from typing import Any

from prcbook.choosing.costs import Costs
from prcbook.teaching.advice.questions import Needs

# Stand-ins, which the reasons tell the reader to replace.
_COST_RATIO = 5
_SHORTLIST = 3
_FEWEST_KEPT = 10


@dataclass
class Recipe:
    """`figures` maps each metric, the main one first, to its keyword arguments."""

    chooser: str | None = None
    targets: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)

    def choose(self, chooser: str, **targets: Any) -> None:
        self.chooser, self.targets = chooser, targets

    def watch(self, *names: str, because: str = "", **options: Any) -> None:
        self.figures |= dict.fromkeys(names, options)
        if because:
            self.reasons.append(because)


def plan_for(needs: Needs, target: float) -> Recipe:
    plan = Recipe()
    if needs.classes == "one":
        _one_class(plan, needs, target)
    elif needs.task == "binary":
        _both_classes(plan, needs, target)
    elif needs.task == "multiclass":
        _many_classes(plan, needs, target)
    else:
        _many_labels(plan, needs, target)
    if needs.abstain:
        plan.reasons.append(
            "People take what is left, so check that they can: `point.review_queue()` lists it, "
            "and `max_review=` caps it."
            if needs.use == "people"
            else "Nobody picks up what is left, so the product needs a safe default for it."
        )
    elif needs.use == "automated" and plan.targets.keys() & {"precision", "recall", "fpr"}:
        plan.reasons.append(
            "Nobody checks these decisions, so add `confidence_level=0.9` to make the target hold "
            "on new data."
        )
    return plan


def _one_class(plan: Recipe, needs: Needs, target: float) -> None:
    plan.reasons.append(
        "Only one class matters, so leave out the true negatives, which swell accuracy when the "
        "class is rare. There are no other classes to weigh it against."
    )
    if needs.abstain:
        _band(plan, needs, target, "recall")
        plan.watch("recall_overall", because="Overall recall counts the unanswered as missed.")
    else:
        _threshold(plan, needs, target)
    if needs.use == "people":
        plan.watch(
            "average_precision",
            because="People work down a ranked list, and average precision judges its order.",
        )


def _both_classes(plan: Recipe, needs: Needs, target: float) -> None:
    if needs.abstain:
        _band(plan, needs, target, "npv")
    elif needs.costlier == "neither":
        plan.choose("choose_threshold", maximize=_kind_of_accuracy(needs))
    elif needs.weighting == "popularity":
        alarms = needs.costlier == "false_positive"
        costs = Costs(fp=_COST_RATIO if alarms else 1, fn=1 if alarms else _COST_RATIO)
        plan.choose("choose_threshold", costs=costs)
        plan.watch(
            *(("precision", "npv") if alarms else ("npv", "precision")),
            because="The errors differ in price, so take the cheapest threshold. Put in your own "
            "prices; precision and NPV then say how far each answer can be trusted.",
        )
    elif needs.costlier == "false_positive":
        plan.choose("choose_threshold", fpr=round(1 - target, 9))
        plan.watch("recall", "fpr", because="Cap the false alarms, then find as many as you can.")
    else:
        plan.choose("choose_threshold", recall=target)
        plan.watch("fpr", "recall", because="Fix the recall, then raise the fewest false alarms.")
    _accuracy(plan, needs)
    if needs.use == "people":
        plan.watch(
            "roc_auc",
            "log_loss",
            because="People read the score itself. ROC AUC judges its order, and log loss "
            "whether it can be taken as a probability.",
        )


def _many_classes(plan: Recipe, needs: Needs, target: float) -> None:
    equal = needs.weighting == "equal"
    if needs.abstain:
        own = {"per_class": True, "min_count": _FEWEST_KEPT} if equal else {}
        plan.choose("choose_min_score", precision=target, **own)
        which = "A minimum score for each class" if equal else "One minimum score"
        plan.watch(
            "coverage", because=f"{which} fixes the precision, so the better model covers more."
        )
        plan.watch("precision", average=_average(needs))
    elif equal and needs.costlier == "false_positive":
        plan.watch(
            "precision",
            average="macro",
            because="A stray item in a class costs most, so average each class's precision.",
        )
    _accuracy(plan, needs)
    if needs.costlier == "false_negative" and needs.abstain:
        plan.watch(
            "recall_overall",
            average=_average(needs),
            because="Misses cost more, and overall recall counts the unanswered as missed.",
        )
    elif equal and needs.costlier == "neither":
        plan.watch("f1", average="macro", because="Macro F1 also counts each class's false alarms.")
    elif needs.costlier != "neither" and not equal:
        plan.reasons.append(
            "Each wrong answer is a false alarm for one class and a miss for another, so over all "
            "items the two are equal. Price particular confusions with `pb.Costs(matrix=...)`."
        )
    if needs.use == "people":
        plan.watch(
            "top_k_accuracy",
            k=_SHORTLIST,
            because="People can pick from a shortlist. Set k to the number that you show.",
        )


def _many_labels(plan: Recipe, needs: Needs, target: float) -> None:
    average = _average(needs)
    if needs.abstain:
        _band(plan, needs, target, "recall", average=average)
    else:
        _threshold(plan, needs, target, average=average)
    plan.reasons.append(
        "Each label is cut on its own. "
        + (
            "A macro average gives a rare label the same say as a common one."
            if average == "macro"
            else "A micro average pools the decisions, so common labels count for more."
        )
    )
    if needs.use == "people":
        plan.watch(
            "average_precision",
            average=average,
            because="People work down a ranked list for each label, and average precision judges "
            "its order. For a few suggestions on each item, use `pb.map_at_k`.",
        )
    else:
        plan.watch(
            "set_accuracy",
            "exact_match",
            because="Labels go out unchecked, so see how often an item's whole set is right.",
        )


def _threshold(plan: Recipe, needs: Needs, target: float, **options: Any) -> None:
    if needs.costlier == "false_positive":
        plan.choose("choose_threshold", precision=target)
        reason = "False alarms cost more, so fix the precision. The better model has more recall."
        plan.watch("recall", "precision", because=reason, **options)
    elif needs.costlier == "false_negative":
        plan.choose("choose_threshold", recall=target)
        reason = "Misses cost more, so fix the recall. The better model has more precision."
        plan.watch("precision", "recall", because=reason, **options)
    else:
        plan.choose("choose_threshold", maximize="f1")
        reason = "Neither error costs more, and F1 is high only if both are rare."
        plan.watch("f1", "precision", "recall", because=reason, **options)


def _band(plan: Recipe, needs: Needs, target: float, against_misses: str, **options: Any) -> None:
    targets = dict.fromkeys(("precision", against_misses), target)
    reason = "A band keeps both errors in check, so the better model covers more."
    if needs.costlier != "neither":
        stricter = "precision" if needs.costlier == "false_positive" else against_misses
        targets[stricter] = round(1 - (1 - target) / _COST_RATIO, 9)
        reason += " The costlier error gets the stricter target."
    plan.choose("choose_band", **targets)
    plan.watch("coverage", because=reason)
    plan.watch(*targets, **options)


def _accuracy(plan: Recipe, needs: Needs) -> None:
    if needs.weighting == "popularity":
        reason = "Every item counts the same, as in accuracy. Always read it against chance."
        plan.watch("accuracy", "chance", because=reason)
    else:
        reason = "Every class counts the same, as in balanced accuracy, the mean of their recalls."
        plan.watch("balanced_accuracy", because=reason)


def _kind_of_accuracy(needs: Needs) -> str:
    return "accuracy" if needs.weighting == "popularity" else "balanced_accuracy"


def _average(needs: Needs) -> str:
    return "micro" if needs.weighting == "popularity" else "macro"
