PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# CI passes PIP_FLAGS="-c .ci/constraints.txt".
PIP_FLAGS ?=

.PHONY: audit gate test lint fuzz clean

audit: $(VENV)/.installed
	$(BIN)/proofs-check audit

gate: $(VENV)/.installed
	$(BIN)/proofs-check gate

test: $(VENV)/.installed-dev
	@# Many tests start the command, which must not compile it anew each time if PYTHONDONTWRITEBYTECODE is set.
	$(BIN)/python -m compileall -q -j 2 proofs_check theory numerics
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The soundness properties and the parsers' fuzz tests, on many more examples.
fuzz: $(VENV)/.installed-dev
	PROOFS_CHECK_FUZZ=30 $(BIN)/pytest -n 2 $$(grep -rlE 'PROOFS_CHECK_FUZZ|fuzz\(' tests --include='test_*.py')

clean:
	rm -rf $(VENV) build dist *.egg-info .proofs-check-cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS) -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS) -e '.[dev]'
	@touch $@ $(VENV)/.installed
