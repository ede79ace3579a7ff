"""The parts of the display of an evaluation or an operating point."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from prcbook.api.matrices import LabelMatrices, matrix_of
from prcbook.api.tables import score_entries
from prcbook.core.data.column_roles import CARRIED
from prcbook.core.metrics import scorecard
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.target import TARGETS
from prcbook.display.blocks import Block, Picture, Row, Text, View
from prcbook.display.matrix import matrix_blocks, pairs_table
from prcbook.display.sizes import ranked_size, rows_size
from prcbook.display.views import sentences, tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BESIDE_A_PICTURE = 4
_MOST_IN_AN_OVERVIEW = 30
_ARGUMENTS_IN_WORDS = {
    **{name: kind.words for name, kind in TARGETS.items()},
    **{name: f"the {role.flag or name.replace('_', ' ')} column" for name, role in CARRIED.items()},
    "confidence_level": "a confidence level",
    "encoding": "encoding",
    "label_sep": "label separator",
    "min_count": "the minimum count",
    "no_answer": "answers that are no class",
    "pred": "the prediction column",
    "review": "the cost of review",
    "score": "the score column",
    "top_score": "the top-score column",
}


def context(decisions: Decisions) -> Text:
    """What was judged, and how."""
    rule = f", decided {sentences.describe_rule(decisions)}" if decisions.exist else ""
    rule = rule if decisions.policy is None else ""
    parts = f"{sentences.describe_data(decisions)}{rule}.", sentences.describe_rates(decisions)
    return Text(" ".join([*filter(None, parts), "Ranges are 95% intervals."]), muted=True)


def for_readers(message: str) -> str:
    """A note or an explanation with its arguments in words, for readers who have no Python."""
    for argument, words in _ARGUMENTS_IN_WORDS.items():
        message = message.replace(f"`{argument}=`", words)
    return message


def glance(decisions: Decisions, queries: Sequence[Query] = ()) -> Block:
    """The leading figures as cards."""
    return tables.cards(
        score_entries(decisions, list(queries) or scorecard.glance_queries(decisions), 0.95)
    )


def ranked_picture(decisions: Decisions) -> Picture:
    """The items by score, with the cuts drawn in."""
    alt = f"The items in order of score. {sentences.headline(decisions)}"
    return Picture(partial(_draw_ranked, decisions), alt, ranked_size(decisions))


def _draw_ranked(decisions: Decisions, ax: Axes) -> None:
    from prcbook.display.plots.ranked_plots import plot_ranked

    plot_ranked(decisions, ax)


def weakest_picture(decisions: Decisions, most: int) -> Picture:
    """Precision beside recall for the weakest classes."""
    labels = decisions.predictions.labels
    alt = "Precision and recall of each class, the weakest first."
    return Picture(partial(_draw_weakest, decisions, most), alt, rows_size(min(len(labels), most)))


def _draw_weakest(decisions: Decisions, most: int, ax: Axes) -> None:
    from prcbook.display.plots.class_plots import plot_classes

    plot_classes(decisions.predictions.labels, decisions.counts, ax, most, overall=True)


def details(decisions: Decisions) -> View:
    """The matrix and the picture, side by side while they are small."""
    pictures = [ranked_picture(decisions)] if scorecard.can_rank(decisions) else []
    if not decisions.exist:
        return [*pictures]
    if decisions.predictions.task == "multilabel":
        return LabelMatrices(decisions, None, False)._view()[1:]
    size = len(decisions.predictions.labels)
    if size > _MOST_IN_AN_OVERVIEW:
        pairs = pairs_table(decisions.confusion, 10)
        return [Row([*([pairs] if pairs else []), *pictures])]
    matrix = matrix_blocks(matrix_of(decisions))
    return [Row([*matrix, *pictures])] if size <= _MOST_BESIDE_A_PICTURE else [*matrix, *pictures]
