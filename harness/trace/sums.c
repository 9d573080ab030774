#include "trace/sums.h"

#include <math.h>

#include "stats/median.h"

/* Items lie in order of launch, so their events are scattered. */
enum { PREFETCH_ITEMS = 16 };

/* All but the name hold for the result that is being added to. */
struct known_kernel {
    const char *name; /* in the run's pool */
    uint32_t place;   /* among the result's kernels, plus one */
    uint32_t count;   /* in the current instance */
    int64_t covered;  /* the instances that its stretches account for */
};

typedef struct {
    result_sums *sums;
    const work_share *share;
    kernel_book *book;
    run_record *run;
    run_result *result;
    uint32_t number;
} summing;

status kernel_book_start_trace(kernel_book *book, const event_trace *trace, failure *why) {
    free(book->number_of_name);
    book->number_of_name = calloc(names_limit(&trace->names), sizeof *book->number_of_name);
    bool fits = book->number_of_name && (book->known.count > 0 || ARRAY_PUSH(&book->known));
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

void kernel_book_free(kernel_book *book) {
    names_free(&book->names);
    ARRAY_FREE(&book->known);
    ARRAY_FREE(&book->touched);
    free(book->number_of_name);
    book->number_of_name = NULL;
}

/* NO_NAME when out of memory. */
static name_id kernel_number(summing *sum, name_id name) {
    kernel_book *book = sum->book;
    if (book->number_of_name[name] == NO_NAME) {
        const char *string = names_string(&sum->share->work->index->trace->names, name);
        name_id number = names_intern(&book->names, string, strlen(string));
        if (number == book->known.count) {
            struct known_kernel fresh = {.name = run_copy(sum->run, string)};
            if (!fresh.name || !ARRAY_APPEND(&book->known, fresh)) {
                return NO_NAME;
            }
        }
        book->number_of_name[name] = number;
    }
    return book->number_of_name[name];
}

static struct known_kernel *find_kernel(kernel_book *book, const result_kernel *kernel) {
    return &book->known.items[names_find(&book->names, kernel->name, strlen(kernel->name))];
}

static bool add_stretch(result_kernel *kernel, uint32_t count, int64_t repeat) {
    size_t stretches = kernel->per_instance.count;
    if (stretches > 0 && kernel->per_instance.items[stretches - 1].count == count) {
        kernel->per_instance.items[stretches - 1].repeat += (uint32_t)repeat;
        return true;
    }
    count_stretch stretch = {count, (uint32_t)repeat};
    return repeat == 0 || ARRAY_APPEND(&kernel->per_instance, stretch);
}

static bool add_kernel(summing *sum, const trace_event *event, bool to_total) {
    name_id number = kernel_number(sum, event->name);
    if (number == NO_NAME) {
        return false;
    }
    struct known_kernel *known = &sum->book->known.items[number];
    if (known->place == 0) {
        result_kernel fresh = {.name = known->name};
        if (!ARRAY_APPEND(&sum->result->kernels, fresh)) {
            return false;
        }
        known->place = (uint32_t)sum->result->kernels.count;
    }
    if (to_total) {
        result_kernel *kernel = &sum->result->kernels.items[known->place - 1];
        kernel->count++;
        if (__builtin_add_overflow(kernel->time_ns, event->end_ns - event->start_ns,
                                   &kernel->time_ns)) {
            kernel->time_ns = INT64_MAX;
        }
    }
    return known->count++ > 0 || ARRAY_APPEND(&sum->book->touched, number);
}

static bool end_instance(summing *sum, const double *values, bool whole) {
    run_result *result = sum->result;
    bool fits = true;
    for (size_t i = 0; i < sum->book->touched.count; i++) {
        struct known_kernel *known = &sum->book->known.items[sum->book->touched.items[i]];
        if (whole) {
            result_kernel *kernel = &result->kernels.items[known->place - 1];
            fits = fits && add_stretch(kernel, 0, result->whole_instances - known->covered) &&
                   add_stretch(kernel, known->count, 1);
            known->covered = result->whole_instances + 1;
        }
        known->count = 0;
    }
    sum->book->touched.count = 0;
    for (figure which = 0; whole && which < FIGURE_COUNT; which++) {
        fits =
            fits && (values[which] == 0 || ARRAY_APPEND(&sum->sums->nonzero[which], values[which]));
    }
    result->instances++;
    result->whole_instances += whole;
    return fits;
}

static bool add_instance(summing *sum, work_instance *instance) {
    trace_work *work = sum->share->work;
    const trace_index *index = work->index;
    double values[FIGURE_COUNT] = {0};
    instance->finish_ns = instance->end_ns;
    for (uint32_t i = instance->first; i < instance->end; i++) {
        work_item *item = &work->items.items[i];
        const trace_event *event = &index->events[item->event];
        if (instance->end - i > PREFETCH_ITEMS) {
            __builtin_prefetch(&index->events[item[PREFETCH_ITEMS].event]);
        }
        if (!share_has_process(sum->share, index_process(index, item->event))) {
            continue;
        }
        if (event_is_device_work(event) && event->end_ns > instance->finish_ns) {
            instance->finish_ns = event->end_ns;
        }
        if (!work_counts_for(work, item, instance)) {
            continue;
        }
        bool to_total = item->last_sum != sum->number;
        item->last_sum = sum->number;
        figures_add(values, item->figures, event);
        if (to_total) {
            figures_add(sum->sums->totals, item->figures, event);
        }
        if (event->kind == EVENT_KERNEL && sum->sums->known & FIGURE_BIT(FIGURE_KERNELS) &&
            !add_kernel(sum, event, to_total)) {
            return false;
        }
    }
    values[FIGURE_HOST_TIME] = (double)(instance->end_ns - instance->start_ns);
    values[FIGURE_LATENCY] = (double)(instance->finish_ns - instance->start_ns);
    sum->sums->totals[FIGURE_HOST_TIME] += values[FIGURE_HOST_TIME];
    return end_instance(sum, values, !instance->cut);
}

status sums_add(result_sums *sums, const work_share *share, work_instance *instances, size_t count,
                kernel_book *book, run_record *run, failure *why) {
    run_result *result = &run->results.items[sums->result];
    summing sum = {sums, share, book, run, result, ++share->work->sums};
    for (size_t i = 0; i < result->kernels.count; i++) {
        struct known_kernel *known = find_kernel(book, &result->kernels.items[i]);
        known->place = (uint32_t)i + 1;
        known->covered = result->whole_instances;
    }
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        if (instances[i].range == NO_EVENT || share_has_process(share, instances[i].process)) {
            fits = add_instance(&sum, &instances[i]);
        }
    }
    for (size_t i = 0; i < result->kernels.count; i++) {
        result_kernel *kernel = &result->kernels.items[i];
        struct known_kernel *known = find_kernel(book, kernel);
        fits = fits && add_stretch(kernel, 0, result->whole_instances - known->covered);
        *known = (struct known_kernel){.name = known->name};
    }
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

static double largest(const double_array *values) {
    double most = 0;
    for (size_t i = 0; i < values->count; i++) {
        most = fmax(most, values->items[i]);
    }
    return most;
}

/* `scratch` has room for `count` values. */
static void set_spread(result_metric *metric, const double_array *nonzero, size_t count,
                       double *scratch) {
    metric->per_instance = true;
    metric->min = metric->max = largest(nonzero);
    for (size_t i = 0; i < count; i++) {
        scratch[i] = i < nonzero->count ? nonzero->items[i] : 0;
        metric->min = fmin(metric->min, scratch[i]);
    }
    metric->median = metric->min == metric->max ? metric->min : median_sorting(scratch, count);
}

static void write_range_metric(const result_sums *sums, figure which, run_record *run,
                               run_result *result, double *scratch) {
    size_t count = (size_t)result->whole_instances;
    if (which == FIGURE_LATENCY && count == 0) {
        return;
    }
    result_metric *metric = result_set_metric(run, result, figure_name(which), sums->totals[which]);
    if (metric && count > 0) {
        set_spread(metric, &sums->nonzero[which], count, scratch);
        metric->value = which == FIGURE_LATENCY ? metric->median : metric->value;
    }
}

static void write_whole_metric(const result_sums *sums, figure which, run_record *run,
                               run_result *result) {
    /* Ranks run side by side, so the whole takes as long as the slowest. */
    bool is_time = which == FIGURE_LATENCY || which == FIGURE_HOST_TIME;
    double value = is_time ? largest(&sums->nonzero[which]) : sums->totals[which];
    if (is_time && value == 0) {
        return;
    }
    result_metric *metric = result_set_metric(run, result, figure_name(which), value);
    if (metric) {
        metric->per_instance = true;
        metric->min = metric->median = metric->max = value;
    }
}

static void make_one_instance(run_result *result) {
    result->instances = result->whole_instances = 1;
    for (size_t i = 0; i < result->kernels.count; i++) {
        result_kernel *kernel = &result->kernels.items[i];
        if (kernel->per_instance.count > 0) {
            kernel->per_instance.items[0] = (count_stretch){(uint32_t)kernel->count, 1};
            kernel->per_instance.count = 1;
        }
    }
}

static int costliest_first(const void *left, const void *right) {
    const result_kernel *a = left;
    const result_kernel *b = right;
    if (a->time_ns != b->time_ns) {
        return a->time_ns > b->time_ns ? -1 : 1;
    }
    return strcmp(a->name, b->name);
}

status sums_write(const result_sums *sums, run_record *run, failure *why) {
    run_result *result = &run->results.items[sums->result];
    double *scratch = malloc(((size_t)result->whole_instances + 1) * sizeof *scratch);
    if (!scratch) {
        return FAIL_MEMORY(why);
    }
    result->metrics.count = 0;
    for (figure which = 0; which < FIGURE_COUNT; which++) {
        if (!(sums->known & FIGURE_BIT(which))) {
            continue;
        }
        if (result->range) {
            write_range_metric(sums, which, run, result, scratch);
        } else {
            write_whole_metric(sums, which, run, result);
        }
    }
    free(scratch);
    if (!result->range) {
        make_one_instance(result);
    }
    ARRAY_SORT(&result->kernels, costliest_first);
    return run_check_memory(run, why);
}

void sums_free(result_sums *sums) {
    for (figure which = 0; which < FIGURE_COUNT; which++) {
        ARRAY_FREE(&sums->nonzero[which]);
    }
}
