PYTHON ?= python3
# Add cuda13, cuda12 or opencl to use a card: make test EXTRAS=test,cuda13
EXTRAS ?= test
BIN := .venv/bin
DEMO := build/demo
READY := .venv/ready-$(EXTRAS)

.PHONY: demo test lint

demo: $(READY)
	$(BIN)/python examples/make_organisation.py $(DEMO)
	$(BIN)/keysift audit $(DEMO)/domain.pwdump $(DEMO)/directory.ldif $(DEMO)/shadow --words $(DEMO)/words.txt \
		--privileged $(DEMO)/admins.txt --breached $(DEMO)/pwned.txt --max-age 730 \
		--time 30s --report $(DEMO)/audit.html --potfile-disable --restore-disable

test: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(PYTEST_ARGS)

lint: $(READY)
	$(BIN)/python -m pip install -q -e '.[lint,cluster,cuda13,opencl]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e '.[$(EXTRAS)]'
	touch $@
