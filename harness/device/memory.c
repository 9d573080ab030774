/* Allocation, copies and waiting. */
#include "device/device.h"

void *kg_alloc(kg_case *c, int64_t count, size_t item_bytes) {
    size_t bytes;
    void *address = NULL;
    if (!case_array_bytes(c, count, item_bytes, &bytes) || !case_proceeds(c)) {
        return NULL;
    }
    c->outcome = arena_lend(&c->device->arena, bytes, &address, &c->why);
    device_note_memory(c->device);
    if (c->device->poisoning) {
        kg_memset(c, address, 0xff, bytes);
    }
    return address;
}

void kg_free(kg_case *c, void *device) {
    if (device && case_proceeds(c)) {
        c->outcome = arena_take_back(&c->device->arena, device, &c->why);
    }
}

void *kg_pinned_alloc(kg_case *c, int64_t count, size_t item_bytes) {
    size_t bytes;
    void *address = NULL;
    if (!case_array_bytes(c, count, item_bytes, &bytes) || !case_proceeds(c)) {
        return NULL;
    }
    c->outcome = arena_pin(&c->device->arena, bytes, &address, &c->why);
    return kg_ok(c) ? address : NULL;
}

void *kg_to_device(kg_case *c, const kg_tensor *tensor) {
    if (!tensor) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_to_device was given no tensor");
        return NULL;
    }
    size_t item_bytes = kg_dtype_bytes(tensor->dtype);
    void *device = kg_alloc(c, tensor->count, item_bytes);
    kg_upload(c, device, tensor->data, (size_t)tensor->count * item_bytes);
    kg_wait(c);
    return device;
}

/* Whether `call` should go ahead with these bytes of device memory. */
static bool may_touch(kg_case *c, const char *call, const void *address, size_t bytes) {
    if (!case_proceeds(c) || bytes == 0) {
        return false;
    }
    if (c->device->checking_bounds) {
        const arena_block *block = arena_find(&c->device->arena, address);
        if (!block) {
            case_fail(c, STATUS_UNAVAILABLE, "%s: not an address of allocated device memory", call);
        } else if (bytes > block->used_bytes - ((uintptr_t)address - (uintptr_t)block->address)) {
            case_fail(c, STATUS_UNAVAILABLE, "%s: %zu bytes run past the end of a buffer of %zu",
                      call, bytes, block->used_bytes);
        }
    }
    return kg_ok(c);
}

static void transfer(kg_case *c, copy_direction direction, void *to, const void *from,
                     size_t bytes) {
    c->outcome = c->device->backend->copy(c->device->context, direction, to, from, bytes, &c->why);
}

void kg_upload(kg_case *c, void *device, const void *host, size_t bytes) {
    if (may_touch(c, "kg_upload", device, bytes)) {
        transfer(c, COPY_H2D, device, host, bytes);
    }
}

void kg_download(kg_case *c, void *host, const void *device, size_t bytes) {
    if (may_touch(c, "kg_download", device, bytes)) {
        transfer(c, COPY_D2H, host, device, bytes);
    }
    if (!kg_ok(c) && host) {
        memset(host, 0, bytes);
    }
}

void kg_copy(kg_case *c, void *to_device, const void *from_device, size_t bytes) {
    if (may_touch(c, "kg_copy", to_device, bytes) && may_touch(c, "kg_copy", from_device, bytes)) {
        transfer(c, COPY_D2D, to_device, from_device, bytes);
    }
}

void kg_memset(kg_case *c, void *device, int byte, size_t bytes) {
    if (may_touch(c, "kg_memset", device, bytes)) {
        c->outcome = c->device->backend->fill(c->device->context, device, byte, bytes, &c->why);
    }
}

void kg_wait(kg_case *c) {
    if (case_proceeds(c)) {
        c->outcome = c->device->backend->wait(c->device->context, &c->why);
    }
}
