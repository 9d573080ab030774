#include "collect/injection.h"

#include <errno.h>
#include <unistd.h>

#include "collect/collector.h"
#include "collect/spool_format.h"

static const char *const hooks[] = {COLLECTOR_CUDA_VARIABLE, COLLECTOR_NVTX_VARIABLE};

static status find_library(file_path *library, failure *why) {
    TRY(path_installed(COLLECTOR_LIBRARY, library, why));
    if (access(library->string, R_OK) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot read the collector, %s: %s", library->string,
                    strerror(errno));
    }
    return STATUS_OK;
}

status injection_check(failure *why) {
    if (!KGATE_CUDA) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "this kgate was built without the CUDA toolkit, so it has no NVTX receiver and "
                    "no CUPTI; build it again with the toolkit installed");
    }
    for (size_t i = 0; i < COUNT_OF(hooks); i++) {
        const char *owner = getenv(hooks[i]);
        if (owner && *owner) {
            return FAIL(why, STATUS_UNAVAILABLE,
                        "another profiler has set %s to %s; run kgate outside it, or unset that",
                        hooks[i], owner);
        }
    }
    file_path library;
    return find_library(&library, why);
}

static bool sets(const char *assignment, const char *variable) {
    return string_starts_with(assignment, variable) && assignment[strlen(variable)] == '=';
}

static bool assign(injection *injected, const char *variable, const char *value) {
    const char *assignment = pool_format(&injected->strings, "%s=%s", variable, value);
    return assignment && ARRAY_APPEND(&injected->environment, assignment);
}

status injection_begin(injection_depth depth, injection *injected, failure *why) {
    *injected = (injection){0};
    file_path library;
    file_path folder;
    TRY(find_library(&library, why));
    TRY(folder_create_temporary(&folder, why));
    /* A worker may start in another working folder. */
    if (!realpath(folder.string, injected->folder.string)) {
        injected->folder = folder;
    }
    bool fits = true;
    for (char **entry = environ; *entry && fits; entry++) {
        if (!sets(*entry, hooks[0]) && !sets(*entry, hooks[1]) &&
            !sets(*entry, SPOOL_FOLDER_VARIABLE)) {
            fits = ARRAY_APPEND(&injected->environment, *entry);
        }
    }
    fits = fits && assign(injected, SPOOL_FOLDER_VARIABLE, injected->folder.string) &&
           assign(injected, COLLECTOR_NVTX_VARIABLE, library.string) &&
           (depth == INJECT_RANGES || assign(injected, COLLECTOR_CUDA_VARIABLE, library.string)) &&
           ARRAY_APPEND(&injected->environment, NULL);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

void injection_end(injection *injected) {
    if (injected->folder.string[0]) {
        folder_discard(injected->folder.string);
    }
    ARRAY_FREE(&injected->environment);
    pool_free(&injected->strings);
    *injected = (injection){0};
}
