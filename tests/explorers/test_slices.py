"""`explore(by=...)`: every slice's figures equal those of `by()` at the policy on show."""

import nbformat
import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook._utils.formatting import percent
from prcbook.explorers.fallback import fallback
from prcbook.explorers.packing import unpack
from tests.explorers.cases import binary, binary_columns, multiclass, multilabel, weights
from tests.explorers.screen import policy_in

N = 400
REGIONS = np.array(["north", "<b>south</b>", "east"])[np.arange(N) % 3]
CASES = {
    "binary": (binary(N), pb.Threshold(0.43210987)),
    "weighted band": (binary(N, sample_weight=weights(N)), pb.Band(0.123456, 0.654321)),
    "multiclass": (multiclass(N, 3), pb.MinScore({0: 0.612345, 1: 0.7, 2: None})),
    "weighted classes": (multiclass(N, 3, sample_weight=weights(N)), pb.MinScore(0.612345)),
    "multilabel": (multilabel(N), pb.Threshold(0.345)),
}


def pick(screen, name):
    screen.find(".pbx-picker select").select_option(label=name)


def check_table(screen, parts):
    read = """rows => rows.map(row => [row.cells[0].textContent, [...row.cells].slice(2).map(
        cell => [cell.dataset.figure, ...[...cell.children].map(one => one.textContent)])])"""
    rows = dict(screen.find(".pbx-slices tbody tr").evaluate_all(read))
    assert list(rows) == list(parts)
    policy = policy_in(screen.read())
    for name, cells in rows.items():
        screen.check_figures(parts[name].at(policy), cells)


@pytest.mark.parametrize("case", CASES)
def test_the_table_and_each_slice_that_is_picked(explore, case):
    ev, policy = CASES[case]
    sliced = ev.by(REGIONS)
    parts = {"All items": ev, **{name: sliced[name] for name in sorted(sliced)}}
    screen = explore(ev.at(policy), by=REGIONS)
    check_table(screen, parts)
    pick(screen, "east")
    assert screen.check(parts["east"], label=0 if case == "multilabel" else None) == policy
    assert screen.check_intervals(parts["east"]) == {}
    if case == "multiclass":
        screen.press("One minimum")
    screen.drag_to(0.8)
    screen.settle()
    check_table(screen, parts)
    screen.press("<b>south</b>")
    screen.check(parts["<b>south</b>"], label=0 if case == "multilabel" else None)
    if case == "multiclass":
        screen.press("1")
        rest = {name: part.one_vs_rest(1) for name, part in parts.items()}
        screen.check(rest["<b>south</b>"])
        check_table(screen, rest)


def test_targets_and_a_prevalence_are_for_all_items_and_rows_are_the_slices(explore):
    truth, scores = binary_columns(N)
    kind = np.where(truth | (np.arange(N) % 2), "mixed", "no positives")
    ev = pb.evaluate(truth, scores, data=pd.DataFrame({"kind": kind}))
    screen = explore(ev, by="kind", embed_rows=True)
    pick(screen, "no positives")
    screen.aim("precision at least 90%")
    assert screen.policy == ev.choose_threshold(precision=0.9).policy
    screen.find(".pbx-matrix .pbx-cell").first.click()
    assert {row[-1] for row in screen.rows()[1:]} == {"no positives"}
    screen.root.get_by_role("spinbutton", name="Prevalence in percent").fill("2")
    pick(screen, "mixed")
    screen.check(ev.reweight({1: 0.02}).by("kind")["mixed"])


def test_the_picture_shows_the_slice_that_was_left_and_all_of_them():
    ev = pb.read(pb.datasets.payments())
    explorer = ev.explore(by="channel")
    assert [own["name"] for own in unpack(explorer._data)["slices"]] == sorted(ev.by("channel"))
    explorer._view = {**explorer._view, "slice": sorted(ev.by("channel")).index("phone")}
    picture = fallback(explorer._state)
    assert "channel: phone" in picture
    for part in ev.at(explorer.policy).by("channel").values():
        assert percent(part.metric("recall")) in picture


def test_ranges_and_refusals():
    ev, ages = binary(N), np.arange(N)
    names = [own["name"] for own in unpack(ev.explore(by=ages, bins=[40])._data)["slices"]]
    assert names == ["under 40", "40 and up"]
    with pytest.raises(pb.InputError, match="400 slices, and an explorer shows at most 50"):
        ev.explore(by=ages)
    with pytest.raises(pb.InputError, match="Name the column in `by=`"):
        ev.explore(bins=[40])


def test_a_report_has_the_first_column_that_fits(tmp_path, visit):
    data = pd.DataFrame({"shop": np.arange(N) % 51, "region": REGIONS})
    ev = pb.evaluate(*binary_columns(N), data=data)
    pb.report(ev, tmp_path / "report.ipynb", by=["shop", "region"])
    notebook = nbformat.read(tmp_path / "report.ipynb", 4)
    assert any(cell.source.endswith("explore(by='region')") for cell in notebook.cells)
    screen = visit(notebook)
    pick(screen, "north")
    screen.check(ev.by("region")["north"])
