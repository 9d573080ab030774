#include "base/array.h"

#include <stdint.h>

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes) {
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < wanted) {
        grown = wanted;
    }
    if (grown > SIZE_MAX / item_bytes) {
        return false;
    }
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * item_bytes);
    if (!items) {
        return false;
    }
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}
