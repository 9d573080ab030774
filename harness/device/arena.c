#include "device/arena.h"

/* Eight classes to each doubling, so a block wastes at most an eighth. */
static size_t size_class(size_t bytes) {
    size_t step = 512;
    while (step * 16 < bytes) {
        step *= 2;
    }
    return (bytes + step - 1) / step * step;
}

/* Keeps the order, so that short-lived blocks stay near the end, where searches begin. */
static arena_block remove_block(arena_blocks *blocks, size_t index) {
    arena_block block = blocks->items[index];
    blocks->count--;
    memmove(&blocks->items[index], &blocks->items[index + 1],
            (blocks->count - index) * sizeof block);
    return block;
}

static status obtain(device_arena *arena, arena_block *block, failure *why) {
    for (size_t i = arena->cached.count; i-- > 0;) {
        if (arena->cached.items[i].block_bytes == block->block_bytes) {
            block->address = remove_block(&arena->cached, i).address;
            return STATUS_OK;
        }
    }
    const device_backend *backend = arena->backend;
    status outcome =
        backend->allocate(arena->context, block->block_bytes, false, &block->address, why);
    if (outcome == STATUS_OK || arena->cached.count == 0) {
        return outcome;
    }
    TRY(backend->wait(arena->context, why));
    arena_trim(arena);
    return backend->allocate(arena->context, block->block_bytes, false, &block->address, why);
}

static void announce(const device_arena *arena, const arena_block *block) {
    if (arena->backend->lend) {
        arena->backend->lend(arena->context, block->address, block->block_bytes, block->used_bytes);
    }
}

status arena_lend(device_arena *arena, size_t bytes, void **address, failure *why) {
    /* Room for every block in both lists, so that taking one back cannot fail. */
    size_t blocks = arena->lent.count + arena->cached.count + 1;
    if (!ARRAY_RESERVE(&arena->lent, blocks) || !ARRAY_RESERVE(&arena->cached, blocks)) {
        return FAIL_MEMORY(why);
    }
    bytes = bytes > 0 ? bytes : 1;
    arena_block block = {NULL, size_class(bytes), bytes, arena->loans++};
    TRY(obtain(arena, &block, why));
    arena->lent.items[arena->lent.count++] = block;
    arena->lent_bytes += bytes;
    announce(arena, &block);
    *address = block.address;
    return STATUS_OK;
}

status arena_take_back(device_arena *arena, void *address, failure *why) {
    for (size_t i = arena->lent.count; i-- > 0;) {
        if (arena->lent.items[i].address == address) {
            arena_block block = remove_block(&arena->lent, i);
            arena->lent_bytes -= block.used_bytes;
            block.used_bytes = 0;
            arena->cached.items[arena->cached.count++] = block;
            announce(arena, &block);
            return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_UNAVAILABLE,
                "kg_free was given an address that kg_alloc did not return, or was given it twice");
}

status arena_pin(device_arena *arena, size_t bytes, void **address, failure *why) {
    if (!ARRAY_RESERVE(&arena->pinned, arena->pinned.count + 1)) {
        return FAIL_MEMORY(why);
    }
    TRY(arena->backend->allocate(arena->context, bytes > 0 ? bytes : 1, true, address, why));
    arena->pinned.items[arena->pinned.count++] = (arena_block){.address = *address};
    return STATUS_OK;
}

const arena_block *arena_find(const device_arena *arena, const void *address) {
    for (size_t i = arena->lent.count; i-- > 0;) {
        const arena_block *block = &arena->lent.items[i];
        if ((uintptr_t)address - (uintptr_t)block->address < block->used_bytes) {
            return block;
        }
    }
    return NULL;
}

static void release_all(const device_arena *arena, arena_blocks *blocks, bool pinned) {
    for (size_t i = 0; i < blocks->count; i++) {
        arena->backend->release(arena->context, blocks->items[i].address, pinned);
    }
    blocks->count = 0;
}

void arena_trim(device_arena *arena) {
    release_all(arena, &arena->cached, false);
}

void arena_clear(device_arena *arena) {
    arena_trim(arena);
    release_all(arena, &arena->lent, false);
    release_all(arena, &arena->pinned, true);
    ARRAY_FREE(&arena->cached);
    ARRAY_FREE(&arena->lent);
    ARRAY_FREE(&arena->pinned);
    arena->lent_bytes = 0;
}
