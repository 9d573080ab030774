/* What a name says about its event. */
#ifndef KGATE_TRACE_CLASSES_H
#define KGATE_TRACE_CLASSES_H

#include <stdbool.h>
#include <stddef.h>

#include "trace/event.h"

enum {
    CLASS_WAIT = 1 << 0, /* API calls */
    CLASS_BLOCKING_COPY = 1 << 1,
    CLASS_LAUNCH = 1 << 2,
    CLASS_GRAPH_LAUNCH = 1 << 3,
    CLASS_ALLOCATION = 1 << 4,
    CLASS_FREE = 1 << 5,
    CLASS_MODULE_LOAD = 1 << 6,
    CLASS_COLUMN_KERNEL = 1 << 7, /* kernels: those of a slow convolution */
    CLASS_TRANSPOSE = 1 << 8,
    CLASS_SLOW_CONV_OP = 1 << 9, /* host ops */
    CLASS_UNFOLD_OP = 1 << 10,
    CLASS_SYNC_OP = 1 << 11,
    CLASS_COMPILED_REGION = 1 << 12, /* host ops and ranges */
    CLASS_COMPILATION = 1 << 13,
    CLASS_COMMUNICATION = 1 << 14, /* kernels */

    CLASS_HOST_SYNC = CLASS_WAIT | CLASS_BLOCKING_COPY,
};

uint16_t name_classes(event_kind kind, const char *name);

/* The length of an API call's name without its _v2, _ptsz and _ptds endings. */
size_t api_stem_length(const char *name);
/* The length of a range's name without a step number, or what emit_nvtx appends. */
size_t range_stem_length(const char *name);
/* Whether a range stands for a framework's operator, as emit_nvtx's do. */
bool range_is_operator(const char *name);

#endif
