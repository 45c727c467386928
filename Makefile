PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint library book wheel environment

demo: environment
	$(BIN)/derive check examples/hoeffding.md
	$(BIN)/derive size hoeffding epsilon=0.05 delta=0.01

test: environment
	$(BIN)/python -m pytest -n 2

lint: environment
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

library: environment
	$(BIN)/derive check --library proofs/

# The whole library as LaTeX, which must pass the same check.
book: environment
	$(BIN)/derive show --proof --format latex -o .venv/book.tex
	$(BIN)/derive check --library .venv/book.tex

wheel: environment
	$(BIN)/python tests/installed.py

environment: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
