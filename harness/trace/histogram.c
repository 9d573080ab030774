#include "trace/histogram.h"

#include <stdlib.h>

static histogram_bin *find_bin(const histogram *counts, uint32_t series, int64_t value) {
    uint64_t hash = ((uint64_t)value ^ (uint64_t)series << 56) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    uint32_t mask = counts->slot_count - 1;
    for (uint32_t at = (uint32_t)(hash >> 32) & mask;; at = (at + 1) & mask) {
        histogram_bin *bin = &counts->slots[at];
        if (bin->times == 0 || (bin->value == value && bin->series == series)) {
            return bin;
        }
    }
}

static bool grow(histogram *counts) {
    histogram grown = {NULL, counts->slot_count ? counts->slot_count * 2 : 16, counts->used};
    grown.slots = grown.slot_count ? calloc(grown.slot_count, sizeof *grown.slots) : NULL;
    if (!grown.slots) {
        return false;
    }
    for (uint32_t i = 0; i < counts->slot_count; i++) {
        const histogram_bin *bin = &counts->slots[i];
        if (bin->times > 0) {
            *find_bin(&grown, bin->series, bin->value) = *bin;
        }
    }
    free(counts->slots);
    *counts = grown;
    return true;
}

bool histogram_add(histogram *counts, uint32_t series, int64_t value, int64_t position) {
    if (counts->used >= counts->slot_count / 4 * 3 && !grow(counts)) {
        return false;
    }
    histogram_bin *bin = find_bin(counts, series, value);
    if (bin->times == 0) {
        *bin = (histogram_bin){value, 0, series, (uint32_t)position};
        counts->used++;
    }
    bin->times++;
    return true;
}

void histogram_free(histogram *counts) {
    free(counts->slots);
    *counts = (histogram){0};
}
