/* The chunked prefill kernels index their work through tables that depend only on the sequence
 * offsets, so the tables are memoised. Building one takes a download and an upload. Layers of
 * different groups alternate, and a cache too small for all the groups' tables never hits. */
#include <inttypes.h>

#include "mask_index_suite.h"
#include "rows.h"
#include "scan.h"

enum { SMALL_CHUNK = 16, LARGE_CHUNK = 64 };

typedef struct {
    kg_case *c;
    const mask_index_state *m;
    chunk_caches *caches;
    pack_layout plain;
} lookup;

/* The scratch owns what this returns. */
typedef operand value_builder(scratch *s, const lookup *l, int32_t chunk_size);

static cache_entry take_entry(lru_cache *cache, int index) {
    cache_entry taken = cache->entries[index];
    cache->count--;
    memmove(&cache->entries[index], &cache->entries[index + 1],
            (size_t)(cache->count - index) * sizeof taken);
    return taken;
}

static operand memoised(const lookup *l, lru_cache *cache, int32_t chunk_size,
                        value_builder *build) {
    for (int i = 0; i < cache->count; i++) {
        if (cache->entries[i].offsets == l->plain.offsets &&
            cache->entries[i].chunk_size == chunk_size) {
            cache_entry hit = take_entry(cache, i);
            cache->entries[cache->count++] = hit;
            return hit.value;
        }
    }
    scratch s = {.c = l->c};
    operand value = build(&s, l, chunk_size);
    scratch_keep(&s, value.data);
    scratch_release(&s);
    if (cache->count == l->caches->capacity) {
        kg_free(l->c, (void *)take_entry(cache, 0).value.data);
    }
    cache->entries[cache->count++] = (cache_entry){l->plain.offsets, chunk_size, value};
    return value;
}

static operand build_lengths(scratch *s, const lookup *l, int32_t chunk_size) {
    (void)chunk_size;
    return op_subtract(s, operand_vector(l->plain.offsets + 1, KG_I32, l->plain.sequences),
                       operand_vector(l->plain.offsets, KG_I32, l->plain.sequences));
}

/* (length + size - 1) / size, a launch for each step. */
static operand count_chunks(scratch *s, const lookup *l, int32_t chunk_size) {
    operand lengths = memoised(l, &l->caches->lengths, 0, build_lengths);
    operand size = operand_constant(chunk_size);
    return op_divide(s, op_subtract(s, op_add(s, lengths, size), operand_constant(1)), size);
}

/* Pairs of a sequence's number and a chunk's number within it. */
static operand build_table(scratch *s, const lookup *l, int32_t chunk_size) {
    const mask_index_state *m = l->m;
    kg_download(l->c, m->chunk_counts, count_chunks(s, l, chunk_size).data,
                (size_t)l->plain.sequences * sizeof *m->chunk_counts);
    kg_wait(l->c);
    int64_t chunks = 0;
    for (int32_t sequence = 0; sequence < l->plain.sequences; sequence++) {
        int32_t count = m->chunk_counts[sequence];
        if (count > m->most_chunks - chunks) {
            kg_wrong(l->c, "the device counted %" PRId32 " chunks in one sequence", count);
            break;
        }
        for (int32_t chunk = 0; chunk < count; chunk++, chunks++) {
            m->chunk_pairs[2 * chunks] = sequence;
            m->chunk_pairs[2 * chunks + 1] = chunk;
        }
    }
    int32_t *table = scratch_alloc(s, 2 * chunks, sizeof *table);
    kg_upload(l->c, table, m->chunk_pairs, (size_t)(2 * chunks) * sizeof *table);
    kg_wait(l->c);
    return operand_vector(table, KG_I32, 2 * chunks);
}

/* 0, then the running sum of the sequences' chunk counts. */
static operand build_offsets(scratch *s, const lookup *l, int32_t chunk_size) {
    const int32_t zero = 0;
    int32_t *first = scratch_alloc(s, 1, sizeof zero);
    kg_upload(l->c, first, &zero, sizeof zero);
    kg_wait(l->c);
    int64_t sequences = l->plain.sequences;
    byte_span parts[] = {
        {first, sizeof zero},
        {count_chunks(s, l, chunk_size).data, (size_t)sequences * sizeof(int32_t)},
    };
    int32_t *joined = scratch_alloc(s, sequences + 1, sizeof *joined);
    launch_concatenate(l->c, joined, parts, 2);
    int64_t *offsets = scratch_alloc(s, sequences + 1, sizeof *offsets);
    launch_running_sum(l->c, offsets, KG_I64, operand_vector(joined, KG_I32, sequences + 1));
    return operand_vector(offsets, KG_I64, sequences + 1);
}

static int32_t output_chunk_size(int64_t rows) {
    int32_t size = SMALL_CHUNK;
    while (size < LARGE_CHUNK && size < rows) {
        size *= 2;
    }
    return size;
}

void look_up_chunks(kg_case *c, const mask_index_state *m, chunk_caches *caches, pack_layout plain,
                    bool give_outputs) {
    static const struct {
        int32_t chunk_size;
        const char *output;
    } requests[] = {
        {LARGE_CHUNK}, {LARGE_CHUNK}, {SMALL_CHUNK, "chunks16"},
        {LARGE_CHUNK}, {LARGE_CHUNK}, {LARGE_CHUNK, "chunks64"},
    };
    const lookup l = {c, m, caches, plain};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        operand table = memoised(&l, &caches->tables, requests[i].chunk_size, build_table);
        if (give_outputs && requests[i].output) {
            kg_output(c, requests[i].output,
                      (kg_view){table.data, KG_I32, KG_SHAPE(table.columns / 2, 2)});
        }
    }
    operand offsets = memoised(&l, &caches->offsets, LARGE_CHUNK, build_offsets);
    if (give_outputs) {
        kg_output(c, "chunk_offsets", (kg_view){offsets.data, KG_I64, KG_SHAPE(offsets.columns)});
    }
    memoised(&l, &caches->tables, output_chunk_size(plain.rows), build_table);
}

void free_chunk_caches(kg_case *c, chunk_caches *caches) {
    lru_cache *each[] = {&caches->lengths, &caches->tables, &caches->offsets};
    for (size_t i = 0; i < sizeof each / sizeof *each; i++) {
        while (each[i]->count > 0) {
            kg_free(c, (void *)each[i]->entries[--each[i]->count].value.data);
        }
    }
}
