# The dry run's stand-in. Like the collector, whose spool writer it holds, it goes into other
# people's programs. Its SONAME is the driver's, so a process that has it never loads the real one.

STAND_IN := $(BUILD)/lib/kgate/libkgate-dry.so
STAND_IN_SOURCES := $(wildcard $(patsubst %,harness/dry/%/*.c,core cublas cudnn nccl))

# NVIDIA's functions are called through its headers, which the build does without.
$(BUILD)/obj/injected/harness/dry/%.o: FILE_FLAGS = -Wno-missing-prototypes

.PHONY: stand-in
stand-in: $(STAND_IN_SOURCES:%=$(BUILD)/obj/injected/%.o)
