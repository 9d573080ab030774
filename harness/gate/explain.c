/* Where a breach came from: the kernels and ranges that differ from the other side's, or from the
 * accepted run's. With neither, those that hold the most. */
#include <math.h>

#include "gate/judge.h"

/* Each explanation walks the whole run, and nobody reads more. */
enum { MOST_EXPLAINED = 500, MOST_CHANGES = 20 };

static double size_of(const gate_change *change) {
    return isnan(change->before) ? change->after : fabs(change->after - change->before);
}

static int compare_changes(const void *first, const void *second) {
    const gate_change *a = first;
    const gate_change *b = second;
    if (!isnan(a->before) != !isnan(b->before)) {
        return isnan(a->before) ? 1 : -1;
    }
    if (size_of(a) != size_of(b)) {
        return size_of(a) > size_of(b) ? -1 : 1;
    }
    if (a->host_ns != b->host_ns) {
        return a->host_ns < b->host_ns ? -1 : 1;
    }
    bool a_fell = a->after < a->before;
    bool b_fell = b->after < b->before;
    return a_fell != b_fell ? a_fell - b_fell : strcmp(a->name, b->name);
}

static void add_change(gate_judgement *judge, gate_changes *changes, gate_change change) {
    if (size_of(&change) > 0) {
        judge->outcome->strings.exhausted |= !ARRAY_APPEND(changes, change);
    }
}

static void keep_largest(gate_judgement *judge, gate_changes *changes) {
    ARRAY_SORT(changes, compare_changes);
    changes->count = changes->count < MOST_CHANGES ? changes->count : MOST_CHANGES;
    for (size_t i = 0; i < changes->count; i++) {
        changes->items[i].name = judge_format(judge, "%s", changes->items[i].name);
    }
}

/* `before` is optional. */
static void list_kernel_changes(gate_judgement *judge, const named_counts *before,
                                const named_counts *after, gate_changes *changes) {
    size_t before_count = before ? before->count : 0;
    for (size_t i = 0, j = 0; i < before_count || j < after->count;) {
        int order = i == before_count   ? 1
                    : j == after->count ? -1
                                        : strcmp(before->items[i].name, after->items[j].name);
        gate_change change = {order < 0 ? before->items[i].name : after->items[j].name,
                              before ? 0 : NAN, 0};
        if (order <= 0) {
            change.before = before->items[i++].count;
        }
        if (order >= 0) {
            change.after = after->items[j++].count;
        }
        add_change(judge, changes, change);
    }
    keep_largest(judge, changes);
}

static const run_result *other_side(const gate_judgement *judge, const limit_kind *kind,
                                    size_t result) {
    return kind->origin == FROM_BASELINE
               ? run_find_baseline(judge->run, &judge->run->results.items[result])
               : judge->contexts[result].against;
}

static bool is_about_kernels(const char *metric) {
    static const char *const metrics[] = {"kernels", "launch_calls", "device_ops",
                                          "kernel_time_ns"};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (string_equal(metric, metrics[i])) {
            return true;
        }
    }
    return false;
}

static status explain_kernels(gate_judgement *judge, const limit_kind *kind, figure_query query,
                              gate_check *check) {
    const run_result *result = &judge->run->results.items[check->result];
    const run_result *other = other_side(judge, kind, check->result);
    const gate_rule *accepted = judge->contexts[check->result].accepted;
    pool strings = {0};
    named_counts now = {0};
    named_counts then = {0};
    const named_counts *before = NULL;
    status outcome = STATUS_OK;
    if (other && result_lists_kernels(other)) {
        outcome = figure_read_kernels(other, &query, &strings, &then, judge->why);
        before = &then;
    } else if (accepted && accepted->has_kernels && !query.kernel) {
        query = (figure_query){.per = accepted->per, .upper = true};
        before = &accepted->kernels;
    }
    if (outcome == STATUS_OK && result_lists_kernels(result) &&
        (before || is_about_kernels(check->metric))) {
        outcome = figure_read_kernels(result, &query, &strings, &now, judge->why);
        if (outcome == STATUS_OK) {
            list_kernel_changes(judge, before, &now, &check->kernels);
        }
    }
    ARRAY_FREE(&now);
    ARRAY_FREE(&then);
    pool_free(&strings);
    return outcome;
}

static status read_value(gate_judgement *judge, const run_record *run, const run_result *result,
                         const figure_query *query, double *value) {
    result_figure figure;
    TRY(figure_read(run, result, query, &figure, judge->why));
    *value = figure.value;
    return STATUS_OK;
}

/* A range that the other side lacks held nothing there. */
static status read_range(gate_judgement *judge, const limit_kind *kind, figure_query query,
                         size_t breached, size_t range, gate_change *change) {
    const gate_rule *accepted = judge->contexts[range].accepted;
    const rule_limit *limit =
        accepted ? rule_find_limit(accepted, &limit_kinds[LIMIT_MAX], query.metric) : NULL;
    query.per = judge->run->results.items[breached].range ? query.per : PER_TOTAL;
    if (other_side(judge, kind, breached)) {
        const run_record *run =
            kind->origin == FROM_BASELINE ? judge->run : judge->request->against;
        const run_result *other = other_side(judge, kind, range);
        change->before = 0;
        if (other) {
            TRY(read_value(judge, run, other, &query, &change->before));
        }
    } else if (limit && !query.kernel) {
        query = (figure_query){query.metric, NULL, accepted->per, true};
        change->before = limit->value;
    }
    return read_value(judge, judge->run, &judge->run->results.items[range], &query, &change->after);
}

static status explain_ranges(gate_judgement *judge, const limit_kind *kind,
                             const figure_query *query, gate_check *check) {
    const run_result *breached = &judge->run->results.items[check->result];
    for (size_t i = 0; i < judge->run->results.count; i++) {
        const run_result *range = &judge->run->results.items[i];
        if (!result_can_enclose(breached, range)) {
            continue;
        }
        const result_metric *open = result_find_metric(range, "host_time_ns");
        gate_change change = {range->range, NAN, NAN, i, open ? open->value : 0};
        TRY(read_range(judge, kind, *query, check->result, i, &change));
        add_change(judge, &check->ranges, change);
    }
    keep_largest(judge, &check->ranges);
    return STATUS_OK;
}

status judge_explain(gate_judgement *judge, const limit_kind *kind, const figure_query *query,
                     gate_check *check) {
    if (judge->explained++ >= MOST_EXPLAINED) {
        /* Those with an explanation go first. */
        judge->contexts[check->result].enclosed = MOST_CHANGES;
        return STATUS_OK;
    }
    TRY(explain_kernels(judge, kind, *query, check));
    /* Every time differs between two measurements, so a list of them would say nothing. */
    return metric_is_timing(query->metric) ? STATUS_OK : explain_ranges(judge, kind, query, check);
}
