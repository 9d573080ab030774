#include "result/rows.h"

#include "base/names.h"
#include "result/order.h"

const char *const grouping_names[GROUPINGS] = {"operator", "kernel", "source"};

static bool add_counts(work_counts *to, const work_counts *from) {
    bool fits = true;
    for (size_t i = 0; fits && i < from->count; i++) {
        fits = work_counts_add(to, from->items[i].metric, from->items[i].value);
    }
    return fits;
}

static work_row *push_row(work_rows *rows, const run_result *result, const char *name) {
    return ARRAY_APPEND(rows, ((work_row){result, name})) ? &rows->items[rows->count - 1] : NULL;
}

static bool add_kernels(work_rows *rows, const run_result *result) {
    bool fits = true;
    for (size_t i = 0; fits && i < result->kernels.count; i++) {
        const result_kernel *kernel = &result->kernels.items[i];
        work_row *row = push_row(rows, result, kernel->name);
        fits = row && work_counts_add(&row->total, METRIC_KERNELS, (double)kernel->count) &&
               work_counts_add(&row->total, METRIC_KERNEL_TIME, (double)kernel->time_ns);
    }
    return fits;
}

static bool add_origins(work_rows *rows, const run_result *result, work_grouping by) {
    name_table names = {0};
    size_t first = rows->count;
    bool fits = true;
    for (size_t i = 0; fits && i < result->origins.count; i++) {
        const work_origin *origin = &result->origins.items[i];
        const char *name = by == BY_OPERATOR ? origin->op : origin->source;
        /* With its closing zero, so that no name differs from an empty one. */
        name_id number = names_intern(&names, name ? name : "", name ? strlen(name) + 1 : 0);
        fits = number != NO_NAME && (first + number <= rows->count || push_row(rows, result, name));
        if (fits) {
            work_row *row = &rows->items[first + number - 1];
            if (!row->largest || work_cost_order(&origin->total, &row->largest->total) < 0) {
                row->largest = origin;
            }
            fits = add_counts(&row->total, &origin->total);
        }
    }
    names_free(&names);
    return fits;
}

/* The trace names no operator and no line, so all of the work has none. */
static bool add_nameless(work_rows *rows, const run_result *result) {
    work_row *row = push_row(rows, result, NULL);
    bool fits = row != NULL;
    for (size_t i = 0; fits && i < result->metrics.count; i++) {
        const metric_info *info = metric_find(result->metrics.items[i].name);
        if (info && info->combining == COMBINE_SUM &&
            (info->exact || metric_id_of(info) == METRIC_KERNEL_TIME)) {
            fits = work_counts_add(&row->total, metric_id_of(info), result->metrics.items[i].value);
        }
    }
    return fits;
}

static int costliest_first(const void *left, const void *right) {
    const work_row *a = left;
    const work_row *b = right;
    int order = work_cost_order(&a->total, &b->total);
    order = order ? order : name_order(a->name, b->name);
    return order ? order : (a->result > b->result) - (a->result < b->result);
}

bool work_rows_add(work_rows *rows, const run_result *result, work_grouping by) {
    size_t first = rows->count;
    bool fits = by == BY_KERNEL             ? add_kernels(rows, result)
                : result->origins.count > 0 ? add_origins(rows, result, by)
                                            : add_nameless(rows, result);
    size_t kept = first;
    for (size_t i = first; i < rows->count; i++) {
        work_counts *total = &rows->items[i].total;
        size_t idle = result->kernels.count > 0 && work_counts_get(total, METRIC_OPERATORS) > 0;
        if (total->count > idle) {
            rows->items[kept++] = rows->items[i];
        } else {
            ARRAY_FREE(total);
        }
    }
    rows->count = kept;
    if (kept > first) {
        qsort(&rows->items[first], kept - first, sizeof *rows->items, costliest_first);
    }
    return fits;
}

void work_rows_sort(work_rows *rows) {
    ARRAY_SORT(rows, costliest_first);
}

void work_rows_free(work_rows *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        ARRAY_FREE(&rows->items[i].total);
    }
    ARRAY_FREE(rows);
}
