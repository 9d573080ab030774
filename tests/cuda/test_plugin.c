/* The plug-in's rarer paths, and that the doubles would notice it going wrong. */
#include <cublas_v2.h>
#include <dlfcn.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "probes/kernels.h"
#include "tests/cuda/doubles.h"
#include "tests/doubles/cuda/fatbin.h"

static const kg_grid one_thread = {{1, 1, 1}, {1, 1, 1}, 0};

static void assert_says(const char *message, const char *words) {
    if (!strstr(message, words)) {
        fail_msg("'%s' lacks '%s'", message, words);
    }
}

static float *uploaded(kg_case *c, const float *values, size_t count) {
    float *device = kg_alloc(c, (int64_t)count, sizeof *values);
    kg_upload(c, device, values, count * sizeof *values);
    return device;
}

static void assert_holds(kg_case *c, const float *device, const float *expected, size_t count) {
    float found[64];
    kg_download(c, found, device, count * sizeof *found);
    kg_wait(c);
    assert_case_ok(c);
    for (size_t i = 0; i < count; i++) {
        assert_near(found[i], expected[i], 0);
    }
}

static const float counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

static void check_biased_products(const char *switches) {
    static const float expected[] = {15, 34, 53, 72, 33, 79, 125, 171};
    open_device device = open_doubled_gpu(switches);
    kg_case c = {.device = &device};
    /* One shape at three alignments: a kernel chosen for the first would fault on the others. */
    for (int offset = 0; offset < 3; offset++) {
        float *operand = (float *)kg_alloc(&c, 16, sizeof(float)) + offset;
        float *out = (float *)kg_alloc(&c, 16, sizeof(float)) + offset;
        kg_upload(&c, operand, counting, sizeof counting);
        kg_gemm(&c, &(kg_gemm_args){KG_F32, KG_F32, 2, 4, 3, operand, operand, out, operand, true});
        assert_holds(&c, out, expected, COUNT_OF(expected));
    }
    device_close(&device);
}

TEST(a_bias_is_added_at_any_alignment) {
    check_biased_products("strict");
}

TEST(a_bias_is_added_when_cublaslt_has_no_kernel) {
    check_biased_products("strict,no-lt-kernel");
    check_biased_products("strict,lt-refuses");
}

TEST(the_environment_cannot_force_tf32) {
    setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
    check_biased_products("strict");
    unsetenv("NVIDIA_TF32_OVERRIDE");
}

TEST(large_shared_memory_is_asked_for) {
    open_device device = open_doubled_gpu("strict");
    kg_case c = {.device = &device};
    launch_witness seen;
    launch_witness *witness = kg_alloc(&c, 1, sizeof seen);
    kg_memset(&c, witness, 0, sizeof seen);
    for (size_t kib = 30; kib <= 90; kib += 30) {
        kg_grid grid = {{2, 3, 4}, {5, 6, 7}, kib * 1024};
        probe_add_one(&c, grid, (probe_add_one_args){witness});
    }
    kg_download(&c, &seen, witness, sizeof seen);
    kg_wait(&c);
    assert_case_ok(&c);
    assert_memory_equal(&seen, (&(launch_witness){3, {2, 3, 4}, {5, 6, 7}}), sizeof seen);
    device_close(&device);
}

static void check_launch_fails(const kg_kernel *kernel, const char *words) {
    open_device device = open_doubled_gpu("strict");
    kg_case c = {.device = &device};
    kg_launch(&c, kernel, one_thread, &(probe_add_one_args){0}, sizeof(probe_add_one_args));
    assert_int_equal(c.outcome, STATUS_UNAVAILABLE);
    assert_says(c.why.message, kernel->name);
    assert_says(c.why.message, words);
    device_close(&device);
}

TEST(a_kernel_without_gpu_code_is_named) {
    kg_kernel kernel = probe_add_one_entry;
    kernel.fatbin = NULL;
    check_launch_fails(&kernel, "built for the CPU alone");
    kernel = probe_add_one_entry;
    kernel.name = "not_in_the_fatbin";
    check_launch_fails(&kernel, "cudaLibraryGetKernel");
}

TEST(a_full_device_is_an_error) {
    open_device device = open_doubled_gpu("strict");
    kg_case c = {.device = &device};
    assert_null(kg_alloc(&c, 100LL << 30, 1));
    assert_says(c.why.message, "out of memory");
    device_close(&device);
}

TEST(only_real_throttling_is_reported) {
    open_device device = open_doubled_gpu("strict,throttle=0x3");
    assert_null(device.backend->throttling(device.context));
    setenv("CUDA_DOUBLE", "throttle=0x24", 1);
    assert_string_equal(device.backend->throttling(device.context), "its temperature limit");
    device_close(&device);
}

/* One channel of 3x4, and a 2x2 filter. */
static kg_conv_args small_conv(kg_case *c) {
    float *x = uploaded(c, counting, COUNT_OF(counting));
    return (kg_conv_args){KG_F32,      KG_CHANNELS_LAST,
                          2,           1,
                          1,           1,
                          {3, 4},      {2, 2},
                          {1, 1},      .x = x,
                          .weight = x, .out = kg_alloc(c, 6, sizeof(float))};
}

TEST(an_engine_that_fails_gives_way_to_the_next) {
    static const float expected[] = {44, 54, 64, 84, 94, 104};
    if (!has_cudnn_double()) {
        skip();
    }
    open_device device = open_doubled_gpu("strict,bad-engines=1");
    kg_case c = {.device = &device};
    kg_conv_args args = small_conv(&c);
    kg_conv(&c, &args);
    assert_holds(&c, args.out, expected, COUNT_OF(expected));
    device_close(&device);

    device = open_doubled_gpu("strict,bad-engines=100000");
    args = small_conv(&c);
    kg_conv(&c, &args);
    assert_says(c.why.message, "convolution fp32 nhwc x=1x1x3x4 w=1x1x2x2 stride=1x1 pad=0x0");
    assert_says(c.why.message, "no cuDNN engine can run it");
    device_close(&device);
}

static void *refuse(void *refusals, KG_MAYBE_UNUSED size_t bytes) {
    ++*(int *)refusals;
    return NULL;
}

TEST(an_engine_whose_workspace_does_not_fit_gives_way) {
    if (!has_cudnn_double()) {
        skip();
    }
    open_device device = open_doubled_gpu("strict");
    kg_case c = {.device = &device};
    void *zeros = kg_alloc(&c, 1 << 18, sizeof(kg_bf16));
    kg_memset(&c, zeros, 0, sizeof(kg_bf16) << 18);
    kg_conv_args args = {KG_BF16,
                         KG_CHANNELS_FIRST,
                         2,
                         2,
                         64,
                         128,
                         {32, 32},
                         {3, 3},
                         {1, 1},
                         {1, 1},
                         zeros,
                         zeros,
                         kg_alloc(&c, 1 << 18, sizeof(kg_bf16))};
    int refusals = 0;
    const workspace_source none = {refuse, &refusals};
    assert_int_equal(device.backend->conv(device.context, &args, &none, &c.why), STATUS_OK);
    assert_true(refusals > 0);
    refusals = 0;
    assert_int_equal(device.backend->conv(device.context, &args, &none, &c.why), STATUS_OK);
    assert_int_equal(refusals, 0);
    device_close(&device);
}

static void keep_engine(void *kept, const char *key, const char *value) {
    if (string_starts_with(key, "cudnn_engine ")) {
        failure_set(kept, "%s", value);
    }
}

static void *lend_and_note(void *lender, size_t bytes) {
    kg_case *c = lender;
    failure_set(&c->why, "%zu bytes", bytes);
    return kg_alloc(c, (int64_t)bytes, 1);
}

/* What a new process would say of its engine, and what workspace it would borrow. */
static failure engine_with(const char *switches, const char *cache, failure *borrowed) {
    open_device device = open_doubled_gpu(switches);
    setenv("XDG_CACHE_HOME", cache, 1);
    kg_case c = {.device = &device};
    void *data = kg_alloc(&c, 1 << 24, sizeof(kg_bf16));
    kg_conv_args args = {KG_BF16, KG_CHANNELS_LAST, 2,      1,    576,  576, {128, 128},
                         {3, 3},  {1, 1},           {1, 1}, data, data, data};
    failure engine = {0}, why;
    assert_int_equal(
        device.backend->conv(device.context, &args, &(workspace_source){lend_and_note, &c}, &why),
        STATUS_OK);
    device.backend->describe(device.context, keep_engine, &engine);
    *borrowed = c.why;
    kg_wait(&c);
    device_close(&device);
    return engine;
}

TEST(the_fastest_engine_with_the_same_counts_is_kept_for_later_processes) {
    if (!has_cudnn_double()) {
        skip();
    }
    file_path cache;
    failure why, unraced, borrowed;
    assert_says(engine_with("dry,fast-plan=2", "/dev/null", &unraced).message, "(proposal 1)");

    assert_int_equal(folder_create_temporary(&cache, &why), STATUS_OK);
    failure winner = engine_with("dry,fast-plan=2", cache.string, &borrowed);
    assert_null(strstr(winner.message, "(proposal 1)"));
    assert_string_equal(borrowed.message, unraced.message);
    assert_string_equal(engine_with("dry,fast-plan=1", cache.string, &borrowed).message,
                        winner.message);
    assert_string_equal(borrowed.message, unraced.message);
    folder_discard(cache.string);

    assert_int_equal(folder_create_temporary(&cache, &why), STATUS_OK);
    failure with_more_kernels =
        engine_with("dry,fast-plan=2,split-plan=2", cache.string, &borrowed);
    assert_string_not_equal(with_more_kernels.message, winner.message);
    folder_discard(cache.string);
}

#define FIND(library, function) FIND_AS(library, function)
#define FIND_AS(library, function)                                                                 \
    (__extension__(__typeof__(function) *)                                                         \
         dlsym(dlopen(double_path(library).string, RTLD_NOW), #function))

/* C(2x2) = A(2x3) B(3x2), on the double itself. */
static float *multiply_by_columns(kg_case *c, int a_leading) {
    static cublasHandle_t handle;
    static cudaStream_t stream;
    const char *cublas = "libcublas-double.so";
    const float one = 1;
    const float zero = 0;
    float *operand = uploaded(c, counting, COUNT_OF(counting));
    float *out = kg_alloc(c, 4, sizeof(float));
    FIND("libcudart-double.so", cudaStreamCreateWithFlags)(&stream, 0);
    FIND(cublas, cublasCreate)(&handle);
    FIND(cublas, cublasSetStream)(handle, stream);
    FIND(cublas, cublasSetWorkspace)(handle, kg_alloc(c, 256, 1), 256);
    FIND(cublas, cublasSetMathMode)(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    __typeof__(cublasGemmEx) *gemm = FIND(cublas, cublasGemmEx);
    gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &one, operand, CUDA_R_32F, a_leading, operand,
         CUDA_R_32F, 3, &zero, out, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    return out;
}

TEST(the_cublas_double_is_column_major) {
    /* A's columns are (1 2), (5 6), (9 10), and B's are (1 2 3), (4 5 6). */
    static const float expected[] = {38, 44, 83, 98};
    open_device device = open_doubled_gpu("strict");
    kg_case c = {.device = &device};
    assert_holds(&c, multiply_by_columns(&c, 4), expected, COUNT_OF(expected));
    device_close(&device);
}

static void use_short_leading_dimension(kg_case *c) {
    multiply_by_columns(c, 1);
}

static void pass_host_memory_as_device(kg_case *c) {
    float host[4] = {0};
    kg_copy(c, kg_alloc(c, 4, sizeof(float)), host, sizeof host);
}

static void read_marks_before_waiting(kg_case *c) {
    const device_backend *backend = c->device->backend;
    double elapsed_ns = 0;
    backend->mark_start(c->device->context, &c->why);
    backend->mark_stop(c->device->context, &c->why);
    backend->marked_ns(c->device->context, &elapsed_ns, &c->why);
}

static void check_breach(void (*misuse)(kg_case *c), const char *words) {
    int ends[2];
    char said[512] = "";
    int ended = 0;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(ends[1], STDERR_FILENO);
        open_device device = open_doubled_gpu("dry");
        misuse(&(kg_case){.device = &device});
        _exit(0);
    }
    close(ends[1]);
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    close(ends[0]);
    assert_int_equal(waitpid(child, &ended, 0), child);
    assert_true(WIFSIGNALED(ended) && WTERMSIG(ended) == SIGABRT);
    assert_says(said, words);
}

/* It forks, so it runs before any other test has started threads. */
TEST(the_doubles_stop_at_a_misuse) {
    check_breach(use_short_leading_dimension, "leading dimension 1");
    check_breach(pass_host_memory_as_device, "a copy of kind");
    check_breach(read_marks_before_waiting, "before waiting");
}

TEST(the_double_reads_what_nvcc_compiled) {
    compiled_kernel found = fatbin_find(probe_add_one_entry.fatbin, "probe_add_one");
    assert_true(found.images > 0);
    assert_int_equal(found.images_with_kernel, found.images);
    assert_int_equal(found.args_bytes, sizeof(probe_add_one_args));
    assert_in_range(found.registers, 4, 64);
    assert_int_equal(found.static_shared_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_doubles_stop_at_a_misuse),
        cmocka_unit_test(the_double_reads_what_nvcc_compiled),
        cmocka_unit_test(the_cublas_double_is_column_major),
        cmocka_unit_test(a_bias_is_added_at_any_alignment),
        cmocka_unit_test(a_bias_is_added_when_cublaslt_has_no_kernel),
        cmocka_unit_test(the_environment_cannot_force_tf32),
        cmocka_unit_test(large_shared_memory_is_asked_for),
        cmocka_unit_test(a_kernel_without_gpu_code_is_named),
        cmocka_unit_test(a_full_device_is_an_error),
        cmocka_unit_test(only_real_throttling_is_reported),
        cmocka_unit_test(an_engine_that_fails_gives_way_to_the_next),
        cmocka_unit_test(an_engine_whose_workspace_does_not_fit_gives_way),
        cmocka_unit_test(the_fastest_engine_with_the_same_counts_is_kept_for_later_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
