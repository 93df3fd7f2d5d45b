# SPDX-License-Identifier: GPL-2.0
# `native`, `install`, `uninstall` and `rpm` serve any distribution: see Documentation/install.md.
# The rest are for Debian 12 and 13, and install what they lack: see Documentation/lab.md.

PREFIX ?= /usr/local
DESTDIR ?=
KDIR ?= /lib/modules/$(shell uname -r)/build

KERNEL ?= 6.12
BUILD ?= build
JOBS ?= $(shell nproc)
CPUS ?=
GUESTS ?= 2
ONLY ?=
EXCEPT ?=
DEBIAN ?=
PROFILE ?=
SOAK_SECONDS ?= 3600
FUZZ_SECONDS ?= 600
SEED ?= $(shell shuf -i 1-999999 -n 1)

export JOBS
export MRC_BUILD := $(abspath $(BUILD))
export MRC_KERNEL := $(KERNEL)
export MRC_CPUS := $(CPUS)

LAB := selftests/lab
INSTALL := $(LAB)/install-packages
LONG_TESTS_BORROW := iscsistart prometheus-node-exporter
COMPILE := cmake --build $(BUILD) -j $(JOBS)
CTEST := ctest --test-dir $(BUILD) --output-on-failure --no-tests=error
CTEST_ALL := MRC_GUESTS=$(GUESTS) $(CTEST) -j $(JOBS)

.PHONY: all module configure mrcctl programs guest demo lab test test-long
.PHONY: bench bench-lab bench-model bench-native soak fuzz coverage profile locks lint clean
.PHONY: native install uninstall deb rpm test-install
.NOTPARALLEL:

all: module mrcctl

native install uninstall:
	@BUILD='$(MRC_BUILD)' KDIR='$(KDIR)' PREFIX='$(PREFIX:%/=%)' DESTDIR='$(DESTDIR)' \
		packaging/native $(@:native=build)

deb:
	@$(INSTALL) deb
	@packaging/make-debs $(BUILD)/deb

rpm:
	@packaging/make-rpms $(BUILD)/rpm

module:
	@$(INSTALL) module kernel-$(KERNEL)
	@$(LAB)/build-module $(KERNEL)

configure:
	@$(INSTALL) programs
	@test -e $(BUILD)/build.ninja -o -e $(BUILD)/Makefile || cmake -B $(BUILD) -G Ninja -DMRC_WERROR=ON

mrcctl: configure
	@$(COMPILE) --target mrcctl

programs: configure
	@$(COMPILE)

guest: module mrcctl
	@$(INSTALL) guest
	@$(LAB)/build-module --lab $(KERNEL)

demo: guest
	@$(COMPILE) --target mrc-allreduce
	@$(LAB)/run selftests/demo

lab: guest
	@$(COMPILE) --target mrc-stream
	@$(LAB)/run --interactive $(LAB)/shell

test: guest programs
	@$(INSTALL) scenarios
	@$(LAB)/borrow promtool $(if $(ONLY),$(LONG_TESTS_BORROW))
	@$(if $(ONLY),$(LAB)/suite)
	@$(if $(ONLY),$(CTEST) -C alone -LE shared -R '$(ONLY)',$(CTEST_ALL) -LE long)

test-long: guest programs
	@$(INSTALL) scenarios
	@$(LAB)/borrow $(LONG_TESTS_BORROW)
	@$(LAB)/suite
	@$(CTEST_ALL) -L long $(if $(EXCEPT),-LE $(EXCEPT))

test-install:
	@$(INSTALL) guest clean-roots
	@selftests/install/run $(ONLY) $(DEBIAN)

# Only the debug kernel can fail allocations, and the rest is worth most there.
soak:
	@$(MAKE) --no-print-directory guest KERNEL=debug
	@$(COMPILE) --target mrc-stream mrc-stress-test
	@$(LAB)/run --kernel debug --timeout $$(($(SOAK_SECONDS) + 3600)) --env SEED=$(SEED) \
		--env SOAK_SECONDS=$(SOAK_SECONDS) --env RPS=yes \
		selftests/scenarios/soak.sh selftests/stress/*.sh

fuzz:
	@$(INSTALL) programs fuzz
	@selftests/fuzz/run $(FUZZ_SECONDS) $(ONLY)

coverage: configure
	@selftests/proto/coverage

profile: guest
	@$(INSTALL) bench
	@$(LAB)/run --env "PROFILE=$(PROFILE)" $(LAB)/profile

locks:
	@$(MAKE) --no-print-directory guest KERNEL=debug
	@$(COMPILE) --target mrc-stream
	@$(LAB)/run --kernel debug $(LAB)/locks

# "model" and "native" need no QEMU. Any other name is that of a script for the lab.
bench: $(if $(ONLY),bench-$(or $(filter model native,$(ONLY)),lab),bench-lab bench-model bench-native)

bench-lab: guest
	@$(INSTALL) bench
	@$(LAB)/build-module --floor $(KERNEL)
	@selftests/bench/build-siw $(KERNEL)
	@$(COMPILE) --target mrc-stream mrc-scale mrc-all-to-all
	@$(LAB)/run $(wildcard selftests/bench/*$(ONLY)*.sh)

bench-model: configure
	@$(COMPILE) --target mrc-model
	@$(BUILD)/bin/mrc-model

bench-native:
	@$(MAKE) --no-print-directory module mrcctl KERNEL=native
	@$(INSTALL) guest
	@$(COMPILE) --target mrc-stream
	@selftests/bench/native

lint: configure
	@$(INSTALL) module lint
	@.ci/lint $(ONLY)

clean:
	rm -rf $(BUILD)
