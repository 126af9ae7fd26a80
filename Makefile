# Each target sets up what it needs. `make demo CONDA=` uses a plain venv even where conda exists.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL = -m pip install --quiet

.PHONY: demo test lint keywords bench

demo: .venv/.installed
	mkdir -p out/demo
	cp jobs/examples/* out/demo
	$(BIN)/levelrank rate jobs/examples/stevens.csv --no-home --anchor EDINA=1000
	$(BIN)/levelrank simulate --teams 3000 --seed 1 -o out/demo/simulated.csv
	$(BIN)/levelrank run out/demo/nightly.toml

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

# `make bench GAMES=FILE` races the peers on that file, and leaves the manual alone.
bench: .venv/.dev-installed .venv-bench/.installed
	mkdir -p out
	$(BIN)/python -m compileall -q engine jobs
	$(BIN)/pytest --benchmark-json out/bench.json --benchmark-quiet \
		$(if $(GAMES),bench/test_peers.py --games="$(GAMES)",bench)
	$(BIN)/python -m bench.report out/bench.json $(if $(GAMES),,docs/performance.md)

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
