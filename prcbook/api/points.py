"""Several operating points in one table."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError
from prcbook.api import overview
from prcbook.api.displayable import Displayable
from prcbook.api.point import OperatingPoint
from prcbook.api.storing import number
from prcbook.choosing.costs import money
from prcbook.core.metrics import scorecard
from prcbook.core.metrics.measure import Measurement
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.policies import Abstain
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.display.blocks import Cell, Note, Table, Text, View
from prcbook.display.views import rules, sentences

if TYPE_CHECKING:
    import pandas as pd


class PointTable(Displayable, Mapping[str, OperatingPoint]):
    """Operating points by name, shown a row each. `menu` and `side_by_side` return one.

    >>> import prcbook as pb
    >>> pb.read(pb.datasets.toy_binary()).menu()["Balanced"].policy
    Threshold(0.3)
    """

    def __init__(
        self, points: Mapping[str, OperatingPoint], purposes: Mapping[str, str] | None = None
    ) -> None:
        self._points, self._purposes = dict(points), purposes or {}

    def __getitem__(self, name: str) -> OperatingPoint:
        return self._points[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def _figures(self, point: OperatingPoint) -> dict[str, Measurement]:
        pooled = any(other.pos_label is None for other in self.values())
        names = {"precision": "precision", "recall": "recall", "accuracy": "accuracy"}
        if pooled:
            names = {"precision": "precision_micro"}
        if point.task == "multilabel":
            names["recall"] = "recall_micro"
        if any(scorecard.may_abstain(other._decisions) for other in self.values()):
            names["coverage"] = "coverage"
        if "recall" in names and any(_leaves_positives(other) for other in self.values()):
            # Recall of the classified items rises as a band widens, while fewer are found.
            names["recall_overall"] = names["recall"].replace("recall", "recall_overall")
        found = {key: sentences.figure(point._decisions, name) for key, name in names.items()}
        aimed = {} if self._purposes else self._aimed_at(point, pooled)
        return {key: one for key, one in aimed.items() if key not in found} | found

    def _aimed_at(self, point: OperatingPoint, pooled: bool) -> dict[str, Measurement]:
        """Every rate that was a target of any point. If of each class, that of the worst one."""
        found = {}
        for target in filter(None, (other.policy.target for other in self.values())):
            of_each = point.task == "multilabel" or target.per_class or target.every_class
            for name in [*target.rates, *["selection_rate"] * (target.max_flagged is not None)]:
                if not pooled:
                    found[name] = sentences.figure(point._decisions, name)
                elif of_each:
                    found[f"{_WORST}{name}"] = _of_worst_class(point, name)
        return found

    def to_list(self) -> list[dict[str, Any]]:
        """Each point's name, policy and figures, as JSON holds them."""
        return [
            {
                "name": name,
                "policy": policy_to_dict(point.policy),
                **{key: number(found.value) for key, found in self._figures(point).items()},
                "met": point.met,
                "cost": point.cost,
            }
            for name, point in self.items()
        ]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        rows = [{**row, "policy": self[row["name"]].policy} for row in self.to_list()]
        return pd.DataFrame(rows, columns=None if rows else ["name"]).set_index("name")

    def _view(self) -> View:
        if not self:
            return [Text("These predictions offer no choice of operating point.")]
        points = list(self.values())
        judged = any(point.met is not None for point in points) and not self._purposes
        priced = any(point.cost is not None for point in points)
        rows = []
        for name, point in self.items():
            row = [
                Cell(name, self._purposes.get(name, ""), header=True),
                Cell(*rules.short_description(point.policy), align="left"),
                *map(_figure, self._figures(point).values()),
            ]
            if priced:
                row.append(Cell("" if point.cost is None else money(point.cost)))
            rows.append([*row, _VERDICTS[point.met]] if judged else row)
        head = ["Operating point", Cell("Policy", align="left")]
        head += [_title(name) for name in self._figures(points[0])]
        view: View = [Table([*head, *["Cost"] * priced, *["Target"] * judged], rows)]  # type: ignore[list-item]
        for name, point in self.items():
            if isinstance(point.policy, Abstain) and point._explanation:
                view.append(Note(overview.for_readers(point._explanation), title=f"{name}:"))
        flattered = [name for name, point in self.items() if point._decisions.optimistic]
        if len(flattered) == len(self):
            view.append(Text(sentences.OPTIMISTIC, muted=True))
        elif flattered:
            names = formatting.joined(map(formatting.named, flattered))
            view.append(Text(f"Optimistic, since that data also chose the policy: {names}.", True))
        return view


_WORST = "worst_"
_VERDICTS = {
    True: Cell("✓ met", tone="right"),
    False: Cell("✗ not met", tone="wrong"),
    None: Cell(),
}


def _title(key: str) -> str:
    name = key.removeprefix(_WORST)
    return METRICS[name].title + ", worst class" * (name != key)


def _of_worst_class(point: OperatingPoint, name: str) -> Measurement:
    each = [sentences.figure(point._decisions, name, label=label) for label in point.labels]
    worst = min if METRICS[name].better == "higher" else max
    return worst((one for one in each if not one.reason), key=lambda x: x.value, default=each[0])


def _leaves_positives(point: OperatingPoint) -> bool:
    return bool(point._decisions.counts.over_labels().unclassified_positives.any())


def _figure(found: Measurement) -> Cell:
    if math.isnan(found.value) or found.fraction is None:
        return Cell(found.query.format(found.value), hint=found.reason or "")
    return Cell(found.query.format(found.value), formatting.fraction(*found.fraction))


def side_by_side(points: Mapping[str, OperatingPoint]) -> PointTable:
    """Operating points in one table: other policies, or one policy on other data.

    >>> import prcbook as pb
    >>> ev = pb.read(pb.datasets.toy_binary())
    >>> both = {"strict": ev.at(pb.Threshold(0.7)), "lenient": ev.at(pb.Threshold(0.3))}
    >>> side_by_side(both).to_frame()["recall"].tolist()
    [0.5, 0.75]
    """
    if not isinstance(points, Mapping) or not all(
        isinstance(point, OperatingPoint) for point in points.values()
    ):
        raise InputError(
            'side_by_side() takes operating points by name, as in {"strict": ev.at(policy)}. '
            "For evaluations, use pb.compare()."
        )
    if len({point.task == "multilabel" for point in points.values()}) > 1:
        raise InputError("Multilabel and single-label points have no figures in common. Part them.")
    return PointTable({str(name): point for name, point in points.items()})
