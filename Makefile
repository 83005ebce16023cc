# Needs only Python 3.11 or later, make and git. Everything is installed under .uv/ and .venv/.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin
SOURCE := $(shell find src -name '*.py')

.PHONY: demo test lint clean

demo: .venv/.runnable .venv/.compiled
	@$(BIN)/firststory demo

test: .venv/.testable .venv/.compiled
	$(BIN)/pytest -q -n auto

lint: .venv/.testable
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .uv .venv

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv

.venv/.runnable: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --no-dev --python $(PYTHON)
	@touch $@

.venv/.testable: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --python $(PYTHON)
	@touch $@

# Numba does not notice when a function that a cached kernel calls has changed in another file.
.venv/.compiled: $(SOURCE)
	@find src -name '*.nb[ic]' -delete
	@mkdir -p .venv && touch $@
