/* The metrics that tally gives, and what each event adds to them. */
#ifndef KGATE_TRACE_FIGURES_H
#define KGATE_TRACE_FIGURES_H

#include "trace/index.h"

typedef enum {
    FIGURE_LATENCY,
    FIGURE_HOST_TIME,
    FIGURE_KERNEL_TIME,
    FIGURE_KERNELS,
    FIGURE_DEVICE_OPS,
    FIGURE_LAUNCH_CALLS,
    FIGURE_GRAPH_LAUNCHES,
    FIGURE_D2H_COPIES,
    FIGURE_D2H_BYTES,
    FIGURE_H2D_COPIES,
    FIGURE_H2D_BYTES,
    FIGURE_D2D_COPIES,
    FIGURE_PAGEABLE_COPIES,
    FIGURE_MEMSETS,
    FIGURE_HOST_SYNCS,
    FIGURE_SYNC_OPS,
    FIGURE_SLOW_CONV_FALLBACKS,
    FIGURE_LAYOUT_TRANSPOSES,
    FIGURE_ALLOCATIONS,
    FIGURE_MODULE_LOADS,
    FIGURE_MODEL_NODES,
    FIGURE_CPU_FALLBACK_NODES,
    FIGURE_PEAK_MEMORY,
    FIGURE_COUNT,
} figure;

/* Bit N stands for figure N. */
typedef uint32_t figure_set;
#define FIGURE_BIT(which) ((figure_set)1 << (which))

const char *figure_name(figure which);
/* The figures that this trace can supply for a range, or for the whole. */
figure_set figures_known(const trace_index *index, bool for_range);
/* The figures that an event adds to. */
figure_set figures_of_event(const trace_index *index, event_id id);
/* Adds the event to those figures, in an array of FIGURE_COUNT values. */
void figures_add(double *values, figure_set figures, const trace_event *event);

#endif
