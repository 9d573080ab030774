#include "trace/around.h"

enum { BLOCK_ITEMS = 128 };

struct scope_progress {
    bool has_instance;
    uint32_t end; /* the instances so far hold no item from here on */
    int64_t end_ns;
};

static metric_set metrics_of(const around_sweep *sweep, const work_item *item) {
    bool counts = item->ignored_by == NO_EVENT &&
                  !(sweep->work->index->facts[item->event].flags & FACT_UNPLACED);
    return counts ? item->metrics & sweep->counted : 0;
}

bool around_begin(const trace_work *work, around_sweep *sweep) {
    *sweep = (around_sweep){
        .work = work,
        .counted = metrics_exact(),
        .totals = calloc(work->items.count / BLOCK_ITEMS + 1, sizeof *sweep->totals),
        .scopes = calloc(work->scopes.count + 1, sizeof *sweep->scopes),
        .first_ns = INT64_MAX,
        .last_ns = INT64_MIN,
    };
    uint64_t running[METRIC_COUNT] = {0};
    for (size_t i = 0; sweep->totals && i < work->items.count; i++) {
        const work_item *item = &work->items.items[i];
        for (metric_set left = metrics_of(sweep, item); left;) {
            metric_id metric = metric_set_take(&left);
            running[metric] += (uint64_t)amount_of(metric, &work->index->events[item->event]);
        }
        if ((i + 1) % BLOCK_ITEMS == 0) {
            memcpy(sweep->totals[(i + 1) / BLOCK_ITEMS], running, sizeof running);
        }
    }
    return sweep->totals && sweep->scopes;
}

static void add_each(const around_sweep *sweep, uint32_t first, uint32_t end, metric_values *sum) {
    for (uint32_t i = first; i < end; i++) {
        const work_item *item = &sweep->work->items.items[i];
        const trace_event *event = &sweep->work->index->events[item->event];
        for (metric_set left = metrics_of(sweep, item); left;) {
            metric_id metric = metric_set_take(&left);
            values_add(sum, metric, (double)amount_of(metric, event));
        }
    }
}

static void add_stretch(const around_sweep *sweep, uint32_t first, uint32_t end,
                        metric_values *sum) {
    uint32_t first_block = first / BLOCK_ITEMS + 1;
    uint32_t end_block = end / BLOCK_ITEMS;
    if (first_block >= end_block) {
        add_each(sweep, first, end, sum);
        return;
    }
    add_each(sweep, first, first_block * BLOCK_ITEMS, sum);
    add_each(sweep, end_block * BLOCK_ITEMS, end, sum);
    for (metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        values_add(sum, metric,
                   (double)(sweep->totals[end_block][metric] - sweep->totals[first_block][metric]));
    }
}

bool around_add(around_sweep *sweep, const work_instance *instance, int64_t position,
                name_table *shapes, histogram *counts, work_surroundings *around) {
    uint32_t scope = index_scope(sweep->work->index, instance->range);
    struct scope_progress *progress = &sweep->scopes[scope];
    metric_values gap = {0};
    bool fits = true;
    if (!progress->has_instance) {
        add_stretch(sweep, sweep->work->scopes.items[scope].first, instance->first, &gap);
        fits = values_add_to_counts(&gap, gap.set, &around->before);
    } else if (instance->start_ns >= progress->end_ns) {
        add_stretch(sweep, progress->end, instance->first, &gap);
        fits = shape_note(shapes, &gap, gap.set, counts, SERIES_BETWEEN, position - 1);
    }
    if (!progress->has_instance || instance->end_ns > progress->end_ns) {
        *progress = (struct scope_progress){true, instance->end, instance->end_ns};
    }
    sweep->first_ns = instance->start_ns < sweep->first_ns ? instance->start_ns : sweep->first_ns;
    sweep->last_ns = instance->end_ns > sweep->last_ns ? instance->end_ns : sweep->last_ns;
    return fits;
}

bool around_end(around_sweep *sweep, const work_share *share, work_surroundings *around) {
    const trace_work *work = sweep->work;
    metric_values before = {0};
    metric_values beside = {0};
    metric_values after = {0};
    for (size_t i = 0; i < work->scopes.count; i++) {
        const work_scope *scope = &work->scopes.items[i];
        if (sweep->scopes[i].has_instance) {
            add_stretch(sweep, sweep->scopes[i].end, scope->end, &after);
            sweep->scopes[i].has_instance = false;
        } else if (scope->end > scope->first && share_has_process(share, scope->process)) {
            uint32_t from = work_first_from(work, scope, sweep->first_ns);
            uint32_t to = work_first_from(work, scope, sweep->last_ns);
            add_stretch(sweep, scope->first, from, &before);
            add_stretch(sweep, from, to, &beside);
            add_stretch(sweep, to, scope->end, &after);
        }
    }
    sweep->first_ns = INT64_MAX;
    sweep->last_ns = INT64_MIN;
    around->known &= beside.set == 0;
    return values_add_to_counts(&before, before.set, &around->before) &&
           values_add_to_counts(&after, after.set, &around->after);
}

void around_free(around_sweep *sweep) {
    free(sweep->totals);
    free(sweep->scopes);
    *sweep = (around_sweep){0};
}
