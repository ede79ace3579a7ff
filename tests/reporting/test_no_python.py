"""Readers of a report or a terminal are not told to write Python."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main
from tests.subjects import many_classes

PYTHON = re.compile(r"`\w+=\w*`|\w\(\)|\bpb\.\w")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for name, share in (("now.csv", 0.2), ("before.csv", 0.6)):
        truth = random.random(300) < share
        score = (0.4 * truth + 0.6 * random.random(300)).round(3)
        table = pd.DataFrame({"truth": truth * 1, "score": score, "weight": 1 + score})
        table.to_csv(name, index=False)


def run(line):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 0, result.output
    return result.output


def text_of(path):
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return page.select_one("main").get_text(" ")


def test_a_report_names_options_in_words(tmp_path):
    run("report now.csv --baseline before.csv --precision 0.9 -o r.html -o r.md")
    for text in (text_of(tmp_path / "r.html"), (tmp_path / "r.md").read_text(encoding="utf-8")):
        assert "give it as the weight column" in text
        assert "The class shares differ" in text
        assert PYTHON.findall(text.replace("\\", "")) == []


def test_a_report_on_more_classes_than_it_lists(tmp_path):
    pb.report(many_classes(120, 600), "r.html")
    assert PYTHON.findall(text_of(tmp_path / "r.html")) == []


@pytest.mark.parametrize("options", ["--baseline before.csv", "--cost-fp 1 --cost-fn 5"])
def test_the_terminal_names_flags(options):
    printed = run(f"metrics now.csv {options}")
    assert "give it as --weight" in " ".join(printed.split())
    assert PYTHON.findall(printed) == []


@pytest.mark.parametrize(
    ("options", "advice", "mended"),
    [
        ("--threshold 0.5", "Use --min-score", "--min-score 0.5"),
        (
            "--chooser threshold --precision 0.9",
            "Use --chooser min-score",
            "--chooser min-score --precision 0.9",
        ),
    ],
)
def test_an_error_names_a_flag_that_works(options, advice, mended):
    pb.datasets.toy_multiclass().to_csv("three.csv", index=False)
    assert advice in CliRunner().invoke(main, f"metrics three.csv {options}".split()).stderr
    run(f"metrics three.csv {mended}")
