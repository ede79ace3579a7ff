"""Data of the kind that a recommendation is for: the user's own, or a sample."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from prcbook._utils.errors import InputError
from prcbook._utils.types import Task
from prcbook.api.entry import read
from prcbook.teaching import datasets
from prcbook.teaching.arguments import one_of

if TYPE_CHECKING:
    import pandas as pd

    from prcbook.api.evaluation import Evaluation


class Sample(NamedTuple):
    name: str
    make: Callable[[], pd.DataFrame]


SAMPLES = {
    "binary": Sample("card payments", datasets.payments),
    "multiclass": Sample("products", datasets.catalogue),
    "multilabel": Sample("tagged photos", datasets.photo_tags),
}


def data_for(task: Task, source: Any = None, **options: Any) -> Evaluation:
    """`pb.read(source, **options)`, which must be of this task. Without a source, a sample.

    >>> data_for("multilabel").labels[:2]
    ['people', 'outdoors']
    """
    one_of(task, "task", SAMPLES)
    ev = read(SAMPLES[task].make() if source is None else source, **options)
    require_task(ev, task)
    return ev


def require_task(ev: object, task: Task) -> None:
    if (found := getattr(ev, "task", None)) is None:
        raise InputError(f"This advice is for a {task} evaluation. Give what pb.read returns.")
    if found != task:
        raise InputError(
            f"This advice is for a {task} task, but the data is {found}. Give {task} data, or ask "
            f'again with task="{found}".'
        )


@cache
def sample_labels(task: Task) -> tuple[Any, ...]:
    return tuple(data_for(task).labels)
