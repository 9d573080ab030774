#include "result/metric.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define GATED .exact = true, .accepting = ACCEPT_ALWAYS

const metric_info metric_table[METRIC_COUNT + 1] = {
    [METRIC_LATENCY] =
        {"latency_ns", "latency",
         "The median instance, from its start until both it and its device work have ended",
         UNIT_NS, .combining = COMBINE_MEDIAN},
    [METRIC_NET_LATENCY] = {"net_latency_ns", "net latency",
                            "A range's latency, less the time queued behind earlier work", UNIT_NS,
                            .combining = COMBINE_MEDIAN},
    [METRIC_DEVICE_TIME] = {"device_time_ns", "device time",
                            "Suites: the median untraced round, by the GPU's clock", UNIT_NS,
                            .combining = COMBINE_MEDIAN},
    [METRIC_HOST_TIME] = {"host_time_ns", "host time", "How long the range was open", UNIT_NS},
    [METRIC_KERNEL_TIME] = {"kernel_time_ns", "kernel time",
                            "The kernels' durations, overlap not merged", UNIT_NS},
    [METRIC_GPU_BUSY] = {"gpu_busy_ns", "GPU busy", "Time in which a kernel, copy or memset ran",
                         UNIT_NS},
    [METRIC_GPU_IDLE] = {"gpu_idle_ns", "GPU idle",
                         "The rest, from a GPU's first such record to its last", UNIT_NS},
    [METRIC_COMM_TIME] = {"comm_time_ns", "communication",
                          "Time in which an `nccl*` or `rccl*` kernel ran", UNIT_NS},
    [METRIC_COMM_EXPOSED] = {"comm_exposed_ns", "exposed communication",
                             "The part in which no other kernel ran", UNIT_NS},
    [METRIC_RANK_SKEW] = {"rank_skew_ns", "skew between ranks",
                          "How long the quickest rank waits for the slowest", UNIT_NS},
    [METRIC_KERNELS] = {"kernels", "kernels", "Kernels, also NCCL's and those in graphs",
                        UNIT_COUNT, GATED},
    [METRIC_DEVICE_OPS] = {"device_ops", "device ops",
                           "Suites: own kernels, plus one for each library call", UNIT_COUNT,
                           GATED},
    [METRIC_LAUNCH_CALLS] = {"launch_calls", "launch calls", "API calls that launched kernels",
                             UNIT_COUNT, GATED},
    [METRIC_GRAPH_LAUNCHES] = {"graph_launches", "graph launches", "Those that launched a graph",
                               UNIT_COUNT, .exact = true, .neutral = true},
    [METRIC_LIBRARY_CALLS] = {"library_calls", "library calls",
                              "Dry runs: cuBLAS and cuDNN calls, each also one kernel", UNIT_COUNT,
                              GATED},
    [METRIC_FLOPS] = {"flops", "FLOPs", "Their arithmetic", UNIT_COUNT, GATED},
    [METRIC_FP32_FLOPS] = {"fp32_flops", "FP32 FLOPs", "The part on FP32 or FP64 operands",
                           UNIT_COUNT, GATED},
    [METRIC_D2H_COPIES] = {"d2h_copies", "downloads", "Downloads", UNIT_COUNT, GATED},
    [METRIC_D2H_BYTES] = {"d2h_bytes", "bytes downloaded", "Their size", UNIT_BYTES, GATED},
    [METRIC_H2D_COPIES] = {"h2d_copies", "uploads", "Uploads", UNIT_COUNT, GATED},
    [METRIC_H2D_BYTES] = {"h2d_bytes", "bytes uploaded", "Their size", UNIT_BYTES, GATED},
    [METRIC_D2D_COPIES] = {"d2d_copies", "device copies", "Copies within or between GPUs",
                           UNIT_COUNT, GATED},
    [METRIC_D2D_BYTES] = {"d2d_bytes", "bytes copied on the device", "Their size", UNIT_BYTES,
                          GATED},
    [METRIC_PAGEABLE_COPIES] = {"pageable_copies", "pageable copies",
                                "Copies from or to pageable memory", UNIT_COUNT, GATED},
    [METRIC_MEMSETS] = {"memsets", "memsets", "Memsets", UNIT_COUNT, GATED},
    [METRIC_HOST_SYNCS] = {"host_syncs", "host syncs", "`*Synchronize` calls and blocking copies",
                           UNIT_COUNT, GATED},
    [METRIC_SYNC_OPS] = {"sync_ops", "syncing ops",
                         "Operators that read a value, as `item`, `nonzero`, `unique` and `equal`",
                         UNIT_COUNT, GATED, .redefined = true},
    [METRIC_UNKNOWN_READS] = {"unknown_reads", "unknown reads",
                              "Dry runs: reads of values that were not computed", UNIT_COUNT,
                              GATED},
    [METRIC_SLOW_CONV_FALLBACKS] =
        {"slow_conv_fallbacks", "slow-conv fallbacks",
         "Convolutions' `im2col`-like and `naive_conv` kernels; on a CPU, `slow_conv` operators",
         UNIT_COUNT, GATED, .redefined = true},
    [METRIC_LAYOUT_TRANSPOSES] = {"layout_transposes", "layout transposes",
                                  "cuDNN's and MIOpen's NCHW–NHWC conversions", UNIT_COUNT, GATED,
                                  .redefined = true},
    [METRIC_CHANNELS_FIRST_CONVS] = {"channels_first_convs", "channels-first convolutions",
                                     "Dry runs: convolutions of a channels-first input", UNIT_COUNT,
                                     GATED},
    [METRIC_COLLECTIVES] = {"collectives", "collectives", "Dry runs: NCCL calls", UNIT_COUNT,
                            GATED},
    [METRIC_COLLECTIVE_BYTES] = {"collective_bytes", "bytes in collectives", "Their size",
                                 UNIT_BYTES, GATED},
    [METRIC_ALLOCATIONS] = {"allocations", "allocations", "Calls that allocate from the driver",
                            UNIT_COUNT, GATED},
    [METRIC_MODULE_LOADS] = {"module_loads", "module loads", "Loads of GPU code, lazy ones too",
                             UNIT_COUNT, GATED, .redefined = true},
    [METRIC_OPERATORS] = {"operators", "operators", "Framework operators, nested ones too",
                          UNIT_COUNT, .exact = true, .accepting = ACCEPT_WITHOUT_KERNELS},
    [METRIC_COMPILED_REGIONS] = {"compiled_regions", "compiled regions",
                                 "Entries into code from `torch.compile`", UNIT_COUNT, GATED},
    [METRIC_COMPILATIONS] = {"compilations", "compilations", "Times that it compiled", UNIT_COUNT,
                             GATED},
    [METRIC_MODEL_NODES] = {"model_nodes", "graph nodes", "Graph nodes executed", UNIT_COUNT,
                            GATED},
    [METRIC_CPU_FALLBACK_NODES] = {"cpu_fallback_nodes", "nodes on the host",
                                   "Those placed on the host", UNIT_COUNT, GATED},
    [METRIC_PEAK_MEMORY] = {"peak_memory_bytes", "peak memory",
                            "Suites and dry runs: the most device memory in use", UNIT_BYTES, GATED,
                            .combining = COMBINE_MOST},
    [METRIC_ROOFLINE_SHARE] = {"roofline_share", "share of roofline",
                               "Suites: the least possible kernel time, over the measured one",
                               UNIT_SHARE, .combining = COMBINE_MEDIAN, .higher_is_better = true},
    [METRIC_REL_L2] = {"rel_l2", "relative L2 error",
                       "Suites: the first output's relative L2 error", UNIT_NONE,
                       .combining = COMBINE_MOST},
    [METRIC_PSNR] = {"psnr_db", "PSNR", "Images: peak signal-to-noise ratio, at most 200",
                     UNIT_DECIBELS, .combining = COMBINE_MEDIAN, .higher_is_better = true},
    [METRIC_SSIM] = {"ssim", "SSIM", "Images: structural similarity, in 11×11 windows", UNIT_NONE,
                     .combining = COMBINE_MEDIAN, .higher_is_better = true},
};

const metric_info *metric_find(const char *name) {
    /* A run's names are nearly always the table's own strings. */
    for (const metric_info *metric = metric_table; metric->name; metric++) {
        if (metric->name == name) {
            return metric;
        }
    }
    for (const metric_info *metric = metric_table; metric->name; metric++) {
        if (string_equal(metric->name, name)) {
            return metric;
        }
    }
    return NULL;
}

short_text metric_format(const char *name, double value) {
    const metric_info *metric = metric_find(name);
    short_text out;
    switch (metric ? metric->unit : UNIT_NONE) {
    case UNIT_COUNT:
        return units_count(value);
    case UNIT_BYTES:
        return units_bytes(value);
    case UNIT_NS:
        return units_duration(value);
    case UNIT_SHARE:
        snprintf(out.string, sizeof out.string, "%.3g%%", value * 100);
        return out;
    case UNIT_DECIBELS:
        snprintf(out.string, sizeof out.string, "%.3g dB", value);
        return out;
    default:
        return units_real(value);
    }
}

metric_set metrics_exact(void) {
    metric_set set = 0;
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        set |= metric_table[id].exact ? METRIC_BIT(id) : 0;
    }
    return set;
}

metric_set metrics_in_unit(metric_unit unit) {
    metric_set set = 0;
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        set |= metric_table[id].unit == unit ? METRIC_BIT(id) : 0;
    }
    return set;
}

bool metric_is_time(const char *name) {
    const metric_info *known = metric_find(name);
    const char *unit = strrchr(name, '_');
    return known ? known->unit == UNIT_NS || known->unit == UNIT_SHARE
                 : unit && (strcasecmp(unit, "_ns") == 0 || strcasecmp(unit, "_us") == 0 ||
                            strcasecmp(unit, "_ms") == 0);
}
