# The collector. It is injected into other people's programs, so it needs libc alone, exports only
# its entry points, is never unloaded, and is never built with a sanitizer.

COLLECTOR := $(BUILD)/lib/kgate/libkgate-collect.so
PRODUCTS += $(COLLECTOR)
CUPTI_DOUBLE := $(BUILD)/tests/doubles/libcupti.so.13

COLLECTOR_CUDA_FILES := harness/collect/library/cupti% harness/collect/library/nvtx%
NEEDS_CUDA += $(COLLECTOR_CUDA_FILES)
COLLECTOR_OWN_SOURCES := $(filter-out $(if $(filter 1,$(CUDA)),,$(COLLECTOR_CUDA_FILES)),\
	$(call sources_in,harness/collect/library,*.c))
COLLECTOR_SOURCES := $(COLLECTOR_OWN_SOURCES) $(patsubst %,harness/base/%.c,array names pool status \
	$(if $(filter 1,$(CUDA)),cuda_libraries))

UNSANITIZED = $(filter-out -fsanitize%,$(CC) $(CFLAGS) $(LDFLAGS))

$(BUILD)/obj/injected/%.o: % $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(filter-out -fsanitize%,$(COMPILE)) $(CUDA_INCLUDES) -fvisibility=hidden \
		-ffunction-sections -c $< -o $@

$(COLLECTOR): $(COLLECTOR_SOURCES:%=$(BUILD)/obj/injected/%.o)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(UNSANITIZED) -shared -pthread -Wl,-z,nodelete,-z,defs,-z,now,--gc-sections $^ -ldl -o $@

# Unit tests take the library's own code, with whatever sanitizers they have.
$(BUILD)/obj/harness/collect/library/%.o $(BUILD)/obj/tests/collect/%.o: FILE_FLAGS = $(CUDA_INCLUDES)
$(BUILD)/tests/collect/test_spool: $(call objects_of,harness/collect/library/spool_writer.c)
$(BUILD)/tests/collect/test_cupti_decoder: $(call objects_of,$(patsubst %,harness/collect/library/%.c,\
	spool_writer cupti_decoder cupti_dump cupti_functions))

NEEDS_CUDA += tests/doubles/cupti% tests/collect/programs/% tests/collect/test_cupti%
ifeq ($(CUDA),1)
TEST_PRODUCTS += $(CUPTI_DOUBLE) $(BUILD)/tests/collect/actor
COMPILE_AS_A_USER = $(filter-out -fsanitize% -MMD -MP,$(COMPILE)) $(CUDA_INCLUDES)

$(CUPTI_DOUBLE): tests/doubles/cupti.c tests/doubles/cupti_feed.h $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(COMPILE_AS_A_USER) -shared -Wl,-soname,$(@F),-z,nodelete $< -ldl -o $@

$(BUILD)/tests/collect/libsecond.so: tests/collect/programs/second.c $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(COMPILE_AS_A_USER) -shared -Wl,-soname,$(@F) $< -ldl -o $@

$(BUILD)/tests/collect/actor: tests/collect/programs/actor.c $(BUILD)/tests/collect/libsecond.so \
		$(CUPTI_DOUBLE)
	$(SAY) CC $<
	$(Q)$(COMPILE_AS_A_USER) $^ -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../doubles' -ldl -o $@
else
UNIT_SOURCES_LEFT_OUT += tests/collect/test_cupti_decoder.c
endif
