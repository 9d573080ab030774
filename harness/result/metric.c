#include "result/metric.h"

#include <stdio.h>

#include "base/text.h"

#define GATED .exact = true, ACCEPT_ALWAYS

const metric_info metric_table[METRIC_COUNT + 1] = {
    [METRIC_LATENCY] =
        {"latency_ns", "latency", UNIT_NS, .combining = COMBINE_MEDIAN,
         .meaning =
             "The median instance, from its start until both it and its device work have ended"},
    [METRIC_NET_LATENCY] = {"net_latency_ns", "net latency", UNIT_NS, .combining = COMBINE_MEDIAN,
                            .meaning =
                                "A range's latency, less the time queued behind earlier work"},
    [METRIC_DEVICE_TIME] = {"device_time_ns", "device time", UNIT_NS, .combining = COMBINE_MEDIAN,
                            .meaning = "Suites: the median untraced round, by the GPU's clock"},
    [METRIC_HOST_TIME] = {"host_time_ns", "host time", UNIT_NS,
                          .meaning = "How long the range was open"},
    [METRIC_KERNEL_TIME] = {"kernel_time_ns", "kernel time", UNIT_NS,
                            .meaning = "The kernels' durations, overlap not merged"},
    [METRIC_GPU_BUSY] = {"gpu_busy_ns", "GPU busy", UNIT_NS,
                         .meaning = "Time in which a kernel, copy or memset ran"},
    [METRIC_GPU_IDLE] = {"gpu_idle_ns", "GPU idle", UNIT_NS,
                         .meaning = "The rest, from a GPU's first such record to its last"},
    [METRIC_COMM_TIME] = {"comm_time_ns", "communication", UNIT_NS,
                          .meaning = "Time in which an `nccl*` or `rccl*` kernel ran"},
    [METRIC_COMM_EXPOSED] = {"comm_exposed_ns", "exposed communication", UNIT_NS,
                             .meaning = "The part in which no other kernel ran"},
    [METRIC_RANK_SKEW] = {"rank_skew_ns", "skew between ranks", UNIT_NS,
                          .meaning = "How long the quickest rank waits for the slowest"},
    [METRIC_KERNELS] = {"kernels", "kernels", UNIT_COUNT, GATED,
                        .meaning = "Kernels, also NCCL's and those in graphs"},
    [METRIC_DEVICE_OPS] = {"device_ops", "device ops", UNIT_COUNT, GATED,
                           .meaning = "Suites: own kernels, plus one for each library call"},
    [METRIC_LAUNCH_CALLS] = {"launch_calls", "launch calls", UNIT_COUNT, GATED,
                             .meaning = "API calls that launched kernels"},
    [METRIC_GRAPH_LAUNCHES] = {"graph_launches", "graph launches", UNIT_COUNT, .exact = true,
                               .neutral = true, .meaning = "Those that launched a graph"},
    [METRIC_LIBRARY_CALLS] = {"library_calls", "library calls", UNIT_COUNT, GATED,
                              .meaning = "Dry runs: cuBLAS and cuDNN calls, each also one kernel"},
    [METRIC_FLOPS] = {"flops", "FLOPs", UNIT_COUNT, GATED, .meaning = "Their arithmetic"},
    [METRIC_FP32_FLOPS] = {"fp32_flops", "FP32 FLOPs", UNIT_COUNT, GATED,
                           .meaning = "The part on FP32 or FP64 operands"},
    [METRIC_D2H_COPIES] = {"d2h_copies", "downloads", UNIT_COUNT, GATED, .meaning = "Downloads"},
    [METRIC_D2H_BYTES] = {"d2h_bytes", "bytes downloaded", UNIT_BYTES, GATED,
                          .meaning = "Their size"},
    [METRIC_H2D_COPIES] = {"h2d_copies", "uploads", UNIT_COUNT, GATED, .meaning = "Uploads"},
    [METRIC_H2D_BYTES] = {"h2d_bytes", "bytes uploaded", UNIT_BYTES, GATED,
                          .meaning = "Their size"},
    [METRIC_D2D_COPIES] = {"d2d_copies", "device copies", UNIT_COUNT, GATED,
                           .meaning = "Copies within or between GPUs"},
    [METRIC_D2D_BYTES] = {"d2d_bytes", "bytes copied on the device", UNIT_BYTES, GATED,
                          .meaning = "Their size"},
    [METRIC_PAGEABLE_COPIES] = {"pageable_copies", "pageable copies", UNIT_COUNT, GATED,
                                .meaning = "Copies from or to pageable memory"},
    [METRIC_MEMSETS] = {"memsets", "memsets", UNIT_COUNT, GATED, .meaning = "Memsets"},
    [METRIC_HOST_SYNCS] = {"host_syncs", "host syncs", UNIT_COUNT, GATED,
                           .meaning = "`*Synchronize` calls and blocking copies"},
    [METRIC_SYNC_OPS] =
        {"sync_ops", "syncing ops", UNIT_COUNT, GATED,
         .meaning = "Operators that read a value, as `item`, `nonzero`, `unique` and `equal`"},
    [METRIC_UNKNOWN_READS] = {"unknown_reads", "unknown reads", UNIT_COUNT, GATED,
                              .meaning = "Dry runs: reads of values that were not computed"},
    [METRIC_SLOW_CONV_FALLBACKS] = {"slow_conv_fallbacks", "slow-conv fallbacks", UNIT_COUNT, GATED,
                                    .meaning = "Convolutions' `im2col`-like and `naive_conv` "
                                               "kernels; on a CPU, `slow_conv` operators"},
    [METRIC_LAYOUT_TRANSPOSES] = {"layout_transposes", "layout transposes", UNIT_COUNT, GATED,
                                  .meaning = "cuDNN's and MIOpen's NCHW–NHWC conversions"},
    [METRIC_CHANNELS_FIRST_CONVS] = {"channels_first_convs", "channels-first convolutions",
                                     UNIT_COUNT, GATED,
                                     .meaning = "Dry runs: convolutions of a channels-first input"},
    [METRIC_COLLECTIVES] = {"collectives", "collectives", UNIT_COUNT, GATED,
                            .meaning = "Dry runs: NCCL calls"},
    [METRIC_COLLECTIVE_BYTES] = {"collective_bytes", "bytes in collectives", UNIT_BYTES, GATED,
                                 .meaning = "Their size"},
    [METRIC_ALLOCATIONS] = {"allocations", "allocations", UNIT_COUNT, GATED,
                            .meaning = "Calls that allocate from the driver"},
    [METRIC_MODULE_LOADS] = {"module_loads", "module loads", UNIT_COUNT, GATED,
                             .meaning = "Loads of GPU code, lazy ones too"},
    [METRIC_OPERATORS] = {"operators", "operators", UNIT_COUNT, .exact = true,
                          ACCEPT_WITHOUT_KERNELS,
                          .meaning = "Framework operators, nested ones too"},
    [METRIC_COMPILED_REGIONS] = {"compiled_regions", "compiled regions", UNIT_COUNT, GATED,
                                 .meaning = "Entries into code from `torch.compile`"},
    [METRIC_COMPILATIONS] = {"compilations", "compilations", UNIT_COUNT, GATED,
                             .meaning = "Times that it compiled"},
    [METRIC_MODEL_NODES] = {"model_nodes", "graph nodes", UNIT_COUNT, GATED,
                            .meaning = "Graph nodes executed"},
    [METRIC_CPU_FALLBACK_NODES] = {"cpu_fallback_nodes", "nodes on the host", UNIT_COUNT, GATED,
                                   .meaning = "Those placed on the host"},
    [METRIC_PEAK_MEMORY] = {"peak_memory_bytes", "peak memory", UNIT_BYTES, GATED, COMBINE_MOST,
                            .meaning = "Suites and dry runs: the most device memory in use"},
    [METRIC_ROOFLINE_SHARE] = {"roofline_share", "share of roofline", UNIT_SHARE,
                               .combining = COMBINE_MEDIAN, .higher_is_better = true,
                               .meaning =
                                   "Suites: the least possible kernel time, over the measured one"},
    [METRIC_REL_L2] = {"rel_l2", "relative L2 error", UNIT_NONE, .combining = COMBINE_MOST,
                       .meaning = "Suites: the first output's relative L2 error"},
    [METRIC_PSNR] = {"psnr_db", "PSNR", UNIT_DECIBELS, .combining = COMBINE_MEDIAN,
                     .higher_is_better = true,
                     .meaning = "Images: peak signal-to-noise ratio, at most 200"},
    [METRIC_SSIM] = {"ssim", "SSIM", UNIT_NONE, .combining = COMBINE_MEDIAN,
                     .higher_is_better = true,
                     .meaning = "Images: structural similarity, in 11×11 windows"},
};

const metric_info *metric_find(const char *name) {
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

metric_set metrics_combined_by(metric_combining combining) {
    metric_set set = 0;
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        set |= metric_table[id].combining == combining ? METRIC_BIT(id) : 0;
    }
    return set;
}
