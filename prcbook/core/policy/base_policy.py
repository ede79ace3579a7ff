"""What matching, applying and saving need to know of a policy. `policies` has the kinds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self, TypeVar

from prcbook._utils.errors import InputError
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
    lower_is_positive: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.labels is not None:
            self._set("labels", tuple(spelled_like(label, ()) for label in self.labels))
        self._set("pos_label", tidy(self.pos_label))
        if self.lower_is_positive not in (True, False):
            raise InputError("`lower_is_positive=` must be True or False.")
        if self.lower_is_positive and self.cuts_top_score:
            raise InputError("`lower_is_positive=` fits pb.Threshold and pb.Band only.")
        self._set("lower_is_positive", bool(self.lower_is_positive) and self.cuts_class_score)

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    @property
    def rule(self) -> dict[str, Any]:
        """The cuts, by name."""
        parts = (part for part in fields(self) if part.compare and not part.kw_only)
        return {part.name: getattr(self, part.name) for part in parts}

    @property
    def oriented(self) -> Self:
        """The same rule on the positive class's ranking, where higher is always positive."""
        return self._mirrored() if self.lower_is_positive else self

    def _mirrored(self) -> Self:
        """The rule for negated scores."""
        if not self.cuts_class_score:
            return self
        opposite = {"threshold": "threshold", "lower": "upper", "upper": "lower"}
        cuts = {opposite[name]: 0 - cut for name, cut in self.rule.items() if name in opposite}
        return replace(self, lower_is_positive=not self.lower_is_positive, **cuts)

    @property
    def _direction(self) -> str:
        return ", lower_is_positive=True" if self.lower_is_positive else ""

    def __repr__(self) -> str:
        shown = ", ".join(repr(value) for value in self.rule.values())
        return f"{type(self).__name__}({shown}{self._direction})"

    def decide(self, outputs: ModelOutputs) -> Array:
        """Each item's class as a position in the labels, or their number for no answer."""
        raise NotImplementedError

    def for_each_label(self, labels: Sequence[Label]) -> "Sequence[BasePolicy]":
        """The binary policy of each label of a multilabel task."""
        raise NotImplementedError


AnyPolicy = TypeVar("AnyPolicy", bound=BasePolicy)
