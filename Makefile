PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: certify test lint recheck verdicts tree

certify: $(READY)
	$(BIN)/certiform certify

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

recheck: $(READY)
	$(BIN)/certiform recheck

# Twice the time that the record had, so that a slower machine loses no verdict.
verdicts: $(READY)
	$(BIN)/python benchmarks/prover.py --check --decided --seconds 20 --jobs 2

lint: $(READY) tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .tree && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache
	cd .tree && ../$(BIN)/lint-imports ../pyproject.toml --no-cache

# The package as it is installed, in links: mypy and editors cannot follow `package-dir`.
tree:
	rm -rf .tree
	mkdir -p .tree/certiform
	cd .tree/certiform && ln -s ../../certiform/* ../../figures ../../theory ../../verify .

# z3 comes as a wheel or not at all: pip then picks the newest one that this machine can run.
$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --only-binary z3-solver --editable '.[dev]'
	touch $@
