/* Attention on any device: one flash kernel where the operands suit it, else GEMM, softmax, GEMM.
 *
 * In those steps scores and probabilities stay in FP32, so the second GEMM takes an FP32 copy of v,
 * and the result is rounded once. Queries go in tiles, which keeps scratch memory linear in the
 * tokens: one tile, and that copy of one image's v. */
#include <limits.h>
#include <math.h>

#include "device/device.h"
#include "kernels/attention.h"
#include "kernels/attention_flash.h"
#include "kernels/elementwise.h"
#include "kernels/grids.h"

#define TILE_BYTES ((int64_t)64 << 20)
#define MOST_WIDTH (1 << 23)
#define MOST_BLOCKS_ALONG_Y 65535
#define MOST_ELEMENTS 0x1p60

typedef struct {
    int64_t tile_rows;
    float *scores;
    float *values, *results; /* NULL for FP32 operands, which need no copies */
} scratch;

static const char *attention_fault(const kg_attention_args *args) {
    if (args->dtype != KG_F32 && args->dtype != KG_BF16 && args->dtype != KG_F16) {
        return "operands must be BF16, F16 or F32";
    }
    if (args->batch < 1 || args->tokens < 1 || args->tokens > INT_MAX) {
        return "the batch must be positive, and tokens from 1 to 2147483647";
    }
    if (args->width < 1 || args->width > MOST_WIDTH) {
        return "width must be from 1 to 8388608";
    }
    if (args->row_stride < args->width || args->row_stride > INT_MAX) {
        return "row_stride is shorter than a row, or too long";
    }
    if ((double)args->batch * (double)args->tokens * (double)args->row_stride > MOST_ELEMENTS) {
        return "the operands are larger than any memory";
    }
    return !args->q || !args->k || !args->v || !args->out ? "an operand is NULL" : NULL;
}

static float score_scale(const kg_attention_args *args) {
    return (float)(1 / sqrt((double)args->width));
}

static scratch borrow_scratch(kg_case *c, const kg_attention_args *args) {
    int64_t rows = TILE_BYTES / (int64_t)sizeof(float) / args->tokens;
    int64_t result_rows = TILE_BYTES / (int64_t)sizeof(float) / args->width;
    rows = rows < result_rows ? rows : result_rows;
    rows = rows < 1 ? 1 : rows > args->tokens ? args->tokens : rows;

    scratch room = {rows, kg_alloc(c, rows * args->tokens, sizeof(float))};
    if (args->dtype != KG_F32) {
        room.values = kg_alloc(c, args->tokens * args->width, sizeof(float));
        room.results = kg_alloc(c, rows * args->width, sizeof(float));
    }
    return room;
}

/* The same arguments, with each pointer at the first token of an image. */
static kg_attention_args one_image(const kg_attention_args *args, int64_t image) {
    int64_t token_bytes = image * args->tokens * (int64_t)kg_dtype_bytes(args->dtype);
    kg_attention_args one = *args;
    one.batch = 1;
    one.q = (const char *)args->q + token_bytes * args->row_stride;
    one.k = (const char *)args->k + token_bytes * args->row_stride;
    one.v = (const char *)args->v + token_bytes * args->row_stride;
    one.out = (char *)args->out + token_bytes * args->width;
    return one;
}

static void attend_tile(kg_case *c, const kg_attention_args *image, const scratch *room,
                        int64_t first, int64_t rows) {
    int64_t first_bytes = first * (int64_t)kg_dtype_bytes(image->dtype);
    void *out = (char *)image->out + first_bytes * image->width;
    kg_gemm_args scoring = {
        .dtype = image->dtype,
        .out_dtype = KG_F32,
        .m = rows,
        .n = image->tokens,
        .k = image->width,
        .a = (const char *)image->q + first_bytes * image->row_stride,
        .b = image->k,
        .out = room->scores,
        .b_transposed = true,
        .a_stride = image->row_stride,
        .b_stride = image->row_stride,
    };
    kg_gemm(c, &scoring);

    attention_softmax(
        c, kg_grid_for(rows * SOFTMAX_THREADS_PER_ROW),
        (attention_softmax_args){room->scores, rows, image->tokens, score_scale(image)});

    kg_gemm_args mixing = {
        .dtype = KG_F32,
        .out_dtype = KG_F32,
        .m = rows,
        .n = image->width,
        .k = image->tokens,
        .a = room->scores,
        .b = room->values ? room->values : image->v,
        .out = room->results ? room->results : out,
        .b_stride = room->values ? image->width : image->row_stride,
    };
    kg_gemm(c, &mixing);
    if (room->results) {
        launch_cast(c, out, image->dtype, room->results, KG_F32, rows * image->width);
    }
}

static void attend_image(kg_case *c, const kg_attention_args *image, const scratch *room) {
    if (room->values) {
        attention_widen(c, grid_for_matrix(image->tokens, image->width),
                        (attention_widen_args){room->values, image->v, image->dtype, image->tokens,
                                               image->width, image->row_stride});
    }
    for (int64_t first = 0; first < image->tokens && kg_ok(c); first += room->tile_rows) {
        int64_t left = image->tokens - first;
        attend_tile(c, image, room, first, left < room->tile_rows ? left : room->tile_rows);
    }
}

static void attend_in_steps(kg_case *c, const kg_attention_args *args) {
    scratch room = borrow_scratch(c, args);
    for (int64_t index = 0; index < args->batch && kg_ok(c); index++) {
        kg_attention_args image = one_image(args, index);
        attend_image(c, &image, &room);
    }
    kg_free(c, room.results);
    kg_free(c, room.values);
    kg_free(c, room.scores);
}

static bool suits_flash(const kg_attention_args *args) {
    uintptr_t addresses =
        (uintptr_t)args->q | (uintptr_t)args->k | (uintptr_t)args->v | (uintptr_t)args->out;
    return args->dtype == KG_BF16 && args->width <= FLASH_MOST_WIDTH &&
           args->batch <= MOST_BLOCKS_ALONG_Y && args->width % PACK_SIZE == 0 &&
           args->row_stride % PACK_SIZE == 0 && addresses % (PACK_SIZE * sizeof(kg_bf16)) == 0;
}

static void attend_in_one_kernel(kg_case *c, const kg_attention_args *args) {
    uint32_t stages =
        c->device->info.shared_limit_bytes >= FLASH_FIXED_BYTES + 3 * FLASH_STAGE_BYTES ? 3 : 2;
    kg_grid grid = {{(unsigned)divide_up(args->tokens, FLASH_QUERIES), (unsigned)args->batch, 1},
                    {FLASH_THREADS, 1, 1},
                    FLASH_FIXED_BYTES + stages * FLASH_STAGE_BYTES};
    attention_flash(c, grid,
                    (attention_flash_args){args->q, args->k, args->v, args->out,
                                           (uint32_t)args->tokens, (uint32_t)args->width,
                                           (uint32_t)args->row_stride, stages, score_scale(args)});
}

void kg_attention(kg_case *c, const kg_attention_args *args) {
    if (!case_proceeds(c)) {
        return;
    }
    kg_attention_args whole = *args;
    whole.row_stride = args->row_stride ? args->row_stride : args->width;
    const char *fault = attention_fault(&whole);
    if (fault) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_attention: %s", fault);
        return;
    }
    device_library_begin(c, "attention");
    (suits_flash(&whole) ? attend_in_one_kernel : attend_in_steps)(c, &whole);
    device_library_end(c);
}
