/* What differs between two results. */
#include <math.h>

#include "base/names.h"
#include "result/changes.h"
#include "result/metric.h"
#include "result/order.h"

static bool differ(double a, double b) {
    return a != b && !(isnan(a) && isnan(b));
}

/* Totals compare only over as many instances. Otherwise the median instance speaks, and then the
 * extremes, since one bad step in ten moves no median. */
static void choose_basis(metric_change *change, bool exact, bool same_instances, bool single) {
    const result_metric *a = change->before;
    const result_metric *b = change->after;
    const struct {
        const char *basis;
        double from, to;
        bool usable;
    } choices[] = {
        {"total", a->value, b->value, single || !a->per_instance || !b->per_instance},
        {"median", a->median, b->median, true},
        {"max", a->max, b->max, exact},
        {"min", a->min, b->min, exact},
        {"total", a->value, b->value, exact && same_instances},
    };
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (choices[i].usable) {
            change->basis = choices[i].basis;
            change->from = choices[i].from;
            change->to = choices[i].to;
            if (i == 0 || differ(change->from, change->to)) {
                return;
            }
        }
    }
}

static metric_change compare_metric(const run_result *before, const run_result *after,
                                    const char *name) {
    metric_change change = {name,
                            result_find_metric(before, name),
                            result_find_metric(after, name),
                            NAN,
                            NAN,
                            "total",
                            CHANGE_OTHER};
    const metric_info *known = metric_find(name);
    bool exact = known && known->exact;
    if (!change.before || !change.after) {
        change.from = change.before ? change.before->value : NAN;
        change.to = change.after ? change.after->value : NAN;
        return change;
    }
    bool same_instances = before->instances == after->instances;
    choose_basis(&change, exact, same_instances, same_instances && after->instances == 1);
    bool is_sum = exact && string_equal(change.basis, "total");
    if (!differ(change.from, change.to)) {
        change.kind = CHANGE_NONE;
    } else if (!exact || (is_sum && !same_instances)) {
        change.kind = CHANGE_UNJUDGED;
    } else {
        change.kind =
            (change.to > change.from) != known->higher_is_better ? CHANGE_WORSE : CHANGE_BETTER;
    }
    return change;
}

double metric_change_size(const metric_change *change) {
    double size = fabs(change->to - change->from) / fabs(change->from);
    return isnan(size) ? 0 : size;
}

static int worst_metric_first(const void *left, const void *right) {
    const metric_change *a = left;
    const metric_change *b = right;
    int order = number_order(b->kind, a->kind);
    if (order == 0 && a->kind != CHANGE_UNJUDGED) {
        order = number_order(metric_change_size(b), metric_change_size(a));
    }
    return order ? order : metric_order(a->name, b->name);
}

static bool add_metric(result_change *change, const char *name, bool with_times) {
    const metric_info *known = metric_find(name);
    if (!with_times && known && known->unit == UNIT_NS) {
        return true;
    }
    metric_change metric = compare_metric(change->before, change->after, name);
    change->kind = metric.kind > change->kind ? metric.kind : change->kind;
    return metric.kind == CHANGE_NONE || ARRAY_APPEND(&change->metrics, metric);
}

static bool compare_metrics(result_change *change, bool with_times) {
    bool done = true;
    for (size_t i = 0; done && i < change->after->metrics.count; i++) {
        done = add_metric(change, change->after->metrics.items[i].name, with_times);
    }
    for (size_t i = 0; done && i < change->before->metrics.count; i++) {
        const char *name = change->before->metrics.items[i].name;
        done = result_find_metric(change->after, name) || add_metric(change, name, with_times);
    }
    ARRAY_SORT(&change->metrics, worst_metric_first);
    return done;
}

static double mean_launches(const run_result *result, const result_kernel *kernel) {
    double launches = 0;
    double instances = 0;
    for (size_t i = 0; i < kernel->per_instance.count; i++) {
        const count_stretch *stretch = &kernel->per_instance.items[i];
        launches += (double)stretch->count * stretch->repeat;
        instances += stretch->repeat;
    }
    return instances > 0 ? launches / instances
                         : (double)kernel->count / fmax((double)result->instances, 1);
}

static int largest_rise_first(const void *left, const void *right) {
    const kernel_change *a = left;
    const kernel_change *b = right;
    int order = number_order(b->to - b->from, a->to - a->from);
    return order ? order : strcmp(a->name, b->name);
}

static bool add_kernels(result_change *change, const run_result *side, bool is_after,
                        name_table *names) {
    for (size_t i = 0; i < side->kernels.count; i++) {
        const result_kernel *kernel = &side->kernels.items[i];
        name_id id = names_intern(names, kernel->name, strlen(kernel->name));
        if (id == NO_NAME || (id > change->kernels.count &&
                              !ARRAY_APPEND(&change->kernels, (kernel_change){kernel->name}))) {
            return false;
        }
        kernel_change *entry = &change->kernels.items[id - 1];
        *(is_after ? &entry->to : &entry->from) += mean_launches(side, kernel);
        *(is_after ? &entry->to_time_ns : &entry->from_time_ns) +=
            (double)kernel->time_ns / fmax((double)side->instances, 1);
    }
    return true;
}

static bool knows_kernels(const run_result *result) {
    return result->kernels.count > 0 || result_find_metric(result, "kernels");
}

static bool compare_kernels(result_change *change) {
    if (!knows_kernels(change->before) || !knows_kernels(change->after)) {
        return true;
    }
    name_table names = {0};
    bool done = add_kernels(change, change->before, false, &names) &&
                add_kernels(change, change->after, true, &names);
    names_free(&names);
    size_t kept = 0;
    for (size_t i = 0; i < change->kernels.count; i++) {
        if (change->kernels.items[i].from != change->kernels.items[i].to) {
            change->kernels.items[kept++] = change->kernels.items[i];
        }
    }
    change->kernels.count = kept;
    ARRAY_SORT(&change->kernels, largest_rise_first);
    if (kept > 0 && change->kind < CHANGE_BETTER) {
        change->kind = CHANGE_OTHER;
    }
    return done;
}

status changes_between_results(const run_result *before, const run_result *after, bool with_times,
                               result_change *change, failure *why) {
    *change = (result_change){before, after, CHANGE_NONE};
    if (!before || !after) {
        change->kind = CHANGE_OTHER;
        return STATUS_OK;
    }
    if (!compare_metrics(change, with_times) || !compare_kernels(change)) {
        return FAIL_MEMORY(why);
    }
    /* The counts of a result that is wrong or cut short are no evidence of a gain. */
    bool sound = before->state == RESULT_OK && after->state == RESULT_OK;
    if (after->state != before->state) {
        bool broke = after->state == RESULT_WRONG || after->state == RESULT_ERROR;
        change->kind = broke || change->kind == CHANGE_WORSE ? CHANGE_WORSE : CHANGE_OTHER;
    } else if (!sound && change->kind == CHANGE_BETTER) {
        change->kind = CHANGE_OTHER;
    }
    return STATUS_OK;
}

void result_change_free(result_change *change) {
    ARRAY_FREE(&change->metrics);
    ARRAY_FREE(&change->kernels);
}

const run_result *result_change_subject(const result_change *change) {
    return change->after ? change->after : change->before;
}

const char *change_kind_name(change_kind kind) {
    static const char *const names[] = {"none", "unjudged", "better", "other", "worse"};
    return names[kind];
}
