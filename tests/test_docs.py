"""The manual's examples run, its links lead somewhere, and it names all that is public."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from prcbook.core.metrics.registry import METRICS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert names["pb"] is pb


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


def test_every_metric_and_public_function_is_documented():
    manual = "".join(map(text_of, PAGES))
    names = [f"`{name}`" for metric in METRICS.values() for name in (metric.name, *metric.synonyms)]
    names += [f"pb.{name}" for name in pb.__all__ if name.islower()]
    assert [name for name in names if name not in manual] == []


def test_the_scheduled_example_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs/scheduling.md"
    exec(blocks(page, "python")[0], {})
    Path("prcbook.toml").write_text(blocks(page, "toml")[0])
    Path("latest.csv").write_bytes(Path("2024-08.csv").read_bytes())
    typed = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    for line in [*typed, *re.findall(r"run: (prcbook .*)", blocks(page, "yaml")[0])]:
        result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:])
        assert result.exit_code == ("# exits with 1" in line), f"{line}\n{result.stderr}"
    assert "current no worse than baseline" in Path("results.xml").read_text(encoding="utf-8")
    assert "Alarm since the week of 2024-09" in Path("trend.html").read_text(encoding="utf-8")
    assert "Passed: 11 of 11" in Path("report.md").read_text(encoding="utf-8")
