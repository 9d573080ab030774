# The store.

$(BUILD)/obj/harness/store/schema.c.o: $(wildcard harness/store/schema-*.sql)
