#include "dry/core/fence.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/array.h"
#include "dry/core/imports.h"
#include "dry/core/library.h"
#include "dry/core/traps.h"

typedef void *symbol_finder(void *handle, const char *name);

typedef struct {
    const char *file, *prefix; /* how the names of its files and of its functions start */
    int not_supported;
} fenced_library;

static const fenced_library fenced[] = {
    {"libcudart", "cuda", 801},     {"libcudart", "__cuda", 801},    {"libcublas", "cublas", 15},
    {"libcudnn", "cudnn", 3000},    {"libnccl", "nccl", 5},          {"libcufft", "cufft", 16},
    {"libcusolver", "cusolver", 9}, {"libcusparse", "cusparse", 10}, {"libnvidia-ml", "nvml", 3},
    {"libcuda.", "cu", 801},
};
static const fenced_library *const driver = &fenced[COUNT_OF(fenced) - 1];
static const fenced_library *const nvml = &fenced[COUNT_OF(fenced) - 2];

static atomic_int runtime_version;
static atomic_bool seen_pytorch, seen_onnx;
static _Thread_local bool asking;

static bool starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

static bool ends_with(const char *string, const char *end) {
    size_t length = strlen(string);
    return length >= strlen(end) && strcmp(string + length - strlen(end), end) == 0;
}

static symbol_finder *system_dlsym(void) {
    /* Since glibc 2.34, and before it on x86-64 and on AArch64. */
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static symbol_finder *_Atomic found;
    for (size_t i = 0; i < COUNT_OF(versions) && !found; i++) {
        found = __extension__(symbol_finder *) dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    }
    return found;
}

/* Leaves no error for the program's next dlerror(). */
static void *look_up(void *handle, const char *name) {
    void *function = handle ? system_dlsym()(handle, name) : NULL;
    if (!function) {
        dlerror();
    }
    return function;
}

void *fence_own_function(const char *name) {
    static void *_Atomic own[2];
    bool of_nvml = starts_with(name, nvml->prefix);
    if (!own[of_nvml]) {
        own[of_nvml] =
            dlopen(of_nvml ? "libnvidia-ml.so.1" : "libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    }
    char plain[128];
    bool per_thread = ends_with(name, "_ptsz") || ends_with(name, "_ptds");
    snprintf(plain, sizeof plain, "%.*s", (int)(strlen(name) - (per_thread ? 5 : 0)), name);
    return look_up(own[of_nvml], plain);
}

static const fenced_library *owner_of(const char *name) {
    for (const fenced_library *library = fenced; library <= driver; library++) {
        if (starts_with(name, library->prefix)) {
            bool is_word = library == driver && (name[2] < 'A' || name[2] > 'Z');
            return is_word ? NULL : library;
        }
    }
    return NULL;
}

static bool lies_in(const fenced_library *library, const void *function) {
    Dl_info place;
    return function && dladdr(function, &place) && place.dli_fname &&
           starts_with(basename(place.dli_fname), library->file);
}

static bool needs_no_device(const char *name) {
    static const char *const endings[] = {"GetVersion",      "GetProperty",  "ErrorString",
                                          "ErrorName",       "StatusString", "StatusName",
                                          "GetCudartVersion"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (ends_with(name, endings[i])) {
            return true;
        }
    }
    return false;
}

static int nvml_not_supported(void) {
    return nvml->not_supported;
}

/* `theirs` is NVIDIA's function of that name, or NULL. */
static void *substitute(const fenced_library *library, const char *name, void *theirs) {
    void *own = fence_own_function(name);
    if (own) {
        return own;
    }
    if (library == nvml) {
        return __extension__(void *) nvml_not_supported;
    }
    return library != driver && needs_no_device(name) ? theirs
                                                      : trap_for(name, library->not_supported);
}

__attribute__((noinline)) static void *find_fenced(const fenced_library *library, void *handle,
                                                   const char *name) {
    void *found = look_up(handle, name);
    bool asks_stand_in = !found && library == driver && look_up(handle, "kgate_dry_start");
    return asks_stand_in || lies_in(library, found) ? substitute(library, name, found)
                                                    : system_dlsym()(handle, name);
}

/* The system's dlsym searches on behalf of whoever its return address names. So the last call must
 * be a jump, and this file is always optimized. */
DRY_EXPORT void *dlsym(void *restrict handle, const char *restrict name) {
    const fenced_library *library =
        handle == RTLD_NEXT || handle == RTLD_DEFAULT ? NULL : owner_of(name);
    return library ? find_fenced(library, handle, name) : system_dlsym()(handle, name);
}

static void *redirect_import(void *importer, const char *name) {
    /* Where the stand-in was loaded late, the loader has bound this one to libc. */
    if (strcmp(name, "dlsym") == 0) {
        return __extension__(void *) dlsym;
    }
    const fenced_library *library = owner_of(name);
    if (!library) {
        return NULL;
    }
    void *theirs = look_up(importer, name);
    theirs = theirs ? theirs : system_dlsym()(RTLD_DEFAULT, name);
    dlerror();
    return lies_in(library, theirs) ? substitute(library, name, theirs) : NULL;
}

static void ask_version(void *runtime) {
    int (*get)(int *) = __extension__(int (*)(int *)) look_up(runtime, "cudaRuntimeGetVersion");
    int version = 0;
    asking = true;
    if (get && get(&version) == 0 && version > runtime_version) {
        runtime_version = version;
    }
    asking = false;
}

static void visit(const loaded_object *object) {
    const char *file = basename(object->path);
    if (starts_with(file, "libtorch_python")) {
        seen_pytorch = true;
    }
    if (starts_with(file, ONNX_PROVIDER_FILE)) {
        seen_onnx = true;
    }
    if (starts_with(file, "libcudart")) {
        ask_version(object->handle);
    }
    for (const fenced_library *library = fenced; library <= driver; library++) {
        if (starts_with(file, library->file)) {
            return;
        }
    }
    imports_rewrite(object, redirect_import);
}

void fence_new_libraries(void) {
    if (!asking) {
        imports_visit_if_changed(visit);
    }
}

int fence_runtime_version(void) {
    fence_new_libraries();
    return runtime_version > 0 ? runtime_version : 12000;
}

bool fence_has_seen_pytorch(void) {
    return seen_pytorch;
}

bool fence_has_seen_onnx(void) {
    return seen_onnx;
}

bool fence_is_asking(void) {
    return asking;
}
