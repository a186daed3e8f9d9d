# For Debian and Ubuntu. Each target installs what it lacks: apt packages, and a virtual environment in .venv.
PYTHON ?= python3
BIN := .venv/bin

APT_BUILD := ca-certificates gcc libcairo2-dev libgirepository1.0-dev pkg-config python3-dev python3-venv
APT_RUN := gir1.2-gstreamer-1.0 gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad \
	gstreamer1.0-libav
APT_VLM := g++ cmake
APT_DEMO := $(APT_BUILD) $(APT_RUN) gstreamer1.0-plugins-ugly
APT_TEST := $(APT_DEMO) gir1.2-gst-rtsp-server-1.0 chromium espeak-ng mosquitto openssl systemd $(APT_VLM) \
	$(if $(shell command -v npm),,nodejs npm)

APT_GET = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
missing = $(filter-out $(shell dpkg-query -Wf '$${db:Status-Status}:$${Package}\n' | sed -n 's/^installed://p'),$(1))
apt_install = $(if $(call missing,$(1)),$(APT_GET) update && $(APT_GET) install --no-install-recommends $(call missing,$(1)))
PIP_INSTALL := $(BIN)/python -m pip install --quiet --editable

export CMAKE_ARGS += -DCMAKE_PROJECT_llama.cpp_INCLUDE=$(CURDIR)/packaging/llama-trim.cmake

.PHONY: demo install install-vlm install-service test test-reference lint apt-demo apt-vlm apt-test
.NOTPARALLEL:

demo: install
	$(BIN)/stepwatch demo

install: apt-demo .venv/installed

install-vlm: apt-vlm .venv/installed-vlm

install-service: $(if $(EXTRAS),apt-vlm,apt-demo)
	systemd/install.sh

test: apt-test .venv/installed-dev examples/node/node_modules
	$(BIN)/pytest -m "not reference"

test-reference: apt-test .venv/installed-reference
	$(BIN)/pytest -m reference

lint: apt-vlm .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

apt-demo:
	$(call apt_install,$(APT_DEMO))

apt-vlm:
	$(call apt_install,$(APT_DEMO) $(APT_VLM))

apt-test:
	$(call apt_install,$(APT_TEST))

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) .
	$(BIN)/python -m compileall -q stepwatch
	@touch $@

.venv/installed-vlm: .venv/installed
	$(PIP_INSTALL) '.[vlm]'
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) '.[dev,vlm]'
	$(BIN)/python -m compileall -q stepwatch
	@touch .venv/installed .venv/installed-vlm $@

.venv/installed-reference: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[reference]'
	@touch $@

examples/node/node_modules: examples/node/package.json
	cd examples/node && npm install --no-audit --no-fund && touch node_modules
