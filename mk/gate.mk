# The gate.

$(call objects_of,harness/gate/defaults.c): baselines/claims.yml
