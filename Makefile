# Each target makes .venv and installs what it needs. Only Python 3.11+ and make are assumed.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint lab bench

demo: .venv/.has-base
	$(BIN)/prcbook demo

test: .venv/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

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

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
