#include "gate/rules/rule.h"

#include <math.h>

#include "compare/causes.h"
#include "gate/rules/fields.h"

const limit_kind limit_kinds[LIMIT_KINDS] = {
    {"max", FROM_ZERO, true},
    {"min", FROM_ZERO, false},
    {"max_ratio", FROM_BASELINE, true},
    {"min_ratio", FROM_BASELINE, false},
    {"max_increase", FROM_OTHER_RUN, true},
    {"max_decrease", FROM_OTHER_RUN, false},
};

const char *const rule_per_names[] = {"instance", "median", "total", NULL};

void rule_free(gate_rule *rule) {
    ARRAY_FREE(&rule->params);
    ARRAY_FREE(&rule->ranks);
    ARRAY_FREE(&rule->limits);
}

void rule_set_free(rule_set *set) {
    for (size_t i = 0; i < set->rules.count; i++) {
        rule_free(&set->rules.items[i]);
    }
    ARRAY_FREE(&set->rules);
    ARRAY_FREE(&set->files);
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

static bool limits_a_count(const rule_limit *limit) {
    return limit->kind == &limit_kinds[LIMIT_MAX] && limit->known && limit->known->exact;
}

bool rule_accepts(const gate_rule *rule, const rule_limit *limit) {
    return rule->accepted && !rule->kernel && limits_a_count(limit);
}

metric_values rule_maxima(const gate_rule *rule) {
    metric_values maxima = metric_values_all(NAN);
    for (size_t i = 0; i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        if (limits_a_count(limit) && !limit->known->neutral) {
            maxima.of[metric_id_of(limit->known)] = limit->value;
        }
    }
    return maxima;
}

bool rule_add_ranks(gate_rule *rule, int first, int last) {
    if (rule->ranks.count > 0 && rule->ranks.items[rule->ranks.count - 1].last + 1 == first) {
        rule->ranks.items[rule->ranks.count - 1].last = last;
        return true;
    }
    return ARRAY_APPEND(&rule->ranks, ((rank_span){first, last}));
}

static int rank_order(const void *key, const void *item) {
    int rank = *(const int *)key;
    const rank_span *span = item;
    return (rank > span->last) - (rank < span->first);
}

bool rule_takes_rank(const gate_rule *rule, int rank) {
    return rule->ranks.count == 0 ||
           bsearch(&rank, rule->ranks.items, rule->ranks.count, sizeof(rank_span), rank_order);
}

bool names_guess(const char *typed, const run_guess *guess) {
    size_t extra = strlen(guess->source) - strlen(typed);
    return string_ends_with(guess->source, typed) &&
           (extra == 0 || guess->source[extra - 1] == '/');
}

bool rule_excuses(const gate_rule *rule, const run_guess *guess) {
    int line = 0;
    size_t length = rule->code ? source_split(guess->source, &line) : strlen(guess->source);
    return rule->harmless && strlen(rule->harmless) == length &&
           strncmp(rule->harmless, guess->source, length) == 0 &&
           (!rule->code || string_equal(rule->code, guess->code)) &&
           (rule->literal ? string_equal : glob_match)(rule->match, guess->subject);
}

const metric_info *metric_as_typed(const char *name) {
    const metric_info *found = metric_find(name);
    for (const metric_info *metric = metric_table; !found && metric->name; metric++) {
        found = word_equal(name, metric->name) ? metric : NULL;
    }
    return found;
}
