PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo leaderboard test benchmark

demo: TASK := demo
leaderboard: TASK := sigtyp2020
demo leaderboard: .venv/installed
	$(BIN)/walsbench run --task $(TASK) --jobs 2
	$(BIN)/walsbench leaderboard --task $(TASK) --out reports/$(TASK).html

test: $(BIN)/tox
	$(BIN)/tox

benchmark: $(BIN)/tox
	$(BIN)/tox -- tests/benchmarks --numprocesses 0 --capture no

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/tox: | $(BIN)/python
	$(BIN)/python -m pip install --quiet tox

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
ifdef UV_TORCH_BACKEND # only uv can choose among torch's builds
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt --editable .
else
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
endif
	touch $@
