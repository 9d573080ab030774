/* What kgate.count() calls: counts one block of the running process, from that process's spool. */
#include <errno.h>

#include "base/demangle.h"
#include "base/json.h"
#include "collect/spool.h"
#include "count/count.h"
#include "result/order.h"

/* `Block` in python/kgate/_count.py. The offsets come from kgate_mark(). */
typedef struct {
    const char *spool_path, *name;
    const char *trace_path; /* optional: where to write the block for `kgate import` */
    int64_t from_offset, until_offset;
    int64_t from_ns, to_ns;
    int64_t earlier_guesses; /* whether guesses between from_offset and from_ns count */
} live_block;

/* JSON with the counts or with an `error`, to be freed. NULL when out of memory. */
char *kgate_count_block(const live_block *block);

/* A whole spool that holds just the block's records. */
static status cut_out(const live_block *block, char **bytes, size_t *size, failure *why) {
    const spool_record ending[] = {{SPOOL_END}, {SPOOL_NOTHING}};
    size_t length = (size_t)(block->until_offset - block->from_offset);
    *size = sizeof(spool_header) + length + sizeof ending;
    *bytes = malloc(*size);
    if (!*bytes) {
        return FAIL_MEMORY(why);
    }
    memcpy(*bytes + *size - sizeof ending, ending, sizeof ending);
    errno = EIO;
    FILE *spool = fopen(block->spool_path, "rbe");
    bool read = spool && fread(*bytes, sizeof(spool_header), 1, spool) == 1 &&
                fseeko(spool, block->from_offset, SEEK_SET) == 0 &&
                fread(*bytes + sizeof(spool_header), 1, length, spool) == length;
    int error = errno;
    if (spool) {
        fclose(spool);
    }
    return read ? STATUS_OK
                : FAIL(why, STATUS_UNAVAILABLE, "cannot read the spool %s: %s", block->spool_path,
                       strerror(error));
}

static status read_block(const live_block *block, event_trace *trace, failure *why) {
    char *bytes = NULL;
    size_t size = 0;
    status outcome = cut_out(block, &bytes, &size, why);
    FILE *stream = outcome == STATUS_OK ? fmemopen(bytes, size, "r") : NULL;
    if (stream) {
        spool_options options = {.from_ns = block->from_ns, .until_ns = SPOOL_FOR_EVER};
        spool_summary summary = {0};
        outcome = spool_read_stream(stream, "this process", &options, trace, &summary, why);
        fclose(stream);
    } else if (outcome == STATUS_OK) {
        outcome = FAIL_MEMORY(why);
    }
    free(bytes);
    return outcome;
}

/* The observer slows the host, so of all times only the kernels' own is worth having. */
static bool is_given(const metric_info *metric) {
    return metric && (metric->unit != UNIT_NS || metric_id_of(metric) == METRIC_KERNEL_TIME);
}

static void add_to(json_t *sums, const char *key, double value) {
    json_put(sums, key, json_from_number(json_number_value(json_object_get(sums, key)) + value));
}

static void add_counts(json_t *sums, const work_counts *counts) {
    for (size_t i = 0; i < counts->count; i++) {
        const metric_info *metric = &metric_table[counts->items[i].metric];
        if (is_given(metric)) {
            add_to(sums, metric->name, counts->items[i].value);
        }
    }
}

static void add_counts_under(json_t *groups, const char *name, const work_counts *counts) {
    if (name && !json_object_get(groups, name)) {
        json_put(groups, name, json_object());
    }
    add_counts(name ? json_object_get(groups, name) : NULL, counts);
}

static int origin_order(const void *a, const void *b) {
    return work_cost_order(&((const work_origin *)a)->total, &((const work_origin *)b)->total);
}

static void describe_origins(run_result *whole, json_t *answer) {
    json_t *origins = json_array();
    json_t *operators = json_object();
    json_t *lines = json_object();
    if (whole->origins.count > 0) {
        qsort(whole->origins.items, whole->origins.count, sizeof(work_origin), origin_order);
    }
    for (size_t i = 0; i < whole->origins.count; i++) {
        const work_origin *origin = &whole->origins.items[i];
        json_t *counts = json_object();
        add_counts(counts, &origin->total);
        json_array_append_new(origins, json_pack("[ooo]", json_from_string(origin->op),
                                                 json_from_string(origin->source), counts));
        add_counts_under(operators, origin->op, &origin->total);
        add_counts_under(lines, origin->source, &origin->total);
    }
    json_put(answer, "origins", origins);
    json_put(answer, "operators", operators);
    json_put(answer, "lines", lines);
}

static void describe_metrics(const run_result *whole, json_t *answer) {
    json_t *values = json_object();
    json_t *shown = json_object();
    json_t *accepted = json_array();
    for (const metric_info *metric = metric_table; metric->name; metric++) {
        const result_metric *found = result_find_metric(whole, metric->name);
        if (found && is_given(metric)) {
            json_put(values, metric->name, json_from_number(found->value));
            json_put(shown, metric->name,
                     json_string(metric_format(metric->name, found->value).string));
        }
        if (found && metric->accepting == ACCEPT_ALWAYS) {
            json_array_append_new(accepted, json_string(metric->name));
        }
    }
    json_put(answer, "metrics", values);
    json_put(answer, "shown", shown);
    json_put(answer, "accepted", accepted);
}

static json_t *describe(run_record *run) {
    run_result *whole = &run->results.items[0];
    json_t *kernels = json_object();
    for (size_t i = 0; i < whole->kernels.count; i++) {
        text name = {0};
        demangle_append_short(&name, whole->kernels.items[i].name);
        add_to(kernels, text_string(&name), (double)whole->kernels.items[i].count);
        text_free(&name);
    }
    json_t *guesses = json_array();
    for (size_t i = 0; i < run->guesses.count; i++) {
        json_array_append_new(guesses, json_from_string(run->guesses.items[i].source));
    }
    json_t *answer =
        json_pack("{so so so so}", "device_kind", json_from_string(run->device_kind), "device_name",
                  json_from_string(run->device_name), "kernels", kernels, "guesses", guesses);
    describe_metrics(whole, answer);
    describe_origins(whole, answer);
    return answer;
}

static status count_block(const live_block *block, trace_counter *counter, event_trace *trace,
                          run_record *run, failure *why) {
    TRY(read_block(block, trace, why));
    if (block->trace_path) {
        TRY(trace_writer_open(block->trace_path, &counter->writer, why));
    }
    /* Each rank counts its own blocks. */
    trace->ranked = false;
    trace->ranks = 0;
    TRY(count_workload(counter, block->name, trace, run, why));
    TRY(count_finish(counter, why));
    if (!run->complete || run->results.count == 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "the counts are incomplete: %s",
                    trace->losses.count > 0 ? names_string(&trace->names, trace->losses.items[0])
                                            : "events were lost");
    }
    return STATUS_OK;
}

char *kgate_count_block(const live_block *block) {
    trace_counter counter = {.options = {.windowed = true,
                                         .from_ns = block->from_ns,
                                         .to_ns = block->to_ns,
                                         .block = !block->earlier_guesses}};
    event_trace trace = {0};
    run_record run;
    failure why;
    run_init(&run, "count");
    run.complete = true;
    json_t *answer = count_block(block, &counter, &trace, &run, &why) == STATUS_OK
                         ? describe(&run)
                         : json_pack("{so}", "error", json_from_string(why.message));
    char *spelled = json_dumps(answer, JSON_COMPACT);
    json_decref(answer);
    run_free(&run);
    trace_free(&trace);
    count_free(&counter);
    return spelled;
}
