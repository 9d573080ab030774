/* The store's versions. */
#ifndef KGATE_STORE_SCHEMA_H
#define KGATE_STORE_SCHEMA_H

#include "store/store.h"

enum { STORE_APPLICATION_ID = 0x6b676174 }; /* "kgat" */

/* scripts[i] takes a store from version i to i + 1. Version 0 is an empty file. */
typedef struct {
    const char *const *scripts;
    int version;
} store_schema;

extern const store_schema current_schema;

/* store_open() as a release with this schema would do it. */
status store_open_as(const store_schema *schema, const char *path, store_mode mode,
                     run_store **store, failure *why);

#endif
