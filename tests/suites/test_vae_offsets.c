/* The VAE's kernels on a batch of real 1024x1024 activations, which holds over 2^32 elements.
 *
 * Only each image's first block runs, in address space that has memory only where it is touched.
 * The first and the last image get the same input, so they must give the same output. */
#include "tests/support/cpu_case.h"

#include <sys/mman.h>

#include "suites/vae/tensor.h"
#include "vae_norm.h"
#include "vae_pointwise.h"
#include "vae_resample.h"
#include "vae_strided.h"

enum { BATCH = 64, CHANNELS = 288, SIDE = 1024, FILLED = 1 << 20, COMPARED = 4096 };
#define BUFFER_BYTES ((size_t)BATCH * CHANNELS * (SIDE + 1) * (SIDE + 1) * sizeof(kg_bf16))

static vae_tensor reserve(int64_t channels, int64_t side) {
    void *data = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) {
        skip();
    }
    return (vae_tensor){data, KG_BF16, KG_CHANNELS_LAST, BATCH, channels, side, side};
}

static kg_bf16 *last_image(vae_tensor x) {
    return vae_element_address(x, (BATCH - 1) * vae_image_elements(x));
}

static vae_tensor filled(int64_t channels, int64_t side) {
    vae_tensor x = reserve(channels, side);
    assert_true((BATCH - 1) * vae_image_elements(x) > UINT32_MAX);
    for (int64_t i = 0; i < FILLED; i++) {
        ((kg_bf16 *)x.data)[i] = last_image(x)[i] = kg_float_to_bf16((float)(1 + i % 101));
    }
    return x;
}

static const kg_grid first_blocks = {{1, BATCH, 1}, {VAE_STRIDED_BLOCK_THREADS, 1, 1}};

static void check_and_release(kg_case *c, vae_tensor out, vae_tensor x) {
    kg_wait(c);
    assert_true(kg_ok(c));
    assert_true(last_image(out)[1] != 0);
    assert_memory_equal(out.data, last_image(out), COMPARED);
    munmap(out.data, BUFFER_BYTES);
    munmap(x.data, BUFFER_BYTES);
}

TEST(the_norm) {
    vae_tensor x = filled(CHANNELS, SIDE), out = reserve(CHANNELS, SIDE);
    vae_extent extent = vae_extent_of(out, CHANNELS);
    vae_norm_silu(
        *state, first_blocks,
        (vae_norm_args){extent, vae_norm_lanes_log2(extent), out.data, x.data, x.data, x.data, 17});
    check_and_release(*state, out, x);
}

TEST(the_padded_residual) {
    vae_tensor x = filled(CHANNELS, SIDE), out = reserve(CHANNELS, SIDE + 1);
    vae_residual_add_padded(
        *state, first_blocks,
        (vae_residual_args){vae_extent_of(out, CHANNELS), out.data, x.data, NULL, x.data});
    check_and_release(*state, out, x);
}

TEST(the_upsampling) {
    vae_tensor x = filled(CHANNELS, SIDE / 2), out = reserve(CHANNELS, SIDE);
    vae_upsample_channels_last(*state, first_blocks,
                               (vae_upsample_args){vae_extent_of(x, CHANNELS), out.data, x.data});
    check_and_release(*state, out, x);
}

TEST(the_decoders_shortcut) {
    vae_tensor x = filled(2 * CHANNELS, SIDE / 2), out = reserve(CHANNELS, SIDE);
    vae_duplicate_add_channels_last(*state, first_blocks,
                                    (vae_shortcut_args){vae_extent_of(out, CHANNELS), out.data,
                                                        NULL, x.data, 2 * CHANNELS, 1, 2,
                                                        divisor_of(2)});
    check_and_release(*state, out, x);
}

TEST(the_encoders_shortcut) {
    vae_tensor x = filled(CHANNELS, SIDE), out = reserve(CHANNELS, SIDE / 2);
    vae_average_add_channels_last(*state, first_blocks,
                                  (vae_shortcut_args){vae_extent_of(out, CHANNELS), out.data, NULL,
                                                      x.data, CHANNELS, 1, 2, divisor_of(4)});
    check_and_release(*state, out, x);
}

TEST(the_strided_copy) {
    vae_tensor x = filled(CHANNELS, SIDE), out = reserve(CHANNELS, SIDE + 1);
    int64_t count = vae_image_elements(x);
    vae_pad_copy(*state, first_blocks,
                 (vae_strided_args){KG_BF16,
                                    (uint32_t)count,
                                    1,
                                    {{divisor_of(count), 1, 1}},
                                    out.data,
                                    x.data,
                                    vae_image_elements(out),
                                    count});
    check_and_release(*state, out, x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(the_norm),
        ON_CPU(the_padded_residual),
        ON_CPU(the_upsampling),
        ON_CPU(the_decoders_shortcut),
        ON_CPU(the_encoders_shortcut),
        ON_CPU(the_strided_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
