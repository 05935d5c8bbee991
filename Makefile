PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIN := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make requirements" pyproject.toml

.PHONY: run test lint requirements

run: $(VENV)/installed
	$(BIN)/python driver.py examples out
	$(BIN)/sepsiscast evaluate examples out

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

requirements: $(VENV)/installed-dev
	$(BIN)/pip install --quiet uv
	$(PIN) -o requirements.txt
	$(PIN) --extra serve -c requirements.txt -o requirements-serve.txt

$(VENV)/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed requirements-serve.txt
	$(BIN)/pip install --quiet -c requirements-serve.txt -e '.[dev]'
	touch $@
