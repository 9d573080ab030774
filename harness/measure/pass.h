/* One pass over one case, as a worker runs it, and the report that it leaves for its parent. */
#ifndef KGATE_MEASURE_PASS_H
#define KGATE_MEASURE_PASS_H

#include "measure/case.h"
#include "measure/worker.h"
#include "result/run.h"

enum { MOST_ROUNDS = 10000, MOST_CHECKS = 1024, MOST_FACTS = 128, UNTIL_DECIDED = -1 };

/* The repeats are in ranges named ROOFLINE_RANGE/VARIANT. No suite's name has a space. */
#define ROOFLINE_RANGE "for the roofline"

/* One output of one variant against one expectation. */
typedef struct {
    int variant;
    char output[96];
    char against[128]; /* "reference", a file's "out.NAME", or a peer variant's name */
    bool passed;
    double rel_l2, limit;
    double psnr_db, ssim; /* NaN unless it is an image */
} output_check;

typedef struct {
    bool wanted; /* set by the parent */
    bool checked;
    result_state state;
    failure why;
    double rel_l2, psnr_db, ssim; /* of the first output; NaN when not measured */
    double repeated_kernel_ns;    /* the median of the traced repeats; 0 without any */
    result_sample samples[MOST_ROUNDS];
} variant_report;

typedef struct {
    char key[96], value[256];
} device_fact;

/* It lies in shared memory, so it holds no pointer. */
typedef struct {
    worker_progress progress;
    bool skipped; /* the suite declined the case: see the pass's message */
    double min_bytes, flops;
    size_t rounds;
    char throttling[128];
    size_t check_count, fact_count;
    output_check checks[MOST_CHECKS];
    device_fact facts[MOST_FACTS];
    variant_report variants[MOST_VARIANTS];
} case_report;

typedef struct {
    int rounds;      /* a fixed number, or UNTIL_DECIDED */
    double budget_s; /* for the case, when rounds go on until decided */
    double alpha;    /* of each look */
} timing_plan;

typedef struct {
    const case_spec *spec;
    device_choice device;
    bool check;
    timing_plan timing;
    const char *spool_folder; /* for the counting pass */
    /* For it too: start each traced iteration with a cold cache, and repeat the quick ones. */
    bool for_roofline;
    case_report *report;
} pass_request;

/* Worker bodies, whose context is a pass_request. A variant's failure ends a pass with
 * progress.variant naming it; a wrong output only marks the variant. */

/* Runs set-up as far as its first use of the device, to find bad parameters early. */
status pass_validate(void *request, failure *why);
/* Checks, then times. CUPTI never starts in this process. */
status pass_measure(void *request, failure *why);
/* Traces one warmed-up iteration of each variant, in a range named SUITE/VARIANT. */
status pass_count(void *request, failure *why);

/* For the parts of a pass. Failures are the case's. */

/* Whether the variant is wanted and nothing has ruled it out. */
bool pass_includes(const case_report *report, size_t variant);
/* Only a variant's first failure is kept. */
void pass_mark(case_report *report, size_t variant, result_state state, const failure *why);
void pass_set_up(kg_case *c, case_report *report);
/* One iteration and the closing wait, as a step of its own. */
void pass_iterate(kg_case *c, case_report *report, size_t variant, const char *activity);
void pass_check_variants(kg_case *c, case_report *report);
void pass_time_variants(kg_case *c, case_report *report, const timing_plan *plan);
/* Sets up, and then does as much of those two as the request asks for. */
void pass_check_and_time(kg_case *c, const pass_request *pass);
/* A fact_receiver, for a case_report. */
void pass_keep_fact(void *report, const char *key, const char *value);
/* Adds what the back end says of itself to the report. */
void pass_describe_device(const open_device *device, case_report *report);

#endif
