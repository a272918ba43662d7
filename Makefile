PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all lint

run: .venv/installed
	$(BIN)/tanglebed run $(ARGS)

test: .venv/extras
	$(BIN)/pytest -m "not browser and not cluster and not hornet" $(ARGS)

# Needs root, and Debian's package manager if a tool is missing.
test-all: .venv/extras
	@command -v strace >/dev/null && command -v ip >/dev/null || (apt-get update && apt-get install -y strace iproute2)
	@command -v go >/dev/null || (echo "The Hornet tests need Go 1.21 or newer" && false)
	@for tool in debootstrap systemd-nspawn ssh qemu-aarch64; do command -v $$tool >/dev/null || \
		(apt-get update && apt-get install -y debootstrap systemd-container openssh-client qemu-user) || exit; done
	$(BIN)/pytest $(ARGS)

lint: .venv/extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" ansible-lint playbooks inventory

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tanglebed needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Apart from the rest, so that `make run` does not wait for PyTorch.
.venv/extras: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[learn,provision,sdk]" ansible-lint
	touch $@
