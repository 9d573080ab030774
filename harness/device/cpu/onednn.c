#include "device/cpu/onednn.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "device/cpu/onednn_api.h"

/* Written once, by load(). */
static struct {
#define DECLARE(major, result, name, ...) result (*name)(__VA_ARGS__);
    DNNL_FUNCTIONS(DECLARE)
    void (*set_threads)(int count);
    int major;
    void *engine, *attributes;
    char description[64];
} dnnl;

static bool find(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool find_functions(void *library) {
    if (!find(library, "dnnl_version", &dnnl.version)) {
        return false;
    }
    dnnl.major = dnnl.version()->major;
    bool found = dnnl.major == 2 || dnnl.major == 3;
#define FIND(only, result, name, ...)                                                              \
    found &= find(library, "dnnl_" #name, &dnnl.name) | ((only) != 0 && (only) != dnnl.major);
    DNNL_FUNCTIONS(FIND)
    /* A build on TBB or on a pool has no switch that keeps it to its caller's thread. */
    unsigned runtime = dnnl.version()->cpu_runtime;
    return found && (runtime == DNNL_RUNTIME_SEQUENTIAL ||
                     (runtime == DNNL_RUNTIME_OPENMP &&
                      find(library, "omp_set_num_threads", &dnnl.set_threads)));
}

/* Our workers share out the work. OpenMP keeps its limit for each thread, and with a limit of one
 * it starts none, so a fork is safe too. */
static void keep_to_this_thread(void) {
    if (dnnl.set_threads) {
        dnnl.set_threads(1);
    }
}

static bool start(const char *name) {
    /* Under $OMP_PROC_BIND, loading OpenMP ties the loading thread to one core. */
    cpu_set_t cores;
    bool has_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library && has_cores) {
        sched_setaffinity(0, sizeof cores, &cores);
    }
    /* Without the strict mode, a variable could let FP32 products be taken in fewer bits. */
    return library && find_functions(library) &&
           !dnnl.engine_create(&dnnl.engine, DNNL_ENGINE_CPU, 0) &&
           !dnnl.primitive_attr_create(&dnnl.attributes) &&
           !dnnl.primitive_attr_set_scratchpad_mode(dnnl.attributes, DNNL_SCRATCHPAD_USER) &&
           !dnnl.primitive_attr_set_fpmath_mode(dnnl.attributes, DNNL_FPMATH_STRICT);
}

static void load(void) {
    const char *chosen = getenv("KGATE_ONEDNN");
    if (chosen && *chosen ? start(chosen) : start("libdnnl.so.3") || start("libdnnl.so.2")) {
        const dnnl_release *release = dnnl.version();
        snprintf(dnnl.description, sizeof dnnl.description, "oneDNN %d.%d.%d, %s instructions",
                 release->major, release->minor, release->patch,
                 onednn_has_bf16() ? "BF16" : "FP32");
    }
}

bool onednn_load(void) {
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    return onednn_description() != NULL;
}

const char *onednn_description(void) {
    return *dnnl.description ? dnnl.description : NULL;
}

bool onednn_has_bf16(void) {
    return (dnnl.get_effective_cpu_isa() & DNNL_ISA_AVX512_BF16) == DNNL_ISA_AVX512_BF16;
}

/* Kernels */

enum { PIXELS, WEIGHTS, ANY_WEIGHTS, SUMS, LAYOUTS };
enum { RANK = 4 };

typedef struct {
    void *plan, *primitive;
} operation;

struct onednn_kernel {
    void *layouts[LAYOUTS];
    operation packing, convolution;
};

/* Without `strides`, oneDNN chooses the order. NULL on failure. */
static void *layout_create(const dnnl_dims extents, int type, const dnnl_dims strides) {
    void *layout = NULL;
    if (dnnl.major > 2) {
        int failed =
            strides
                ? dnnl.memory_desc_create_with_strides(&layout, RANK, extents, type, strides)
                : dnnl.memory_desc_create_with_tag(&layout, RANK, extents, type, DNNL_FORMAT_ANY);
        return failed ? NULL : layout;
    }
    layout = calloc(1, DNNL_2_LAYOUT_BYTES);
    if (layout &&
        (strides ? dnnl.memory_desc_init_by_strides(layout, RANK, extents, type, strides)
                 : dnnl.memory_desc_init_by_tag(layout, RANK, extents, type, DNNL_FORMAT_ANY))) {
        free(layout);
        return NULL;
    }
    return layout;
}

/* [outer, height, width, channels] in memory. oneDNN always lists the channels second. */
static void *channels_last(int64_t outer, const int64_t size[2], int64_t channels, int type) {
    return layout_create(
        (dnnl_dims){outer, channels, size[0], size[1]}, type,
        (dnnl_dims){size[0] * size[1] * channels, 1, size[1] * channels, channels});
}

static bool describe_layouts(onednn_kernel *kernel, const onednn_shape *shape) {
    int type = shape->dtype == KG_BF16 ? DNNL_BF16 : DNNL_F32;
    const dnnl_dims weights = {shape->filters, shape->channels, shape->filter[0], shape->filter[1]};
    int64_t tap = shape->channels * shape->filters;
    void **layouts = kernel->layouts;
    layouts[PIXELS] = channels_last(1, shape->in, shape->channels, type);
    layouts[WEIGHTS] =
        shape->filters_last
            ? layout_create(weights, type,
                            (dnnl_dims){1, shape->filters, shape->filter[1] * tap, tap})
            : channels_last(shape->filters, shape->filter, shape->channels, type);
    layouts[ANY_WEIGHTS] = layout_create(weights, type, NULL);
    layouts[SUMS] = channels_last(1, shape->out, shape->filters, DNNL_F32);
    return layouts[PIXELS] && layouts[WEIGHTS] && layouts[ANY_WEIGHTS] && layouts[SUMS];
}

static bool plan_convolution(onednn_kernel *kernel, const onednn_shape *shape) {
    const dnnl_dims strides = {shape->stride[0], shape->stride[1]};
    const dnnl_dims none = {0};
    void **layouts = kernel->layouts;
    void **plan = &kernel->convolution.plan;
    if (dnnl.major > 2) {
        return !dnnl.convolution_forward_primitive_desc_create(
            plan, dnnl.engine, DNNL_FORWARD_INFERENCE, DNNL_CONVOLUTION_DIRECT, layouts[PIXELS],
            layouts[ANY_WEIGHTS], NULL, layouts[SUMS], strides, none, none, none, dnnl.attributes);
    }
    int64_t convolution[DNNL_2_CONVOLUTION_BYTES / sizeof(int64_t)];
    return !dnnl.convolution_forward_desc_init(
               convolution, DNNL_FORWARD_INFERENCE, DNNL_CONVOLUTION_DIRECT, layouts[PIXELS],
               layouts[ANY_WEIGHTS], NULL, layouts[SUMS], strides, none, none) &&
           !dnnl.primitive_desc_create(plan, convolution, dnnl.attributes, dnnl.engine, NULL);
}

static bool is_fast(const void *plan) {
    const char *name = NULL;
    return !dnnl.primitive_desc_query(plan, DNNL_QUERY_IMPLEMENTATION, 0, (void *)&name) &&
           !strstr(name, "ref");
}

static const void *packed_layout(const onednn_kernel *kernel) {
    return dnnl.primitive_desc_query_md(kernel->convolution.plan, DNNL_QUERY_WEIGHTS, 0);
}

static const void *scratch_layout(const operation *of) {
    return dnnl.primitive_desc_query_md(of->plan, DNNL_QUERY_SCRATCHPAD, 0);
}

onednn_kernel *onednn_kernel_create(const onednn_shape *shape) {
    keep_to_this_thread();
    onednn_kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel && describe_layouts(kernel, shape) && plan_convolution(kernel, shape) &&
        is_fast(kernel->convolution.plan) &&
        !dnnl.reorder_primitive_desc_create(&kernel->packing.plan, kernel->layouts[WEIGHTS],
                                            dnnl.engine, packed_layout(kernel), dnnl.engine,
                                            dnnl.attributes) &&
        !dnnl.primitive_create(&kernel->packing.primitive, kernel->packing.plan) &&
        !dnnl.primitive_create(&kernel->convolution.primitive, kernel->convolution.plan)) {
        return kernel;
    }
    onednn_kernel_destroy(kernel);
    return NULL;
}

static void operation_destroy(const operation *done) {
    if (done->primitive) {
        dnnl.primitive_destroy(done->primitive);
    }
    if (done->plan) {
        dnnl.primitive_desc_destroy(done->plan);
    }
}

void onednn_kernel_destroy(onednn_kernel *kernel) {
    if (!kernel) {
        return;
    }
    operation_destroy(&kernel->packing);
    operation_destroy(&kernel->convolution);
    for (int i = 0; i < LAYOUTS; i++) {
        if (dnnl.major == 2) {
            free(kernel->layouts[i]);
        } else if (kernel->layouts[i]) {
            dnnl.memory_desc_destroy(kernel->layouts[i]);
        }
    }
    free(kernel);
}

size_t onednn_packed_bytes(const onednn_kernel *kernel) {
    return dnnl.memory_desc_get_size(packed_layout(kernel));
}

size_t onednn_scratch_bytes(const onednn_kernel *kernel) {
    size_t packing = dnnl.memory_desc_get_size(scratch_layout(&kernel->packing));
    size_t convolution = dnnl.memory_desc_get_size(scratch_layout(&kernel->convolution));
    return packing > convolution ? packing : convolution;
}

typedef struct {
    int role;
    const void *layout;
    const void *data;
} operand;

enum { MOST_OPERANDS = 4 };

static bool execute(const operation *chosen, const operand *operands, int count) {
    keep_to_this_thread();
    dnnl_argument arguments[MOST_OPERANDS];
    int made = 0;
    while (made < count && !dnnl.memory_create(&arguments[made].memory, operands[made].layout,
                                               dnnl.engine, operands[made].data)) {
        arguments[made].role = operands[made].role;
        made++;
    }
    void *stream = NULL;
    bool done = made == count && !dnnl.stream_create(&stream, dnnl.engine, DNNL_STREAM_IN_ORDER);
    if (done) {
        done = !dnnl.primitive_execute(chosen->primitive, stream, count, arguments) &&
               !dnnl.stream_wait(stream);
        dnnl.stream_destroy(stream);
    }
    while (made > 0) {
        dnnl.memory_destroy(arguments[--made].memory);
    }
    return done;
}

bool onednn_pack(const onednn_kernel *kernel, const void *weights, void *packed, void *scratch) {
    const operand operands[] = {
        {DNNL_ARG_SOURCE, kernel->layouts[WEIGHTS], weights},
        {DNNL_ARG_DESTINATION, packed_layout(kernel), packed},
        {DNNL_ARG_SCRATCHPAD, scratch_layout(&kernel->packing), scratch},
    };
    return execute(&kernel->packing, operands, (int)COUNT_OF(operands));
}

bool onednn_convolve(const onednn_kernel *kernel, const void *pixels, void *packed, float *sums,
                     void *scratch) {
    const operand operands[] = {
        {DNNL_ARG_SOURCE, kernel->layouts[PIXELS], pixels},
        {DNNL_ARG_WEIGHTS, packed_layout(kernel), packed},
        {DNNL_ARG_DESTINATION, kernel->layouts[SUMS], sums},
        {DNNL_ARG_SCRATCHPAD, scratch_layout(&kernel->convolution), scratch},
    };
    return execute(&kernel->convolution, operands, (int)COUNT_OF(operands));
}
