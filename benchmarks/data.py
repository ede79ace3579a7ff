"""Seeded synthetic predictions, shaped like a decent model's."""

from pathlib import Path

import numpy as np

from benchmarks.harness import kept

_ROWS_A_FILE = 10_000_000


def binary(rows: int, dtype=np.float64, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A truth with one positive in five, and calibrated probabilities with an AUC near 0.86."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows, np.float32) < 0.2).astype(np.int64)
    scores = random.standard_normal(rows, dtype)
    np.add(scores, 1.5, out=scores, where=truth == 1)
    scores *= -1.5
    scores += 1.125 + np.log(4)
    np.exp(scores, out=scores)
    scores += 1
    return truth, np.reciprocal(scores, out=scores)


def multiclass(rows: int, classes: int, dtype=np.float64) -> tuple[np.ndarray, np.ndarray]:
    """Equally common classes, and a row of softmax scores for each item."""
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=rows)
    scores = random.standard_normal((rows, classes), dtype)
    scores[np.arange(rows), truth] += 2.5
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return truth, scores


def text_labels(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """True and predicted names as arrays of Python strings; four in five agree."""
    random = np.random.default_rng(0)
    names = np.array([f"category {index:03}" for index in range(classes)], dtype=object)
    truth = random.integers(classes, size=rows)
    guess = np.where(random.random(rows) < 0.8, truth, random.integers(classes, size=rows))
    return names[truth], names[guess]


def predictions_file(rows: int, classes: int, folder: Path) -> Path:
    """A CSV file with the truth and a score for each class, to six decimals."""
    import pandas as pd

    truth, scores = multiclass(rows, classes)
    names = np.array([f"category_{index:02}" for index in range(classes)])
    frame = pd.DataFrame(scores.round(6), columns=names).assign(truth=names[truth])
    frame.to_csv(path := folder / f"predictions-{rows}.csv", index=False)
    return path


def parquet_folder(rows: int) -> Path:
    """A folder of `binary` rows with float32 scores, written once and then reused."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    folder = kept(f"parquet-{rows}")
    folder.mkdir(exist_ok=True)
    for part, start in enumerate(range(0, rows, _ROWS_A_FILE)):
        path = folder / f"part-{part:04}.parquet"
        if not path.exists():
            truth, scores = binary(min(_ROWS_A_FILE, rows - start), np.float32, seed=part)
            table = pa.table({"truth": truth.astype(np.int8), "score": scores})
            unfinished = kept("unfinished")
            pq.write_table(table, unfinished, use_dictionary=["truth"])
            unfinished.replace(path)
    return folder


def catalogue(rows: int, classes: int, shops: int = 1):
    """A frame of true and predicted names, a confidence and a shop; four in five agree."""
    import pandas as pd

    truth, pred = text_labels(rows, classes)
    truth[:classes] = [f"category {index:03}" for index in range(classes)]
    random = np.random.default_rng(1)
    confidence = random.beta(np.where(truth == pred, 5, 2), 2).round(6)
    shop = random.integers(shops, size=rows)
    return pd.DataFrame({"truth": truth, "pred": pred, "confidence": confidence, "shop": shop})


def class_scores(rows: int, classes: int, dtype=np.float64):
    """A frame of the truth and a score for each class."""
    import pandas as pd

    truth, scores = multiclass(rows, classes, dtype)
    names = np.array([f"category_{index:04}" for index in range(classes)])
    return pd.DataFrame(scores, columns=names, copy=False).assign(truth=names[truth])


def with_notes(rows: int, columns: int):
    """A frame of a truth and a score, among short texts that make up so many columns."""
    import pandas as pd

    truth, scores = binary(rows)
    note = np.array(["north", "south", "east", "west"])[np.arange(rows) % 4]
    notes = {f"note_{index}": note for index in range(columns - 2)}
    return pd.DataFrame({"truth": truth, "score": scores, **notes})


def written(name: str, make) -> Path:
    """A file that `make(path)` writes once, for later runs to reuse."""
    if not (path := kept(name)).exists():
        make(unfinished := kept(f"unfinished-{name}"))
        unfinished.replace(path)
    return path
