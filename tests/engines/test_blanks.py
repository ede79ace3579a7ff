"""Blank predictions are unclassified on an engine, as in memory."""

import numpy as np
import pandas as pd
import pytest

import prcbook as pb


def table(classes, scored, blank=0.3):
    rng = np.random.default_rng(0)
    names, raw = np.array(list(classes), object), rng.random((120, len(classes))).round(2) + 0.01
    pred = np.where(rng.random(120) < blank, None, rng.choice(names, 120))
    scores = {f"score_{c}": raw[:, k] / raw.sum(axis=1) for k, c in enumerate(names) if scored}
    columns = {"truth": rng.choice(names, 120), "pred": pd.array(pred, "string"), **scores}
    return pd.DataFrame({**columns, "shop": rng.integers(0, 2, 120)})


@pytest.mark.parametrize(
    ("classes", "scored", "blank"), [("abc", False, 0.3), ("abc", True, 0.3), ("ab", True, 1)]
)
def test_the_same_figures_as_in_memory(lazily, classes, scored, blank):
    frame = table(classes, scored, blank)
    both = pb.read(lazily(frame), pred="pred"), pb.read(frame, pred="pred")
    assert both[0].metric("coverage") == frame["pred"].notna().mean()
    views = [lambda ev: ev, lambda ev: ev.one_vs_rest("a"), lambda ev: ev.by("shop")[1]]
    views += [lambda ev: ev.at(pb.MinScore(0.45))] * scored
    for view in views:
        ours, theirs = (view(ev).to_dict() for ev in both)
        for key in ("n", "confusion", "unclassified", "unanswered"):
            assert ours[key] == theirs[key]
        assert ours["metrics"] == pytest.approx(theirs["metrics"])
        for row, expected in zip(ours["per_class"], theirs["per_class"], strict=True):
            assert row == pytest.approx(expected)


@pytest.mark.parametrize("options", [{}, {"no_answer": "", "drop_missing": True}])
@pytest.mark.parametrize("scored", [False, True])
def test_scores_that_cannot_rank_the_blanks_are_set_aside(lazily, scored, options):
    frame = table("cab", scored)
    if scored:
        frame.loc[frame["pred"].isna(), "score_a"] = np.nan
    else:
        frame["confidence"] = np.linspace(0.4, 1, 120)
    ours, theirs = pb.read(lazily(frame), **options), pb.read(frame, **options)
    assert (ours.n, ours.metric("coverage")) == (120, frame["pred"].notna().mean())
    for key in ("labels", "confusion", "unclassified"):
        assert ours.to_dict()[key] == theirs.to_dict()[key]
    assert any("were not used" in note for note in ours.notes)
