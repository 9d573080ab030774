#ifndef KGATE_SUITES_PATCH_EMBED_H
#define KGATE_SUITES_PATCH_EMBED_H

#include "patch_embed.h"

/* The case owns everything here. */
typedef struct {
    int64_t patches, channels, frames, side, embed_dim;
    int64_t depth; /* values in a patch */
    int64_t cudnn_version;
    const kg_tensor *host_x, *host_weight, *host_bias; /* FP32; the bias is optional */

    /* On the device. */
    const float *x, *weight_fp32, *bias_fp32;
    const kg_bf16 *weight, *bias, *weight_channels_last;
} patch_embed_state;

void patch_embed_prepare_baseline(kg_case *c, void *state);
void patch_embed_baseline(kg_case *c, void *state);
void patch_embed_optimized(kg_case *c, void *state);
void patch_embed_run_fused(kg_case *c, void *state);
void patch_embed_prepare_channels_last(kg_case *c, void *state);
void patch_embed_channels_last(kg_case *c, void *state);
void patch_embed_prepare_fp32(kg_case *c, void *state);
void patch_embed_fp32(kg_case *c, void *state);
void patch_embed_reference(kg_case *c, void *state);

/* False when the fallback would take too many copies to trace. */
bool patch_embed_baseline_runs(const patch_embed_state *p);
/* x as BF16, from kg_alloc. */
kg_bf16 *patch_embed_cast_x(kg_case *c, const patch_embed_state *p);

/* Computes y [patches, embed_dim]. There is at least one patch. */
typedef void projection(kg_case *c, const patch_embed_state *p, void *y);

/* One iteration: allocates y, projects into it and gives it as the output. */
void patch_embed_project(kg_case *c, const patch_embed_state *p, kg_dtype dtype,
                         projection *project);

/* conv3d.c: PyTorch's Conv3d */

typedef struct {
    kg_dtype dtype;
    kg_layout layout;
    const void *x, *weight, *bias;
} conv3d_operands;

bool conv3d_falls_back(const patch_embed_state *p, kg_dtype dtype, kg_layout layout);
/* Only contiguous BF16 may fall back. */
void conv3d(kg_case *c, const patch_embed_state *p, conv3d_operands operands, void *y);

#endif
