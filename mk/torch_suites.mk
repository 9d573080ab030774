# The optimizations in their own frameworks, and the stand-ins for NVIDIA's libraries under real
# programs. This builds on torch.mk's PyTorch, unless PEERS_PYTHON names a Python that has these too.

NEEDS_CUDA += tests/dry/libraries/%

# The last ONNX Runtime series for CUDA 12, so that it shares PyTorch's libraries.
REQUIRED_peers := onnx onnxruntime-gpu==1.24.4 diffusers==0.35.2 transformers==4.57.1
PEERS_PYTHON ?= $(ENVIRONMENTS)/torch/bin/python
PEERS_INSTALLED := $(patsubst %/bin/python,%/peers-installed,$(filter $(ENVIRONMENTS)/%,$(PEERS_PYTHON)))
FRAMEWORK_ENVIRONMENT += KGATE_PEERS_PYTHON=$(PEERS_PYTHON)

$(ENVIRONMENTS)/torch/peers-installed: $(ENVIRONMENTS)/torch/installed
	$(@D)/bin/pip install --quiet --no-cache-dir $(REQUIRED_peers)
	@touch $@

.PHONY: run-frameworks bench-dry-ranks
test-frameworks: $(PEERS_INSTALLED)

# The C suites are counted first, for the report to set beside the frameworks: at `smoke` too, since
# the CPU declines the VAE at `full`. A run that failed is still reported and judged, but bad usage
# stores nothing.
run-frameworks: packages $(PEERS_INSTALLED)
	@$(MAKE) $(IN_PARALLEL) all
	@for size in smoke full; do \
		$(PROGRAM) run --size $$size --rounds 0 --variant baseline,optimized >/dev/null || exit; done
	@before=$$($(PROGRAM) runs --json | cksum); \
		$(PROGRAM) run suites/*/peer.py $(PYTHON_SUITES) --size full --python $(PEERS_PYTHON) $(RUN_FLAGS) || \
		[ "$$before" != "$$($(PROGRAM) runs --json | cksum)" ]
	@$(PROGRAM) report
	@$(PROGRAM) gate

bench-dry-ranks: all $(PEERS_INSTALLED)
	$(PYTHON) bench/dry_ranks.py --kgate $(PROGRAM) --python $(PEERS_PYTHON)
