/* A rule once it has been read. */
#include "gate/rules/fields.h"
#include "gate/rules/rules.h"

void rule_free(gate_rule *rule) {
    ARRAY_FREE(&rule->params);
    ARRAY_FREE(&rule->limits);
    ARRAY_FREE(&rule->kernels);
    ARRAY_FREE(&rule->outside);
}

void rule_set_free(rule_set *set) {
    for (size_t i = 0; i < set->rules.count; i++) {
        rule_free(&set->rules.items[i]);
    }
    ARRAY_FREE(&set->rules);
    pool_free(&set->strings);
}

const rule_limit *rule_find_limit(const gate_rule *rule, const limit_kind *kind,
                                  const char *metric) {
    for (size_t i = 0; i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        if (limit->kind == kind && word_equal(limit->metric, metric)) {
            return limit;
        }
    }
    return NULL;
}

double rule_outside_steps(const gate_rule *rule, const char *metric) {
    for (size_t i = 0; i < rule->outside.count; i++) {
        if (string_equal(rule->outside.items[i].name, metric)) {
            return rule->outside.items[i].count;
        }
    }
    return 0;
}

static int compare_kernel_names(const void *a, const void *b) {
    return strcmp(((const named_count *)a)->name, ((const named_count *)b)->name);
}

void named_counts_sort(named_counts *counts) {
    ARRAY_SORT(counts, compare_kernel_names);
}
