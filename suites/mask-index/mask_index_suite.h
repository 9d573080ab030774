#ifndef KGATE_SUITES_MASK_INDEX_H
#define KGATE_SUITES_MASK_INDEX_H

#include "broadcast.h"
#include "mask_index.h"

#define MOST_GROUPS 16
#define MOST_CACHE_ENTRIES 64

/* The case owns everything here. */
typedef struct {
    int64_t layers, groups, spec_tokens;
    int64_t k_heads, v_heads, k_dim, v_dim;
    int64_t qk_width, v_width,
        qkv_width; /* values in a row of q or k, of v or y, and of all three */
    int baseline_cache, optimized_cache;

    /* What a scheduler knows. The baseline and optimized steps read only the flags and the number
     * of sequences and rows, and ask the device for the rest. */
    int64_t sequences, rows;
    int32_t *lengths;
    uint8_t *is_speculative; /* pinned */

    const kg_tensor *host_qkv, *host_g, *host_beta;
    const kg_bf16 *qkv, *beta;
    const float *g;
    const int32_t *offsets; /* on the device, [sequences + 1] */

    /* Room for one step's work on the host. */
    void *fetched;         /* pinned: one scalar */
    int32_t *chunk_counts; /* [sequences] */
    int32_t *chunk_pairs;  /* [most_chunks, 2] */
    int64_t most_chunks;
    row_terms *terms; /* pinned */
} mask_index_state;

void mask_index_baseline(kg_case *c, void *state);
void mask_index_optimized(kg_case *c, void *state);
void mask_index_prepare_fused(kg_case *c, void *state);
void mask_index_run_fused(kg_case *c, void *state);
void mask_index_reference(kg_case *c, void *state);

/* masks.c: what indexing by a device mask costs. The scratch owns each result. */

/* Downloads one integer and waits for it. */
int64_t fetch_scalar(scratch *s, const mask_index_state *m, operand scalar);
/* The positions of the set flags: two launches, and between them a download of how many. */
operand find_set_flags(scratch *s, const mask_index_state *m, operand flags);
/* in[flags], as a new array of `*rows` rows. */
void *read_masked(scratch *s, const mask_index_state *m, const void *in, size_t row_bytes,
                  operand flags, int64_t *rows);
/* out[flags] = in */
void write_masked(scratch *s, const mask_index_state *m, void *out, size_t row_bytes, operand flags,
                  const void *in);

/* metadata.c: what a group of layers learns about the batch, once a step */

typedef enum { SPECULATIVE, PLAIN, KINDS } row_kind;

typedef struct {
    int64_t sequences, rows;
    const int32_t *offsets; /* on the device, [sequences + 1] */
} pack_layout;

typedef struct {
    scratch memory; /* owns the arrays below, unless they are the batch's own */
    pack_layout packs[KINDS];
    bool has_prefill;
    operand mask;  /* which rows are speculative */
    operand order; /* the plain rows' numbers, then the speculative ones' */
} group_metadata;

/* Only a step that indexes by row numbers gets `order`. The caller releases `memory`. */
void build_metadata(kg_case *c, const mask_index_state *m, bool by_row_numbers,
                    group_metadata *group);

/* chunks.c: the tables that the plain core asks for, behind least-recently-used caches */

typedef struct {
    const int32_t *offsets; /* the key is this array's identity, never its contents... */
    int32_t chunk_size;     /* ...and this */
    operand value;          /* the cache owns it */
} cache_entry;

typedef struct {
    int count;
    cache_entry entries[MOST_CACHE_ENTRIES]; /* the least recently used first */
} lru_cache;

typedef struct {
    int capacity;
    lru_cache lengths, tables, offsets;
} chunk_caches;

/* One layer's look-ups. `give_outputs` also hands two of the tables to the checker. */
void look_up_chunks(kg_case *c, const mask_index_state *m, chunk_caches *caches, pack_layout plain,
                    bool give_outputs);
void free_chunk_caches(kg_case *c, chunk_caches *caches);

/* step.c: the layers */

/* Rows that a core reads: a view of the batch, or of one kind's copy. */
typedef struct {
    int64_t rows;
    const kg_bf16 *q, *k, *v;
    int64_t qk_stride, v_stride;
    const float *g;
    const kg_bf16 *beta;
} core_inputs;

/* Views q, k and v in rows that hold all three. */
void view_qkv(const mask_index_state *m, const kg_bf16 *qkv, int64_t rows, core_inputs *inputs);
core_inputs view_layer(const mask_index_state *m, int64_t layer);
/* Three copies, unless q, k and v are dense already. */
void make_dense(scratch *s, const mask_index_state *m, core_inputs *inputs);
delta_operands operands_for(const mask_index_state *m, const core_inputs *inputs, kg_bf16 *y);
bool heads_are_aligned(const mask_index_state *m);
kg_grid core_grid(const mask_index_state *m, int64_t rows);
/* Gives the output, [layers, rows, v_heads, v_dim], and frees it. */
void finish_step(kg_case *c, const mask_index_state *m, kg_bf16 *y);

/* Where the baseline and the optimized step differ. Only a mixed batch is split and merged. */
typedef struct {
    bool by_row_numbers;
    int cache_capacity;
    void (*split)(scratch *s, const mask_index_state *m, const group_metadata *group,
                  const core_inputs *batch, core_inputs packs[KINDS]);
    void (*merge)(scratch *s, const mask_index_state *m, const group_metadata *group, kg_bf16 *y,
                  kg_bf16 *const results[KINDS]);
} step_method;

void run_step(kg_case *c, const mask_index_state *m, const step_method *method);

#endif
