PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := runs/demo

.PHONY: demo test lint install dist

demo: $(DEMO)/results.json
	$(BIN)/idrr predict --model $(DEMO) examples/pairs.csv

test: $(VENV)/.dev
	$(BIN)/python -m pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.installed

dist: $(VENV)/.installed
	$(BIN)/pip install --quiet build
	$(BIN)/python -m build

$(DEMO)/results.json: | $(VENV)/.installed
	$(BIN)/accelerate launch --num_processes 1 --num_machines 1 --mixed_precision no --dynamo_backend no \
		train_scripts/train_sde.py --data sample --encoder sentence-transformers/all-MiniLM-L6-v2 \
		--output_dir $(DEMO) --resume_from_checkpoint last

# The release of torch that we test with goes first, so that no dependency chooses another.
$(VENV)/.installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[all]'
	touch $@
