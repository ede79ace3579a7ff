"""Choosing from the counts that an engine collects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import prcbook as pb
from prcbook.choosing.choosers import choose_band, choose_threshold
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.guarantee.sequential import proven_precise


@pytest.mark.parametrize(
    "request_",
    [
        {"precision": 0.95, "every_class": True},
        {"max_review": 0.1, "per_class": True},
        {"maximize": "f1_macro", "max_review": 500},
        {"costs": pb.Costs(matrix=3 * abs(np.subtract.outer(range(5), range(5))), review=1)},
    ],
)
def test_an_engine_gives_the_minimum_score_that_the_rows_do(class_columns, request_):
    truth, scores = class_columns
    table = pd.DataFrame(scores.round(2)).add_prefix("score_").assign(truth=truth)
    on_engine = pb.read(pl.from_pandas(table).lazy()).choose_min_score(**request_)
    assert on_engine.policy == pb.read(table).choose_min_score(**request_).policy


@pytest.fixture
def on_grid(large):
    """Predictions whose tally has every 50th score only."""
    predictions = large._predictions
    every = predictions.class_tally(1)
    predictions = replace(predictions)
    grid = replace(every.take(slice(49, None, 50)), exact=False)
    predictions.tally_cache.get(predictions, 1, lambda: [grid])
    return predictions


def test_a_band_on_a_grid_keeps_exactly_the_cells_that_it_counted(on_grid):
    chosen = choose_band(on_grid, precision=0.97, npv=0.97)
    queue = Decisions(on_grid, chosen.policy).confusion.unclassified.sum()
    assert queue % 50 == 0
    assert f"leaves {queue:,} to review" in chosen.explanation
    assert "within 50 items" in chosen.explanation


def test_a_grid_gets_the_first_stage_only(on_grid):
    tally = on_grid.class_tally(1)
    would_gain = 0
    for level in np.linspace(0.85, 0.97, 13):
        first, both = (
            tally.thresholds[proven_precise(tally.tp, tally.fp, level, 1 - 0.9, every_cut)][-1]
            for every_cut in (False, True)
        )
        chosen = choose_threshold(on_grid, precision=level, confidence_level=0.9)
        assert chosen.policy.threshold == first
        would_gain += both < first
    assert would_gain
