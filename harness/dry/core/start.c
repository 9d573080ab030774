/* Starts a dry run in a process that is already running, for kgate.start("dry"). */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>

#include "dry/core/fence.h"
#include "dry/core/process.h"

static bool is_loaded(const char *soname) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        dlclose(library);
    }
    return library != NULL;
}

/* Whatever was loaded before the stand-in is bound to NVIDIA's functions, and may reach a GPU. */
static status check_first(failure *why) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    bool first = driver && dlsym(driver, "kgate_dry_start") && !is_loaded("libcudart.so.12") &&
                 !is_loaded("libcudart.so.13");
    return first ? STATUS_OK
                 : FAIL(why, STATUS_UNAVAILABLE,
                        "this process has already loaded CUDA; start the dry run before anything "
                        "that uses a GPU is imported");
}

static status start(const char *folder, const char *device, int gpus, const char *values,
                    variable_list *variables, failure *why) {
    dry_settings settings;
    Dl_info self;
    char path[PATH_MAX];
    if (!dry_is_meant(device)) {
        return FAIL(why, STATUS_BAD_INPUT, "the device is cuda, dry or dry:GPU, not '%s'", device);
    }
    TRY(dry_settings_read(device, gpus, values, &settings, why));
    TRY(check_first(why));
    if (!dladdr(dry_gpus, &self) || !realpath(self.dli_fname, path)) {
        return FAIL(why, STATUS_UNAVAILABLE, "the stand-in cannot find its own file");
    }
    const char *libraries = dirname(path);
    TRY(dry_prepare(&settings, libraries, folder, variables, why));
    const char *nvml = pool_format(&variables->strings, "%s/" DRY_NVML_LIBRARY, libraries);
    if (!nvml || !dlopen(nvml, RTLD_NOW)) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot load %s/" DRY_NVML_LIBRARY, libraries);
    }
    fence_new_libraries();
    return STATUS_OK;
}

/* The library must have been loaded with RTLD_GLOBAL. Gives lines of NAME=VALUE, which the caller
 * puts in its environment before anything else, or "!" and a message. They last for ever. */
DRY_EXPORT const char *kgate_dry_start(const char *folder, const char *device, int gpus,
                                       const char *values) {
    static variable_list variables;
    failure why;
    variables.assignments.count = 0;
    const char *answer = "";
    if (start(folder, device, gpus, values, &variables, &why) != STATUS_OK) {
        answer = pool_format(&variables.strings, "!%s", why.message);
        variables.assignments.count = 0;
    }
    for (size_t i = 0; i < variables.assignments.count && answer; i++) {
        answer = pool_format(&variables.strings, "%s%s\n", answer, variables.assignments.items[i]);
    }
    return answer ? answer : "!out of memory";
}
