# kgate-probes: the checks that a first run on new hardware makes. It holds the plug-in's own
# objects, and is built for the bundle and the tests only.

NEEDS_CUDA += harness/probes/%

ifdef CUDA_PLUGIN
PROBES := $(BUILD)/bin/kgate-probes
CHEVRONS_OBJECT := $(BUILD)/obj/harness/probes/chevrons.o
PROBE_OBJECTS := $(CUDA_OBJECTS) $(CHEVRONS_OBJECT) $(call objects_of,\
	$(filter-out %/chevrons.cu,$(wildcard harness/probes/*.c harness/probes/*.cu)))

TEST_PRODUCTS += $(PROBES)
$(BUILD)/obj/harness/probes/%.o: FILE_FLAGS = $(CUDA_INCLUDES) $(if $(filter 1,$(CUDNN)),-DKGATE_CUDNN)
$(BUILD)/obj/harness/probes/pytorch.c.o: harness/probes/pytorch.py
$(BUILD)/obj/harness/probes/load.c.o: $(BUILD)/generated/cudnn

# Without exceptions and guarded statics, nvcc's host code needs no C++ library.
$(CHEVRONS_OBJECT): harness/probes/chevrons.cu $(SETTINGS)
	$(SAY) NVCC $<
	@mkdir -p $(@D)
	$(Q)$(NVCC) $(NVCC_FLAGS) -Xcompiler -fPIC,-fno-exceptions,-fno-threadsafe-statics -MMD -MP \
		-c $< -o $@

$(PROBES): $(PROBE_OBJECTS) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(CUDA_RUNTIME) -Wl,--as-needed $(LIBRARIES) -lrt -o $@
endif
