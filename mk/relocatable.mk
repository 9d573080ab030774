# make bundle     a folder that can be copied to a GPU host with no toolkit, headers or packages
# make gpu-check  builds it and runs its script here; GPU_CHECK_FLAGS go to the script

BUNDLE := $(BUILD)/kgate-bundle
BUNDLED_PROGRAMS := $(BUILD)/obj/bundle/kgate $(if $(CUDA_PLUGIN),$(BUILD)/obj/bundle/kgate-probes)
BUNDLED_PLUGINS := $(filter $(BUILD)/lib/kgate/%,$(PRODUCTS))
BUNDLED_SUITES := $(patsubst %/suite.c,%,$(wildcard suites/*/suite.c))
BUNDLED_FILES := $(wildcard LICENSE baselines/* suites/*.py suites/*/*.py)
# A run path, because LD_LIBRARY_PATH would also reach the Python programs that are recorded.
BUNDLE_LINKING := -s -Wl,--as-needed,-rpath,'$$ORIGIN/../lib/system'

TEST_PRODUCTS += $(BUNDLE)/gpu-check.sh

$(BUILD)/obj/bundle/kgate: $(call objects_of,harness/cli/main.c $(SOURCES) $(KERNEL_SOURCES))
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) -Wl,--dynamic-list=harness/exports.list $^ $(BUNDLE_LINKING) $(LIBRARIES) -o $@

$(BUILD)/obj/bundle/kgate-probes: $(PROBE_OBJECTS) $(ARCHIVE)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(CUDA_RUNTIME) $(BUNDLE_LINKING) $(LIBRARIES) -lrt -o $@

$(BUNDLE)/gpu-check.sh: scripts/gpu-check.sh scripts/gpu-targets.awk $(BUNDLED_PROGRAMS) \
		$(BUNDLED_PLUGINS) $(BUNDLED_FILES) $(wildcard tests/goldens/*/*)
	$(SAY) COPY $(BUNDLE)
	@rm -rf $(BUNDLE)
	@mkdir -p $(addprefix $(BUNDLE)/,bin lib/kgate lib/system baselines $(BUNDLED_SUITES))
	@cp $(BUNDLED_PROGRAMS) $(BUNDLE)/bin
	@cp -R $(BUILD)/lib/kgate $(BUNDLE)/lib
	@$(call strip_under,$(BUNDLE))
	@ldd $(BUNDLED_PROGRAMS) | awk '$$1 ~ /^lib(sqlite3|yaml|jansson|z)[.-]/ {print $$3}' | \
		sort -u | xargs -I{} cp {} $(BUNDLE)/lib/system
	@cp -R --parents $(BUNDLED_FILES) $(BUNDLE)
	@printf '%s\n' $(notdir $(BUNDLED_SUITES)) > $(BUNDLE)/suite-names
	@cp -R tests/goldens $(BUNDLE)
	@chmod -R u+w $(BUNDLE)
	@git rev-parse HEAD > $(BUNDLE)/commit 2>/dev/null || true
	@cp scripts/gpu-targets.awk $(BUNDLE)
	@cp $< $@

.PHONY: bundle gpu-check
bundle: $(BUNDLE)/gpu-check.sh
	@git rev-parse HEAD > $(BUNDLE)/commit 2>/dev/null || true
	@echo "$(BUNDLE): $$(du -sh $(BUNDLE) | cut -f1), for glibc $$(objdump -p $(BUNDLE)/bin/* \
		$$(find $(BUNDLE)/lib -name '*.so*') | sed -n 's/.* GLIBC_\([0-9]\)/\1/p' | sort -V | tail -1) or newer"

gpu-check: packages
	@$(MAKE) $(IN_PARALLEL) bundle
	$(BUNDLE)/gpu-check.sh --out $(BUILD) $(GPU_CHECK_FLAGS)
