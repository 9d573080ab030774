/* Opening a device, and a case's sticky failure. */
#include "device/device.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/files.h"

static status load_cuda_backend(const device_backend **backend, failure *why) {
    file_path path;
    const char *chosen = getenv("KGATE_CUDA_PLUGIN");
    if (chosen && *chosen) {
        TRY(path_format(&path, why, "%s", chosen));
    } else if (!KGATE_CUDA) {
        return FAIL(why, STATUS_UNAVAILABLE, "this kgate was built without CUDA");
    } else {
        TRY(path_installed(CUDA_BACKEND_LIBRARY, &path, why));
    }
    void *library = dlopen(path.string, RTLD_NOW | RTLD_LOCAL);
    *backend = library ? dlsym(library, CUDA_BACKEND_SYMBOL) : NULL;
    if (!*backend) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot load the CUDA plug-in: %s", dlerror());
    }
    if ((*backend)->version != BACKEND_VERSION) {
        return FAIL(why, STATUS_UNAVAILABLE, "%s has interface version %d, not %d", path.string,
                    (*backend)->version, BACKEND_VERSION);
    }
    return STATUS_OK;
}

status device_open(device_choice choice, const collector_api *collector, open_device *device,
                   failure *why) {
    *device = (open_device){.backend = &cpu_backend, .collector = collector};
    if (choice.cuda) {
        TRY(load_cuda_backend(&device->backend, why));
    }
    backend_request request = {choice.index, choice.strict, collector};
    TRY(device->backend->open(&request, &device->context, &device->info, why));
    device->arena = (device_arena){.backend = device->backend, .context = device->context};
    return STATUS_OK;
}

void device_close(open_device *device) {
    arena_clear(&device->arena);
    device->backend->close(device->context);
    *device = (open_device){0};
}

static KG_PRINTF(4, 0) void record_failure(kg_case *c, status outcome, bool declined,
                                           const char *format, va_list values) {
    if (c->outcome == STATUS_OK) {
        failure_set_list(&c->why, format, values);
        c->outcome = outcome;
        c->declined = declined;
    }
}

void case_fail(kg_case *c, status outcome, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_failure(c, outcome, false, format, values);
    va_end(values);
}

void kg_reject(kg_case *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_failure(c, STATUS_BAD_INPUT, false, format, values);
    va_end(values);
}

void kg_skip(kg_case *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_failure(c, STATUS_UNAVAILABLE, true, format, values);
    va_end(values);
}

void kg_wrong(kg_case *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    record_failure(c, STATUS_FAILED, false, format, values);
    va_end(values);
}

bool kg_ok(const kg_case *c) {
    return c->outcome == STATUS_OK;
}

bool case_proceeds(kg_case *c) {
    if (!c->device) {
        kg_skip(c, "dry run");
    }
    return c->device && kg_ok(c);
}

bool case_array_bytes(kg_case *c, int64_t count, size_t item_bytes, size_t *bytes) {
    const size_t most_bytes = (size_t)1 << 46;
    if (count < 0 || __builtin_mul_overflow((size_t)count, item_bytes, bytes) ||
        *bytes > most_bytes) {
        kg_reject(c, "an array of %" PRId64 " items of %zu bytes cannot exist", count, item_bytes);
        return false;
    }
    return true;
}

kg_capacity kg_device_capacity(kg_case *c) {
    if (!case_proceeds(c)) {
        return (kg_capacity){1, 1};
    }
    return (kg_capacity){c->device->info.free_bytes, c->device->info.rough_flops};
}
