/* P9: kg_conv gives the exact answer in both layouts, keeps FP32, and shows its transposes. */
#include <math.h>

#include "probes/arithmetic.h"

enum { CHANNELS = 8, TAPS = 3, WIDE_CHANNELS = 64, WIDE_SIDE = 32 };

static const char *const layout_titles[] = {
    [KG_CHANNELS_FIRST] = "channels-first", [KG_CHANNELS_LAST] = "channels-last"};

/* No two sides are equal, so swapped axes show. */
static const int64_t sides[] = {4, 5, 6};

static kg_conv_args padded_conv(kg_dtype dtype, kg_layout layout, int rank) {
    kg_conv_args args = {dtype, layout, rank, 1, CHANNELS, CHANNELS};
    for (size_t axis = 0; axis < COUNT_OF(sides); axis++) {
        args.size[axis] = sides[axis];
        args.filter[axis] = TAPS;
        args.stride[axis] = args.padding[axis] = 1;
    }
    return args;
}

static int64_t volume(const int64_t *extents, int rank) {
    return extents[0] * extents[1] * (rank == 3 ? extents[2] : 1);
}

static int64_t place(kg_layout layout, int64_t channel, int64_t pixel, int64_t pixels) {
    return layout == KG_CHANNELS_LAST ? pixel * CHANNELS + channel : channel * pixels + pixel;
}

/* The input pixel under a tap, or -1 in the padding. */
static int64_t pixel_under(const kg_conv_args *args, int64_t pixel, int64_t tap) {
    int64_t under = 0;
    int64_t step = 1;
    for (int axis = args->spatial_rank - 1; axis >= 0; axis--) {
        int64_t at = pixel % args->size[axis] + tap % TAPS - 1;
        if (at < 0 || at >= args->size[axis]) {
            return -1;
        }
        under += at * step;
        step *= args->size[axis];
        pixel /= args->size[axis];
        tap /= TAPS;
    }
    return under;
}

static float by_definition(const kg_conv_args *args, int64_t channel, int64_t pixel) {
    int64_t pixels = volume(args->size, args->spatial_rank);
    int64_t taps = volume(args->filter, args->spatial_rank);
    const float *filter = (const float *)args->weight + channel * CHANNELS * taps;
    float sum = 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t under = pixel_under(args, pixel, tap);
        for (int64_t in = 0; in < CHANNELS && under >= 0; in++) {
            sum += ((const float *)args->x)[place(args->layout, in, under, pixels)] *
                   filter[place(args->layout, in, tap, taps)];
        }
    }
    return sum;
}

/* The weights are 0 or 1 and not symmetric, so a flipped filter shows. The inputs are 0 or `unit`,
 * and no sum has more than 216 terms: BF16 holds it exactly, and FP32 does with a finer unit. */
static status check_values(probe *p, kg_conv_args args, failure *why) {
    static float x[CHANNELS * 4 * 5 * 6];
    static float out[COUNT_OF(x)];
    static float weight[CHANNELS * CHANNELS * TAPS * TAPS * TAPS];
    float unit = args.dtype == KG_F32 ? 1 + 0x1p-15F : 1;
    for (size_t i = 0; i < COUNT_OF(x); i++) {
        x[i] = i * i % 7 < 3 ? unit : 0;
        out[i] = NAN;
    }
    for (size_t i = 0; i < COUNT_OF(weight); i++) {
        weight[i] = i * i % 11 < 5 ? 1 : 0;
    }
    args.x = x;
    args.weight = weight;
    args.out = out;
    TRY(probe_convolve(p, args, why));
    int64_t pixels = volume(args.size, args.spatial_rank);
    int wrong = 0;
    for (int64_t i = 0; i < CHANNELS * pixels; i++) {
        wrong += out[place(args.layout, i / pixels, i % pixels, pixels)] !=
                 by_definition(&args, i / pixels, i % pixels);
    }
    expect_equal(p, 0, wrong, "wrong elements, %s, %d-D, %s", dtype_title(args.dtype),
                 args.spatial_rank, layout_titles[args.layout]);
    return STATUS_OK;
}

static status run_wide(probe *p, kg_layout layout, failure *why) {
    static float x[2 * WIDE_CHANNELS * WIDE_SIDE * WIDE_SIDE];
    static float out[2 * COUNT_OF(x)];
    kg_conv_args args = padded_conv(KG_BF16, layout, 2);
    args.batch = 2;
    args.in_channels = WIDE_CHANNELS;
    args.out_channels = 2 * WIDE_CHANNELS;
    args.size[0] = args.size[1] = WIDE_SIDE;
    args.x = args.weight = x;
    args.out = out;
    probe_push(p, layout_titles[layout]);
    TRY(probe_convolve(p, args, why));
    probe_pop(p);
    return STATUS_OK;
}

status probe_conv(probe *p, failure *why) {
    static const kg_dtype dtypes[] = {KG_BF16, KG_F16, KG_F32};
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    for (kg_layout layout = KG_CHANNELS_FIRST; layout <= KG_CHANNELS_LAST; layout++) {
        for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
            TRY(check_values(p, padded_conv(dtypes[i], layout, 2), why));
            TRY(check_values(p, padded_conv(dtypes[i], layout, 3), why));
        }
        TRY(run_wide(p, layout, why));
    }
    cuda_conv_describe(p->gpu, probe_note_fact, NULL);
    TRY(probe_finish_tracing(p, why));
    const char *first = layout_titles[KG_CHANNELS_FIRST];
    const char *last = layout_titles[KG_CHANNELS_LAST];
    expect_between(p, 1, INFINITY, probe_metric(p, first, "layout_transposes"),
                   "layout_transposes of %s", first);
    expect_metric(p, last, "layout_transposes", 0);
    probe_note_kernels(p, first);
    probe_note_kernels(p, last);
    return STATUS_OK;
}
