"""Opening an explorer on an evaluation or an operating point."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from prcbook.api.judged import Judged
from prcbook.core.decisions import Decisions
from prcbook.core.metric import Metric
from prcbook.core.policies import Policy

if TYPE_CHECKING:
    from prcbook.choosing.costs import Costs
    from prcbook.explorers.widget import Explorer


class Exploring(Judged):
    def explore(
        self,
        policy: Policy | None = None,
        *,
        metrics: str | Metric | Iterable[str | Metric] | None = None,
        costs: "Costs | None" = None,
        embed_rows: bool | int = False,
    ) -> "Explorer":
        """A widget with thresholds to drag, which stays alive in exported HTML.

        It opens at `policy`, or else at this operating point. `metrics` are shown beside the usual
        ones. Your rows are listed by the kernel and kept out of the notebook and its exports,
        unless `embed_rows` is True, or a number of the most confident rows of each cell.

        >>> import prcbook as pb
        >>> ev = pb.read(pb.datasets.toy_binary())
        >>> explorer = ev.explore(pb.Band(0.1, 0.7))
        >>> ev.at(explorer.policy).coverage
        0.375
        """
        from prcbook.explorers.widget import Explorer

        decisions = self._decisions if policy is None else Decisions.at(self._predictions, policy)
        costs = getattr(self, "_costs", None) if costs is None else costs
        return Explorer(decisions, metrics, costs, embed_rows)
