# The store.

$(BUILD)/obj/harness/store/schema.c.o: $(wildcard harness/store/schema-*.sql)

.PHONY: test-kill bench bench-history
test-kill: $(PRODUCTS)
	KGATE_KILLS=200 $(PYTEST) -rP tests/store/test_durability.py

bench: bench-history
bench-history: $(PROGRAM)
	$(Q)$(PYTHON) -B bench/history.py $(PROGRAM)
