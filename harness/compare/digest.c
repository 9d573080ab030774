#include "compare/digest.h"

#include <math.h>

#include "base/demangle.h"

/* Escaped, it still fits YAML's limit of 1,024 characters for a key. */
enum { LONGEST_KERNEL_NAME = 160 };

metric_values metric_values_all(double value) {
    metric_values values;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        values.of[m] = value;
    }
    return values;
}

result_digest digest_empty(void) {
    metric_values unknown = metric_values_all(NAN);
    return (result_digest){unknown, unknown, unknown, .outside = unknown};
}

double digest_highest(const result_digest *digest, metric_id metric) {
    double highest = digest->shapes.count > 0 ? NAN : digest->highest.of[metric];
    for (size_t i = 0; i < digest->shapes.count; i++) {
        highest = fmax(highest, digest->shapes.items[i].counts.of[metric]);
    }
    return highest;
}

double shapes_instances(digest_shapes all) {
    double instances = 0;
    for (size_t i = 0; i < all.count; i++) {
        instances += (double)all.items[i].instances;
    }
    return instances;
}

static double value_of(const run_result *result, metric_id metric) {
    const result_metric *found = result_find_metric(result, metric_table[metric].name);
    return found ? found->value : NAN;
}

status digest_source_open(const run_record *run, bool short_names, digest_source *source,
                          failure *why) {
    *source = (digest_source){.run = run, .short_names = short_names};
    for (size_t i = 0; i < run->results.count; i++) {
        const char *subject = run->results.items[i].subject;
        if (value_of(&run->results.items[i], METRIC_KERNELS) > 0 &&
            names_intern(&source->launching, subject, strlen(subject)) == NO_NAME) {
            return FAIL_MEMORY(why);
        }
    }
    return run_lookup_build(run, &source->lookup, why);
}

void digest_source_free(digest_source *source) {
    run_lookup_free(&source->lookup);
    names_free(&source->kernel_names);
    names_free(&source->launching);
    ARRAY_FREE(&source->shortened);
    pool_free(&source->strings);
}

bool digest_gates(const digest_source *source, const char *subject, metric_id metric) {
    metric_accepting accepting = metric_table[metric].accepting;
    return accepting == ACCEPT_ALWAYS ||
           (accepting == ACCEPT_WITHOUT_KERNELS &&
            names_find(&source->launching, subject, strlen(subject)) == NO_NAME);
}

bool result_lists_kernels(const run_result *result) {
    double listed = 0;
    for (size_t i = 0; i < result->kernels.count; i++) {
        listed += (double)result->kernels.items[i].count;
    }
    return listed == value_of(result, METRIC_KERNELS);
}

static void read_spread(const run_result *result, result_digest *digest) {
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        const metric_info *info = metric_as_count(metric);
        if (info) {
            metric_id m = metric_id_of(info);
            digest->lowest.of[m] = metric->per_instance ? metric->min : metric->value;
            digest->median.of[m] = metric->per_instance ? metric->median : metric->value;
            digest->highest.of[m] = metric->per_instance ? metric->max : metric->value;
        }
    }
}

/* What was measured and is not summed is the result's own highest, unless `counts` says. */
static metric_values fill_out(const result_digest *digest, const work_counts *counts) {
    metric_values values = digest->highest;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        double count = work_counts_get(counts, m);
        if (!isnan(values.of[m]) && (metric_table[m].combining == COMBINE_SUM || count > 0)) {
            values.of[m] = count;
        }
    }
    return values;
}

static void add_counts(metric_values *values, const work_counts *counts, double sign) {
    for (size_t i = 0; i < counts->count; i++) {
        values->of[counts->items[i].metric] += sign * counts->items[i].value;
    }
}

static digest_shapes read_shapes(const result_digest *digest, const work_shapes *from,
                                 pool *memory) {
    digest_shape *items = pool_alloc(memory, from->count + 1, sizeof *items);
    size_t count = 0;
    for (; items && count < from->count && count < MOST_SHAPES; count++) {
        const work_shape *shape = &from->items[count];
        items[count] = (digest_shape){fill_out(digest, &shape->counts), shape->instances,
                                      shape->first, shape->merged};
    }
    return (digest_shapes){items, count};
}

static void read_whole(const run_result *whole, const run_result *steps, pool *memory,
                       result_digest *digest) {
    digest_shape only = {digest->highest, 1};
    add_counts(&only.counts, &whole->unplaced, -1);
    for (metric_id m = 0; steps && m < METRIC_COUNT; m++) {
        double outside = digest->highest.of[m] - value_of(steps, m);
        /* An ignored range inside a step is left out of both; an ignored step only of the whole. */
        digest->outside.of[m] = outside >= 0 ? outside : NAN;
    }
    if (steps) {
        digest->step = steps->range;
        only.counts = fill_out(digest, &steps->around.before);
        add_counts(&only.counts, &steps->around.after, 1);
        digest->between = read_shapes(digest, &steps->around.between, memory);
    }
    digest->shapes.items = pool_alloc(memory, 1, sizeof only);
    if (digest->shapes.items && (steps ? steps->around.known : whole->shapes.count > 0)) {
        digest->shapes.items[digest->shapes.count++] = only;
    }
}

static const char *short_name(digest_source *source, const char *name) {
    name_id id = names_intern(&source->kernel_names, name, strlen(name));
    if (id > source->shortened.count) {
        text shortened = {0};
        text clean = {0};
        demangle_append_short(&shortened, name);
        text_append_printable(&clean, text_string(&shortened));
        size_t length = clean.length < LONGEST_KERNEL_NAME ? clean.length : LONGEST_KERNEL_NAME;
        while (length > 0 && (clean.bytes[length] & 0xc0) == 0x80) {
            length--;
        }
        const char *copy = pool_copy_bytes(&source->strings, text_string(&clean), length);
        id = copy && ARRAY_APPEND(&source->shortened, copy) ? id : NO_NAME;
        text_free(&shortened);
        text_free(&clean);
    }
    source->strings.exhausted |= id == NO_NAME;
    return source->strings.exhausted ? name : source->shortened.items[id - 1];
}

static digest_kernel read_kernel(const run_result *result, const result_kernel *kernel,
                                 bool in_total) {
    double launches = 0;
    double whole = 0;
    double most = 0;
    for (size_t i = 0; !in_total && i < kernel->per_instance.count; i++) {
        count_stretch stretch = kernel->per_instance.items[i];
        launches += (double)stretch.count * stretch.repeat;
        whole += stretch.repeat;
        most = fmax(most, stretch.count);
    }
    double instances = in_total ? 1 : fmax((double)result->instances, 1);
    return (digest_kernel){kernel->name, whole > 0 ? most : (double)kernel->count,
                           whole > 0 ? launches / whole : (double)kernel->count / instances,
                           (double)kernel->time_ns / instances};
}

int digest_kernel_order(const void *a, const void *b) {
    return strcmp(((const digest_kernel *)a)->name, ((const digest_kernel *)b)->name);
}

/* `steps` is optional, and is taken away. */
static void read_kernels(digest_source *source, const run_result *result, const run_result *steps,
                         pool *memory, result_digest *digest) {
    size_t count = result->kernels.count;
    for (const run_result *kind = NULL;
         (kind = result_next_step_kind(&source->lookup, steps, kind));) {
        count += kind->kernels.count;
    }
    digest_kernel *all = digest->kernels = pool_alloc(memory, count + 1, sizeof *all);
    digest_kernel *next = all;
    for (const run_result *of = result; all && of;
         of = result_next_step_kind(&source->lookup, steps, of == result ? NULL : of)) {
        double sign = of == result ? 1 : -1;
        for (size_t i = 0; i < of->kernels.count; i++) {
            digest_kernel one = read_kernel(of, &of->kernels.items[i], !result->range);
            *next++ = (digest_kernel){source->short_names ? short_name(source, one.name) : one.name,
                                      sign * one.most, sign * one.mean, sign * one.time_ns};
        }
    }
    if (all) {
        qsort(all, count, sizeof *all, digest_kernel_order);
    }
    for (size_t i = 0; all && i < count;) {
        digest_kernel sum = {all[i].name};
        for (; i < count && string_equal(all[i].name, sum.name); i++) {
            sum = (digest_kernel){sum.name, sum.most + all[i].most, sum.mean + all[i].mean,
                                  sum.time_ns + all[i].time_ns};
        }
        if (sum.most > 0) {
            all[digest->kernel_count++] = sum;
        }
    }
}

static name_id origin_id(name_table *names, const work_origin *origin) {
    text key = {0};
    text_format(&key, "%s\n%s", origin->op ? origin->op : "", origin->source ? origin->source : "");
    name_id id = key.exhausted ? NO_NAME : names_intern(names, key.bytes, key.length);
    text_free(&key);
    return id;
}

/* Leaves the totals of a whole's origins, less those in `steps`, which is optional. */
static void take_origins_outside(const run_result *steps, pool *memory, result_digest *digest) {
    name_table inside = {0};
    for (size_t i = 0; steps && i < steps->origins.count; i++) {
        memory->exhausted |= origin_id(&inside, &steps->origins.items[i]) == NO_NAME;
    }
    size_t known = names_limit(&inside);
    const work_origin *origins = digest->origins;
    size_t origin_count = digest->origin_count;
    work_origin *kept = pool_alloc(memory, origin_count + 1, sizeof *kept);
    digest->origins = kept;
    digest->origin_count = 0;
    for (size_t i = 0; !memory->exhausted && i < origin_count; i++) {
        const work_origin *origin = &origins[i];
        name_id id = steps ? origin_id(&inside, origin) : NO_NAME;
        const work_counts *less =
            id != NO_NAME && id < known ? &steps->origins.items[id - 1].total : NULL;
        work_counts rest = {pool_alloc(memory, origin->total.count + 1, sizeof *rest.items)};
        for (size_t j = 0; rest.items && j < origin->total.count; j++) {
            work_count count = origin->total.items[j];
            count.value -= less ? work_counts_get(less, count.metric) : 0;
            rest.items[rest.count] = count;
            rest.count += count.value > 0;
        }
        kept[digest->origin_count] =
            (work_origin){origin->op, origin->source, origin->inputs, rest, rest};
        digest->origin_count += rest.count > 0;
    }
    names_free(&inside);
}

static bool knows_origins(const run_result *result) {
    bool known = result->shapes.count == 1 && result->shapes.items[0].counts.count == 0;
    for (size_t i = 0; !known && i < result->origins.count; i++) {
        known = result->origins.items[i].op || result->origins.items[i].source;
    }
    return known;
}

bool digest_make(digest_source *source, const run_result *result, const char *step, pool *memory,
                 result_digest *digest) {
    const run_result *steps = result_find_steps(&source->lookup, result, step);
    *digest = digest_empty();
    read_spread(result, digest);
    digest->instances = result->instances;
    digest->definitions = result_definitions(result);
    digest->origins = result->origins.items;
    digest->origin_count = result->origins.count;
    if (result->range) {
        digest->shapes = read_shapes(digest, &result->shapes, memory);
        digest->spans_steps = result_spans_steps(&source->lookup, result, step);
    } else {
        read_whole(result, steps, memory, digest);
        const run_result *kind = result_next_step_kind(&source->lookup, steps, NULL);
        do {
            take_origins_outside(kind, memory, digest);
        } while ((kind = result_next_step_kind(&source->lookup, steps, kind)));
    }
    if (steps && (!result->range || digest->spans_steps)) {
        digest->steps = steps->instances;
        digest->steps_key = result_steps_key(&source->lookup, steps);
        digest->peaks_in_steps =
            value_of(result, METRIC_PEAK_MEMORY) == value_of(steps, METRIC_PEAK_MEMORY);
    }
    digest->lists_origins = knows_origins(result) && !digest->spans_steps;
    /* Nothing says which of a whole's kernels were queued before the trace began. */
    digest->lists_kernels = (result->kernels.count > 0 || result_lists_kernels(result)) &&
                            !digest->spans_steps &&
                            work_counts_get(&result->unplaced, METRIC_KERNELS) == 0;
    if (digest->lists_kernels) {
        read_kernels(source, result, result->range ? NULL : steps, memory, digest);
    }
    return !memory->exhausted && !source->strings.exhausted;
}

static void forget(metric_values *values, const metric_values *like) {
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        values->of[m] = isnan(like->of[m]) ? NAN : values->of[m];
    }
}

static bool same_values(const metric_values *a, const metric_values *b) {
    bool same = true;
    for (metric_id m = 0; same && m < METRIC_COUNT; m++) {
        same = !islessgreater(a->of[m], b->of[m]);
    }
    return same;
}

void shapes_restrict(digest_shapes *shapes, const metric_values *like) {
    size_t kept = 0;
    for (size_t i = 0; i < shapes->count; i++) {
        digest_shape shape = shapes->items[i];
        forget(&shape.counts, like);
        digest_shape *twin = shapes->items;
        while (twin < shapes->items + kept && !same_values(&twin->counts, &shape.counts)) {
            twin++;
        }
        if (twin == shapes->items + kept) {
            shapes->items[kept++] = shape;
        } else {
            twin->instances += shape.instances;
            twin->merged |= shape.merged;
        }
    }
    shapes->count = kept;
}

void digest_restrict(result_digest *digest, const metric_values *like) {
    forget(&digest->lowest, like);
    forget(&digest->median, like);
    forget(&digest->highest, like);
    forget(&digest->outside, like);
    shapes_restrict(&digest->shapes, like);
    shapes_restrict(&digest->between, like);
}
