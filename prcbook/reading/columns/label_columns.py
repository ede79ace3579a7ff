"""Finding the columns of true and predicted labels."""

from collections.abc import Sequence

from prcbook._utils.errors import InputError, listing
from prcbook.core.data import names
from prcbook.core.data.classes import infer_positive
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.labels import tidy
from prcbook.core.data.spelling import fold, spell
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.score_columns import Group
from prcbook.reading.formats.margins import FRACTION
from prcbook.reading.values.classes import typed


def only(candidates: Sequence[Group], role: str) -> Group:
    """The one candidate for a role, if there is any; two are an error that lists both."""
    if len(candidates) > 1:
        shown = " or ".join(listing(group, 4) for group in candidates[:6])
        raise InputError(
            f"More than one column could be {ROLES[role].noun}: {shown}. Choose with `{role}=`."
        )
    return candidates[0] if candidates else ()


def find_truth(profile: ColumnProfile, free: list[str], pred: Group) -> Group:
    """The truth among the `free` columns: by its name, or else by the classes it holds."""
    pointed = {fold(truth) for name in profile.keys if (truth := names.truth_named_in(name))}
    if pointed_at := [(name,) for name in free if fold(name) in pointed]:
        return only(pointed_at, "truth")
    named = profile.named(names.TRUTH, free)
    found: list[Group] = [(name,) for name in named if not profile.is_fractional(name)]
    found += _indicator_families(profile, free)
    found = found or [(name,) for name in named or profile.named(names.TRUTH_AT_A_PINCH, free)]
    if found := found or _named_by_scores(profile, free) or _named_by_pred(profile, free):
        return only(found, "truth")
    alike, telling = _holding_the_classes(profile, pred, free)
    if len(alike) == 1 and telling:
        return (alike[0],)
    if _is_headless(profile):
        fix = "and name the `truth=` and the `pred=` or `score=` by number, from 1"
        if len(profile.keys) == 1:
            fix = "and give the file that has the truth as `truth_from=`"
        raise InputError(
            f"The first line, {listing(profile.table.header)}, looks like an item and not a "
            f"header. If so, give `header=False`, {fix}. If it is a header, name the `truth=`."
        )
    hint = f", perhaps {listing(alike)}" if alike else ""
    if len(profile.keys) == 1 and profile.table.sep:
        hint += ", or give the `sep=` between cells"
    if profile.table.headed and not any(map(names.kind_of, profile.keys)):
        hint += ". If the first line is an item, give `header=False` and name columns by number"
    if not alike:
        hint += ". If the truth is in another file, give that as `truth_from=`"
    raise InputError(
        f"No column is named like the truth (such as truth, label or y_true); the columns are "
        f"{listing(profile.keys, 20)}. Name it with `truth=`{hint}."
    )


def _is_headless(profile: ColumnProfile) -> bool:
    """Whether every heading occurs as a value, or is a number above numbers."""
    table = profile.table
    return table.headed and all(
        (FRACTION.fullmatch(table.written(name)) and profile.is_fractional(name))
        or (table.written(name).isdigit() and profile.is_numeric(name) and len(profile.keys) == 1)
        or any(table.written(name) in map(spell, profile.cells(x)) for x in table.columns[:3])
        for name in table.columns
    )


def _indicator_families(profile: ColumnProfile, free: list[str]) -> list[Group]:
    """Columns true_<c>. One that holds something else still belongs if a score_<c> exists."""
    scored = {
        fold(text)
        for family, members in profile.families.items()
        if family not in names.TRUTH_FAMILIES
        for text in members.values()
    }
    found = []
    for family in sorted(names.TRUTH_FAMILIES & profile.families.keys()):
        group = tuple(
            name
            for name, text in profile.families[family].items()
            if name in free
            and profile.keys[name] not in names.TRUTH | names.PRED | names.SCORE
            and (fold(text) in scored or profile.is_indicator(name))
        )
        if len(group) > 1 and any(map(profile.is_indicator, group)):
            found.append(group)
    return found


def _named_by_scores(profile: ColumnProfile, free: list[str]) -> list[Group]:
    """Beside score_spam, a column spam or true_spam of 0 and 1 is its truth."""
    plain = {fold(name): name for name in free}
    for family in names.TRUTH_FAMILIES & profile.families.keys():
        plain |= {
            fold(text): name for name, text in profile.families[family].items() if name in free
        }
    found = []
    for family, members in profile.families.items():
        twins = tuple(plain.get(fold(text), "") for text in members.values())
        if (
            family not in names.TRUTH_FAMILIES
            and all(twins)
            and all(map(profile.is_indicator, twins))
        ):
            found.append(twins)
    return list({frozenset(group): group for group in found}.values())


def _named_by_pred(profile: ColumnProfile, free: list[str]) -> list[Group]:
    """Beside predicted_churn, as BigQuery ML writes it, the truth is churn."""
    keys = set(profile.keys.values())
    found = [x for x in free if f"predicted{profile.keys[x]}" in keys]
    return [(name,) for name in found if not (profile.is_fractional(name) or names.kind_of(name))]


def _holding_the_classes(
    profile: ColumnProfile, pred: Group, free: list[str]
) -> tuple[list[str], bool]:
    """Columns of the predicted classes, and whether those are too unusual for a feature."""
    preds = pred or pred_candidates(profile, free)
    classes = [spell(label) for name in preds[:1] for label in profile.labels(name)] or [
        text
        for members in profile.families.values()
        if len(members) > 1 and profile.sum_to_one(list(members))
        for text in members.values()
    ]
    wanted = set(map(fold, classes))
    alike = []
    for name in free:
        if name not in preds and not names.sounds_predicted(name):
            found = {fold(spell(cell)) for cell in profile.cells(name) if tidy(cell) is not None}
            if 2 * len(found & wanted) > max(len(found), len(wanted)):
                alike.append(name)
    words = all(isinstance(label, str) and len(label) > 1 for label in typed(classes).values())
    return alike, words and infer_positive(classes) is None


def pred_candidates(profile: ColumnProfile, free: Sequence[str], truth: Group = ()) -> list[str]:
    """Fractions are scores, unless the truth looks the same, as 1,2 for two labels does."""
    alike = len(truth) == 1 and profile.is_fractional(truth[0])
    known = names.PRED | {f"predicted{profile.keys[name]}" for name in truth if len(truth) == 1}
    return [
        name
        for name in free
        if (profile.keys[name] in known or names.truth_named_in(name))
        and (alike or not profile.is_fractional(name))
        and not profile.has_score_vectors(name)
    ]
