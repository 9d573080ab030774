/* Runs the passes of a case in workers, and turns what they leave into a run's results. */
#ifndef KGATE_MEASURE_RUNNER_H
#define KGATE_MEASURE_RUNNER_H

#include "count/count.h"
#include "dry/settings.h"
#include "measure/survey.h"

/* It owns nothing. */
typedef struct {
    surveyed_device device;
    dry_settings
        dry; /* has a GPU only in a dry run; `device` is then the CPU, with this GPU's name */
    worker_watch watch;
    const char *size;
    string_array variants; /* empty for all */
    timing_plan timing;
    const device_ceilings *ceilings; /* optional */
    tally_options counting;
    trace_writer *writer; /* optional */
} suite_runner;

const char *runner_device_kind(const suite_runner *runner);

/* A report in shared memory, with the runner's variants marked as wanted. NULL when out of memory.
 */
case_report *runner_create_report(const suite_runner *runner, const kg_suite *suite);
void runner_destroy_report(case_report *report);

/* Finds bad parameters in any case before the first is measured. */
status runner_validate(const suite_runner *runner, const case_plan *plan, failure *why);

/* In these, a suite's failure is no error: it marks the variants that it concerns, and a variant
 * that crashes or hangs is left out of another try. Only bad input and an interrupt are errors. */

status runner_measure(const suite_runner *runner, const case_spec *spec, bool check,
                      case_report *report, failure *why);
/* Appends the results of every wanted variant, from a traced pass and from the report. */
status runner_add_results(const suite_runner *runner, const case_spec *spec, case_report *report,
                          run_record *run, failure *why);

/* For runner_add_results: what the report knows of one variant, put into its result. */
status report_fill_result(const suite_runner *runner, const case_report *report, size_t variant,
                          run_record *run, run_result *result, failure *why);
/* The suite's description, and what the device said of itself. */
void report_describe_subject(const kg_suite *suite, const case_report *report, run_record *run);

#endif
