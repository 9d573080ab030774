#include "result/outline.h"

#include <math.h>

#include "result/order.h"

enum { MOST_RANGES = 25, MOST_RANKS = 16, MOST_DEPTH = 64 };

/* A dry run has no times. */
static double weight_of(const run_result *result) {
    const result_metric *latency = result_find_metric(result, "latency_ns");
    const result_metric *kernels = result_find_metric(result, "kernels");
    if (latency) {
        return isfinite(latency->value) ? latency->value * (double)result->instances : 0;
    }
    return kernels && !result_find_metric(result, "host_time_ns") ? kernels->value : 0;
}

typedef struct {
    const run_result *result;
    double weight;
    size_t holder, first_inner, next; /* places plus one, or 0 */
} outline_entry;

typedef ARRAY(outline_entry) outline_entries;

static int heaviest_first(const void *left, const void *right) {
    const outline_entry *a = left;
    const outline_entry *b = right;
    int order = number_order(b->weight, a->weight);
    return order ? order : (a->result > b->result) - (a->result < b->result);
}

static bool same_counts(const run_result *a, const run_result *b) {
    for (size_t i = 0; i < a->metrics.count; i++) {
        const metric_info *info = metric_find(a->metrics.items[i].name);
        const result_metric *other = info && info->exact ? result_find_metric(b, info->name) : NULL;
        if (other && other->value != a->metrics.items[i].value) {
            return false;
        }
    }
    return a->state == b->state;
}

static void thin_ranks(const run_lookup *lookup, run_outline *outline) {
    outline_row *rows = outline->rows.items;
    const run_result *step = lookup_step(lookup, rows[0].result);
    int awaited = (step ? step : rows[0].result)->awaited_rank;
    size_t kept = 0;
    for (size_t i = 0; i < outline->rows.count; i++) {
        const run_result *result = rows[i].result;
        bool is_new = kept < MOST_RANKS;
        for (size_t at = 0; is_new && at < kept; at++) {
            is_new = rows[at].result->rank == NO_RANK || !same_counts(rows[at].result, result);
        }
        if (is_new || result->rank == NO_RANK || result->rank == awaited) {
            rows[kept++] = rows[i];
        }
    }
    outline->rows.count = kept;
}

/* Each range goes under the nearest of its parents that is listed. */
static bool link_tree(const run_lookup *lookup, outline_entries *ranges, size_t *first) {
    const run_result *results = lookup->run->results.items;
    size_t *place = calloc(lookup->run->results.count, sizeof *place);
    for (size_t i = 0; place && i < ranges->count; i++) {
        place[ranges->items[i].result - results] = i + 1;
    }
    for (size_t i = ranges->count; place && i-- > 0;) {
        outline_entry *entry = &ranges->items[i];
        const run_result *outer = entry->result;
        for (int depth = 0; outer && !entry->holder && depth < MOST_DEPTH; depth++) {
            /* A parent is stored first, which also rules out a circle in a damaged store. */
            const run_result *parent = lookup_parent(lookup, outer);
            outer = parent && parent < outer ? parent : NULL;
            entry->holder = outer ? place[outer - results] : 0;
        }
        size_t *list = entry->holder ? &ranges->items[entry->holder - 1].first_inner : first;
        entry->next = *list;
        *list = i + 1;
    }
    free(place);
    return place != NULL;
}

static bool append_tree(const run_lookup *lookup, outline_entries *ranges, run_outline *outline) {
    size_t at = 0;
    bool fits = link_tree(lookup, ranges, &at);
    for (int depth = 0; fits && at;) {
        const outline_entry *entry = &ranges->items[at - 1];
        fits = ARRAY_APPEND(&outline->rows, ((outline_row){entry->result, depth}));
        depth += entry->first_inner != 0;
        for (at = entry->first_inner; !at && !entry->next && entry->holder; depth--) {
            entry = &ranges->items[entry->holder - 1];
        }
        at = at ? at : entry->next;
    }
    return fits;
}

bool outline_make(const run_lookup *lookup, const char *subject, const char *match, bool everything,
                  run_outline *outline) {
    *outline = (run_outline){0};
    outline_entries ranges = {0};
    bool brief = !everything && !match;
    bool fits = true;
    for (size_t i = 0; fits && i < lookup->run->results.count; i++) {
        const run_result *result = &lookup->run->results.items[i];
        if (!string_equal(result->subject, subject) ||
            (match && !glob_match_levels(match, result->name))) {
            continue;
        }
        outline->hidden++;
        outline->ranks += !result->range && result->rank != NO_RANK;
        if (!result->range || (result->variant && !brief)) {
            fits = ARRAY_APPEND(&outline->rows, (outline_row){result});
        } else if (!brief || (!result->variant && result->rank == NO_RANK)) {
            fits = ARRAY_APPEND(&ranges, ((outline_entry){result, weight_of(result)}));
        }
    }
    if (fits && brief && outline->ranks > MOST_RANKS) {
        thin_ranks(lookup, outline);
    }
    ARRAY_SORT(&ranges, heaviest_first);
    ranges.count = brief && ranges.count > MOST_RANGES ? MOST_RANGES : ranges.count;
    fits = fits && (ranges.count == 0 || append_tree(lookup, &ranges, outline));
    outline->hidden -= outline->rows.count;
    ARRAY_FREE(&ranges);
    return fits;
}
