"""The table of a file's columns, after the figures and with a refusal."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main

TEXT = "id,Label,prob_spam,from,note\n1,spam,,a@b.org,\n2,ham,0.2,c@d.org,\n3,spam,0.9,e@f.org,\n"
COLUMNS = [
    ["id", "1", "-"],
    ["Label", "spam", "truth"],
    ["prob_spam", "0.2", "scores"],
    ["from", "(free text)", "-"],
    ["note", "(empty)", "-"],
]


def run(*arguments, text=None):
    return CliRunner().invoke(main, ["metrics", *map(str, arguments)], input=text)


def shown(output):
    lines = next(x for x in output.split("\n\n") if x.startswith("Column ")).splitlines()[2:]
    return [re.split(r"  +", line) for line in lines]


def test_after_the_figures_and_with_a_refusal():
    assert shown(run("-", "--drop-missing", text=TEXT).stdout) == COLUMNS
    assert shown(run("-", text=TEXT).stderr) == COLUMNS


def test_json_stays_pure():
    result = run("-", "--drop-missing", "--json", text=TEXT)
    assert (json.loads(result.stdout)["n"], result.stderr) == (2, "")
    assert run("-", "--json", text=TEXT).stdout == ""


def test_a_refusal_shows_the_roles_found_until_then():
    result = run("-", "--score", "typo", text="truth,pred,p\na,\x1b[2Jb,0.5\n")
    expected = [["truth", "a", "truth"], ["pred", r"\x1b[2Jb", "predictions"], ["p", "0.5", "-"]]
    assert shown(result.stderr) == expected


def test_a_folder_on_an_engine(tmp_path):
    pd.DataFrame({"y": [0, 1], "p": [0.2, 0.7]}).to_parquet(tmp_path / "a.parquet")
    assert shown(run(tmp_path).stderr) == [["y", "0", "truth"], ["p", "0.2", "-"]]
    assert shown(run(tmp_path, "--score", "p").stdout)[1] == ["p", "0.2", "scores"]


def test_thousands_of_columns():
    features = pd.DataFrame(np.zeros((3, 2000), int)).add_prefix("f")
    scores = pd.DataFrame(np.full((3, 5), 0.2)).add_prefix("prob_")
    lines = shown(
        run("-", text=features.join(scores).assign(y=[0, 1, 2]).to_csv(index=False)).stdout
    )
    assert len(lines) == 16
    assert lines[-3:] == [["y", "0", "truth"], ["and 2 more", "scores"], ["and 1,990 more", "-"]]


def test_python_shows_it_below_the_message():
    with pytest.raises(pb.InputError, match="Give them as `pred=`") as caught:
        pb.read({"label": ["a", "b"], "reply": ["a", "?"]}, no_answer="?")
    assert shown("\n" + caught.value.__notes__[0])[1] == ["reply", "a", "-"]
