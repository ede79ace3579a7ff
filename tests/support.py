"""Helpers that several test modules share."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"

# Names that some output format would read as markup.
HOSTILE_NAMES = [
    "<b>bold</b>",
    "</script><script>window.pwned=1</script>",
    "{{ 7*7 }} {% raw %}",
    "**star** _under_ [a](b)",
    "$5 and $6",
    '#panic("x") @ref \\',
    'it\'s "quoted"',
    "two\nlines",
]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def need(present, reason):
    """Skip where something optional is absent; fail where every test has to run."""
    if present:
        return
    if os.environ.get("PRCBOOK_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)
