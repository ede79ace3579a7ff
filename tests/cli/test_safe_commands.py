"""No option is silently dropped, and no output harms an input or an earlier set of outputs."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook._utils.files import write_files
from prcbook.cli.main import COMMANDS, main
from tests.support import ROOT

SINGLE = [
    (command.name, option.opts[0], option.nargs)
    for command in COMMANDS
    for option in command.params
    if isinstance(option, click.Option) and not (option.multiple or option.is_flag)
]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and links")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    pb.datasets.toy_binary().to_csv("in.csv", index=False)
    pb.Threshold(0.5).save("p.json")


def run(line):
    return CliRunner().invoke(main, shlex.split(line))


def python(code, *arguments, **options):
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}"
    return subprocess.run([sys.executable, "-c", code, *arguments], check=False, **options)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_every_option_that_takes_one_value_refuses_two():
    assert ("report", "--baseline", 1) in SINGLE
    for command, flag, size in SINGLE:
        result = run(f"{command} {flag}{' 1' * size} {flag}{' 2' * size}")
        assert result.exit_code == 2
        assert "is given 2 times" in result.stderr, (command, flag)


def test_two_spellings_of_an_option_are_a_repeat():
    assert "--output is given 2" in run("apply p.json in.csv -oa.csv --output=b.csv").stderr
    Path("c.toml").write_text("min-score = 0.9\nmin_score = 0.1")
    assert "one option" in run("metrics in.csv --config c.toml").stderr


def test_typed_requirements_add_to_the_configured_ones():
    Path("c.toml").write_text('file = "~/in.csv"\nrequire = "recall>=0.99"')
    for more, passed in [("", [False]), ("--require 'precision>0'", [False, True])]:
        result = run(f"metrics {more} --config c.toml --json")
        assert result.exit_code == 1
        assert [one["passed"] for one in json.loads(result.stdout)["requirements"]] == passed


@posix
@pytest.mark.parametrize(
    "line",
    [
        "metrics ~/in.csv --recall 0.5 --save-policy in.csv",
        "metrics in.csv --recall 0.5 --save-policy ~/in.csv",
        "metrics in.csv --policy ~/p.json --save-policy parts/../p.json",
        "metrics parts/0.csv --baseline ~/in.csv --recall 0.5 --save-policy link.csv",
        "metrics parts --recall 0.5 --save-policy parts/0.csv",
        "report in.csv --policy ~/p.json -o p.json",
        "apply p.json in.csv -o ~/in.csv",
        "apply ~/p.json in.csv -o p.json",
    ],
)
def test_an_output_never_replaces_an_input(line):
    Path("parts").mkdir()
    Path("parts/0.csv").write_bytes(Path("in.csv").read_bytes())
    Path("link.csv").symlink_to("in.csv")
    before = contents()
    assert "is also an input" in run(line).stderr
    assert contents() == before


@posix
def test_an_output_never_replaces_standard_input():
    before, line = contents(), "metrics - --recall 0.5 --save-policy in.csv"
    with Path("in.csv").open() as stream:
        done = python("from prcbook.cli.main import main; main()", *line.split(), stdin=stream)
    assert done.returncode == 2
    assert contents() == before


@pytest.mark.parametrize("locked", ["a", "b", "c"])
def test_an_output_that_cannot_be_replaced_undoes_the_others(locked, monkeypatch):
    for name in "ac":
        Path(name).write_text("old")
    before, move = contents(), Path.replace

    def replace(path, target):
        if target.name == locked:
            raise PermissionError(13, "In use")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(pb.InputError, match=f"{locked}: In use"):
        write_files({Path(name): b"new" for name in "abc"})
    assert contents() == before


@posix
@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_sigterm_leaves_the_earlier_outputs_and_nothing_else(step):
    for name in "ab":
        Path(name).write_text("old")
    before = contents()
    done = python(f"""
import os, pathlib, signal
from prcbook._utils.files import write_files
real = os.{step}
def once(*arguments):
    os.{step} = real
    real(*arguments)
    signal.raise_signal(signal.SIGTERM)
os.{step} = once
write_files({{pathlib.Path(name): b"new" for name in "ab"}})
""")
    assert done.returncode == 128 + signal.SIGTERM
    assert contents() == before


def test_click_does_not_expand_patterns_on_windows(monkeypatch):
    monkeypatch.setattr(click.Group, "main", lambda _, **settings: settings)
    assert main()["windows_expand_args"] is False


def test_a_notebook_finds_its_file_from_its_own_folder(tmp_path):
    Path("out").mkdir()
    assert run("report ~/in.csv -o r.ipynb -o out/r.ipynb -o r.json -o r.md").exit_code == 0
    assert "pb.read('in.csv'" in Path("r.ipynb").read_text("utf-8")
    assert "pb.read('../in.csv'" in Path("out/r.ipynb").read_text("utf-8")
    assert not any(tmp_path.name.encode() in content for content in contents().values())


def test_an_input_is_still_known_after_a_change_of_folder(tmp_path, monkeypatch):
    pb.datasets.toy_binary().to_json("in.json", orient="records")
    ev = pb.read("in.json")
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(pb.InputError, match="is also an input"):
        pb.report(ev, "~/in.json")
