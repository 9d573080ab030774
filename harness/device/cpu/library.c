/* The CPU's GEMM and convolution. Like cuDNN's fast kernels, the convolution is channels-last, and
 * a channels-first call pays for transposing the input, the weights and the output. */
#include "device/cpu/context.h"
#include "device/cpu/matmul.h"
#include "device/cpu/onednn.h"

static status multiply(backend_context *cpu, const kg_gemm_args *args, row_reader *read_row,
                       const void *source, failure *why) {
    sliding_product line = {.product = args,
                            .read_pixel = read_row,
                            .source = source,
                            .images = 1,
                            .channels = args->k,
                            .in = {1, args->m},
                            .filter = {1, 1},
                            .stride = {1, 1},
                            .out = {1, args->m}};
    bool taken;
    TRY(pieces_run(cpu->pieces, &line, &taken, why));
    return taken ? STATUS_OK : matmul_run(cpu->workers, args, read_row, source, why);
}

/* Both libraries load at the first product, whichever takes it, and outside its time. */
static void begin_product(backend_context *cpu) {
    onednn_load();
    matmul_load();
    cpu_work_begin(cpu);
}

status cpu_gemm(backend_context *cpu, const kg_gemm_args *args, failure *why) {
    begin_product(cpu);
    status outcome = multiply(cpu, args, read_matrix_row, args, why);
    cpu_kernel_end(cpu, "cpu_gemm");
    return outcome;
}

/* A convolution with three spatial axes; a 2-D one has a first axis of 1. */
typedef struct {
    const void *x;
    kg_dtype dtype;
    int64_t channels;
    int64_t size[3], filter[3], stride[3], padding[3], out[3];
} conv_geometry;

static conv_geometry geometry_of(const kg_conv_args *args) {
    conv_geometry geometry = {args->x, args->dtype, args->in_channels, {1}, {1}, {1}, {0}, {1}};
    for (int axis = 0; axis < args->spatial_rank; axis++) {
        int at = axis + 3 - args->spatial_rank;
        geometry.size[at] = args->size[axis];
        geometry.filter[at] = args->filter[axis];
        geometry.stride[at] = args->stride[axis];
        geometry.padding[at] = args->padding[axis];
        geometry.out[at] = conv_out_size(args, axis);
    }
    return geometry;
}

static int64_t volume(const int64_t extents[3]) {
    return extents[0] * extents[1] * extents[2];
}

static void split_index(int64_t index, const int64_t extents[3], int64_t place[3]) {
    place[2] = index % extents[2];
    place[1] = index / extents[2] % extents[1];
    place[0] = index / (extents[2] * extents[1]) % extents[0];
}

/* Row `pixel` of the unfolded input: every tap's channels in turn. */
static void read_patch(const void *source, int64_t pixel, int64_t first, int64_t count,
                       staging to) {
    const conv_geometry *conv = source;
    int64_t place[3];
    int64_t tap[3];
    split_index(pixel, conv->out, place);
    split_index(first / conv->channels, conv->filter, tap);
    int64_t image = pixel / volume(conv->out);
    for (int64_t channel = first % conv->channels; count > 0; channel = 0) {
        int64_t input = image;
        bool inside = true;
        for (int axis = 0; axis < 3; axis++) {
            int64_t at = place[axis] * conv->stride[axis] + tap[axis] - conv->padding[axis];
            inside = inside && at >= 0 && at < conv->size[axis];
            input = input * conv->size[axis] + at;
        }
        int64_t length = conv->channels - channel < count ? conv->channels - channel : count;
        if (inside) {
            stage_values(conv->x, conv->dtype, input * conv->channels + channel, length, to);
        } else {
            stage_zeros(length, to);
        }
        to = staging_at(to, length);
        count -= length;
        for (int axis = 2; axis >= 0 && ++tap[axis] == conv->filter[axis]; axis--) {
            tap[axis] = 0;
        }
    }
}

/* oneDNN slides a 2-D filter over the pixels as they lie. Anything else is unfolded, as is a filter
 * that skips pixels. */
static status convolve(backend_context *cpu, const conv_geometry *conv, const kg_gemm_args *product,
                       failure *why) {
    kg_gemm_args pixels = {.dtype = conv->dtype, .a = conv->x, .a_stride = conv->channels};
    sliding_product planes = {.product = product,
                              .read_pixel = read_matrix_row,
                              .source = &pixels,
                              .dense = true,
                              .images = product->m / volume(conv->out),
                              .channels = conv->channels};
    bool slides = conv->size[0] == 1 && conv->padding[0] == 0;
    for (int axis = 0; axis < 2; axis++) {
        planes.in[axis] = conv->size[axis + 1];
        planes.filter[axis] = conv->filter[axis + 1];
        planes.stride[axis] = conv->stride[axis + 1];
        planes.padding[axis] = conv->padding[axis + 1];
        planes.out[axis] = conv->out[axis + 1];
        slides = slides && planes.stride[axis] <= planes.filter[axis];
    }
    bool taken = false;
    if (slides) {
        TRY(pieces_run(cpu->pieces, &planes, &taken, why));
    }
    return taken ? STATUS_OK : multiply(cpu, product, read_patch, conv, why);
}

static status convolve_channels_last(backend_context *cpu, const kg_conv_args *args, failure *why) {
    conv_geometry geometry = geometry_of(args);
    int64_t depth = volume(geometry.filter) * args->in_channels;
    kg_gemm_args product = {.dtype = args->dtype,
                            .out_dtype = args->dtype,
                            .m = args->batch * volume(geometry.out),
                            .n = args->out_channels,
                            .k = depth,
                            .b = args->weight,
                            .out = args->out,
                            .b_transposed = true,
                            .b_stride = depth,
                            .out_stride = args->out_channels};
    begin_product(cpu);
    status outcome = convolve(cpu, &geometry, &product, why);
    cpu_kernel_end(cpu, "cpu_conv_fprop");
    return outcome;
}

/* A batch of [rows, columns] matrices, each turned into [columns, rows]. */
typedef struct {
    const void *from;
    void *to;
    size_t item_bytes;
    int64_t batch, rows, columns;
} transposition;

enum { STRIP_ROWS = 32 };

static int64_t strips_of(const transposition *work) {
    return (work->rows - 1) / STRIP_ROWS + 1;
}

static void transpose_strips(void *context, int64_t first, int64_t end, int worker) {
    (void)worker;
    const transposition work = *(const transposition *)context;
    for (int64_t strip = first; strip < end; strip++) {
        int64_t matrix = strip / strips_of(&work) * work.rows * work.columns;
        int64_t top = strip % strips_of(&work) * STRIP_ROWS;
        int64_t bottom = top + STRIP_ROWS < work.rows ? top + STRIP_ROWS : work.rows;
        for (int64_t column = 0; column < work.columns; column++) {
            for (int64_t row = top; row < bottom; row++) {
                int64_t from = matrix + row * work.columns + column;
                int64_t to = matrix + column * work.rows + row;
                if (work.item_bytes == sizeof(uint16_t)) {
                    ((uint16_t *)work.to)[to] = ((const uint16_t *)work.from)[from];
                } else {
                    ((float *)work.to)[to] = ((const float *)work.from)[from];
                }
            }
        }
    }
}

static void transpose(backend_context *cpu, const char *name, transposition work) {
    int64_t strips = work.batch * strips_of(&work);
    bool small = work.batch * work.rows * work.columns < 1 << 16;
    cpu_work_begin(cpu);
    workers_run(cpu->workers, transpose_strips, &work, strips, small ? strips : 1);
    cpu_kernel_end(cpu, name);
}

static void *borrow_like(const workspace_source *workspace, const transposition *work) {
    size_t count = (size_t)(work->batch * work->rows * work->columns);
    return workspace->borrow(workspace->lender, count * work->item_bytes);
}

status cpu_conv(backend_context *cpu, const kg_conv_args *args, const workspace_source *workspace,
                failure *why) {
    if (args->layout == KG_CHANNELS_LAST) {
        return convolve_channels_last(cpu, args, why);
    }
    conv_geometry geometry = geometry_of(args);
    size_t bytes = kg_dtype_bytes(args->dtype);
    transposition x = {args->x, NULL, bytes, args->batch, args->in_channels, volume(geometry.size)};
    transposition weight = {
        args->weight, NULL, bytes, args->out_channels, args->in_channels, volume(geometry.filter)};
    transposition out = {
        NULL, args->out, bytes, args->batch, volume(geometry.out), args->out_channels};
    kg_conv_args turned = *args;
    turned.x = x.to = borrow_like(workspace, &x);
    turned.weight = weight.to = borrow_like(workspace, &weight);
    out.from = turned.out = borrow_like(workspace, &out);
    if (!turned.x || !turned.weight || !turned.out) {
        return FAIL(why, STATUS_UNAVAILABLE, "out of memory for a convolution's workspace");
    }
    transpose(cpu, "cpu_nchwToNhwc", x);
    transpose(cpu, "cpu_nchwToNhwc", weight);
    TRY(convolve_channels_last(cpu, &turned, why));
    transpose(cpu, "cpu_nhwcToNchw", out);
    return STATUS_OK;
}
