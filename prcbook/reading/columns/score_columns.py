"""Finding the columns that hold scores, and never an id or a feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data import names
from prcbook.core.data.class_columns import match_by_convention, match_names
from prcbook.core.data.classes import infer_positive
from prcbook.core.data.spelling import whole_number
from prcbook.reading.columns.profile import ColumnProfile

Group = tuple[str, ...]


@dataclass(frozen=True)
class Search:
    """The columns still `free`, and the `classes` that they might score."""

    profile: ColumnProfile
    free: Sequence[str]
    classes: Sequence[Any]
    truth: Group
    pred: Group
    multilabel: bool
    closed: bool  # whether the classes are known to be all there are

    def candidates(self) -> list[Group]:
        """Each set of columns with a claim to be the scores. A logit yields to a probability."""
        profile = self.profile
        groups = {
            family: group
            for family in profile.families
            if family not in names.TRUTH_FAMILIES and (group := self.family(family))
        }
        strong = [group for family, group in groups.items() if family not in names.LOGIT_FAMILIES]
        if bare := self._bare(beside_others=bool(strong)):
            strong.append(bare)
        taken = {name for group in strong for name in group}
        lone = [name for name in self.free if name not in taken and self._is_lone_score(name)]
        lone = [name for name in lone if not any(self._repeats(name, each) for each in strong)]
        strong += [(name,) for name in lone]
        pinch = [(name,) for name in profile.named(names.SCORE_AT_A_PINCH, self.free)]
        return strong or [*groups.values(), *pinch] or self._unmatched()

    def lookalikes(self) -> list[str]:
        """Columns that could be scores, to suggest when none clearly is."""
        return [
            name
            for name in self.free
            if self.profile.is_fractional(name)
            and (self.profile.is_probability(name) or names.kind_of(name) == "score")
        ]

    def family(self, family: str, indicators: bool = False) -> Group:
        """The columns of a family such as prob_<c>, if some are named after the classes."""
        profile = self.profile
        members = {
            name: text for name, text in profile.families[family].items() if name in self._free
        }
        columns, texts = list(members), list(members.values())
        found = match_names(texts, self.classes) or match_by_convention(texts, self.classes)
        matched = [name for at, name in enumerate(columns) if at in found]
        could_be_either = self.multilabel and family in names.PRED_FAMILIES
        if could_be_either and indicators == any(map(profile.is_fractional, matched)):
            return ()
        if not any(profile.is_numeric(name) or indicators for name in matched):
            return ()
        if family in ("p_", "p#") and len(matched) == 1 and not profile.is_probability(matched[0]):
            return ()
        others = [
            name
            for at, name in enumerate(columns)
            if at not in found
            and names.key(members[name]) not in names.NOT_CLASSES
            and (profile.is_numeric(name) or indicators)
        ]
        extra = self._absent_classes(family, matched, others)
        chosen = {*matched, *extra}
        return tuple(name for name in columns if name in chosen)

    @cached_property
    def _free(self) -> set[str]:
        return set(self.free)

    def _absent_classes(self, family: str, matched: list[str], others: list[str]) -> list[str]:
        """Which of a family's other columns score a class that happens not to occur."""
        profile = self.profile
        if all(map(profile.is_probability, matched)):
            others = list(filter(profile.is_probability, others))
        if not others or (self.multilabel and len(self.truth) > 1):
            return []
        if self.multilabel or profile.sum_to_one([*matched, *others]):
            return others
        if self.closed or profile.sum_to_one(matched):
            return []
        if len(matched) > 1 and family not in names.VAGUE_FAMILIES:
            return others
        if len(matched) > 1 and all(
            whole_number(profile.families[family][x]) is not None for x in others
        ):
            return others
        raise InputError(
            f"{listing(matched)} {'is' if len(matched) == 1 else 'are'} named after a class, but "
            f"it is not clear whether {listing(others)} belongs with that. Name the score columns "
            "with `score=`, or list every class in `labels=`."
        )

    def _bare(self, beside_others: bool) -> Group:
        """Columns named just as the classes are. Features can be too, so the values must agree."""
        profile = self.profile
        written = [profile.table.written(name) for name in self.free]
        found = match_names(written, self.classes)
        matched = [self.free[at] for at in sorted(found) if profile.is_numeric(self.free[at])]
        if not matched:
            return ()
        if not any(map(profile.is_fractional, matched)) and (
            beside_others or not self._are_hard_scores(matched, found)
        ):
            return ()
        numbered = {name for name in self.free if re.fullmatch(r"x?\d+", profile.keys[name])}
        by_number = all(name in numbered for name in matched)
        if not all(map(profile.is_probability, matched)):
            complete = len(matched) == len(self.classes) > 1
            alone = complete and not by_number and not beside_others
            return tuple(matched) if alone and self._explain_pred(matched) else ()
        group = matched if self.multilabel else self._completed(matched)
        if profile.sum_to_one(group):
            return tuple(group)
        if by_number and len(numbered) > len(matched):
            return ()
        enough = 2 * len(group) >= len(self.classes)
        return tuple(group) if enough and self._explain_pred(group) else ()

    def _explain_pred(self, group: list[str]) -> bool:
        """Whether the highest of these columns is nearly always the predicted class, if any."""
        if len(self.pred) != 1 or len(group) < 2 or self.multilabel:
            return True
        top = np.argmax([self.profile.numbers(name) for name in group], axis=0)
        written = [self.profile.table.written(name) for name in group]
        return bool((match_each(self.profile.cells(self.pred[0]), written) == top).mean() >= 0.8)

    def _are_hard_scores(self, matched: list[str], found: dict[int, Any]) -> bool:
        """A tree gives probabilities of only 0 and 1, but so does a one-hot copy of the truth."""
        if self.multilabel or len(matched) < 2 or not self.profile.sum_to_one(matched):
            return False
        if not self.truth:
            return True
        top = np.argmax([self.profile.numbers(name) for name in matched], axis=0)
        pairs = set(zip(map(str, self.profile.cells(self.truth[0])), top.tolist(), strict=True))
        return len(pairs) > len({label for label, _ in pairs})

    def _completed(self, matched: list[str]) -> list[str]:
        """With the columns of absent classes, if those bring every row's sum to 1."""
        profile = self.profile
        total = profile.total(matched)
        usable = np.isfinite(total)
        if not usable.any() or (1 - total[usable]).mean() < 1e-4:
            return matched
        first, chosen = self.free.index(matched[0]), set(matched)
        places = {name: abs(at - first) for at, name in enumerate(self.free) if name not in chosen}
        for name in sorted(places, key=places.__getitem__):
            if profile.is_probability(name) and profile.is_fractional(name):
                more = total + np.nan_to_num(profile.numbers(name))
                closer = np.abs(1 - more[usable]).sum() < np.abs(1 - total[usable]).sum()
                if closer and more[usable].max() <= 1.02:
                    total = more
                    chosen.add(name)
        group = [name for name in self.free if name in chosen]
        return group if profile.sum_to_one(group) else matched

    def _is_lone_score(self, name: str) -> bool:
        profile = self.profile
        key = profile.keys[name]
        if key in names.PRED:
            return profile.is_fractional(name) or profile.has_score_vectors(name)
        return key in names.SCORE or profile.has_scored_labels(name)

    def _repeats(self, name: str, group: Group) -> bool:
        """Whether a lone column only repeats one of the group's, or their maximum."""
        values = np.array([self.profile.numbers(member) for member in group])
        copies = (*values, values.max(axis=0))
        lone = self.profile.numbers(name)
        return len(group) > 1 and any(
            np.allclose(lone, copy, rtol=0, atol=1e-4, equal_nan=True) for copy in copies
        )

    def _unmatched(self) -> list[Group]:
        """Probabilities whose names are not the classes'; an error or `labels` follows."""
        profile, found = self.profile, []
        subject = {profile.keys[name].removeprefix("is") for name in self.truth}
        for family, members in profile.families.items():
            group = tuple(name for name in members if name in self._free)
            if family in names.TRUTH_FAMILIES or not all(map(profile.is_fractional, group)):
                continue
            if (len(group) > 1 and profile.sum_to_one(group)) or (
                len(group) == 1 and names.key(members[group[0]]) in names.POSITIVE | subject
            ):
                found.append(group)
        return found


def is_confidence(
    profile: ColumnProfile, score: str, pred: str, classes: Sequence[Any], pos_label: Any
) -> bool:
    """Whether a lone score is the confidence in the predicted class, or one class's score.

    A class's score puts one predicted class wholly above the other. The confidence in one of two
    classes is at least a half.
    """
    by_name = profile.keys[score] in names.CONFIDENCE
    if len(classes) > 2:
        return True
    scores = profile.numbers(score)
    given = match_each(profile.cells(pred), classes)
    sides = [scores[(given == at) & np.isfinite(scores)] for at in range(len(classes))]
    filled = [at for at, side in enumerate(sides) if len(side)]
    if filled and 50 <= np.nanmin(scores) <= np.nanmax(scores) <= 100:
        sides = [side / 100 for side in sides]
    elif not filled or not profile.is_probability(score):
        return by_name
    positive = infer_positive(classes)
    if pos_label is not None:
        positive = next(iter(match_each([pos_label], classes).tolist()))
    high = max(filled, key=lambda at: sides[at].mean())
    low = min(filled, key=lambda at: sides[at].mean())
    parted = high != low and sides[low].max() < sides[high].min() and positive in (None, high)
    if by_name:
        return not (parted and sides[low].max() < 0.5)
    if parted or min(sides[at].min() for at in filled) < 0.5 or filled == [positive]:
        return False
    if len(filled) == 1:
        raise InputError(
            f"Column {quote(score)} could be the confidence in {quote(pred)} or the score of the "
            "positive class. Say which with `top_score=` or `score=`."
        )
    return True


def match_each(cells: Sequence[Any], classes: Sequence[Any]) -> Any:
    """The position of each cell's class, or -1."""
    places = {}
    for text in set(map(str, cells)):
        found = match_names([text], classes)
        places[text] = classes.index(found[0]) if found else -1
    return np.array([places[str(cell)] for cell in cells])
