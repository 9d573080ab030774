/* Growable arrays. A zeroed one is empty. Growing moves the items. */
#ifndef KGATE_BASE_ARRAY_H
#define KGATE_BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `wanted` items in all. False when out of memory, with the array unchanged. */
#define ARRAY_RESERVE(array, wanted)                                                               \
    ((wanted) <= (array)->capacity ||                                                              \
     array_grow(&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items))

/* Appends a zeroed item and yields it, or NULL when out of memory. */
#define ARRAY_PUSH(array)                                                                          \
    (ARRAY_RESERVE(array, (array)->count + 1)                                                      \
         ? memset(&(array)->items[(array)->count++], 0, sizeof *(array)->items)                    \
         : NULL)

/* Appends `value`. False when out of memory. */
#define ARRAY_APPEND(array, value)                                                                 \
    (ARRAY_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (value), true))

#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)   \
                        : (void)0)

#define ARRAY_FREE(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

typedef ARRAY(const char *) string_array;
typedef ARRAY(double) double_array;

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes);

#endif
