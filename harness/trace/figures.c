#include "trace/figures.h"

typedef enum { ADDS_COUNT, ADDS_DURATION, ADDS_BYTES, KEEPS_MOST_BYTES } figure_rule;

static const struct {
    const char *name;
    uint32_t needs; /* TRACE_SEES_*, all of them */
    figure_rule rule;
} figure_table[FIGURE_COUNT] = {
    [FIGURE_LATENCY] = {"latency_ns", 0},
    [FIGURE_HOST_TIME] = {"host_time_ns", 0},
    [FIGURE_KERNEL_TIME] = {"kernel_time_ns", TRACE_SEES_KERNELS, ADDS_DURATION},
    [FIGURE_KERNELS] = {"kernels", TRACE_SEES_KERNELS},
    [FIGURE_DEVICE_OPS] = {"device_ops", TRACE_SEES_KERNELS | TRACE_SEES_SUITE},
    [FIGURE_LAUNCH_CALLS] = {"launch_calls", TRACE_SEES_CALLS | TRACE_SEES_KERNELS},
    [FIGURE_GRAPH_LAUNCHES] = {"graph_launches", TRACE_SEES_CALLS},
    [FIGURE_D2H_COPIES] = {"d2h_copies", TRACE_SEES_TRANSFERS},
    [FIGURE_D2H_BYTES] = {"d2h_bytes", TRACE_SEES_TRANSFERS, ADDS_BYTES},
    [FIGURE_H2D_COPIES] = {"h2d_copies", TRACE_SEES_TRANSFERS},
    [FIGURE_H2D_BYTES] = {"h2d_bytes", TRACE_SEES_TRANSFERS, ADDS_BYTES},
    [FIGURE_D2D_COPIES] = {"d2d_copies", TRACE_SEES_KERNELS},
    [FIGURE_PAGEABLE_COPIES] = {"pageable_copies", TRACE_SEES_TRANSFERS | TRACE_SEES_PAGING},
    [FIGURE_MEMSETS] = {"memsets", TRACE_SEES_MEMSETS},
    [FIGURE_HOST_SYNCS] = {"host_syncs", TRACE_SEES_CALLS},
    [FIGURE_SYNC_OPS] = {"sync_ops", TRACE_SEES_HOST_OPS},
    [FIGURE_SLOW_CONV_FALLBACKS] = {"slow_conv_fallbacks", TRACE_SEES_KERNELS},
    [FIGURE_LAYOUT_TRANSPOSES] = {"layout_transposes", TRACE_SEES_KERNELS},
    [FIGURE_ALLOCATIONS] = {"allocations", TRACE_SEES_CALLS},
    [FIGURE_MODULE_LOADS] = {"module_loads", TRACE_SEES_CALLS},
    [FIGURE_MODEL_NODES] = {"model_nodes", TRACE_SEES_NODES},
    [FIGURE_CPU_FALLBACK_NODES] = {"cpu_fallback_nodes", TRACE_SEES_NODES},
    [FIGURE_PEAK_MEMORY] = {"peak_memory_bytes", TRACE_SEES_SUITE, KEEPS_MOST_BYTES},
};

const char *figure_name(figure which) {
    return figure_table[which].name;
}

figure_set figures_known(const trace_index *index, bool for_range) {
    uint32_t sees = index->trace->sees;
    if (for_range && !(sees & TRACE_SEES_CALLS)) {
        /* Without the calls nothing places device work, except a graph's own copy nodes. */
        sees &= ~(uint32_t)(sees & TRACE_SEES_NODES ? TRACE_SEES_KERNELS : TRACE_SEES_DEVICE);
    }
    figure_set known = 0;
    for (figure which = 0; which < FIGURE_COUNT; which++) {
        if ((sees & figure_table[which].needs) == figure_table[which].needs) {
            known |= FIGURE_BIT(which);
        }
    }
    if (sees & TRACE_SEES_HOST_OPS && !index->has_kernels) {
        known |= FIGURE_BIT(FIGURE_SLOW_CONV_FALLBACKS);
    }
    return for_range ? known & ~FIGURE_BIT(FIGURE_PEAK_MEMORY) : known;
}

static figure_set when(bool condition, figure which) {
    return condition ? FIGURE_BIT(which) : 0;
}

static figure_set figures_of_call(const event_facts *facts) {
    if (facts->flags & FACT_REPEAT) {
        return 0;
    }
    bool graph = facts->classes & CLASS_GRAPH_LAUNCH;
    return when(graph || facts->flags & FACT_LAUNCHED, FIGURE_LAUNCH_CALLS) |
           when(graph, FIGURE_GRAPH_LAUNCHES) |
           when(facts->classes & CLASS_HOST_SYNC, FIGURE_HOST_SYNCS) |
           when(facts->classes & CLASS_ALLOCATION, FIGURE_ALLOCATIONS) |
           when(facts->classes & CLASS_MODULE_LOAD, FIGURE_MODULE_LOADS);
}

static figure_set figures_of_copy(uint16_t flags) {
    return when(flags & EVENT_D2H, FIGURE_D2H_COPIES) | when(flags & EVENT_D2H, FIGURE_D2H_BYTES) |
           when(flags & EVENT_H2D, FIGURE_H2D_COPIES) | when(flags & EVENT_H2D, FIGURE_H2D_BYTES) |
           when(flags & EVENT_D2D, FIGURE_D2D_COPIES) |
           when(flags & EVENT_PAGEABLE, FIGURE_PAGEABLE_COPIES);
}

figure_set figures_of_event(const trace_index *index, event_id id) {
    const trace_event *event = &index->events[id];
    const event_facts *facts = &index->facts[id];
    figure_set fallback = when(facts->flags & FACT_FALLBACK, FIGURE_SLOW_CONV_FALLBACKS);
    figure_set own_op = when(!(facts->flags & FACT_IN_LIBRARY), FIGURE_DEVICE_OPS);
    switch (event->kind) {
    case EVENT_API:
        return figures_of_call(facts);
    case EVENT_KERNEL:
        return FIGURE_BIT(FIGURE_KERNELS) | FIGURE_BIT(FIGURE_KERNEL_TIME) | own_op | fallback |
               when(facts->classes & CLASS_TRANSPOSE, FIGURE_LAYOUT_TRANSPOSES);
    case EVENT_COPY:
        return figures_of_copy(event->flags);
    case EVENT_MEMSET:
        return FIGURE_BIT(FIGURE_MEMSETS);
    case EVENT_MEMORY:
        return FIGURE_BIT(FIGURE_PEAK_MEMORY);
    case EVENT_HOST_OP:
        return fallback | when(facts->classes & CLASS_SYNC_OP, FIGURE_SYNC_OPS);
    case EVENT_NODE:
        return FIGURE_BIT(FIGURE_MODEL_NODES) |
               when(event->flags & EVENT_ON_HOST, FIGURE_CPU_FALLBACK_NODES);
    case EVENT_LIBRARY:
        return own_op;
    default:
        return 0;
    }
}

void figures_add(double *values, figure_set figures, const trace_event *event) {
    for (; figures != 0; figures &= figures - 1) {
        int which = __builtin_ctz(figures);
        switch (figure_table[which].rule) {
        case ADDS_COUNT:
            values[which] += event->kind == EVENT_COPY && event->copies > 1 ? event->copies : 1;
            break;
        case ADDS_DURATION:
            values[which] += (double)(event->end_ns - event->start_ns);
            break;
        case ADDS_BYTES:
            values[which] += (double)event->bytes;
            break;
        case KEEPS_MOST_BYTES:
            if ((double)event->bytes > values[which]) {
                values[which] = (double)event->bytes;
            }
            break;
        }
    }
}
