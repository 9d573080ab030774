# The gate.

$(call objects_of,harness/gate/defaults.c): baselines/claims.yml

.PHONY: lint-workflows
lint-workflows:
	$(Q)actionlint -config-file examples/ci/actionlint.yaml examples/ci/github-actions.yml
