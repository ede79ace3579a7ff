import re
from itertools import product

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader
from sklearn import metrics

import prcbook as pb

SEEDS = range(25)


def numbers(question):
    return [float(text) for text in re.findall(r"\d\.\d+|(?<=class )\d", question)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_binary_key_agrees_with_scikit_learn(seed):
    quiz = pb.teaching.quiz(seed)
    truth, score = quiz.items.truth, quiz.items.score
    (threshold,), (upper, lower) = numbers(quiz.questions[0]), numbers(quiz.questions[6])
    tn, fp, fn, tp = metrics.confusion_matrix(truth, score >= threshold).ravel()
    precisions, recalls, _ = metrics.precision_recall_curve(truth, score)
    assert quiz.answers[0] == [tp, fp, fn, tn]
    assert quiz.answers[1:] == pytest.approx(
        [
            tp / (tp + fp),
            tp / (tp + fn),
            fp / (fp + tn),
            recalls[precisions >= 0.9].max(),
            max(score, key=lambda cut: metrics.f1_score(truth, score >= cut)),
            np.mean((score >= upper) | (score < lower)),
            metrics.roc_auc_score(truth, score),
        ]
    )
    assert quiz.check(3, tp / (tp + fp)).recognised
    assert quiz.check(4, fp / (fp + tp)).recognised


@pytest.mark.parametrize("seed", SEEDS)
def test_the_multiclass_key_agrees_with_brute_force(seed):
    quiz = pb.teaching.quiz(seed, task="multiclass")
    truth, scores = quiz.items.truth.to_numpy(), quiz.items.filter(like="score").to_numpy()
    assert scores.sum(axis=1) == pytest.approx(1)
    top, given = scores.max(axis=1), scores.argmax(axis=1) + 1
    assert ((scores == top[:, None]).sum(axis=1) == 1).all()
    right, (label,), (minimum,) = given == truth, *map(numbers, quiz.questions[3:5])

    def most_kept(among):
        sets = (among & (top >= cut) for cut in top)
        return max(
            (kept.sum() for kept in sets if right[kept].sum() >= 0.9 * kept.sum()), default=0
        )

    assert quiz.answers == pytest.approx(
        [
            right.mean(),
            metrics.balanced_accuracy_score(truth, given),
            right[given == label].mean(),
            right[truth == label].mean(),
            np.mean(top >= minimum),
            right[top >= minimum].mean(),
            most_kept(top > 0) / 8,
            sum(most_kept(given == k) for k in (1, 2, 3)) / 8,
        ]
    )


def test_four_counts_can_be_given_without_brackets():
    quiz = pb.teaching.quiz(7)
    tp, fp, fn, tn = quiz.answers[0]
    assert quiz.check(1, tp, fp, fn, tn)
    assert quiz.check(1, f"{tp}, {fp}, {fn}, {tn}")
    assert quiz.check(1, tp, fp, fn, 9).message == "3 of 4 right. Look again at TN."
    assert quiz.check(1, tp, fp).message == "Give 4 values, in the order TP, FP, FN and TN."


def test_a_seed_always_gives_the_same_quiz():
    assert pb.teaching.quiz(7).items.score.tolist() == [0.55, 0.15, 0.95, 0.35, 0.05, 0.3, 0.1, 0.9]
    assert pb.teaching.quiz(1, task="multiclass").items.truth.tolist() == [2, 1, 3, 1, 2, 1, 2, 2]
    assert len({tuple(pb.teaching.quiz(seed).items.score) for seed in SEEDS}) == len(SEEDS)


@pytest.mark.parametrize("ending", ["pdf", "html", "md"])
def test_only_the_key_has_the_answers(command, tmp_path, ending):
    sheet, key = tmp_path / f"quiz.{ending}", tmp_path / f"key.{ending}"
    assert command("quiz", "--seed", 7, "-o", sheet, "--key", key).exit_code == 0
    for path, has_answers in [(sheet, False), (key, True)]:
        if ending == "pdf":
            (page,) = PdfReader(path).pages
        text = page.extract_text() if ending == "pdf" else path.read_text(encoding="utf-8")
        if ending == "html":
            text = BeautifulSoup(text, "html.parser").main.get_text()
        assert "What is the ROC AUC?" in text
        assert ("(12/16)" in text) == has_answers


def test_the_notebook_checks_itself_and_is_never_replaced(command, tmp_path):
    sheet, key = tmp_path / "quiz.ipynb", tmp_path / "key.ipynb"
    for task, (path, status) in product(
        ["binary", "multiclass"], [(sheet, "not tried"), (key, "right")]
    ):
        sheet.unlink(missing_ok=True)
        key.unlink(missing_ok=True)
        command("quiz", "--task", task, "--seed", 3, "-o", sheet, "--key", key)
        setup, *checks = (c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
        exec(setup, names := {})
        shown = [eval(check, names) for check in checks]
        assert [(one.check() if path == sheet else one).status for one in shown] == [status] * 8
    assert "someone's work" in command("quiz", "-o", sheet).output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seed", "-1"], "--seed is -1"),
        (["-o", "quiz.docx"], "End it with"),
        (["-o", "same.md", "--key", "same.md"], "named twice"),
    ],
)
def test_bad_options_get_a_message(command, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("quiz", *arguments)
    assert (result.exit_code, message in result.output) == (2, True)
    assert list(tmp_path.iterdir()) == []
