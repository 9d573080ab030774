# The program. Sources are found by folder, so a new file needs no rule.

PROGRAM := $(BUILD)/bin/kgate
# Everything but main(), for the program and the unit tests.
ARCHIVE := $(BUILD)/obj/libkgate.a
PRODUCTS := $(PROGRAM)

sources_in = $(sort $(shell find $1 -name '$2' 2>/dev/null))
objects_of = $(patsubst %,$(BUILD)/obj/%.o,$1)

# These folders become shared objects and programs of their own.
APART := harness/device/cuda/% harness/probes/% harness/cli/main.c \
	$(addsuffix %,$(wildcard harness/*/library/ harness/dry/*/))
SOURCES := $(filter-out $(APART),$(call sources_in,harness suites kernels reports,*.c))
KERNEL_SOURCES := $(call sources_in,kernels,*.cu)

entries = $(foreach name,$(subst -,_,$(sort $1)),ENTRY($(name)))
$(call remember,$(BUILD)/generated/commands.inc,$(call entries,\
	$(basename $(notdir $(wildcard harness/cli/commands/*.c)))))
$(call remember,$(BUILD)/generated/suites.inc,$(call entries,\
	$(patsubst suites/%/suite.c,%,$(wildcard suites/*/suite.c))))
$(call remember,$(BUILD)/generated/sources,$(SOURCES) $(KERNEL_SOURCES))

$(BUILD)/obj/suites/%.o $(BUILD)/obj/kernels/%.o: INCLUDES = $(SUITE_INCLUDES)

$(BUILD)/obj/%.c.o: %.c $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -c $< -o $@

# ptxas's report of registers and spills stays beside each fatbin, for the tests.
$(BUILD)/obj/%.fatbin: %.cu $(SETTINGS)
	$(SAY) NVCC $<
	@mkdir -p $(@D)
	$(Q)$(NVCC) $(NVCC_FLAGS) -Xptxas -v -MMD -MP -MF $@.d -fatbin $< -o $@ 2> $@.log || \
		{ cat $@.log >&2; exit 1; }

KERNEL_CFLAGS := $(if $(SANITIZE),,-O3) -fno-math-errno -fno-trapping-math
$(BUILD)/obj/%.cu.o: %.cu $(SETTINGS) $(if $(filter 1,$(CUDA)),$(BUILD)/obj/%.fatbin)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(KERNEL_CFLAGS) \
		$(if $(filter 1,$(CUDA)),-DKG_FATBIN='"$(BUILD)/obj/$*.fatbin"') -x c -c $< -o $@

$(ARCHIVE): $(call objects_of,$(SOURCES) $(KERNEL_SOURCES)) $(BUILD)/generated/sources
	$(SAY) AR $@
	@rm -f $@
	$(Q)$(AR) qcsT $@ $(filter %.o,$^)

# A user's suite finds the kg_ functions in the program that loads it.
$(PROGRAM): $(call objects_of,harness/cli/main.c $(SOURCES) $(KERNEL_SOURCES)) harness/exports.list
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) -Wl,--dynamic-list=harness/exports.list $(filter %.o,$^) $(LIBRARIES) -o $@
$(BUILD)/obj/harness/device/cpu/%.o: FILE_FLAGS = $(KERNEL_CFLAGS)
$(BUILD)/obj/harness/device/cpu/tile.c.o: FILE_FLAGS = $(KERNEL_CFLAGS) -ffp-contract=fast
