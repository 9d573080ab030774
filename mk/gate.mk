# The gate.

$(call objects_of,harness/gate/defaults.c): baselines/claims.yml

.PHONY: lint-workflows
lint-workflows:
	$(Q)actionlint -config-file examples/ci/actionlint.yaml examples/ci/github-actions.yml

NIGHTLY_LIMITS := $(BUILD)/tests/gate/nightly_limits
TEST_PRODUCTS += $(NIGHTLY_LIMITS)
$(NIGHTLY_LIMITS): $(call objects_of,tests/gate/nightly_limits.c harness/stats/nightly.c \
		harness/stats/median.c)
	$(SAY) LINK $@
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ -lm -o $@
