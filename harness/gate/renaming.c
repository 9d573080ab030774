#include "gate/renaming.h"

#include <math.h>

#include "result/spelling.h"

/* The ranges of both are now one, whose instances may be like those of either. */
static void take_over(gate_rule *heir, gate_rule *rule) {
    metric_values maxima = rule_maxima(rule);
    for (size_t i = 0; heir->counts.shapes.count == 1 && i < heir->limits.count; i++) {
        rule_limit *limit = &heir->limits.items[i];
        if (rule_accepts(heir, limit) && !limit->known->neutral) {
            metric_id m = metric_id_of(limit->known);
            limit->value = fmax(limit->value, maxima.of[m]);
            heir->counts.highest.of[m] = heir->counts.shapes.items[0].counts.of[m] = limit->value;
        }
    }
    heir->counts.lists_kernels = false;
    rule->superseded = true;
}

status rules_follow_renaming(rule_set *set, const run_view *view, failure *why) {
    name_table keys = {0};
    size_t *heirs = pool_alloc(&set->strings, set->rules.count + 1, sizeof *heirs);
    text key = {0};
    for (size_t i = 0; !set->strings.exhausted && i < set->rules.count; i++) {
        gate_rule *rule = &set->rules.items[i];
        text_clear(&key);
        if (run_view_first_named(view, rule->match) != SIZE_MAX ||
            !range_name_today(rule->match, &key) ||
            run_view_first_named(view, text_string(&key)) == SIZE_MAX) {
            continue;
        }
        rule->match = pool_copy(&set->strings, text_string(&key));
        rule->renamed = true;
        text_format(&key, "\n%s\n%s\n%d", rule->device ? rule->device : "",
                    rule->device_name ? rule->device_name : "",
                    rule->ranks.count > 0 ? rule->ranks.items[0].first : NO_RANK);
        size_t known = names_limit(&keys);
        name_id id = rule->accepted ? names_intern(&keys, text_string(&key), key.length) : NO_NAME;
        if (id != NO_NAME && id < known) {
            take_over(&set->rules.items[heirs[id]], rule);
        } else {
            heirs[id] = i;
        }
    }
    names_free(&keys);
    text_free(&key);
    return set->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
