/* Checking outputs without timing them, against each suite's reference or against a tensor file. */
#ifndef KGATE_MEASURE_VERIFICATION_H
#define KGATE_MEASURE_VERIFICATION_H

#include "measure/runner.h"

typedef struct {
    const char *name;    /* SUITE/VARIANT */
    const char *setting; /* what sets this case apart, such as "dtype=fp32"; may be empty */
    const char *output, *against; /* NULL when the entry is about the whole variant */
    result_state state;
    const char *message;                 /* optional */
    double rel_l2, limit, psnr_db, ssim; /* NaN where they do not apply */
} verify_entry;

/* A zeroed one is empty. */
typedef struct {
    pool strings;
    ARRAY(verify_entry) entries;
} verification;

/* Checks every case of the plan. An `out.*` tensor that nothing checks is bad input. */
status verify_plan(const suite_runner *runner, const case_plan *plan, verification *found,
                   failure *why);
/* STATUS_FAILED for a wrong output; else STATUS_UNAVAILABLE for an error, or if nothing passed. */
status verification_status(const verification *found);
void verification_free(verification *found);

#endif
