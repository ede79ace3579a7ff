"""A model's own names for its classes. A policy that was chosen after `rename` reads those."""

from collections.abc import Mapping, Sequence
from typing import Any

from prcbook._utils.types import Label
from prcbook.core.data.class_columns import match_names
from prcbook.core.data.labels import Coded, factorize, tidy
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.names import split_name
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.spelling import spell, whole_number

Renames = tuple[tuple[Label, Label], ...]


def renames_of(predictions: AnyPredictions, classes: Sequence[Label]) -> Renames:
    """Each name of the model's that reading replaced, and the class that it became."""
    origin = predictions.origin
    options: Mapping[str, Any] = origin.options
    given = [pair for x in ("rename", "rename_pred") for pair in options.get(x, {}).items()]
    pairs: dict[Label, Any] = {
        _key(old): match_names([spell(new)], classes).get(0, tidy(new))
        for old, new in given
        if tidy(old) is not None and tidy(new) is not None
    }
    columns = origin.columns("score") or ()
    single = predictions if isinstance(predictions, Predictions) else None
    has_pred = single is not None and single.has_pred
    may_have_keys = len(columns) < 2 and (single is None or single.score_ndim == 2)
    if has_pred or may_have_keys or any(_key(_class_in(name)) in pairs for name in columns):
        return tuple(pairs.items())
    return ()


def renamed(names: Sequence[Any], renames: Renames) -> list[Any]:
    """
    >>> renamed(["1", 2.0, "cat"], ((1, 0), (2, 1)))
    [0, 1, 'cat']
    """
    pairs = dict(renames)
    return [pairs.get(_key(name), name) for name in names]


def renamed_answers(y_pred: Any, renames: Renames) -> Any:
    if y_pred is None or not renames:
        return y_pred
    coded = factorize(y_pred, "y_pred")
    return Coded(coded.codes, renamed(coded.values, renames))


def renamed_columns(
    headings: Sequence[Any], renames: Renames, classes: Sequence[Label]
) -> list[Label] | None:
    """The class of each score column, or None unless renaming is what names them all."""
    if not renames or list(headings) == list(range(len(headings))):
        return None
    own = [x if _key(x) in dict(renames) else _class_in(x) for x in headings]
    new = renamed(own, renames)
    found = match_names([spell(name) for name in new], classes)
    return [found[at] for at in range(len(new))] if new != own and len(found) == len(new) else None


def spellings(classes: Sequence[Label], renames: Renames) -> list[tuple[Label, Label]]:
    """Each value that the model may write and its class. The values have one type, as in SQL.

    >>> spellings(["cat", "dog"], (("hound", "dog"),))
    [('hound', 'dog'), ('cat', 'cat'), ('dog', 'dog')]
    """
    pairs = [(old, new) for old, new in renames if new in classes]
    found = pairs + [(x, x) for x in classes if _key(x) not in dict(renames)]
    if len({isinstance(old, str) for old, _ in found}) > 1 and {x for _, x in pairs} >= {*classes}:
        found = pairs
    is_text = any(isinstance(old, str) for old, _ in found)
    return [(str(old) if is_text else old, new) for old, new in found]


def _key(name: Any) -> Label:
    """Equal for 1, 1.0, "1" and True."""
    text = spell(tidy(name))
    number = {"false": 0, "true": 1}.get(text.casefold(), whole_number(text))
    return text if number is None else number


def _class_in(heading: Any) -> Any:
    return part.label if isinstance(heading, str) and (part := split_name(heading)) else heading
