#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 32 * 1024, ALIGNMENT = _Alignof(max_align_t) };

struct pool_chunk {
    struct pool_chunk *older;
    size_t used, capacity;
    _Alignas(max_align_t) unsigned char bytes[];
};

static struct pool_chunk *add_chunk(pool *memory, size_t bytes) {
    size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
    struct pool_chunk *chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk) {
        return NULL;
    }
    chunk->capacity = capacity;
    /* A large block goes behind the newest chunk, whose free space stays in use. */
    struct pool_chunk **place =
        bytes > CHUNK_BYTES && memory->newest ? &memory->newest->older : &memory->newest;
    chunk->older = *place;
    *place = chunk;
    return chunk;
}

void *pool_alloc(pool *memory, size_t count, size_t item_bytes) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > SIZE_MAX / 2) {
        memory->exhausted = true;
        return NULL;
    }
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct pool_chunk *chunk = memory->newest;
    if (!chunk || chunk->capacity - chunk->used < bytes) {
        chunk = add_chunk(memory, bytes);
    }
    if (!chunk) {
        memory->exhausted = true;
        return NULL;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

char *pool_copy_bytes(pool *memory, const char *bytes, size_t length) {
    char *copy = pool_alloc(memory, length + 1, 1);
    if (copy && length > 0) {
        memcpy(copy, bytes, length);
    }
    return copy;
}

char *pool_copy(pool *memory, const char *string) {
    return string ? pool_copy_bytes(memory, string, strlen(string)) : NULL;
}

char *pool_format(pool *memory, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, values);
    va_end(values);
    if (length < 0) {
        memory->exhausted = true;
        return NULL;
    }
    char *copy = pool_copy_bytes(memory, formatted, (size_t)length);
    free(formatted);
    return copy;
}

void pool_free(pool *memory) {
    while (memory->newest) {
        struct pool_chunk *older = memory->newest->older;
        free(memory->newest);
        memory->newest = older;
    }
    memory->exhausted = false;
}
