"""The functions that build an evaluation from arrays or from a table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from prcbook._utils.errors import InputError
from prcbook.api.evaluation import Evaluation
from prcbook.core.data.column_roles import ROLES, argument_of
from prcbook.core.data.direction import with_lower_positive
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.display.views.columns import columns_text

Columns = str | Sequence[str] | None


def evaluate(
    y_true: Any,
    y_score: Any = None,
    *,
    y_pred: Any = None,
    top_score: Any = None,
    data: Any = None,
    labels: Sequence[Any] | None = None,
    pos_label: Any = None,
    lower_is_positive: bool = False,
    sample_weight: Any = None,
    counts: Any = None,
    groups: Any = None,
    strata: Any = None,
    item_id: Any = None,
    drop_missing: bool = False,
    no_answer: Any = None,
    ignore: Any = None,
    rename: Mapping[Any, Any] | None = None,
    rename_pred: Mapping[Any, Any] | None = None,
    fold_labels: bool = False,
) -> Evaluation:
    """Evaluate predictions given as arrays, lists or columns.

    `y_score` is the positive class's score, or a column for each class in the order of `labels`.
    Predicted classes go in `y_pred`, and the confidence in them in `top_score`. `data` is your
    own table of the same rows, for slices and listings. `sample_weight` is importance, while
    `counts` says that a row stands for that many items. The evaluation keeps its own copy of each.
    Rows with the same id in `groups` are not independent. By default that is a column of `data`,
    such as customer_id, whose ids repeat; False says that the rows are independent.
    Each of the `strata` was sampled at its own rate, which `sample_weight` makes up for.
    The options from `no_answer` on clean labels, and `lower_is_positive` is as in `read`.

    >>> evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.2]).metric("roc_auc")
    0.75
    >>> evaluate(["cat", "dog", "fox"], y_pred=["cat", "dog", "dog"]).metric("recall", label="fox")
    0.0
    """
    arguments = dict(locals())
    from prcbook.reading.arrays import from_arrays

    predictions = from_arrays(**arguments)
    if lower_is_positive:
        predictions = with_lower_positive(predictions)
    return Evaluation(Decisions(predictions))


def read(
    path_or_frame: Any,
    *,
    truth: Columns = None,
    score: Columns = None,
    pred: Columns = None,
    top_score: str | None = None,
    labels: Sequence[Any] | None = None,
    pos_label: Any = None,
    lower_is_positive: bool = False,
    sample_weight: str | Literal[False] | None = None,
    counts: str | None = None,
    groups: str | Literal[False] | None = None,
    strata: str | None = None,
    item_id: str | Literal[False] | None = None,
    drop_missing: bool = False,
    no_answer: Any = None,
    ignore: Any = None,
    rename: Mapping[Any, Any] | None = None,
    rename_pred: Mapping[Any, Any] | None = None,
    fold_labels: bool = False,
    truth_from: Any = None,
    scored_class: str | None = None,
    header: bool = True,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    label_sep: str | None = None,
) -> Evaluation:
    """Evaluate the predictions in a file or a table. Usual column names need no options.

    `truth`, `score`, `pred`, `top_score`, `sample_weight` and `counts` name columns;
    `sample_weight=False` ignores a column that is named like weights. The last five options
    settle what a file leaves open: its sheet, its separator, its decimal mark, its encoding, and
    what parts the labels in a multilabel cell.

    Rows with the same id in the column `groups` are not independent. By default that is a column
    such as customer_id whose ids repeat; False says that the rows are independent. Each of the
    `strata` was sampled at its own rate, which `sample_weight` makes up for. The labelled sheet of
    `plan_audit` needs neither option, and is judged at the policy that it was planned for.

    `no_answer` lists the predictions that mean "unable to classify"; "*" is any that is no class.
    `ignore` lists truths whose rows are left out. `rename`, `rename_pred` and `fold_labels` respell
    labels. `truth_from` is another file or table with the truth, joined by `item_id` or by line.

    With a row for each item and class, `scored_class` is the column that says which class a row
    scores. `lower_is_positive` is for a score such as a distance; thresholds stay in its units.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"truth": ["spam", "ham", "spam"], "p_spam": [0.9, 0.2, 0.4]})
    >>> read(frame).metric("recall")
    0.5
    """
    options = dict(locals())
    return read_for(None, options.pop("path_or_frame"), **options)


def read_for(policy: Policy | None, source: Any, **options: Any) -> Evaluation:
    """`read`, with whatever the options leave open settled as when a policy was chosen."""
    from prcbook import engines

    reader: Callable[..., AnyPredictions]
    if engines.takes(source):
        from prcbook.engines.read import read_on_engine as reader

        if options.get("scored_class") is not None:
            raise InputError(
                "`scored_class=` needs the rows in memory, and this table stays on an engine. "
                "Pivot it there, to a column score_<class> for each class."
            )
    else:
        from prcbook.reading.read import read_predictions as reader

    try:
        predictions = reader(source, policy=policy, **options)
    except InputError as error:
        # The checks that `evaluate` shares name its arguments.
        message = str(error)
        for role in ROLES:
            message = message.replace(f"`{argument_of(role)}=`", f"`{role}=`")
        error.args = (message,)
        if error.columns:
            error.add_note(f"\n{columns_text(error.columns)}")
        raise
    if options.get("lower_is_positive"):
        predictions = with_lower_positive(predictions)
    predictions.mark_as_read()
    return Evaluation(Decisions.at(predictions, predictions.audited))
