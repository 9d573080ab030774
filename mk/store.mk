# The store.

$(BUILD)/obj/harness/store/schema.c.o: $(wildcard harness/store/schema-*.sql)

.PHONY: test-kill
test-kill: $(PRODUCTS)
	KGATE_KILLS=200 $(PYTEST) -rP tests/store/test_durability.py tests/store/test_migration.py
