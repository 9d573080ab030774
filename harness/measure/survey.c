#include "measure/survey.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "empty.h"

enum { TRIALS = 5, QUEUED_LAUNCHES = 1000 };

typedef struct {
    worker_progress progress;
    device_choice choice;
    bool measuring;
    backend_info info;
    device_ceilings ceilings;
} survey;

typedef struct {
    void *to;
    const void *from;
    int64_t size;
} trial;

static void copy_once(kg_case *c, const trial *work) {
    kg_copy(c, work->to, work->from, (size_t)work->size);
}

static void multiply_once(kg_case *c, const trial *work) {
    kg_gemm(c, &(kg_gemm_args){.dtype = KG_BF16,
                               .out_dtype = KG_BF16,
                               .m = work->size,
                               .n = work->size,
                               .k = work->size,
                               .a = work->from,
                               .b = work->from,
                               .out = work->to,
                               .b_transposed = true});
}

static void launch_once(kg_case *c, const trial *work) {
    (void)work;
    empty_kernel(c, (kg_grid){{1, 1, 1}, {1, 1, 1}, 0}, (empty_args){0});
}

/* A ceiling is the best that was seen. Queueing several spreads the cost of the wait. */
static double best_ns(kg_case *c, void (*issue)(kg_case *, const trial *), trial work, int queued) {
    double best = INFINITY;
    for (int attempt = 0; attempt < TRIALS; attempt++) {
        int64_t start_ns = clock_now_ns();
        for (int i = 0; i < queued; i++) {
            issue(c, &work);
        }
        kg_wait(c);
        best = fmin(best, (double)(clock_now_ns() - start_ns) / queued);
    }
    return best;
}

static void measure_ceilings(kg_case *c, survey *shared) {
    const backend_info *info = &c->device->info;
    /* Well beyond a GPU's cache; on a CPU, a size that takes about as long. */
    int64_t bytes = shared->choice.cuda ? 8 * info->cache_bytes : info->cache_bytes;
    bytes = bytes < info->free_bytes / 8 ? bytes : info->free_bytes / 8;
    int queued = shared->choice.cuda ? 8 : 1;
    trial copy = {kg_alloc(c, bytes, 1), NULL, bytes};
    void *source = kg_alloc(c, bytes, 1);
    kg_memset(c, source, 1, (size_t)bytes);
    copy.from = source;
    shared->ceilings.copy_bytes_per_s =
        2 * (double)bytes * NS_PER_SECOND / best_ns(c, copy_once, copy, queued);

    int64_t side = 384;
    while (side < 6144 && 2 * pow(2 * (double)side, 3) < 0.03 * info->rough_flops) {
        side *= 2;
    }
    /* Random operands, since a GPU multiplies zeros with less power and so at a higher clock. */
    const kg_tensor *matrix =
        kg_input(c, "matrix", KG_BF16, KG_SHAPE(side, side), KG_UNIFORM(-1, 1, KG_BF16));
    trial product = {kg_alloc(c, side * side, sizeof(kg_bf16)), kg_to_device(c, matrix), side};
    shared->ceilings.gemm_flops =
        2 * pow((double)side, 3) * NS_PER_SECOND / best_ns(c, multiply_once, product, queued);
    shared->ceilings.launch_ns = best_ns(c, launch_once, (trial){0}, QUEUED_LAUNCHES);
}

static status survey_body(void *context, failure *why) {
    survey *shared = context;
    open_device device;
    worker_step(&shared->progress, NO_VARIANT, "opening the device");
    TRY(device_open(shared->choice, NULL, &device, why));
    shared->info = device.info;
    case_data data = {.spec = &(case_spec){0}};
    kg_case c = {.device = &device, .data = &data};
    if (shared->measuring) {
        worker_step(&shared->progress, NO_VARIANT, "measuring the device's ceilings");
        measure_ceilings(&c, shared);
    }
    case_free(&c);
    device_close(&device);
    *why = c.why;
    return c.outcome;
}

static status run_survey(survey *request, const worker_watch *watch, failure *why) {
    survey *shared = worker_memory_create(sizeof *shared);
    if (!shared) {
        return FAIL_MEMORY(why);
    }
    shared->choice = request->choice;
    shared->measuring = request->measuring;
    status outcome = worker_run(survey_body, shared, &shared->progress, watch, why);
    request->info = shared->info;
    request->ceilings = shared->ceilings;
    worker_memory_destroy(shared, sizeof *shared);
    return outcome;
}

static status parse_device(const char *typed, device_choice *choice, failure *why) {
    int64_t index = 0;
    choice->cuda = !string_equal(typed, "cpu");
    bool known = !choice->cuda || string_equal(typed, "auto") || string_equal(typed, "cuda") ||
                 (string_starts_with(typed, "cuda:") &&
                  string_to_integer(typed + strlen("cuda:"), &index) && index >= 0 && index < 1024);
    choice->index = (int)index;
    return known ? STATUS_OK
                 : FAIL(why, STATUS_BAD_INPUT,
                        "--device must be auto, cpu, cuda or cuda:N, not '%s'", typed);
}

status survey_device(const char *typed, bool strict, const worker_watch *watch,
                     surveyed_device *device, failure *why) {
    survey request = {.choice.strict = strict};
    *device = (surveyed_device){0};
    TRY(parse_device(typed, &request.choice, why));
    status outcome = run_survey(&request, watch, why);
    if (outcome == STATUS_UNAVAILABLE && string_equal(typed, "auto") && !interrupt_signal()) {
        device->no_gpu = *why;
        request.choice.cuda = false;
        outcome = run_survey(&request, watch, why);
    }
    if (outcome != STATUS_OK) {
        failure_prefix(why, "cannot use the %s device", request.choice.cuda ? "cuda" : "cpu");
        return outcome;
    }
    device->choice = request.choice;
    device->choice.strict = strict && !request.choice.cuda;
    memcpy(device->name, request.info.name, sizeof device->name);
    return STATUS_OK;
}

status survey_ceilings(device_choice choice, const worker_watch *watch, device_ceilings *ceilings,
                       failure *why) {
    survey request = {.choice = {choice.cuda, choice.index, false}, .measuring = true};
    TRY(run_survey(&request, watch, why));
    *ceilings = request.ceilings;
    return STATUS_OK;
}

double roofline_ns(const device_ceilings *ceilings, double bytes, double flops) {
    return NS_PER_SECOND * fmax(bytes / ceilings->copy_bytes_per_s, flops / ceilings->gemm_flops);
}
