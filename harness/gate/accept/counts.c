#include "gate/accept/counts.h"

#include <math.h>

#include "gate/figure.h"
#include "result/order.h"

/* More than this without a line are the nodes of a graph, which nobody would review. */
enum { MOST_WITHOUT_A_LINE = 150 };

/* Default parameters are not spelled out. If a suite's defaults change, its rules then still apply
 * and show the change, where they would otherwise fall silent. */
bool rule_describe(const run_view *view, size_t result, const gate_rule *old, gate_rule *rule) {
    const run_record *run = view->run;
    const run_result *of = &run->results.items[result];
    const view_subject *subject = run_view_subject(view, result);
    gate_rule fresh = {
        .accepted = true,
        .device = string_equal(run->device_kind, "unknown") ? NULL : run->device_kind,
        .device_name = string_equal(run->device_kind, "cpu") ? NULL : run->device_name,
        .size = subject->suite ? run->size : NULL,
        .default_params = subject->suite && !of->custom_params && !view->has_set,
        .per = of->whole_instances == 0 ? PER_TOTAL : PER_UNSAID,
    };
    *rule = old ? *old : fresh;
    rule->params = fresh.params;
    rule->ranks = fresh.ranks;
    rule->limits = fresh.limits;
    rule->counts = digest_empty();
    rule->match = view->results[result].name;
    rule->literal = strchr(rule->match, '*') != NULL;
    rule->counted_with =
        subject->subject.counting && *subject->subject.counting ? subject->subject.counting : NULL;
    rule->per = rule->per == PER_UNSAID ? fresh.per : rule->per;
    bool done = true;
    for (size_t i = 0; done && i < of->params.count; i++) {
        const key_value *param = &of->params.items[i];
        bool spelled =
            old ? key_values_find(&old->params, param->key) != NULL : !rule->default_params;
        done = !(spelled || result_param_varies(run, of, param)) ||
               ARRAY_APPEND(&rule->params, *param);
    }
    for (size_t i = 0; done && old && i < old->limits.count; i++) {
        done = rule_accepts(old, &old->limits.items[i]) ||
               ARRAY_APPEND(&rule->limits, old->limits.items[i]);
    }
    return done;
}

status rule_digest(run_view *view, size_t result, rule_per per, const char *step, pool *memory,
                   result_digest *digest, failure *why) {
    const run_result *of = &view->run->results.items[result];
    if (!digest_make(&view->source, of, step, memory, digest)) {
        return FAIL_MEMORY(why);
    }
    bool by_instance = per == PER_UNSAID || per == PER_INSTANCE;
    if (!of->range || (by_instance && digest->shapes.count > 0)) {
        return STATUS_OK;
    }
    digest->shapes.count = 0;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        result_figure figure = {.value = NAN};
        if (!isnan(digest->highest.of[m])) {
            TRY(figure_read(view->run, of, &(figure_query){metric_table[m].name, NULL, per, true},
                            &figure, why));
        }
        digest->highest.of[m] = figure.doubt ? NAN : figure.value;
    }
    return STATUS_OK;
}

static int source_order(const void *left, const void *right) {
    const work_origin *a = left;
    const work_origin *b = right;
    int order = name_order(a->source, b->source);
    return order ? order : name_order(a->op, b->op);
}

static bool take_origins(gate_rule *rule, const result_digest *digest, pool *memory) {
    work_origin *kept = pool_alloc(memory, digest->origin_count + 1, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && digest->lists_origins && i < digest->origin_count; i++) {
        const work_origin *origin = &digest->origins[i];
        work_counts most = {pool_alloc(memory, origin->most.count + 1, sizeof *most.items)};
        for (size_t j = 0; most.items && j < origin->most.count; j++) {
            most.items[most.count] = origin->most.items[j];
            most.count += isnan(digest_highest(digest, origin->most.items[j].metric)) ? 0U : 1U;
        }
        kept[count] = (work_origin){origin->op, origin->source, .most = most};
        count += most.count > 0 && (origin->op || origin->source) ? 1U : 0U;
    }
    if (kept) {
        qsort(kept, count, sizeof *kept, source_order);
    }
    rule->counts.origins = kept;
    rule->counts.origin_count =
        kept && count > MOST_WITHOUT_A_LINE && !kept[count - 1].source ? 0 : count;
    return !memory->exhausted;
}

bool rule_take_counts(gate_rule *rule, const result_digest *digest, pool *memory) {
    rule->counts = *digest;
    rule->counts.lists_kernels &= !digest->step || digest->shapes.count > 0;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        rule_limit limit = {&limit_kinds[LIMIT_MAX], metric_table[m].name, &metric_table[m],
                            digest_highest(digest, m)};
        if (!isnan(limit.value) && !ARRAY_APPEND(&rule->limits, limit)) {
            return false;
        }
    }
    return take_origins(rule, digest, memory);
}
