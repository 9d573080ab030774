/* CUPTI as this process has it. It is not linked, so that a program's own copy can be shared. */
#ifndef KGATE_COLLECT_LIBRARY_CUPTI_FUNCTIONS_H
#define KGATE_COLLECT_LIBRARY_CUPTI_FUNCTIONS_H

#include <cupti.h>

#include "base/cuda_libraries.h"

/* Each with whether it is optional. */
#define CUPTI_FUNCTIONS(X)                                                                         \
    X(GetVersion, false)                                                                           \
    X(GetResultString, false)                                                                      \
    X(GetTimestamp, false)                                                                         \
    X(GetCallbackName, false)                                                                      \
    X(Subscribe, false)                                                                            \
    X(EnableDomain, false)                                                                         \
    X(EnableCallback, false)                                                                       \
    X(SetThreadIdType, false)                                                                      \
    X(ActivitySetAttribute, false)                                                                 \
    X(ActivityRegisterCallbacks, false)                                                            \
    X(ActivityEnable, false)                                                                       \
    X(ActivityFlushAll, false)                                                                     \
    X(ActivityGetNextRecord, false)                                                                \
    X(ActivityGetNumDroppedRecords, false)                                                         \
    X(ActivityRegisterTimestampCallback, true)

/* Values of cuptiGetVersion. Between the first and the last, the fields that we read are known to
 * lie at the same offsets. */
enum {
    CUPTI_OF_12_4 = 22,
    CUPTI_OF_12_8 = 26,
    CUPTI_OF_13_0_0 = 130000,
    CUPTI_LAST_OF_13 = 139999
};

typedef CUptiResult cupti_api_switch(CUpti_CallbackId call, uint8_t enable);

typedef struct {
#define MEMBER(name, optional) __typeof__(cupti##name) *name;
    CUPTI_FUNCTIONS(MEMBER)
#undef MEMBER
    /* Optional, and absent from older headers too. */
    cupti_api_switch *ActivityEnableRuntimeApi, *ActivityEnableDriverApi;

    cuda_library library;
    uint32_t version;
    int64_t clock_offset_ns; /* CUPTI's clock minus ours */
} cupti_functions;

/* Call it only where there is a driver: without one, some releases crash. */
status cupti_load(cupti_functions *cupti, failure *why);
/* Yields STATUS_OK for CUPTI_SUCCESS, and otherwise says what `result` means for the user. */
status cupti_check(const cupti_functions *cupti, CUptiResult result, const char *doing,
                   failure *why);

#endif
