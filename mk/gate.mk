# The gate.

$(call objects_of,harness/gate/defaults.c): baselines/claims.yml

.PHONY: lint-workflows
lint-workflows:
	$(Q)actionlint -config-file examples/ci/actionlint.yaml examples/ci/github-actions.yml

.PHONY: bench bench-gate
bench: bench-gate
bench-gate: $(PROGRAM)
	$(Q)$(PYTHON) -B bench/gate.py $(PROGRAM)
