"""Planning which unlabelled items to label."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from prcbook import engines
from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook._utils.files import PathLike, check_outputs, expanded, write_files
from prcbook._utils.types import Array
from prcbook.api.displayable import Displayable
from prcbook.api.entry import Columns, evaluate
from prcbook.choosing.audit import Design
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.metrics.query import resolve
from prcbook.core.policy.decisions import decisions_of
from prcbook.core.policy.policies import Policy, load_policy
from prcbook.display.blocks import Bullets, Lead, Table, Text, View
from prcbook.reading.audits.blank_sheet import BlankSheet
from prcbook.reading.audits.labelled_sheet import is_blank_sheet, stratum_names
from prcbook.reading.audits.pool import ScoredPool, read_pool
from prcbook.reading.read import parse_options
from prcbook.uncertainty.intervals import intervals

if TYPE_CHECKING:
    from prcbook.api.evaluation import Evaluation

_SMALLEST_BUDGET = 10
_REHEARSALS = 25
_BINARY = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_MULTICLASS = {
    "accuracy": "Accuracy",
    "precision_macro": "Macro precision",
    "recall_macro": "Macro recall",
}


class AuditPlan(Displayable):
    """The items to label, and how wide the intervals should come out. See `plan_audit`."""

    def __init__(self, source: ScoredPool, n: int, seed: int) -> None:
        self._source, self._seed, self.n = source, seed, n
        random = np.random.default_rng(seed)
        self._design = design = Design.of(source.pool, n, random)
        self._names = np.array(stratum_names(design.sizes), object)
        rows, strata = design.draw(random)
        weights = design.sizes / design.labels
        self._sheet = BlankSheet(source, rows, self._names[strata], weights[strata])

    def to_frame(self) -> pd.DataFrame:
        """The shuffled rows to label: your columns and index, an empty `truth`, and the design."""
        return self._sheet.to_frame()

    def save(self, path: PathLike) -> Path:
        """Write the sheet as .csv, .tsv or .xlsx. A file that may hold labels is never replaced."""
        file, own = expanded(path), self._source.table.path
        content = self._sheet.content(file)
        check_outputs([file], [own] if own else [])
        if file.is_file() and file.stat().st_size and not is_blank_sheet(file):
            raise InputError(
                f"{file.name} exists and may hold labels. Remove it, or choose another name."
            )
        write_files({file: content})
        return file

    @cached_property
    def strata(self) -> pd.DataFrame:
        """Each stratum's answer, its items in the pool, and how many of them are to be labelled."""
        design, answers = self._design, self._source.pool.answers
        names = [*map(str, self._source.labels), "no answer"]
        given = [np.unique(answers[rows]) for rows in design.strata]
        columns = {
            "answer": [names[x[0]] if len(x) == 1 else f"{len(x):,} others" for x in given],
            "items": design.sizes,
            "labels": design.labels,
            "weight": design.sizes / design.labels,
        }
        return pd.DataFrame(columns, pd.Index(self._names, name="stratum"))

    @cached_property
    def widths(self) -> pd.DataFrame:
        """Median widths of 95% intervals if the scores are right, for three ways to label.

        They are "planned", "doubled" for twice the budget, and "random" for a plain sample.
        """
        random, size = np.random.default_rng([self._seed, 1]), len(self._source.rows)
        designs = {
            "planned": self._design,
            "doubled": Design.of(self._source.pool, min(2 * self.n, size), random),
            "random": Design([np.arange(size)], np.array([self.n])),
        }
        found = {name: self._median_widths(design, random) for name, design in designs.items()}
        return pd.DataFrame(found, pd.Index(list(self._metrics), name="metric"))

    @property
    def _metrics(self) -> dict[str, str]:
        return _MULTICLASS if self._source.pool.flagged is None else _BINARY

    def _median_widths(self, design: Design, random: np.random.Generator) -> Array:
        rehearsals = (decisions_of(self._rehearsal(design, random)) for _ in range(_REHEARSALS))
        ends = np.array(
            [
                intervals(x, [resolve(x.predictions, name) for name in self._metrics])
                for x in rehearsals
            ]
        )
        # A figure that the sample leaves undefined could be anything.
        return np.asarray(np.median(np.nan_to_num(ends[..., 1] - ends[..., 0], nan=1.0), axis=0))

    def _rehearsal(self, design: Design, random: np.random.Generator) -> "Evaluation":
        source, (rows, strata) = self._source, design.draw(random)
        size, weights = len(source.labels), design.sizes / design.labels
        is_planned = len(weights) > 1
        return evaluate(
            source.likely_truth(rows, random),
            y_pred=np.array([*range(size), None], object)[source.pool.answers[rows]],
            labels=range(size),
            pos_label=source.pool.flagged,
            sample_weight=weights[strata] if is_planned else None,
            strata=strata if is_planned else None,
        )

    def _view(self) -> View:
        size, amount = len(self._source.rows), formatting.amount
        widths = [
            [title, *(f"{100 * width:.1f}" for width in self.widths.loc[name].to_numpy())]
            for name, title in self._metrics.items()
        ]
        strata = [
            [str(name).partition(" ")[0], answer, f"{items:,}", f"{labels:,}", amount(weight)]
            for name, answer, items, labels, weight in self.strata.itertuples()
        ]
        title, planned, doubled, _ = widths[0]
        more = min(2 * self.n, size)
        return [
            Lead(
                f"Label {self.n:,} of the {size:,} items. The 95% interval of {title.lower()} "
                f"should be about {planned} points wide, or {doubled} with {more:,} labels."
            ),
            Table(
                [
                    "Width in points",
                    f"{self.n:,} labels",
                    f"{more:,} labels",
                    f"{self.n:,} at random",
                ],
                widths,
            ),
            Text(
                "These widths take the scores at their word. The intervals themselves do not.",
                muted=True,
            ),
            Table(["Stratum", "Answer", "Items", "Labels", "Weight"], strata, align="ll"),
            Bullets(self._source.notes, muted=True),
        ]


def plan_audit(
    unlabelled: Any,
    n: int = 500,
    policy: Policy | PathLike | None = None,
    seed: int = 0,
    *,
    score: Columns = None,
    pred: str | None = None,
    top_score: str | None = None,
    labels: Sequence[Any] | None = None,
    pos_label: Any = None,
    drop_missing: bool = False,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> AuditPlan:
    """Choose the `n` items of a file, table or array of scores whose labels will tell the most.

    The audit is of `policy`, or else of the model's own decisions. The other options are those of
    `read`, which takes the labelled sheet back without any.

    >>> pool = pd.DataFrame({"score": np.linspace(0, 1, 1000) ** 8})
    >>> sheet = plan_audit(pool, n=100).to_frame()
    >>> list(sheet.columns), len(sheet), round(sheet["audit_weight"].sum())
    (['score', 'truth', 'audit_stratum', 'audit_weight'], 100, 1000)
    """
    options = dict(locals())
    for name in ("unlabelled", "n", "policy", "seed"):
        del options[name]
    if not isinstance(n, Integral) or n < _SMALLEST_BUDGET:
        raise InputError(
            f"The budget is {quote(n)}. Give a whole number of labels, {_SMALLEST_BUDGET} or more."
        )
    ResamplingPlan(seed=seed)
    if isinstance(policy, str | Path):
        policy = load_policy(policy)
    if not isinstance(policy, Policy | None):
        raise InputError(f"`policy=` is {quote(policy)}. Give a policy, such as pb.Threshold(0.7).")
    if engines.takes(unlabelled):
        raise InputError(
            "An audit draws rows, and this table stays on an engine. Load its ids and scores as a "
            "pandas DataFrame, and plan from that."
        )
    source = read_pool(unlabelled, policy, *parse_options(**options))
    if n > (size := len(source.rows)):
        raise InputError(
            f"The budget is {n:,} labels, but the pool has {formatting.counted(size, 'item')}. "
            "Give a smaller budget, or label them all, which needs no plan."
        )
    return AuditPlan(source, int(n), int(seed))
