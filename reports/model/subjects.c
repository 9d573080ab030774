/* Sorts a run's results into suites and workloads, and chooses which to show side by side. */
#include <math.h>

#include "reports/model/model.h"
#include "reports/model/peers.h"
#include "result/order.h"

enum { INK_EARLIER = 0xc3c9d2 };

static const colour other_inks[] = {INK_ORANGE, INK_PURPLE, INK_SKY, INK_RED};

/* The usual variants keep their place and colour from suite to suite. */
static const struct {
    const char *name;
    colour ink;
} usual_variants[] = {{"baseline", INK_GREY}, {"optimized", INK_BLUE}, {"fused", INK_GREEN}};

static size_t variant_rank(const char *variant) {
    size_t rank = 0;
    while (rank < COUNT_OF(usual_variants) && !string_equal(variant, usual_variants[rank].name)) {
        rank++;
    }
    return rank;
}

/* The size's own parameters if they were run, else the last that were set. */
static const run_result *main_case(const report_subject *subject) {
    for (size_t i = 0; i < subject->results.count; i++) {
        if (!subject->results.items[i]->custom_params) {
            return subject->results.items[i];
        }
    }
    return subject->results.items[subject->results.count - 1];
}

static const char *tracing_note(const report_model *model, const run_record *run) {
    return run->traced && !model_timed_alike(model) ? " (traced)" : "";
}

static status add_side(report_model *model, report_subject *subject, report_side side,
                       failure *why) {
    const run_result *before = model_counterpart(model, side.result);
    side.run = model->in.run;
    if (before) {
        const char *gap = *side.label ? " " : "";
        report_side earlier = {.label = pool_format(&model->strings, "%s%sA%s", side.label, gap,
                                                    tracing_note(model, model->in.against)),
                               .run = model->in.against,
                               .result = before,
                               .earlier = true,
                               .ink = subject->is_suite ? INK_EARLIER : INK_GREY};
        side.label =
            pool_format(&model->strings, "%s%sB%s", side.label, gap, tracing_note(model, side.run));
        side.reference = subject->is_suite ? side.reference : before;
        if (!ARRAY_APPEND(&subject->sides, earlier)) {
            return FAIL_MEMORY(why);
        }
    } else if (!*side.label) {
        side.label = model->ranks.count > 0 ? "all ranks" : "this run";
    }
    bool added = !model->strings.exhausted && ARRAY_APPEND(&subject->sides, side);
    return added ? STATUS_OK : FAIL_MEMORY(why);
}

/* The "[images=5]" of a result's title, or "". */
static const char *distinction(const report_model *model, const run_result *result) {
    const char *rest = model_title(model, result) + strlen(result->name);
    return *rest ? rest + 1 : rest;
}

static status add_variants(report_model *model, report_subject *subject, failure *why) {
    const run_result *chosen = main_case(subject);
    const char *params = distinction(model, chosen);
    subject->focus =
        pool_format(&model->strings, "%s%s%s", subject->about->name, *params ? " " : "", params);
    size_t others = 0;
    for (size_t rank = 0; rank <= COUNT_OF(usual_variants); rank++) {
        for (size_t i = 0; i < subject->results.count; i++) {
            const run_result *result = subject->results.items[i];
            if (!result->variant || result->range || variant_rank(result->variant) != rank ||
                !key_values_equal(&result->params, &chosen->params)) {
                continue;
            }
            report_side side = {
                .label = result->variant,
                .result = result,
                .reference = rank == 0 ? NULL : lookup_baseline(&model->lookup, result),
                .ink = rank < COUNT_OF(usual_variants)
                           ? usual_variants[rank].ink
                           : other_inks[others++ % COUNT_OF(other_inks)],
            };
            TRY(add_side(model, subject, side, why));
        }
    }
    return STATUS_OK;
}

/* In kernels, or in whatever else the whole has to show. */
static double share_of_work(const run_result *part, const run_result *whole) {
    static const char *const measures[] = {"kernels", "model_nodes", "host_time_ns"};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        const result_metric *all = result_find_metric(whole, measures[i]);
        const result_metric *own = result_find_metric(part, measures[i]);
        if (all && all->value > 0) {
            return own ? own->value / all->value : 0;
        }
    }
    return 0;
}

/* What was timed in pairs; else the step; else the outermost range that repeats and holds most of
 * the work; else the whole. */
static const run_result *workload_focus(const report_subject *subject) {
    const run_result *whole = subject->results.items[0];
    const run_result *marked = NULL;
    const run_result *step = NULL;
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        if (result->against_baseline.pairs > 0) {
            return result;
        }
        if (result->range && result->rank == whole->rank &&
            string_equal(result->range, subject->about->step)) {
            marked = result;
        }
        bool is_step = result->range && result->rank == whole->rank &&
                       result->whole_instances > 1 && share_of_work(result, whole) > 0.5;
        if (is_step && (!step || share_of_work(result, whole) > share_of_work(step, whole))) {
            step = result;
        }
    }
    return marked ? marked : step ? step : whole;
}

static status add_ranks(report_model *model, report_subject *subject, failure *why) {
    const run_result *focus = workload_focus(subject);
    subject->focus = focus->name;
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        if (string_equal(result->name, focus->name)) {
            const char *bracketed = distinction(model, result);
            size_t length = strlen(bracketed);
            report_side side = {.result = result, .ink = INK_BLUE};
            side.label =
                length > 2 ? pool_copy_bytes(&model->strings, bracketed + 1, length - 2) : "";
            TRY(side.label ? add_side(model, subject, side, why) : FAIL_MEMORY(why));
        }
    }
    return STATUS_OK;
}

/* The first that is compared with something: for a suite, `optimized`. */
static const report_side *choose_lead(const side_array *sides) {
    const report_side *lead = NULL;
    for (size_t i = 0; i < sides->count; i++) {
        const report_side *side = &sides->items[i];
        if (!side->earlier && (!lead || (side->reference && !lead->reference))) {
            lead = side;
        }
    }
    return lead;
}

static double total_time_ns(const run_result *result) {
    const result_metric *host = result_find_metric(result, "host_time_ns");
    const result_metric *device = result_find_metric(result, "kernel_time_ns");
    return fmax(0, fmax(host ? host->value : 0, device ? device->value : 0));
}

/* A trace may have hundreds of ranges, so those that take the most time follow the wholes. */
static int by_weight(const void *left, const void *right) {
    const run_result *a = *(const run_result *const *)left;
    const run_result *b = *(const run_result *const *)right;
    int order = a->range && b->range ? number_order(total_time_ns(b), total_time_ns(a))
                                     : (a->range != NULL) - (b->range != NULL);
    return order != 0 ? order : (a > b) - (a < b);
}

static status add_subject(report_model *model, const run_subject *about, failure *why) {
    const run_record *run = model->in.run;
    report_subject *subject = ARRAY_PUSH(&model->subjects);
    if (!subject) {
        return FAIL_MEMORY(why);
    }
    *subject = (report_subject){
        .about = about, .focus = about->name, .state = CHECK_STATES, .focus_state = CHECK_STATES};
    /* `ab --suite` compares one variant with itself from another build. */
    subject->is_suite = about->kind == SUBJECT_SUITE && !string_equal(run->source, "ab");
    subject->peer_suite = peer_suite_of(run, about->name);
    if (subject->peer_suite) {
        TRY(peer_run_load(model->in.store, run, subject->peer_suite, &subject->peer, why));
    }
    bool plain = about->name[strspn(about->name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] == '\0';
    subject->anchor = plain ? pool_format(&model->strings, "of-%s", about->name)
                            : pool_format(&model->strings, "subject-%zu", model->subjects.count);
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (string_equal(result->subject, about->name) && ranks_show(&model->ranks, result)) {
            if (!ARRAY_APPEND(&subject->results, result)) {
                return FAIL_MEMORY(why);
            }
        }
    }
    if (subject->results.count > 0) {
        TRY((subject->is_suite ? add_variants : add_ranks)(model, subject, why));
    }
    subject->lead = choose_lead(&subject->sides);
    if (!subject->is_suite) {
        ARRAY_SORT(&subject->results, by_weight);
    }
    return STATUS_OK;
}

static void add_state(report_subject *subject, const run_result *result, check_state state) {
    if (state < subject->state) {
        subject->state = state;
        subject->worst = result;
    }
    bool in_focus = subject->is_suite || string_equal(result->name, subject->focus);
    if (in_focus && state < subject->focus_state) {
        subject->focus_state = state;
    }
}

static void add_states(report_model *model) {
    const gate_outcome *gate = model->in.gate;
    for (size_t i = 0; i < gate->checks.count; i++) {
        const gate_check *check = &gate->checks.items[i];
        const run_result *result = model_result_at(model, check->result);
        for (size_t j = 0; result && j < model->subjects.count; j++) {
            report_subject *subject = &model->subjects.items[j];
            if (string_equal(subject->about->name, result->subject)) {
                add_state(subject, result, check->state);
            }
        }
    }
}

static int by_state(const void *left, const void *right) {
    const report_subject *a = left;
    const report_subject *b = right;
    int a_rank = a->state < CHECK_WARN ? (int)a->state : CHECK_WARN;
    int b_rank = b->state < CHECK_WARN ? (int)b->state : CHECK_WARN;
    return a_rank != b_rank ? a_rank - b_rank : (a->about > b->about) - (a->about < b->about);
}

status model_add_subjects(report_model *model, failure *why) {
    const run_record *run = model->in.run;
    for (size_t i = 0; i < run->subjects.count; i++) {
        TRY(add_subject(model, &run->subjects.items[i], why));
    }
    add_states(model);
    ARRAY_SORT(&model->subjects, by_state);
    return STATUS_OK;
}

static bool is_on_curve(const run_result *result, const run_result *through, const char *key) {
    bool same = string_equal(result->range, through->range) && result->rank == through->rank &&
                result->params.count == through->params.count;
    for (size_t i = 0; same && i < result->params.count; i++) {
        const key_value *param = &result->params.items[i];
        double number;
        same = string_equal(param->key, key)
                   ? string_to_real(param->value, &number)
                   : string_equal(param->value, key_values_find(&through->params, param->key));
    }
    return same && !isnan(typical_figure(result, "latency_ns"));
}

static size_t curve_length(const report_subject *subject, const run_result *through,
                           const char *key) {
    size_t length = 0;
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        length += string_equal(result->name, through->name) && is_on_curve(result, through, key);
    }
    return length;
}

static colour variant_ink(const report_subject *subject, const char *variant) {
    for (size_t i = 0; i < subject->sides.count; i++) {
        const report_side *side = &subject->sides.items[i];
        if (!side->earlier && string_equal(side->result->variant, variant)) {
            return side->ink;
        }
    }
    return INK;
}

status subject_scaling(const report_model *model, const report_subject *subject, const char *key,
                       side_array *curve, failure *why) {
    const run_result *through = NULL;
    size_t longest = 1;
    for (size_t i = 0; subject->lead && i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        size_t length = string_equal(result->range, subject->lead->result->range)
                            ? curve_length(subject, result, key)
                            : 0;
        if (length > longest) {
            through = result;
            longest = length;
        }
    }
    for (size_t i = 0; through && i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        report_side side = {.label = result->variant ? result->variant : result->name,
                            .run = model->in.run,
                            .result = result,
                            .ink = variant_ink(subject, result->variant)};
        if (is_on_curve(result, through, key) && !ARRAY_APPEND(curve, side)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}
