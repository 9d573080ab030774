# The manual's table of metrics, and the speed of counting.

METRIC_TABLE := $(BUILD)/obj/metric-table
TEST_PRODUCTS += $(METRIC_TABLE)
# It must have HolisticTraceAnalysis.
ACCOUNT_BENCH_PYTHON ?= python3

$(METRIC_TABLE): $(call objects_of,packaging/metric_table.c) $(ARCHIVE)
	$(SAY) LINK $@
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

.PHONY: docs docs-metrics bench bench-account bench-record
docs: docs-metrics
docs-metrics: $(METRIC_TABLE)
	$(Q)sed -i '/^Metric | Meaning$$/,$$d' docs/metrics.md
	$(METRIC_TABLE) >> docs/metrics.md

$(BUILD)/bench/account-time: $(call objects_of,bench/account_time.c) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(LIBRARIES) -o $@

bench: bench-account
bench-account: $(PROGRAM) $(BUILD)/bench/account-time
	$(Q)$(ACCOUNT_BENCH_PYTHON) -B bench/account.py $^ $(CORPUS)

NEEDS_CUDA += bench/many_ranges.c
ifeq ($(CUDA),1)
$(BUILD)/bench/many-ranges: bench/many_ranges.c $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(filter-out -fsanitize% -MMD -MP,$(COMPILE)) $(CUDA_INCLUDES) $< -ldl -o $@

bench: bench-record
bench-record: all $(BUILD)/bench/many-ranges
	$(Q)$(PYTHON) -B bench/record_ranges.py $(PROGRAM) $(BUILD)/bench/many-ranges
endif
