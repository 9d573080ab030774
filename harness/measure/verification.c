#include "measure/verification.h"

#include <math.h>

#include "base/units.h"

typedef struct {
    const suite_runner *runner;
    const case_spec *spec;
    const char *setting;
    case_report *report;
    verification *found;
} case_work;

static void add_entry(const case_work *work, size_t variant, verify_entry entry) {
    const kg_suite *suite = work->spec->suite;
    pool *strings = &work->found->strings;
    entry.name = pool_format(strings, "%s/%s", suite->name, suite->variants[variant].name);
    entry.setting = work->setting;
    entry.output = pool_copy(strings, entry.output);
    entry.against = pool_copy(strings, entry.against);
    entry.message = pool_copy(strings, entry.message);
    if (!ARRAY_APPEND(&work->found->entries, entry)) {
        strings->exhausted = true;
    }
}

static verify_entry plain_entry(result_state state, const char *against, const char *message) {
    return (verify_entry){NULL, NULL, NULL, against, state, message, NAN, NAN, NAN, NAN};
}

static void add_output_entries(const case_work *work, size_t variant) {
    const variant_report *outcome = &work->report->variants[variant];
    bool explained = outcome->state == RESULT_OK;
    for (size_t i = 0; i < work->report->check_count; i++) {
        const output_check *check = &work->report->checks[i];
        if (check->variant == (int)variant) {
            const char *message = check->passed || explained ? NULL : outcome->why.message;
            explained |= !check->passed;
            add_entry(work, variant,
                      (verify_entry){NULL, NULL, check->output, check->against,
                                     check->passed ? RESULT_OK : RESULT_WRONG, message,
                                     check->rel_l2, check->limit, check->psnr_db, check->ssim});
        }
    }
    if (!explained) {
        add_entry(work, variant, plain_entry(outcome->state, NULL, outcome->why.message));
    }
}

static const kg_tensor *count_tensor(const case_spec *spec, const kg_count_output *output) {
    return spec->file ? tensor_file_find(spec->file, "out.", output->name) : NULL;
}

static bool expects_counts(const case_spec *spec) {
    const kg_count_output *output = spec->suite->count_outputs;
    while (output && output->name && !count_tensor(spec, output)) {
        output++;
    }
    return output && output->name;
}

/* NaN when it was not measured. A range that never opened did nothing. */
static double observed_count(const run_record *run, const char *variant,
                             const kg_count_output *output) {
    double value = NAN;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        const result_metric *metric = result_find_metric(result, output->metric);
        if (metric && result->state == RESULT_OK && string_equal(result->variant, variant)) {
            if (string_equal(result->range, output->range)) {
                return metric->value;
            }
            value = 0;
        }
    }
    return value;
}

static void add_count_entries(const case_work *work, size_t variant, const run_record *run) {
    const kg_suite *suite = work->spec->suite;
    for (const kg_count_output *output = suite->count_outputs; output && output->name; output++) {
        const kg_tensor *wanted = count_tensor(work->spec, output);
        if (!wanted || (int64_t)variant >= wanted->count) {
            continue;
        }
        double observed = observed_count(run, suite->variants[variant].name, output);
        double expected = kg_tensor_get(wanted, (int64_t)variant);
        failure message;
        failure_set(&message, "%s: %s observed, %s expected", output->metric,
                    isnan(observed) ? "nothing" : units_count(observed).string,
                    units_count(expected).string);
        result_state state = observed == expected ? RESULT_OK : RESULT_WRONG;
        verify_entry entry =
            plain_entry(isnan(observed) ? RESULT_ERROR : state, wanted->name, message.message);
        entry.output = output->name;
        add_entry(work, variant, entry);
    }
}

static bool has_entry(const verification *found, size_t first, const char *against) {
    for (size_t i = first; i < found->entries.count; i++) {
        if (string_equal(found->entries.items[i].against, against)) {
            return true;
        }
    }
    return false;
}

/* Lists the file's outputs that do not apply to this variant. */
static void add_skipped_entry(const case_work *work, size_t variant, size_t first) {
    const tensor_file *file = work->spec->file;
    text names = {0};
    for (size_t i = 0; file && i < file->tensors.count; i++) {
        const char *name = file->tensors.items[i]->name;
        if (string_starts_with(name, "out.") && !has_entry(work->found, first, name)) {
            text_format(&names, "%s%s", names.length ? ", " : "", name);
        }
    }
    if (names.length > 0) {
        add_entry(work, variant,
                  plain_entry(RESULT_SKIPPED, text_string(&names), "not for this variant"));
    }
    text_free(&names);
}

static status verify_case(const case_work *work, failure *why) {
    TRY(runner_measure(work->runner, work->spec, true, work->report, why));
    run_record counted;
    run_init(&counted, "verify");
    status outcome = expects_counts(work->spec)
                         ? runner_add_results(work->runner, work->spec, work->report, &counted, why)
                         : STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && work->spec->suite->variants[i].name; i++) {
        size_t first = work->found->entries.count;
        if (work->report->variants[i].wanted) {
            add_output_entries(work, i);
        }
        if (pass_includes(work->report, i)) {
            add_count_entries(work, i, &counted);
            add_skipped_entry(work, i, first);
        }
    }
    run_free(&counted);
    return outcome;
}

/* The parameters in which the plan's cases of this suite differ. */
static const char *distinguish(const case_plan *plan, const case_spec *spec, pool *strings) {
    text setting = {0};
    for (size_t param = 0; param < suite_param_count(spec->suite); param++) {
        bool varies = false;
        for (size_t i = 0; i < plan->cases.count; i++) {
            const case_spec *other = &plan->cases.items[i];
            varies |= other->suite == spec->suite &&
                      !string_equal(other->values[param], spec->values[param]);
        }
        if (varies) {
            text_format(&setting, "%s%s=%s", setting.length ? " " : "",
                        spec->suite->params[param].name, spec->values[param]);
        }
    }
    const char *copy = pool_copy(strings, text_string(&setting));
    text_free(&setting);
    return copy;
}

static bool holds_counts(const case_spec *spec, const kg_tensor *tensor) {
    const kg_count_output *output = spec->suite->count_outputs;
    while (output && output->name && count_tensor(spec, output) != tensor) {
        output++;
    }
    return output && output->name && tensor->count > 0;
}

static status check_all_used(const case_spec *spec, const verification *found, failure *why) {
    const tensor_file *file = spec->file;
    for (size_t i = 0; i < file->tensors.count; i++) {
        const char *name = file->tensors.items[i]->name;
        bool used = !string_starts_with(name, "out.") || holds_counts(spec, file->tensors.items[i]);
        for (size_t j = 0; !used && j < found->entries.count; j++) {
            const verify_entry *entry = &found->entries.items[j];
            /* A variant that did not run to its end might have given it. */
            used = entry->output ? string_equal(entry->against, name)
                                 : !entry->against || entry->state != RESULT_SKIPPED;
        }
        if (!used) {
            return FAIL(why, STATUS_BAD_INPUT, "nothing checks %s: no variant gives that output",
                        name);
        }
    }
    return STATUS_OK;
}

status verify_plan(const suite_runner *runner, const case_plan *plan, verification *found,
                   failure *why) {
    const case_spec *with_file = NULL;
    for (size_t i = 0; i < plan->cases.count; i++) {
        const case_spec *spec = &plan->cases.items[i];
        case_work work = {runner, spec, distinguish(plan, spec, &found->strings),
                          runner_create_report(runner, spec->suite), found};
        status outcome = work.report ? verify_case(&work, why) : FAIL_MEMORY(why);
        runner_destroy_report(work.report);
        TRY(outcome);
        with_file = spec->file ? spec : NULL;
    }
    if (found->strings.exhausted) {
        return FAIL_MEMORY(why);
    }
    /* Under --variant, the other variants' outputs go unchecked on purpose. */
    return with_file && runner->variants.count == 0 ? check_all_used(with_file, found, why)
                                                    : STATUS_OK;
}

status verification_status(const verification *found) {
    size_t entries[RESULT_SKIPPED + 1] = {0};
    for (size_t i = 0; i < found->entries.count; i++) {
        entries[found->entries.items[i].state]++;
    }
    if (entries[RESULT_WRONG] > 0) {
        return STATUS_FAILED;
    }
    return entries[RESULT_ERROR] > 0 || entries[RESULT_OK] == 0 ? STATUS_UNAVAILABLE : STATUS_OK;
}

void verification_free(verification *found) {
    pool_free(&found->strings);
    ARRAY_FREE(&found->entries);
}
