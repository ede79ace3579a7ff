"""`export`, its command, and the same templates through `jupyter nbconvert`."""

import re
import subprocess
import sys

import nbformat
import pytest
from click.testing import CliRunner

from prcbook._utils.errors import InputError
from prcbook.cli.export import export as command
from prcbook.exporting.export import export
from prcbook.exporting.html.problems import ExportWarning
from tests.exporting.documents import code, notebook, png, printed

MARKS = "import pathlib, sys; pathlib.Path('ran').write_text(sys.prefix); print(6 * 7)"


@pytest.fixture
def save(tmp_path):
    def save(*cells):
        nbformat.write(notebook(*cells), tmp_path / "review.ipynb")
        return tmp_path / "review.ipynb"

    return save


def test_the_command_writes_html_beside_the_notebook(save):
    source = save(code("x", printed("done")))
    result = CliRunner().invoke(command, [str(source)])
    assert result.output == f"Wrote {source.with_suffix('.html')}\n"
    assert "<title>review</title>" in source.with_suffix(".html").read_text()


def test_nothing_runs_unasked(save, tmp_path):
    with pytest.warns(ExportWarning, match="`execute=`"):
        export(save(code(MARKS)), [tmp_path / "a.html", tmp_path / "a.pdf"])
    assert not (tmp_path / "ran").exists()


def test_execute_runs_in_the_notebooks_folder_with_this_python(save, tmp_path):
    source = save(code(MARKS))
    before = source.read_bytes()
    CliRunner().invoke(command, [str(source), "--execute"], catch_exceptions=False)
    assert (tmp_path / "ran").read_text() == sys.prefix
    assert '<pre class="stdout">42</pre>' in (tmp_path / "review.html").read_text()
    assert source.read_bytes() == before


def test_execute_draws_figures_as_vectors_and_the_same_each_time(save, tmp_path):
    plot = "import matplotlib.pyplot as plt; plt.plot([1, 3, 2], 'o');"
    [page] = export(save(code(plot), code(plot)), tmp_path / "a.html", execute=True)
    first, second = re.findall(r'src="(data:image/[^"]*)"', page.read_text())
    assert first.startswith("data:image/svg+xml")
    assert first == second


def test_a_failing_cell_is_named_and_earlier_outputs_stay_whole(save, tmp_path):
    (old := tmp_path / "old.html").write_text("earlier")
    with pytest.raises(InputError, match="Cell 2 of the notebook raised ZeroDivisionError"):
        export(save("# T", code("1 / 0")), [old, tmp_path / "new.pdf"], execute=True)
    assert old.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.html", "review.ipynb"]


def test_if_one_format_fails_neither_is_written(save, tmp_path):
    (template := tmp_path / "own.typ.j2").write_text("#nonsense")
    with pytest.raises(InputError, match="nonsense"):
        export(save("# T"), [tmp_path / "a.html", tmp_path / "a.pdf"], template=template)
    assert not list(tmp_path.glob("a.*"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("review.ipynb", "also an input"), ("a.docx", ".html or .pdf"), ("no/a.pdf", "not exist")],
)
def test_bad_outputs(save, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        export(save("# T"), tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2", b"[]", b"\xff\xfe\x00", b'{"nbformat": 4, "cells": [1]}', b"[" * 99_999],
    ids=range(6),
)
def test_a_file_that_is_no_notebook(tmp_path, content):
    (source := tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(InputError, match="not a valid Jupyter notebook"):
        export(source, tmp_path / "a.html")


def test_nbconvert_writes_the_same_bytes_in_another_process(save, tmp_path, kind):
    (tmp_path / "a.png").write_bytes(png())
    source = save("# T", "## One\n\n$x^2$ ![a](a.png)", "## Two", code("x", printed("done")))
    [ours] = export(source, tmp_path / f"ours.{kind}", color="teal", show_code=True)
    options = ["--ReportExporter.color=teal", "--ReportExporter.show_code=True"]
    run = [sys.executable, "-m", "nbconvert", "--to", f"prcbook_{kind}", *options, source.name]
    subprocess.run(run, cwd=tmp_path, check=True, capture_output=True)
    assert source.with_suffix(f".{kind}").read_bytes() == ours.read_bytes()
