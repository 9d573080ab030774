# Compilers, flags and the CUDA toolkit.

ifeq ($(origin CC),default)
CC := cc
endif
CFLAGS ?= -O2 -g
WERROR ?= 0
SANITIZE ?=

CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))),/usr/local/cuda)
NVCC ?= $(CUDA_HOME)/bin/nvcc
CUDA ?= $(if $(wildcard $(NVCC)),1,0)
ifeq ($(CUDA),1)
# An older toolkit builds for those of these that it knows.
KNOWN_ARCHS := $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code))
CUDA_ARCHS ?= $(filter $(KNOWN_ARCHS),80 89 90 100 120)
CUDA_INCLUDES := $(addprefix -isystem ,$(wildcard $(CUDA_HOME)/include \
	$(CUDA_HOME)/extras/CUPTI/include))
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wvla -Wundef \
	-Wno-missing-field-initializers $(if $(filter 1,$(WERROR)),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
# No FMA contraction: the suites fix where each rounding falls.
LANGUAGE := -std=c11 -D_GNU_SOURCE -DKGATE_CUDA=$(CUDA) -ffp-contract=off -pthread
HARNESS_INCLUDES := -Iharness -Iharness/include -Ikernels -I. -I$(BUILD)/generated
# Suites and kernels see only the public headers, as a user's own do.
SUITE_INCLUDES := -Iharness/include -Ikernels
INCLUDES = $(HARNESS_INCLUDES)

COMPILE = $(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(WARNINGS) -fPIC $(CFLAGS) $(SANITIZER_FLAGS) \
	$(FILE_FLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZER_FLAGS) $(LDFLAGS) -pthread
# STATIC=1 leaves a program that needs glibc alone.
PACKAGED_LIBRARIES := $(patsubst %,$(if $(filter 1,$(STATIC)),-l:lib%.a,-l%),sqlite3 yaml jansson z)
LIBRARIES := $(PACKAGED_LIBRARIES) -l:libboost_context.a -ldl -lm

NVCC_FLAGS = -O3 $(SUITE_INCLUDES) $(if $(filter 1,$(WERROR)),-Werror all-warnings) \
	$(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	-gencode arch=compute_$(firstword $(CUDA_ARCHS)),code=compute_$(firstword $(CUDA_ARCHS))

# `make V=1` shows whole commands.
ifeq ($(V),1)
SAY = @true
else
SAY = @printf '  %-5s %s\n'
Q := @
endif

# $(call remember,FILE,TEXT) rewrites FILE only when TEXT changes, so that it can be a prerequisite.
remember = $(shell mkdir -p $(dir $1) && printf '%s\n' '$2' | cmp -s - $1 || printf '%s\n' '$2' > $1)

SETTINGS := $(BUILD)/generated/settings
$(call remember,$(SETTINGS),$(CC) $(CFLAGS) $(CPPFLAGS) $(WERROR) $(SANITIZE) $(CUDA) $(CUDA_ARCHS))
