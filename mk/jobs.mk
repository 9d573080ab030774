# The two commands of the README. Each installs what it lacks, then builds on every core.

INSTALL_PACKAGES ?= 1
PACKAGES = INSTALL_PACKAGES=$(INSTALL_PACKAGES) scripts/packages.sh
IN_PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: packages run test bench

packages:
	@$(PACKAGES) run

# A run that failed is still reported and judged, and the gate then gives the status. Bad usage
# stores nothing, so it must not fall through to an older run.
run: packages
	@$(MAKE) $(IN_PARALLEL) all
	@before=$$($(PROGRAM) runs --json 2>/dev/null | cksum); \
		$(PROGRAM) run $(RUN_FLAGS) || [ "$$before" != "$$($(PROGRAM) runs --json | cksum)" ]
	@$(PROGRAM) report
	@$(PROGRAM) gate

test:
	@$(PACKAGES) test
	@$(MAKE) $(IN_PARALLEL) test-programs
	@$(MAKE) test-unit test-e2e

.PHONY: bench-suites
bench: bench-suites
bench-suites: all
	$(PYTHON) bench/suites.py $(PROGRAM)
