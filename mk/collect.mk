# The collector. It is injected into other people's programs, so it needs libc alone, exports only
# its entry points, is never unloaded, and is never built with a sanitizer.

COLLECTOR := $(BUILD)/lib/kgate/libkgate-collect.so
PRODUCTS += $(COLLECTOR)
CUPTI_DOUBLE := $(BUILD)/tests/doubles/libcupti.so.13

# With no toolkit, CUPTI_INCLUDES names the include folders of NVIDIA's CUPTI and runtime packages.
# With neither, the collector records ranges alone.
CUDA_INCLUDES += $(addprefix -isystem ,$(CUPTI_INCLUDES))
HAS_CUDA_HEADERS := $(filter 1,$(CUDA))$(CUPTI_INCLUDES)
CUPTI_FILES := harness/collect/library/cupti%
NEEDS_CUDA += $(CUPTI_FILES)
$(call remember,$(BUILD)/generated/cupti,$(CUDA) $(CUPTI_INCLUDES))

# The dry run's stand-in holds these too.
SPOOLING_SOURCES := $(patsubst %,harness/base/%.c,array names pool status) \
	$(filter-out $(CUPTI_FILES) %/entry.c %/without_cupti.c,$(wildcard harness/collect/library/*.c))
COLLECTOR_SOURCES := $(SPOOLING_SOURCES) harness/collect/library/entry.c \
	$(if $(HAS_CUDA_HEADERS),\
		$(wildcard harness/collect/library/cupti*.c) harness/base/cuda_libraries.c,\
		harness/collect/library/without_cupti.c)

UNSANITIZED = $(filter-out -fsanitize%,$(CC) $(CFLAGS) $(LDFLAGS))
LINK_INJECTED = $(UNSANITIZED) -shared -pthread -Wl,-z,nodelete,-z,defs,-z,now,--gc-sections \
	$(filter %.o,$^) -ldl -o $@

$(BUILD)/obj/injected/%.o: % $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(filter-out -fsanitize%,$(COMPILE)) $(CUDA_INCLUDES) -fvisibility=hidden \
		-ffunction-sections -c $< -o $@

$(COLLECTOR): $(COLLECTOR_SOURCES:%=$(BUILD)/obj/injected/%.o) $(BUILD)/generated/cupti
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK_INJECTED)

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
