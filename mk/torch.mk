# Tests and a benchmark on real frameworks, in dry runs. Each Python is installed into the build
# folder, unless its variable names one that is there already.

ENVIRONMENTS := $(abspath $(BUILD))/environments
TORCH_PYTHON ?= $(ENVIRONMENTS)/torch/bin/python
OLDEST_PYTHON ?= $(ENVIRONMENTS)/oldest/bin/python
NEWEST_PYTHON ?= $(ENVIRONMENTS)/newest/bin/python
ONNX_PYTHON ?= $(ENVIRONMENTS)/onnx/bin/python
VLLM_PYTHON ?= $(ENVIRONMENTS)/vllm/bin/python

REQUIRED_torch := torch==2.9.1 torchvision==0.24.1 pytest pytest-xdist
REQUIRED_oldest := torch==2.6.0 transformers==4.49.0 numpy pytest
REQUIRED_newest := torch torchvision transformers diffusers pytest
REQUIRED_onnx := 'onnxruntime-gpu[cuda,cudnn]' onnx
REQUIRED_vllm := vllm

# The stamp keeps an interrupted install from passing for a whole one.
$(ENVIRONMENTS)/%/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-cache-dir $(REQUIRED_$*)
	@touch $@

installed = $(patsubst %/bin/python,%/installed,$(filter $(ENVIRONMENTS)/%,$1))

FRAMEWORK_PYTHONS := TORCH_PYTHON OLDEST_PYTHON NEWEST_PYTHON ONNX_PYTHON VLLM_PYTHON
FRAMEWORK_ENVIRONMENT = OMP_NUM_THREADS=1 KGATE_CORPUS=$(abspath $(CORPUS)) \
	$(foreach python,$(FRAMEWORK_PYTHONS),KGATE_$(python)=$($(python)))

.PHONY: test-torch test-frameworks bench-torch
test-torch: all $(call installed,$(TORCH_PYTHON))
	$(FRAMEWORK_ENVIRONMENT) $(PYTEST) tests/torch

test-frameworks: all $(call installed,$(foreach python,$(FRAMEWORK_PYTHONS),$($(python))))
	$(FRAMEWORK_ENVIRONMENT) $(PYTEST) -rs tests/frameworks

bench-torch: all $(call installed,$(OLDEST_PYTHON))
	$(PYTHON) bench/dry_run.py $(PROGRAM) $(OLDEST_PYTHON)
