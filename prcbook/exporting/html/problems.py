"""The warning for content that an export had to leave out or show as source."""

import warnings


class ExportWarning(UserWarning):
    """The document was made, but some content of the notebook could not be shown as meant."""


def warn(message: str) -> None:
    warnings.warn(message, ExportWarning, stacklevel=2)
