PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: vocabulary demo test lint models clean

demo: $(VENV)/.installed
	$(BIN)/clinseq run examples/patients -o build/demo
	$(BIN)/clinseq show build/demo $(notdir $(firstword $(wildcard examples/patients/*)))

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2

# mypy finds modules by their folders, so it is given the layout that the packages have when installed.
lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typecheck/clinseq
	cd build/typecheck/clinseq && ln -sf ../../../api/*.py ../../../cli ../../../configs ../../../fst ../../../pipeline .
	cd build/typecheck && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --strict -p clinseq
	cd build/typecheck && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --strict ../../benchmarks ../../tools

# DATA is a folder that holds maccrobat/train and negex/; docs/training.md says where they come from.
models: $(VENV)/.installed
	$(if $(DATA),,$(error name the public data: make models DATA=folder))
	$(BIN)/clinseq train corpus/train corpus/drills $(DATA)/maccrobat/train $(DATA)/negex \
		--licence corpus/train Apache-2.0 --licence corpus/drills Apache-2.0 --licence $(DATA)/maccrobat/train 'CC BY 4.0' \
		--dev corpus/dev --jobs 2 -o configs/models

# Compiles configs/vocabulary/. With DATA=folder (holding craft/ and maccrobat/), the word vectors too.
vocabulary: $(VENV)/.installed
	$(BIN)/pip install -q -e '.[vocabulary]'
	$(BIN)/python tools/build_vocabulary.py $(if $(DATA),--data $(DATA))

$(VENV)/.installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

clean:
	rm -rf build $(VENV) *.egg-info
