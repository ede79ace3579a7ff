"""What matching, applying and saving need to know of a policy. `policies` has the kinds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, TypeVar

from prcbook._utils.types import Array, Label
from prcbook.core.data.labels import spelled_like, tidy
from prcbook.core.data.model_outputs import ModelOutputs
from prcbook.core.policy.inputs import Inputs
from prcbook.core.policy.target import Target


@dataclass(frozen=True, repr=False)
class BasePolicy:
    """A rule and what it was chosen on. `kind` is its name in a policy file."""

    kind: ClassVar[str]
    cuts_class_score: ClassVar[bool] = False
    cuts_top_score: ClassVar[bool] = False

    labels: tuple[Label, ...] | None = field(default=None, kw_only=True, compare=False)
    pos_label: Label | None = field(default=None, kw_only=True, compare=False)
    target: Target | None = field(default=None, kw_only=True, compare=False)
    chosen_on: str | None = field(default=None, kw_only=True, compare=False)
    inputs: Inputs | None = field(default=None, kw_only=True, compare=False)
    costs: Mapping[str, Any] | None = field(default=None, kw_only=True, compare=False)

    def __post_init__(self) -> None:
        if self.labels is not None:
            self._set("labels", tuple(spelled_like(label, ()) for label in self.labels))
        self._set("pos_label", tidy(self.pos_label))

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    @property
    def rule(self) -> dict[str, Any]:
        """The fields that decide, by name."""
        return {part.name: getattr(self, part.name) for part in fields(self) if part.compare}

    def __repr__(self) -> str:
        shown = ", ".join(repr(value) for value in self.rule.values())
        return f"{type(self).__name__}({shown})"

    def decide(self, outputs: ModelOutputs) -> Array:
        """Each item's class as a position in the labels, or their number for no answer."""
        raise NotImplementedError

    def for_each_label(self, labels: Sequence[Label]) -> "Sequence[BasePolicy]":
        """The binary policy of each label of a multilabel task."""
        raise NotImplementedError


AnyPolicy = TypeVar("AnyPolicy", bound=BasePolicy)
