PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-slow test-live lint bench

demo: $(READY)  ## Run the built-in town on rules, and trace its concert
	$(BIN)/townsfolk run town --out demo.db --force
	$(BIN)/townsfolk trace demo.db concert

test: $(READY)
	$(BIN)/pytest -n auto

test-slow: $(READY)  ## The checks that `make test` runs in small, at their full size
	$(BIN)/pytest -n auto -m slow

test-live: $(READY)  ## Needs Ollama or micromamba; downloads a small model
	$(BIN)/pytest -m live --durations=3

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.model_cost
	$(BIN)/python -m benchmarks.smallville
	$(BIN)/python -m benchmarks.werewolf
	$(BIN)/python -m benchmarks.market
	$(BIN)/python -m benchmarks.viewer

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
