# A short front for CMake. Each goal first installs the Debian packages that it lacks.

# Real runtimes take minutes to build, so they are kept outside the checkout.
export RIG_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/headroom-rigs

PREFIX ?= /usr/local

.PHONY: all demo install deb test test-arm-kernel test-fresh-root soak bench lint test-build rigs clean

all:
	@scripts/install-packages build
	@cmake --preset default --log-level=WARNING > /dev/null
	@cmake --build build

demo: all
	@scripts/install-packages demo
	@scripts/demo

install: all
	@umask 022 && cmake --install build --prefix $(PREFIX)

deb: all
	@scripts/install-packages deb
	@packaging/make-deb build

test-build:
	@scripts/install-packages build 'test*'
	@cmake --preset test --log-level=WARNING > /dev/null
	@cmake --build build

rigs: test-build
	@set -e; for rig in tests/rigs/*/build.sh; do $$rig $(RIG_CACHE); done

test: rigs
	ctest --preset test

# The end-to-end tests, for 32-bit ARM, on Debian's ARM kernel under qemu-system.
test-arm-kernel:
	@scripts/install-packages build test test-packaging arm-kernel
	@PYTHONPATH=tests/support /usr/bin/python3 -B tests/packaging/arm_kernel.py $(ONLY)

# As root. ONLY=deb or ONLY=clone runs that half alone.
test-fresh-root: deb
	@scripts/install-packages fresh-root
	@set -e; for half in $(or $(ONLY),deb clone); do tests/packaging/fresh_root.sh $$half; done

soak: rigs
	@PYTHONPATH=tests/support /usr/bin/python3 -B tests/soak/soak.py

# ONLY=calm runs bench/bench_calm.py alone.
bench: rigs
	@scripts/install-packages 'bench*'
	@set -e; for bench in bench/bench_$(or $(ONLY),*).py; do \
	  PYTHONPATH=tests/support /usr/bin/python3 -B $$bench; done

lint: test-build
	@scripts/install-packages lint
	scripts/lint

clean:
	rm -rf build

-include android/goals.mk
