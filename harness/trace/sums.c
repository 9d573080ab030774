#include "trace/sums.h"

#include "result/spelling.h"
#include "trace/instance.h"

enum {
    /* A parent is looked for this far out. */
    MOST_HOLDERS = 64,
};

typedef struct {
    result_sums *sums;
    const work_share *share;
    sums_book *book;
    run_result *result;
    uint32_t number;
    name_id label; /* NO_NAME for the whole */
    metric_set times, exact;
    metric_values instance, totals, own, unplaced;
} summing;

status sums_start_trace(sums_book *book, trace_work *work, const idle_stretches *idle,
                        failure *why) {
    book->idle = idle;
    around_free(&book->around);
    return breakdown_start_trace(&book->breakdown, work) && around_begin(work, &book->around)
               ? STATUS_OK
               : FAIL_MEMORY(why);
}

void sums_book_free(sums_book *book) {
    breakdown_free(&book->breakdown);
    names_free(&book->shapes);
    around_free(&book->around);
    ARRAY_FREE(&book->records);
    ARRAY_FREE(&book->fresh_records);
}

static bool knows(const summing *sum, metric_id metric) {
    return sum->sums->known & METRIC_BIT(metric);
}

/* Where a fresh item goes besides the totals; NULL for the work of a range inside. */
static metric_values *remainder_of(summing *sum, const work_instance *instance,
                                   const work_item *item) {
    const trace_index *index = sum->share->work->index;
    if (instance->range == NO_EVENT && item->label == NO_NAME) {
        return index->facts[item->event].flags & FACT_UNPLACED ? &sum->unplaced : &sum->own;
    }
    return item->label == sum->label ? &sum->own : NULL;
}

static void add_amount(summing *sum, metric_id metric, double amount, bool fresh,
                       metric_values *remainder) {
    values_add(&sum->instance, metric, amount);
    if (fresh) {
        values_add(&sum->totals, metric, amount);
    }
    if (remainder) {
        values_add(remainder, metric, amount);
    }
}

static bool add_item(summing *sum, const work_instance *instance, work_item *item) {
    const trace_index *index = sum->share->work->index;
    const trace_event *event = &index->events[item->event];
    bool fresh = item->last_sum != sum->number;
    item->last_sum = sum->number;
    metric_values *remainder = fresh ? remainder_of(sum, instance, item) : NULL;
    sums_book *book = sum->book;
    for (metric_set left = item->metrics; left;) {
        metric_id metric = metric_set_take(&left);
        add_amount(sum, metric, (double)amount_of(metric, event), fresh, remainder);
    }
    if (knows(sum, METRIC_GPU_BUSY) && index_runs_on_device(index, item->event)) {
        uint64_t record = device_record(index, item->event);
        if (!ARRAY_APPEND(&book->records, record) ||
            (fresh && !ARRAY_APPEND(&book->fresh_records, record))) {
            return false;
        }
    }
    return breakdown_add(&book->breakdown, item, fresh);
}

typedef struct {
    uint32_t all, fresh, own;
} operator_counts;

/* The same as add_item(), for most items and in a fraction of the time. */
static bool add_operator(summing *sum, work_item *item, operator_counts *counts) {
    bool fresh = item->last_sum != sum->number;
    item->last_sum = sum->number;
    counts->all++;
    counts->fresh += fresh;
    counts->own += fresh & (item->label == sum->label);
    return breakdown_add_operator(&sum->book->breakdown, item, fresh);
}

/* Work that an earlier instance holds too is in the totals already. */
static bool add_account(summing *sum) {
    const trace_index *index = sum->share->work->index;
    sums_book *book = sum->book;
    bool fits;
    if (book->records.count == book->fresh_records.count) {
        metric_values *both[] = {&sum->instance, &sum->totals, NULL};
        fits = account_charge(index, book->idle, &book->records, both, sum->result);
    } else {
        fits = account_charge(index, book->idle, &book->records,
                              (metric_values *[]){&sum->instance, NULL}, NULL) &&
               account_charge(index, book->idle, &book->fresh_records,
                              (metric_values *[]){&sum->totals, NULL}, sum->result);
    }
    book->records.count = book->fresh_records.count = 0;
    return fits;
}

static void raise_total(summing *sum, metric_id metric) {
    double rise = sum->instance.of[metric] - sum->totals.of[metric];
    values_add(&sum->totals, metric, rise > 0 ? rise : 0);
}

static void add_times_and_memory(summing *sum, const work_instance *instance) {
    metric_values *values = &sum->instance;
    instance_times times = instance_times_of(sum->share, instance);
    int64_t host_ns = instance->end_ns - instance->start_ns;
    int64_t net_ns = times.finish_ns - times.queued_until_ns;
    values_add(values, METRIC_HOST_TIME, (double)host_ns);
    values_add(values, METRIC_LATENCY, (double)(times.finish_ns - instance->start_ns));
    values_add(values, METRIC_NET_LATENCY, (double)(net_ns > host_ns ? net_ns : host_ns));
    if (instance->range == NO_EVENT) {
        /* Ranks run side by side, so the whole takes as long as the slowest. */
        raise_total(sum, METRIC_HOST_TIME);
        raise_total(sum, METRIC_LATENCY);
    } else {
        values_add(&sum->totals, METRIC_HOST_TIME, (double)host_ns);
    }
    if (knows(sum, METRIC_PEAK_MEMORY)) {
        values_add(values, METRIC_PEAK_MEMORY, (double)instance_peak_memory(sum->share, instance));
        raise_total(sum, METRIC_PEAK_MEMORY);
    }
}

static bool note_whole_instance(summing *sum) {
    result_sums *sums = sum->sums;
    int64_t position = sum->result->whole_instances;
    bool fits = shape_note(&sum->book->shapes, &sum->instance, sum->exact, &sums->instances,
                           SERIES_INSTANCES, position);
    for (metric_set left = sum->instance.set & sum->times; fits && left;) {
        metric_id metric = metric_set_take(&left);
        double ns = sum->instance.of[metric];
        fits = histogram_add(&sums->instances, metric, ns < 0x1p63 ? (int64_t)ns : INT64_MAX, 0);
    }
    return fits;
}

static bool add_instance(summing *sum, const work_instance *instance) {
    trace_work *work = sum->share->work;
    values_clear(&sum->instance);
    bool fits = true;
    operator_counts operators = {0};
    for (uint32_t i = instance->first; fits && i < instance->end; i++) {
        work_item *item = &work->items.items[i];
        if (instance->end - i > PREFETCH_ITEMS && !item_is_plain_operator(&item[PREFETCH_ITEMS])) {
            __builtin_prefetch(&work->index->events[item[PREFETCH_ITEMS].event]);
            __builtin_prefetch(&work->index->events[item[PREFETCH_ITEMS].event].kind);
        }
        if (share_has_event(sum->share, item->event) &&
            work_counts_for(work, item->ignored_by, instance)) {
            fits = item_is_plain_operator(item) ? add_operator(sum, item, &operators)
                                                : add_item(sum, instance, item);
        }
    }
    values_add(&sum->instance, METRIC_OPERATORS, operators.all);
    values_add(&sum->totals, METRIC_OPERATORS, operators.fresh);
    values_add(&sum->own, METRIC_OPERATORS, operators.own);
    add_times_and_memory(sum, instance);
    fits = fits && (sum->book->records.count == 0 || add_account(sum)) &&
           breakdown_end_instance(&sum->book->breakdown, !instance->cut) &&
           (instance->cut || instance->range == NO_EVENT || note_whole_instance(sum));
    sum->result->instances++;
    sum->result->whole_instances += !instance->cut;
    return fits;
}

/* The results of the other ranges that hold this one, innermost first. */
static size_t find_holders(const trace_index *index, event_id range, size_t *holders) {
    size_t count = 0;
    event_id outer = index->facts[range].range;
    for (int depth = 0; outer != NO_EVENT && depth < MOST_HOLDERS; depth++) {
        if (index->events[outer].end_ns >= index->events[range].end_ns &&
            index_label(index, outer) != index_label(index, range)) {
            holders[count++] = index->result_of_label[index_label(index, outer)];
        }
        outer = index->facts[outer].range;
    }
    return count;
}

static bool narrow_holders(summing *sum, event_id range) {
    result_sums *sums = sum->sums;
    bool first = sum->result->instances == 0;
    if (!first && sums->holders.count == 0) {
        return true;
    }
    size_t holders[MOST_HOLDERS];
    size_t count = find_holders(sum->share->work->index, range, holders);
    for (size_t i = 0; first && i < count; i++) {
        if (!ARRAY_APPEND(&sums->holders, holders[i])) {
            return false;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < sums->holders.count; i++) {
        size_t at = i < count && holders[i] == sums->holders.items[i] ? i : 0;
        while (at < count && holders[at] != sums->holders.items[i]) {
            at++;
        }
        if (at < count) {
            sums->holders.items[kept++] = holders[at];
        }
    }
    sums->holders.count = kept;
    return true;
}

/* A prefill is no work between two decodes, but a step like them. */
static bool sweep_server_steps(summing *sum) {
    const trace_index *index = sum->share->work->index;
    int64_t position = sum->result->instances;
    bool fits = true;
    for (size_t at = 0; fits && at < index->ranges.count; at++) {
        event_id range = index->ranges.items[at];
        if (!(index->facts[range].flags & FACT_OUTSIDE) && share_has_event(sum->share, range) &&
            ranges_are_server_steps(sum->result->range,
                                    names_string(&index->labels, index_label(index, range)))) {
            work_instance instance = work_instance_of(sum->share->work, range);
            fits = around_add(&sum->book->around, &instance, position++, &sum->book->shapes,
                              &sum->sums->instances, &sum->result->around);
        }
    }
    return fits;
}

static bool add_group(summing *sum, work_group *group) {
    const trace_work *work = sum->share->work;
    run_result *result = sum->result;
    around_sweep *sweep = &sum->book->around;
    bool of_server = ranges_are_server_steps(result->range, result->range);
    bool fits = !of_server || sweep_server_steps(sum);
    result->around.known |= sum->sums->traces == 0;
    group->drawn_ns = 0;
    for (uint32_t i = 0; fits && i < group->count; i++) {
        event_id range = work->ranges.items[group->first + i];
        if (!share_has_event(sum->share, range)) {
            continue;
        }
        work_instance instance = work_instance_of(work, range);
        fits = narrow_holders(sum, range) &&
               (of_server || around_add(sweep, &instance, result->instances, &sum->book->shapes,
                                        &sum->sums->instances, &result->around)) &&
               add_instance(sum, &instance);
        bool has_work = sum->instance.of[METRIC_KERNELS] > 0 || !work->index->has_kernels;
        group->drawn_ns += has_work && !instance.cut ? sum->instance.of[METRIC_LATENCY] : 0;
    }
    return fits && around_end(sweep, sum->share, &result->around);
}

status sums_add(result_sums *sums, const work_share *share, work_group *group, sums_book *book,
                failure *why) {
    trace_work *work = share->work;
    run_result *result = &book->breakdown.run->results.items[sums->result];
    sums->known &= group ? work->known_of_range : work->known_of_whole;
    summing sum = {sums,
                   share,
                   book,
                   result,
                   ++work->sums,
                   .label = group ? group->label : NO_NAME,
                   .times = sums->known & metrics_in_unit(UNIT_NS),
                   .exact = sums->known & metrics_exact()};
    for (size_t i = 0; i < sums->totals.count; i++) {
        values_add(&sum.totals, sums->totals.items[i].metric, sums->totals.items[i].value);
    }
    breakdown_open(&book->breakdown, result, sums->known);
    work_instance whole = group ? (work_instance){0} : instance_of_whole(share);
    bool fits = group ? add_group(&sum, group) : add_instance(&sum, &whole);
    sums->traces++;
    sums->totals.count = 0;
    fits = fits && breakdown_close(&book->breakdown) &&
           values_add_to_counts(&sum.totals, sums->known, &sums->totals) &&
           values_add_to_counts(&sum.own, sums->known, &result->own) &&
           values_add_to_counts(&sum.unplaced, sums->known, &result->unplaced);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

void sums_free(result_sums *sums) {
    ARRAY_FREE(&sums->totals);
    histogram_free(&sums->instances);
    ARRAY_FREE(&sums->holders);
}
