#include "trace/breakdown.h"

#include "result/order.h"
#include "result/spelling.h"

/* All but the strings hold for the open result. */
struct known_name {
    const char *name; /* in the run's pool */
    uint32_t place;   /* among the result's kernels, plus one */
    uint32_t count;   /* in the current instance */
    int64_t covered;  /* the instances that its stretches account for */
};

struct known_origin {
    const char *key[2]; /* the operator and the line */
    uint32_t place;     /* among the result's origins, plus one */
    bool touched;
    work_counts counts;          /* of the current instance */
    uint32_t calls, fresh_calls; /* plain operators, which join those counts as it ends */
    int64_t highest_cost;
    name_id inputs; /* of the costliest call */
};

/* NO_NAME when out of memory. */
static name_id number_of(breakdown_book *book, const char *string) {
    name_id number = names_intern(&book->names, string, strlen(string));
    if (number > book->known.count) {
        struct known_name fresh = {.name = run_copy(book->run, string)};
        if (!fresh.name || !ARRAY_APPEND(&book->known, fresh)) {
            book->run->strings.exhausted = true;
            return NO_NAME;
        }
    }
    return number;
}

/* NULL when out of memory. An operator loses the parts of its name that change. */
static struct known_name *known_name(breakdown_book *book, name_id name, bool is_operator) {
    name_id *number = is_operator ? &book->number_of_operator[name] : &book->number_of_name[name];
    if (*number == NO_NAME) {
        const char *string = names_string(&book->index->trace->names, name);
        text steady = {0};
        bool changed = is_operator && range_name_today(string, &steady);
        *number = number_of(book, changed ? text_string(&steady) : string);
        text_free(&steady);
    }
    return *number == NO_NAME ? NULL : &book->known.items[*number - 1];
}

static const char *string_of(breakdown_book *book, name_id name, bool is_operator) {
    const struct known_name *known = name == NO_NAME ? NULL : known_name(book, name, is_operator);
    return known ? known->name : NULL;
}

/* NO_NAME when out of memory. */
static name_id number_origin(breakdown_book *book, name_id op, name_id source) {
    struct known_origin fresh = {{string_of(book, op, true), string_of(book, source, false)}};
    name_id number = names_intern(&book->origin_keys, (const char *)fresh.key, sizeof fresh.key);
    return number <= book->origins.count || ARRAY_APPEND(&book->origins, fresh) ? number : NO_NAME;
}

static bool find_origins(breakdown_book *book, trace_work *work) {
    const trace_index *index = book->index;
    /* By operator: the line that it last had, and their number. */
    struct {
        name_id source, number;
    } *last = calloc(names_limit(&index->trace->names), sizeof *last);
    bool fits = last != NULL;
    for (size_t i = 0; fits && i < work->items.count; i++) {
        work_item *item = &work->items.items[i];
        event_id op = index_operator(index, item->event);
        name_id name = op == NO_EVENT ? NO_NAME : index->events[op].name;
        name_id source = index_source(index, item->event);
        if (last[name].number == NO_NAME || last[name].source != source) {
            last[name].source = source;
            last[name].number = number_origin(book, name, source);
        }
        book->has_inputs |= op != NO_EVENT && index->events[op].detail != NO_NAME;
        item->origin = last[name].number;
        fits = item->origin != NO_NAME;
    }
    free(last);
    return fits;
}

static void find_own_times(breakdown_book *book) {
    const trace_index *index = book->index;
    for (event_id id = 0; id < index->count; id++) {
        if (index->origins[id].op != id) {
            continue;
        }
        book->own_ns[id] = index->events[id].end_ns - index->events[id].start_ns;
        event_id parent = index->facts[id].parent;
        event_id outer = parent == NO_EVENT ? NO_EVENT : index->origins[parent].op;
        if (outer != NO_EVENT) {
            int64_t left_ns = book->own_ns[outer] - book->own_ns[id];
            book->own_ns[outer] = left_ns > 0 ? left_ns : 0;
        }
    }
}

static void forget_trace(breakdown_book *book) {
    free(book->number_of_name);
    free(book->number_of_operator);
    free(book->own_ns);
    book->number_of_name = book->number_of_operator = NULL;
    book->own_ns = NULL;
}

bool breakdown_start_trace(breakdown_book *book, trace_work *work) {
    const trace_index *index = work->index;
    forget_trace(book);
    book->index = index;
    book->exact = metrics_exact();
    book->number_of_name = calloc(names_limit(&index->trace->names), sizeof(name_id));
    book->number_of_operator = calloc(names_limit(&index->trace->names), sizeof(name_id));
    if (!book->number_of_name || !book->number_of_operator || !index->origins) {
        return book->number_of_name && book->number_of_operator;
    }
    if (!index->has_kernels && work->known_of_whole & METRIC_BIT(METRIC_HOST_TIME)) {
        book->own_ns = calloc(index->count, sizeof *book->own_ns);
        if (!book->own_ns) {
            return false;
        }
        find_own_times(book);
    }
    return find_origins(book, work);
}

static struct known_name *find_kernel(breakdown_book *book, const result_kernel *kernel) {
    return &book->known.items[names_find(&book->names, kernel->name, strlen(kernel->name)) - 1];
}

static struct known_origin *find_origin(breakdown_book *book, const work_origin *origin) {
    const char *key[] = {origin->op, origin->source};
    return &book->origins.items[names_find(&book->origin_keys, (const char *)key, sizeof key) - 1];
}

void breakdown_open(breakdown_book *book, run_result *result, metric_set kept) {
    book->result = result;
    book->kept = kept;
    for (size_t i = 0; i < result->kernels.count; i++) {
        struct known_name *known = find_kernel(book, &result->kernels.items[i]);
        known->place = (uint32_t)i + 1;
        known->covered = result->whole_instances;
    }
    for (size_t i = 0; i < result->origins.count; i++) {
        find_origin(book, &result->origins.items[i])->place = (uint32_t)i + 1;
    }
}

static bool add_kernel(breakdown_book *book, const trace_event *event, bool to_total) {
    struct known_name *known = known_name(book, event->name, false);
    if (!known) {
        return false;
    }
    if (known->place == 0) {
        if (!ARRAY_APPEND(&book->result->kernels, (result_kernel){.name = known->name})) {
            return false;
        }
        known->place = (uint32_t)book->result->kernels.count;
    }
    result_kernel *kernel = &book->result->kernels.items[known->place - 1];
    kernel->count += to_total;
    if (to_total && book->kept & METRIC_BIT(METRIC_KERNEL_TIME) &&
        __builtin_add_overflow(kernel->time_ns, event->end_ns - event->start_ns,
                               &kernel->time_ns)) {
        kernel->time_ns = INT64_MAX;
    }
    return known->count++ > 0 ||
           ARRAY_APPEND(&book->touched_kernels, book->number_of_name[event->name]);
}

/* Time where there is one, and else arithmetic or bytes. */
static void note_inputs(const breakdown_book *book, struct known_origin *known, event_id id) {
    const trace_index *index = book->index;
    event_id op = index_operator(index, id);
    if (op == NO_EVENT || index->events[op].detail == NO_NAME) {
        return;
    }
    const trace_event *event = &index->events[id];
    int64_t cost = book->own_ns                                  ? book->own_ns[id]
                   : !event_is_device_work(event)                ? 0
                   : book->kept & METRIC_BIT(METRIC_KERNEL_TIME) ? event->end_ns - event->start_ns
                                                                 : event->bytes;
    if (known->inputs == NO_NAME || cost > known->highest_cost) {
        known->inputs = index->events[op].detail;
        known->highest_cost = cost;
    }
}

static bool add_to_origin(breakdown_book *book, const work_item *item, bool to_total) {
    name_id number = item->origin;
    struct known_origin *known = &book->origins.items[number - 1];
    if (known->place == 0) {
        work_origin fresh = {.op = known->key[0], .source = known->key[1]};
        if (!ARRAY_APPEND(&book->result->origins, fresh)) {
            return false;
        }
        known->place = (uint32_t)book->result->origins.count;
    }
    bool fits = known->touched || ARRAY_APPEND(&book->touched_origins, number);
    known->touched = true;
    work_counts *total = &book->result->origins.items[known->place - 1].total;
    for (metric_set left = item->metrics & book->kept; fits && left;) {
        metric_id metric = metric_set_take(&left);
        double amount = (double)amount_of(metric, &book->index->events[item->event]);
        fits = (!to_total || work_counts_add(total, metric, amount)) &&
               (!(book->exact & METRIC_BIT(metric)) ||
                work_counts_add(&known->counts, metric, amount));
    }
    if (book->has_inputs) {
        note_inputs(book, known, item->event);
    }
    return fits && (!to_total || !book->own_ns ||
                    work_counts_add(total, METRIC_HOST_TIME, (double)book->own_ns[item->event]));
}

bool breakdown_add(breakdown_book *book, const work_item *item, bool to_total) {
    metric_set metrics = item->metrics & book->kept;
    return (!(metrics & METRIC_BIT(METRIC_KERNELS)) ||
            add_kernel(book, &book->index->events[item->event], to_total)) &&
           (!metrics || item->origin == NO_NAME || add_to_origin(book, item, to_total));
}

bool breakdown_add_operator(breakdown_book *book, const work_item *item, bool to_total) {
    struct known_origin *known = &book->origins.items[item->origin - 1];
    if (!known->touched || book->own_ns || !(book->kept & item->metrics)) {
        return breakdown_add(book, item, to_total);
    }
    known->calls++;
    known->fresh_calls += to_total;
    if (book->has_inputs && known->inputs == NO_NAME) {
        note_inputs(book, known, item->event);
    }
    return true;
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

bool breakdown_end_instance(breakdown_book *book, bool whole) {
    run_result *result = book->result;
    bool fits = true;
    for (size_t i = 0; i < book->touched_kernels.count; i++) {
        struct known_name *known = &book->known.items[book->touched_kernels.items[i] - 1];
        if (whole) {
            result_kernel *kernel = &result->kernels.items[known->place - 1];
            fits = fits && add_stretch(kernel, 0, result->whole_instances - known->covered) &&
                   add_stretch(kernel, known->count, 1);
            known->covered = result->whole_instances + 1;
        }
        known->count = 0;
    }
    for (size_t i = 0; i < book->touched_origins.count; i++) {
        struct known_origin *known = &book->origins.items[book->touched_origins.items[i] - 1];
        work_origin *origin = &result->origins.items[known->place - 1];
        fits = fits && work_counts_add(&origin->total, METRIC_OPERATORS, known->fresh_calls) &&
               work_counts_add(&known->counts, METRIC_OPERATORS, known->calls) &&
               (!whole || work_counts_raise(&origin->most, &known->counts));
        known->calls = known->fresh_calls = 0;
        known->counts.count = 0;
        known->touched = false;
    }
    book->touched_kernels.count = book->touched_origins.count = 0;
    return fits;
}

bool breakdown_close(breakdown_book *book) {
    run_result *result = book->result;
    bool fits = true;
    for (size_t i = 0; i < result->kernels.count; i++) {
        result_kernel *kernel = &result->kernels.items[i];
        struct known_name *known = find_kernel(book, kernel);
        fits = fits && add_stretch(kernel, 0, result->whole_instances - known->covered);
        *known = (struct known_name){.name = known->name};
    }
    for (size_t i = 0; i < result->origins.count; i++) {
        work_origin *origin = &result->origins.items[i];
        struct known_origin *known = find_origin(book, origin);
        origin->inputs = origin->inputs ? origin->inputs : string_of(book, known->inputs, false);
        known->place = 0;
        known->inputs = NO_NAME;
    }
    return fits;
}

static int costliest_kernel(const void *left, const void *right) {
    const result_kernel *a = left;
    const result_kernel *b = right;
    if (a->time_ns != b->time_ns) {
        return a->time_ns > b->time_ns ? -1 : 1;
    }
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : strcmp(a->name, b->name);
}

static int costliest_origin(const void *left, const void *right) {
    const work_origin *a = left;
    const work_origin *b = right;
    int order = work_cost_order(&a->total, &b->total);
    order = order ? order : name_order(a->op, b->op);
    return order ? order : name_order(a->source, b->source);
}

bool breakdown_write(run_result *result, metric_set kept) {
    for (size_t i = 0; !result->range && i < result->kernels.count; i++) {
        result_kernel *kernel = &result->kernels.items[i];
        if (kernel->per_instance.count > 0) {
            kernel->per_instance.items[0] = (count_stretch){(uint32_t)kernel->count, 1};
            kernel->per_instance.count = 1;
        }
    }
    bool fits = true;
    metric_set exact = kept & metrics_exact();
    for (size_t i = 0; i < result->origins.count; i++) {
        work_origin *origin = &result->origins.items[i];
        fits = fits && (result->range || work_counts_raise(&origin->most, &origin->total));
        work_counts_keep(&origin->total, kept);
        work_counts_keep(&origin->most, exact);
    }
    ARRAY_SORT(&result->kernels, costliest_kernel);
    ARRAY_SORT(&result->origins, costliest_origin);
    return fits;
}

void breakdown_free(breakdown_book *book) {
    forget_trace(book);
    for (size_t i = 0; i < book->origins.count; i++) {
        ARRAY_FREE(&book->origins.items[i].counts);
    }
    names_free(&book->names);
    names_free(&book->origin_keys);
    ARRAY_FREE(&book->known);
    ARRAY_FREE(&book->origins);
    ARRAY_FREE(&book->touched_kernels);
    ARRAY_FREE(&book->touched_origins);
}
