#include "reports/model/causes.h"

#include <math.h>

#include "reports/model/wording.h"

enum { MOST_OF_A_KIND = 3 };

typedef struct {
    report_model *model;
    report_problem *problem;
    const run_changes *since; /* optional: from a good run to this one */
    const run_record *good;   /* optional */
    const run_result *before; /* optional: the problem's result in that run */
} inquiry;

static void add(const inquiry *about, report_cause cause) {
    if (!cause.detail || !ARRAY_APPEND(&about->problem->causes, cause)) {
        about->model->strings.exhausted = true;
    }
}

/* "downloads 3 → 4", or without a metric "launches 3 → 4". `from` is NaN when unknown. */
static const char *move(const inquiry *about, const char *metric, double from, double to) {
    const char *unit = metric ? metric : "kernels";
    return pool_format(&about->model->strings, "%s %s%s%s",
                       metric ? metric_label(metric) : "launches",
                       isnan(from) ? "" : metric_format(unit, from).string,
                       isnan(from) ? "" : " → ", metric_format(unit, to).string);
}

static bool was_found_before(const inquiry *about, const run_finding *finding,
                             const run_result *result) {
    const run_record *good = about->good;
    for (size_t i = 0; about->before && i < good->findings.count; i++) {
        const run_finding *old = &good->findings.items[i];
        if (old->result < good->results.count && old->events >= finding->events &&
            string_equal(old->rule, finding->rule) && string_equal(old->op, finding->op) &&
            results_are_kin(&good->results.items[old->result], about->before) &&
            string_equal(good->results.items[old->result].range, result->range)) {
            return true;
        }
    }
    return false;
}

/* These two count short kernels and long gaps, so they come and go with the machine's load. They
 * can explain a time, and a storm can explain more launches, but neither explains any other count.
 */
static bool can_explain(const run_finding *finding, const report_problem *problem) {
    bool storm = string_equal(finding->rule, "launch-storm");
    const char *metric = problem->checks.count > 0 ? problem->checks.items[0]->metric : NULL;
    const metric_info *known = metric ? metric_find(metric) : NULL;
    if (!known || !known->exact || (!storm && !string_equal(finding->rule, "idle-gap"))) {
        return true;
    }
    return storm && (string_equal(metric, "kernels") || string_equal(metric, "launch_calls") ||
                     string_equal(metric, "device_ops"));
}

static void add_finding(const inquiry *about) {
    const run_record *run = about->model->in.run;
    const run_finding *best = NULL;
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *finding = &run->findings.items[i];
        const run_result *result = model_result_at(about->model, finding->result);
        if (result && !finding->blind && finding->evidence &&
            results_are_kin(result, about->problem->result) &&
            can_explain(finding, about->problem) && !was_found_before(about, finding, result) &&
            (!best || finding->cost_ns > best->cost_ns)) {
            best = finding;
        }
    }
    if (best) {
        add(about,
            (report_cause){.kind = about->before ? "New finding" : "Costliest finding",
                           .name = best->rule,
                           .detail = best->source ? pool_format(&about->model->strings, "%s (%s)",
                                                                best->evidence, best->source)
                                                  : best->evidence});
    }
}

/* The gate's own evidence is a change over time, a difference from the baseline, or only a size. */
static const char *kind_of(const gate_check *check, const gate_change *change, bool is_kernel) {
    static const char *const kinds[][2] = {{"In range", "Kernel"},
                                           {"From baseline, in range", "From baseline, kernel"},
                                           {"Most are in range", "Most launched"}};
    size_t row = isnan(change->before) ? 2 : check->kind == CHECK_RATIO ? 1 : 0;
    return kinds[row][is_kernel];
}

static void add_gate_origins(const inquiry *about) {
    const gate_check *check = about->problem->checks.items[0];
    for (size_t i = 0; i < check->origins.count && i < MOST_OF_A_KIND; i++) {
        const gate_change *origin = &check->origins.items[i];
        add(about,
            (report_cause){.kind = "From",
                           .name = origin->name,
                           .detail = move(about, check->metric, origin->before, origin->after)});
    }
}

static void add_gate_ranges(const inquiry *about) {
    for (size_t i = 0; i < about->problem->checks.count; i++) {
        const gate_check *check = about->problem->checks.items[i];
        if (!check->metric || check->ranges.count == 0) {
            continue;
        }
        const gate_change *range = &check->ranges.items[0];
        if (string_equal(range->name, about->problem->result->range)) {
            return;
        }
        add(about,
            (report_cause){.kind = kind_of(check, range, false),
                           .name = range->name,
                           .detail = move(about, check->metric, range->before, range->after)});
        return;
    }
}

static bool add_gate_kernels(const inquiry *about) {
    for (size_t i = 0; i < about->problem->checks.count; i++) {
        const gate_check *check = about->problem->checks.items[i];
        for (size_t j = 0; j < check->kernels.count && j < MOST_OF_A_KIND; j++) {
            const gate_change *kernel = &check->kernels.items[j];
            add(about, (report_cause){kind_of(check, kernel, true), kernel->name, true,
                                      move(about, NULL, kernel->before, kernel->after)});
        }
        if (check->kernels.count > 0) {
            return true;
        }
    }
    return false;
}

static bool add_changed_kernels(const inquiry *about) {
    const result_change *change = run_changes_find(about->since, about->problem->result);
    size_t count = change ? change->kernels.count : 0;
    for (size_t i = 0; i < count && i < MOST_OF_A_KIND; i++) {
        const kernel_change *kernel = &change->kernels.items[i];
        add(about, (report_cause){"Kernel", pool_copy(&about->model->strings, kernel->name), true,
                                  move(about, NULL, kernel->from, kernel->to)});
    }
    return count > 0;
}

static bool is_checked(const report_problem *problem, const char *metric) {
    for (size_t i = 0; i < problem->checks.count; i++) {
        if (string_equal(problem->checks.items[i]->metric, metric)) {
            return true;
        }
    }
    return false;
}

/* Returns whether any count moved, be it one of those that the checks name already. */
static bool add_changed_counts(const inquiry *about) {
    const run_result *pair[] = {about->before, about->problem->result};
    const char *metrics[MOST_OF_A_KIND];
    size_t count = counts_that_differ(pair, 2, metrics, COUNT_OF(metrics));
    for (size_t i = 0; i < count; i++) {
        if (!is_checked(about->problem, metrics[i])) {
            add(about, (report_cause){.kind = "Count",
                                      .detail = move(about, metrics[i],
                                                     typical_figure(pair[0], metrics[i]),
                                                     typical_figure(pair[1], metrics[i]))});
        }
    }
    return count > 0;
}

static double kernel_time_ns(const run_result *result, const char *name) {
    for (size_t i = 0; i < result->kernels.count; i++) {
        if (string_equal(result->kernels.items[i].name, name)) {
            return (double)result->kernels.items[i].time_ns / fmax(1, (double)result->instances);
        }
    }
    return 0;
}

/* Names a kernel only if it accounts for a good part of the loss. */
static void add_slowest_kernel(const inquiry *about) {
    const run_result *now = about->problem->result;
    double loss_ns =
        typical_figure(now, "latency_ns") - typical_figure(about->before, "latency_ns");
    const char *slowest = NULL;
    double largest_ns = loss_ns / 4;
    for (size_t i = 0; loss_ns > 0 && i < now->kernels.count; i++) {
        const char *name = now->kernels.items[i].name;
        double rise_ns = kernel_time_ns(now, name) - kernel_time_ns(about->before, name);
        if (rise_ns > largest_ns) {
            slowest = name;
            largest_ns = rise_ns;
        }
    }
    if (slowest) {
        add(about,
            (report_cause){"Slower kernel", slowest, true,
                           move(about, "kernel_time_ns", kernel_time_ns(about->before, slowest),
                                kernel_time_ns(now, slowest))});
    }
}

static void add_changed_environment(const inquiry *about) {
    const key_values *now = &about->model->in.run->environment;
    for (size_t i = 0, added = 0; i < now->count && added < MOST_OF_A_KIND; i++) {
        const key_value *entry = &now->items[i];
        const char *before = key_values_find(&about->good->environment, entry->key);
        /* Measured ceilings differ every night, and so may the host of a pool. */
        if (before && !string_equal(before, entry->value) &&
            !string_starts_with(entry->key, "ceiling_") && !string_equal(entry->key, "host")) {
            add(about, (report_cause){.kind = "Environment",
                                      .name = entry->key,
                                      .detail = pool_format(&about->model->strings, "%s → %s",
                                                            before, entry->value)});
            added++;
        }
    }
}

void problem_add_causes(report_model *model, report_problem *problem, const run_changes *since) {
    inquiry about = {model, problem, since};
    if (since) {
        about.good = since->before;
        about.before = since->pairs.before_of[problem->result - model->in.run->results.items];
    }
    const char *metric = problem->checks.items[0]->metric;
    const metric_info *known = metric ? metric_find(metric) : NULL;
    add_gate_origins(&about);
    if (problem->result->state == RESULT_OK && (about.before || problem->state == CHECK_FAIL)) {
        add_finding(&about);
    }
    add_gate_ranges(&about);
    bool comparable = about.before && problem->result->state == RESULT_OK;
    bool moved = (comparable && add_changed_kernels(&about)) || add_gate_kernels(&about);
    if (comparable && !add_changed_counts(&about) && !moved && known && known->unit == UNIT_NS) {
        add_slowest_kernel(&about);
        add(&about,
            (report_cause){.kind = "Counts", .detail = "none changed: the same work took longer"});
    }
    if (since) {
        add_changed_environment(&about);
    }
}
