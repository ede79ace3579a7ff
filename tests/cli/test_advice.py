"""Follow every flag that a refusal names, and check the number at the end."""

import json
import re
import shlex
from dataclasses import dataclass, field

import pytest
from click.testing import CliRunner

from prcbook.cli.flags import with_flags
from prcbook.cli.main import main
from tests.support import ROOT

CASES = ROOT / "tests" / "reading" / "cases"
PYTHON = re.compile(r"`\w+=|\w\(\)|\bpb\.\w|one_vs_rest|pandas|Python|\0")
# A flag, with its value if the message spells one out.
FLAG = re.compile(r"(--[a-z-]+)(=-\d+(?:=\d+)?| '\*'| \w+=\w+)?")
SWITCHES = {"--fold-labels", "--no-header", "--drop-missing", "--lower-is-positive"}


@dataclass
class Case:
    """`knows` is what the file's owner would answer to each flag that needs a value.

    `untrue` has the conditions that this file does not meet, or the flags that they lead to.
    """

    start: str
    right: dict | None
    knows: dict = field(default_factory=dict)
    untrue: tuple = ("--labels",)
    cause: str = ""


FOLLOWED = [
    Case("outside_answers.csv", {"coverage": 7 / 9, "accuracy": 6 / 7}),
    Case(
        "outside_binary.csv --pos-label yes",
        {"coverage": 5 / 6, "precision": 2 / 3, "recall_overall": 2 / 3},
        {"--no-answer": "unsure", "--pos-label": "yes"},
    ),
    Case("answers_blank.csv", {"coverage": 4 / 6, "accuracy": 3 / 4}),
    Case("answers_case.csv", {"accuracy": 3 / 4}),
    Case("ignore_index.csv", {"n": 4, "accuracy": 3 / 4}),
    Case("hf_label_names.jsonl", {"accuracy": 3 / 4}),
    Case("submission.csv", {"roc_auc": 0.75}, {"--truth-from": "solution.csv"}),
    Case(
        "lines_pred.txt",
        {"n": 4, "accuracy": 3 / 4},
        {"--truth-from": "lines_truth.txt"},
        ("If it is a header",),
    ),
    Case(
        "fasttext_truth.txt",
        {"n": 4, "accuracy": 3 / 4},
        {"--truth": "1", "--pred": "2"},
        ("--score", "If it is a header"),
    ),
    Case(
        "list_column_as_truth.jsonl",
        {"accuracy": 3 / 4},
        {"--pred": "model_pred", "--truth": "final_decision"},
        ("--score", "--labels"),
    ),
    Case("outlier_signs.csv", {"accuracy": 5 / 6}),
    Case("vector_order.csv", {"roc_auc_macro": 1, "log_loss": 0.337856}),
    Case("one_hot_truth.csv", {"accuracy": 3 / 4}),
    Case("bqml.jsonl", {"roc_auc": 0.75}),
    Case("r_row_names.tsv", {"roc_auc": 0.75}),
    Case("two_models.csv", {"roc_auc": 1}, {"--score": "prob_xgb"}, ("If each is a model's",)),
    Case("boxed_score.csv", {"roc_auc": 0.75}),
    Case("weka_starred.csv --score distribution", {"roc_auc_macro": 0.75}),
    Case("long_item_class.csv", {"n": 4, "accuracy": 3 / 4}, {"--scored-class": "candidate"}),
    Case("long_binary.csv", {"n": 4, "roc_auc": 1}, {"--scored-class": "category"}),
    Case("partial_labels.csv", {"n": 6, "roc_auc_macro": 0.75}),
    Case("token_tags.jsonl", {"n": 7, "accuracy": 2 / 7}),
    Case(
        "dict_truth.jsonl", {"accuracy": 2 / 4, "roc_auc": 0.75}, {"--score": "cats"}, ("--pred",)
    ),
    Case(
        "lower_is_positive.csv",
        {"roc_auc": 8 / 9, "average_precision": 0.916667},
        {"--score": "distance"},
    ),
    Case("choice_loglik.jsonl", None, cause="a log-likelihood and a flag"),
    Case("predictions.arff", None, cause="ARFF"),
]


@pytest.fixture(autouse=True)
def _among_the_cases(monkeypatch):
    monkeypatch.chdir(CASES)


def run(line):
    return CliRunner().invoke(main, shlex.split(line))


def ways_on(message, case):
    """The flags of each sentence that offers some, as the file's owner would type them."""
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", message):
        if sentence.startswith(case.untrue):
            continue
        typed = []
        for flag, value in FLAG.findall(sentence):
            if value or flag in SWITCHES:
                typed.append(flag + value)
            elif flag in case.knows:
                typed.append(f"{flag} {case.knows[flag]}")
            else:
                assert flag in case.untrue, f"{flag} leads nowhere: {sentence}"
        if typed:
            yield typed


def ends(line, case, depth=0):
    """The figures at the end of every path of advice."""
    result = run(f"metrics {line} --json")
    if result.exit_code == 0:
        stored = json.loads(result.stdout)
        yield {"n": stored["n"], **stored["metrics"]}
        return
    message = result.stderr.split("\n\n")[-1]
    assert (result.exit_code, result.stdout) == (2, ""), message
    assert not PYTHON.search(message), message
    assert depth < 3, f"The advice goes on and on: {line}"
    steps = [new for way in ways_on(message, case) if (new := [x for x in way if x not in line])]
    if case.right is None:
        assert re.search(case.cause, message), message
    else:
        assert steps, f"No way on from {line}: {message}"
    for step in steps:
        yield from ends(" ".join([line, *step]), case, depth + 1)


@pytest.mark.parametrize("case", FOLLOWED, ids=lambda case: case.start)
def test_advice_leads_to_the_right_number(case):
    found = list(ends(case.start, case))
    assert bool(found) == (case.right is not None)
    for figures in found:
        assert {name: figures[name] for name in case.right} == pytest.approx(case.right, abs=1e-6)


def test_every_file_is_followed():
    started = {case.start.split()[0] for case in FOLLOWED}
    others = {"solution.csv", "lines_truth.txt", "stacked_models.csv", "ordinal.csv"}
    assert {path.name for path in CASES.iterdir()} <= started | others


@pytest.mark.parametrize("name", ["stacked_models.csv", "two_models.csv"])
def test_several_models_are_sent_to_a_command_that_works(name, tmp_path):
    command = re.search(r"`prcbook (compare [^`]+)`", run(f"metrics {name}").stderr)[1]
    result = run(f"{command.replace('FILE', name)} -o {tmp_path}/c.json")
    assert result.exit_code == 0, result.stderr
    models = json.loads((tmp_path / "c.json").read_text())["models"]
    assert [model["metrics"]["roc_auc"] for model in models] == [1, 0.5]


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_apply_speaks_in_its_own_flags(name):
    policy = ROOT / "tests" / "samples" / "policy-1-threshold.json"
    result = run(f"apply {policy} {name} -o -")
    message = result.stderr.split("\n\n")[-1]
    assert result.exit_code in (0, 2)
    assert not PYTHON.search(message)
    own = {flag for option in main.commands["apply"].params for flag in option.opts}
    assert {flag for flag, _ in FLAG.findall(message)} <= own


@pytest.mark.parametrize(
    ("command", "message", "expected"),
    [
        ("metrics", "No. Use pb.MinScore, or one_vs_rest('a.b') for it.", "No. Use --min-score."),
        ("metrics", "No. For soft labels, use pb.cross_entropy(). Stop.", "No. Stop."),
        ("metrics", "Give `maximize=` or `costs=`.", "Give --maximize or costs such as --cost-fp."),
        ("metrics", "`matrix=` is odd.", "--cost-matrix is odd."),
        ("metrics", "Give `paired=False`.", "Give the command without --paired."),
        ("compare", "Give `paired=False`.", "Give --no-paired."),
        ("metrics", "Give `rename={'a b': 0}`.", "Give --rename 'a b=0'."),
        ("apply", "No. Correct it, or name it in `no_answer=` if so.", "No. Correct it."),
        ("metrics", "It has '`rename={x y}`'.", "It has '--rename {x y}'."),
    ],
)
def test_python_is_rewritten_or_left_out(command, message, expected):
    assert with_flags(message, main.commands[command]) == expected
