#include "measure/runner.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "count/count.h"
#include "measure/python_trace.h"

const char *runner_device_kind(const suite_runner *runner) {
    if (runner->dry.gpu) {
        return "dry";
    }
    return runner->device.choice.cuda ? "cuda" : "cpu";
}

case_report *runner_create_report(const suite_runner *runner, const kg_suite *suite) {
    case_report *report = worker_memory_create(sizeof *report);
    for (size_t i = 0; report && suite->variants[i].name; i++) {
        variant_report *variant = &report->variants[i];
        variant->wanted = runner->variants.count == 0;
        for (size_t j = 0; j < runner->variants.count; j++) {
            variant->wanted |= string_equal(runner->variants.items[j], suite->variants[i].name);
        }
    }
    return report;
}

void runner_destroy_report(case_report *report) {
    worker_memory_destroy(report, sizeof *report);
}

static bool any_included(const case_report *report) {
    bool any = false;
    for (size_t i = 0; i < MOST_VARIANTS; i++) {
        any |= pass_includes(report, i);
    }
    return any;
}

static void mark_all(case_report *report, result_state state, const failure *why) {
    for (size_t i = 0; i < MOST_VARIANTS; i++) {
        pass_mark(report, i, state, why);
    }
}

/* Runs a pass once. `again` says that one variant failed and that others remain. */
static status attempt(const suite_runner *runner, worker_body *body, pass_request *request,
                      bool *again, failure *why) {
    case_report *report = request->report;
    failure fault;
    report->skipped = false;
    status outcome = worker_run(body, request, &report->progress, &runner->watch, &fault);
    *again = false;
    TRY(interrupt_check(why));
    if (outcome == STATUS_BAD_INPUT) {
        return FAIL(why, outcome, "%s: %s", request->spec->suite->name, fault.message);
    }
    if (outcome == STATUS_OK) {
        return STATUS_OK;
    }
    result_state state = outcome == STATUS_FAILED ? RESULT_WRONG : RESULT_ERROR;
    state = report->skipped ? RESULT_SKIPPED : state;
    int culprit = report->progress.variant;
    if (culprit < 0 || culprit >= MOST_VARIANTS || report->variants[culprit].state != RESULT_OK) {
        mark_all(report, state, &fault);
    } else {
        report->variants[culprit].state = state;
        report->variants[culprit].why = fault;
        *again = any_included(report);
    }
    return STATUS_OK;
}

status runner_validate(const suite_runner *runner, const case_plan *plan, failure *why) {
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < plan->cases.count; i++) {
        pass_request request = {.spec = &plan->cases.items[i]};
        if (python_suite_of(request.spec->suite)) {
            continue;
        }
        request.report = runner_create_report(runner, request.spec->suite);
        bool again;
        outcome = request.report ? attempt(runner, pass_validate, &request, &again, why)
                                 : FAIL_MEMORY(why);
        runner_destroy_report(request.report);
    }
    return outcome;
}

static status measure(const suite_runner *runner, pass_request request, failure *why) {
    worker_body *body = python_suite_of(request.spec->suite) ? python_pass_measure : pass_measure;
    for (bool again = any_included(request.report); again;) {
        request.report->rounds = 0;
        TRY(attempt(runner, body, &request, &again, why));
    }
    return STATUS_OK;
}

status runner_measure(const suite_runner *runner, const case_spec *spec, bool check,
                      case_report *report, failure *why) {
    pass_request request = {
        .spec = spec, .device = runner->device.choice, .check = check, .report = report};
    /* Strict checks cost more than most kernels do, so they get a pass of their own. */
    if (request.device.strict && check && !python_suite_of(spec->suite)) {
        TRY(measure(runner, request, why));
        request.check = false;
    }
    request.device.strict = false;
    request.timing = runner->timing;
    return request.check || request.timing.rounds != 0 ? measure(runner, request, why) : STATUS_OK;
}

static status trace_case(const suite_runner *runner, const case_spec *spec, case_report *report,
                         event_trace *trace, failure *why) {
    file_path folder;
    pass_request request = {.spec = spec,
                            .device = runner->device.choice,
                            .spool_folder = folder.string,
                            .for_roofline = runner->ceilings != NULL,
                            .report = report};
    /* The checking pass has already made the strict checks. */
    request.device.strict = false;
    if (python_suite_of(spec->suite) && any_included(report)) {
        TRY(python_trace(&request, runner->dry.gpu ? &runner->dry : NULL, &runner->watch, trace,
                         why));
        return interrupt_check(why);
    }
    status outcome = STATUS_OK;
    for (bool again = any_included(report); outcome == STATUS_OK && again;) {
        TRY(folder_create_temporary(&folder, why));
        outcome = attempt(runner, pass_count, &request, &again, why);
        failure fault;
        if (outcome == STATUS_OK && !again && any_included(report) &&
            spool_read_folder(folder.string, trace, &fault) != STATUS_OK) {
            mark_all(report, RESULT_ERROR, &fault);
        }
        folder_discard(folder.string);
    }
    return outcome;
}

/* One iteration's kernel time is too noisy to divide by. */
static status read_repeats(const kg_suite *suite, event_trace *trace, case_report *report,
                           failure *why) {
    run_record whole;
    run_init(&whole, "run");
    status outcome = tally_trace(trace, &(tally_options){.subject = suite->name}, &whole, why);
    for (size_t i = 0; outcome == STATUS_OK && i < whole.results.count; i++) {
        const run_result *result = &whole.results.items[i];
        const result_metric *time = result_find_metric(result, "kernel_time_ns");
        if (time && result->range && string_starts_with(result->range, ROOFLINE_RANGE "/")) {
            int variant = suite_variant_index(suite, result->range + sizeof ROOFLINE_RANGE);
            if (variant >= 0 && time->per_instance) {
                report->variants[variant].repeated_kernel_ns = time->median;
            }
        }
    }
    run_free(&whole);
    return outcome;
}

static void label_results(const case_spec *spec, run_record *run, size_t first) {
    for (size_t i = first; i < run->results.count; i++) {
        run_result *result = &run->results.items[i];
        result->custom_params = spec->custom;
        for (size_t at = 0; at < suite_param_count(spec->suite); at++) {
            run_set(run, &result->params, spec->suite->params[at].name, spec->values[at]);
        }
        /* A suite's latency comes from untraced samples, and only the whole has those. */
        result_remove_metric(result, "latency_ns");
    }
}

/* On the CPU, a framework asks nothing of a device. */
static bool is_counted(const suite_runner *runner, const case_spec *spec) {
    return !python_suite_of(spec->suite) || runner->dry.gpu || runner->device.choice.cuda;
}

static status add_variant(const suite_runner *runner, const case_spec *spec, case_report *report,
                          size_t variant, event_trace *trace, run_record *run, failure *why) {
    tally_options counting = runner->counting;
    counting.subject = spec->suite->name;
    counting.variant = spec->suite->variants[variant].name;
    size_t first = run->results.count;
    failure fault;
    if (pass_includes(report, variant) && is_counted(runner, spec) &&
        count_trace(trace, &counting, run, &fault) != STATUS_OK) {
        if (trace->losses.count > 0) {
            failure_prefix(&fault, "%s", names_string(&trace->names, trace->losses.items[0]));
        }
        pass_mark(report, variant, RESULT_ERROR, &fault);
    }
    if (run->results.count == first &&
        !run_add_result(run, counting.subject, counting.variant, NULL)) {
        return FAIL_MEMORY(why);
    }
    label_results(spec, run, first);
    return report_fill_result(runner, report, variant, run, &run->results.items[first], why);
}

status runner_add_results(const suite_runner *runner, const case_spec *spec, case_report *report,
                          run_record *run, failure *why) {
    event_trace trace = {0};
    size_t first = run->results.count;
    bool counted = is_counted(runner, spec);
    status outcome = counted ? trace_case(runner, spec, report, &trace, why) : STATUS_OK;
    if (outcome == STATUS_OK && counted && runner->ceilings && any_included(report)) {
        outcome = read_repeats(spec->suite, &trace, report, why);
    }
    for (size_t i = 0; outcome == STATUS_OK && spec->suite->variants[i].name; i++) {
        if (report->variants[i].wanted) {
            outcome = add_variant(runner, spec, report, i, &trace, run, why);
        }
    }
    if (outcome == STATUS_OK && counted && runner->writer && any_included(report)) {
        const char *kind = runner_device_kind(runner);
        trace.device_kind = names_intern(&trace.names, kind, strlen(kind));
        trace.device_name =
            names_intern(&trace.names, runner->device.name, strlen(runner->device.name));
        trace_part part = {.counting = runner->counting,
                           .rank = NO_RANK,
                           .is_suite = true,
                           .size = runner->size,
                           .params = run->results.items[first].params,
                           .custom_params = spec->custom};
        part.counting.subject = spec->suite->name;
        outcome = trace_writer_add(runner->writer, &trace, &part, why);
    }
    trace_free(&trace);
    report_describe_subject(spec->suite, report, run);
    return outcome == STATUS_OK ? run_check_memory(run, why) : outcome;
}
