"""How nbval checks the solved notebooks.

It compares each output's plain text, which has every figure that the HTML has. Pictures and markup
are left out, since they vary with fonts and library versions.
"""

import tempfile

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

RICH_FORMS = ("text/html", "image/svg+xml", "application/vnd.prcbook.explorer+json")
SANITISED = {r"<Figure size \S+": "<Figure"}


def pytest_collectstart(collector):
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += RICH_FORMS
        collector.sanitize_patterns.update(SANITISED)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    if not isinstance(item, IPyNbCell):
        return
    if item.cell_num == 0:
        _prepare_kernel(item.parent)
    # nbval keeps no input history, which IPython needs to see that a semicolon hides the value.
    if item.cell.source.endswith(";"):
        item.cell.source += "\npass"


def _prepare_kernel(notebook):
    """The worked reviews write into the working folder, with a progress bar if that is slow."""
    folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    notebook.config.add_cleanup(folder.cleanup)
    code = f"""
__import__("os").chdir({folder.name!r})
__import__("importlib").import_module("prcbook._utils.progress").DELAY = float("inf")
"""
    request = notebook.kernel.execute_cell_input(code, False)
    notebook.kernel.await_reply(request, timeout=60)
