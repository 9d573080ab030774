/* Asynchronous copies arrive at their wait, and on the strict device no sooner. */
#include "kgate_kernel.h"

#include "tests/support/cpu_case.h"

typedef struct {
    const uint32_t *in;
    uint32_t *out;
    unsigned offset;
} staged_args;

/* Three groups of one vector, the last of zeros. It notes their first words after each wait. */
KG_SYNC_KERNEL(stage_three, staged_args) {
    uint32_t *shared = kg_dynamic_shared();
    for (size_t group = 0; group < 3; group++) {
        kg_copy_ahead(shared + 4 * group, args.in + args.offset + 4 * group, group < 2);
        kg_copies_commit();
    }
    for (size_t wait = 0; wait < 3; wait++) {
        kg_copies_wait(2 - (unsigned)wait);
        for (size_t group = 0; group < 3; group++) {
            args.out[3 * wait + group] = shared[4 * group];
        }
    }
}

static void stage(kg_case *c, unsigned offset, uint32_t out[9]) {
    uint32_t in[16] = {[0] = 7, [4] = 8, [8] = 9};
    staged_args args = {kg_to_device(c, &(kg_tensor){"in", KG_I32, KG_SHAPE(16), 16, in}),
                        kg_alloc(c, 9, sizeof *out), offset};
    kg_launch(c, &stage_three_entry, (kg_grid){{1, 1, 1}, {1, 1, 1}, 48}, &args, sizeof args);
    kg_download(c, out, args.out, 9 * sizeof *out);
    kg_wait(c);
}

TEST(each_group_arrives_with_the_wait_that_covers_it) {
    const uint32_t spoilt = UINT32_MAX;
    const uint32_t expected[9] = {7, spoilt, spoilt, 7, 8, spoilt, 7, 8, 0};
    uint32_t out[9];
    stage(*state, 0, out);
    assert_true(kg_ok(*state));
    assert_memory_equal(out, expected, sizeof out);
}

TEST(an_unaligned_copy_is_refused) {
    kg_case *c = *state;
    uint32_t out[9];
    stage(c, 1, out);
    assert_false(kg_ok(c));
    assert_non_null(strstr(c->why.message, "16 bytes"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(each_group_arrives_with_the_wait_that_covers_it),
        ON_CPU(an_unaligned_copy_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
