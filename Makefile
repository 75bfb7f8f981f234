PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint examples pango

demo: .venv/installed pango
	$(BIN)/reportgen report examples/cement/report.toml -o out/demo
	@echo "Open $(CURDIR)/out/demo/report.html or report.pdf"

test: .venv/installed-test pango
	$(BIN)/pytest -n auto

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

examples: .venv/installed-gallery pango
	$(BIN)/python examples/gallery.py out/gallery

# Installs Pango and HarfBuzz-Subset if WeasyPrint cannot find them. PDFs can do without the second.
pango: .venv/installed
	@$(BIN)/python -c "from weasyprint.text.ffi import harfbuzz_subset as s; assert s" >/dev/null 2>&1 \
		|| sh .ci/install pango || $(BIN)/python -c "import weasyprint" >/dev/null 2>&1

$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('reportgen needs Python 3.11 or later: make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv || { sh .ci/install venv && $(PYTHON) -m venv .venv; }

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@
