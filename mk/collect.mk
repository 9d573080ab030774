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

NEEDS_CUDA += tests/doubles/cupti%
ifeq ($(CUDA),1)
TEST_PRODUCTS += $(CUPTI_DOUBLE)

$(CUPTI_DOUBLE): tests/doubles/cupti.c tests/doubles/cupti_feed.h $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(filter-out -fsanitize% -MMD -MP,$(COMPILE)) $(CUDA_INCLUDES) -shared \
		-Wl,-soname,$(@F),-z,nodelete $< -ldl -o $@
endif
