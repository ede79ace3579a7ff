"""Every row of the table of roles, and every option, reaches every place that it should."""

import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest

import prcbook as pb
from prcbook.cli.metrics import metrics
from prcbook.core.data.column_roles import CARRIED, ROLES, argument_of
from prcbook.core.data.labels import Coded
from prcbook.core.policy.decisions import decisions_of
from prcbook.reading.options import OPTIONS, LabelOptions
from prcbook.reporting.loading import loading_code

FRAME = pd.DataFrame(
    {"truth": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.2], "x": [0, 1, None, 2], "by": [*"abba"]}
)


def values_of(predictions, role):
    column = predictions.carried_columns[role]
    return (column.spelled_out() if isinstance(column, Coded) else column).tolist()


def test_signatures_and_flags_have_every_role_and_option():
    names = {*ROLES, *(part.name for part in OPTIONS)}
    assert set(inspect.signature(pb.read).parameters) == {"path_or_frame", *names}
    for_arrays = {"data", *map(argument_of, ROLES), *(x.name for x in fields(LabelOptions))}
    assert set(inspect.signature(pb.evaluate).parameters) == for_arrays
    flags = {parameter.name for parameter in metrics.params}
    assert all(name in flags or f"no_{name}" in flags for name in names)


@pytest.mark.parametrize("role", CARRIED)
def test_a_carried_role_follows_its_rows(role, tmp_path):
    with pytest.raises(pb.InputError, match="'x' is missing"):
        pb.read(FRAME, **{role: "x"})
    arrays = pb.evaluate("truth", "score", data=FRAME, drop_missing=True, **{role: "x"})
    for ev in (pb.read(FRAME, drop_missing=True, **{role: "x"}), arrays):
        predictions = decisions_of(ev).predictions
        assert values_of(predictions, role) == [0, 1, 2]
        assert values_of(predictions.take(np.array([2, 1])), role) == [2, 1]
        assert ev.provenance().to_frame().loc[CARRIED[role].title, "value"] == "“x”"
        space = {"pb": pb}
        exec(loading_code("again", predictions, [], tmp_path), space)
        assert values_of(decisions_of(space["again"]).predictions, role) == [0, 1, 2]


@pytest.mark.parametrize("role", CARRIED)
def test_an_engine_supports_a_role_or_refuses_it_by_name(role):
    lazy = pl.from_pandas(FRAME.dropna()).lazy()
    if CARRIED[role].on_engine:
        expected = pb.read(FRAME.dropna(), **{role: "x"}).metric("accuracy")
        assert pb.read(lazy, **{role: "x"}).metric("accuracy") == pytest.approx(expected)
    else:
        with pytest.raises(pb.InputError, match=f"`{role}=` needs the rows"):
            pb.read(lazy, **{role: "x"})
