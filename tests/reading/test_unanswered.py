"""A blank prediction is "unable to classify": it stays in the matrix and lowers the coverage."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import prcbook as pb
from prcbook.cli.main import main

TRUTH = list("aaabbbcccc")
PRED = ["a", "b", None, "b", "b", None, "c", "a", None, None]
CSV = "truth,pred\n" + "".join(f"{t},{p or ''}\n" for t, p in zip(TRUTH, PRED, strict=True))


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("drop_missing", [False, True])
@pytest.mark.parametrize("blank", ["", "NaN", "NA"])
def test_blanks_are_unclassified(blank, drop_missing):
    ev = pb.read(io.StringIO(CSV.replace(",\n", f",{blank}\n")), drop_missing=drop_missing)
    assert ev.n == 10
    assert ev.confusion().counts.tolist() == [[1, 1, 0], [0, 2, 0], [1, 0, 1]]
    assert ev.confusion().unclassified.tolist() == [1, 1, 2]
    assert (ev.metric("coverage"), ev.metric("accuracy")) == (0.6, 4 / 6)
    assert "60% of items are classified" in repr(ev).replace(".0%", "%")
    assert any("4 rows, the first at line 4" in note for note in ev.notes)


def test_blanks_carry_into_every_view():
    ev = pb.evaluate(TRUTH, y_pred=PRED)
    assert ev.interval("coverage") == pytest.approx((0.3127, 0.8318), abs=0.06)
    assert np.isnan(ev.metric("coverage", label="a"))
    assert ev.one_vs_rest("c").confusion().unclassified.tolist() == [2, 2]
    assert ev.rollup({"a": "x", "b": "x", "c": "y"}).confusion().unclassified.tolist() == [2, 2]
    assert ev.by(list("uuuuuvvvvv")).to_frame()["coverage"].to_dict() == {"u": 0.8, "v": 0.4}
    full = pb.evaluate(TRUTH, y_pred=TRUTH)
    assert pb.compare([full, ev]).difference("coverage") == {"model 2": pytest.approx(-0.4)}


@pytest.mark.parametrize("role", ["y_score", "top_score"])
def test_scores_that_unanswered_items_lack_are_set_aside(role):
    ev = pb.evaluate([1, 0, 1, 0], y_pred=[1, 0, None, 1], **{role: [0.9, 0.6, np.nan, 0.7]})
    assert (ev.n, ev.metric("coverage"), ev.metric("precision")) == (4, 0.75, 0.5)
    with pytest.raises(pb.InputError):
        ev.metric("roc_auc")


def test_an_unreadable_prediction_is_refused_without_advice_to_drop_it():
    with pytest.raises(pb.InputError, match="'maybe'") as caught:
        pb.read(
            io.StringIO("truth,pred,score\n1,1,0.9\n0,0,0.1\n1,maybe,0.4\n0,,0.5\n"), score="score"
        )
    assert "drop_missing" not in str(caught.value)


def test_a_missing_list_of_labels_answers_none_of_them():
    ev = pb.evaluate([["a"], ["a", "b"], ["b"]], y_pred=[["a"], None, []])
    assert (ev.metric("coverage"), ev.metric("recall_overall_micro")) == (4 / 6, 1 / 4)


def tables():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 200)
    raw = rng.random((200, 3)) + 0.4 * np.eye(3)[truth]
    scores = {f"score_{c}": raw[:, k] / raw.sum(axis=1) for k, c in enumerate("abc")}
    tags = {f"true_{c}": (truth == k) * 1 for k, c in enumerate("abc")}
    tags["true_a"][:20] = 1
    binary = {"truth": (truth == 0) * 1, "score": scores["score_a"]}
    many = {"truth": np.array(list("abc"))[truth], **scores}
    band = pb.Band(0.3, 0.45)
    return [
        (binary, band, "decision"),
        (binary, pb.Abstain(), "decision"),
        (many, pb.MinScore(0.5), "decision"),
        (tags | scores, pb.Band(dict.fromkeys("abc", 0.3), 0.45), "decision_*"),
    ]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize(("table", "policy", "column"), tables())
def test_the_output_of_apply_gives_the_figures_of_the_policy(
    tmp_path, table, policy, column, suffix
):
    source, saved, out = tmp_path / "in.csv", tmp_path / "p.json", tmp_path / f"out.{suffix}"
    pd.DataFrame(table).to_csv(source, index=False)
    policy.save(saved)
    command("apply", saved, source, "-o", out)
    found = json.loads(command("metrics", out, "--pred", column, "--json"))
    wanted = pb.read(source).at(policy).to_dict()
    assert wanted["metrics"]["coverage"] < 0.9
    for key in ("n", "confusion", "unclassified"):
        assert found[key] == wanted[key]
    # AURC ranks the model's own answers, which are now the policy's.
    for figures in (found, wanted):
        figures["metrics"].pop("aurc", None)
    assert found["metrics"] == pytest.approx(wanted["metrics"])
    for row, expected in zip(found["per_class"], wanted["per_class"], strict=True):
        assert row == pytest.approx(expected)


def test_a_report_holds_the_blanks(tmp_path):
    pb.report(pb.evaluate(TRUTH, y_pred=PRED), [tmp_path / "r.json", tmp_path / "r.md"])
    assert "4 go to review" in (tmp_path / "r.md").read_text()
    assert json.loads((tmp_path / "r.json").read_text())["unclassified"] == [1, 1, 2]


@pytest.mark.parametrize("times", [1, 9])
def test_decisions_beside_logits_can_be_drawn(times):
    ev = pb.evaluate([1, 0, 1, 0] * times, [3, -2, 0.1, 2] * times, y_pred=[1, 0, None, 1] * times)
    assert "75% of items are classified" in ev._repr_html_()


def test_the_picture_of_ranked_items_shows_the_blanks():
    ev = pb.evaluate([1, 0, 1, 0] * 9, [0.9, 0.1, 0.6, 0.8] * 9, y_pred=[1, 0, None, 1] * 9)
    right, wrong, blank = ([bar.get_width() for bar in x] for x in ev.plot().containers)
    np.testing.assert_allclose([right, wrong, blank], [[1, 1 / 3], [0, 1 / 3], [0, 1 / 3]])
