"""Small tables with known contents, and ways to write and compare them."""

import csv
import io
import json

import numpy as np
import openpyxl


def truth_of(predictions):
    return [predictions.labels[code] for code in predictions.truth]


def pred_of(predictions):
    return [predictions.labels[code] for code in predictions.pred]


def scores_of(predictions, label):
    return predictions.class_scores(predictions.labels.index(label)).tolist()


def label_sets(predictions, matrix):
    return [{predictions.labels[at] for at in np.flatnonzero(row)} for row in matrix]


def contents(predictions):
    arrays = (predictions.truth, predictions.scores, predictions.pred)
    return [predictions.labels, *(None if each is None else each.tolist() for each in arrays)]


def notes_of(predictions):
    return " ".join(predictions.notes)


def as_csv(rows, sep=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    lines = []
    for row in rows:
        text = io.StringIO()
        csv.writer(text, delimiter=sep, quoting=quoting).writerow(row)
        lines.append(text.getvalue().removesuffix("\r\n") + end)
    return "".join(lines)


def as_jsonl(rows):
    return "".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:])


def as_xlsx(rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


WRITERS = {"csv": as_csv, "jsonl": as_jsonl, "xlsx": as_xlsx}

BINARY = [["id", "truth", "score"], [1, 1, 0.9], [2, 0, 0.125], [3, 1, 0.071], [4, 0, 0.5]]
MULTICLASS = [
    ["id", "truth", "score_cat", "score_café", "score_wild dog"],
    [1, "cat", 0.7, 0.2, 0.1],
    [2, "café", 0.25, 0.625, 0.125],
    [3, "wild dog", 0.5, 0.25, 0.25],
    [4, "café", 0.1, 0.1, 0.8],
]
MULTILABEL = [
    ["id", "true_a", "true_b", "score_a", "score_b"],
    [1, 1, 0, 0.9, 0.2],
    [2, 1, 1, 0.375, 0.7],
    [3, 0, 0, 0.1, 0.6],
    [4, 0, 1, 0.55, 0.45],
]
SAMPLES = {
    "binary": (BINARY, [(0, 1), [1, 0, 1, 0], [0.9, 0.125, 0.071, 0.5], None]),
    "multiclass": (
        MULTICLASS,
        [("cat", "café", "wild dog"), [0, 1, 2, 1], [row[2:] for row in MULTICLASS[1:]], None],
    ),
    "multilabel": (
        MULTILABEL,
        [("a", "b"), [row[1:3] for row in MULTILABEL[1:]], [x[3:] for x in MULTILABEL[1:]], None],
    ),
}
