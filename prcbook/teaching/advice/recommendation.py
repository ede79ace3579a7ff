"""`pb.recommend` and what it returns."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, listing
from prcbook._utils.types import Task
from prcbook.api.displayable import Displayable
from prcbook.choosing.costs import Costs
from prcbook.core.data.labels import tidy
from prcbook.core.metrics.registry import definition_of
from prcbook.display.blocks import Bullets, Code, Lead, Table, Text, View
from prcbook.teaching.advice.questions import QUESTIONS, Classes, Costlier, Needs, Use, Weighting
from prcbook.teaching.advice.rules import Recipe, plan_for
from prcbook.teaching.advice.samples import SAMPLES, data_for, require_task, sample_labels
from prcbook.teaching.arguments import number, one_of

if TYPE_CHECKING:
    from prcbook.api.evaluation import Evaluation
    from prcbook.teaching.advice.recommender import Recommender


def recommend(
    task: Task = "binary",
    *,
    use: Use = "automated",
    classes: Classes | None = None,
    weighting: Weighting = "popularity",
    abstain: bool = False,
    costlier: Costlier = "neither",
    label: Any = None,
    target: float = 0.95,
) -> Recommendation:
    """The metrics that suit a product, the reason, and the prcbook call that computes them.

    `use` says whether decisions are "automated" or feed "people". `classes` is "one" or "all";
    without it, a binary task or a given `label` means one. `weighting` counts classes by
    "popularity" or as "equal". `costlier` is "false_positive", "false_negative" or "neither".
    `target` is the rate that the call holds fixed.

    >>> advice = recommend("binary", costlier="false_positive")
    >>> advice.metrics
    ('recall', 'precision')
    >>> print(advice.code)
    point = ev.choose_threshold(precision=0.95)
    point.metric("recall"), point.metric("precision")
    """
    if classes is None:
        classes = (
            "one" if label is not None or (isinstance(task, str) and task == "binary") else "all"
        )
    needs = Needs(task, use, classes, weighting, abstain, costlier)
    for name, question in QUESTIONS.items():
        one_of(getattr(needs, name), name, question.choices)
    if label is not None and (classes == "all" or task == "binary"):
        raise InputError(
            '`label=` names the one class that matters among many, so it needs classes="one" and '
            "a multiclass or multilabel task. A binary evaluation has its own `pos_label=`."
        )
    return Recommendation(needs, tidy(label), number(target, "target", 0.01, 1))


@dataclass(frozen=True, repr=False)
class Recommendation(Displayable):
    """What `pb.recommend` returns; see there for an example."""

    needs: Needs
    label: Any
    target: float

    @property
    def metrics(self) -> tuple[str, ...]:
        """Names that `metric` takes. The first is the one to judge models by."""
        return tuple(self._plan.figures)

    @property
    def reason(self) -> str:
        """Why these metrics, in sentences."""
        return " ".join(self._plan.reasons)

    @property
    def code(self) -> str:
        """Python that runs where `ev` is an evaluation of this task and `pb` is prcbook."""
        return self._call(_literal(self.label))

    @property
    def cell(self) -> str:
        """A whole notebook cell: `code`, run on your file or on a sample of the right kind."""
        task, label = self.needs.task, _literal(self.label)
        if self._singles_out and self.label is not None and self.label not in sample_labels(task):
            label = f"ev.labels[0] if my_file is None else {label}"
        return (
            "import prcbook as pb\n\n"
            "my_file = None  # None takes a sample. Put your file's path here.\n"
            f'ev = pb.teaching.data_for("{task}", my_file)\n{self._call(label)}'
        )

    def _call(self, label: str) -> str:
        plan, holder, lines = self._plan, "ev", []
        if self._singles_out:
            unnamed = "ev.labels[0])  # Name your class here."
            named = unnamed if self.label is None else f"{label})"
            lines.append(f"one = ev.one_vs_rest({named}")
            holder = "one"
        if plan.chooser:
            lines.append(f"point = {holder}.{plan.chooser}({_arguments(**plan.targets)})")
            holder = "point"
        calls = [f"{holder}.metric({_arguments(n, **more)})" for n, more in plan.figures.items()]
        short = ", ".join(calls)
        tall = "\n".join(["(", *(f"    {call}," for call in calls), ")"])
        return "\n".join([*lines, short if len(short) <= 80 else tall])

    def run(self, ev: Evaluation) -> dict[str, float]:
        """Do what `code` does, and give each metric's value by name.

        >>> import prcbook as pb
        >>> pb.recommend(costlier="false_positive").run(pb.read(pb.datasets.toy_binary()))
        {'recall': 0.5, 'precision': 1.0}
        """
        require_task(ev, self.needs.task)
        if self._singles_out:
            if self.label is None:
                raise InputError(
                    f"Name the class that matters with `label=`: one of {listing(ev.labels)}."
                )
            ev = ev.one_vs_rest(self.label)
        plan = self._plan
        judged = getattr(ev, plan.chooser)(**plan.targets) if plan.chooser else ev
        return {name: judged.metric(name, **options) for name, options in plan.figures.items()}

    def try_on(self, source: Any = None, *, label: Any = None, **options: Any) -> Trial:
        """Run the advice on a file or a table, or without one on a sample of the right kind.

        `label` names the one class that matters among many. `options` go to `pb.read`.

        >>> round(recommend("multiclass").try_on().figures["accuracy"], 3)
        0.827
        """
        if label is not None and not self._singles_out:
            raise InputError(
                "`label=` names the one class that matters among many, and this advice singles "
                "out none. Leave it out, or for a binary task give `pos_label=`."
            )
        ev = data_for(self.needs.task, source, **options)
        advice = self if label is None else replace(self, label=tidy(label))
        if source is None and label is None and self.label not in ev.labels:
            advice = replace(self, label=ev.labels[0])
        figures = advice.run(ev)
        whose = "your data" if source is not None else f"a sample of {SAMPLES[ev.task].name}"
        data = f"On {whose}: {ev.task}, {formatting.counted(ev.n, 'item')}"
        if self.needs.classes == "one":
            one = advice.label if self._singles_out else ev.pos_label
            data += f", for {formatting.named(one)}"
        return Trial(figures, [Lead(self._headline), Text(f"{data}."), *self._results(figures)])

    def _results(self, figures: dict[str, float]) -> View:
        rows = [
            [_title(name, more), _shown(name, figures[name])]
            for name, more in self._plan.figures.items()
        ]
        view: View = [Table(["Metric", "Value"], rows, align="lr")]
        if self._plan.chooser:
            view.append(Text("These are optimistic, since this data also chose the policy.", True))
        return view

    def explore(self) -> Recommender[Recommendation]:
        """A widget that asks the questions, starting from these answers.

        >>> recommend().explore().recommendation.metrics[0]
        'f1'
        """
        from prcbook.teaching.advice.recommender import Recommender

        return Recommender(
            self.needs, lambda needs: replace(self, needs=needs), Recommendation._texts
        )

    @cached_property
    def _plan(self) -> Recipe:
        return plan_for(self.needs, self.target)

    @property
    def _singles_out(self) -> bool:
        return self.needs.classes == "one" and self.needs.task != "binary"

    @property
    def _headline(self) -> str:
        first, *others = (_title(name, more) for name, more in self._plan.figures.items())
        beside = f", and read it beside {formatting.joined(others)}" if others else ""
        return f"Judge by {first}{beside}."

    @property
    def _plain_reasons(self) -> list[str]:
        return [reason.replace("`", "") for reason in self._plan.reasons]

    def _texts(self) -> list[str]:
        return [self._headline, self.cell, *self._plain_reasons]

    def _view(self) -> View:
        return [Lead(self._headline), Bullets(self._plain_reasons), Code(self.cell)]


@dataclass(frozen=True, repr=False)
class Trial(Displayable):
    """What `try_on` returns. `figures` has each metric's value by name."""

    figures: dict[str, float]
    _blocks: View

    def _view(self) -> View:
        return self._blocks


def _shown(name: str, value: float) -> str:
    is_percent = definition_of(name).style == "percent"
    return formatting.percent(value) if is_percent else formatting.decimal(value)


def _title(name: str, options: dict[str, Any]) -> str:
    title = definition_of(name).title
    title = title if title[:2].isupper() else title[0].lower() + title[1:]
    return f"{options['average']} {title}" if "average" in options else title


def _arguments(*values: Any, **named: Any) -> str:
    keywords = (f"{name}={_literal(value)}" for name, value in named.items())
    return ", ".join([*map(_literal, values), *keywords])


def _literal(value: Any) -> str:
    if isinstance(value, Costs):
        return f"pb.Costs(fp={value.fp:g}, fn={value.fn:g})"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
