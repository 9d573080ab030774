#include "tests/support/unit.h"

#include <stdlib.h>

#include "kernels/attention_flash.h"
#include "tests/support/cpu_case.h"

typedef struct {
    kg_dtype dtype;
    int64_t batch, tokens, width;
    float spread; /* of the inputs */
    bool aligned; /* so that BF16 takes the flash kernel */
} problem;

/* Each token's q, k and v lie side by side, with unused values after them. */
static int64_t row_stride(problem p) {
    return 3 * p.width + (p.aligned ? 8 : 1);
}

static double input(problem p, const void *qkv, int64_t token, int part, int64_t i) {
    return kg_load_float(qkv, p.dtype, token * row_stride(p) + part * p.width + i);
}

static double score(problem p, const void *qkv, int64_t query, int64_t key) {
    double sum = 0;
    for (int64_t i = 0; i < p.width; i++) {
        sum += input(p, qkv, query, 0, i) * input(p, qkv, key, 1, i);
    }
    return sum / sqrt((double)p.width);
}

enum { MOST_WIDTH = 1160 };

/* Gives the sum of the weights, by which `sums` are still to be divided. */
static double expected(problem p, const void *qkv, int64_t query, double *sums) {
    int64_t first = query / p.tokens * p.tokens;
    double total = 0;
    for (int64_t key = first; key < first + p.tokens; key++) {
        double weight = exp(score(p, qkv, query, key));
        for (int64_t i = 0; i < p.width; i++) {
            sums[i] += weight * input(p, qkv, key, 2, i);
        }
        total += weight;
    }
    return total;
}

static void attend(kg_case *c, problem p, const void *host_qkv, void *host_out) {
    size_t item = kg_dtype_bytes(p.dtype);
    int64_t rows = p.batch * p.tokens;
    char *qkv = kg_alloc(c, rows * row_stride(p), item);
    void *out = kg_alloc(c, rows * p.width, item);
    kg_upload(c, qkv, host_qkv, (size_t)(rows * row_stride(p)) * item);
    size_t lent_before = c->device->arena.lent_bytes;
    kg_attention(c, &(kg_attention_args){p.dtype, p.batch, p.tokens, p.width, qkv,
                                         qkv + (size_t)p.width * item,
                                         qkv + 2 * (size_t)p.width * item, row_stride(p), out});
    assert_int_equal(c->device->arena.lent_bytes, lent_before);
    assert_int_equal(c->device->open_library_calls, 0);
    kg_download(c, host_out, out, (size_t)(rows * p.width) * item);
    kg_wait(c);
    assert_true(kg_ok(c));
}

/* Compares every `step`th query, counting back from the last. */
static void check(kg_case *c, problem p, int64_t step, double relative, double absolute) {
    int64_t rows = p.batch * p.tokens;
    void *qkv = calloc((size_t)(rows * row_stride(p)), sizeof(float));
    void *out = calloc((size_t)(rows * p.width), sizeof(float));
    for (int64_t i = 0; qkv && i < rows * row_stride(p); i++) {
        kg_store_float(qkv, p.dtype, i, p.spread * (float)sin((double)(i * i % 10007)));
    }
    attend(c, p, qkv, out);
    for (int64_t query = rows - 1; qkv && out && query >= 0; query -= step) {
        double sums[MOST_WIDTH] = {0}, total = expected(p, qkv, query, sums);
        for (int64_t i = 0; i < p.width; i++) {
            double exact = sums[i] / total;
            assert_near(kg_load_float(out, p.dtype, query * p.width + i), exact,
                        relative * fabs(exact) + absolute);
        }
    }
    free(out);
    free(qkv);
}

TEST(each_dtype_is_rounded_once) {
    check(*state, (problem){KG_F32, 2, 37, 5, 2}, 1, 0, 2e-6);
    check(*state, (problem){KG_BF16, 2, 37, 5, 2}, 1, 0x1p-8, 2e-6);
    check(*state, (problem){KG_F16, 3, 6, 16, 2}, 1, 0x1p-11, 2e-6);
}

TEST(one_token_gives_its_value) {
    check(*state, (problem){KG_F32, 2, 1, 3, 1}, 1, 0, 1e-15);
}

TEST(scores_too_large_for_exp_in_fp32_are_fine) {
    check(*state, (problem){KG_F32, 1, 9, 4, 14}, 1, 0, 1e-3);
}

TEST(many_tokens_go_in_tiles_of_bounded_size) {
    kg_case *c = *state;
    check(c, (problem){KG_BF16, 1, 4200, 2, 2}, 70, 0x1p-8, 2e-5);
    const arena_blocks *cached = &c->device->arena.cached;
    assert_true(cached->count > 0);
    for (size_t i = 0; i < cached->count; i++) {
        assert_true(cached->items[i].block_bytes < sizeof(float) * 4200 * 4200);
    }
}

/* A weight keeps 16 bits, so beyond the one rounding a result is off by 2^-17 of the largest value.
 */
static void check_flash(kg_case *c, int64_t batch, int64_t tokens, int64_t width, float spread) {
    uint64_t loans = c->device->arena.loans;
    check(c, (problem){KG_BF16, batch, tokens, width, spread, true}, 1, 0x1p-8, spread * 0x1p-17);
    assert_int_equal(c->device->arena.loans - loans, width <= FLASH_MOST_WIDTH ? 2 : 5);
}

TEST(flash_needs_no_scratch_at_any_edge) {
    check_flash(*state, 2, 1, 8, 1);
    check_flash(*state, 2, 33, 104, 2);
    check_flash(*state, 1, 128, 24, 2);
    check_flash(*state, 1, 17, FLASH_MOST_WIDTH, 0.5F);
    check_flash(*state, 1, 5, FLASH_MOST_WIDTH + 8, 0.5F);
}

TEST(flash_rescales_as_later_keys_raise_the_maximum) {
    check_flash(*state, 1, 2 * FLASH_KEYS + 19, 16, 3);
    check_flash(*state, 1, FLASH_KEYS + 1, 8, 12);
}

TEST(flash_takes_a_third_stage_where_shared_memory_allows) {
    ((kg_case *)*state)->device->info.shared_limit_bytes = 163 * 1024;
    check_flash(*state, 1, FLASH_KEYS + 19, 200, 1);
}

TEST(bad_arguments_are_named) {
    kg_case *c = *state;
    void *data = kg_alloc(c, 64, sizeof(float));
    const struct {
        kg_attention_args args;
        const char *cause;
    } cases[] = {
        {{KG_I32, 1, 2, 2, data, data, data, 2, data}, "BF16, F16 or F32"},
        {{KG_F32, 0, 2, 2, data, data, data, 2, data}, "batch"},
        {{KG_F32, 1, -1, 2, data, data, data, 2, data}, "tokens"},
        {{KG_F32, 1, 2, 0, data, data, data, 2, data}, "width"},
        {{KG_F32, 1, 2, 4, data, data, data, 3, data}, "row_stride"},
        {{KG_F32, INT64_MAX, 2, 2, data, data, data, 2, data}, "larger than any memory"},
        {{KG_F32, 1, 2, 2, data, NULL, data, 2, data}, "NULL"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        c->outcome = STATUS_OK;
        kg_attention(c, &cases[i].args);
        assert_false(kg_ok(c));
        assert_non_null(strstr(c->why.message, cases[i].cause));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(each_dtype_is_rounded_once),
        ON_CPU(one_token_gives_its_value),
        ON_CPU(scores_too_large_for_exp_in_fp32_are_fine),
        ON_CPU(many_tokens_go_in_tiles_of_bounded_size),
        ON_CPU(flash_needs_no_scratch_at_any_edge),
        ON_CPU(flash_rescales_as_later_keys_raise_the_maximum),
        ON_CPU(flash_takes_a_third_stage_where_shared_memory_allows),
        ON_CPU(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
