"""Each layout gives the figures of the plain table that it stands for, or says what it is."""

import io
import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import metrics as sk

import prcbook as pb
from prcbook.cli.main import main
from prcbook.core.policy.decisions import decisions_of
from prcbook.reporting.loading import loading_code

CASES = Path(__file__).parents[1] / "cases"
RANDOM = np.random.default_rng(0)
CLASSES = np.array(["bird", "cat", "dog"])
TRUTH, SCORES = CLASSES[RANDOM.integers(0, 3, 30)], RANDOM.dirichlet([1, 1, 1], 30)
ACCURACY = np.mean(CLASSES[SCORES.argmax(axis=1)] == TRUTH)
LONG = pd.DataFrame(
    {
        "id": np.arange(30).repeat(3),
        "truth": TRUTH.repeat(3),
        "candidate": np.tile(CLASSES, 30),
        "score": SCORES.ravel(),
    }
)


def text(content, **options):
    return pb.read(io.StringIO(content), **options)


@pytest.mark.parametrize(
    ("name", "options", "items", "figures"),
    [
        ("long_item_class.csv", {"scored_class": "candidate"}, 4, {"accuracy": 3 / 4}),
        ("long_binary.csv", {"scored_class": "category"}, 4, {"roc_auc": 1}),
        ("fasttext_truth.txt", {"header": False, "truth": 1, "pred": 2}, 4, {"accuracy": 3 / 4}),
        ("bqml.jsonl", {"truth": "churn"}, 4, {"roc_auc": 0.75}),
        ("bqml.jsonl", {}, 4, {"roc_auc": 0.75, "accuracy": 0.5}),
        ("token_tags.jsonl", {}, 7, {"accuracy": 2 / 7}),
        ("partial_labels.csv", {"drop_missing": True}, 6, {"roc_auc_macro": 0.75}),
        ("weka_starred.csv", {}, 4, {"roc_auc_macro": 0.75}),
        ("weka_starred.csv", {"score": "distribution"}, 4, {"roc_auc_macro": 0.75}),
        ("one_hot_truth.csv", {}, 4, {"accuracy": 3 / 4}),
        (
            "lower_is_positive.csv",
            {"score": "distance", "lower_is_positive": True},
            6,
            {"roc_auc": 8 / 9, "average_precision": 11 / 12},
        ),
        ("r_row_names.tsv", {}, 4, {"roc_auc": 0.75}),
        ("boxed_score.csv", {}, 4, {"roc_auc": 0.75}),
        ("dict_truth.jsonl", {"score": "cats"}, 4, {"accuracy": 2 / 4, "roc_auc": 0.75}),
    ],
)
def test_a_case_and_the_code_that_reads_it_again(name, options, items, figures, monkeypatch):
    monkeypatch.chdir(CASES)
    ev, space = pb.read(name, **options), {"pb": pb}
    streamed = pb.read(io.BytesIO((CASES / name).read_bytes()), **options)
    for key, one in {"from_file": ev, "packed": streamed}.items():
        exec(loading_code(key, decisions_of(one).predictions, None, CASES), space)
    for one in (ev, space["from_file"], space["packed"]):
        assert one.n == items
        assert {key: one.metric(key) for key in figures} == pytest.approx(figures)


@pytest.mark.parametrize(
    ("content", "seems"),
    [
        ((CASES / "choice_loglik.jsonl").read_text(), "a log-likelihood and a flag"),
        ((CASES / "predictions.arff").read_text(), "ARFF"),
        ("actual,cat,dog\ncat,5,1\ndog,2,7\n", "a confusion matrix"),
        (",precision,recall,support\ncat,0.9,0.8,10\ndog,0.7,0.6,9\n", "worked out already"),
        ("1 3:0.5 7:1\n0 2:0.1 7:1\n", "LIBSVM"),
        ('[{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4], "score": 0.9}]', "detections"),
        ('{"custom_id": "a", "response": {"body": {}}}\n' * 2, "whole replies"),
    ],
    ids=lambda value: value[:12],
)
def test_a_layout_that_is_not_read_is_named(content, seems):
    with pytest.raises(pb.InputError, match=seems):
        text(content)


@pytest.mark.parametrize(
    "table",
    [
        LONG,
        LONG.sample(frac=1, random_state=0),
        LONG.drop(columns="id"),
        LONG.drop(columns="id").sort_values("candidate", kind="stable"),
        LONG.assign(row_id=range(90), class_id=np.tile([7, 8, 9], 30), rank=np.tile([1, 2, 3], 30)),
        LONG.assign(patient_id=LONG["id"] // 2, id=LONG["id"] % 2),
        LONG.assign(truth=(LONG["truth"] == LONG["candidate"]).astype(int)),
    ],
)
def test_a_row_for_each_item_and_class(table):
    for ev in (
        pb.read(table, scored_class="candidate"),
        text(table.to_csv(index=False, sep=";", decimal=","), scored_class="Candidate"),
    ):
        assert (ev.n, ev.metric("accuracy")) == (30, pytest.approx(ACCURACY))
        assert ev.metric("log_loss") == pytest.approx(sk.log_loss(TRUTH, SCORES))


def test_class_rows_with_other_options():
    options = {"scored_class": "candidate"}
    truth = {"id": np.arange(30)[::-1], "label": TRUTH[::-1]}
    joined = pb.read(LONG.drop(columns="truth"), truth_from=truth, **options)
    top_two = pb.read(LONG.sort_values("score").groupby("id").tail(2), **options)
    renamed = pb.read(LONG, rename={"cat": "feline"}, **options)
    assert [x.metric("accuracy") for x in (joined, top_two, renamed)] == [ACCURACY] * 3
    assert "feline" in renamed.labels
    weighted = pb.read(LONG.assign(w=LONG["id"] + 1), sample_weight="w", **options)
    right = CLASSES[SCORES.argmax(axis=1)] == TRUTH
    assert weighted.metric("accuracy") == pytest.approx(np.average(right, weights=range(1, 31)))


def test_class_rows_that_mark_labels_keep_the_pairs_that_were_judged():
    marks = LONG.assign(truth=RANDOM.integers(0, 2, 90), score=RANDOM.random(90)).iloc[1:-1]
    ev = pb.read(marks, scored_class="candidate", drop_missing=True)
    for label, own in marks.groupby("candidate"):
        expected = sk.roc_auc_score(own["truth"], own["score"])
        assert ev.metric("roc_auc", label=label) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (LONG.drop(index=4), "line 5 has no row for 'cat'"),
        (pd.concat([LONG, LONG[:1]]), "line 92 has a second row for the class 'bird'"),
        (LONG.assign(truth=np.roll(LONG["truth"], 1)), "'truth' differs between line"),
        (LONG.drop(columns="id").sample(frac=1, random_state=0), "`item_id=`"),
        (
            LONG.assign(score=["high", *LONG["score"][1:]]),
            "'high', which is not a score, at line 2",
        ),
    ],
)
def test_class_rows_that_do_not_fit(table, message):
    with pytest.raises(pb.InputError, match=message):
        text(table.to_csv(index=False), scored_class="candidate")


def test_a_policy_from_class_rows_labels_items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LONG.to_csv("long.csv", index=False)
    point = pb.read("long.csv", scored_class="candidate").choose_min_score(
        max_review=0.5, maximize="accuracy"
    )
    point.policy.save("p.json")
    command = "apply p.json long.csv -o out.csv"
    assert "--scored-class" in CliRunner().invoke(main, command).stderr
    assert CliRunner().invoke(main, f"{command} --scored-class candidate").exit_code == 0
    typed = "apply p.json long.csv -o out.parquet --scored-class candidate"
    assert CliRunner().invoke(main, typed).exit_code == 0
    assert pd.read_parquet("out.parquet")["score_cat"].tolist() == SCORES[:, 1].tolist()
    expected = point.policy.apply(SCORES, labels=CLASSES)
    assert pd.read_csv("out.csv")["decision"].fillna("").tolist() == [x or "" for x in expected]


TAGS = [["B-LOC", "O", "O"], ["O", "B-ORG"], ["O"], ["O", "O", "B-LOC", "O"]]
GIVEN = [["B-LOC", "O", "B-ORG"], ["O", "O"], ["O"], ["O", "O", "B-LOC", "O"]]


@pytest.mark.parametrize("spelled", [list, str, " ".join, np.array])
def test_a_tag_for_each_token(spelled):
    table = pd.DataFrame({"labels": [*map(spelled, TAGS)], "pred": [*map(spelled, GIVEN)]})
    table["tokens"] = [[f"w{at}" for at in range(len(tags))] for tags in TAGS]
    flat = pb.evaluate(sum(TAGS, []), y_pred=sum(GIVEN, []), groups=[0] * 3 + [1, 1, 2] + [3] * 4)  # noqa: RUF017
    for ev in (pb.read(table), text(table.to_csv(index=False))):
        assert (ev.n, ev.metric("accuracy")) == (10, 8 / 10)
        assert ev.interval("accuracy") == flat.interval("accuracy")
        assert ev.rows(true="O", pred="B-ORG")["tokens"].tolist() == ["w2"]


def test_tokens_with_padding_scores_and_gaps():
    table = {"labels": [[-100, 1, 0, 0], [-100, 0, 1, -100]], "pred": [[0, 1, 1, 0], [0, 0, 1, 0]]}
    with pytest.raises(pb.InputError, match="padding"):
        pb.read(table)
    assert pb.read(table, ignore=[-100]).metric("accuracy") == 4 / 5
    scored = {"labels": [[1, 0, 0], [1, 1]], "scores": [[0.9, 0.5, 0.1], [0.3, 0.8]]}
    assert pb.read(scored).metric("roc_auc") == pytest.approx(5 / 6)
    assert pb.read({"labels": TAGS, "pred": [None, *GIVEN[1:]]}).metric("coverage") == 7 / 10
    with pytest.raises(pb.InputError, match="'labels' has 3 and 'pred' has 2"):
        pb.read({"labels": TAGS, "pred": [["O", "O"], *GIVEN[1:]]})


def test_sets_and_indicators_are_not_tokens():
    marks = {"labels": [[1, 0, 0], [1, 1, 0]], "pred": [[1, 0, 1], [1, 1, 0]]}
    sets = {"labels": [["a", "b"], ["b"]], "pred": [["b", "a"], ["a"]]}
    assert [pb.read(x).metric("exact_match") for x in (marks, sets)] == [0.5, 0.5]


@pytest.mark.parametrize("column", ["y_pred", "score"])
@pytest.mark.parametrize(
    "box", ["[{}]", "[[{}]]", "tensor({})", "tensor([{}], device='cuda:0')", "np.float32({})"]
)
def test_a_boxed_score(box, column):
    table = pd.DataFrame({"y_true": [1, 0, 1, 0], column: map(box.format, (0.9, 0.6, 0.4, 0.1))})
    ev = text(table.to_csv(index=False))
    assert ev.metric("roc_auc") == 0.75
    assert ev.metric("precision") == 0.5


@pytest.mark.parametrize("column", ["y_pred", "score"])
def test_a_boxed_score_in_json_and_on_an_engine(column):
    table = pd.DataFrame({"y_true": [1, 0, 1, 0], column: [[0.9], [0.6], [0.4], [0.1]]})
    assert text(table.to_json(orient="records", lines=True)).metric("roc_auc") == 0.75
    for stored in (table, table.astype({column: str})):
        assert pb.read(duckdb.connect().from_df(stored)).metric("roc_auc") == 0.75


@pytest.mark.parametrize("sep", ["\t", " ", ",", ";"])
@pytest.mark.parametrize("names", [[1, 2, 3, 4], [17, 5, 9, 30], ["Fiat", "Kia", "Seat", "VW"]])
@pytest.mark.parametrize("mark", ["", '"'])
def test_row_names_have_no_heading(sep, names, mark):
    rows = zip((f"{mark}{x}{mark}" for x in names), (1, 0, 1, 0), (0.9, 0.6, 0.4, 0.1), strict=True)
    lines = [(f"{mark}truth{mark}", f"{mark}score{mark}"), *rows]
    assert text("\n".join(sep.join(map(str, x)) for x in lines)).metric("roc_auc") == 0.75


@pytest.mark.parametrize(
    "content",
    [
        "id,truth,score\n1,1,0,9\n2,0,0,6\n3,1,0,4\n",
        "n\ttruth\tpred\n1\t1\t1\t0\n2\t0\t0\t1\n3\t1\t0\t0\n",
    ],
)
def test_another_extra_cell_is_no_row_name(content):
    with pytest.raises(pb.InputError, match="4 cells but the header has 3"):
        text(content)


@pytest.mark.parametrize("keys", [("label", "prob"), ("class", "probability"), ("name", "score")])
def test_lists_of_scored_labels(keys):
    rows = [
        [dict(zip(keys, x, strict=True)) for x in zip(CLASSES.tolist(), row, strict=True)][::-1]
        for row in SCORES.tolist()
    ]
    table = pd.DataFrame({"truth": TRUTH, "output": rows})
    for ev in (pb.read(table), text(table.assign(output=[*map(json.dumps, rows)]).to_csv())):
        assert ev.metric("log_loss") == pytest.approx(sk.log_loss(TRUTH, SCORES))
