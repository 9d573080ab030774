# The dry run's stand-in. Like the collector, whose spool writer it holds, it goes into other
# people's programs. Its SONAME is the driver's, so a process that has it never loads the real one.

STAND_IN := $(BUILD)/lib/kgate/libkgate-dry.so
NVML_STAND_IN := $(BUILD)/lib/kgate/libkgate-dry-nvml.so
PRODUCTS += $(STAND_IN) $(NVML_STAND_IN)

STAND_IN_SOURCES := $(wildcard $(patsubst %,harness/dry/%/*.c,core cublas cudnn nccl)) \
	harness/dry/gpus.c harness/dry/settings.c harness/collect/variables.c $(SPOOLING_SOURCES)
$(call remember,$(BUILD)/generated/stand-in,$(STAND_IN_SOURCES))

# The names of the driver's functions, where the build has NVIDIA's headers.
DRIVER_FUNCTIONS := $(BUILD)/generated/driver-functions.inc
$(BUILD)/obj/injected/harness/dry/core/declared.c.o: $(DRIVER_FUNCTIONS)
lint-tidy: $(DRIVER_FUNCTIONS)
$(DRIVER_FUNCTIONS): $(BUILD)/generated/cupti
	$(Q)$(CC) $(CUDA_INCLUDES) $(if $(HAS_CUDA_HEADERS),-include cuda.h) -E -P -x c /dev/null > $@.h
	$(Q)sed -n 's/.*CUresult \(cu[A-Za-z0-9_]*\) *(.*/DECLARED(\1)/p' $@.h | sort -u > $@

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

$(NVML_STAND_IN): $(patsubst %,$(BUILD)/obj/injected/harness/%.c.o,dry/nvml/nvml dry/gpus \
		dry/settings collect/variables base/array base/pool base/status)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK_INJECTED) -Wl,-soname,libnvidia-ml.so.1,-Bsymbolic

# Ordinary CUDA programs for the tests to record. They are never built with a sanitizer, whose
# library would have to be loaded before the stand-in.
NEEDS_CUDA += tests/dry/programs/%
ifeq ($(CUDA),1)
PLAYERS := $(BUILD)/tests/dry
TEST_PRODUCTS += $(addprefix $(PLAYERS)/,player player-static interface)
RUNTIME_FOLDERS := $(wildcard $(addprefix $(CUDA_HOME)/,lib64 lib targets/*/lib))
LINK_PLAYER = $(UNSANITIZED) $^ $(foreach folder,$(RUNTIME_FOLDERS),-L$(folder) -Wl,-rpath,$(folder)) \
	-pthread -o $@
PLAYER_OBJECTS := $(BUILD)/obj/injected/tests/dry/programs/player.c.o $(PLAYERS)/kernels.o

$(PLAYERS)/kernels.o: tests/dry/programs/kernels.cu tests/dry/programs/kernels.h
	$(SAY) NVCC $<
	@mkdir -p $(@D)
	$(Q)$(NVCC) -c $< -o $@

$(PLAYERS)/player: $(PLAYER_OBJECTS)
	$(SAY) LINK $@
	$(Q)$(LINK_PLAYER) -lcudart -lstdc++ -ldl

$(PLAYERS)/player-static: $(PLAYER_OBJECTS)
	$(SAY) LINK $@
	$(Q)$(LINK_PLAYER) -lcudart_static -lstdc++ -ldl -lrt

$(PLAYERS)/interface: $(BUILD)/obj/injected/tests/dry/programs/interface.c.o
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK_PLAYER) -lcudart
endif
