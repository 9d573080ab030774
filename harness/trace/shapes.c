#include "trace/shapes.h"

#include <math.h>

#include "result/order.h"

/* The book holds a shape as its set of metrics, and then their values. */
typedef struct {
    metric_set set;
    double values[METRIC_COUNT];
} packed_shape;

static size_t packed_bytes(metric_set set) {
    return sizeof set + (size_t)__builtin_popcountll(set) * sizeof(double);
}

bool shape_note(name_table *book, const metric_values *values, metric_set kept, histogram *counts,
                uint32_t series, int64_t position) {
    packed_shape packed;
    packed.set = values->set & kept;
    size_t count = 0;
    for (metric_set left = packed.set; left;) {
        packed.values[count++] = values->of[metric_set_take(&left)];
    }
    name_id number = names_intern(book, (const char *)&packed, packed_bytes(packed.set));
    return number != NO_NAME && histogram_add(counts, series, number, position);
}

static bool unpack(const char *bytes, metric_set kept, work_counts *counts) {
    packed_shape packed;
    memcpy(&packed.set, bytes, sizeof packed.set);
    memcpy(&packed, bytes, packed_bytes(packed.set));
    bool fits = true;
    for (size_t i = 0; fits && packed.set; i++) {
        metric_id metric = metric_set_take(&packed.set);
        fits = !(kept & METRIC_BIT(metric)) || work_counts_add(counts, metric, packed.values[i]);
    }
    return fits;
}

bool shapes_list(const name_table *book, const histogram *counts, uint32_t series, metric_set kept,
                 work_shapes *shapes) {
    for (uint32_t i = 0; i < counts->slot_count; i++) {
        const histogram_bin *bin = &counts->slots[i];
        if (bin->times == 0 || bin->series != series) {
            continue;
        }
        work_shape shape = {.instances = bin->times, .first = bin->first};
        if (!unpack(names_string(book, (name_id)bin->value), kept, &shape.counts) ||
            !ARRAY_APPEND(shapes, shape)) {
            ARRAY_FREE(&shape.counts);
            return false;
        }
    }
    return true;
}

typedef struct {
    double distance;
    int call_order, size_order; /* by the first of each that differs */
} shape_difference;

static shape_difference difference(const work_counts *a, const work_counts *b) {
    /* A merge must not hide one more launch while it could hide a few more bytes. */
    static const double size_weight = 1e-6;
    shape_difference found = {0};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        metric_id in_a = i < a->count ? a->items[i].metric : METRIC_COUNT;
        metric_id in_b = j < b->count ? b->items[j].metric : METRIC_COUNT;
        metric_id metric = in_a < in_b ? in_a : in_b;
        double left = in_a == metric ? a->items[i++].value : 0;
        double right = in_b == metric ? b->items[j++].value : 0;
        int *order = metric_is_size(metric) ? &found.size_order : &found.call_order;
        *order = *order ? *order : number_order(left, right);
        found.distance +=
            fabs(left - right) / fmax(left, right) * (metric_is_size(metric) ? size_weight : 1);
    }
    return found;
}

static int by_counts(const void *left, const void *right) {
    shape_difference found =
        difference(&((const work_shape *)left)->counts, &((const work_shape *)right)->counts);
    return found.call_order ? found.call_order : found.size_order;
}

static int by_first(const void *left, const void *right) {
    int order = number_order((double)((const work_shape *)left)->first,
                             (double)((const work_shape *)right)->first);
    return order ? order : by_counts(left, right);
}

/* A cluster is a shape and those after it that lie within `reach` of it. */
static size_t cluster_end(const work_shapes *shapes, size_t first, double reach) {
    size_t end = first + 1;
    while (end < shapes->count &&
           difference(&shapes->items[first].counts, &shapes->items[end].counts).distance <= reach) {
        end++;
    }
    return end;
}

static bool is_enough(const work_shapes *shapes, double reach) {
    size_t first = 0;
    for (int clusters = 0; clusters < MOST_SHAPES && first < shapes->count; clusters++) {
        first = cluster_end(shapes, first, reach);
    }
    return first == shapes->count;
}

static double least_reach(const work_shapes *shapes) {
    if (is_enough(shapes, 0)) {
        return 0;
    }
    double low = 1e-18;
    double high = METRIC_COUNT;
    while (high > low * 1.01) {
        double middle = sqrt(low * high);
        *(is_enough(shapes, middle) ? &high : &low) = middle;
    }
    return high;
}

bool shapes_bound(work_shapes *shapes) {
    ARRAY_SORT(shapes, by_counts);
    double reach = least_reach(shapes);
    size_t kept = 0;
    bool fits = true;
    for (size_t first = 0, end; first < shapes->count; first = end) {
        end = cluster_end(shapes, first, reach);
        work_shape merged = shapes->items[first];
        for (size_t i = first + 1; i < end; i++) {
            work_shape *shape = &shapes->items[i];
            merged.merged |= by_counts(&merged, shape) != 0;
            merged.instances += shape->instances;
            merged.first = shape->first < merged.first ? shape->first : merged.first;
            fits &= work_counts_raise(&merged.counts, &shape->counts);
            ARRAY_FREE(&shape->counts);
        }
        shapes->items[kept++] = merged;
    }
    shapes->count = kept;
    ARRAY_SORT(shapes, by_first);
    return fits;
}
