PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench screenshots snapshots reference

run: .venv/installed
	@$(BIN)/qtui $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

screenshots: .venv/installed-dev
	$(BIN)/python -m tests.screenshots

snapshots: .venv/installed-dev
	QTUI_UPDATE_SNAPSHOTS=1 $(BIN)/pytest -q tests/ui/test_screens.py

reference: .venv/installed-dev
	$(BIN)/python -m tests.reference

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q qtui
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
