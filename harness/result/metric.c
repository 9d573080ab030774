#include "result/metric.h"

#include <stdio.h>

#include "base/text.h"

#define GATED .exact = true, ACCEPT_ALWAYS

const metric_info metric_table[METRIC_COUNT + 1] = {
    [METRIC_LATENCY] = {"latency_ns", "latency", UNIT_NS, .combining = COMBINE_MEDIAN},
    [METRIC_DEVICE_TIME] = {"device_time_ns", "device time", UNIT_NS, .combining = COMBINE_MEDIAN},
    [METRIC_HOST_TIME] = {"host_time_ns", "host time", UNIT_NS},
    [METRIC_KERNEL_TIME] = {"kernel_time_ns", "kernel time", UNIT_NS},
    [METRIC_GPU_BUSY] = {"gpu_busy_ns", "GPU busy", UNIT_NS},
    [METRIC_GPU_IDLE] = {"gpu_idle_ns", "GPU idle", UNIT_NS},
    [METRIC_COMM_TIME] = {"comm_time_ns", "communication", UNIT_NS},
    [METRIC_COMM_EXPOSED] = {"comm_exposed_ns", "exposed communication", UNIT_NS},
    [METRIC_RANK_SKEW] = {"rank_skew_ns", "skew between ranks", UNIT_NS},
    [METRIC_KERNELS] = {"kernels", "kernels", UNIT_COUNT, GATED},
    [METRIC_DEVICE_OPS] = {"device_ops", "device ops", UNIT_COUNT, GATED},
    [METRIC_LAUNCH_CALLS] = {"launch_calls", "launch calls", UNIT_COUNT, GATED},
    [METRIC_GRAPH_LAUNCHES] = {"graph_launches", "graph launches", UNIT_COUNT, .exact = true,
                               .neutral = true},
    [METRIC_LIBRARY_CALLS] = {"library_calls", "library calls", UNIT_COUNT, GATED},
    [METRIC_FLOPS] = {"flops", "FLOPs", UNIT_COUNT, GATED},
    [METRIC_D2H_COPIES] = {"d2h_copies", "downloads", UNIT_COUNT, GATED},
    [METRIC_D2H_BYTES] = {"d2h_bytes", "bytes downloaded", UNIT_BYTES, GATED},
    [METRIC_H2D_COPIES] = {"h2d_copies", "uploads", UNIT_COUNT, GATED},
    [METRIC_H2D_BYTES] = {"h2d_bytes", "bytes uploaded", UNIT_BYTES, GATED},
    [METRIC_D2D_COPIES] = {"d2d_copies", "device copies", UNIT_COUNT, GATED},
    [METRIC_D2D_BYTES] = {"d2d_bytes", "bytes copied on the device", UNIT_BYTES, GATED},
    [METRIC_PAGEABLE_COPIES] = {"pageable_copies", "pageable copies", UNIT_COUNT, GATED},
    [METRIC_MEMSETS] = {"memsets", "memsets", UNIT_COUNT, GATED},
    [METRIC_HOST_SYNCS] = {"host_syncs", "host syncs", UNIT_COUNT, GATED},
    [METRIC_SYNC_OPS] = {"sync_ops", "syncing ops", UNIT_COUNT, GATED},
    [METRIC_UNKNOWN_READS] = {"unknown_reads", "unknown reads", UNIT_COUNT, GATED},
    [METRIC_SLOW_CONV_FALLBACKS] = {"slow_conv_fallbacks", "slow-conv fallbacks", UNIT_COUNT,
                                    GATED},
    [METRIC_LAYOUT_TRANSPOSES] = {"layout_transposes", "layout transposes", UNIT_COUNT, GATED},
    [METRIC_CHANNELS_FIRST_CONVS] = {"channels_first_convs", "channels-first convolutions",
                                     UNIT_COUNT, GATED},
    [METRIC_COLLECTIVES] = {"collectives", "collectives", UNIT_COUNT, GATED},
    [METRIC_COLLECTIVE_BYTES] = {"collective_bytes", "bytes in collectives", UNIT_BYTES, GATED},
    [METRIC_ALLOCATIONS] = {"allocations", "allocations", UNIT_COUNT, GATED},
    [METRIC_MODULE_LOADS] = {"module_loads", "module loads", UNIT_COUNT, GATED},
    [METRIC_OPERATORS] = {"operators", "operators", UNIT_COUNT, .exact = true,
                          ACCEPT_WITHOUT_KERNELS},
    [METRIC_COMPILED_REGIONS] = {"compiled_regions", "compiled regions", UNIT_COUNT, GATED},
    [METRIC_COMPILATIONS] = {"compilations", "compilations", UNIT_COUNT, GATED},
    [METRIC_MODEL_NODES] = {"model_nodes", "graph nodes", UNIT_COUNT, GATED},
    [METRIC_CPU_FALLBACK_NODES] = {"cpu_fallback_nodes", "nodes on the host", UNIT_COUNT, GATED},
    [METRIC_PEAK_MEMORY] = {"peak_memory_bytes", "peak memory", UNIT_BYTES, GATED, COMBINE_MOST},
    [METRIC_ROOFLINE_SHARE] = {"roofline_share", "share of roofline", UNIT_SHARE,
                               .combining = COMBINE_MEDIAN, .higher_is_better = true},
    [METRIC_REL_L2] = {"rel_l2", "relative L2 error", UNIT_NONE, .combining = COMBINE_MOST},
    [METRIC_PSNR] = {"psnr_db", "PSNR", UNIT_DECIBELS, .combining = COMBINE_MEDIAN,
                     .higher_is_better = true},
    [METRIC_SSIM] = {"ssim", "SSIM", UNIT_NONE, .combining = COMBINE_MEDIAN,
                     .higher_is_better = true},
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
