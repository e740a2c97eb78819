# Each target first puts what it needs into .venv. Choose the interpreter with PYTHON=python3.12,
# and pass options on with ARGS, as in: make view ARGS=cobot
PYTHON ?= $(or $(realpath .venv/bin/python),python3)
INSTALL = $(PYTHON) requirements/install.py
RUN = .venv/bin/python -m

# The ROS wheels skip their start-up if they inherit this from another environment.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE
# Or each node process would parse the whole package anew.
unexport PYTHONDONTWRITEBYTECODE

ifeq ($(shell command -v $(PYTHON)),)
$(error $(PYTHON) is missing: install Python 3.10 or later)
endif

.PHONY: help demo view setup browser lint test test-platforms test-oldest test-newest test-jazzy bench docs pins
.NOTPARALLEL:

help:  ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-15s %s\n", $$1, $$2}' Makefile

demo:  ## move the simulated arm to a few poses, and around a ball
	@$(INSTALL) demo
	@$(RUN) robotic_arm_ik demo $(ARGS)

view:  ## drag an arm around in the browser
	@$(INSTALL) view
	@$(RUN) robotic_arm_ik view $(ARGS)

setup:  ## only install what the tests need
	@$(INSTALL) test

browser: setup  ## only get a Chromium for the tests of the browser view
	@.venv/bin/python requirements/browser.py

lint: setup  ## style, types and the import contract
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	.venv/bin/lint-imports

# Wherever ROS 2 can be had, a node scenario that is skipped fails.
test: export ROBOTIC_ARM_IK_REQUIRE_ROS ?= $(if $(filter none,$(shell $(INSTALL) --ros-source)),,1)
test: lint browser  ## lint, then all tests
	$(RUN) pytest --numprocesses 2 --dist loadgroup $(ARGS)

test-platforms: test-oldest test-newest test-jazzy  ## the oldest and newest Python, and Jazzy

test-oldest test-newest test-jazzy: test-%:
	@$(PYTHON) requirements/platforms.py $* $(ARGS)

bench:  ## the benchmarks, beside the peers
	@$(INSTALL) bench
	@$(RUN) benchmarks $(ARGS)

docs: export NO_MKDOCS_2_WARNING = 1
docs:  ## build the manual into build/site; a broken link fails it
	@$(INSTALL) docs
	$(RUN) mkdocs build $(ARGS)

pins:  ## rewrite requirements/pins.txt (needs uv; ARGS=--upgrade takes new releases)
	uv pip compile setup.py $(addprefix requirements/,docs.txt installer.txt lint.txt peers.txt) \
		--all-extras --universal --python-version 3.10 --no-annotate --quiet \
		--custom-compile-command "make pins" --output-file requirements/pins.txt $(ARGS)
