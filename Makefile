# Needs only Python 3.11 or later, make and git. Everything is installed under .uv/ and .venv/.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin

DATA ?= ../shared/data

.PHONY: demo test lint clean models linker encoder-linker trackers hindsight makkonen countries categories

demo: .venv/.runnable
	@$(BIN)/firststory demo

test: .venv/.testable
	$(BIN)/pytest -q -n auto

lint: .venv/.testable
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rebuilds every shipped model from the *-train files and tools/labels. Each has a target of its own, and -j runs them side by side.
DAILY = $(sort $(wildcard $(DATA)/daily/*-train.*))
LABELLED = $(patsubst tools/labels/daily/%.txt,build/daily/%-train.jsonl,$(sort $(wildcard tools/labels/daily/*.txt)))
EVENTS = $(sort $(wildcard $(DATA)/events/*-train.*))
CHRONICLE = $(DATA)/storylines/chronicle-train.jsonl.xz
# A shooting's event runs from the crime to the verdict, so that stream also shows what is not one storyline.
STORYLINES = $(DAILY) $(CHRONICLE) $(DATA)/events/shootings-train.jsonl.xz
LINKER = $(BIN)/firststory train $(DAILY) $(EVENTS) $(addprefix --storylines ,$(STORYLINES)) --from-scratch
TRACKER = $(BIN)/firststory train $(CHRONICLE) $(EVENTS) --tracking --from-scratch
PACKAGE = src/firststory

models: linker encoder-linker trackers hindsight makkonen countries categories

$(LABELLED) &: $(wildcard tools/labels/daily/*.txt) | .venv/.testable
	$(BIN)/python tools/labelled_streams.py $(DATA) build/daily

linker: .venv/.testable
	$(LINKER) -o $(PACKAGE)/detection/linker/models/default.npz

encoder-linker: .venv/.testable
	$(LINKER) --encoder multilingual -o $(PACKAGE)/detection/linker/models/encoder.npz

trackers: .venv/.testable
	$(TRACKER) -o $(PACKAGE)/tracking/models/default.npz
	$(TRACKER) --encoder minilm -o $(PACKAGE)/tracking/models/encoder.npz

hindsight: linker
	$(BIN)/python tools/fit_hindsight.py $(DATA)

makkonen: .venv/.testable
	$(BIN)/python tools/fit_makkonen.py $(EVENTS)

countries: .venv/.testable
	$(BIN)/python tools/labelled_streams.py $(DATA) .venv/streams
	$(BIN)/python tools/fit_countries.py $(DATA)/other/rss-2023.jsonl.xz $(DAILY) .venv/streams/*-train.jsonl

categories: $(LABELLED)
	$(UV) run --no-sync --with wordfreq python tools/fit_categories.py $(DATA)/other/rss-2023.jsonl.xz $(DAILY) $(LABELLED)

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
