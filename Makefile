PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: certify test lint recheck verdicts lowest tree

certify: $(READY) tree
	$(BIN)/certiform certify

test: $(READY) tree
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

recheck: $(READY)
	$(BIN)/certiform recheck

# Decides each shipped claim that has a recorded verdict, and took under SECONDS then.
SECONDS ?= inf
verdicts: $(READY)
	$(BIN)/python benchmarks/prover.py --check --decided --jobs 2 --under $(SECONDS)

lowest: $(READY)
	.ci/lowest

lint: $(READY) tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .tree && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache
	cd .tree && ../$(BIN)/lint-imports ../pyproject.toml --no-cache

# The package as it is installed, in links: mypy and editors cannot follow `package-dir`.
tree:
	@rm -rf .tree
	@mkdir -p .tree/certiform
	@cd .tree/certiform && ln -s ../../certiform/* ../../figures ../../theory ../../verify .
	@cp -RP .tree/certiform .tree/stubs && ln -s __init__.py .tree/stubs/__init__.pyi

# z3 comes as a wheel or not at all: pip then picks the newest one that this machine can run.
# The link shows the tree to type checkers in any project that uses this environment.
$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --only-binary z3-solver --editable '.[dev]'
	cd .venv/lib/python*/site-packages && ln -sfn ../../../../.tree/stubs certiform-stubs
	touch $@
