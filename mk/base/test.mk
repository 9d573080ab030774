# Unit tests are cmocka programs, tests/**/test_*.c. End-to-end tests drive the program from pytest.
# Another makefile adds what its tests need to TEST_PRODUCTS.

UNIT_SOURCES := $(filter-out $(UNIT_SOURCES_LEFT_OUT),$(call sources_in,tests,test_*.c))
UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/tests/%,$(UNIT_SOURCES))

# The system's Python, which is the one that its pytest package serves.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell nproc)
TEST_ENVIRONMENT = KGATE_BUILD=$(abspath $(BUILD)) KGATE_TEST_CUDA=$(CUDA) \
	KGATE_TEST_SANITIZE=$(SANITIZE) CUDA_HOME=$(CUDA_HOME) PYTHONDONTWRITEBYTECODE=1
PYTEST = $(TEST_ENVIRONMENT) $(PYTHON) -m pytest -q -n $(JOBS) $(PYTEST_FLAGS)

$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/%.c.o $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $(filter %.o,$^) $(ARCHIVE) $(LIBRARIES) $(TEST_LIBRARIES) -lcmocka -o $@

.PHONY: test-programs test-unit test-e2e test-corpus
test-programs: $(PRODUCTS) $(TEST_PRODUCTS) $(UNIT_TESTS)

# gcc 12's leak check misreads the thread storage of a library that was opened late.
test-unit: export ASAN_OPTIONS = intercept_tls_get_addr=0
test-unit: test-programs
	@failed=; for test in $(UNIT_TESTS); do \
		$(TEST_ENVIRONMENT) $$test || failed="$$failed $$test"; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed" >&2; exit 1; }

# These need more than the build, and have targets of their own.
TESTS_APART += tests/corpus tests/peers tests/torch tests/frameworks tests/wheel
test-e2e: test-programs
	$(PYTEST) tests $(addprefix --ignore=,$(TESTS_APART))

CORPUS ?= ../shared
test-corpus: $(PRODUCTS) $(TEST_PRODUCTS)
	@[ -d $(CORPUS)/traces ] || { echo "no corpus at $(CORPUS); set CORPUS=FOLDER" >&2; exit 2; }
	KGATE_CORPUS=$(abspath $(CORPUS)) $(PYTEST) tests/corpus
