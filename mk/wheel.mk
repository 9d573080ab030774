# make wheel       build/dist/kgate-*.whl, through pip and packaging/wheel_hook.py
# make test-wheel  installs it outside the checkout, and runs the README's examples

WHEEL_BUILD := build/wheel
UNPACKED := $(abspath $(WHEEL_BUILD)/packages)
WHEEL_TOOLS := $(BUILD)/wheel-tools
# The C suites' CUDA plug-in needs the toolkit; recording on a GPU does not.
WHEEL_CUDA ?= 0

.PHONY: wheel wheel-core test-wheel
wheel-core:
	@scripts/packages.sh build $(UNPACKED)
	@rm -rf $(WHEEL_BUILD)/lib
	@$(MAKE) BUILD=$(WHEEL_BUILD) CUDA=$(WHEEL_CUDA) STATIC=1 CFLAGS=-O2 WERROR=0 \
		CPPFLAGS='-idirafter $(UNPACKED)/usr/include' \
		LDFLAGS='-L$(UNPACKED)/usr/lib/$(shell $(CC) -print-multiarch)' all
	@rm -rf $(WHEEL_BUILD)/core
	@mkdir $(WHEEL_BUILD)/core
	@cp -R $(addprefix $(WHEEL_BUILD)/,bin lib include) $(WHEEL_BUILD)/core
	@$(call strip_under,$(WHEEL_BUILD)/core)

$(WHEEL_TOOLS)/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q auditwheel
	@touch $@

wheel: $(WHEEL_TOOLS)/ready
	@rm -rf $(BUILD)/dist
	$(WHEEL_TOOLS)/bin/pip wheel -q --no-deps --wheel-dir $(BUILD)/dist .
	@$(WHEEL_TOOLS)/bin/auditwheel show $(BUILD)/dist/*.whl

test-wheel: wheel $(call installed,$(TORCH_PYTHON))
	KGATE_TORCH_PYTHON=$(TORCH_PYTHON) OMP_NUM_THREADS=1 $(PYTEST) -n 0 tests/wheel
