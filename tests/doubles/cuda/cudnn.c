/* cuDNN without a GPU. Descriptors, heuristics and plans are the real library's, made for a
 * described H100 in place of a handle. Only the handle and cudnnBackendExecute are pretended.
 *
 * Two more switches pick a plan by its number since the handle was made, from 1:
 *     fast-plan=N    by the events, every other plan takes an hour
 *     split-plan=N   it queues two kernels under capture, where the others queue one
 */
#include <cudnn.h>
#include <dlfcn.h>
#include <stdio.h>

#include "base/array.h"
#include "base/clock.h"
#include "device/cuda/cudnn_calls.h"
#include "tests/doubles/cuda/captures.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { X, W, Y, TENSORS, MOST_DIMS = 5, MOST_DESCRIPTORS = 1024 };

static const char h100[] =
    "{\"deviceVer\":900,\"driverVer\":13000,\"cudaDeviceId\":0,\"deviceName\":\"NVIDIA H100\","
    "\"multiProcessorCount\":132,\"warpSize\":32,\"maxSharedMemoryPerBlock\":49152,"
    "\"maxSharedMemoryPerBlockOptin\":232448,\"reservedSharedMemoryPerBlock\":1024,"
    "\"maxRegistersPerSM\":65536,\"regsPerBlock\":65536,\"maxCtasPerSM\":32,"
    "\"maxThreadsPerBlock\":1024,\"maxThreadsPerSM\":2048,\"maxBlockSize\":[1024,1024,64],"
    "\"maxGridSize\":[2147483647,65535,65535],\"totalGlobalMem\":85028372480,"
    "\"l2CacheSize\":52428800,\"smClockRateKHz\":1980000,\"memClockRateKHz\":2619000,"
    "\"supportCoopLaunch\":1,\"pciDeviceId\":0,\"isTccDriver\":0}";

struct cudnnContext {
    cudaStream_t stream;
};

typedef struct {
    cudnnDataType_t type;
    int64_t dims[MOST_DIMS], strides[MOST_DIMS], id, alignment;
} tensor;

typedef struct {
    cudnnDataType_t sums;
    cudnnConvolutionMode_t mode;
    int64_t rank, before[3], after[3], dilation[3], stride[3];
} geometry;

/* Passed on from each descriptor to those that are built from it. */
typedef struct {
    tensor tensors[TENSORS];
    geometry conv;
    float alpha, beta;
} problem;

typedef struct {
    cudnnBackendDescriptorType_t type;
    cudnnBackendDescriptor_t real;
    bool has_handle, fails;
    int64_t number;
    bool narrows; /* a plan whose engine has tensor cores or converts its inputs */
    problem work; /* a tensor keeps itself as X */
    int64_t ids[TENSORS];
    void *addresses[TENSORS], *workspace;
} shadow;

typedef struct {
    cudnnBackendAttributeName_t name;
    size_t offset, item_bytes, most;
} kept_attribute;

#define KEEP(name, member, type, most)                                                             \
    { CUDNN_ATTR_##name, offsetof(shadow, member), sizeof(type), most }

static const kept_attribute kept[] = {
    KEEP(TENSOR_DATA_TYPE, work.tensors[X].type, cudnnDataType_t, 1),
    KEEP(TENSOR_DIMENSIONS, work.tensors[X].dims, int64_t, MOST_DIMS),
    KEEP(TENSOR_STRIDES, work.tensors[X].strides, int64_t, MOST_DIMS),
    KEEP(TENSOR_UNIQUE_ID, work.tensors[X].id, int64_t, 1),
    KEEP(TENSOR_BYTE_ALIGNMENT, work.tensors[X].alignment, int64_t, 1),
    KEEP(CONVOLUTION_COMP_TYPE, work.conv.sums, cudnnDataType_t, 1),
    KEEP(CONVOLUTION_CONV_MODE, work.conv.mode, cudnnConvolutionMode_t, 1),
    KEEP(CONVOLUTION_SPATIAL_DIMS, work.conv.rank, int64_t, 1),
    KEEP(CONVOLUTION_PRE_PADDINGS, work.conv.before, int64_t, 3),
    KEEP(CONVOLUTION_POST_PADDINGS, work.conv.after, int64_t, 3),
    KEEP(CONVOLUTION_DILATIONS, work.conv.dilation, int64_t, 3),
    KEEP(CONVOLUTION_FILTER_STRIDES, work.conv.stride, int64_t, 3),
    KEEP(OPERATION_CONVOLUTION_FORWARD_ALPHA, work.alpha, float, 1),
    KEEP(OPERATION_CONVOLUTION_FORWARD_BETA, work.beta, float, 1),
    KEEP(VARIANT_PACK_UNIQUE_IDS, ids, int64_t, TENSORS),
    KEEP(VARIANT_PACK_DATA_POINTERS, addresses, void *, TENSORS),
    KEEP(VARIANT_PACK_WORKSPACE, workspace, void *, 1),
};

static cudnn_calls real;
static cudnnBackendDescriptor_t device;
static int64_t plan_count;

void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

static void ignore_leaks(void) {
    if (__lsan_disable) {
        __lsan_disable();
    }
}

static cudnnStatus_t heed_leaks(cudnnStatus_t code) {
    if (__lsan_enable) {
        __lsan_enable();
    }
    return code;
}

/* The real library leaks as it plans. A descriptor that the plug-in leaks shows as its shadow. */
#define REAL(member, ...) (ignore_leaks(), heed_leaks(real.member(__VA_ARGS__)))

static void bind(void *library, void *member, const char *name) {
    void *address = dlsym(library, name);
    REQUIRE(address, "the real cuDNN lacks %s", name);
    memcpy(member, &address, sizeof address);
}

__attribute__((constructor)) static void load_real(void) {
    char path[4096];
    const char *toolkit = getenv("CUDA_HOME");
    snprintf(path, sizeof path, "%s/lib64/libcudnn.so.9", toolkit ? toolkit : "/usr/local/cuda");
    void *library = dlopen(path, RTLD_NOW);
    library = library ? library : dlopen("libcudnn.so.9", RTLD_NOW);
    REQUIRE(library, "the real cuDNN does not load: %s", dlerror());
    bind(library, &real.version, "cudnnGetVersion");
    bind(library, &real.error_name, "cudnnGetErrorString");
    bind(library, &real.last_error, "cudnnGetLastErrorString");
    bind(library, &real.create, "cudnnBackendCreateDescriptor");
    bind(library, &real.destroy, "cudnnBackendDestroyDescriptor");
    bind(library, &real.set, "cudnnBackendSetAttribute");
    bind(library, &real.get, "cudnnBackendGetAttribute");
    bind(library, &real.finalize, "cudnnBackendFinalize");
}

size_t cudnnGetVersion(void) {
    return real.version();
}

const char *cudnnGetErrorString(cudnnStatus_t status_code) {
    return real.error_name(status_code);
}

void cudnnGetLastErrorString(char *message, size_t max_size) {
    real.last_error(message, max_size);
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
    REQUIRE(device || (!REAL(create, CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &device) &&
                       !REAL(set, device, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                             CUDNN_TYPE_CHAR, sizeof h100, h100) &&
                       !REAL(finalize, device)),
            "the real cuDNN does not take this description of an H100");
    plan_count = 0;
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_ALLOC_FAILED;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
    free(handle);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
    handle->stream = streamId;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t *descriptor) {
    shadow *fresh = calloc(1, sizeof *fresh);
    REQUIRE(fresh && !REAL(create, descriptorType, &fresh->real), "no descriptor %d",
            descriptorType);
    fresh->type = descriptorType;
    *descriptor = fresh;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
    shadow *own = descriptor;
    cudnnStatus_t code = real.destroy(own->real);
    free(own);
    return code;
}

static bool narrows(cudnnBackendDescriptor_t config) {
    cudnnBackendDescriptor_t engine = NULL;
    cudnnBackendNumericalNote_t notes[CUDNN_NUMERICAL_NOTE_TYPE_COUNT];
    int64_t count = 0;
    REQUIRE(!REAL(create, CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine) &&
                !REAL(get, config, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                      &count, &engine) &&
                !REAL(get, engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                      COUNT_OF(notes), &count, notes),
            "that configuration has no engine");
    real.destroy(engine);
    for (int64_t i = 0; i < count; i++) {
        if (notes[i] == CUDNN_NUMERICAL_NOTE_TENSOR_CORE ||
            notes[i] == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) {
            return true;
        }
    }
    return false;
}

static void inherit(shadow *own, cudnnBackendAttributeName_t name, const shadow *part) {
    switch (name) {
    case CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X:
        own->work.tensors[X] = part->work.tensors[X];
        break;
    case CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W:
        own->work.tensors[W] = part->work.tensors[X];
        break;
    case CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y:
        own->work.tensors[Y] = part->work.tensors[X];
        break;
    case CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC:
        own->work.conv = part->work.conv;
        break;
    default:
        own->work = part->work;
        own->narrows = name == CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG && narrows(part->real);
    }
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t elementCount, const void *arrayOfElements) {
    shadow *own = descriptor;
    if (attributeType == CUDNN_TYPE_HANDLE) {
        REQUIRE(elementCount == 1 && *(const cudnnHandle_t *)arrayOfElements, "that is no handle");
        own->has_handle = attributeName == CUDNN_ATTR_OPERATIONGRAPH_HANDLE ||
                          attributeName == CUDNN_ATTR_EXECUTION_PLAN_HANDLE;
        return CUDNN_STATUS_SUCCESS;
    }
    if (attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
        REQUIRE(elementCount == 1, "only graphs of one operation are modelled");
        const shadow *part = *(shadow *const *)arrayOfElements;
        inherit(own, attributeName, part);
        return REAL(set, own->real, attributeName, attributeType, 1, &part->real);
    }
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (kept[i].name == attributeName) {
            REQUIRE((size_t)elementCount <= kept[i].most, "attribute %d is long", attributeName);
            memcpy((char *)own + kept[i].offset, arrayOfElements,
                   (size_t)elementCount * kept[i].item_bytes);
        }
    }
    return REAL(set, own->real, attributeName, attributeType, elementCount, arrayOfElements);
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
    shadow *own = descriptor;
    bool is_plan = own->type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
    REQUIRE(own->has_handle == (is_plan || own->type == CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR),
            "graphs and plans need a handle, and nothing else takes one");
    if (is_plan || own->type == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR) {
        REQUIRE(
            !REAL(set, own->real,
                  is_plan ? CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP : CUDNN_ATTR_ENGINEHEUR_DEVICEPROP,
                  CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &device),
            "the H100's description was refused");
    }
    cudnnStatus_t code = REAL(finalize, own->real);
    if (is_plan && code == CUDNN_STATUS_SUCCESS) {
        own->number = ++plan_count;
        own->fails = own->number <= machine_switch("bad-engines", 0);
    }
    return code;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t const descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t *elementCount,
                                       void *arrayOfElements) {
    const shadow *own = descriptor;
    cudnnBackendDescriptor_t parts[MOST_DESCRIPTORS];
    if (attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR && arrayOfElements) {
        REQUIRE(requestedElementCount <= MOST_DESCRIPTORS, "too many descriptors");
        for (int64_t i = 0; i < requestedElementCount; i++) {
            shadow *part = ((shadow **)arrayOfElements)[i];
            part->work = own->work;
            parts[i] = part->real;
        }
        arrayOfElements = parts;
    }
    return REAL(get, own->real, attributeName, attributeType, requestedElementCount, elementCount,
                arrayOfElements);
}

/* Whether the tensor is dense when its axes are stored in the layout's order. */
static bool is_dense(const tensor *shape, int64_t rank, kg_layout layout, int64_t *count) {
    static const int orders[][2][MOST_DIMS] = {
        [KG_CHANNELS_FIRST] = {{3, 2, 1, 0}, {4, 3, 2, 1, 0}},
        [KG_CHANNELS_LAST] = {{1, 3, 2, 0}, {1, 4, 3, 2, 0}}};
    *count = 1;
    for (int64_t i = 0; i < rank + 2; i++) {
        int axis = orders[layout][rank - 2][i];
        if (shape->strides[axis] != *count) {
            return false;
        }
        *count *= shape->dims[axis];
    }
    return true;
}

static kg_conv_args arguments_of(const problem *work) {
    const tensor *x = &work->tensors[X];
    const tensor *w = &work->tensors[W];
    const geometry *conv = &work->conv;
    int64_t count = 0;
    REQUIRE(work->alpha == 1 && work->beta == 0 && conv->sums == CUDNN_DATA_FLOAT &&
                conv->mode == CUDNN_CROSS_CORRELATION,
            "that is no plain cross-correlation with FP32 sums");
    bool first = is_dense(x, conv->rank, KG_CHANNELS_FIRST, &count) &&
                 is_dense(w, conv->rank, KG_CHANNELS_FIRST, &count) &&
                 is_dense(&work->tensors[Y], conv->rank, KG_CHANNELS_FIRST, &count);
    kg_conv_args args = {
        .dtype = x->type == CUDNN_DATA_BFLOAT16 ? KG_BF16
                 : x->type == CUDNN_DATA_HALF   ? KG_F16
                                                : KG_F32,
        .layout = first ? KG_CHANNELS_FIRST : KG_CHANNELS_LAST,
        .spatial_rank = (int)conv->rank,
        .batch = x->dims[0],
        .in_channels = x->dims[1],
        .out_channels = w->dims[0],
    };
    for (int64_t axis = 0; axis < conv->rank; axis++) {
        REQUIRE(conv->before[axis] == conv->after[axis] && conv->dilation[axis] == 1,
                "uneven padding and dilation are not modelled");
        args.size[axis] = x->dims[2 + axis];
        args.filter[axis] = w->dims[2 + axis];
        args.stride[axis] = conv->stride[axis];
        args.padding[axis] = conv->before[axis];
    }
    return args;
}

static void *address_of(const tensor *shape, const shadow *pack, const kg_conv_args *args) {
    int64_t count = 0;
    REQUIRE(is_dense(shape, args->spatial_rank, args->layout, &count), "mixed or sparse layouts");
    for (size_t i = 0; i < TENSORS; i++) {
        if (pack->ids[i] == shape->id) {
            machine_require_device(pack->addresses[i], (size_t)count * kg_dtype_bytes(args->dtype),
                                   (size_t)shape->alignment, "a convolution's tensor");
            return pack->addresses[i];
        }
    }
    machine_breach("the variant pack lacks a tensor");
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
    const shadow *plan = executionPlan;
    const shadow *pack = variantPack;
    int64_t count = 0;
    int64_t workspace_bytes = 0;
    REQUIRE(!REAL(get, plan->real, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1,
                  &count, &workspace_bytes),
            "that is no finalized plan");
    if (workspace_bytes > 0) {
        machine_require_device(pack->workspace, (size_t)workspace_bytes, 16, "cuDNN's workspace");
    }
    kg_conv_args args = arguments_of(&plan->work);
    REQUIRE(args.dtype != KG_F32 || !plan->narrows, "this FP32 convolution would run in TF32");
    args.x = address_of(&plan->work.tensors[X], pack, &args);
    args.weight = address_of(&plan->work.tensors[W], pack, &args);
    args.out = address_of(&plan->work.tensors[Y], pack, &args);
    if (plan->fails) {
        return CUDNN_STATUS_EXECUTION_FAILED;
    }
    if (handle->stream->capture) {
        capture_kernels(handle->stream, plan->number == machine_switch("split-plan", 0) ? 2 : 1);
        return CUDNN_STATUS_SUCCESS;
    }
    if (plan->number != machine_switch("fast-plan", plan->number)) {
        machine_skip_ns(3600 * NS_PER_SECOND);
    }
    machine_conv(handle->stream, &args);
    return CUDNN_STATUS_SUCCESS;
}
