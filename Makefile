# Needs only Python 3.11 or later, make and git. Everything is installed under .uv/ and .venv/.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin

DATA ?= ../shared/data

.PHONY: demo test lint models clean

demo: .venv/.runnable
	@$(BIN)/firststory demo

test: .venv/.testable
	$(BIN)/pytest -q -n auto

lint: .venv/.testable
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rebuilds every shipped model from the *-train files alone, with unlabelled feed items as background.
EVENTS = $(sort $(wildcard $(DATA)/events/*-train.*))
CHRONICLE = $(DATA)/storylines/chronicle-train.jsonl.xz
# A shooting's event runs from the crime to the verdict, so that stream also shows what is not one storyline.
LINKER = $(EVENTS) --storylines $(CHRONICLE) --storylines $(DATA)/events/shootings-train.jsonl.xz \
	--from-scratch --background $(DATA)/other/rss-en.jsonl.xz
PACKAGE = src/firststory

models: .venv/.testable
	$(BIN)/firststory train $(LINKER) -o $(PACKAGE)/detection/linker/models/default.npz
	$(BIN)/firststory train $(LINKER) --encoder minilm -o $(PACKAGE)/detection/linker/models/encoder.npz
	$(BIN)/firststory train $(CHRONICLE) $(EVENTS) --tracking --from-scratch -o $(PACKAGE)/tracking/models/default.npz
	$(BIN)/firststory train $(CHRONICLE) $(EVENTS) --tracking --from-scratch --encoder minilm -o $(PACKAGE)/tracking/models/encoder.npz
	$(BIN)/python tools/fit_hindsight.py $(DATA)
	$(BIN)/python tools/fit_makkonen.py $(EVENTS)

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
