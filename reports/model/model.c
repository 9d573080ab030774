#include "reports/model/model.h"

#include <math.h>

static status add_titles(report_model *model, failure *why) {
    const run_record *run = model->in.run;
    model->titles = pool_alloc(&model->strings, run->results.count + 1, sizeof *model->titles);
    bool enough = model->titles != NULL;
    text title = {0};
    for (size_t i = 0; enough && i < run->results.count; i++) {
        text_clear(&title);
        result_append_title(run, &run->results.items[i], &title);
        model->titles[i] = pool_copy(&model->strings, text_string(&title));
        enough = model->titles[i] && !title.exhausted;
    }
    text_free(&title);
    return enough ? STATUS_OK : FAIL_MEMORY(why);
}

static status add_history(report_model *model, failure *why) {
    const report_input *in = &model->in;
    /* The sides of `ab` are different programs under one name. */
    if (string_equal(in->run->source, "ab")) {
        return STATUS_OK;
    }
    TRY(history_load(in->store, &model->lookup, &model->ranks, in->branch, &model->history, why));
    for (size_t i = 0; i < in->gate->checks.count; i++) {
        const gate_check *check = &in->gate->checks.items[i];
        const run_result *result = check->metric ? model_result_at(model, check->result) : NULL;
        report_trend *trend = result ? history_find(&model->history, result, check->metric) : NULL;
        if (trend) {
            trend_add_check(trend, check);
        }
    }
    return STATUS_OK;
}

status model_build(const report_input *input, report_model *model, failure *why) {
    *model = (report_model){.in = *input};
    model->ranks = ranks_choose(input->run, input->gate);
    TRY(run_lookup_build(input->run, &model->lookup, why));
    TRY(add_titles(model, why));
    if (input->against) {
        TRY(runs_compare(input->against, input->run, NULL, &model->changes, why));
    }
    TRY(add_history(model, why));
    TRY(model_add_subjects(model, why));
    TRY(model_add_problems(model, why));
    return model->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

void model_free(report_model *model) {
    for (size_t i = 0; i < model->subjects.count; i++) {
        ARRAY_FREE(&model->subjects.items[i].results);
        ARRAY_FREE(&model->subjects.items[i].sides);
        run_free(&model->subjects.items[i].peer);
    }
    for (size_t i = 0; i < model->problems.count; i++) {
        ARRAY_FREE(&model->problems.items[i].checks);
        ARRAY_FREE(&model->problems.items[i].causes);
    }
    ARRAY_FREE(&model->subjects);
    ARRAY_FREE(&model->problems);
    history_free(&model->history);
    run_changes_free(&model->changes);
    run_lookup_free(&model->lookup);
    pool_free(&model->strings);
}

const char *model_title(const report_model *model, const run_result *result) {
    return model->titles[result - model->in.run->results.items];
}

const run_result *model_result_at(const report_model *model, size_t index) {
    const run_record *run = model->in.run;
    return index < run->results.count ? &run->results.items[index] : NULL;
}

const report_subject *model_subject_of(const report_model *model, const run_result *result) {
    for (size_t i = 0; result && i < model->subjects.count; i++) {
        if (string_equal(model->subjects.items[i].about->name, result->subject)) {
            return &model->subjects.items[i];
        }
    }
    return NULL;
}

const run_result *model_counterpart(const report_model *model, const run_result *result) {
    return model->in.against ? model->changes.pairs.before_of[result - model->in.run->results.items]
                             : NULL;
}

double model_reference_latency(const report_model *model, const report_side *side) {
    bool from_other_run = !side->earlier && side->reference &&
                          side->reference == model_counterpart(model, side->result);
    return from_other_run && !model_timed_alike(model)
               ? NAN
               : typical_figure(side->reference, "latency_ns");
}

bool model_timed_alike(const report_model *model) {
    return !model->in.against || model->in.against->traced == model->in.run->traced;
}

speedup model_speedup(const report_model *model, const report_side *side) {
    speedup gain = result_speedup(side->result);
    /* The pairs of `ab` speak of its own side A, and of no other run. */
    const char *partner = key_values_find(&side->run->settings, "ab.other");
    if (partner && model->in.against && !string_equal(partner, model->in.against->uuid)) {
        gain = (speedup){.factor = NAN, .low = NAN, .high = NAN};
    }
    if (!gain.paired && !side->earlier && !side->result->variant) {
        double factor =
            model_reference_latency(model, side) / typical_figure(side->result, "latency_ns");
        gain.factor = factor > 0 && isfinite(factor) ? factor : NAN;
    }
    return gain;
}
