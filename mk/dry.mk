# The dry run's stand-in. Like the collector, whose spool writer it holds, it goes into other
# people's programs. Its SONAME is the driver's, so a process that has it never loads the real one.

STAND_IN := $(BUILD)/lib/kgate/libkgate-dry.so
# It has no code: it takes NVML's SONAME, and leads to the stand-in.
NVML_STAND_IN := $(BUILD)/lib/kgate/libkgate-dry-nvml.so
PRODUCTS += $(STAND_IN) $(NVML_STAND_IN)

STAND_IN_SOURCES := $(wildcard $(patsubst %,harness/dry/%/*.c,core cublas cudnn nccl)) \
	harness/dry/gpus.c harness/dry/settings.c harness/collect/variables.c $(SPOOLING_SOURCES)
$(call remember,$(BUILD)/generated/stand-in,$(STAND_IN_SOURCES))

# NVIDIA's functions are called through its headers, which the build does without, and their
# arguments are not ours to choose.
STAND_IN_FLAGS := -Wno-missing-prototypes -Wno-unused-parameter
$(BUILD)/obj/injected/harness/dry/%.o: FILE_FLAGS = $(STAND_IN_FLAGS)
# Its dlsym must end in a jump.
$(BUILD)/obj/injected/harness/dry/core/fence.c.o: FILE_FLAGS = $(STAND_IN_FLAGS) -O2

$(STAND_IN): $(STAND_IN_SOURCES:%=$(BUILD)/obj/injected/%.o) $(BUILD)/generated/stand-in
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK_INJECTED) -Wl,-soname,libcuda.so.1,-Bsymbolic

$(NVML_STAND_IN): $(STAND_IN)
	$(SAY) LINK $@
	$(Q)$(UNSANITIZED) -shared -nostdlib -Wl,-soname,libnvidia-ml.so.1,--no-as-needed $< -o $@
