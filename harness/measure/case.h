/* The host side of a case: what the kg_ calls on parameters, inputs and outputs work with. */
#ifndef KGATE_MEASURE_CASE_H
#define KGATE_MEASURE_CASE_H

#include "device/device.h"
#include "measure/plan.h"

typedef enum { CAPTURE_NOTHING, CAPTURE_EXPECTED, CAPTURE_OUTPUTS } case_capture;

typedef struct case_data {
    const case_spec *spec;
    void *state; /* the suite's own */
    tensor_list inputs, expected, outputs;
    ARRAY(void *) host_blocks;
    case_capture capture;
    uint64_t loans_before_iteration;
    /* An output lay in memory that outlives the iteration, where the next variant could find it. */
    bool output_outlives_iteration;
    const char
        *reference_name; /* optional: what the expected outputs are, if not "the reference" */
    double min_bytes, flops;
    /* Set by a variant that runs in another process, where its sample is taken. */
    double own_wall_ns, own_device_ns;
} case_data;

/* Frees what set-up made, on the host and the device. The expected outputs stay. */
void case_tear_down(kg_case *c);
void case_free(kg_case *c);
/* What an output must match: for one variant alone or, without `variant`, for all. May be NULL. */
const kg_tensor *case_expected(const kg_case *c, const char *variant, const char *output);

#endif
