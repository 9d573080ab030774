#include "device/cpu/pieces.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "device/cpu/pairs.h"
#include "grids.h"

/* A piece's pixels should stay in a core's own cache. */
enum { GROUP_FILTERS = 64, GROUP_COLUMNS = 96, FILTER_STEP = 16, BOX_VALUES = 64 * 1024 };
enum { FEWEST_BOX_PIXELS = 64, MOST_BOX_PIXELS = 1024, WIDEST_BOX = 48 };
/* With less, copying and packing cost more than they save. With more, the buffers grow large. */
enum { FEWEST_PIXELS = 16, FEWEST_FILTERS = 2, FEWEST_PRODUCTS = 1000000, DEEPEST = 1 << 16 };
enum { KEPT_KERNELS = 256, BUFFER_ALIGNMENT = 4096 };

typedef struct {
    onednn_shape shape;
    onednn_kernel *kernel; /* NULL if oneDNN has none */
    int64_t pair_block;
} kept_kernel;

enum { PIXELS, WEIGHTS, PACKED, SUMS, SCRATCH, BUFFERS };

typedef struct {
    char *memory;
    size_t bytes;
    int64_t box, group; /* what `pixels` and PACKED hold of the present job, or -1 */
    const void *pixels;
} worker_buffers;

struct piece_runner {
    worker_pool *workers;
    kept_kernel kernels[KEPT_KERNELS];
    size_t made;
    worker_buffers buffers[];
};

piece_runner *piece_runner_create(worker_pool *workers) {
    piece_runner *runner =
        calloc(1, sizeof *runner + (size_t)workers_count(workers) * sizeof *runner->buffers);
    if (runner) {
        runner->workers = workers;
    }
    return runner;
}

void piece_runner_destroy(piece_runner *runner) {
    for (int i = 0; runner && i < KEPT_KERNELS; i++) {
        onednn_kernel_destroy(runner->kernels[i].kernel);
    }
    for (int i = 0; runner && i < workers_count(runner->workers); i++) {
        free(runner->buffers[i].memory);
    }
    free(runner);
}

static kept_kernel kernel_for(piece_runner *runner, const onednn_shape *shape) {
    for (size_t i = 0; i < runner->made && i < KEPT_KERNELS; i++) {
        if (memcmp(&runner->kernels[i].shape, shape, sizeof *shape) == 0) {
            return runner->kernels[i];
        }
    }
    kept_kernel *oldest = &runner->kernels[runner->made++ % KEPT_KERNELS];
    onednn_kernel_destroy(oldest->kernel);
    onednn_kernel *kernel = onednn_kernel_create(shape);
    *oldest = (kept_kernel){*shape, kernel, kernel ? pairs_find_block(kernel, shape) : 0};
    return *oldest;
}

static int64_t within(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : (value > most ? most : value);
}

/* The length of the fewest equal parts of up to `most`. */
static int64_t even_part(int64_t whole, int64_t most) {
    return divide_up(whole, divide_up(whole, most));
}

/* All pieces have this shape. Those at an edge are filled with zeros, and some sums dropped. */
static onednn_shape piece_shape(const sliding_product *job) {
    int64_t filters = job->product->n;
    int64_t most = job->out[0] == 1 ? GROUP_COLUMNS : GROUP_FILTERS;
    if (filters > most) {
        filters = divide_up(even_part(filters, most), FILTER_STEP) * FILTER_STEP;
    }
    onednn_shape shape = {KG_F32, job->channels, filters,
                          .filters_last = !job->product->b_transposed};
    int64_t pixels = within(BOX_VALUES / (job->channels * job->stride[0] * job->stride[1]),
                            FEWEST_BOX_PIXELS, MOST_BOX_PIXELS);
    shape.out[1] = even_part(job->out[1], job->out[0] == 1 ? pixels : WIDEST_BOX);
    shape.out[0] = even_part(job->out[0], divide_up(pixels, shape.out[1]));
    for (int axis = 0; axis < 2; axis++) {
        shape.filter[axis] = job->filter[axis];
        shape.stride[axis] = job->stride[axis];
        shape.in[axis] = (shape.out[axis] - 1) * job->stride[axis] + job->filter[axis];
    }
    return shape;
}

typedef struct {
    piece_runner *runner;
    const sliding_product *job;
    onednn_shape shape;
    kept_kernel kept;
    int64_t down, across, boxes;
    int64_t batch; /* how many pieces go to a worker together */
    size_t offsets[BUFFERS + 1];
    atomic_bool exhausted, refused;
} piece_work;

typedef struct {
    int64_t image, y, x; /* of its first output */
} box_place;

static box_place place_of(const piece_work *work, int64_t box) {
    return (box_place){box / work->across / work->down,
                       box / work->across % work->down * work->shape.out[0],
                       box % work->across * work->shape.out[1]};
}

static void stage_pixels(const piece_work *work, box_place box, staging to) {
    const sliding_product *job = work->job;
    int64_t width = work->shape.in[1];
    int64_t left = box.x * job->stride[1] - job->padding[1];
    int64_t first = within(-left, 0, width);
    for (int64_t line = 0; line < work->shape.in[0]; line++) {
        int64_t y = box.y * job->stride[0] - job->padding[0] + line;
        int64_t end = y >= 0 && y < job->in[0] ? within(job->in[1] - left, first, width) : first;
        int64_t step = job->dense ? end - first : 1;
        stage_zeros(first * job->channels, to);
        for (int64_t x = first; x < end; x += step) {
            job->read_pixel(job->source, (box.image * job->in[0] + y) * job->in[1] + left + x, 0,
                            step * job->channels, staging_at(to, x * job->channels));
        }
        stage_zeros((width - end) * job->channels, staging_at(to, end * job->channels));
        to = staging_at(to, width * job->channels);
    }
}

static void stage_weights(const piece_work *work, int64_t first, int64_t count, staging to) {
    const kg_gemm_args *args = work->job->product;
    int64_t filters = work->shape.filters;
    if (count < filters) {
        stage_zeros(filters * args->k, to);
    }
    for (int64_t i = 0; args->b_transposed && i < count; i++) {
        stage_values(args->b, args->dtype, (first + i) * args->b_stride, args->k,
                     staging_at(to, i * args->k));
    }
    for (int64_t i = 0; !args->b_transposed && i < args->k; i++) {
        stage_values(args->b, args->dtype, i * args->b_stride + first, count,
                     staging_at(to, i * filters));
    }
}

static void store_box(const piece_work *work, box_place box, int64_t first, int64_t count,
                      float *sums) {
    const sliding_product *job = work->job;
    const onednn_shape *shape = &work->shape;
    for (int64_t y = 0; y < shape->out[0] && box.y + y < job->out[0]; y++) {
        int64_t row = (box.image * job->out[0] + box.y + y) * job->out[1] + box.x;
        for (int64_t x = 0; x < shape->out[1] && box.x + x < job->out[1]; x++) {
            store_sums(job->product, row + x, first, count,
                       sums + (y * shape->out[1] + x) * shape->filters);
        }
    }
}

/* These two return operands that already lie as a piece needs them, and stage any others. */

static const void *pixels_of(const piece_work *work, box_place box, staging to) {
    const sliding_product *job = work->job;
    const kg_gemm_args *args = job->product;
    if (job->source == args && args->dtype == to.as && args->a_stride == args->k &&
        box.x + work->shape.out[1] <= args->m) {
        return (const char *)args->a + (size_t)(box.x * args->k) * kg_dtype_bytes(to.as);
    }
    stage_pixels(work, box, to);
    return to.data;
}

static const void *weights_of(const piece_work *work, int64_t first, int64_t count, staging to) {
    const kg_gemm_args *args = work->job->product;
    if (args->b_transposed && args->dtype == to.as && args->b_stride == args->k &&
        count == work->shape.filters) {
        return (const char *)args->b + (size_t)(first * args->k) * kg_dtype_bytes(to.as);
    }
    stage_weights(work, first, count, to);
    return to.data;
}

static bool run_piece(const piece_work *work, worker_buffers *own, int64_t group, int64_t box) {
    void *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        buffers[i] = own->memory + work->offsets[i];
    }
    kg_dtype as = (kg_dtype)work->shape.dtype;
    int64_t first = group * work->shape.filters;
    int64_t count = within(work->job->product->n - first, 0, work->shape.filters);
    if (own->group != group) {
        own->group = group;
        const void *weights = weights_of(work, first, count, (staging){buffers[WEIGHTS], as});
        if (work->kept.pair_block) {
            pairs_pack(&work->shape, work->kept.pair_block, weights, buffers[PACKED]);
        } else if (!onednn_pack(work->kept.kernel, weights, buffers[PACKED], buffers[SCRATCH])) {
            return false;
        }
    }
    if (own->box != box) {
        own->box = box;
        own->pixels = pixels_of(work, place_of(work, box), (staging){buffers[PIXELS], as});
    }
    if (!onednn_convolve(work->kept.kernel, own->pixels, buffers[PACKED], buffers[SUMS],
                         buffers[SCRATCH])) {
        return false;
    }
    store_box(work, place_of(work, box), first, count, buffers[SUMS]);
    return true;
}

/* Neighbouring pieces share their filters, which are dearer to prepare than pixels. */
static void run_pieces(void *context, int64_t first, int64_t end, int worker) {
    piece_work *work = context;
    worker_buffers *own = &work->runner->buffers[worker];
    size_t bytes = work->offsets[BUFFERS];
    if (own->bytes < bytes) {
        free(own->memory);
        own->memory = aligned_alloc(BUFFER_ALIGNMENT, bytes);
        own->bytes = own->memory ? bytes : 0;
    }
    if (!own->memory) {
        work->exhausted = true;
        return;
    }
    for (int64_t piece = first * work->batch; piece < end * work->batch && !work->refused;
         piece++) {
        if (!run_piece(work, own, piece / work->boxes, piece % work->boxes)) {
            work->refused = true;
        }
    }
}

static void lay_out_buffers(piece_work *work) {
    const onednn_shape *shape = &work->shape;
    size_t value_bytes = kg_dtype_bytes((kg_dtype)shape->dtype);
    const size_t bytes[BUFFERS] = {
        [PIXELS] = (size_t)(shape->in[0] * shape->in[1] * shape->channels) * value_bytes,
        [WEIGHTS] = (size_t)(shape->filters * work->job->product->k) * value_bytes,
        [PACKED] = onednn_packed_bytes(work->kept.kernel),
        [SUMS] = (size_t)(shape->out[0] * shape->out[1] * shape->filters) * sizeof(float),
        [SCRATCH] = onednn_scratch_bytes(work->kept.kernel),
    };
    for (int i = 0; i < BUFFERS; i++) {
        work->offsets[i + 1] =
            work->offsets[i] + (bytes[i] / BUFFER_ALIGNMENT + 1) * BUFFER_ALIGNMENT;
    }
}

static bool is_worth_it(const sliding_product *job) {
    const kg_gemm_args *args = job->product;
    return job->out[0] * job->out[1] >= FEWEST_PIXELS && args->n >= FEWEST_FILTERS &&
           args->k <= DEEPEST &&
           (double)args->m * (double)args->n * (double)args->k >= FEWEST_PRODUCTS;
}

status pieces_run(piece_runner *runner, const sliding_product *job, bool *taken, failure *why) {
    *taken = false;
    if (!onednn_load() || !is_worth_it(job)) {
        return STATUS_OK;
    }
    piece_work work = {.runner = runner, .job = job, .shape = piece_shape(job)};
    if (job->product->dtype == KG_BF16 && onednn_has_bf16()) {
        work.shape.dtype = KG_BF16;
        work.kept = kernel_for(runner, &work.shape);
    }
    if (!work.kept.kernel) {
        work.shape.dtype = KG_F32;
        work.kept = kernel_for(runner, &work.shape);
    }
    if (!work.kept.kernel) {
        return STATUS_OK;
    }
    *taken = true;
    work.down = divide_up(job->out[0], work.shape.out[0]);
    work.across = divide_up(job->out[1], work.shape.out[1]);
    work.boxes = job->images * work.down * work.across;
    lay_out_buffers(&work);
    for (int i = 0; i < workers_count(runner->workers); i++) {
        runner->buffers[i].box = runner->buffers[i].group = -1;
    }
    int64_t groups = divide_up(job->product->n, work.shape.filters);
    int64_t workers = workers_count(runner->workers);
    /* Where that keeps the workers even, no two pack the same filters. */
    work.batch = groups % workers == 0 || groups >= 8 * workers ? work.boxes : 1;
    workers_run(runner->workers, run_pieces, &work, groups * work.boxes / work.batch, 1);
    if (work.exhausted) {
        return FAIL_MEMORY(why);
    }
    return work.refused ? FAIL(why, STATUS_UNAVAILABLE,
                               "oneDNN failed in a product; KGATE_ONEDNN=none runs without it")
                        : STATUS_OK;
}
