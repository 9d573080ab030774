/* From what the user typed to suites, a device and the cases to run. */
#ifndef KGATE_MEASURE_SELECTION_H
#define KGATE_MEASURE_SELECTION_H

#include "measure/runner.h"

#define DEFAULT_TIMEOUT_S 300

/* The strings must outlive the selection. */
typedef struct {
    string_array names;    /* built-in suites, .so files and .py files; none for all the built-in */
    string_array variants; /* each NAME[,NAME...]; none for all */
    string_array settings; /* as plan_request has them */
    const char *device, *size, *python, *values; /* optional */
    const tensor_file *file;                     /* optional: it picks one of the named suites */
    bool strict;
    bool full_on_gpu; /* the size when none is given, on a GPU or in a dry run */
    bool may_be_dry;
    worker_watch watch;
} suite_request;

/* A zeroed one is empty, and the caller frees it, also after a failure. */
typedef struct {
    suite_array suites;
    plan_request request;
    case_plan plan;
    suite_runner runner;
    pool strings;
} suite_selection;

/* Fills `suites` alone. */
status selection_find(const suite_request *request, suite_selection *chosen, failure *why);
/* Fills all but the plan, and opens the device to see that it works. */
status selection_begin(const suite_request *request, suite_selection *chosen, failure *why);
/* Adds every suite's cases to the plan, and validates them. */
status selection_plan(suite_selection *chosen, failure *why);
/* Adds the cases of each suite's `verify_also`, unless a setting chose that mode. */
status selection_plan_second_modes(suite_selection *chosen, failure *why);
void selection_free(suite_selection *chosen);

/* Those that run only when named, since they need PyTorch. Ends with NULL. */
extern const char *const builtin_python_suites[];

#endif
