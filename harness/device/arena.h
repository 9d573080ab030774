/* A caching allocator, as frameworks have: once an iteration has run, the next asks the driver for
 * nothing. Blocks are reused only within their size class, which makes that hold after exactly one
 * warm-up. There is one stream, so a freed block can be lent again at once. */
#ifndef KGATE_DEVICE_ARENA_H
#define KGATE_DEVICE_ARENA_H

#include "base/array.h"
#include "device/backend.h"

typedef struct {
    void *address;
    size_t block_bytes, used_bytes;
    uint64_t serial; /* the arena's count of loans when this one was made */
} arena_block;

typedef ARRAY(arena_block) arena_blocks;

typedef struct {
    const device_backend *backend;
    backend_context *context;
    arena_blocks lent, cached, pinned;
    size_t lent_bytes;
    uint64_t loans;
} device_arena;

status arena_lend(device_arena *arena, size_t bytes, void **address, failure *why);
status arena_take_back(device_arena *arena, void *address, failure *why);
status arena_pin(device_arena *arena, size_t bytes, void **address, failure *why);
/* The lent block that holds `address`, or NULL. Valid until the next loan or return. */
const arena_block *arena_find(const device_arena *arena, const void *address);
/* These two give memory back to the driver, so the device must be idle. */
void arena_trim(device_arena *arena);
void arena_clear(device_arena *arena);

#endif
