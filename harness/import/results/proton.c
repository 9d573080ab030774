/* The .hatchet file of Triton's Proton: [tree, devices]. A kernel's node has its launches and their
 * summed time. The root and each scope become a result, with all the kernels below it. */
#include <math.h>

#include "import/benchmark.h"

/* Early releases spell the metrics with capitals. */
static double metric_of(const json_t *node, const char *key, const char *early_key) {
    const json_t *metrics = json_object_get(node, "metrics");
    return value_number(metrics, json_object_get(metrics, key) ? key : early_key);
}

static const char *name_of(const json_t *node) {
    return value_string(json_object_get(node, "frame"), "name");
}

/* Proton's own kernels, which work out the metadata of a launch. */
static bool is_own(const json_t *node) {
    return string_starts_with(name_of(node), "__proton_launch_metadata");
}

/* `totals` maps a kernel's name to its launches and their time. */
static status sum_kernels(const json_t *node, json_t *totals, failure *why) {
    double count = metric_of(node, "count", "Count");
    double time_ns = metric_of(node, "time (ns)", "Time (ns)");
    if (count > 0 && !isnan(time_ns)) {
        const json_t *earlier = json_object_get(totals, name_of(node));
        count += json_number_value(json_array_get(earlier, 0));
        time_ns += json_number_value(json_array_get(earlier, 1));
        if (count > UINT32_MAX || time_ns < 0 || time_ns > 0x1p53) {
            return FAIL(why, STATUS_BAD_INPUT, "the figures of '%s' are out of range",
                        name_of(node));
        }
        if (json_object_set_new(totals, name_of(node), json_pack("[f, f]", count, time_ns)) != 0) {
            return FAIL_MEMORY(why);
        }
    }
    const json_t *children = json_object_get(node, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const json_t *child = json_array_get(children, i);
        TRY(is_own(child) ? STATUS_OK : sum_kernels(child, totals, why));
    }
    return STATUS_OK;
}

static status add_result(import_job *job, const char *path, json_t *totals, failure *why) {
    if (!path && json_object_size(totals) == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "it is a profile of Proton without any kernel");
    }
    TRY(benchmark_begin(job, path, why));
    run_result *result = benchmark_result(job);
    double count = 0;
    double time_ns = 0;
    const char *name;
    json_t *figures;
    result->whole_instances = 1;
    json_object_foreach(totals, name, figures) {
        result_kernel *kernel = ARRAY_PUSH(&result->kernels);
        count_stretch all = {(uint32_t)json_number_value(json_array_get(figures, 0)), 1};
        if (!kernel || !ARRAY_APPEND(&kernel->per_instance, all)) {
            return FAIL_MEMORY(why);
        }
        kernel->name = run_copy(job->run, name);
        kernel->count = all.count;
        kernel->time_ns = (int64_t)json_number_value(json_array_get(figures, 1));
        count += all.count;
        time_ns += (double)kernel->time_ns;
    }
    benchmark_metric(job, "kernels", count, false);
    benchmark_metric(job, "kernel_time_ns", time_ns, false);
    return STATUS_OK;
}

/* The scanner's limit on nesting bounds the recursion. */
static status add_scope(import_job *job, const json_t *node, const char *path, failure *why) {
    json_t *totals = json_object();
    status outcome = totals ? sum_kernels(node, totals, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        outcome = add_result(job, path, totals, why);
    }
    json_decref(totals);
    const json_t *children = json_object_get(node, "children");
    for (size_t i = 0; outcome == STATUS_OK && i < json_array_size(children); i++) {
        const json_t *child = json_array_get(children, i);
        if (json_array_size(json_object_get(child, "children")) > 0 && !is_own(child)) {
            text inner = {0};
            text_format(&inner, "%s%s%s", path ? path : "", path ? "/" : "", name_of(child));
            outcome = add_scope(job, child, text_string(&inner), why);
            text_free(&inner);
        }
    }
    return outcome;
}

static status add_tree(import_job *job, json_t *root, failure *why) {
    const json_t *devices = json_array_get(root, 1);
    benchmark_device(job,
                     json_object_get(devices, "CUDA")  ? "cuda"
                     : json_object_get(devices, "HIP") ? "rocm"
                                                       : "",
                     "");
    return add_scope(job, json_array_get(root, 0), NULL, why);
}

static status read_proton(import_job *job, failure *why) {
    return values_read(job, 0, add_tree, why);
}

const importer proton_importer = {"Proton", read_proton,
                                  .marks = {"\"children\"", "\"frame\"", "\"metrics\""}};
