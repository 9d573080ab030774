/* How PyTorch 2.9.1 runs a Conv3d on CUDA: through cuDNN, or through slow_conv_dilated3d. */
#include "elementwise.h"
#include "patch_embed_suite.h"

/* PyTorch avoids cuDNN 9.8 to 9.14 for 16-bit 3-D convolutions. */
enum { FIRST_AVOIDED_CUDNN = 90800, FIRST_TRUSTED_CUDNN = 91500 };

bool conv3d_falls_back(const patch_embed_state *p, kg_dtype dtype, kg_layout layout) {
    if (p->cudnn_version == 0) {
        return true;
    }
    return p->cudnn_version >= FIRST_AVOIDED_CUDNN && p->cudnn_version < FIRST_TRUSTED_CUDNN &&
           (dtype == KG_BF16 || dtype == KG_F16) && layout != KG_CHANNELS_LAST &&
           (p->frames != 1 || p->side != 1);
}

/* The bias is written one output channel at a time. A channel holds one value here, so each write
 * is a contiguous copy of two bytes. */
static void write_bias(kg_case *c, const patch_embed_state *p, const kg_bf16 *bias, kg_bf16 *row) {
    for (int64_t channel = 0; channel < p->embed_dim; channel++) {
        kg_copy(c, row + channel, bias + channel, sizeof *bias);
    }
}

static void slow_conv3d(kg_case *c, const patch_embed_state *p, conv3d_operands in, kg_bf16 *y) {
    kg_bf16 *column = kg_alloc(c, p->depth, sizeof *column);
    if (!in.bias) {
        kg_memset(c, y, 0, (size_t)(p->patches * p->embed_dim) * sizeof *y);
    }
    for (int64_t patch = 0; patch < p->patches && kg_ok(c); patch++) {
        kg_bf16 *row = y + patch * p->embed_dim;
        if (in.bias) {
            write_bias(c, p, in.bias, row);
        }
        vol2col_kernel(c, kg_grid_for(p->channels),
                       (vol2col_args){column, (const kg_bf16 *)in.x + patch * p->depth,
                                      (uint32_t)p->channels, (uint32_t)p->frames,
                                      (uint32_t)p->side});
        kg_gemm(c, &(kg_gemm_args){.dtype = KG_BF16,
                                   .out_dtype = KG_BF16,
                                   .m = 1,
                                   .n = p->embed_dim,
                                   .k = p->depth,
                                   .a = column,
                                   .b = in.weight,
                                   .out = row,
                                   .b_transposed = true,
                                   .accumulate = true});
    }
    kg_free(c, column);
}

static void cudnn_conv3d(kg_case *c, const patch_embed_state *p, conv3d_operands in, void *y) {
    kg_conv(c, &(kg_conv_args){.dtype = in.dtype,
                               .layout = in.layout,
                               .spatial_rank = 3,
                               .batch = p->patches,
                               .in_channels = p->channels,
                               .out_channels = p->embed_dim,
                               .size = {p->frames, p->side, p->side},
                               .filter = {p->frames, p->side, p->side},
                               .stride = {p->frames, p->side, p->side},
                               .x = in.x,
                               .weight = in.weight,
                               .out = y});
    if (in.bias) {
        launch_add_bias(c, y, in.bias, in.dtype, p->patches, p->embed_dim);
    }
}

void conv3d(kg_case *c, const patch_embed_state *p, conv3d_operands operands, void *y) {
    if (conv3d_falls_back(p, operands.dtype, operands.layout)) {
        slow_conv3d(c, p, operands, y);
    } else {
        cudnn_conv3d(c, p, operands, y);
    }
}
