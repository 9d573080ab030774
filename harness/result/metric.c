#include "result/metric.h"

#include <stdio.h>

#include "base/text.h"

const metric_info metric_table[] = {
    {"latency_ns", "latency", UNIT_NS, false, false},
    {"device_time_ns", "device time", UNIT_NS, false, false},
    {"host_time_ns", "host time", UNIT_NS, false, false},
    {"kernel_time_ns", "kernel time", UNIT_NS, false, false},
    {"kernels", "kernels", UNIT_COUNT, true, false},
    {"device_ops", "device ops", UNIT_COUNT, true, false},
    {"launch_calls", "launch calls", UNIT_COUNT, true, false},
    {"graph_launches", "graph launches", UNIT_COUNT, true, false},
    {"d2h_copies", "downloads", UNIT_COUNT, true, false},
    {"d2h_bytes", "bytes downloaded", UNIT_BYTES, true, false},
    {"h2d_copies", "uploads", UNIT_COUNT, true, false},
    {"h2d_bytes", "bytes uploaded", UNIT_BYTES, true, false},
    {"d2d_copies", "device copies", UNIT_COUNT, true, false},
    {"pageable_copies", "pageable copies", UNIT_COUNT, true, false},
    {"memsets", "memsets", UNIT_COUNT, true, false},
    {"host_syncs", "host syncs", UNIT_COUNT, true, false},
    {"sync_ops", "syncing ops", UNIT_COUNT, true, false},
    {"slow_conv_fallbacks", "slow-conv fallbacks", UNIT_COUNT, true, false},
    {"layout_transposes", "layout transposes", UNIT_COUNT, true, false},
    {"allocations", "allocations", UNIT_COUNT, true, false},
    {"module_loads", "module loads", UNIT_COUNT, true, false},
    {"model_nodes", "graph nodes", UNIT_COUNT, true, false},
    {"cpu_fallback_nodes", "nodes on the host", UNIT_COUNT, true, false},
    {"peak_memory_bytes", "peak memory", UNIT_BYTES, true, false},
    {"roofline_share", "share of roofline", UNIT_SHARE, false, true},
    {"rel_l2", "relative L2 error", UNIT_NONE, false, false},
    {"psnr_db", "PSNR", UNIT_DECIBELS, false, true},
    {"ssim", "SSIM", UNIT_NONE, false, true},
    {0},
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
