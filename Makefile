PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint library book exports wheel git-url oldest bench environment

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

# The same for each theorem on its own, and for each kind of bound. It needs pdflatex.
exports: environment
	$(BIN)/python tests/exported.py

# Each of these installs derive in an empty environment, and runs it away from the checkout.
wheel:
	$(PYTHON) tests/installed.py

git-url:
	$(PYTHON) tests/installed.py "git+file://$(CURDIR)"

oldest:
	$(PYTHON) tests/installed.py --oldest

# make bench PARTS="real sizes" runs some parts. PARTS=--record also writes docs/benchmarks.md.
bench: environment
	$(BIN)/python -m benchmarks $(PARTS)

environment: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
