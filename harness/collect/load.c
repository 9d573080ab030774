#include <dlfcn.h>

#include "base/files.h"
#include "collect/collector.h"

status collector_load(const collector_api **collector, failure *why) {
    file_path path;
    TRY(path_installed(COLLECTOR_LIBRARY, &path, why));
    void *library = dlopen(path.string, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot load the collector: %s", dlerror());
    }
    const collector_api *table = dlsym(library, COLLECTOR_SYMBOL);
    if (!table || table->version != COLLECTOR_VERSION) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s is from another release of kgate", path.string);
    }
    *collector = table;
    return STATUS_OK;
}
