"""What the page of a comparison's explorer is sent. js/models/models.js reads it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from prcbook._utils import formatting
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy, Threshold
from prcbook.core.policy.policy_files import policy_to_dict, policy_to_json
from prcbook.explorers.models.overlay import Ranking, cut_of, rankings_of
from prcbook.explorers.outputs import FORMAT, MIME_TYPE
from prcbook.explorers.packing import pack, unpack
from prcbook.explorers.tracing import to_json_number

FREE = {"hold": None, "level": None}
# `holds` has each figure that can be held, with the one that then says who is ahead.
_THRESHOLDS: dict[str, Any] = {
    "policyKind": "threshold",
    "cutTitle": "Threshold",
    "shown": ["precision", "recall", "selection_rate", "f1"],
    "holds": {"precision": "recall", "recall": "precision", "selection_rate": "precision"},
    "curves": [
        {"title": "Precision and recall", "x": "recall", "y": "precision"},
        {"title": "ROC", "x": "fpr", "y": "recall"},
    ],
}
_MINIMUM_SCORES: dict[str, Any] = {
    "policyKind": "min_score",
    "cutTitle": "Minimum score",
    "shown": ["precision", "selection_rate"],
    "holds": {"precision": "selection_rate", "selection_rate": "precision"},
    "curves": [{"title": "Precision and coverage", "x": "selection_rate", "y": "precision"}],
}


class Page:
    """The models of one explorer. The page takes each for a class, with its own counts and cut."""

    def __init__(
        self, models: Mapping[Any, Decisions], paired: bool, label: Any, terms: str
    ) -> None:
        self.keys, self.paired = list(models), paired
        self.rankings = rankings_of({str(k): x for k, x in models.items()}, label, terms)
        first = self.rankings[0]
        self.wording, is_cut = first.payload.figures.wording, first.kind is Threshold
        self.layout = _THRESHOLDS if is_cut else _MINIMUM_SCORES
        positive = first.predictions.pos_label if label is None else label
        self.subject = f"for {formatting.named(positive)}" if is_cut else "of the answers to keep"
        described = first.payload.figures.described["one"]
        self.titles = {key: figure["title"] for key, figure in described.items()}
        self.titles["selection_rate"] = "Flagged share"
        if not is_cut:
            self.titles |= {"precision": "Precision", "selection_rate": "Coverage"}

    @property
    def opening(self) -> list[Policy]:
        return [ranking.opening for ranking in self.rankings]

    def anchor(self, policies: Sequence[Policy]) -> dict[str, Any]:
        """Policies from Python, with the counts at those of their cuts that are no stops."""
        pins: list[Any] = []
        squared: list[Any] = []
        for k, (ranking, policy) in enumerate(zip(self.rankings, policies, strict=True)):
            own = ranking.anchor(cut_of(policy))
            pins += [pin | {"ladder": k} for pin in own["pins"]]
            squared += [pin | {"ladder": k} for pin in own.get("squared", {"pins": []})["pins"]]
        cuts = [to_json_number(cut_of(policy)) for policy in policies]
        each = list(map(policy_to_json, policies))
        return {
            "rule": {"kind": self.layout["policyKind"], "upper": cuts},
            "pins": pins,
            "squared": {"pins": squared},
            "each": each,
            "json": "".join(each),
        }

    def state(self) -> dict[str, Any]:
        """The traits of the widget's model."""
        anchor = self.anchor(self.opening)
        return {
            "_data": self._packed(),
            "_anchor": anchor,
            "_home": {"anchor": anchor, "view": FREE},
            "_rule": anchor["rule"],
            "_view": {**FREE, "cell": None},
            "_computed": {},
            "_moving": False,
        }

    def _packed(self) -> str:
        each = [unpack(one.payload.packed(one.ranked_at(0), False)) for one in self.rankings]
        data = each[0] | self.layout
        for key, title in self.titles.items():
            data["formulas"]["one"][key]["title"] = title
        notes = [note for own in each for note in own["notes"]]
        if not self.paired:
            notes.append("These models saw different items, and precision moves with class shares.")
        curves = [one | {"title": self.wording.text(one["title"])} for one in data["curves"]]
        return pack(
            data
            | {name: all(own[name] for own in each) for name in ("hasIntervals", "independentRows")}
            | {
                "kind": "models",
                "labels": [
                    {"name": one.name, "python": repr(one.name), "carried": carried(one)}
                    for one in self.rankings
                ],
                "ladders": [_for_thresholds(own["ladders"][0]) for own in each],
                "curves": curves,
                "subject": self.subject,
                "isPaired": self.paired,
                "notes": list(dict.fromkeys(notes)),
            }
        )


def _for_thresholds(counts: dict[str, Any]) -> dict[str, Any]:
    """Only a band needs the counts that exceed each stop, which are half of the data."""
    squares = counts["squares"] and counts["squares"] | {"exceeding": None}
    return counts | {"exceeding": None, "squares": squares}


def carried(ranking: Ranking) -> dict[str, Any]:
    """What a policy made in the page says of its classes, in Python and in JSON."""
    policy, positive = ranking.at(0), ranking.predictions.pos_label
    stored = {k: x for k, x in policy_to_dict(policy).items() if k not in ("kind", *policy.rule)}
    named = [f"pos_label={positive!r}"] if ranking.kind is Threshold and positive != 1 else []
    named += ["lower_is_positive=True"] if policy.lower_is_positive else []
    return {
        "python": ", ".join(named),
        "json": {name: json.dumps(value, ensure_ascii=False) for name, value in stored.items()},
    }


def static_bundle(page: Page, picture: str) -> dict[str, Any]:
    """The mime bundle of an explorer that comes alive in exported HTML."""
    return {
        MIME_TYPE: {"format": FORMAT, "state": page.state()},
        "text/html": picture,
        "text/plain": described(page, page.opening),
    }


def described(page: Page, policies: Sequence[Policy]) -> str:
    return f"ComparisonExplorer({dict(zip(page.keys, policies, strict=True))!r})"
