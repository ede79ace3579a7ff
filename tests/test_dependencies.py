"""A short use of each dependency. `make test-oldest` and `make test-newest` run only this file."""

import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from nbformat import v4, write
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import prcbook as pb
from prcbook.cli.main import main

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 2, 200)
ROWS = pd.DataFrame(
    {
        "truth": TRUTH,
        "score": (0.3 * TRUTH + 0.7 * RANDOM.random(200)).round(4),
        "region": RANDOM.choice(["Île-de-France", "Côte d'Azur"], 200),
        "day": pd.date_range("2026-01-05", periods=200).strftime("%Y-%m-%d"),
    }
)
WRITERS = {
    "rows.csv": lambda path: ROWS.to_csv(path, index=False),
    "rows.csv.gz": lambda path: ROWS.to_csv(path, index=False),
    "windows.csv": lambda path: ROWS.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252"
    ),
    "rows.xlsx": lambda path: ROWS.to_excel(path, index=False),
    "rows.jsonl": lambda path: ROWS.to_json(path, orient="records", lines=True),
    "rows.json": lambda path: ROWS.to_json(path, orient="split", index=False),
    "rows.parquet": ROWS.to_parquet,
    "rows.feather": ROWS.to_feather,
    "rows.npz": lambda path: np.savez(path, **{name: ROWS[name].tolist() for name in ROWS}),
    "folder": lambda path: ROWS.assign(part=TRUTH[::-1]).to_parquet(path, partition_cols=["part"]),
}


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def check(ev):
    assert ev.metric("roc_auc") == pytest.approx(metrics.roc_auc_score(TRUTH, ROWS.score))
    assert ev.metric("log_loss") == pytest.approx(metrics.log_loss(TRUTH, ROWS.score))
    sizes = {region: part.n for region, part in ev.by("region").items()}
    assert sizes == ROWS.region.value_counts().to_dict()
    assert len(ev.over("day", every="month").to_frame()) == 7


def test_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("demo")
    assert "Where it fails" in (tmp_path / "demo/payments.html").read_text(encoding="utf-8")
    assert (tmp_path / "demo/payments.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", WRITERS)
def test_each_reader(name, tmp_path):
    WRITERS[name](tmp_path / name)
    check(pb.read(tmp_path / name))


@pytest.mark.parametrize("engine", ["duckdb", "polars", "spark"])
def test_each_engine(engine, tmp_path, request):
    ROWS.to_parquet(path := str(tmp_path / "rows.parquet"))
    if engine == "spark":
        table = request.getfixturevalue("spark").read.parquet(path)
    else:
        module = pytest.importorskip(engine)
        table = module.read_parquet(path) if engine == "duckdb" else module.scan_parquet(path)
    check(pb.read(table))


def test_serving(tmp_path):
    model = LogisticRegression().fit(ROWS[["score"]], TRUTH)
    point = pb.from_estimator(model, ROWS[["score"]], TRUTH).choose_threshold(precision=0.9)
    served = pickle.loads(pickle.dumps(point.policy.wrap(model))).predict(ROWS[["score"]])
    assert metrics.precision_score(TRUTH, served.astype(int)) == point.metric("precision")

    WRITERS["folder"](tmp_path / "new")
    pb.Threshold(0.6).save(tmp_path / "policy.json")
    run("apply", tmp_path / "policy.json", tmp_path / "new", "-o", tmp_path / "out.parquet")
    labelled = pd.read_parquet(tmp_path / "out.parquet")
    assert (labelled.iloc[:, -1].astype(int) == (labelled.score >= 0.6)).all()


def test_a_notebook_runs_and_exports(tmp_path):
    code = "import prcbook as pb\npb.evaluate([0, 1, 1], [0.2, 0.4, 0.9]).explore()"
    cells = [v4.new_markdown_cell("| $F_1$ |\n|---|\n| high |"), v4.new_code_cell(code)]
    write(v4.new_notebook(cells=cells), notebook := tmp_path / "notebook.ipynb")
    page, handout = tmp_path / "out.html", tmp_path / "out.pdf"
    run("export", notebook, "--execute", "-o", page, "-o", handout)
    assert ">high</td>" in page.read_text(encoding="utf-8")
    assert handout.read_bytes().startswith(b"%PDF")
