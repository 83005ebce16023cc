# Needs only Python 3.11 or later, make and git. Everything is installed under .uv/ and .venv/.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin

DATA ?= ../shared/data

.PHONY: demo test lint clean models linker encoder-linker cross-encoder trackers hindsight mending makkonen countries categories follows

demo: .venv/.runnable
	@$(BIN)/firststory demo

# The tests start hundreds of processes, which are several times slower to start without bytecode.
# They keep every core busy, so threads for matrix products would only wait for one another.
test: .venv/.testable
	PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.testable
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rebuilds every shipped model from the *-train files and tools/labels. Each has a target of its own, and -j runs them side by side.
DAILY = $(sort $(wildcard $(DATA)/daily/*-train.*))
LABELLED = $(patsubst tools/labels/daily/%.txt,build/daily/%-train.jsonl,$(sort $(wildcard tools/labels/daily/*.txt)))
# The linker gains nothing from more than ten of those, and they would outweigh its other kinds of stream.
FEEDS = $(DAILY) $(filter $(addprefix build/daily/,business% mixed% long-b% long-c% long-d% tech-b% tech-c% world-c% world-d% world-e%),$(LABELLED))
EVENTS = $(sort $(wildcard $(DATA)/events/*-train.*))
CHRONICLE = $(DATA)/storylines/chronicle-train.jsonl.xz
# A shooting's event runs from the crime to the verdict, so that stream also shows what is not one storyline.
STORYLINES = $(FEEDS) $(CHRONICLE) $(DATA)/events/shootings-train.jsonl.xz
LINKER = $(BIN)/firststory train $(FEEDS) $(EVENTS) $(addprefix --storylines ,$(STORYLINES)) --from-scratch
TRACKER = $(BIN)/firststory train $(CHRONICLE) $(EVENTS) --tracking --from-scratch
PACKAGE = src/firststory

models: linker encoder-linker cross-encoder trackers hindsight mending makkonen countries categories follows

$(LABELLED) &: $(wildcard tools/labels/daily/*.txt) | .venv/.testable
	$(BIN)/python tools/labelled_streams.py $(DATA) build/daily

linker: $(LABELLED)
	$(LINKER) -o $(PACKAGE)/detection/linker/models/default.npz

encoder-linker: $(LABELLED)
	$(LINKER) --encoder multilingual -o $(PACKAGE)/detection/linker/models/encoder.npz

cross-encoder: encoder-linker
	$(UV) run --no-sync --with torch tools/fit_cross_encoder.py $(DAILY) $(LABELLED) $(filter %/politics-train.jsonl.xz %/shootings-train.jsonl.xz,$(EVENTS))

trackers: .venv/.testable
	$(TRACKER) -o $(PACKAGE)/tracking/models/default.npz
	$(TRACKER) --encoder minilm -o $(PACKAGE)/tracking/models/encoder.npz

hindsight: linker
	$(BIN)/python tools/fit_hindsight.py --events $(FEEDS) $(EVENTS) --storylines $(sort $(STORYLINES) $(LABELLED))

mending: linker
	$(BIN)/python tools/fit_mending.py --events $(DAILY) $(LABELLED) $(EVENTS) --storylines $(sort $(STORYLINES) $(LABELLED))

follows: mending countries categories
	$(BIN)/python tools/fit_follows.py $(DAILY) $(LABELLED) $(CHRONICLE)

makkonen: .venv/.testable
	$(BIN)/python tools/fit_makkonen.py $(EVENTS)

countries: $(LABELLED)
	$(BIN)/python tools/fit_countries.py $(DATA)/other/rss-2023.jsonl.xz $(DAILY) $(LABELLED)

categories: $(LABELLED)
	$(UV) run --no-sync --with wordfreq python tools/fit_categories.py $(DATA)/other/rss-2023.jsonl.xz $(DAILY) $(LABELLED)

clean:
	rm -rf .uv .venv build

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv

.venv/.runnable: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --no-dev --python $(PYTHON)
	@touch $@

.venv/.testable: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --python $(PYTHON)
	@touch $@
