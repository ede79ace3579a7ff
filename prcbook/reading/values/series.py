"""The values of a pandas column whose type can be trusted."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded, factorize

_NUMBER_KINDS = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean)


def is_arrow_list(cells: "pd.Series[Any]") -> bool:
    return isinstance(cells.dtype, pd.ArrowDtype) and pa.types.is_nested(cells.dtype.pyarrow_dtype)


def code_series(cells: "pd.Series[Any]", what: str) -> Coded:
    """A column of single labels, coded by whichever route its storage makes quickest."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        coded = Coded(cells.cat.codes.to_numpy(), cells.cat.categories.tolist())
    elif isinstance(cells.dtype, np.dtype) and cells.dtype.kind not in "mM":
        return factorize(cells.to_numpy(), what)
    else:
        codes, found = cells.factorize()
        coded = Coded(codes, found.tolist())
    return factorize(coded, what)


def id_texts(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """Ids as text, so that 7, 7.0 and "7" are one id and "007" another. A blank is ""."""
    texts = pa.array(cells.astype("string[pyarrow]").fillna(""))
    texts = pc.utf8_normalize(pc.utf8_trim_whitespace(texts), "NFC")
    whole = pc.replace_substring_regex(texts, r"^(-?[0-9]+)\.0$", r"\1")
    return pd.Series(whole.to_numpy(zero_copy_only=False), dtype=object)


def plain_array(cells: "pd.Series[Any]") -> Array:
    """A column as NumPy sees it, with NaN for whatever pandas counts as missing."""
    kind = cells.dtype
    if isinstance(kind, np.dtype) and kind.kind != "O":
        return cells.to_numpy()
    if kind.kind in "biuf":
        single = kind.kind == "f" and getattr(kind, "itemsize", 8) == 4
        return cells.to_numpy(dtype=np.float32 if single else np.float64, na_value=np.nan)
    return cells.astype(object).to_numpy(na_value=np.nan)


def even_lists(cells: "pd.Series[Any]") -> Array | None:
    """An Arrow column of number lists as a matrix, if all are present and of one length."""
    if not is_arrow_list(cells) or not len(cells):
        return None
    lists = cells.array.__arrow_array__()
    inner = getattr(lists.type, "value_type", pa.null())
    if lists.null_count or not any(test(inner) for test in _NUMBER_KINDS):
        return None
    lengths = pc.min_max(pc.list_value_length(lists)).as_py()
    if not 0 < lengths["min"] == lengths["max"]:
        return None
    return np.asarray(pc.list_flatten(lists).to_numpy()).reshape(len(cells), -1)
