"""Importing nbformat and nbconvert without waiting for a parser that they never use.

Both import jsonschema. Where JupyterLab is installed, that imports rfc3987_syntax, which takes
seconds to build its grammars for the "iri" format. No notebook schema has that format.
"""

import importlib
import importlib.util
import sys
import threading
from types import ModuleType
from typing import Any

_SLOW = "rfc3987_syntax"
_lock = threading.Lock()


def hasten_imports() -> None:
    """Call before importing nbformat. The parser then loads only if an IRI is checked."""
    with _lock:
        if {"jsonschema", _SLOW} & sys.modules.keys() or not importlib.util.find_spec(_SLOW):
            return
        sys.modules[_SLOW] = stand_in = ModuleType(_SLOW)
        vars(stand_in)["is_valid_syntax"] = _is_valid_syntax
        try:
            importlib.import_module("jsonschema")
        finally:
            del sys.modules[_SLOW]


def _is_valid_syntax(*args: Any, **kwargs: Any) -> Any:
    return importlib.import_module(_SLOW).is_valid_syntax(*args, **kwargs)
