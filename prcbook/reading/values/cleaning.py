"""Cleaning labels: `ignore`, `rename`, `rename_pred`, `fold_labels` and `no_answer`.

The work is on distinct labels, so arrays, files and an engine's groups all share it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.classes import complete_pair, loosely, twin_keys
from prcbook.core.data.labels import Coded, factorize, tidy
from prcbook.core.data.names import split_name
from prcbook.core.data.origin import Origin
from prcbook.core.data.spelling import spell, whole_number
from prcbook.reading.options import LabelOptions
from prcbook.reading.values.role_values import Column, Columns, LabelSets, Numbers, labels_in

ANY = "*"
_BOOLEANS = {"false": False, "true": True}
_EFFECTS = {
    "ignore": "Left out {} whose truth is to be ignored.",
    "rename": "Renamed a label in {}.",
    "rename_pred": "Renamed the prediction in {}.",
    "fold_labels": "Respelled a label's case, spacing or final full stop in {}.",
    "no_answer": "Counted the answer in {} as unable to classify.",
}


def cleaning_notes(cleaned: Mapping[str, int]) -> list[str]:
    """What each option did, without quoting any answer."""
    return [_EFFECTS[name].format(counted(rows, "row")) for name, rows in cleaned.items()]


@dataclass(frozen=True)
class Cleaned:
    """Both sides after cleaning, and for each option that was given a mask of what it changed.

    An ignored row keeps its place, and has no label on either side.
    """

    truth: Coded
    pred: Coded
    changed: dict[str, tuple[Array, Array]]

    @property
    def ignored(self) -> Array:
        return self.changed["ignore"][0] if "ignore" in self.changed else self.truth.codes < -1

    def counts(self, rows: Array | None = None) -> dict[str, int]:
        """The rows that each option changed, where both sides have the same `rows`."""
        masks = {name: ours | theirs for name, (ours, theirs) in self.changed.items()}
        return {
            x: int(mask.sum() if rows is None else rows[mask].sum()) for x, mask in masks.items()
        }


@dataclass(frozen=True)
class Cleaner:
    """`origin` names the columns in messages. What a sample lacks, the whole may still have."""

    options: LabelOptions
    origin: Origin
    is_sample: bool = False

    def key(self, label: Any) -> str:
        """Equal for 1, 1.0 and "1", since flags are text and so are many files. Blank is ""."""
        text = spell(tidy(label))
        text = loosely(text) or text if self.options.fold_labels else text
        number = _as_number(text)
        return text if number is None else str(int(number))

    @cached_property
    def _renames(self) -> dict[str, dict[str, Any]]:
        return {
            name: {self.key(old): tidy(new) for old, new in (pairs or {}).items()}
            for name in ("rename", "rename_pred")
            for pairs in [getattr(self.options, name)]
        }

    def renamed(self, label: Any, role: str) -> Any:
        """One step of renaming. Scores come from the model, so they are named as it names them."""
        key, both = self.key(label), self._renames["rename"].get(self.key(label), label)
        return both if role == "truth" else self._renames["rename_pred"].get(key, both)

    def sides(
        self,
        truth: Coded,
        pred: Coded,
        scored: Sequence[Any] = (),
        rows: Array | None = None,
        aligned: bool = True,
    ) -> Cleaned:
        """`scored` are the scores' classes. Each code stands for some `rows`, by default one.

        The sides are not `aligned` if they are the members of sets of labels.
        """
        options, columns = self.options, {"truth": truth, "pred": pred}
        # The blank comes last, where the code -1 finds it.
        old = {role: [*map(tidy, side.values), None] for role, side in columns.items()}
        new = {role: [self.renamed(x, role) for x in labels] for role, labels in old.items()}
        ignored = self._among(options.ignore, old["truth"], new["truth"])[truth.codes]
        live = {"truth": ~ignored, "pred": ~ignored if aligned else np.ones(len(pred), bool)}
        if len(ignored) and ignored.all() and not self.is_sample:
            raise InputError("`ignore=` leaves no rows. Name only the truths that are no class.")
        uses: dict[str, Counter[Any]] = {role: Counter() for role in columns}
        for role, side in columns.items():
            codes, size = side.codes[live[role]].astype(np.intp), len(old[role])
            totals = np.bincount(codes % size, None if rows is None else rows[live[role]], size)
            for label, total in zip(new[role], totals.tolist(), strict=True):
                if total and label is not None:
                    uses[role][label] += total
        silent = self._unanswered(old["pred"], new["pred"], uses, scored)
        for label in (x for x, gone in zip(new["pred"], silent, strict=True) if gone):
            uses["pred"].pop(label, None)
        spelling = self._spellings(uses)
        final = {role: [spelling.get(x) for x in labels] for role, labels in new.items()}
        final["pred"] = [None if gone else x for x, gone in zip(final["pred"], silent, strict=True)]
        changed = {}
        for name in (x for x in _EFFECTS if getattr(options, x)):
            ours, theirs = (
                self._changes(name, role, old[role], new[role], final[role], silent)[side.codes]
                & live[role]
                for role, side in columns.items()
            )
            changed[name] = (ignored if name == "ignore" else ours, theirs)
        truth, pred = (
            factorize(Coded(np.where(live[role], _with_blank(side), -1), final[role]), "")
            for role, side in columns.items()
        )
        return Cleaned(truth, pred, changed)

    def _among(self, listed: Sequence[Any] | None, *versions: Sequence[Any]) -> Array:
        keys = set(map(self.key, listed or ()))
        spellings = zip(*versions, strict=True)
        return np.array([bool(keys) and any(self.key(x) in keys for x in xs) for xs in spellings])

    def _changes(
        self, name: str, role: str, old: list[Any], new: list[Any], final: list[Any], silent: Array
    ) -> Array:
        if name == "fold_labels":
            plain = Cleaner(LabelOptions(), self.origin).key
            pairs = zip(new, final, strict=True)
            return np.array([y is not None and plain(x) != plain(y) for x, y in pairs])
        if name == "ignore" or (role == "truth" and name != "rename"):
            return np.zeros(len(old), bool)
        if name == "no_answer":
            return silent
        keys = set(self._renames[name])
        if (name, role) == ("rename", "pred"):
            keys -= set(self._renames["rename_pred"])
        return np.array([self.key(x) in keys for x in old])

    def _unanswered(
        self, old: list[Any], new: list[Any], uses: dict[str, Counter[Any]], scored: Sequence[Any]
    ) -> Array:
        """Which of the predicted labels are no answer."""
        options = self.options
        listed = [x for x in options.no_answer or () if x != ANY]
        true = list(uses["truth"])
        if both := [x for x, found in zip(true, self._among(listed, true), strict=True) if found]:
            raise InputError(
                f"`no_answer=` names {quote(both[0])}, which is also a class in "
                f"{self.origin.what('truth')}. If those items have no truth, leave them out with "
                "`ignore=`. If it is a class, do not name it."
            )
        silent = self._among(listed, old, new)
        if ANY not in (options.no_answer or ()):
            return silent
        classes = [*(options.labels or scored), *true, *filter(tidy, [options.pos_label])]
        if not options.labels and len(set(map(self.key, classes))) == 1:
            only = _as_number(spell(classes[0]))
            classes += complete_pair(classes[0] if only is None else only, None)
        # A near twin of a class is not silenced: it is refused later, with the way to mend it.
        twins = twin_keys(map(spell, [*classes, *new]))
        known = {key for x in classes for key in (twins[spell(x)], loosely(self.key(x)))}
        outside = np.array([known.isdisjoint((twins[spell(x)], loosely(self.key(x)))) for x in new])
        if not options.labels and len(uses["pred"]) > 1 and outside.all() and not self.is_sample:
            raise InputError(
                f"No answer in {self.origin.what('pred')} is one of the classes {listing(true)}. "
                "If they are named otherwise, map them with `rename_pred=`. If nothing was "
                "answered, list the classes in `labels=`."
            )
        return np.asarray(silent | outside)

    def _spellings(self, uses: dict[str, Counter[Any]]) -> dict[Any, Any]:
        """One spelling and type for each class: as declared, else the truth's most common."""
        seen = [x for each in uses.values() for x in sorted(each, key=lambda x: (-each[x], str(x)))]
        chosen: dict[str, Any] = {}
        typed = (*(self.options.labels or ()), self.options.pos_label)
        declared = [x for x in map(tidy, typed) if isinstance(x, str)]
        for label in (*(x for x in declared if _as_number(x) is None), *seen):
            chosen.setdefault(self.key(label), label)
        found = {label: chosen[self.key(label)] for label in seen}
        if all(isinstance(x, str) for x in seen):
            return found
        numbers = {x: _as_number(y) if isinstance(y, str) else y for x, y in found.items()}
        return {x: spell(y) for x, y in found.items()} if None in numbers.values() else numbers

    def check_order(self, true: Sequence[Any]) -> None:
        """Unnamed scores follow the classes' sorted order, which renaming must not move."""
        if self.options.labels or not self.options.rename:
            return
        ignored = self._among(self.options.ignore, true)
        before = sorted((x for x, gone in zip(true, ignored, strict=True) if not gone), key=_rank)
        after = [self.renamed(label, "truth") for label in before]
        if after != sorted(after, key=_rank):
            raise InputError(
                "`rename=` changes the classes' sorted order, and the scores have no names. List "
                "the new name of each score's class, in order, in `labels=`."
            )

    def headings(self, names: Sequence[Any], role: str) -> list[Any]:
        """Columns or keys such as prob_<c>, or just <c>, with their classes renamed.

        If `rename_pred` would make two of them alike, they are in the truth's coding already.
        """
        if not (self.options.rename or self.options.rename_pred):
            return list(names)
        for side in (role, "truth"):
            renamed = [self._heading(name, side) for name in names]
            if len(set(map(self.key, renamed))) >= len(set(map(self.key, names))):
                break
        return renamed

    def _heading(self, name: Any, role: str) -> Any:
        if (whole := self.renamed(name, role)) != name:
            return name if whole is None else whole
        if not isinstance(name, str) or not (part := split_name(name)):
            return name
        new = spell(self.renamed(part.label, role))
        for before, found, after in (name.rpartition(part.label), name.partition(part.label)):
            if found and split_name(before + new + after) == replace(part, label=new):
                return before + new + after
        return name


def _with_blank(side: Coded) -> Array:
    return np.where(side.codes < 0, np.intp(len(side.values)), side.codes)


def _as_number(text: str) -> int | None:
    return _BOOLEANS.get(text.casefold(), whole_number(text))


def _rank(label: Any) -> tuple[int, float, str]:
    number = _as_number(spell(label))
    return (1, 0, str(label)) if number is None else (0, number, "")


def clean_columns(
    columns: Columns, options: LabelOptions, origin: Origin
) -> tuple[Columns, Origin]:
    """Columns whose labels are cleaned, and an origin that says how, and which rows are kept."""
    assert columns.truth is not None
    cleaner, rows = Cleaner(options, origin), len(columns.truth)
    if options.no_answer and columns.pred is None:
        raise no_predictions_error()
    truth, pred, score = columns.truth, columns.pred, columns.score
    if options.ignore and not isinstance(truth, Coded):
        raise InputError("`ignore=` needs one true class for each item. Remove the rows instead.")
    if isinstance(truth, Coded) and score and score.classes is None and score.values.ndim == 2:
        cleaner.check_order(truth.values)
    scored = labels_in(score, truth if isinstance(truth, Numbers) else None)
    aligned = not isinstance(truth, LabelSets) and not isinstance(pred, LabelSets)
    cleaned = cleaner.sides(_items(truth, rows), _items(pred, rows), scored, aligned=aligned)
    sides, changed = {}, {name: np.zeros(rows, bool) for name in cleaned.changed}
    for at, (role, side) in enumerate((("truth", truth), ("pred", pred))):
        items = getattr(cleaned, role)
        if isinstance(side, Coded | LabelSets):
            owners = side.owners if isinstance(side, LabelSets) else np.arange(rows)
            sides[role] = side.with_items(items) if isinstance(side, LabelSets) else items
            for name, masks in cleaned.changed.items():
                changed[name][owners[masks[at]]] = True
    if isinstance(pred, Numbers) and options.no_answer:
        marks = [
            x for x in (_as_number(cleaner.key(x)) for x in options.no_answer) if x is not None
        ]
        silent = np.isin(pred.values, marks)
        if ANY in options.no_answer:
            silent |= ~np.isin(pred.values, (0, 1))
        sides["pred"] = replace(pred, values=np.where(silent, np.nan, pred.values))
        changed["no_answer"] = np.asarray(silent.reshape(rows, -1).any(axis=1))
    columns = Columns.of(columns.given | sides)
    origin = replace(origin, cleaned={name: int(mask.sum()) for name, mask in changed.items()})
    if not cleaned.ignored.any():
        return columns, origin
    return columns.keeping(~cleaned.ignored), replace(origin, kept=np.flatnonzero(~cleaned.ignored))


def _items(column: Column | None, rows: int) -> Coded:
    if isinstance(column, Coded | LabelSets):
        return column if isinstance(column, Coded) else column.items
    return Coded(np.full(rows, -1, np.int8), [])


def no_predictions_error() -> InputError:
    return InputError(
        "`no_answer=` is about predicted classes, but there are none. Give them as `y_pred=`, or "
        "leave it out."
    )
