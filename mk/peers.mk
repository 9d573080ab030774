# Each suite's peer.py is its pair in its own framework. These targets need a Python that has torch, so
# neither is part of `make test` or `make bench` unless PEER_PYTHON names one.

PEER_ENVIRONMENT = KGATE_PEER_PYTHON=$(or $(PEER_PYTHON),python3) PYTHONPATH=$(abspath $(PYTHON_FOLDER)):$$PYTHONPATH

.PHONY: test-peers bench-peers lint-peers
test-peers: $(PRODUCTS)
	$(PEER_ENVIRONMENT) $(PYTEST) -rs tests/peers

bench-peers: $(PRODUCTS)
	$(PEER_ENVIRONMENT) $(PYTHON) bench/peers.py --kgate $(PROGRAM) \
		--python $(or $(PEER_PYTHON),python3) $(PEER_FLAGS)

ifneq ($(PEER_PYTHON),)
bench: bench-peers
endif

# The peers share a module name, so mypy has to take them one at a time.
PEER_FILES = $(filter suites/%/peer.py suites/%/suite.py,$(PYTHON_FILES))
override TYPED_FILES = $(filter-out tests/% $(PEER_FILES),$(PYTHON_FILES))
lint-python: lint-peers
lint-peers:
	$(Q)for peer in $(PEER_FILES); do \
		MYPYPATH=suites:harness/python mypy --cache-dir $(BUILD)/mypy-peers $$peer || exit 1; \
	done
