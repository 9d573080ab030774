/* Interned strings: equal bytes get one small id. A zeroed table is empty. Not thread-safe. */
#ifndef KGATE_BASE_NAMES_H
#define KGATE_BASE_NAMES_H

#include "base/array.h"
#include "base/pool.h"

/* Ids count up from 1 in order of first use. */
typedef uint32_t name_id;
#define NO_NAME 0U

typedef struct {
    const char *string;
    uint32_t length, hash;
} name_entry;

typedef struct {
    ARRAY(name_entry) entries;
    name_id *slots;
    size_t slot_count;
    pool strings;
} name_table;

/* NO_NAME when out of memory. */
name_id names_intern(name_table *table, const char *bytes, size_t length);
/* NO_NAME when it was never interned. */
name_id names_find(const name_table *table, const char *bytes, size_t length);
/* Valid as long as the table. NO_NAME gives "". */
const char *names_string(const name_table *table, name_id id);
/* One more than the highest id: the size of an array indexed by id. */
size_t names_limit(const name_table *table);
void names_free(name_table *table);

uint64_t hash_bytes(const void *bytes, size_t length);

#endif
