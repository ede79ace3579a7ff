"""An explorer's shortcut for many rows, against a count at every score."""

import numpy as np
import pytest

import prcbook as pb
from prcbook.explorers.subsets import Subset
from tests.explorers.cases import class_columns


@pytest.mark.parametrize("digits", [2, 7])
def test_many_rows_give_the_same_members_and_counts(digits):
    truth, scores = class_columns(50_000, 26)
    predictions = pb.evaluate(truth, scores.round(digits))._predictions
    subset, cuts = Subset(predictions, "multiclass"), np.linspace(0, 1, 101)
    for index in (0, 1, 25, 7, 0):
        member, plain = subset.member(index), predictions.one_vs_rest(index)
        assert (member.labels, member.tie_order) == (plain.labels, plain.tie_order)
        for column in ("truth", "pred", "scores"):
            np.testing.assert_array_equal(getattr(member, column), getattr(plain, column))
        ours, full = subset.tally(index), plain.class_tally(1)
        assert (len(ours) < len(full)) == (digits == 7)
        np.testing.assert_array_equal(ours.above(cuts), full.above(cuts))
        assert ours.average_precision == pytest.approx(full.average_precision)
