"""The refusal of a table in which no column is named like scores or predictions."""

import re
import shlex

from prcbook._utils.errors import InputError, listing
from prcbook.core.data import names
from prcbook.reading.columns.score_columns import Search

_MOST_MODELS = 6
_DISTANCE = re.compile(r"(?i)(?<![a-z])dist(ance)?s?(?![a-z])")


def no_scores_error(search: Search) -> InputError:
    """Offers only the ways on that fit what the other columns hold."""
    profile, alike = search.profile, search.lookalikes()
    others = [name for name in search.free if not names.is_id(name)]
    fix = "Name the scores with `score=`, or predicted classes with `pred=`."
    if search.truth and not others and profile.table.truth_from is None:
        fix = (
            f"If {listing(search.truth)} holds the model's output, give the file that has the "
            "truth as `truth_from=`."
        )
    elif distances := [x for x in others if _DISTANCE.search(x) and profile.is_fractional(x)]:
        fix = (
            f"If the positive class is the nearer by {listing(distances)}, name that column with "
            "`score=` and add `lower_is_positive=True`."
        )
        if len(distances) < len(others):
            fix += " Other scores go in `score=` alone, and predicted classes in `pred=`."
    elif alike:
        fix = f"The scores may be in {listing(alike)}: name them with `score=`."
        if len(alike) < len(others):
            fix += " Predicted classes go in `pred=`."
    is_binary = len(search.classes) == 2 and len(search.truth) == 1 and not search.multilabel
    if is_binary and 1 < len(alike) <= _MOST_MODELS and not profile.sum_to_one(alike):
        models = shlex.quote(",".join(alike))
        fix += f" If each is a model's, run `prcbook compare FILE --models {models}`."
    return InputError(
        "No column is named like scores or predictions (such as score, prob_<class> or pred); "
        f"the columns are {listing(profile.keys, 20)}. {fix}"
    )
