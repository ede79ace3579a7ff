"""The roles that a column can play. Readers, flags, engines and reports all follow this table."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Role:
    """`name` is the argument of `read`. `title` heads it in a report, and `noun` is for messages.

    Roles that hold "classes" or "scores" may take several columns, and the others take one.
    """

    name: str
    holds: Literal["classes", "scores", "numbers", "whole numbers", "ids"]
    title: str
    noun: str
    help: str
    argument: str | None = None  # in `evaluate`, if it is not the name
    flag: str | None = None  # if it is not the name
    declining: str | None = None  # if the role may be False, the help of its --no- flag
    on_engine: str | None = None  # the column in queries; engines refuse a carried role without

    @property
    def is_group(self) -> bool:
        return self.holds in ("classes", "scores")


_JUDGED = (
    Role("truth", "classes", "Truth", "the truth", "The true class; repeat for multilabel.",
         argument="y_true"),
    Role("score", "scores", "Scores", "the scores", "The score; repeat for each class.",
         argument="y_score"),
    Role("pred", "classes", "Predictions", "the predictions", "The predicted class.",
         argument="y_pred"),
    Role("top_score", "numbers", "Top score", "the confidence in them",
         "The confidence in the predicted class.", on_engine="top"),
)  # fmt: skip
# These travel with each row, through dropping, slicing and a report's notebook.
_CARRIED = (
    Role("sample_weight", "numbers", "Weights", "weights", "Each row's importance.", flag="weight",
         declining="Ignore a column that is named like weights.", on_engine="importance"),
    Role("counts", "whole numbers", "Counts", "counts", "How many items each row stands for.",
         on_engine="items"),
    Role("groups", "ids", "Groups", "groups", "Rows that share this id are not independent.",
         declining="Take rows as independent, even where an id repeats."),
    Role("strata", "ids", "Strata", "strata", "Each of these was sampled at its own rate."),
    Role("item_id", "ids", "Item ids", "the items' ids", "Each item's id, to join or pair by.",
         declining="Join and pair by line, whatever ids there are."),
)  # fmt: skip

CARRIED = {role.name: role for role in _CARRIED}
ROLES = {role.name: role for role in _JUDGED} | CARRIED


def argument_of(role: str) -> str:
    """What `evaluate` calls a role."""
    return (ROLES[role].argument if role in ROLES else None) or role
