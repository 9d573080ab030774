/* The one table of the metrics that kgate measures. A run may also hold others, from imported
 * files. */
#ifndef KGATE_RESULT_METRIC_H
#define KGATE_RESULT_METRIC_H

#include "base/units.h"
#include "kgate_types.h"

/* In the order of display. The numbers are never stored: files and stores hold names. */
typedef enum {
    METRIC_LATENCY,
    METRIC_NET_LATENCY,
    METRIC_DEVICE_TIME,
    METRIC_HOST_TIME,
    METRIC_KERNEL_TIME,
    METRIC_GPU_BUSY,
    METRIC_GPU_IDLE,
    METRIC_COMM_TIME,
    METRIC_COMM_EXPOSED,
    METRIC_RANK_SKEW,
    METRIC_KERNELS,
    METRIC_DEVICE_OPS,
    METRIC_LAUNCH_CALLS,
    METRIC_GRAPH_LAUNCHES,
    METRIC_LIBRARY_CALLS,
    METRIC_FLOPS,
    METRIC_FP32_FLOPS,
    METRIC_D2H_COPIES,
    METRIC_D2H_BYTES,
    METRIC_H2D_COPIES,
    METRIC_H2D_BYTES,
    METRIC_D2D_COPIES,
    METRIC_D2D_BYTES,
    METRIC_PAGEABLE_COPIES,
    METRIC_MEMSETS,
    METRIC_HOST_SYNCS,
    METRIC_SYNC_OPS,
    METRIC_UNKNOWN_READS,
    METRIC_SLOW_CONV_FALLBACKS,
    METRIC_LAYOUT_TRANSPOSES,
    METRIC_CHANNELS_FIRST_CONVS,
    METRIC_COLLECTIVES,
    METRIC_COLLECTIVE_BYTES,
    METRIC_ALLOCATIONS,
    METRIC_MODULE_LOADS,
    METRIC_OPERATORS,
    METRIC_COMPILED_REGIONS,
    METRIC_COMPILATIONS,
    METRIC_MODEL_NODES,
    METRIC_CPU_FALLBACK_NODES,
    METRIC_PEAK_MEMORY,
    METRIC_ROOFLINE_SHARE,
    METRIC_REL_L2,
    METRIC_PSNR,
    METRIC_SSIM,
    METRIC_COUNT,
} metric_id;

/* Bit N stands for metric N. */
typedef uint64_t metric_set;
_Static_assert(METRIC_COUNT < 64, "metric_set needs more bits");
#define METRIC_BIT(metric) ((metric_set)1 << (metric))

/* Removes the lowest metric of a set that is not empty, and gives it. */
static inline metric_id metric_set_take(metric_set *set) {
    metric_id lowest = (metric_id)__builtin_ctzll(*set);
    *set &= *set - 1;
    return lowest;
}

typedef enum { UNIT_COUNT, UNIT_BYTES, UNIT_NS, UNIT_SHARE, UNIT_DECIBELS, UNIT_NONE } metric_unit;

/* How the values of instances, and of ranks, make a result's value. */
typedef enum { COMBINE_SUM, COMBINE_MEDIAN, COMBINE_MOST } metric_combining;

/* Whether `accept` writes a limit for a metric. */
typedef enum {
    ACCEPT_NEVER,
    ACCEPT_ALWAYS,
    ACCEPT_WITHOUT_KERNELS, /* where nothing nearer to the device was counted */
} metric_accepting;

typedef struct {
    const char *name;
    const char *label;
    const char *meaning; /* one line of Markdown, for the manual */
    metric_unit unit;
    metric_accepting accepting;
    metric_combining combining;
    bool exact; /* the same work always gives the same value, so it can be gated to the digit */
    bool higher_is_better;
    bool neutral;   /* neither way is better: other metrics say whether a change is for the worse */
    bool redefined; /* the first release counted something else under this name */
} metric_info;

/* Indexed by metric_id, and ends with a zeroed entry. */
extern const metric_info metric_table[METRIC_COUNT + 1];

/* NULL for a name that is not in the table. */
const metric_info *metric_find(const char *name);
short_text metric_format(const char *name, double value);
metric_set metrics_exact(void);
metric_set metrics_in_unit(metric_unit unit);
/* By the table's unit. Another tool states a time's unit at the end of its name, as _ms. */
bool metric_is_time(const char *name);

/* Sizes drift from one instance to the next, as when a cache grows. Numbers of calls do not. */
static inline bool metric_is_size(metric_id metric) {
    return metric_table[metric].unit == UNIT_BYTES || metric == METRIC_FLOPS ||
           metric == METRIC_FP32_FLOPS;
}

static inline metric_id metric_id_of(const metric_info *metric) {
    return (metric_id)(metric - metric_table);
}

#endif
