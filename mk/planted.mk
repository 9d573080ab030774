# Programs with planted faults, for the tests.

PLANTED_PROGRAM := $(BUILD)/tests/kgate-planted
MISBEHAVING_SUITE := $(BUILD)/tests/misbehaving.so
TEST_PRODUCTS += $(PLANTED_PROGRAM) $(MISBEHAVING_SUITE)
WRAPPED := pos_embed_optimized patch_embed_optimized mask_index_optimized kg_range_push kg_output

$(PLANTED_PROGRAM): $(call objects_of,harness/cli/main.c tests/planted/regressions.c) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $(foreach symbol,$(WRAPPED),-Xlinker --wrap=$(symbol)) $^ $(LIBRARIES) -o $@

$(MISBEHAVING_SUITE): $(call objects_of,tests/planted/misbehaving.c)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) -shared $^ -lm -o $@
