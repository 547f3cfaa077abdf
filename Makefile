PYTHON ?= python3
DIR ?= my-corpus
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses=auto --maxprocesses=4

.PHONY: demo start test test-all lint

demo: .venv/installed
	$(BIN)/paraloom demo $(ARGS)

start: .venv/installed
	$(BIN)/paraloom start "$(DIR)" $(ARGS)

test: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/installed-dev
	$(PYTEST) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Paraloom needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Paraloom and its libraries into .venv. This takes a minute or two."
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Paraloom and its test tools into .venv. This takes a minute or two."
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable '.[dev]'
	@touch $@ .venv/installed
