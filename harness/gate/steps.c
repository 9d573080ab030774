#include "gate/steps.h"

#include "result/steps.h"

const run_result *steps_if_other_number(const gate_rule *rule, const run_record *run,
                                        const run_result *whole) {
    const run_result *steps = rule->kernel ? NULL : run_find_steps(run, whole, rule->steps.name);
    return steps && (double)steps->instances != rule->steps.count ? steps : NULL;
}

status steps_refresh(gate_rule *rule, const run_record *run, const run_result *whole,
                     const char *range, bool *changed, failure *why) {
    range = range ? range : rule->steps.name ? rule->steps.name : USUAL_STEP_RANGE;
    const run_result *steps = run_find_steps(run, whole, range);
    named_count now = {steps ? range : NULL, steps ? (double)steps->instances : 0};
    *changed |= !string_equal(now.name, rule->steps.name) || now.count != rule->steps.count;
    named_counts outside = {0};
    for (size_t i = 0; steps && i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        named_count count = {limit->metric, count_outside_steps(whole, steps, limit->metric)};
        if (limit->kind != &limit_kinds[LIMIT_MAX] || !(count.count >= 0)) {
            continue;
        }
        *changed |= count.count != rule_outside_steps(rule, count.name);
        if (count.count > 0 && !ARRAY_APPEND(&outside, count)) {
            ARRAY_FREE(&outside);
            return FAIL_MEMORY(why);
        }
    }
    ARRAY_FREE(&rule->outside);
    rule->outside = outside;
    rule->steps = now;
    return STATUS_OK;
}
