/* Results that another tool measured. A reader begins one, and then describes it. */
#ifndef KGATE_IMPORT_BENCHMARK_H
#define KGATE_IMPORT_BENCHMARK_H

#include "import/values.h"

/* The result WORKLOAD/NAME, or WORKLOAD for NULL. The calls below are about the last one begun. */
status benchmark_begin(import_job *job, const char *name, failure *why);
run_result *benchmark_result(import_job *job);

/* A value that is not finite was not measured, and is left out. */
void benchmark_metric(import_job *job, const char *name, double value, bool higher_is_better);
/* For formats that do not say which way is better: the user's option, or the name, does. */
bool benchmark_more_is_better(const import_job *job, const char *measure);

/* Always part of the result's identity. Only strings, numbers and booleans are taken. */
void benchmark_param(import_job *job, const char *key, const json_t *value);
/* Becomes a parameter only if it tells results apart that would else be the same. So a date or a
 * version that changes every night does not end a series. */
void benchmark_setting(import_job *job, const char *key, const json_t *value);

/* Any state but RESULT_SKIPPED makes the run incomplete. */
void benchmark_mark(import_job *job, result_state state, const char *format, ...) KG_PRINTF(3, 4);
/* The first to be named is the run's. Either may be "". */
void benchmark_device(import_job *job, const char *kind, const char *name);
/* Refuses a result that is neither marked nor has `metric`. */
status benchmark_require(import_job *job, const char *metric, failure *why);

/* After the last file: tells alike results apart, or refuses them. */
status benchmarks_finish(run_record *run, benchmark_list *list, failure *why);
void benchmarks_free(benchmark_list *list);

/* Whether `key` matches one of the NULL-terminated patterns. */
bool key_is_among(const char *key, const char *const *patterns);

#endif
