/* Products large enough for oneDNN. test_library.c holds them to their definitions. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "device/cpu/pieces.h"
#include "tests/support/unit.h"

enum { ROWS = 301, COLUMNS = 139, DEPTH = 523 };

typedef struct {
    kg_bf16 a[ROWS][DEPTH], b[COLUMNS][DEPTH];
    float sums[ROWS][COLUMNS], again[ROWS][COLUMNS];
    kg_bf16 rounded[ROWS][COLUMNS];
} matrices;

static int make_matrices(void **state) {
    matrices *made = calloc(1, sizeof *made);
    uint64_t seed = 1;
    for (int row = 0; made && row < ROWS + COLUMNS; row++) {
        for (int d = 0; d < DEPTH; d++) {
            float value = (float)(random_next(&seed) % 20001) / 1e4F - 1;
            (row < ROWS ? made->a[row] : made->b[row - ROWS])[d] = kg_float_to_bf16(value);
        }
    }
    *state = made;
    return made ? 0 : -1;
}

static int free_matrices(void **state) {
    free(*state);
    return 0;
}

static int threads_of_process(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        count += task->d_name[0] != '.';
    }
    if (tasks) {
        closedir(tasks);
    }
    return count;
}

/* True if oneDNN took the product, and started no thread for it. */
static bool multiply(const matrices *in, const char *threads, kg_dtype out_dtype, void *out) {
    setenv("KGATE_CPU_THREADS", threads, 1);
    kg_gemm_args args = {KG_BF16, out_dtype, ROWS, COLUMNS, DEPTH, in->a, in->b, out};
    args.b_transposed = true;
    args.a_stride = args.b_stride = DEPTH;
    args.out_stride = COLUMNS;
    sliding_product job = {&args,     read_matrix_row, &args,  true, 1,        DEPTH,
                           {1, ROWS}, {1, 1},          {1, 1}, {0},  {1, ROWS}};
    failure why;
    worker_pool *workers;
    if (workers_start(&workers, &why) != STATUS_OK) {
        return false;
    }
    int before = threads_of_process();
    piece_runner *runner = piece_runner_create(workers);
    bool taken = false;
    bool done = runner && pieces_run(runner, &job, &taken, &why) == STATUS_OK && taken &&
                threads_of_process() <= before;
    piece_runner_destroy(runner);
    workers_stop(workers);
    return done;
}

static void sums_are_fp32_and_rounded_once(void **state) {
    matrices *m = *state;
    assert_true(multiply(m, "2", KG_F32, m->sums));
    assert_true(multiply(m, "2", KG_BF16, m->rounded));
    for (int at = 0; at < ROWS * COLUMNS; at += 5) {
        int row = at / COLUMNS;
        int column = at % COLUMNS;
        double sum = 0;
        for (int d = 0; d < DEPTH; d++) {
            sum += (double)kg_bf16_to_float(m->a[row][d]) * kg_bf16_to_float(m->b[column][d]);
        }
        assert_near(m->sums[row][column], sum, 1e-4);
        assert_int_equal(m->rounded[row][column], kg_float_to_bf16(m->sums[row][column]));
    }
}

static void any_number_of_threads_gives_the_same_bits(void **state) {
    matrices *m = *state;
    assert_true(multiply(m, "1", KG_F32, m->sums));
    assert_true(multiply(m, "5", KG_F32, m->again));
    assert_memory_equal(m->sums, m->again, sizeof m->sums);
}

static void a_child_multiplies_after_its_parent_has(void **state) {
    matrices *m = *state;
    assert_true(multiply(m, "2", KG_F32, m->sums));
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool done = multiply(m, "2", KG_F32, m->again);
        _exit(!done || memcmp((char *)m->sums, (char *)m->again, sizeof m->sums) != 0);
    }
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
}

#define WITH_MATRICES(test) cmocka_unit_test_setup_teardown(test, make_matrices, free_matrices)

int main(void) {
    setenv("OMP_NUM_THREADS", "4", 1);
    const struct CMUnitTest tests[] = {
        WITH_MATRICES(sums_are_fp32_and_rounded_once),
        WITH_MATRICES(any_number_of_threads_gives_the_same_bits),
        WITH_MATRICES(a_child_multiplies_after_its_parent_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
