#include "trace/amounts.h"

typedef enum { ADDS_ONE, ADDS_DURATION, ADDS_BYTES } amount_rule;

/* Beside the trace's own TRACE_SEES_*. */
enum { SEES_CLOCK = 1 << 28, SEES_GPU_CLOCK = 1 << 29, SEES_REAL_KERNELS = 1 << 30 };

/* A metric without a row is not tally's. */
static const struct {
    uint32_t needs; /* all of them */
    amount_rule rule;
} sources[METRIC_COUNT] = {
    [METRIC_LATENCY] = {SEES_CLOCK},
    [METRIC_NET_LATENCY] = {SEES_GPU_CLOCK | TRACE_SEES_KERNELS},
    [METRIC_HOST_TIME] = {SEES_CLOCK},
    [METRIC_KERNEL_TIME] = {SEES_CLOCK | TRACE_SEES_KERNELS, ADDS_DURATION},
    [METRIC_GPU_BUSY] = {SEES_GPU_CLOCK | TRACE_SEES_KERNELS},
    [METRIC_GPU_IDLE] = {SEES_GPU_CLOCK | TRACE_SEES_KERNELS},
    [METRIC_COMM_TIME] = {SEES_GPU_CLOCK | TRACE_SEES_KERNELS},
    [METRIC_COMM_EXPOSED] = {SEES_GPU_CLOCK | TRACE_SEES_KERNELS},
    [METRIC_KERNELS] = {TRACE_SEES_KERNELS},
    [METRIC_DEVICE_OPS] = {TRACE_SEES_KERNELS | TRACE_SEES_SUITE},
    [METRIC_LAUNCH_CALLS] = {TRACE_SEES_CALLS | TRACE_SEES_KERNELS},
    [METRIC_GRAPH_LAUNCHES] = {TRACE_SEES_CALLS},
    [METRIC_LIBRARY_CALLS] = {TRACE_SEES_DRY_RUN},
    [METRIC_FLOPS] = {TRACE_SEES_DRY_RUN, ADDS_BYTES},
    [METRIC_FP32_FLOPS] = {TRACE_SEES_DRY_RUN, ADDS_BYTES},
    [METRIC_D2H_COPIES] = {TRACE_SEES_TRANSFERS},
    [METRIC_D2H_BYTES] = {TRACE_SEES_TRANSFERS, ADDS_BYTES},
    [METRIC_H2D_COPIES] = {TRACE_SEES_TRANSFERS},
    [METRIC_H2D_BYTES] = {TRACE_SEES_TRANSFERS, ADDS_BYTES},
    [METRIC_D2D_COPIES] = {TRACE_SEES_KERNELS | TRACE_SEES_TRANSFERS},
    [METRIC_D2D_BYTES] = {TRACE_SEES_KERNELS | TRACE_SEES_TRANSFERS, ADDS_BYTES},
    [METRIC_PAGEABLE_COPIES] = {TRACE_SEES_TRANSFERS | TRACE_SEES_PAGING},
    [METRIC_MEMSETS] = {TRACE_SEES_MEMSETS},
    [METRIC_HOST_SYNCS] = {TRACE_SEES_CALLS},
    [METRIC_SYNC_OPS] = {TRACE_SEES_HOST_OPS},
    [METRIC_UNKNOWN_READS] = {TRACE_SEES_READS},
    [METRIC_SLOW_CONV_FALLBACKS] = {TRACE_SEES_KERNELS},
    [METRIC_LAYOUT_TRANSPOSES] = {TRACE_SEES_KERNELS | SEES_REAL_KERNELS},
    [METRIC_CHANNELS_FIRST_CONVS] = {TRACE_SEES_DRY_RUN},
    [METRIC_COLLECTIVES] = {TRACE_SEES_DRY_RUN},
    [METRIC_COLLECTIVE_BYTES] = {TRACE_SEES_DRY_RUN, ADDS_BYTES},
    [METRIC_ALLOCATIONS] = {TRACE_SEES_CALLS},
    [METRIC_MODULE_LOADS] = {TRACE_SEES_CALLS},
    [METRIC_OPERATORS] = {TRACE_SEES_HOST_OPS},
    [METRIC_COMPILED_REGIONS] = {TRACE_SEES_COMPILER},
    [METRIC_COMPILATIONS] = {TRACE_SEES_COMPILER},
    [METRIC_MODEL_NODES] = {TRACE_SEES_NODES},
    [METRIC_CPU_FALLBACK_NODES] = {TRACE_SEES_NODES},
    [METRIC_PEAK_MEMORY] = {TRACE_SEES_DRY_RUN},
};

static metric_set when(bool condition, metric_id metric) {
    return condition ? METRIC_BIT(metric) : 0;
}

metric_set amounts_known(const trace_index *index, bool for_range) {
    const event_trace *trace = index->trace;
    uint32_t sees = trace->sees;
    if (for_range && !(sees & TRACE_SEES_CALLS)) {
        /* Without the calls nothing places device work, except a graph's own copy nodes. */
        sees &= ~(uint32_t)(sees & TRACE_SEES_NODES ? TRACE_SEES_KERNELS : TRACE_SEES_DEVICE);
    }
    if (!(sees & TRACE_SEES_DRY_RUN)) {
        /* A suite's kernels may have run on a CPU, and its times come from untraced rounds. */
        bool on_gpu = !(sees & TRACE_SEES_SUITE) && !index->options->variant &&
                      !string_equal(names_string(&trace->names, trace->device_kind), "cpu");
        sees |= SEES_CLOCK | SEES_REAL_KERNELS | (on_gpu ? SEES_GPU_CLOCK : 0);
    }
    metric_set known = 0;
    for (metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        uint32_t needs = sources[metric].needs;
        known |= when(needs != 0 && (sees & needs) == needs, metric);
    }
    known |= when(sees & TRACE_SEES_HOST_OPS && !index->has_kernels, METRIC_SLOW_CONV_FALLBACKS) |
             when(sees & TRACE_SEES_SUITE && !for_range, METRIC_PEAK_MEMORY);
    return known & ~when(!for_range, METRIC_NET_LATENCY);
}

static metric_set amounts_of_call(const event_facts *facts) {
    if (facts->flags & FACT_REPEAT) {
        return 0;
    }
    bool graph = facts->classes & CLASS_GRAPH_LAUNCH;
    return when(graph || facts->flags & FACT_LAUNCHED, METRIC_LAUNCH_CALLS) |
           when(graph, METRIC_GRAPH_LAUNCHES) |
           when(facts->classes & CLASS_HOST_SYNC, METRIC_HOST_SYNCS) |
           when(facts->classes & CLASS_ALLOCATION, METRIC_ALLOCATIONS) |
           when(facts->classes & CLASS_MODULE_LOAD, METRIC_MODULE_LOADS);
}

static metric_set amounts_of_flags(uint16_t flags) {
    static const struct {
        uint16_t flag;
        metric_set metrics;
    } rows[] = {
        {EVENT_D2H, METRIC_BIT(METRIC_D2H_COPIES) | METRIC_BIT(METRIC_D2H_BYTES)},
        {EVENT_H2D, METRIC_BIT(METRIC_H2D_COPIES) | METRIC_BIT(METRIC_H2D_BYTES)},
        {EVENT_D2D, METRIC_BIT(METRIC_D2D_COPIES) | METRIC_BIT(METRIC_D2D_BYTES)},
        {EVENT_PAGEABLE, METRIC_BIT(METRIC_PAGEABLE_COPIES)},
        {EVENT_VENDOR_CALL, METRIC_BIT(METRIC_LIBRARY_CALLS) | METRIC_BIT(METRIC_FLOPS)},
        {EVENT_WIDE_INPUTS, METRIC_BIT(METRIC_FP32_FLOPS)},
        {EVENT_CHANNELS_FIRST, METRIC_BIT(METRIC_CHANNELS_FIRST_CONVS)},
        {EVENT_COLLECTIVE, METRIC_BIT(METRIC_COLLECTIVES) | METRIC_BIT(METRIC_COLLECTIVE_BYTES)},
    };
    metric_set metrics = 0;
    for (size_t i = 0; flags && i < COUNT_OF(rows); i++) {
        metrics |= flags & rows[i].flag ? rows[i].metrics : 0;
    }
    return metrics;
}

static metric_set amounts_of_compiler(const event_facts *facts) {
    return when(facts->classes & CLASS_COMPILED_REGION, METRIC_COMPILED_REGIONS) |
           when(facts->classes & CLASS_COMPILATION, METRIC_COMPILATIONS);
}

metric_set amounts_of_event(const trace_index *index, event_id id) {
    const trace_event *event = &index->events[id];
    const event_facts *facts = &index->facts[id];
    metric_set fallback = when(facts->flags & FACT_FALLBACK, METRIC_SLOW_CONV_FALLBACKS);
    metric_set own_op = when(!(facts->flags & FACT_IN_LIBRARY), METRIC_DEVICE_OPS);
    switch (event->kind) {
    case EVENT_API:
        return amounts_of_call(facts);
    case EVENT_KERNEL:
        return METRIC_BIT(METRIC_KERNELS) | METRIC_BIT(METRIC_KERNEL_TIME) | own_op | fallback |
               when(facts->classes & CLASS_TRANSPOSE, METRIC_LAYOUT_TRANSPOSES) |
               amounts_of_flags(event->flags);
    case EVENT_COPY:
        return amounts_of_flags(event->flags);
    case EVENT_MEMSET:
        return METRIC_BIT(METRIC_MEMSETS);
    case EVENT_HOST_OP:
        return METRIC_BIT(METRIC_OPERATORS) | fallback | amounts_of_compiler(facts) |
               when(facts->classes & CLASS_SYNC_OP, METRIC_SYNC_OPS);
    case EVENT_RANGE:
        return amounts_of_compiler(facts);
    case EVENT_NODE:
        return METRIC_BIT(METRIC_MODEL_NODES) |
               when(event->flags & EVENT_ON_HOST, METRIC_CPU_FALLBACK_NODES);
    case EVENT_LIBRARY:
        return own_op;
    case EVENT_READ:
        return METRIC_BIT(METRIC_UNKNOWN_READS);
    default:
        return 0;
    }
}

int64_t amount_of(metric_id metric, const trace_event *event) {
    switch (sources[metric].rule) {
    case ADDS_DURATION:
        return event->end_ns - event->start_ns;
    case ADDS_BYTES:
        return event->bytes;
    default:
        return event->kind == EVENT_COPY && event->copies > 1 ? event->copies : 1;
    }
}

bool values_add_to_counts(const metric_values *values, metric_set kept, work_counts *counts) {
    bool fits = true;
    for (metric_set left = values->set & kept; fits && left;) {
        metric_id metric = metric_set_take(&left);
        fits = work_counts_add(counts, metric, values->of[metric]);
    }
    return fits;
}
