#include "result/work.h"

#include <string.h>

static size_t place_of(const work_counts *counts, metric_id metric) {
    size_t at = 0;
    while (at < counts->count && counts->items[at].metric < metric) {
        at++;
    }
    return at;
}

double work_counts_get(const work_counts *counts, metric_id metric) {
    size_t at = place_of(counts, metric);
    return at < counts->count && counts->items[at].metric == metric ? counts->items[at].value : 0;
}

bool work_counts_add(work_counts *counts, metric_id metric, double value) {
    if (value == 0) {
        return true;
    }
    size_t at = place_of(counts, metric);
    if (at == counts->count || counts->items[at].metric != metric) {
        if (!ARRAY_RESERVE(counts, counts->count + 1)) {
            return false;
        }
        memmove(&counts->items[at + 1], &counts->items[at],
                (counts->count++ - at) * sizeof(work_count));
        counts->items[at] = (work_count){metric, 0};
    }
    counts->items[at].value += value;
    if (counts->items[at].value == 0) {
        memmove(&counts->items[at], &counts->items[at + 1],
                (--counts->count - at) * sizeof(work_count));
    }
    return true;
}

bool work_counts_raise(work_counts *most, const work_counts *counts) {
    bool fits = true;
    for (size_t i = 0; fits && i < counts->count; i++) {
        work_count count = counts->items[i];
        double rise = count.value - work_counts_get(most, count.metric);
        fits = rise <= 0 || work_counts_add(most, count.metric, rise);
    }
    return fits;
}

void work_counts_keep(work_counts *counts, metric_set kept) {
    size_t count = 0;
    for (size_t i = 0; i < counts->count; i++) {
        if (kept & METRIC_BIT(counts->items[i].metric)) {
            counts->items[count++] = counts->items[i];
        }
    }
    counts->count = count;
}

void work_shapes_free(work_shapes *shapes) {
    for (size_t i = 0; i < shapes->count; i++) {
        ARRAY_FREE(&shapes->items[i].counts);
    }
    ARRAY_FREE(shapes);
}

void work_surroundings_free(work_surroundings *around) {
    ARRAY_FREE(&around->before);
    work_shapes_free(&around->between);
    ARRAY_FREE(&around->after);
}
