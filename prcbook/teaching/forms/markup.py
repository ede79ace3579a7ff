"""The HTML of a form. It needs no kernel, so it still works after a reload or a restart."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from prcbook.teaching.forms.spec import Spec

# The key of an output's metadata by which an exported course knows an exercise.
METADATA = "prcbook_exercise"
_HERE = Path(__file__).parent
_MODULE_SYNTAX = re.compile(r"^import .*\n|^export |^ *(?://|/\*\*).*\n|^ +", re.MULTILINE)


def element(spec: Spec) -> str:
    """The form as it is printed, which its script replaces."""
    return str(_macros().form(spec))


def standalone(spec: Spec) -> str:
    return element(spec) + runtime()


def cover(prediction: str) -> str:
    return f'<prcbook-cover data-for="{prediction}"></prcbook-cover>{runtime()}'


@cache
def runtime(*more: str) -> str:
    """The style and script of all forms. JupyterLab runs an output's classic scripts at once."""
    names = ("judge.js", "store.js", "dom.js", "fields.js", "form.js", *more)
    script = "".join(_MODULE_SYNTAX.sub("", _read(name)) for name in names)
    return f"<style>{_read('form.css')}</style><script>(() => {{\n{script}}})();</script>"


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


@cache
def _macros() -> Any:
    from jinja2 import Environment

    return Environment(autoescape=True).from_string(_read("form.html.j2")).module
