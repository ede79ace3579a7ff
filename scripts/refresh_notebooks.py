"""Run the solved notebooks and store their outputs, for nbval to compare.

    python scripts/refresh_notebooks.py [--force] [NOTEBOOK ...]

A notebook whose plain-text outputs have not changed is left alone, unless `--force` is given.
A failed assertion means that a figure in the prose above it is out of date: correct both.
"""

import argparse
import base64
import copy
import io
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from prcbook._utils.bundled import NOTEBOOKS
from prcbook._utils.errors import InputError
from prcbook._utils.files import write_files
from prcbook.teaching.course import notebook_bytes

if TYPE_CHECKING:
    from nbformat import NotebookNode

# Larger displays are stored as their plain text. Running the notebook brings them back.
LARGEST_HTML = 10_000
COLORS = 32
# Whether a bar appears depends on the machine's speed, so none is stored.
PROGRESS_BAR = re.compile(r"\[\d\d:\d\d.*(?:/s|s/it)\]")


def refresh(path: Path, force: bool) -> tuple[bool, str]:
    """Whether the notebook ran, and what became of it."""
    import nbformat

    from prcbook.exporting.execution import execute_notebook

    stored = nbformat.read(path, as_version=4)
    notebook = copy.deepcopy(stored)
    with tempfile.TemporaryDirectory() as folder:
        try:
            execute_notebook(notebook, Path(folder))
        except InputError as error:
            return False, str(error).splitlines()[0]
    notebook.metadata = stored.metadata
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = slim(cell.outputs)
            if warned := [out.text for out in cell.outputs if out.get("name") == "stderr"]:
                return False, f"a cell wrote to standard error: {warned[0]}"
    if not force and texts(notebook) == texts(stored):
        return True, "unchanged"
    content = notebook_bytes(notebook)
    write_files({path: content})
    return True, f"rewritten, {len(content) / 1000:.0f} kB"


def slim(outputs: list[Any]) -> list[Any]:
    """Outputs without widget state or heavy markup, and with printed text in one piece."""
    kept: list[Any] = []
    for output in outputs:
        if PROGRESS_BAR.search(output.get("data", {}).get("text/plain", "")):
            continue
        if output.output_type != "stream":
            output.data, output.metadata = slim_forms(output.data), {}
        elif kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
            continue
        kept.append(output)
    return kept


def slim_forms(forms: dict[str, Any]) -> dict[str, Any]:
    kept = {name: forms[name] for name in ("text/plain",) if name in forms}
    html = forms.get("text/html", "")
    if html and len(html) <= LARGEST_HTML and forms.keys() == {"text/plain", "text/html"}:
        kept["text/html"] = html
    if "image/png" in forms:
        picture = Image.open(io.BytesIO(base64.b64decode(forms["image/png"]))).convert("RGB")
        stream = io.BytesIO()
        picture.quantize(COLORS, Image.Quantize.FASTOCTREE).save(stream, "png", optimize=True)
        kept["image/png"] = base64.b64encode(stream.getvalue()).decode()
    return kept


def texts(notebook: "NotebookNode") -> list[Any]:
    return [
        [cell.execution_count, *(o.get("text") or o.data.get("text/plain") for o in cell.outputs)]
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--force", action="store_true", help="also store changed pictures and HTML")
    options = parser.parse_args()
    paths = options.notebooks or sorted(NOTEBOOKS.glob("*.ipynb"))
    failures = 0
    with ProcessPoolExecutor(2) as pool:
        results = pool.map(partial(refresh, force=options.force), paths)
        for path, (ran, outcome) in zip(paths, results, strict=True):
            print(f"{path.name}: {outcome if ran else 'FAILED. ' + outcome}")
            failures += not ran
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
