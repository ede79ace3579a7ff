"""Matrices held by their occupied cells, against dense ones and scikit-learn."""

import json
import tracemalloc

import numpy as np
import pytest
from sklearn import metrics

import prcbook as pb
from prcbook.core.metrics.registry import METRICS
from prcbook.core.tally.confusion import SparseTable
from prcbook.uncertainty.shifts import matrix_change

OVERALL = [name for name, metric in METRICS.items() if metric.kind == "overall"]


def answers(classes, rows, seed=0):
    random = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), random.integers(classes, size=rows - classes)]
    pred = np.where(random.random(rows) < 0.7, truth, random.integers(classes, size=rows))
    return truth, pred, random.random(rows)


def evaluated(classes, rows, seed=0, **options):
    truth, pred, top = answers(classes, rows, seed)
    return pb.evaluate(truth, y_pred=pred, top_score=top, labels=range(classes), **options)


@pytest.mark.parametrize("rows", [0, 5, 500])
@pytest.mark.parametrize("weights", [None, np.int64, np.float64])
def test_a_sparse_table_is_the_dense_one(rows, weights):
    random = np.random.default_rng(rows)
    down, across = random.integers(7, size=rows), random.integers(9, size=rows)
    given = weights and random.integers(3, size=rows).astype(weights)
    dense = np.zeros((7, 9), weights or np.int64)
    np.add.at(dense, (down, across), 1 if given is None else given)
    table = SparseTable.tabulate(down, across, (7, 9), given)
    np.testing.assert_array_equal(table.dense(), dense, strict=True)
    np.testing.assert_array_equal((table.rows, table.columns), np.nonzero(dense))
    np.testing.assert_array_equal(table.at(*np.indices((7, 9))), dense)
    np.testing.assert_array_equal(table.row_sums(), dense.sum(axis=1))
    np.testing.assert_array_equal(table.column_sums(), dense.sum(axis=0))
    np.testing.assert_array_equal(SparseTable.sum([table, table]).dense(), 2 * dense)
    folded = table.regrouped(np.arange(7)[::-1], np.arange(9) % 3, (7, 3))
    np.testing.assert_array_equal(folded.dense(), dense[::-1].reshape(7, 3, 3).sum(axis=1))


@pytest.mark.parametrize("weighted", [False, True])
def test_many_classes_agree_with_scikit_learn(weighted):
    truth, pred, top = answers(600, 3000)
    given = {"sample_weight": top if weighted else None}
    ev = pb.evaluate(truth, y_pred=pred, labels=range(600), **given)
    matrix = metrics.confusion_matrix(truth, pred, **given)
    np.testing.assert_allclose(ev.confusion().counts, matrix)
    cells = ev.confusion().cells()
    np.testing.assert_allclose(cells["count"], matrix[cells.true, cells.predicted])
    assert len(cells) == np.count_nonzero(matrix)
    np.testing.assert_allclose(
        ev.confusion("row").to_frame(),
        metrics.confusion_matrix(truth, pred, normalize="true", **given),
    )
    theirs = {
        "f1_macro": metrics.f1_score(truth, pred, average="macro", **given),
        "mcc": metrics.matthews_corrcoef(truth, pred, **given),
        "quadratic_kappa": metrics.cohen_kappa_score(truth, pred, weights="quadratic", **given),
        "linear_kappa": metrics.cohen_kappa_score(truth, pred, weights="linear", **given),
    }
    assert {name: ev.metric(name) for name in theirs} == pytest.approx(theirs)


def test_json_has_every_cell_up_to_2000_classes_and_the_occupied_ones_after():
    full = evaluated(2000, 4000).to_dict()
    assert (np.sum(full["confusion"]), "confusion_cells" in full) == (4000, False)
    truth, pred, top = answers(2001, 4000)
    stored = json.loads(json.dumps(evaluated(2001, 4000).at(pb.MinScore(0.25)).to_dict()))
    cells, kept = stored["confusion_cells"], top >= 0.25
    matrix = np.zeros((2001, 2001), int)
    matrix[cells["true"], cells["predicted"]] = cells["count"]
    theirs = metrics.confusion_matrix(truth[kept], pred[kept], labels=range(2001))
    assert stored["confusion"] is None
    assert (matrix == theirs).all()
    assert stored["unclassified"] == np.bincount(truth[~kept], minlength=2001).tolist()


def test_a_trend_reads_both_forms_of_a_stored_matrix(tmp_path, monkeypatch):
    def trend(most):
        monkeypatch.setattr("prcbook.api.matrices.MOST_CLASSES_IN_FULL", most)
        paths = {month: tmp_path / f"{most}-{month}.json" for month in (1, 2)}
        for month, path in paths.items():
            pb.report(evaluated(5, 200, month).at(pb.MinScore(0.25)), path)
        return json.loads(paths[1].read_text())["confusion"], pb.trend(paths).to_dict()

    (matrix, full), (nothing, sparse) = trend(5), trend(4)
    assert (len(matrix), nothing) == (5, None)
    assert sparse == full


def test_no_result_spells_out_the_matrix_of_thousands_of_classes():
    ev, other = evaluated(5000, 10_000), evaluated(5000, 10_000, seed=1)
    truth, pred, top = answers(5000, 10_000)
    point = ev.at(pb.MinScore(0.5))
    tracemalloc.start()
    shown = repr(point.confusion("column"))
    total = pb.Costs(fp=3, review=1).total(point)
    changes = matrix_change(ev._decisions, other._decisions, paired=False).largest(3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "25,000,000 cells" in shown
    assert len(changes) == 3
    assert total == 3 * np.sum((truth != pred) & (top >= 0.5)) + np.sum(top < 0.5)
    assert peak < 5000**2 / 2


@pytest.mark.parametrize("name", [*OVERALL, "f1_macro", "specificity_macro", "f1_weighted"])
def test_absent_classes_change_no_interval(name):
    truth, pred, top = answers(6, 300)
    few = pb.evaluate(truth, y_pred=pred, top_score=top)
    many = pb.evaluate(7 * truth, y_pred=7 * pred, top_score=top, labels=range(50))
    ours, theirs = (ev.at(pb.MinScore(0.2)).interval(name) for ev in (many, few))
    assert ours == pytest.approx(theirs)
