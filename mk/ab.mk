# `ab` and `diff`. The footprint library is preloaded into other people's programs, so it needs libc
# alone and is never built with a sanitizer.

FOOTPRINT := $(BUILD)/lib/kgate/libkgate-footprint.so
PRODUCTS += $(FOOTPRINT)

$(FOOTPRINT): harness/ab/library/footprint.c harness/ab/library/record.h $(SETTINGS)
	$(SAY) CC $<
	@mkdir -p $(@D)
	$(Q)$(filter-out -fsanitize% -MMD -MP,$(COMPILE) $(LDFLAGS)) -fvisibility=hidden -shared \
		-Wl,-z,defs,-z,now $< -ldl -o $@

$(call objects_of,harness/ab/revision/visit.c): harness/ab/revision/redirect.py

# actionlint reads an action only through a workflow that uses it, in a repository.
ACTION_TRIAL := $(BUILD)/action-trial
.PHONY: lint-action
lint-action:
	@rm -rf $(ACTION_TRIAL)
	@install -D -m 644 action.yml $(ACTION_TRIAL)/third_party/kgate/action.yml
	@install -D -m 644 examples/ci/pull-request.yml $(ACTION_TRIAL)/.github/workflows/kgate.yml
	@git init -q $(ACTION_TRIAL)
	$(Q)cd $(ACTION_TRIAL) && actionlint
