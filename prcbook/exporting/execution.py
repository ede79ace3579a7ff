"""Running a notebook before it is exported."""

from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from prcbook._utils.errors import InputError, quote

# Figures come as SVG, the same each time, and as PNG in case the SVG is too large to use.
_KERNEL_ARGUMENTS = (
    "--log-level=ERROR",
    "--InlineBackend.figure_formats=svg",
    "--InlineBackend.figure_formats=png",
    "--InlineBackend.rc=svg.hashsalt=prcbook",
)


class _ThisPython(AsyncKernelManager):
    """Ignores installed kernels, since a user's own `python3` may lack prcbook."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)


def execute_notebook(notebook: NotebookNode, folder: Path) -> None:
    """Fill in the outputs, in place. Python notebooks run in this interpreter."""
    kernel = notebook.metadata.get("kernelspec", {})
    options: dict[str, Any] = {}
    if str(kernel.get("language", "python")).lower() == "python":
        options = {"kernel_name": "python3", "kernel_manager_class": _ThisPython}
    running = [0]
    client = NotebookClient(
        notebook,
        resources={"metadata": {"path": str(folder)}},
        record_timing=False,
        on_cell_execute=lambda cell, cell_index: running.append(cell_index + 1),
        extra_arguments=[*_KERNEL_ARGUMENTS] if options else [],
        **options,
    )
    try:
        client.execute()
    except CellExecutionError as error:
        raise InputError(
            f"Cell {running[-1]} of the notebook raised {error.ename}: {error.evalue}\n"
            'Fix it, or tag the cell "raises-exception" if the error belongs in the document.'
        ) from error
    except DeadKernelError as error:
        raise InputError(
            f"The kernel died in cell {running[-1]} of the notebook. It may have run out of memory."
        ) from error
    except NoSuchKernel as error:
        raise InputError(
            f"The notebook's kernel {quote(kernel.get('name'))} is not installed. "
            "Install it, or export without `execute=`."
        ) from error
