/* The CPU's GEMM and convolution against their definitions. Small integers keep every sum exact. */
#include "base/random.h"
#include "tests/support/cpu_case.h"

static kg_tensor *small_integers(kg_case *c, const char *name, kg_dtype dtype, int64_t count) {
    return kg_input(c, name, dtype, KG_SHAPE(count), KG_UNIFORM(-2, 3, KG_I32));
}

static void fetch(kg_case *c, kg_tensor *to, const void *device) {
    kg_download(c, to->data, device, (size_t)to->count * kg_dtype_bytes(to->dtype));
    kg_wait(c);
    assert_string_equal(c->why.message, "");
}

static void check_gemm(kg_case *c, kg_gemm_args args) {
    const kg_tensor *a = small_integers(c, "a", args.dtype, args.m * args.a_stride);
    const kg_tensor *b =
        small_integers(c, "b", args.dtype, (args.b_transposed ? args.n : args.k) * args.b_stride);
    const kg_tensor *before = small_integers(c, "before", KG_F32, args.m * args.out_stride);
    kg_tensor *after = small_integers(c, "after", KG_F32, before->count);
    args.a = kg_to_device(c, a);
    args.b = kg_to_device(c, b);
    args.out = kg_to_device(c, before);
    args.bias = args.accumulate ? NULL : kg_to_device(c, before);
    kg_gemm(c, &args);
    fetch(c, after, args.out);
    for (int64_t at = 0; at < after->count; at += 7) {
        int64_t row = at / args.out_stride;
        int64_t column = at % args.out_stride;
        double sum = kg_tensor_get(before, args.accumulate || column >= args.n ? at : column);
        for (int64_t d = 0; column < args.n && d < args.k; d++) {
            int64_t in_b =
                args.b_transposed ? column * args.b_stride + d : d * args.b_stride + column;
            sum += kg_tensor_get(a, row * args.a_stride + d) * kg_tensor_get(b, in_b);
        }
        assert_near(kg_tensor_get(after, at), sum, 0);
    }
    case_tear_down(c);
}

static void gemm_crosses_tiles_and_keeps_to_its_strides(void **state) {
    kg_gemm_args args = {.dtype = KG_BF16, .out_dtype = KG_F32, .m = 259, .n = 195, .k = 515};
    args.a_stride = 517;
    args.b_stride = 520;
    args.out_stride = 199;
    check_gemm(*state, args);
    args.dtype = KG_F16;
    args.b_transposed = args.accumulate = true;
    check_gemm(*state, args);
    /* Too few rows for oneDNN, and then too few columns. */
    args.m = 3;
    check_gemm(*state, args);
    args.m = 259;
    args.n = 1;
    check_gemm(*state, args);
}

/* The offset of [outer, channel, place] in either layout. */
static int64_t offset(kg_layout layout, int64_t outer, int64_t channels, int64_t channel,
                      int64_t places, int64_t place) {
    return layout == KG_CHANNELS_LAST ? (outer * places + place) * channels + channel
                                      : (outer * channels + channel) * places + place;
}

typedef struct {
    int64_t pixels, taps, outputs;
} conv_volumes;

/* The input pixel under one tap of one output, or -1 in the padding. */
static int64_t source_pixel(const kg_conv_args *args, int64_t output, int64_t tap) {
    int64_t pixel = 0;
    int64_t step = 1;
    for (int axis = args->spatial_rank; axis-- > 0;) {
        int64_t at = output % conv_out_size(args, axis) * args->stride[axis] +
                     tap % args->filter[axis] - args->padding[axis];
        if (at < 0 || at >= args->size[axis]) {
            return -1;
        }
        pixel += at * step;
        step *= args->size[axis];
        output /= conv_out_size(args, axis);
        tap /= args->filter[axis];
    }
    return pixel;
}

static void check_conv(kg_case *c, kg_conv_args args) {
    conv_volumes in = {1, 1, 1};
    for (int axis = 0; axis < args.spatial_rank; axis++) {
        in.pixels *= args.size[axis];
        in.taps *= args.filter[axis];
        in.outputs *= conv_out_size(&args, axis);
    }
    int64_t channels = args.in_channels;
    int64_t filters = args.out_channels;
    const kg_tensor *x = small_integers(c, "x", args.dtype, args.batch * channels * in.pixels);
    const kg_tensor *weight = small_integers(c, "weight", args.dtype, filters * channels * in.taps);
    kg_tensor *y = small_integers(c, "y", args.dtype, args.batch * filters * in.outputs);
    args.x = kg_to_device(c, x);
    args.weight = kg_to_device(c, weight);
    args.out = kg_alloc(c, y->count, kg_dtype_bytes(args.dtype));
    kg_conv(c, &args);
    fetch(c, y, args.out);
    for (int64_t at = 0; at<y->count; at += y->count> 5000 ? 37 : 1) {
        int64_t output = at % in.outputs;
        int64_t filter = at / in.outputs % filters;
        int64_t image = at / in.outputs / filters;
        double sum = 0;
        for (int64_t term = 0; term < in.taps * channels; term++) {
            int64_t tap = term / channels;
            int64_t channel = term % channels;
            int64_t pixel = source_pixel(&args, output, tap);
            if (pixel >= 0) {
                sum += kg_tensor_get(
                           x, offset(args.layout, image, channels, channel, in.pixels, pixel)) *
                       kg_tensor_get(weight,
                                     offset(args.layout, filter, channels, channel, in.taps, tap));
            }
        }
        assert_near(
            kg_tensor_get(y, offset(args.layout, image, filters, filter, in.outputs, output)),
            args.dtype == KG_BF16 ? kg_round_bf16((float)sum) : sum, 0);
    }
    case_tear_down(c);
}

static void convolutions_of_random_shapes_match_in_both_layouts(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 16; trial++) {
        kg_conv_args args = {KG_F32,
                             trial % 2 ? KG_CHANNELS_LAST : KG_CHANNELS_FIRST,
                             2 + trial / 2 % 2,
                             2,
                             trial < 8 ? 3 : 70,
                             2};
        for (int axis = 0; axis < args.spatial_rank; axis++) {
            args.filter[axis] = 1 + (int64_t)(random_next(&seed) % 3);
            args.size[axis] = args.filter[axis] + (int64_t)(random_next(&seed) % 4);
            args.stride[axis] = 1 + (int64_t)(random_next(&seed) % 2);
            args.padding[axis] = (int64_t)(random_next(&seed) % 2);
        }
        check_conv(*state, args);
    }
}

static void convolutions_cross_the_edges_of_boxes_and_groups(void **state) {
    /* Rank, batch, channels and filters; then size, filter, stride and padding. */
    static const kg_conv_args shapes[] = {
        {KG_BF16, KG_CHANNELS_LAST, 2, 2, 19, 70, {29, 53}, {3, 3}, {1, 1}, {1, 1}},
        {KG_F32, KG_CHANNELS_FIRST, 2, 1, 3, 33, {75, 101}, {3, 2}, {2, 1}, {0, 1}},
        {KG_BF16, KG_CHANNELS_LAST, 2, 3, 40, 3, {41, 103}, {3, 3}, {2, 2}, {1, 0}},
        {KG_F32, KG_CHANNELS_LAST, 2, 1, 64, 130, {9, 7}, {2, 2}, {1, 1}, {1, 1}},
        {KG_F32, KG_CHANNELS_LAST, 2, 1, 17, 16, {3, 2}, {1, 1}, {1, 1}, {30, 60}},
        {KG_BF16, KG_CHANNELS_LAST, 2, 2, 48, 40, {60, 31}, {1, 2}, {3, 3}, {0, 0}},
        {KG_BF16, KG_CHANNELS_FIRST, 3, 2, 9, 20, {4, 15, 14}, {2, 3, 3}, {1, 1, 1}, {1, 1, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_conv(*state, shapes[i]);
    }
}

static void a_stride_shorter_than_its_row_is_refused(void **state) {
    kg_case *c = *state;
    void *data = kg_alloc(c, 16, sizeof(float));
    kg_gemm(c, &(kg_gemm_args){KG_F32, KG_F32, 4, 4, 4, data, data, data, .a_stride = 3});
    assert_non_null(strstr(c->why.message, "stride"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(gemm_crosses_tiles_and_keeps_to_its_strides),
        ON_CPU(convolutions_of_random_shapes_match_in_both_layouts),
        ON_CPU(convolutions_cross_the_edges_of_boxes_and_groups),
        ON_CPU(a_stride_shorter_than_its_row_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
