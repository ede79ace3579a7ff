"""Answer keys and explanations, kept in a learner's notebook but out of its cells.

They are stored in the notebook's metadata, so that one file is still the whole lesson. A kernel is
not told which notebook it serves, so a text is named by its digest and sought in the folder.
"""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from prcbook._utils.errors import InputError

_FIELD = "prcbook_keys"


def store_text(metadata: dict[str, Any], text: str) -> str:
    """Put a text into a notebook's metadata, where no search shows it, and give its name."""
    name = _digest(text)
    metadata.setdefault(_FIELD, {})[name] = base64.b64encode(text.encode()).decode()
    return name


def stored_text(name: str) -> str:
    for path in sorted(Path().glob("*.ipynb")):
        try:
            text = base64.b64decode(
                json.loads(path.read_bytes())["metadata"][_FIELD][name]
            ).decode()
        except (OSError, ValueError, LookupError, TypeError):
            continue
        if _digest(text) == name:
            return text
    raise InputError(
        f"No notebook in {Path.cwd()} holds this lesson's exercises. Save the notebook in the "
        "folder where its kernel runs, or get a fresh copy with `prcbook lessons`."
    )


def load_key(name: str, variables: dict[str, Any]) -> None:
    """Define the exercises of a learner's notebook. `prcbook lessons` writes the call.

    >>> load_key("0" * 20, {})
    Traceback (most recent call last):
    prcbook._utils.errors.InputError: No notebook in ... holds this lesson's exercises...
    """
    from IPython.core.inputtransformer2 import TransformerManager

    source = TransformerManager().transform_cell(stored_text(name))  # type: ignore[no-untyped-call]
    exec(compile(source, "<answer key>", "exec"), variables)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
