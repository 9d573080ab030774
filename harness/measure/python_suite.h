/* A suite in a Python file, as a kg_suite whose hooks pass each step to a Python process. It is
 * planned, checked and timed by the same code as a C suite. */
#ifndef KGATE_MEASURE_PYTHON_SUITE_H
#define KGATE_MEASURE_PYTHON_SUITE_H

#include "measure/pass.h"
#include "measure/python_link.h"

typedef struct {
    kg_suite suite; /* first, so that either gives the other */
    python_file file;
    const char *peer_of;                /* optional */
    const char *cpu_check[MOST_PARAMS]; /* optional values for a dry run's check */
    bool has_reference;
    const char *fault; /* optional: what it raised when it was first called */
    /* By output. A name of "" stands for all. */
    size_t tolerance_count;
    struct python_tolerance {
        const char *output;
        double rel_l2;
    } * tolerances;
} python_suite;

/* NULL for a C suite. */
const python_suite *python_suite_of(const kg_suite *suite);
/* Fills in the hooks of a suite and of its variants. */
void python_suite_connect(kg_suite *suite, kg_variant *variants);
/* The request that builds a case's variants. */
json_t *python_set_up_request(const case_spec *spec);
/* Adds the versions in the reply to that request. */
void python_note_facts(const json_t *reply, case_report *report);
/* In place of pass_measure. */
status python_pass_measure(void *request, failure *why);

#endif
