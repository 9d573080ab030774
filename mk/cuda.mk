# The CUDA plug-in. It links the runtime statically and opens every other library at run time.

NEEDS_CUDA += harness/device/cuda/%

ifeq ($(CUDA),1)
header_in = $(firstword $(wildcard $(foreach folder,$2,$(folder)/$1)))
SYSTEM_HEADERS := $(CUDA_HOME)/include /usr/local/include /usr/include /usr/include/*-linux-gnu
CUDA_RUNTIME_HEADER := $(call header_in,cuda_runtime_api.h,$(SYSTEM_HEADERS))
CUDA_RUNTIME := $(call header_in,libcudart_static.a,$(addprefix $(CUDA_HOME)/,lib64 lib \
	targets/*/lib lib/*-linux-gnu))

CUDA_PLUGIN_LACKS := $(strip \
	$(if $(shell grep -l cudaLibraryLoadData $(CUDA_RUNTIME_HEADER) /dev/null),,CUDA-12.8-or-newer) \
	$(if $(CUDA_RUNTIME),,libcudart_static.a) \
	$(if $(call header_in,cublasLt.h,$(SYSTEM_HEADERS)),,cublasLt.h))
ifneq ($(CUDA_PLUGIN_LACKS),)
$(warning the CUDA plug-in is left out; it needs $(CUDA_PLUGIN_LACKS) in $(CUDA_HOME))
else
CUDA_PLUGIN := $(BUILD)/lib/kgate/libkgate-cuda.so
endif
endif

ifdef CUDA_PLUGIN
# cudnn_graph.h came with cuDNN 9.
CUDNN_HEADER := $(call header_in,cudnn_graph.h,$(CUDNN_HOME:%=%/include) $(SYSTEM_HEADERS))
CUDNN ?= $(if $(CUDNN_HEADER),1,0)
CUDA_INCLUDES += $(CUDNN_HOME:%=-isystem %/include)
$(call remember,$(BUILD)/generated/cudnn,$(CUDNN))

CUDNN_SOURCES := $(addprefix harness/device/cuda/,conv.c conv_choices.c conv_plan.c \
	conv_race.c cudnn_calls.c)
NO_CUDNN_SOURCES := harness/device/cuda/conv_absent.c
CUDA_COMMON_SOURCES := $(filter-out $(CUDNN_SOURCES) $(NO_CUDNN_SOURCES),\
	$(wildcard harness/device/cuda/*.c))
CUDA_OBJECTS := $(call objects_of,$(CUDA_COMMON_SOURCES) \
	$(if $(filter 1,$(CUDNN)),$(CUDNN_SOURCES),$(NO_CUDNN_SOURCES)))
CUDA_BASE_OBJECTS := $(call objects_of,$(addprefix harness/base/,array.c cuda_libraries.c files.c \
	status.c text.c))
CUDA_EXPORTS := harness/device/cuda/exports.map
# The runtime leaves exit handlers behind, so the plug-in is never unmapped.
LINK_CUDA_PLUGIN = $(LINK) -shared -Wl,-z,nodelete -Wl,--version-script=$(CUDA_EXPORTS) \
	$(filter %.o,$^)

PRODUCTS += $(CUDA_PLUGIN)
$(BUILD)/obj/harness/device/cuda/%.o: FILE_FLAGS = $(CUDA_INCLUDES)

$(CUDA_PLUGIN): $(CUDA_OBJECTS) $(CUDA_BASE_OBJECTS) $(CUDA_EXPORTS) $(BUILD)/generated/cudnn
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK_CUDA_PLUGIN) $(CUDA_RUNTIME) -ldl -lrt -o $@
endif
