/* From suites, a size and --set to the list of cases to run. */
#ifndef KGATE_MEASURE_PLAN_H
#define KGATE_MEASURE_PLAN_H

#include "base/pool.h"
#include "measure/registry.h"
#include "measure/safetensors.h"

typedef ARRAY(const kg_suite *) suite_array;

typedef struct {
    const kg_suite *suite;
    const char *values[MOST_PARAMS]; /* one for each parameter, in a canonical spelling */
    bool custom;                     /* some value is not among the size's defaults */
    const tensor_file *file;         /* optional: the inputs and the expected outputs */
} case_spec;

typedef struct {
    suite_size size;
    string_array settings;   /* each [SUITE.]KEY=VALUE[,VALUE...] */
    const tensor_file *file; /* optional: its metadata sets parameters too */
} plan_request;

/* A zeroed plan is empty. */
typedef struct {
    pool strings;
    ARRAY(case_spec) cases;
} case_plan;

/* Fails on a setting that is malformed, repeated, or a parameter of none of the suites. */
status plan_check_settings(const suite_array *suites, const string_array *settings, failure *why);
/* Appends one case for each combination of the suite's values. */
status plan_add_suite(case_plan *plan, const kg_suite *suite, const plan_request *request,
                      failure *why);
/* Whether one of the settings is for this parameter of this suite. */
bool plan_sets(const string_array *settings, const kg_suite *suite, const char *key);
void plan_free(case_plan *plan);

#endif
