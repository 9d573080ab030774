#include "base/cuda_libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"

typedef struct {
    const char *title, *variable;
    const char *sonames[3]; /* one, or CUDA 13's and 12's; NULL-terminated */
    const char *remedy;
    bool from_driver; /* installed with the driver: a toolkit has only a stub of it */
} library_facts;

static const library_facts known[] = {
    [CUDA_LIBRARY_DRIVER] = {"the NVIDIA driver",
                             "KGATE_DRIVER_LIBRARY",
                             {"libcuda.so.1"},
                             "install it, or start the container with --gpus all",
                             true},
    [CUDA_LIBRARY_NVML] = {"NVML",
                           "KGATE_NVML_LIBRARY",
                           {"libnvidia-ml.so.1"},
                           "install the NVIDIA driver's utilities",
                           true},
    [CUDA_LIBRARY_CUPTI] = {"CUPTI",
                            "KGATE_CUPTI_LIBRARY",
                            {"libcupti.so.13", "libcupti.so.12"},
                            "install the CUDA toolkit or the wheel nvidia-cuda-cupti"},
    [CUDA_LIBRARY_CUBLAS] = {"cuBLAS",
                             "KGATE_CUBLAS_LIBRARY",
                             {"libcublas.so.13", "libcublas.so.12"},
                             "install the CUDA toolkit or the wheel nvidia-cublas"},
    [CUDA_LIBRARY_CUBLAS_LT] = {"cuBLASLt",
                                "KGATE_CUBLASLT_LIBRARY",
                                {"libcublasLt.so.13", "libcublasLt.so.12"},
                                "install the CUDA toolkit or the wheel nvidia-cublas"},
    [CUDA_LIBRARY_CUDNN] = {"cuDNN 9",
                            "KGATE_CUDNN_LIBRARY",
                            {"libcudnn.so.9"},
                            "install the package libcudnn9-cuda-13 or the wheel nvidia-cudnn-cu13"},
};

/* Glob patterns, under a toolkit, a conda environment or a Python's prefix. */
static const char *const prefix_layouts[] = {
    "lib/python3*/*-packages/nvidia/*/lib",
    "local/lib/python3*/*-packages/nvidia/*/lib",
    "lib64/python3*/site-packages/nvidia/*/lib",
    "lib64",
    "lib",
    "targets/*/lib",
    "extras/CUPTI/lib64",
};

typedef struct {
    const library_facts *facts;
    const char *const *sonames; /* those that suit the process */
    cuda_library *library;
    failure first_refusal; /* of a file that is there and does not load */
} search;

typedef bool place_search(search *state, const char *place);

static bool try_file(search *state, const char *file, int flags) {
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL | flags);
    if (!handle) {
        const char *reason = dlerror();
        if (!state->first_refusal.message[0] && file[0] == '/' && reason) {
            failure_set(&state->first_refusal, "%s", reason);
        }
        return false;
    }
    struct link_map *map = NULL;
    bool mapped = dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_name[0];
    snprintf(state->library->path, sizeof state->library->path, "%s", mapped ? map->l_name : file);
    state->library->handle = handle;
    return true;
}

static bool try_sonames(search *state, int flags) {
    for (const char *const *soname = state->sonames; *soname; soname++) {
        if (try_file(state, *soname, flags)) {
            return true;
        }
    }
    return false;
}

/* False when the pattern would not fit. The folder's own characters stay literal. */
static bool make_pattern(char pattern[PATH_MAX], const char *folder, const char *layout,
                         const char *soname) {
    size_t length = 0;
    for (const char *at = folder; *at; at++) {
        if (length + 2 >= PATH_MAX) {
            return false;
        }
        if (strchr("*?[\\", *at)) {
            pattern[length++] = '\\';
        }
        pattern[length++] = *at;
    }
    size_t room = PATH_MAX - length;
    int added = snprintf(pattern + length, room, "/%s%s%s", layout, *layout ? "/" : "", soname);
    return added > 0 && (size_t)added < room;
}

static bool try_layout(search *state, const char *folder, const char *layout) {
    bool found = false;
    for (const char *const *soname = state->sonames; *soname && !found; soname++) {
        char pattern[PATH_MAX];
        glob_t files = {0};
        if (make_pattern(pattern, folder, layout, *soname) && glob(pattern, 0, NULL, &files) == 0) {
            for (size_t i = 0; i < files.gl_pathc && !found; i++) {
                found = try_file(state, files.gl_pathv[i], 0);
            }
        }
        globfree(&files);
    }
    return found;
}

static bool try_folder(search *state, const char *folder) {
    return try_layout(state, folder, "");
}

static bool try_site_packages(search *state, const char *folder) {
    return try_layout(state, folder, "nvidia/*/lib");
}

static bool try_prefix(search *state, const char *prefix) {
    for (size_t i = 0; i < COUNT_OF(prefix_layouts); i++) {
        if (try_layout(state, prefix, prefix_layouts[i])) {
            return true;
        }
    }
    return false;
}

static bool try_python_folder(search *state, const char *bin_folder) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/python3", bin_folder);
    if (bin_folder[0] != '/' || access(path, X_OK) != 0) {
        return false;
    }
    snprintf(path, sizeof path, "%s/..", bin_folder);
    return try_prefix(state, path);
}

static bool try_home(search *state, const char *home) {
    return try_layout(state, home, ".local/lib/python3*/site-packages/nvidia/*/lib");
}

static bool try_variable(search *state, const char *variable, place_search *try_place) {
    const char *list = getenv(variable);
    while (list && *list) {
        size_t length = strcspn(list, ":");
        char place[PATH_MAX];
        if (length > 0 && length < sizeof place) {
            memcpy(place, list, length);
            place[length] = '\0';
            if (try_place(state, place)) {
                return true;
            }
        }
        list += length + (list[length] == ':');
    }
    return false;
}

/* A virtual environment's python is a link, so the name it was started by comes first. */
static bool try_own_prefix(search *state) {
    char programs[2][PATH_MAX] = {{0}};
    snprintf(programs[0], PATH_MAX, "%s", program_invocation_name);
    if (readlink("/proc/self/exe", programs[1], PATH_MAX - 1) < 0) {
        programs[1][0] = '\0';
    }
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        char *name = strrchr(programs[i], '/');
        if (name && name - programs[i] >= 4 && memcmp(name - 4, "/bin", 4) == 0) {
            name[-4] = '\0';
            if (try_prefix(state, programs[i])) {
                return true;
            }
        }
    }
    return false;
}

static bool try_everywhere(search *state) {
    if (try_variable(state, CUDA_LIBRARY_PATH_VARIABLE, try_folder)) {
        return true;
    }
    if (state->facts->from_driver) {
        return try_sonames(state, 0);
    }
    return try_own_prefix(state) || try_variable(state, "VIRTUAL_ENV", try_prefix) ||
           try_variable(state, "CONDA_PREFIX", try_prefix) ||
           try_variable(state, "PYTHONPATH", try_site_packages) ||
           try_variable(state, "CUDA_HOME", try_prefix) ||
           try_variable(state, "CUDA_PATH", try_prefix) || try_sonames(state, 0) ||
           try_prefix(state, "/usr/local/cuda") || try_variable(state, "PATH", try_python_folder) ||
           try_variable(state, "HOME", try_home);
}

/* False when it is not loaded. `path` is optional. */
static bool find_loaded(const char *soname, char path[PATH_MAX]) {
    void *handle = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *map = NULL;
    if (handle && path &&
        (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0 || !realpath(map->l_name, path))) {
        path[0] = '\0';
    }
    if (handle) {
        dlclose(handle);
    }
    return handle != NULL;
}

/* That of the process's runtime, or 12 under a driver that runs nothing newer; 0 when either will
 * do. The driver may be starting, so it is not called: its file is named after its version. */
static int cuda_major(void) {
    enum { FIRST_DRIVER_FOR_13 = 580 };
    static const char start[] = "/libcuda.so.";
    char driver[PATH_MAX];
    if (find_loaded("libcudart.so.13", NULL)) {
        return 13;
    }
    const char *name = find_loaded("libcuda.so.1", driver) ? strstr(driver, start) : NULL;
    long series = name ? strtol(name + strlen(start), NULL, 10) : 0;
    bool is_old = series > 1 && series < FIRST_DRIVER_FOR_13;
    return is_old || find_loaded("libcudart.so.12", NULL) ? 12 : 0;
}

status cuda_library_open(cuda_library_kind kind, cuda_library *library, failure *why) {
    const library_facts *facts = &known[kind];
    search state = {facts, facts->sonames, library, {{0}}};
    library->handle = NULL;
    library->path[0] = '\0';
    const char *named = getenv(facts->variable);
    bool is_named = named && *named;
    /* Another path would map a second copy beside the program's own, and two CUPTIs clash. */
    if ((!is_named || kind == CUDA_LIBRARY_CUPTI) && try_sonames(&state, RTLD_NOLOAD)) {
        return STATUS_OK;
    }
    if (is_named) {
        if (try_file(&state, named, 0)) {
            return STATUS_OK;
        }
        return FAIL(why, STATUS_UNAVAILABLE, "%s=%s does not load%s%s", facts->variable, named,
                    state.first_refusal.message[0] ? ": " : "", state.first_refusal.message);
    }
    int major = facts->sonames[1] ? cuda_major() : 0;
    const char *const matching[] = {facts->sonames[major == 12], NULL};
    state.sonames = major != 0 ? matching : facts->sonames;
    if (try_everywhere(&state)) {
        return STATUS_OK;
    }
    if (state.first_refusal.message[0]) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s does not load: %s", facts->title,
                    state.first_refusal.message);
    }
    return FAIL(why, STATUS_UNAVAILABLE, "%s (%s) was not found: %s%s", facts->title, matching[0],
                facts->remedy,
                facts->from_driver ? "" : ", or put its folder in " CUDA_LIBRARY_PATH_VARIABLE);
}

status cuda_library_bind(const cuda_library *library, const cuda_symbol *symbols, size_t count,
                         void *functions, failure *why) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library->handle, symbols[i].name);
        if (!address && !symbols[i].optional) {
            return FAIL(why, STATUS_UNAVAILABLE, "%s lacks %s: it is too old or not that library",
                        library->path, symbols[i].name);
        }
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
    }
    return STATUS_OK;
}
