#include "tensor.h"

#include "elementwise.h"
#include "vae_pointwise.h"
#include "vae_strided.h"

int64_t vae_image_elements(vae_tensor x) {
    return x.channels * x.height * x.width;
}

int64_t vae_elements(vae_tensor x) {
    return x.batch * vae_image_elements(x);
}

size_t vae_bytes(vae_tensor x) {
    return (size_t)vae_elements(x) * kg_dtype_bytes(x.dtype);
}

void *vae_element_address(vae_tensor x, int64_t index) {
    return x.data ? (char *)x.data + (size_t)index * kg_dtype_bytes(x.dtype) : NULL;
}

vae_extent vae_extent_of(vae_tensor x, int64_t run) {
    return (vae_extent){
        .dtype = x.dtype,
        .in_packs = run % PACK_SIZE == 0,
        .batch = (uint32_t)x.batch,
        .count = (uint32_t)vae_image_elements(x),
        .channels = divisor_of(x.channels),
        .height = divisor_of(x.height),
        .width = divisor_of(x.width),
        .plane = divisor_of(x.height * x.width),
    };
}

vae_tensor vae_new(kg_case *c, vae_tensor like) {
    like.data = kg_alloc(c, vae_elements(like), kg_dtype_bytes(like.dtype));
    return like;
}

void vae_replace(kg_case *c, vae_tensor *x, vae_tensor next) {
    kg_free(c, x->data);
    *x = next;
}

vae_tensor vae_clone(kg_case *c, vae_tensor x) {
    vae_tensor out = vae_new(c, x);
    kg_copy(c, out.data, x.data, vae_bytes(x));
    return out;
}

vae_tensor vae_cast(kg_case *c, vae_tensor x, kg_dtype dtype) {
    vae_tensor out = x;
    out.dtype = dtype;
    out = vae_new(c, out);
    launch_cast(c, out.data, dtype, x.data, x.dtype, vae_elements(x));
    return out;
}

typedef struct {
    int64_t channel, row, column;
} strides;

static strides strides_of(vae_tensor x) {
    return x.layout == KG_CHANNELS_FIRST ? (strides){x.height * x.width, x.width, 1}
                                         : (strides){1, x.width * x.channels, x.channels};
}

static vae_strided_args begin_move(vae_tensor out, vae_tensor x) {
    return (vae_strided_args){
        .dtype = x.dtype,
        .count = 1,
        .out = out.data,
        .x = x.data,
        .out_image_stride = vae_image_elements(out),
        .x_image_stride = vae_image_elements(x),
    };
}

/* Axes come innermost first. One that continues the last on both sides joins it. */
static void add_axis(vae_strided_args *move, int64_t size, int64_t out_stride, int64_t x_stride) {
    move->count *= (uint32_t)size;
    if (move->axis_count > 0) {
        vae_axis *last = &move->axes[move->axis_count - 1];
        int64_t last_size = last->size.value;
        if (out_stride == last_size * last->out_stride && x_stride == last_size * last->x_stride) {
            last->size = divisor_of(last_size * size);
            return;
        }
    }
    move->axes[move->axis_count++] =
        (vae_axis){divisor_of(size), (uint32_t)out_stride, (uint32_t)x_stride};
}

static kg_grid move_grid(const vae_strided_args *move, int64_t batch) {
    int64_t blocks = divide_up(move->count, VAE_STRIDED_BLOCK_THREADS * VAE_STRIDED_PER_THREAD);
    return (kg_grid){{(unsigned)blocks, (unsigned)batch, 1}, {VAE_STRIDED_BLOCK_THREADS, 1, 1}};
}

/* All of x onto the top left of `out`, in the order that keeps the writes together. */
static vae_strided_args whole_move(vae_tensor out, vae_tensor x) {
    strides to = strides_of(out), from = strides_of(x);
    vae_strided_args move = begin_move(out, x);
    if (out.layout == KG_CHANNELS_LAST) {
        add_axis(&move, x.channels, to.channel, from.channel);
    }
    add_axis(&move, x.width, to.column, from.column);
    add_axis(&move, x.height, to.row, from.row);
    if (out.layout == KG_CHANNELS_FIRST) {
        add_axis(&move, x.channels, to.channel, from.channel);
    }
    return move;
}

void vae_move_to_layout(kg_case *c, void *to, vae_tensor x, kg_layout layout) {
    vae_tensor out = x;
    out.data = to;
    out.layout = layout;
    vae_strided_args move = whole_move(out, x);
    vae_permute(c, move_grid(&move, x.batch), move);
}

vae_tensor vae_in_layout(kg_case *c, vae_tensor x, kg_layout layout) {
    vae_tensor out = vae_new(c, x);
    out.layout = layout;
    vae_move_to_layout(c, out.data, x, layout);
    return out;
}

vae_tensor vae_blocks_to_channels(kg_case *c, vae_tensor x, int64_t side) {
    vae_tensor out =
        vae_new(c, (vae_tensor){NULL, x.dtype, KG_CHANNELS_FIRST, x.batch, x.channels * side * side,
                                x.height / side, x.width / side});
    strides to = strides_of(out), from = strides_of(x);
    vae_strided_args move = begin_move(out, x);
    add_axis(&move, out.width, to.column, side * from.column);
    add_axis(&move, out.height, to.row, side * from.row);
    if (side > 1) {
        add_axis(&move, side, to.channel, from.column);
        add_axis(&move, side, side * to.channel, from.row);
    }
    add_axis(&move, x.channels, side * side * to.channel, from.channel);
    vae_permute(c, move_grid(&move, x.batch), move);
    return out;
}

vae_tensor vae_padded(kg_case *c, vae_tensor x, vae_border border) {
    vae_tensor out = vae_new(c, (vae_tensor){NULL, x.dtype, KG_CHANNELS_FIRST, x.batch, x.channels,
                                             border.top + x.height + border.bottom,
                                             border.left + x.width + border.right});
    vae_extent extent = vae_extent_of(out, vae_image_elements(out));
    vae_zero_fill(c, vae_grid(extent), (vae_pointwise_args){extent, out.data});

    vae_strided_args move = whole_move(out, x);
    move.out = vae_element_address(out, border.top * out.width + border.left);
    vae_pad_copy(c, move_grid(&move, x.batch), move);
    return out;
}

vae_tensor vae_sum(kg_case *c, vae_tensor a, vae_tensor b) {
    vae_tensor out = vae_new(c, a);
    launch_add(c, out.data, a.data, b.data, a.dtype, vae_elements(a));
    return out;
}

void vae_add_to(kg_case *c, vae_tensor x, vae_tensor addend) {
    if (x.layout == addend.layout) {
        launch_add(c, x.data, x.data, addend.data, x.dtype, vae_elements(x));
        return;
    }
    vae_strided_args move = whole_move(x, addend);
    vae_strided_add(c, move_grid(&move, x.batch), move);
}

void vae_add_bias(kg_case *c, vae_tensor x, const void *bias) {
    bool first = x.layout == KG_CHANNELS_FIRST;
    vae_extent extent = vae_extent_of(x, first ? x.height * x.width : vae_image_elements(x));
    (first ? vae_bias_add_channels_first : vae_bias_add_channels_last)(
        c, vae_grid(extent), (vae_pointwise_args){extent, x.data, x.data, bias});
}

vae_tensor vae_silu_of(kg_case *c, vae_tensor x) {
    vae_tensor out = vae_new(c, x);
    vae_extent extent = vae_extent_of(x, vae_image_elements(x));
    vae_silu(c, vae_grid(extent), (vae_pointwise_args){extent, out.data, x.data});
    return out;
}
