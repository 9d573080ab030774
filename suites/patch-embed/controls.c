/* The same Conv3d, with one condition of the dispatch rule changed so that cuDNN takes it. They
 * show that the route is what is slow, and not the convolution. */
#include "patch_embed_suite.h"

static void skip_without_cudnn(kg_case *c, const patch_embed_state *p) {
    if (p->cudnn_version == 0) {
        kg_skip(c, "this control needs cuDNN, and cudnn_version=0 leaves it out");
    }
}

/* The result is from kg_alloc. */
static kg_bf16 *to_channels_last(kg_case *c, const patch_embed_state *p, const kg_bf16 *in,
                                 int64_t rows) {
    int64_t count = rows * p->depth;
    kg_bf16 *out = kg_alloc(c, count, sizeof *out);
    patches_to_channels_last(c, kg_grid_for(count),
                             (to_channels_last_args){out, in, (uint32_t)count,
                                                     divisor_of(p->channels),
                                                     divisor_of(p->depth / p->channels)});
    return out;
}

void patch_embed_prepare_channels_last(kg_case *c, void *state) {
    patch_embed_state *p = state;
    skip_without_cudnn(c, p);
    p->weight_channels_last = to_channels_last(c, p, p->weight, p->embed_dim);
}

static void project_channels_last(kg_case *c, const patch_embed_state *p, void *y) {
    kg_bf16 *cast = patch_embed_cast_x(c, p);
    kg_bf16 *x = to_channels_last(c, p, cast, p->patches);
    kg_free(c, cast);
    conv3d(c, p, (conv3d_operands){KG_BF16, KG_CHANNELS_LAST, x, p->weight_channels_last, p->bias},
           y);
    kg_free(c, x);
}

void patch_embed_channels_last(kg_case *c, void *state) {
    patch_embed_project(c, state, KG_BF16, project_channels_last);
}

void patch_embed_prepare_fp32(kg_case *c, void *state) {
    skip_without_cudnn(c, state);
}

static void project_fp32(kg_case *c, const patch_embed_state *p, void *y) {
    conv3d(c, p, (conv3d_operands){KG_F32, KG_CHANNELS_FIRST, p->x, p->weight_fp32, p->bias_fp32},
           y);
}

void patch_embed_fp32(kg_case *c, void *state) {
    patch_embed_project(c, state, KG_F32, project_fp32);
}
