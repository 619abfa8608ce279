PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test suite lint types style pins

install: $(INSTALLED)

# Imports take twice as long without bytecode.
$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --requirement requirements.txt
	$(BIN)/uv pip install --quiet --python .venv --no-deps --editable .
	$(BIN)/python -m compileall -q src flows
	touch $@

demo: install
	$(BIN)/fraudml demo

# mypy's first run takes over a minute on one core, so it goes beside the rest.
test: install
	$(MAKE) --no-print-directory --jobs=2 types suite

suite: style .venv/duckdb1
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup \
		--no-loadscope-reorder $(PYTEST_ARGS)

# An old client, to test that the warehouse opens in it.
.venv/duckdb1: | $(INSTALLED)
	$(BIN)/uv pip install --quiet --python .venv --target $@ --only-binary :all: \
		--resolution lowest-direct 'duckdb>=1.0,<2'

lint: types style

types: install
	$(BIN)/mypy

style: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt_project --processes 0

pins: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra keras --extra dev --output-file requirements.txt pyproject.toml
