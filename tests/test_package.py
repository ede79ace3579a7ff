"""The package as users get it: built, installed elsewhere, and light to import."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import prcbook as pb
from tests.support import ROOT, need

HEAVY = ["matplotlib", "ipywidgets", "nbconvert", "scipy.stats", "sklearn", "pandas"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def loaded_by(code):
    return set(run(sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)").split())


def test_arrays_are_evaluated_without_any_heavy_import():
    code = "import prcbook as pb; repr(pb.evaluate([0, 1], [0.2, 0.9]).choose_threshold(recall=1))"
    assert loaded_by(code).isdisjoint(HEAVY)


def test_help_needs_no_numpy():
    assert "numpy" not in loaded_by("import prcbook.cli.main")


@pytest.mark.parametrize("name", pb.__all__)
def test_public_names_load_and_are_explained(name):
    public = getattr(pb, name)
    assert public.__doc__
    assert ">>>" in public.__doc__ or not name.islower() or not callable(public)


def environment_with(requirement, folder):
    """Only prcbook is installed anew. Its dependencies are this environment's, to save minutes."""
    venv.create(folder / "env")
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = scripts / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    packages = run(python, "-c", "import site; print(site.getsitepackages()[-1])").strip()
    Path(packages, "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    # nbconvert keeps its own templates under the environment's prefix, not with its modules.
    base = Path("share/jupyter/nbconvert/templates/base")
    shutil.copytree(sys.prefix / base, folder / "env" / base)
    home = run(python, "-c", "import prcbook; print(prcbook.__file__)", cwd=folder)
    assert home.startswith(packages)
    return scripts


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    # The wheel is built from the source archive, so that both are checked.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    scripts = environment_with(next(tmp_path.glob("*.whl")), tmp_path)
    run(scripts / "prcbook", "demo", cwd=tmp_path)
    assert "Where it fails" in (tmp_path / "demo/payments.html").read_text(encoding="utf-8")
    assert (tmp_path / "demo/payments.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "env/share/jupyter/nbconvert/templates/prcbook_pdf/conf.json").is_file()
    assert list((tmp_path / "env").rglob("prcbook/py.typed"))


def test_a_git_url_brings_the_lessons(tmp_path):
    need((ROOT / ".git").exists(), "this is not a git checkout")
    scripts = environment_with(f"git+{ROOT.as_uri()}", tmp_path)
    run(scripts / "prcbook", "lessons", "course", cwd=tmp_path)
    assert len(list((tmp_path / "course").glob("*.ipynb"))) >= 10
