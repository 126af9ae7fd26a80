# Each target sets up what it needs. `make demo CONDA=` uses a plain venv even where conda exists.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL = -m pip install --quiet

.PHONY: demo test lint keywords bench

# The first run replays the night of a week before, so that the site has movers to show.
demo: .venv/.installed
	rm -rf out/demo
	mkdir -p out/demo
	cp jobs/examples/demo.toml out/demo
	$(BIN)/levelrank rate jobs/examples/stevens.csv --no-home --anchor EDINA=1000
	$(BIN)/python jobs/examples/invent_leagues.py out/demo
	$(BIN)/levelrank simulate --teams 3000 --seed 1 -o out/demo/simulated.csv
	$(BIN)/levelrank run out/demo/demo.toml --until 2026-01-17
	$(BIN)/levelrank run out/demo/demo.toml
	@echo "Open file://$(CURDIR)/out/demo/site/index.html in a browser."

test: .venv/.dev-installed
	$(BIN)/pytest --numprocesses auto --benchmark-disable

lint: .venv/.dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to the options, write the typed keywords anew.
keywords: .venv/.dev-installed
	$(BIN)/python tools/write_keywords.py

# `make bench ONLY="pytest's arguments"` runs some entries, and merges them with the last results.
# `make bench GAMES=FILE` races the peers on that file, and leaves the manual alone.
RESULTS = out/$(if $(GAMES),your-games,bench).json
ENTRIES = $(or $(ONLY),$(if $(GAMES),bench/test_peers.py --games="$(GAMES)",bench -m "not optional"))
bench: .venv/.dev-installed .venv-bench/.installed
	mkdir -p out
	$(if $(ONLY),,rm -f $(RESULTS))
	$(BIN)/python -m compileall -q engine jobs
	$(BIN)/pytest --benchmark-quiet --continue-on-collection-errors --results=$(RESULTS) $(ENTRIES); \
	status=$$?; $(BIN)/python -m bench.report $(RESULTS) $(if $(GAMES),,docs/performance.md) && exit $$status

# One at a time, so that a peer which does not build shows as failed and stops no other.
.venv-bench/.installed: bench/requirements.txt | .venv-bench/.made
	grep -v '^#' $< | xargs -n 1 .venv-bench/bin/python $(PIP_INSTALL) || true
	@touch $@

.venv/.installed: pyproject.toml | .venv/.made
	$(BIN)/python $(PIP_INSTALL) --editable .
	$(BIN)/python -m compileall -q engine jobs
	@$(BIN)/python -c "from levelrank.linalg.choice import GET_CHOLMOD, has_cholmod; \
	print('Solver: CHOLMOD.' if has_cholmod() else 'Solver: dense LAPACK only. ' + GET_CHOLMOD)"
	@touch $@

.venv/.dev-installed: .venv/.installed
	$(BIN)/python $(PIP_INSTALL) --editable '.[dev,cluster]'
	@touch $@

.venv/.made .venv-bench/.made: %/.made:
ifneq ($(CONDA),)
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/$*" --file environment.yml
else
	$(PYTHON) -m venv $*
	$*/bin/python $(PIP_INSTALL) 'scikit-sparse>=0.5' >$*/scikit-sparse.log 2>&1 \
	|| echo "scikit-sparse did not build; see $*/scikit-sparse.log."
endif
	@touch $@
