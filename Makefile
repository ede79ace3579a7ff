# Each target makes .venv and installs what it needs. Only Python 3.11+ and make are assumed.
PYTHON ?= python3
# A version for uv to find or fetch, or the path of an interpreter.
NEWEST_PYTHON ?= 3.15
BIN := .venv/bin

.PHONY: demo test test-quick test-oldest test-newest lint lab bench

demo: .venv/.has-base
	$(BIN)/prcbook demo

test: .venv/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

QUICK := prcbook tests/test_snapshots.py tests/_utils tests/api tests/gates tests/estimators \
	tests/core/tally tests/core/data tests/core/metrics/test_against_sklearn.py

test-quick: .venv/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4 $(QUICK) $(ARGS)

test-oldest: PYTHON_TRIED = 3.11
test-oldest: RESOLUTION = lowest-direct
test-newest: PYTHON_TRIED = $(NEWEST_PYTHON)
test-newest: RESOLUTION = highest
test-oldest test-newest: test-%: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(PYTHON_TRIED) .venv/$*
	$(BIN)/uv pip install --quiet --python .venv/$* --resolution $(RESOLUTION) --editable '.[lab,duckdb,polars,spark]'
	$(BIN)/uv pip install --quiet --python .venv/$* hypothesis nbval openpyxl pytest pytest-xdist
	.venv/$*/bin/pytest tests/test_dependencies.py $(ARGS)

lint: .venv/.has-lint .venv/.has-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy --strict

lab: .venv/.has-lab
	$(BIN)/prcbook lessons course --open -- $(ARGS)

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
