/* Memory that is freed all at once. A zeroed pool is empty. Calls give NULL when out of memory. */
#ifndef KGATE_BASE_POOL_H
#define KGATE_BASE_POOL_H

#include "kgate_types.h"

typedef struct {
    struct pool_chunk *newest;
    bool exhausted; /* some call failed: lets a caller check once after many */
} pool;

/* Zeroed, and aligned for any type. */
void *pool_alloc(pool *memory, size_t count, size_t item_bytes);
/* Copying NULL gives NULL. */
char *pool_copy(pool *memory, const char *string);
char *pool_copy_bytes(pool *memory, const char *bytes, size_t length);
char *pool_format(pool *memory, const char *format, ...) KG_PRINTF(2, 3);
void pool_free(pool *memory);

#endif
