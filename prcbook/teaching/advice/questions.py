"""The questions behind a recommendation, declared once for the function and its widget."""

from dataclasses import dataclass
from typing import Any, Literal

from prcbook._utils.types import Task

Use = Literal["automated", "people"]
Classes = Literal["one", "all"]
Weighting = Literal["popularity", "equal"]
Costlier = Literal["false_positive", "false_negative", "neither"]


@dataclass(frozen=True)
class Needs:
    task: Task
    use: Use
    classes: Classes
    weighting: Weighting
    abstain: bool
    costlier: Costlier


@dataclass(frozen=True)
class Question:
    text: str
    choices: dict[Any, str]


QUESTIONS = {
    "task": Question(
        "What does the model give each item?",
        {"binary": "Yes or no", "multiclass": "One of many classes", "multilabel": "Any labels"},
    ),
    "use": Question(
        "Who acts on the answer?",
        {"automated": "A system, unchecked", "people": "People, who look first"},
    ),
    "classes": Question("Which classes matter?", {"one": "One", "all": "All"}),
    "weighting": Question(
        "How much does each class count?", {"popularity": "By popularity", "equal": "Equally"}
    ),
    "abstain": Question("May the model abstain?", {False: "No", True: "Yes"}),
    "costlier": Question(
        "Which error costs more?",
        {"false_positive": "A false alarm", "false_negative": "A miss", "neither": "Neither"},
    ),
}
