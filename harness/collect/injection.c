#include "collect/injection.h"

#include <errno.h>
#include <unistd.h>

#include "collect/collector.h"
#include "collect/spool_format.h"

#define OBSERVER_FOLDER "lib/kgate/python"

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

/* It is the oldest file of the folder, so whatever cleans the folder takes it too. */
static status path_of_witness(const injection *injected, file_path *path, failure *why) {
    return path_format(path, why, "%s/witness" SPOOL_SUFFIX, injected->folder.string);
}

status injection_begin(injection_depth depth, injection *injected, failure *why) {
    *injected = (injection){0};
    variable_list *variables = &injected->variables;
    file_path library;
    file_path path;
    TRY(find_library(&library, why));
    TRY(folder_create_temporary(&path, why));
    /* A worker may start in another working folder. */
    if (!realpath(path.string, injected->folder.string)) {
        injected->folder = path;
    }
    TRY(path_of_witness(injected, &path, why));
    TRY(file_write(path.string, "", 0, why));
    variables_set(variables, SPOOL_FOLDER_VARIABLE, injected->folder.string);
    variables_set(variables, COLLECTOR_NVTX_VARIABLE, library.string);
    if (depth == INJECT_EVERYTHING) {
        variables_set(variables, COLLECTOR_CUDA_VARIABLE, library.string);
    }
    if (depth != INJECT_RANGES) {
        TRY(path_installed(OBSERVER_FOLDER, &path, why));
        variables_prepend(variables, "PYTHONPATH", path.string);
    }
    return variables->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

bool injection_was_cleaned(const injection *injected) {
    file_path witness;
    failure ignored;
    return path_of_witness(injected, &witness, &ignored) != STATUS_OK ||
           access(witness.string, F_OK) != 0;
}

void injection_end(injection *injected) {
    if (injected->folder.string[0]) {
        folder_discard(injected->folder.string);
    }
    variables_free(&injected->variables);
    *injected = (injection){0};
}
