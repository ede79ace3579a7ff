"""The code with which a report's notebook gets its predictions back."""

import io
import os
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from prcbook.choosing.costs import Costs
from prcbook.choosing.item_prices import prices_for
from prcbook.core.data.direction import sign_of
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.labels import Coded
from prcbook.core.data.multilabel import UNKNOWN, AnyPredictions, AnyRows
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.slicing import named_column
from prcbook.core.metrics.ordinal import places_of
from prcbook.reading.columns.group_columns import may_name_groups
from prcbook.reporting.script import code_of


def is_in_a_file(predictions: AnyPredictions) -> bool:
    """Whether reading a path again gives these predictions."""
    paths = predictions.origin.paths
    return predictions.as_read and all(path and Path(path).exists() for path in paths)


def loading_code(
    name: str, predictions: AnyPredictions, columns: Sequence[Any] | None, folder: Path
) -> str:
    """Read the file again or, where there is none, unpack the predictions from the code itself.

    Paths start from the notebook's `folder`. Of the user's own table only `columns` are packed, or
    all of them if it is None.
    """
    origin = predictions.origin
    options = "".join(f", {key}={code_of(value)}" for key, value in origin.options.items())
    if is_in_a_file(predictions):
        files = [code_of(path_from(folder, Path(str(path)))) for path in origin.paths]
        return f"{name} = pb.read({', truth_from='.join(files)}{options})"
    if not predictions.has_rows:
        advice = "# The rows stayed in your engine. First set `table` to the same frame."
        return f"{advice}\n{name} = pb.read(table{options})"
    return _packed(name, predictions.need_rows(), columns)


def prices_code(costs: Costs, predictions: AnyPredictions) -> str:
    """Unpack the costs that were given as arrays, under the names that `code_of` has for them."""
    lines = [
        "# These prices came as arrays, so they are packed into this cell.",
        "import base64, io",
    ]
    lines += ["import numpy as np", ""]
    for name, price in costs.arrays.items():
        stream = io.BytesIO()
        np.savez_compressed(stream, prices=prices_for(price, name, predictions.need_rows()))
        packed = f'io.BytesIO(base64.b64decode("{b64encode(stream.getvalue()).decode()}"))'
        lines.append(f'{code_of(price)} = np.load({packed})["prices"]')
    return "\n".join(lines)


def cost_columns(costs: Costs | None, predictions: AnyPredictions) -> list[Any]:
    """The columns that hold prices, under the names that the table has for them."""
    names = [x for x in costs.by_item.values() if isinstance(x, str)] if costs else []
    return [named_column(predictions.need_rows().data, name).name for name in names]


def path_from(folder: Path, file: Path) -> str:
    """A path that names none of the author's folders above the two."""
    try:
        path = Path(os.path.relpath(file.parent.resolve() / file.name, folder)).as_posix()
    except ValueError:  # No path leads to another Windows drive.
        path = file.name
    return f"./{path}" if path.startswith(("~", "-")) else path


def _arrays(predictions: AnyRows) -> dict[str, Any]:
    arrays: dict[str, Any] = {
        "y_true": predictions.truth,
        "y_score": predictions.scores,
        "y_pred": predictions.pred,
        **{role: _storable(each, role) for role, each in predictions.carried_columns.items()},
    }
    if isinstance(predictions, Predictions) and predictions.top is not None:
        arrays |= {"y_score": None, "top_score": predictions.top}
    return {key: array for key, array in arrays.items() if array is not None}


def _packed(name: str, predictions: AnyRows, columns: Sequence[Any] | None) -> str:
    arrays = _arrays(predictions)
    if (dropped := predictions.dropped) is not None:
        arrays = _with_dropped(arrays, dropped)
    waiting = predictions.unlabelled and predictions.unlabelled()
    if (
        waiting
        and waiting.labels == predictions.labels
        and _arrays(waiting).keys() == arrays.keys()
    ):
        # A trend counts the rows without a truth. Of the classes, -1 stands for none.
        no_truth = np.full(waiting.truth.shape, -1 if waiting.truth.ndim == 1 else np.nan)
        more = _arrays(waiting) | {"y_true": no_truth}
        arrays = {key: np.concatenate([array, more[key]]) for key, array in arrays.items()}
    else:
        waiting = None
    abstains = predictions.abstains or (waiting and waiting.abstains)
    arguments = {key: f'stored["{key}"]' for key in arrays} | {"labels": "labels"}
    labels = list(predictions.labels)
    if isinstance(predictions, Predictions):
        if len({isinstance(label, str) for label in labels}) > 1:
            # A column of labels has one type, so the class beside "not 3" becomes "3".
            labels = [str(label) for label in labels]
        for key in arrays.keys() & {"y_true", "y_pred"}:
            names = "[*labels, None]" if key == "y_pred" and abstains else "labels"
            if key == "y_true" and (others := int(arrays[key].max()) + 1 - len(labels)) > 0:
                names = f"labels + {code_of(_other_labels(labels, others))}"
            names += " + [None]" if key == "y_true" and waiting else ""
            arguments[key] = f"np.array({names})[{arguments[key]}]"
        places = places_of(predictions)
        is_uneven = places is not None and np.diff(places, 2).any()
        if is_uneven and labels == sorted(labels) and predictions.support.all():
            del arguments["labels"]  # Listed, uneven grades would be one step apart.
        if predictions.pos is not None:
            arguments["pos_label"] = f"labels[{predictions.pos}]"
        if sign_of(predictions) < 0:
            arguments["lower_is_positive"] = "True"
        elif predictions.score_class not in (None, predictions.pos) and "y_score" in arrays:
            scored = f"labels[{predictions.score_class}]"
            arguments["y_score"] = f"pd.DataFrame({{{scored}: {arguments['y_score']}}})"
    elif abstains:
        arguments["y_pred"] = f"np.array([0, 1, np.nan])[{arguments['y_pred']}]"
    if predictions.task == "multilabel" and (arrays["y_true"] == UNKNOWN).any():
        arrays["y_true"] = np.where(arrays["y_true"] == UNKNOWN, np.nan, arrays["y_true"])
        arguments["drop_missing"] = "True"
    if predictions.data is not None and (columns is None or columns):
        table = (
            predictions.table if dropped is None else pd.concat([predictions.table, dropped.data])
        )
        table = pd.concat([table, waiting.table]) if waiting else table
        table = table if columns is None else table[list(columns)]
        arrays["data"] = np.frombuffer(_as_parquet(table), np.uint8)
        arguments["data"] = 'pd.read_parquet(io.BytesIO(stored["data"]))'
        if "groups" not in arguments and any(may_name_groups(str(name)) for name in table):
            arguments["groups"] = "False"
    if dropped is not None or waiting:
        arguments["drop_missing"] = "True"
    stream = io.BytesIO()
    np.savez_compressed(stream, **arrays)
    packed = b64encode(stream.getvalue()).decode()
    return "\n".join(
        [
            "# These predictions came from no file, so they are packed into this cell.",
            "import base64, io",
            "import numpy as np, pandas as pd",
            "",
            f'stored = np.load(io.BytesIO(base64.b64decode("{packed}")))',
            f"labels = {code_of(labels)}",
            f"{name} = pb.evaluate(",
            *(f"    {key}={code}," for key, code in arguments.items()),
            ")",
        ]
    )


def _storable(column: Any, role: str) -> Any:
    """Ids are private, so only their ranks are packed. Equal sets of ids get equal ranks."""
    if not isinstance(column, Coded):
        return column
    if role != "item_id":
        return column.codes  # Seeded resamples depend on how groups and strata are numbered.
    return np.unique(column.spelled_out().astype(str), return_inverse=True)[1]


def _with_dropped(arrays: dict[str, Any], dropped: Dropped) -> dict[str, Any]:
    """The dropped rows after the others, each with a gap that has it dropped again."""
    gap = next(
        (key for key in ("y_score", "top_score", "sample_weight") if key in arrays), "counts"
    )
    arrays = {gap: np.ones(len(arrays["y_true"]))} | arrays
    known = {
        "y_true": dropped.truth[:, : arrays["y_true"].shape[1]]
        if dropped.truth.ndim == 2
        else dropped.truth,
        "sample_weight": dropped.importance,
        "counts": dropped.counts,
    }

    def longer(key: str, array: Any) -> Any:
        more = np.full(
            (len(dropped.truth), *array.shape[1:]), np.float32("nan") if key == gap else np.int8(0)
        )
        return np.concatenate([array, more if key == gap else known.get(key, more)])

    return {key: longer(key, array) for key, array in arrays.items()}


def _other_labels(labels: Sequence[Any], count: int) -> list[Any]:
    """Stand-ins for the classes that only dropped rows have."""
    last = max(labels)
    return [f"{last} {k}" if isinstance(last, str) else last + k for k in range(1, count + 1)]


def _as_parquet(table: Any) -> bytes:
    table = table.reset_index(drop=True)
    # A column of arbitrary objects has no Parquet type.
    loose = {name: "string" for name, kind in table.dtypes.items() if kind == np.dtype(object)}
    content: bytes = table.astype(loose).to_parquet()
    return content
