# Histories and the nightly gate.

NIGHTLY_FILTER := $(BUILD)/tests/history/nightly_filter
TEST_PRODUCTS += $(NIGHTLY_FILTER)
$(NIGHTLY_FILTER): $(call objects_of,tests/history/nightly_filter.c) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

.PHONY: bench bench-history
bench: bench-history
bench-history: $(PROGRAM)
	$(Q)$(PYTHON) -B bench/history.py $(PROGRAM)
