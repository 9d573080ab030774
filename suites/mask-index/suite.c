#include <inttypes.h>

#include "../common/checks.h"
#include "mask_index_suite.h"

enum { MOST_ROWS = 1 << 24, MOST_SEQUENCES = 1 << 20, MOST_RUNS = 256, SMALLEST_CHUNK = 16 };

static const kg_param params[] = {
    {"layers", KG_PARAM_INTEGER, "6", "36", 1, 1024, "gated-delta-net layers"},
    {"groups", KG_PARAM_INTEGER, "3", "3", 1, MOST_GROUPS,
     "groups of layers, each with its own metadata"},
    {"seq_lens", KG_PARAM_LIST, "3,70,1,3,20,2", "3,1024,256", 1, MOST_ROWS,
     "the batch, as runs of like sequences: each run's sequence length"},
    {"seq_counts", KG_PARAM_LIST, "2,1,1,1,1,1", "256,7,1", 0, MOST_SEQUENCES,
     "sequences in each run"},
    {"is_spec", KG_PARAM_LIST, "1,0,0,1,0,1", "1,0,0", 0, 1, "1 for each run that is speculative"},
    {"spec_tokens", KG_PARAM_INTEGER, "2", "2", 0, 1024,
     "most draft tokens in a speculative sequence"},
    {"k_heads", KG_PARAM_INTEGER, "2", "4", 1, 1024, "query and key heads"},
    {"v_heads", KG_PARAM_INTEGER, "4", "8", 1, 1024, "value heads, a multiple of k_heads"},
    {"k_dim", KG_PARAM_INTEGER, "8", "128", 1, 4096, "width of a query or key head"},
    {"v_dim", KG_PARAM_INTEGER, "8", "128", 1, 4096, "width of a value head"},
    {"baseline_cache", KG_PARAM_INTEGER, "4", "4", 1, MOST_CACHE_ENTRIES,
     "entries in each of the baseline's chunk caches"},
    {"optimized_cache", KG_PARAM_INTEGER, "8", "8", 1, MOST_CACHE_ENTRIES,
     "entries in each of the optimized variant's"},
    {0},
};

static void read_model(kg_case *c, mask_index_state *m) {
    m->layers = kg_param_integer(c, "layers");
    m->groups = kg_param_integer(c, "groups");
    m->spec_tokens = kg_param_integer(c, "spec_tokens");
    m->k_heads = kg_param_integer(c, "k_heads");
    m->v_heads = kg_param_integer(c, "v_heads");
    m->k_dim = kg_param_integer(c, "k_dim");
    m->v_dim = kg_param_integer(c, "v_dim");
    m->baseline_cache = (int)kg_param_integer(c, "baseline_cache");
    m->optimized_cache = (int)kg_param_integer(c, "optimized_cache");
    m->qk_width = m->k_heads * m->k_dim;
    m->v_width = m->v_heads * m->v_dim;
    m->qkv_width = 2 * m->qk_width + m->v_width;
    if (kg_ok(c) && m->v_heads % m->k_heads != 0) {
        kg_reject(c, "v_heads=%" PRId64 " is not a multiple of k_heads=%" PRId64, m->v_heads,
                  m->k_heads);
    }
}

static void reserve_sequences(kg_case *c, mask_index_state *m, int64_t count) {
    if (count < 1 || count > MOST_SEQUENCES) {
        kg_reject(c, "a batch holds 1 to %d sequences, not %" PRId64, MOST_SEQUENCES, count);
    }
    m->lengths = kg_host_alloc(c, count, sizeof *m->lengths);
    m->is_speculative = kg_pinned_alloc(c, count, sizeof *m->is_speculative);
}

static void add_sequence(kg_case *c, mask_index_state *m, int64_t length, bool speculative) {
    if (speculative && (length < 2 || length > m->spec_tokens + 1)) {
        kg_reject(c,
                  "a speculative sequence is one token and 1 to spec_tokens=%" PRId64
                  " drafts, so its length cannot be %" PRId64,
                  m->spec_tokens, length);
    }
    m->lengths[m->sequences] = (int32_t)length;
    m->is_speculative[m->sequences++] = speculative;
    m->rows += length;
}

static void read_given_batch(kg_case *c, mask_index_state *m, const kg_tensor *lengths,
                             const kg_tensor *flags) {
    if (lengths->shape.rank != 1 || flags->shape.rank != 1 || lengths->count != flags->count) {
        kg_reject(c, "seq_lens and is_spec must be vectors of one length");
    }
    reserve_sequences(c, m, lengths->count);
    for (int64_t i = 0; i < lengths->count && kg_ok(c); i++) {
        int64_t length = given_integer(c, lengths, i, 1, MOST_ROWS);
        add_sequence(c, m, length, given_integer(c, flags, i, 0, 1));
    }
}

static void read_batch_params(kg_case *c, mask_index_state *m) {
    int64_t lengths[MOST_RUNS], counts[MOST_RUNS], flags[MOST_RUNS], total = 0;
    int runs = kg_param_list(c, "seq_lens", lengths, MOST_RUNS);
    if (kg_param_list(c, "seq_counts", counts, MOST_RUNS) != runs ||
        kg_param_list(c, "is_spec", flags, MOST_RUNS) != runs) {
        kg_reject(c, "seq_lens, seq_counts and is_spec must be lists of one length");
        return;
    }
    for (int run = 0; run < runs && kg_ok(c); run++) {
        total += counts[run];
    }
    reserve_sequences(c, m, total);
    for (int run = 0; run < runs && kg_ok(c); run++) {
        for (int64_t i = 0; i < counts[run]; i++) {
            add_sequence(c, m, lengths[run], flags[run]);
        }
    }
}

static void check_sizes(kg_case *c, const mask_index_state *m) {
    if (m->rows > MOST_ROWS || m->rows * m->qkv_width > MOST_VALUES) {
        kg_reject(c, "%" PRId64 " rows of %" PRId64 " values are too many; use a smaller batch",
                  m->rows, m->qkv_width);
        return;
    }
    /* The inputs' host copies and the checker's are counted too, as the CPU device shares them. */
    int64_t row_bytes = 4 * m->qkv_width + 12 * m->v_heads + 14 * m->v_width;
    skip_unless_memory(c, (double)((m->layers + 1) * m->rows * row_bytes),
                       "--set layers=6 or a smaller batch");
}

static void make_inputs(kg_case *c, mask_index_state *m) {
    kg_shape per_head = KG_SHAPE(m->layers, m->rows, m->v_heads);
    m->host_qkv = kg_input(c, "qkv", KG_BF16, KG_SHAPE(m->layers, m->rows, m->qkv_width),
                           KG_NORMAL(0, 1, KG_BF16));
    m->host_g = kg_input(c, "g", KG_F32, per_head, KG_UNIFORM(-1, 0, KG_F32));
    m->host_beta = kg_input(c, "beta", KG_BF16, per_head, KG_UNIFORM(0, 1, KG_BF16));
    m->qkv = kg_to_device(c, m->host_qkv);
    m->g = kg_to_device(c, m->host_g);
    m->beta = kg_to_device(c, m->host_beta);

    int32_t *offsets = kg_host_alloc(c, m->sequences + 1, sizeof *offsets);
    for (int64_t i = 0; offsets && i < m->sequences; i++) {
        offsets[i + 1] = offsets[i] + m->lengths[i];
    }
    m->offsets = kg_to_device(
        c, &(kg_tensor){"offsets", KG_I32, KG_SHAPE(m->sequences + 1), m->sequences + 1, offsets});
}

static void declare_work(kg_case *c, const mask_index_state *m) {
    /* Columns of q and k beyond a value head's width are never read. */
    int64_t qk_read = m->k_heads * (m->k_dim < m->v_dim ? m->k_dim : m->v_dim);
    int64_t row_bytes = 4 * qk_read + 6 * m->v_heads + 4 * m->v_width;
    kg_declare_work(c, (double)(m->layers * m->rows * row_bytes), 0);
}

static void *setup(kg_case *c) {
    mask_index_state *m = kg_host_alloc(c, 1, sizeof *m);
    if (!m) {
        return NULL;
    }
    read_model(c, m);
    const kg_tensor *lengths = kg_given_input(c, "seq_lens");
    const kg_tensor *flags = kg_given_input(c, "is_spec");
    if (lengths && flags) {
        read_given_batch(c, m, lengths, flags);
    } else {
        read_batch_params(c, m);
    }
    if (kg_ok(c)) {
        check_sizes(c, m);
    }
    if (!kg_ok(c)) {
        return NULL;
    }
    make_inputs(c, m);
    m->fetched = kg_pinned_alloc(c, 1, sizeof(int64_t));
    m->most_chunks = m->rows / SMALLEST_CHUNK + m->sequences;
    m->chunk_counts = kg_host_alloc(c, m->sequences, sizeof *m->chunk_counts);
    m->chunk_pairs = kg_host_alloc(c, 2 * m->most_chunks, sizeof *m->chunk_pairs);
    declare_work(c, m);
    return m;
}

/* Every variant does the same FP32 operations in the same order and rounds once. */
static kg_tolerance tolerance(const void *state, const char *variant, const char *output) {
    const mask_index_state *m = state;
    if (strcmp(output, "y") != 0) {
        return (kg_tolerance){0};
    }
    return (kg_tolerance){
        .rel_l2 = bf16_gate(2.5e-3, 1, m->layers * m->rows * m->v_width),
        .peer = strcmp(variant, "baseline") == 0 ? NULL : "baseline",
    };
}

static const kg_variant variants[] = {
    {"baseline", "rows chosen by a device mask, with a download at every use", mask_index_baseline},
    {"optimized", "rows chosen by sorted row numbers, and a larger table cache",
     mask_index_optimized},
    {"fused", "one launch a layer, on the rows where they lie", mask_index_run_fused,
     mask_index_prepare_fused},
    {0},
};

/* A chunk table that misses its cache is the only thing in a core that downloads. */
static const kg_count_output count_outputs[] = {
    {"d2h", NULL, "d2h_copies"},
    {"table_misses", "core", "d2h_copies"},
    {0},
};

const kg_suite mask_index_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "mask-index",
    .summary = "splitting Qwen3-Next's speculative rows without host round trips",
    .params = params,
    .variants = variants,
    .setup = setup,
    .reference = mask_index_reference,
    .tolerance = tolerance,
    .count_outputs = count_outputs,
    .published =
        {
            .source = "https://github.com/vllm-project/vllm/pull/26437",
            .hardware = "4 x NVIDIA B200",
            .result = "a whole server's output rose from 15,948 to 17,872 tokens/s (+12%); this "
                      "suite isolates the indexing, so its ratio is not comparable",
        },
};
