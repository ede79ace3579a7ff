"""A progress bar for long loops."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")

# Seconds before a bar appears.
DELAY = 1.0


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """The items, with a bar after a second in a notebook or terminal and none in a pipe."""
    from tqdm.auto import tqdm

    bar: Iterable[Item] = tqdm(items, what, total, leave=False, disable=None, delay=DELAY)
    return bar
