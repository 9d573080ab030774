#include "scratch.h"

#include <assert.h>

void *scratch_alloc(scratch *s, int64_t count, size_t item_bytes) {
    assert(s->count < SCRATCH_CAPACITY);
    void *block = kg_alloc(s->c, count > 0 ? count : 1, item_bytes);
    s->blocks[s->count++] = block;
    return block;
}

void scratch_keep(scratch *s, const void *block) {
    for (int i = 0; i < s->count; i++) {
        if (s->blocks[i] == block) {
            s->blocks[i] = s->blocks[--s->count];
            return;
        }
    }
}

void scratch_free(scratch *s, const void *block) {
    scratch_keep(s, block);
    kg_free(s->c, (void *)block);
}

void scratch_release(scratch *s) {
    while (s->count > 0) {
        kg_free(s->c, s->blocks[--s->count]);
    }
}
