"""Each class's pool, from a file."""

from pathlib import Path
from typing import Any

from prcbook._utils.errors import InputError, listing
from prcbook.reading.options import Dialect
from prcbook.reading.sources import load_table


def read_pools(path: Path) -> dict[Any, Any]:
    """A table of two columns under a header: the class, and its pool."""
    frame = load_table(path, Dialect(), verbatim=True).frame
    if frame.shape[1] != 2:
        raise InputError(
            f"{path} must have two columns under a header: each class, and then its pool."
        )
    frame = frame.drop_duplicates()
    classes, pools = frame.iloc[:, 0], frame.iloc[:, 1]
    if repeated := classes[classes.duplicated()].tolist():
        raise InputError(f"{path} puts {listing(repeated)} in more than one pool. Keep one.")
    return dict(zip(classes.tolist(), pools.tolist(), strict=True))
