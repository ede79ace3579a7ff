import subprocess
import sys

import nbformat
import pytest
from nbformat import v4

from prcbook._utils.bundled import NOTEBOOKS
from prcbook._utils.errors import InputError
from prcbook.teaching.copies import blank_solutions, learner_copy
from tests.teaching.solved import NAMES

OWN_KEY = """from prcbook.teaching import Exercise
half = Exercise(0.5, hint="Count them.", solution="One of the two.")"""


@pytest.fixture
def own(tmp_path):
    """An instructor's folder: a solved notebook, and a file that it reads."""
    (folder := tmp_path / "own").mkdir()
    (folder / "count.txt").write_text("2")
    cells = [
        v4.new_markdown_cell("# A | <b>title</b>"),
        v4.new_code_cell(OWN_KEY, metadata={"tags": ["answer-key"]}),
        v4.new_code_cell(
            "share = 1 / int(open('count.txt').read())  # solution\nhalf.check(share)"
        ),
        v4.new_markdown_cell("Only for the instructor.", metadata={"tags": ["solution"]}),
    ]
    nbformat.write(v4.new_notebook(cells=cells), folder / "my lesson.ipynb")
    return folder


@pytest.mark.parametrize(
    ("solved", "blank"),
    [
        ("x = f(\n    1,\n)  # solution\ny = x", "x = ...\ny = x"),
        ("a, b = 1, 2  # Solution", "a, b = ..., ..."),
        ("def f(a):\n    b = a\n    return b  # solution", "def f(a):\n    b = a\n    return ..."),
        ("def f(a, b=1):  # solution\n    return a", "def f(a, b=1): return ..."),
        ("for k in ks:  # solution\n    n += k\nn", "...\nn"),
        ("if a:\n    b = 1\nelse:\n    b = 2  # solution", "if a:\n    b = 1\nelse:\n    b = ..."),
        ("%time 1\nx: int = 3  # solution", "%time 1\nx = ..."),
        ('x = """\n# solution\n"""', 'x = """\n# solution\n"""'),
        ("x = 1  # the solution", "x = 1  # the solution"),
    ],
)
def test_marked_statements_are_blanked(solved, blank):
    assert blank_solutions(solved) == blank


def test_a_mark_on_a_line_of_its_own_is_refused():
    with pytest.raises(SyntaxError, match="line 1"):
        blank_solutions("# solution\nx = 1")


def test_the_course_is_copied_and_work_is_never_replaced(command, tmp_path):
    folder = tmp_path / "new" / "course"
    assert command("lessons", folder).exit_code == 0
    assert sorted(path.name for path in folder.iterdir()) == NAMES
    fresh = (folder / NAMES[2]).read_bytes()
    nbformat.validate(nbformat.reads(fresh.decode(), 4))
    (folder / NAMES[1]).write_text("my work")
    (folder / NAMES[2]).unlink()
    (folder / NAMES[3]).unlink()
    (folder / NAMES[3]).symlink_to(tmp_path / "nowhere")

    again = command("lessons", folder)
    assert f"Kept your {folder / NAMES[1]}" in again.output
    assert "Wrote 1 file " in again.output
    assert "name another folder" in command("lessons", folder, "--solutions").output
    assert (folder / NAMES[1]).read_text() == "my work"
    assert (folder / NAMES[2]).read_bytes() == fresh
    assert not (tmp_path / "nowhere").exists()


def test_solutions_come_with_the_guide(command, tmp_path):
    command("lessons", tmp_path, "--solutions")
    assert "# solution" in (tmp_path / NAMES[1]).read_text(encoding="utf-8")
    assert "one-day plan" in (tmp_path / "instructor-guide.md").read_text(encoding="utf-8")


def test_open_starts_jupyterlab_at_the_first_notebook(command, tmp_path, monkeypatch):
    started, popen = [], subprocess.Popen

    def pretend(arguments, cwd, env):
        started.append((arguments, cwd))
        return popen([sys.executable, "-c", "raise SystemExit(7)"])

    monkeypatch.setattr(subprocess, "Popen", pretend)
    assert command("lessons", tmp_path, "--open", "--", "--no-browser").exit_code == 7
    first = str(tmp_path / NAMES[0])
    assert started == [([sys.executable, "-m", "jupyterlab", first, "--no-browser"], tmp_path)]


def test_an_instructor_hands_out_and_exports_their_own(command, own, tmp_path):
    command("lessons", tmp_path / "out", "--from", own)
    _, key, exercise = nbformat.read(tmp_path / "out" / "my lesson.ipynb", 4).cells
    assert key.metadata.jupyter.source_hidden
    assert exercise.source == "share = ...\nhalf.check(share)"
    assert (tmp_path / "out" / "count.txt").read_text() == "2"

    site = tmp_path / "site"
    assert command("course", site, "--from", own, "--solutions", "--only", "html").exit_code == 0
    assert {path.name for path in site.iterdir()} == {"index.html", "my lesson.html"}
    assert "✓ Right." in (site / "my lesson.html").read_text(encoding="utf-8")
    index = (site / "index.html").read_text(encoding="utf-8")
    assert 'href="my%20lesson.html">A | &lt;b&gt;title&lt;/b&gt;</a>' in index


def test_a_notebook_that_fails_leaves_no_documents(command, own, tmp_path):
    (own / "count.txt").unlink()
    result = command("course", tmp_path / "site", "--from", own, "--solutions")
    assert result.exit_code == 2
    assert "my lesson.ipynb" in result.output
    assert list((tmp_path / "site").iterdir()) == []


def test_bad_folders_get_a_message(command, own, tmp_path):
    (own / "broken.ipynb").write_text("{")
    for arguments, message in [
        ((own / "count.txt",), "Could not make the folder"),
        ((NOTEBOOKS,), "solved notebooks themselves"),
        ((tmp_path / "out", "--from", tmp_path), "holds no notebooks"),
        ((tmp_path / "out", "--from", own), "broken.ipynb cannot be read"),
        ((tmp_path / "out", "stray"), "need --open"),
    ]:
        result = command("lessons", *arguments)
        assert (result.exit_code, message in result.output) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_key_leaves_the_cells_and_still_sees_the_notebook(command, tmp_path, monkeypatch):
    key = OWN_KEY.replace("0.5", "1 / count")
    cells = [
        v4.new_code_cell("count = 2"),
        v4.new_code_cell(key, metadata={"tags": ["answer-key"]}),
    ]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "lesson.ipynb")
    command("lessons", tmp_path / "out", "--from", tmp_path)
    assert "One of the two" not in (tmp_path / "out/lesson.ipynb").read_text()
    code = "\n".join(cell.source for cell in nbformat.read(tmp_path / "out/lesson.ipynb", 4).cells)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="folder where its kernel runs"):
        exec(code, {})
    monkeypatch.chdir(tmp_path / "out")
    (tmp_path / "out/another.ipynb").write_text("{")
    exec(code, names := {})
    assert names["half"].check("50%")


def test_words_and_cells_for_one_medium():
    text = 'Now <span class="page-only">type</span><span class="notebook-only">run</span> '
    text += "[it](glossary.md)."
    cells = [v4.new_markdown_cell(text)]
    cells += [
        v4.new_markdown_cell(tag, metadata={"tags": [tag]})
        for tag in ("page-only", "notebook-only")
    ]
    solved = v4.new_notebook(cells=cells)
    assert [cell.source for cell in learner_copy(solved).cells] == ["Now run it.", "notebook-only"]
    page = [cell.source for cell in learner_copy(solved, "page").cells]
    assert page == ["Now type [it](glossary.md).", "page-only"]


def test_a_result_that_follows_no_prediction_is_refused():
    cells = [v4.new_code_cell("x = 1"), v4.new_code_cell("x", metadata={"tags": ["reveal"]})]
    with pytest.raises(InputError, match="follows no prediction"):
        learner_copy(v4.new_notebook(cells=cells))
