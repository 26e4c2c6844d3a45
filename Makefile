PYTHON ?= python3
BIN := .venv/bin
RIVALS_PYTHON ?= python3.12
INSTALLED := .venv/.installed
READY := .venv/.ready
RIVALS := .venv-rivals/.ready
VIEW := $(BIN)/townsfolk view demo.db --size 1920x1080 --force --screenshot docs/pictures

.PHONY: demo test test-slow test-live test-full lint bench pictures notebooks reference

demo: $(INSTALLED)  ## Install with no extras, run the built-in town on rules, and trace its concert
	$(BIN)/townsfolk run town --out demo.db --force
	$(BIN)/townsfolk trace demo.db concert

test: $(READY)
	$(BIN)/pytest -n auto

test-slow: $(READY)  ## The notebooks, the manual, the wheel, and the tests of many processes or games
	$(BIN)/pytest -n auto -m "slow and not full"

test-live: $(READY)  ## Needs Ollama or micromamba; downloads small models for language and speech
	$(BIN)/pytest -m "live and not full" --durations=3

test-full: $(READY)  ## The checks that are too long for CI; needs what test-live does
	$(BIN)/pytest -m full

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) $(RIVALS)  ## The figures of docs/performance.md; the rivals need Python 3.12
	$(BIN)/python -m benchmarks.targets
	$(BIN)/python -m benchmarks.model_cost
	$(BIN)/python -m benchmarks.smallville
	$(BIN)/python -m benchmarks.werewolf
	$(BIN)/python -m benchmarks.market
	$(BIN)/python -m benchmarks.societies
	$(BIN)/python -m benchmarks.search
	$(BIN)/python -m benchmarks.viewer
	$(BIN)/python -m benchmarks.studies
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.voice
	$(BIN)/python -m benchmarks.cities

pictures: $(READY)  ## Draw the pictures of the README and the docs again
	$(BIN)/townsfolk view examples/supper/supper.db --size 1920x1080 --force --screenshot docs/pictures/supper.png \
		--at "day 2 19:15"
	$(BIN)/townsfolk run town --out demo.db --force
	$(VIEW)/town.png --at "day 2 18:09" --select Nora
	$(VIEW)/trace.png --at "day 2 17:00" --trace concert
	$(BIN)/townsfolk run werewolf --seed 3 --out demo.db --force
	$(VIEW)/werewolf.png
	$(BIN)/townsfolk run arena --set strategies=cartel,cartel,cartel,undercutter --set days=120 --out demo.db --force
	$(VIEW)/arena.png
	$(BIN)/python -c "import townsfolk as tf; tf.compare('examples/goods/goods.db').plot('path').figure.savefig('docs/pictures/people.png', dpi=130)"

notebooks: $(READY)  ## Execute the notebooks, and store their output
	$(BIN)/python -m tests.support.notebooks

reference: $(READY)  ## Write docs/reference.md from the docstrings
	$(BIN)/python -m tests.support.reference

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(INSTALLED)

$(RIVALS):
	PYENV_VERSION=3.12 $(RIVALS_PYTHON) -m venv .venv-rivals
	.venv-rivals/bin/python -m pip install --quiet gdm-concordia==2.4.0 textarena==0.7.4
	touch $@
