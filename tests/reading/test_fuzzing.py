"""Random valid tables must come back whole; damaged bytes give a result or an InputError."""

import csv
import gzip
import io
import json
import os
import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prcbook as pb
from prcbook.core.metrics.requirements import Requirement, parse_requirement
from prcbook.core.policy.policy_files import policy_to_json
from prcbook.reading.read import read_predictions
from tests.reading.tables import (
    MULTICLASS,
    SAMPLES,
    as_csv,
    as_jsonl,
    as_xlsx,
    label_sets,
    scores_of,
    truth_of,
)

EXAMPLES = int(os.environ.get("PRCBOOK_FUZZ_EXAMPLES", "200"))
thorough = settings(max_examples=EXAMPLES)

# A name starts with "k" so that it is neither a number nor a word for a missing value.
class_names = st.lists(
    st.text(" ,;|\"'\t\n<>=%#_-.()[]{}\\/aBé猫0", max_size=5).map(lambda x: f"k{x}z"),
    min_size=2,
    max_size=5,
    unique_by=lambda name: " ".join(name.split()).casefold(),
)
free_text = st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"]), max_size=8)
score_values = st.integers(0, 10_000).map(lambda number: number / 10_000)


@st.composite
def tables(draw):
    """A task's rows, with the truth and each class's scores that they hold."""
    task = draw(st.sampled_from(["binary", "multiclass", "multilabel"]))
    classes = draw(class_names | st.sampled_from([[0, 1], [-1, 1], [3, 10, 2]]))
    classes = classes[:2] if task == "binary" else classes
    size = len(classes) + draw(st.integers(0, 5))

    def column(values):
        return draw(st.lists(values, min_size=size, max_size=size))

    scored = classes[1:] if task == "binary" else classes
    scores = {label: [0.0625, *column(score_values)[1:]] for label in scored}
    prefix = draw(st.sampled_from(["score_", "prob_", "P_", ".pred_"]))
    columns = {f"{prefix}{label}": values for label, values in scores.items()}
    if task == "multilabel":
        truth = column(st.sets(st.sampled_from(classes)))
        columns |= {f"true_{x}": [int(x in row) for row in truth] for x in classes}
    else:
        truth = [*classes, *column(st.sampled_from(classes))][:size]
        columns[draw(st.sampled_from(["truth", "Label", " Y_TRUE "]))] = truth
    columns |= {"id": list(range(size)), "comment": column(free_text)}
    order = draw(st.permutations(list(columns)))
    return [order, *map(list, zip(*map(columns.get, order), strict=True))], truth, scores


@st.composite
def files(draw, rows):
    kind = draw(st.sampled_from(["csv", "csv", "csv", "jsonl", "xlsx", "parquet"]))
    if kind == "parquet":
        return pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()
    spell = draw(
        st.sampled_from(
            [lambda x: x, lambda x: f"{x:.4f}".replace(".", ","), lambda x: f"{100 * x:.2f}%"]
        )
    )
    rows = [[spell(x) if isinstance(x, float) else x for x in row] for row in rows]
    if kind != "jsonl":
        gap = draw(st.integers(1, len(rows)))
        titles = draw(st.sampled_from([[], [["Results"]], [["Run", "7"], []]]))
        rows = [*titles, *rows[:gap], *draw(st.sampled_from([[], [[]]])), *rows[gap:]]
    if kind == "xlsx":
        return as_xlsx(rows)
    if kind == "jsonl":
        text = as_jsonl(rows)
    else:
        text = as_csv(
            rows,
            draw(st.sampled_from(",;\t|")),
            draw(st.sampled_from(["\n", "\r\n", "\r"])),
            draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])),
        )
    text = unicodedata.normalize("NFD", text) if "é" in text and draw(st.booleans()) else text
    content = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))
    return gzip.compress(content, mtime=0) if draw(st.booleans()) else content


@thorough
@given(tables(), st.data())
def test_random_tables_in_random_dialects_come_back(table, data):
    rows, truth, scores = table
    found = read_predictions(io.BytesIO(data.draw(files(rows))))
    if found.task == "multilabel":
        assert label_sets(found, found.truth) == truth
        assert dict(zip(found.labels, found.scores.T.tolist(), strict=True)) == scores
    else:
        assert truth_of(found) == truth
        assert {label: scores_of(found, label) for label in scores} == scores


SPLINTERS = [
    *(bytes([byte]) for byte in b"\"',;|\t\r\n\0\xff[]{}:%-.e 01"),
    *(b"NaN", b"null", b"1e999", b"9" * 30, b"[]", b"{}", b"true", b"\\ud800", b"\xef\xbb\xbf"),
]


@st.composite
def damaged(draw, originals):
    content = bytearray(draw(st.sampled_from(originals)))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        length = draw(st.sampled_from([0, 1, 1, 1, 2, 8, len(content)]))
        content[start : start + length] = draw(st.sampled_from(SPLINTERS) | st.binary(max_size=2))
    return bytes(content)


def npz():
    stream = io.BytesIO()
    np.savez(stream, y_true=[0, 1, 1], proba=np.full((3, 2), 0.5), classes=["a", "b"])
    return stream.getvalue()


SCORED = [{"label": "a", "score": 0.75}, {"label": "b", "score": 0.25}]
NESTED = [
    [["label", "scores"], ["a", SCORED], ["b", SCORED]],
    [["labels", "pred"], [["a", "b"], ["a"]], [[], ["b"]]],
    [["label", "prediction", "probability"], [1, 1, [0.2, 0.8]], [0, 0, [0.6, 0.4]]],
    [["y", "pred", "confidence"], ["a|b", "a", 0.9], ["b", "b", 0.6]],
]
TEXT_FILES = [
    write(rows).encode()
    for rows in (*(rows for rows, _ in SAMPLES.values()), *NESTED)
    for write in (as_csv, as_jsonl)
]
BINARY_FILES = [
    as_xlsx(MULTICLASS),
    pd.DataFrame(MULTICLASS[1:], columns=MULTICLASS[0]).to_parquet(),
    npz(),
    gzip.compress(TEXT_FILES[0], mtime=0),
    as_csv(MULTICLASS).encode("utf-16"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("originals", [TEXT_FILES, BINARY_FILES], ids=["text", "binary"])
@settings(max_examples=2 * EXAMPLES)
@given(st.data(), st.booleans())
def test_damaged_files(originals, data, drop_missing):
    with suppress(pb.InputError):
        found = read_predictions(
            io.BytesIO(data.draw(damaged(originals))), drop_missing=drop_missing
        )
        assert found.n == len(found.data) > 0


json_values = st.recursive(
    st.sampled_from([None, True, 0, 1, 0.25, 0.75, -1, 10**400, "", "a", "b", "a|b", "[1]", "NA"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["label", "score", "a", "type", "values"]), inner)
    ),
    max_leaves=5,
)
NAMES = ["truth", "pred", "score", "confidence", "true_a", "true_b", "p_a", "p_b", "pred_a", "a"]


@pytest.mark.filterwarnings("error")
@thorough
@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3), st.data(), st.booleans())
def test_any_json_in_any_role(names, data, drop_missing):
    records = st.fixed_dictionaries(dict.fromkeys(["truth", *names], json_values))
    rows = data.draw(st.lists(records, min_size=1, max_size=4))
    for source in (io.StringIO(json.dumps(rows)), rows):
        with suppress(pb.InputError):
            assert 0 < read_predictions(source, drop_missing=drop_missing).n <= len(rows)


POLICIES = [
    policy_to_json(policy).encode()
    for policy in (
        pb.Threshold(0.5, labels=(0, 1), pos_label=1),
        pb.Band(0.25, 0.75),
        pb.MinScore({"a": 0.5, "b": None}),
    )
]


@thorough
@given(damaged(POLICIES))
def test_damaged_policies(tmp_path, content):
    path = tmp_path / "policy.json"
    path.write_bytes(content)
    with suppress(pb.InputError):
        assert len(pb.load_policy(path).apply([[0.25, 0.75]])) == 1


@thorough
@given(damaged([b"precision[cat]>=0.95", b"f1_macro > 90%", b"fbeta(beta=2)<=1"]))
def test_damaged_requirements(content):
    predictions = read_predictions({"truth": ["cat", "dog"], "score_cat": [0.9, 0.2]})
    with suppress(pb.InputError):
        parsed = parse_requirement(content.decode("utf-8", "surrogateescape"), predictions)
        assert isinstance(parsed, Requirement)
