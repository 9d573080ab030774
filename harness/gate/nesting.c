/* Which ranges lie in which. A run does not say, but a range holds all that those inside it do. */
#include "gate/judge.h"
#include "result/metric.h"

static bool holds_metrics(const run_result *outer, const run_result *inner) {
    for (size_t i = 0; i < inner->metrics.count; i++) {
        const result_metric *part = &inner->metrics.items[i];
        const result_metric *all = result_find_metric(outer, part->name);
        const metric_info *info = metric_find(part->name);
        bool is_time = string_equal(part->name, "host_time_ns");
        if (all && (is_time || (info && info->exact)) && part->value > all->value) {
            return false;
        }
    }
    return true;
}

static bool holds_kernel(const run_result *outer, const result_kernel *kernel) {
    for (size_t i = 0; i < outer->kernels.count; i++) {
        const result_kernel *own = &outer->kernels.items[i];
        if (own->count >= kernel->count && own->time_ns >= kernel->time_ns &&
            string_equal(own->name, kernel->name)) {
            return true;
        }
    }
    return false;
}

bool result_can_enclose(const run_result *outer, const run_result *inner) {
    if (outer == inner || !inner->range || inner->rank != outer->rank ||
        !string_equal(inner->subject, outer->subject) ||
        !string_equal(inner->variant, outer->variant) ||
        !key_values_equal(&inner->params, &outer->params)) {
        return false;
    }
    bool holds = !outer->range || holds_metrics(outer, inner);
    for (size_t i = 0; holds && outer->range && i < inner->kernels.count; i++) {
        holds = holds_kernel(outer, &inner->kernels.items[i]);
    }
    return holds;
}

static bool is_breach(const gate_check *check) {
    return check->result != NO_RESULT && (check->state == CHECK_FAIL || check->state == CHECK_WARN);
}

static void count_enclosed(gate_judgement *judge, const gate_check *check) {
    size_t count = 0;
    for (size_t i = 0; i < check->ranges.count; i++) {
        count += judge->contexts[check->ranges.items[i].result].breached;
    }
    result_context *context = &judge->contexts[check->result];
    context->enclosed = count > context->enclosed ? count : context->enclosed;
}

static void name_innermost(const gate_judgement *judge, gate_check *check) {
    check->enclosed = judge->contexts[check->result].enclosed;
    size_t fewest = check->enclosed;
    for (size_t i = 0; i < check->ranges.count; i++) {
        const result_context *range = &judge->contexts[check->ranges.items[i].result];
        if (range->breached && range->enclosed < fewest) {
            fewest = range->enclosed;
            check->innermost = range->title;
        }
    }
}

void judge_find_innermost(gate_judgement *judge) {
    gate_check *checks = judge->outcome->checks.items;
    size_t count = judge->outcome->checks.count;
    for (size_t i = 0; i < count; i++) {
        if (is_breach(&checks[i])) {
            judge->contexts[checks[i].result].breached = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_breach(&checks[i])) {
            count_enclosed(judge, &checks[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (is_breach(&checks[i])) {
            name_innermost(judge, &checks[i]);
        }
    }
}
