# make            build build/bin/kgate, with CUDA when nvcc is found (CUDA=0 leaves it out)
# make run        build, run the suites, write the report and gate
# make test       build and test
# Each file of mk/ adds one area's rules. docs/development.md lists every target and switch.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

BUILD ?= build

include mk/base/toolchain.mk
include mk/base/program.mk
# The bundle carries what all the others make.
include $(filter-out mk/relocatable.mk,$(sort $(wildcard mk/*.mk))) mk/relocatable.mk
include mk/base/test.mk
include mk/base/lint.mk

.PHONY: all clean
all: $(PRODUCTS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
