# The collector. It is injected into other people's programs, so it needs libc alone, exports only
# its entry points, is never unloaded, and is never built with a sanitizer.

COLLECTOR := $(BUILD)/lib/kgate/libkgate-collect.so
PRODUCTS += $(COLLECTOR)

COLLECTOR_CUDA_FILES := harness/collect/library/cupti% harness/collect/library/nvtx%
NEEDS_CUDA += $(COLLECTOR_CUDA_FILES)
COLLECTOR_OWN_SOURCES := $(filter-out $(if $(filter 1,$(CUDA)),,$(COLLECTOR_CUDA_FILES)),\
	$(call sources_in,harness/collect/library,*.c))
COLLECTOR_SOURCES := $(COLLECTOR_OWN_SOURCES) $(patsubst %,harness/base/%.c,array names pool status)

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
