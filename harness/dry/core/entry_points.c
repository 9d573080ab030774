/* The ways to find the driver's functions by name, and the driver's private tables, which every
 * copy of NVIDIA's runtime asks for as it starts and which the stand-in does not have. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdio.h>

#include "base/array.h"
#include "collect/library/emit.h"
#include "dry/core/fence.h"
#include "dry/core/process.h"
#include "dry/core/traps.h"

/* Functions whose arguments changed after their second version, newest first. */
static const struct {
    const char *name;
    int since;
    const char *versioned;
} changes[] = {
    {"cuCtxCreate", 12050, "cuCtxCreate_v4"},
    {"cuCtxCreate", 11040, "cuCtxCreate_v3"},
    {"cuStreamGetCaptureInfo", 12030, "cuStreamGetCaptureInfo_v3"},
    {"cuGetProcAddress", 12000, "cuGetProcAddress_v2"},
    {"cuGetProcAddress", 0, "cuGetProcAddress"},
};

static void *driver_function(const char *name, int version) {
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        if (strcmp(name, changes[i].name) == 0 && version >= changes[i].since) {
            return fence_own_function(changes[i].versioned);
        }
    }
    char second[128];
    snprintf(second, sizeof second, "%s_v2", name);
    void *function = fence_own_function(second);
    return function ? function : fence_own_function(name);
}

DRY_EXPORT cuda_error cuGetProcAddress_v2(const char *name, void **function, int version,
                                          uint64_t flags, int *outcome) {
    *function = driver_function(name, version);
    *function = *function ? *function : trap_for(name, CUDA_NOT_SUPPORTED);
    SET_IF_WANTED(outcome, 0);
    return CUDA_OK;
}
DRY_ALSO(cuGetProcAddress_v2, cudaGetDriverEntryPointByVersion);

DRY_EXPORT cuda_error cuGetProcAddress(const char *name, void **function, int version,
                                       uint64_t flags) {
    return cuGetProcAddress_v2(name, function, version, flags, NULL);
}

DRY_EXPORT cuda_error cudaGetDriverEntryPoint(const char *name, void **function, uint64_t flags,
                                              int *outcome) {
    return cuGetProcAddress_v2(name, function, dry_runtime_version(), flags, outcome);
}

static bool is_one_of(const char *file, const char *const *starts) {
    while (*starts && strncmp(file, *starts, strlen(*starts)) != 0) {
        starts++;
    }
    return *starts != NULL;
}

/* The function by which the program entered the library that `inner` lies in. */
static const char *entry_of(const Dl_info *inner) {
    void *frames[64];
    const char *name = NULL;
    int count = backtrace(frames, COUNT_OF(frames));
    for (int i = 0; i < count; i++) {
        Dl_info place;
        if (dladdr(frames[i], &place) && place.dli_fbase == inner->dli_fbase && place.dli_sname) {
            name = place.dli_sname;
        }
    }
    return name ? name : "a function";
}

DRY_EXPORT cuda_error cuGetExportTable(const void **table) {
    /* Profilers and compilers do no device work, and go on without a driver. */
    static const char *const idle[] = {"libcupti", "libnvperf", "libnvrtc", "libnvJitLink",
                                       "libnvvm",  "ptxas",     "nvlink",   NULL};
    static const char *const libraries[] = {
        "libcudart",   "libcublas",   "libcudnn",    "libcufft",   "libcurand",
        "libcusolver", "libcusparse", "libcufile",   "libnccl",    "libnvshmem",
        "libnvjpeg",   "libnpp",      "libcutensor", "libnvinfer", NULL};
    Dl_info caller = {0};
    bool known = dladdr(__builtin_return_address(0), &caller) && caller.dli_fname;
    const char *file = known ? basename(caller.dli_fname) : program_invocation_short_name;
    failure line;
    *table = NULL;
    if (fence_is_asking() || is_one_of(file, idle)) {
        return CUDA_NOT_SUPPORTED;
    }
    if (!dlsym(dlopen(NULL, RTLD_LAZY), "kgate_dry_start")) {
        failure_set(&line, "LD_PRELOAD was replaced, so the program missed the dry run's stand-in; "
                           "add to that variable, or set it outside kgate");
    } else if (is_one_of(file, libraries)) {
        failure_set(&line, "the dry run does not model %s of %s" UNMODELLED_REMEDY,
                    entry_of(&caller), file);
    } else {
        failure_set(&line,
                    "%s has the CUDA runtime linked in statically, which a dry run cannot stand in "
                    "for; link it with nvcc -cudart shared, or record on a GPU",
                    file);
    }
    /* That runtime will not ask again, so this loss holds for the rest of the process. */
    kgate_lose(line.message);
    return CUDA_NOT_SUPPORTED;
}
