PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# One thread each, as every core runs tests. The engine is compiled first, or every core would do that.
ON_ALL_CORES := $(BIN)/python -c "from gbfs.model.warmup import warm_up; warm_up()" \
	&& OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

.PHONY: run check test slow deprecations

run: $(VENV)/installed
	$(BIN)/streamlit run app.py

check: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(ON_ALL_CORES) --ignore tests/browser -m "not slow"

test: check
	$(BIN)/pytest tests/browser -m "not slow"
	$(BIN)/pytest tests/browser/test_fit_page.py tests/browser/test_data_page.py --browser firefox \
		-k "first_screen or redraws_in_place or one_cursor or emptied or dropped_together or by_keyboard"

slow: $(VENV)/installed-test
	$(BIN)/pytest -m slow

# The tests that lean most on other libraries, for a Python that gets their newest releases.
deprecations: $(VENV)/installed-test
	export PYTHONWARNINGS=error::FutureWarning,error::DeprecationWarning; \
	$(ON_ALL_CORES) tests/model/test_scikit_learn.py tests/data/read tests/ui tests/export/test_report.py \
		tests/studies/test_baselines.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

$(VENV)/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[test]"
	touch $@ $(VENV)/installed
