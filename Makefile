PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: certify test lint recheck

certify: $(READY)
	$(BIN)/certiform certify

test: $(READY)
	$(BIN)/pytest

recheck: $(READY)
	$(BIN)/certiform recheck

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# z3 comes as a wheel or not at all: pip then picks the newest one that this machine can run.
$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --only-binary z3-solver --editable '.[dev]'
	touch $@
