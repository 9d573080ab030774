#include "measure/session.h"

#include "measure/python_suite.h"
#include "stats/median.h"

#define SMOKE_BUDGET_S 1.0
#define FULL_BUDGET_S 10.0
enum { SAMPLE_ROUNDS = 7 };

/* Every shard shares out the false alarms of the whole night. */
static status count_comparisons(const suite_selection *chosen, size_t *comparisons, failure *why) {
    case_plan whole = {0};
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < chosen->suites.count; i++) {
        outcome = plan_add_suite(&whole, chosen->suites.items[i], &chosen->request, why);
    }
    for (size_t i = 0; i < whole.cases.count; i++) {
        *comparisons += suite_variant_count(whole.cases.items[i].suite) - 1;
    }
    plan_free(&whole);
    return outcome;
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const kg_suite *const *)a)->name, (*(const kg_suite *const *)b)->name);
}

/* Shards agree on their shares whatever order each was given the suites in. */
static void keep_own_shard(run_record *run, suite_array *suites) {
    ARRAY_SORT(suites, by_name);
    text all = {0};
    size_t kept = 0;
    for (size_t i = 0; i < suites->count; i++) {
        text_format(&all, "%s%s", i > 0 ? " " : "", suites->items[i]->name);
        if ((int)i % run->shard_count == run->shard - 1) {
            suites->items[kept++] = suites->items[i];
        }
    }
    suites->count = kept;
    run_set(run, &run->settings, "shard.suites", text_string(&all));
    run->strings.exhausted |= all.exhausted;
    text_free(&all);
}

status session_plan(suite_selection *chosen, int rounds, double budget_s, run_record *run,
                    failure *why) {
    suite_runner *runner = &chosen->runner;
    if (runner->dry.gpu && (rounds > 0 || budget_s > 0)) {
        return FAIL(
            why, STATUS_BAD_INPUT,
            "a dry run times nothing; for --rounds and --max-time use --device cpu or cuda");
    }
    size_t comparisons = 0;
    TRY(count_comparisons(chosen, &comparisons, why));
    double default_s = chosen->request.size == SIZE_SMOKE ? SMOKE_BUDGET_S : FULL_BUDGET_S;
    runner->timing =
        (timing_plan){runner->dry.gpu ? 0 : rounds, budget_s > 0 ? budget_s : default_s,
                      paired_look_alpha(comparisons)};
    if (run->shard_count > 0) {
        keep_own_shard(run, &chosen->suites);
    }
    run->device_kind = runner_device_kind(runner);
    run->device_name = run_copy(run, runner->device.name);
    run->size = runner->size;
    run_set_words(run, "set", &chosen->request.settings, " ");
    run_set_words(run, "variant", &runner->variants, ",");
    if (runner->dry.gpu) {
        run_set(run, &run->settings, "values", dry_values_name(runner->dry.values));
    }
    count_note_settings(&runner->counting, run);
    if (rounds != UNTIL_DECIDED) {
        run_set(run, &run->settings, "rounds", pool_format(&run->strings, "%d", rounds));
    }
    return selection_plan(chosen, why);
}

static void note_ceiling(run_record *run, const char *key, double value) {
    run_set(run, &run->environment, key, pool_format(&run->strings, "%.0f", value));
}

/* Only a C suite declares its work. Without ceilings a run only lacks its roofline. */
static bool measure_ceilings(const suite_selection *chosen, device_ceilings *ceilings,
                             run_record *run) {
    const suite_runner *runner = &chosen->runner;
    bool wanted = false;
    for (size_t i = 0; runner->timing.rounds != 0 && i < chosen->plan.cases.count; i++) {
        wanted |= !python_suite_of(chosen->plan.cases.items[i].suite);
    }
    if (!wanted) {
        return false;
    }
    failure fault;
    if (survey_ceilings(runner->device.choice, &runner->watch, ceilings, &fault) != STATUS_OK) {
        run_warn(run, "no roofline: %s", fault.message);
        return false;
    }
    note_ceiling(run, "ceiling_copy_bytes_per_s", ceilings->copy_bytes_per_s);
    note_ceiling(run, "ceiling_gemm_flops", ceilings->gemm_flops);
    note_ceiling(run, "ceiling_launch_ns", ceilings->launch_ns);
    return true;
}

/* A dry run computes nothing, so the CPU checks the outputs, perhaps of a smaller case. */
static case_spec case_to_check(const suite_runner *runner, const case_spec *spec, text *note) {
    case_spec checked = *spec;
    const python_suite *python = python_suite_of(spec->suite);
    if (!runner->dry.gpu || !python) {
        return checked;
    }
    text_append(note, "counted in a dry run; outputs checked on the CPU");
    const char *separator = " with ";
    for (size_t i = 0; !string_equal(runner->size, "smoke") && i < MOST_PARAMS; i++) {
        if (python->cpu_check[i]) {
            checked.values[i] = python->cpu_check[i];
            text_format(note, "%s%s=%s", separator, spec->suite->params[i].name, checked.values[i]);
            separator = " ";
        }
    }
    return checked;
}

static void note_check(const char *subject, const text *note, size_t first, run_record *run) {
    bool any_counted = false;
    for (size_t i = first; note->length > 0 && i < run->results.count; i++) {
        run_result *result = &run->results.items[i];
        if (result->state == RESULT_OK && !result->range) {
            result->message = run_copy(run, text_string(note));
            any_counted = true;
        }
    }
    if (any_counted) {
        run_warn(run, "%s: %s", subject, text_string(note));
    }
}

static status run_case(const suite_runner *runner, const case_spec *spec, run_record *run,
                       failure *why) {
    text note = {0};
    case_spec checked = case_to_check(runner, spec, &note);
    size_t first = run->results.count;
    case_report *report = runner_create_report(runner, spec->suite);
    status outcome = report && !note.exhausted ? runner_measure(runner, &checked, true, report, why)
                                               : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        outcome = runner_add_results(runner, spec, report, run, why);
        note_check(spec->suite->name, &note, first, run);
    }
    runner_destroy_report(report);
    text_free(&note);
    return outcome;
}

status session_measure(suite_selection *chosen, run_record *run, failure *why) {
    device_ceilings ceilings;
    suite_runner runner = chosen->runner;
    runner.ceilings = measure_ceilings(chosen, &ceilings, run) ? &ceilings : NULL;
    for (size_t i = 0; i < chosen->plan.cases.count; i++) {
        TRY(run_case(&runner, &chosen->plan.cases.items[i], run, why));
    }
    return run_check_memory(run, why);
}

status session_outcome(const run_record *run, failure *why) {
    status worst = STATUS_OK;
    bool measured = run->results.count == 0;
    why->message[0] = '\0';
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        measured |= result->state != RESULT_SKIPPED;
        if (result->state != RESULT_OK && result->state != RESULT_SKIPPED) {
            status found = result->state == RESULT_WRONG ? STATUS_FAILED : STATUS_UNAVAILABLE;
            if (status_worse(worst, found) != worst) {
                worst = FAIL(why, found, "%s: %s", result->name,
                             result->message ? result->message : result_state_name(result->state));
            }
        }
    }
    return measured ? worst
                    : FAIL(why, STATUS_UNAVAILABLE, "nothing was measured: %s",
                           run->results.items[0].message);
}

static status add_median(const suite_runner *runner, const case_spec *spec, double *sum_ns,
                         failure *why) {
    size_t variant = (size_t)suite_variant_index(spec->suite, runner->variants.items[0]);
    case_report *report = runner_create_report(runner, spec->suite);
    status outcome = report ? runner_measure(runner, spec, false, report, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK && !pass_includes(report, variant)) {
        outcome = FAIL(why, STATUS_UNAVAILABLE, "%s", report->variants[variant].why.message);
    }
    if (outcome == STATUS_OK) {
        double times[SAMPLE_ROUNDS];
        for (size_t round = 0; round < SAMPLE_ROUNDS; round++) {
            times[round] = report->variants[variant].samples[round].wall_ns;
        }
        *sum_ns += median_sorting(times, SAMPLE_ROUNDS);
    }
    runner_destroy_report(report);
    return outcome;
}

status session_sample(suite_selection *chosen, double *latency_ns, failure *why) {
    if (chosen->runner.variants.count != 1) {
        return FAIL(why, STATUS_BAD_INPUT, "name one variant, as SUITE/VARIANT");
    }
    chosen->runner.timing = (timing_plan){SAMPLE_ROUNDS, SMOKE_BUDGET_S, PAIRED_ALPHA};
    TRY(selection_plan(chosen, why));
    *latency_ns = 0;
    for (size_t i = 0; i < chosen->plan.cases.count; i++) {
        TRY(add_median(&chosen->runner, &chosen->plan.cases.items[i], latency_ns, why));
    }
    return STATUS_OK;
}
