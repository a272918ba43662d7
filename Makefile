PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
TOOLS := chromium debootstrap ip qemu-aarch64 rsync ssh strace systemd-nspawn
PACKAGES := chromium debootstrap iproute2 qemu-user rsync openssh-client strace systemd-container

# The tests start Python hundreds of times, and each would compile the project anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all tools lint

run: .venv/installed
	$(BIN)/tanglebed run $(ARGS)

test: .venv/extras
	$(BIN)/pytest -m "not browser and not cluster and not hornet" -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# Needs root, and Debian's package manager if a tool is missing.
test-all: tools .venv/extras
	$(BIN)/pytest $(ARGS)

tools:
	@command -v go >/dev/null || (echo "The Hornet tests need Go 1.27 or newer" && false)
	@for tool in $(TOOLS); do command -v $$tool >/dev/null || \
		(apt-get update && apt-get install -y $(PACKAGES)) || exit; done

lint: .venv/extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" ansible-lint playbooks inventory

.venv/pyvenv.cfg: .python-version
	@command -v $(PYTHON) >/dev/null || (echo "tanglebed needs $(PYTHON). Install it, or name it: make PYTHON=..." && false)
	$(PYTHON) -m venv --clear .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Apart from the rest, so that `make run` does not wait for PyTorch.
.venv/extras: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[learn,provision,sdk]" ansible-lint
	touch $@
