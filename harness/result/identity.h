/* What a suite or workload was measured on, and how. It decides which runs serve as each other's
 * reference, join in a group, continue a history and may be compared. */
#ifndef KGATE_RESULT_IDENTITY_H
#define KGATE_RESULT_IDENTITY_H

#include "result/run.h"

typedef struct {
    const char *device_kind;
    const char *device_name, *size; /* optional */
    const run_subject *subject;     /* optional: without it, only the above is compared */
} run_identity;

enum {
    IDENTITY_DEVICE_KIND = 1 << 0, /* a dry run is a kind of its own */
    IDENTITY_DEVICE_NAME = 1 << 1, /* of a GPU */
    IDENTITY_CPU_NAME = 1 << 2,    /* every CPU counts alike, so this bears on times alone */
    IDENTITY_SIZE = 1 << 3,
    IDENTITY_SUBJECT = 1 << 4, /* its name or its kind */
    IDENTITY_COUNTING = 1 << 5,
    IDENTITY_RANKS = 1 << 6, /* only where both state how many the job had */

    IDENTITY_DEVICE = IDENTITY_DEVICE_KIND | IDENTITY_DEVICE_NAME | IDENTITY_CPU_NAME,
};

run_identity identity_of(const run_record *run, const run_subject *subject);
/* The IDENTITY_ bits in which the two differ. */
unsigned identity_differences(const run_identity *a, const run_identity *b);

#endif
