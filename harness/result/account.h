/* Where one GPU's time went within a result. Each nanosecond is in one part. */
#ifndef KGATE_RESULT_ACCOUNT_H
#define KGATE_RESULT_ACCOUNT_H

#include <stdint.h>

typedef enum {
    TIME_COMPUTE,
    TIME_COMMUNICATION,   /* while no other kernel ran */
    TIME_COPIES,          /* and memsets, while no kernel ran */
    TIME_AWAITING_LAUNCH, /* from here on the GPU was idle */
    TIME_AFTER_WAIT,
    TIME_DATA_LOADER,
    TIME_COMPILING,
    TIME_ALLOCATING,
    TIME_ELSEWHERE, /* behind another stream or process */
    TIME_UNKNOWN,
    TIME_PARTS,
} time_part;

typedef struct {
    int device;
    int64_t ns[TIME_PARTS]; /* over all instances */
} time_account;

typedef struct {
    const char *name; /* in JSON and in the store */
    const char *label;
} time_part_info;

extern const time_part_info time_part_table[TIME_PARTS];

#endif
