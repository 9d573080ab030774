# A second prefix, in which the program, the plug-in and the probes are linked from their own
# objects against the doubles of tests/doubles/cuda. The doubles do their work on the CPU device of
# the program that loads them, so these programs export every symbol.

NEEDS_CUDA += tests/doubles/cuda/% tests/cuda/%
UNIT_SOURCES_LEFT_OUT += $(if $(CUDA_PLUGIN),,tests/cuda/%)

ifdef CUDA_PLUGIN
DOUBLED := $(BUILD)/tests/doubles
RUNTIME_DOUBLE := $(DOUBLED)/libcudart-double.so
LIBRARY_DOUBLES := $(DOUBLED)/libcublas-double.so
# cuDNN plans without a GPU since 9.8.
ifneq ($(shell grep -ls DEVICEPROP_JSON $(CUDNN_HEADER) /dev/null),)
LIBRARY_DOUBLES += $(if $(filter 1,$(CUDNN)),$(DOUBLED)/libcudnn-double.so)
endif
DOUBLED_PLUGIN := $(DOUBLED)/lib/kgate/libkgate-cuda.so
DOUBLE_LINKING = -rdynamic -Wl,-rpath,$(abspath $(DOUBLED)) -Wl,--allow-shlib-undefined
CUDA_DOUBLES := $(LIBRARY_DOUBLES) $(DOUBLED_PLUGIN) $(DOUBLED)/lib/kgate/$(notdir $(COLLECTOR))

TEST_PRODUCTS += $(CUDA_DOUBLES) $(DOUBLED)/bin/kgate $(DOUBLED)/bin/kgate-probes \
	$(DOUBLED)/libkgate-cuda-without-cudnn.so
$(BUILD)/obj/tests/doubles/cuda/%.o $(BUILD)/obj/tests/cuda/%.o: FILE_FLAGS = $(CUDA_INCLUDES)

$(RUNTIME_DOUBLE): $(CUPTI_DOUBLE) $(call objects_of,\
		$(patsubst %,tests/doubles/cuda/%.c,captures devices fatbin launches machine streams))
	$(SAY) LINK $@
	$(Q)$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete $(DOUBLE_LINKING) $(filter %.o,$^) $< -ldl -o $@

$(LIBRARY_DOUBLES): $(DOUBLED)/lib%-double.so: $(BUILD)/obj/tests/doubles/cuda/%.c.o $(RUNTIME_DOUBLE)
	$(SAY) LINK $@
	$(Q)$(LINK) -shared $(DOUBLE_LINKING) $^ -ldl -o $@

$(DOUBLED_PLUGIN): $(CUDA_OBJECTS) $(BUILD)/generated/cudnn
$(DOUBLED)/libkgate-cuda-without-cudnn.so: $(call objects_of,$(CUDA_COMMON_SOURCES) $(NO_CUDNN_SOURCES))
$(DOUBLED_PLUGIN) $(DOUBLED)/libkgate-cuda-without-cudnn.so: $(CUDA_BASE_OBJECTS) $(RUNTIME_DOUBLE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK_CUDA_PLUGIN) $(DOUBLE_LINKING) $(RUNTIME_DOUBLE) -ldl -o $@

$(DOUBLED)/lib/kgate/$(notdir $(COLLECTOR)): $(COLLECTOR)
	@mkdir -p $(@D)
	$(Q)cp $< $@

$(DOUBLED)/bin/kgate: $(call objects_of,harness/cli/main.c $(SOURCES) $(KERNEL_SOURCES))
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) -rdynamic $^ $(LIBRARIES) -o $@

$(DOUBLED)/bin/kgate-probes: $(PROBE_OBJECTS) $(RUNTIME_DOUBLE) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $(DOUBLE_LINKING) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/cuda/test_plugin $(BUILD)/tests/cuda/test_dry_suites: | $(CUDA_DOUBLES)
$(BUILD)/tests/cuda/test_plugin: $(call objects_of,harness/probes/add_one.cu tests/doubles/cuda/fatbin.c)
$(BUILD)/tests/cuda/test_plugin: private TEST_LIBRARIES = -rdynamic
$(BUILD)/tests/cuda/test_dry_suites: private TEST_LIBRARIES = -rdynamic -Wl,--wrap=tensor_generate
endif
