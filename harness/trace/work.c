#include "trace/work.h"

#include "trace/order.h"

enum {
    MOST_RANGE_NAMES = 250000,
    /* Counting takes time in proportion to the work times the ranges around it. */
    MOST_MEAN_DEPTH = 1000,
    SMALL_EFFORT = 50 * 1000 * 1000,
};

/* What only the building needs. */
typedef struct {
    trace_work *work;
    const trace_index *index;
    uint32_t scope_count;     /* one more scope follows, for work with no launch */
    uint32_t *scope_starts;   /* into the items */
    int64_t *unrecorded_ns;   /* by scope: see find_unrecorded_tails() */
    uint32_t *group_of_label; /* plus one */
} work_builder;

typedef ARRAY(uint64_t) key_array;

static uint32_t scope_of(const work_builder *builder, event_id anchor) {
    return anchor == NO_EVENT ? builder->scope_count : index_scope(builder->index, anchor);
}

/* Each key holds an anchor over its event. */
static status gather_keys(work_builder *builder, key_array *keys, failure *why) {
    const trace_index *index = builder->index;
    for (event_id id = 0; id < index->count; id++) {
        if (index->facts[id].flags & FACT_OUTSIDE ||
            (figures_of_event(index, id) == 0 && !event_is_device_work(&index->events[id]))) {
            continue;
        }
        event_id anchor = index_anchor(index, id);
        if (!ARRAY_APPEND(keys, (uint64_t)anchor << 32 | id)) {
            return FAIL_MEMORY(why);
        }
        builder->scope_starts[scope_of(builder, anchor) + 2]++;
    }
    return sort_by_upper_half(keys->items, keys->count, why);
}

static status place_items(work_builder *builder, const key_array *keys, failure *why) {
    trace_work *work = builder->work;
    if (!ARRAY_RESERVE(&work->items, keys->count)) {
        return FAIL_MEMORY(why);
    }
    /* The counts lie two places up, so that filling leaves each scope's start in its own place. */
    uint32_t *starts = builder->scope_starts;
    for (uint32_t scope = 0; scope <= builder->scope_count; scope++) {
        starts[scope + 2] += starts[scope + 1];
    }
    for (size_t i = 0; i < keys->count; i++) {
        event_id event = (event_id)keys->items[i];
        event_id anchor = (event_id)(keys->items[i] >> 32);
        work->items.items[starts[scope_of(builder, anchor) + 1]++] =
            (work_item){event, anchor, NO_EVENT, figures_of_event(builder->index, event), 0};
    }
    work->items.count = keys->count;
    return STATUS_OK;
}

/* A trace that stops while the device is still busy ends with launches that have no record. */
static void find_unrecorded_tails(work_builder *builder) {
    const trace_index *index = builder->index;
    for (uint32_t scope = 0; scope < builder->scope_count; scope++) {
        builder->unrecorded_ns[scope] = INT64_MAX;
    }
    for (event_id id = 0; index->has_kernels && id < index->count; id++) {
        const event_facts *facts = &index->facts[id];
        /* After a wait the device has caught up: launches with no record were only captured. */
        if (facts->flags & FACT_LAUNCHED || facts->classes & CLASS_WAIT) {
            builder->unrecorded_ns[index_scope(index, id)] = INT64_MAX;
        } else if (facts->classes & CLASS_LAUNCH &&
                   !(facts->flags & (FACT_ENQUEUED | FACT_REPEAT))) {
            int64_t *first_ns = &builder->unrecorded_ns[index_scope(index, id)];
            *first_ns = *first_ns == INT64_MAX ? index->events[id].start_ns : *first_ns;
        }
    }
}

static uint32_t first_item_from(const work_builder *builder, uint32_t scope, int64_t time_ns) {
    uint32_t low = builder->scope_starts[scope];
    uint32_t high = builder->scope_starts[scope + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (builder->index->events[builder->work->items.items[middle].anchor].start_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static work_instance make_instance(const work_builder *builder, event_id id) {
    const trace_index *index = builder->index;
    const trace_event *range = &index->events[id];
    const time_window *window = &index->windows[index_process(index, id)];
    uint32_t scope = index_scope(index, id);
    work_instance instance = {
        .range = id,
        .process = index_process(index, id),
        .first = first_item_from(builder, scope, range->start_ns),
        .end = first_item_from(builder, scope, range->end_ns),
        .start_ns = range->start_ns > window->from_ns ? range->start_ns : window->from_ns,
        .end_ns = range->end_ns < window->to_ns ? range->end_ns : window->to_ns,
    };
    instance.cut = range->flags & EVENT_CUT || instance.start_ns != range->start_ns ||
                   instance.end_ns != range->end_ns ||
                   range->end_ns > builder->unrecorded_ns[scope];
    return instance;
}

static bool is_instance(const trace_index *index, event_id id) {
    return index->events[id].kind == EVENT_RANGE && !(index->facts[id].flags & FACT_OUTSIDE);
}

static status form_groups(work_builder *builder, failure *why) {
    trace_work *work = builder->work;
    for (event_id id = 0; id < builder->index->count; id++) {
        if (!is_instance(builder->index, id)) {
            continue;
        }
        work_group fresh = {.label = index_label(builder->index, id)};
        uint32_t *number = &builder->group_of_label[fresh.label];
        if (*number == 0) {
            if (!ARRAY_APPEND(&work->groups, fresh)) {
                return FAIL_MEMORY(why);
            }
            *number = (uint32_t)work->groups.count;
        }
        work->groups.items[*number - 1].count++;
    }
    if (work->groups.count > MOST_RANGE_NAMES) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "the trace has %zu range names and the limit is %d; join them with --fold",
                    work->groups.count, MOST_RANGE_NAMES);
    }
    uint32_t total = 0;
    for (size_t i = 0; i < work->groups.count; i++) {
        work_group *group = &work->groups.items[i];
        group->first = total;
        total += group->count;
        group->count = 0;
    }
    if (!ARRAY_RESERVE(&work->instances, total)) {
        return FAIL_MEMORY(why);
    }
    work->instances.count = total;
    return STATUS_OK;
}

static status fill_groups(work_builder *builder, failure *why) {
    trace_work *work = builder->work;
    const trace_index *index = builder->index;
    uint64_t effort = 0;
    for (event_id id = 0; id < index->count; id++) {
        if (!is_instance(index, id)) {
            continue;
        }
        work_instance instance = make_instance(builder, id);
        work_group *group =
            &work->groups.items[builder->group_of_label[index_label(index, id)] - 1];
        work->instances.items[group->first + group->count++] = instance;
        effort += instance.end - instance.first;
        if (effort > SMALL_EFFORT && effort / MOST_MEAN_DEPTH > work->items.count) {
            return FAIL(why, STATUS_BAD_INPUT, "the trace's work lies more than %d ranges deep",
                        MOST_MEAN_DEPTH);
        }
        bool ignored = index->name_is_ignored[index->events[id].name];
        for (uint32_t i = instance.first; ignored && i < instance.end; i++) {
            work->items.items[i].ignored_by = id;
        }
    }
    return STATUS_OK;
}

static status build(work_builder *builder, failure *why) {
    key_array keys = {0};
    status outcome = gather_keys(builder, &keys, why);
    if (outcome == STATUS_OK) {
        outcome = place_items(builder, &keys, why);
    }
    ARRAY_FREE(&keys);
    TRY(outcome);
    find_unrecorded_tails(builder);
    TRY(form_groups(builder, why));
    return fill_groups(builder, why);
}

status work_build(const trace_index *index, trace_work *work, failure *why) {
    *work = (trace_work){.index = index};
    size_t scopes = index->options->same_thread ? index->trace->tracks.count : index->process_count;
    work_builder builder = {
        .work = work,
        .index = index,
        .scope_count = (uint32_t)scopes,
        .scope_starts = calloc(scopes + 3, sizeof *builder.scope_starts),
        .unrecorded_ns = calloc(scopes + 1, sizeof *builder.unrecorded_ns),
        .group_of_label = calloc(names_limit(&index->labels), sizeof *builder.group_of_label),
    };
    status outcome = builder.scope_starts && builder.unrecorded_ns && builder.group_of_label
                         ? build(&builder, why)
                         : FAIL_MEMORY(why);
    free(builder.scope_starts);
    free(builder.unrecorded_ns);
    free(builder.group_of_label);
    return outcome;
}

void work_free(trace_work *work) {
    ARRAY_FREE(&work->items);
    ARRAY_FREE(&work->instances);
    ARRAY_FREE(&work->groups);
}
