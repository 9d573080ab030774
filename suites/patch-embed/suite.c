#include <inttypes.h>
#include <math.h>

#include "../common/checks.h"
#include "elementwise.h"
#include "patch_embed_suite.h"

/* From this many outputs on, one flipped bit no longer decides how far two variants differ. */
enum { MANY_OUTPUTS = 100000 };

static const kg_param params[] = {
    {"patches", KG_PARAM_INTEGER, "16", "256", 0, 1 << 20,
     "patches to project; a 1920x1088 frame has 8160"},
    {"in_channels", KG_PARAM_INTEGER, "3", "3", 1, 4096, "colour channels"},
    {"temporal_patch", KG_PARAM_INTEGER, "2", "2", 1, 256, "frames in a patch"},
    {"patch", KG_PARAM_INTEGER, "16", "16", 1, 256, "side of a patch in pixels"},
    {"embed_dim", KG_PARAM_INTEGER, "64", "1152", 1, 1 << 16, "values that a patch becomes"},
    {"bias", KG_PARAM_INTEGER, "1", "1", 0, 1, "0 for a convolution without a bias"},
    {"cudnn_version", KG_PARAM_INTEGER, "91002", "91002", 0, 9999999,
     "the version that the dispatch rule sees, whatever is installed; 0 for none"},
    {0},
};

static void check_sizes(kg_case *c, const patch_embed_state *p) {
    int64_t x = p->patches * p->depth, weight = p->embed_dim * p->depth;
    int64_t y = p->patches * p->embed_dim;
    if (x > MOST_VALUES || weight > MOST_VALUES || y > MOST_VALUES) {
        kg_reject(c,
                  "projecting %" PRId64 " patches from %" PRId64 " values to %" PRId64
                  " takes an array of more than %d values",
                  p->patches, p->depth, p->embed_dim, MOST_VALUES);
        return;
    }
    /* The inputs' host copies and the checker's are counted too, as the CPU device shares them. */
    skip_unless_memory(c, (double)(20 * (x + weight) + 24 * y), "--set patches=256");
}

static const kg_bf16 *rounded_copy(kg_case *c, const float *device, int64_t count) {
    kg_bf16 *copy = kg_alloc(c, count, sizeof *copy);
    launch_cast(c, copy, KG_BF16, device, KG_F32, count);
    return copy;
}

static void make_inputs(kg_case *c, patch_embed_state *p) {
    double reach = sqrt(3.0 / (double)p->depth);
    p->host_x =
        kg_input(c, "x", KG_F32, KG_SHAPE(p->patches, p->depth), KG_UNIFORM(-1, 1, KG_BF16));
    p->host_weight = kg_input(c, "weight", KG_F32,
                              KG_SHAPE(p->embed_dim, p->channels, p->frames, p->side, p->side),
                              KG_UNIFORM(-reach, reach, KG_BF16));
    p->x = kg_to_device(c, p->host_x);
    p->weight_fp32 = kg_to_device(c, p->host_weight);
    p->weight = rounded_copy(c, p->weight_fp32, p->embed_dim * p->depth);
    if (kg_param_integer(c, "bias")) {
        p->host_bias =
            kg_input(c, "bias", KG_F32, KG_SHAPE(p->embed_dim), KG_UNIFORM(-0.5, 0.5, KG_BF16));
        p->bias_fp32 = kg_to_device(c, p->host_bias);
        p->bias = rounded_copy(c, p->bias_fp32, p->embed_dim);
    }
}

static void declare_work(kg_case *c, const patch_embed_state *p) {
    double n = (double)p->patches, k = (double)p->depth, e = (double)p->embed_dim;
    double weight_bytes = 2 * e * k + (p->host_bias ? 2 * e : 0);
    kg_declare_work(c, n > 0 ? 4 * n * k + weight_bytes + 2 * n * e : 0, 2 * n * k * e);
}

static void *setup(kg_case *c) {
    patch_embed_state *p = kg_host_alloc(c, 1, sizeof *p);
    if (!p) {
        return NULL;
    }
    p->patches = kg_param_integer(c, "patches");
    p->channels = kg_param_integer(c, "in_channels");
    p->frames = kg_param_integer(c, "temporal_patch");
    p->side = kg_param_integer(c, "patch");
    p->embed_dim = kg_param_integer(c, "embed_dim");
    p->cudnn_version = kg_param_integer(c, "cudnn_version");
    p->depth = p->channels * p->frames * p->side * p->side;
    check_sizes(c, p);
    if (!kg_ok(c)) {
        return NULL;
    }
    make_inputs(c, p);
    declare_work(c, p);
    return p;
}

static kg_tolerance tolerance(const void *state, const char *variant, const char *output) {
    (void)output;
    const patch_embed_state *p = state;
    int64_t count = p->patches * p->embed_dim;
    bool is_baseline = strcmp(variant, "baseline") == 0;
    bool falls_back = conv3d_falls_back(p, KG_BF16, KG_CHANNELS_FIRST);
    if (strcmp(variant, "fp32") == 0) {
        return (kg_tolerance){.rel_l2 = 5e-6};
    }
    /* cuDNN rounds the sum before the bias is added, and the add rounds again. */
    if (strcmp(variant, "channels-last") == 0 || (is_baseline && !falls_back)) {
        return (kg_tolerance){.rel_l2 = bf16_gate(4e-3, 2, count)};
    }
    kg_tolerance once = {.rel_l2 = bf16_gate(3e-3, 1, count)};
    if (!is_baseline && falls_back && patch_embed_baseline_runs(p)) {
        once.peer = "baseline";
        once.peer_rel_l2 = count >= MANY_OUTPUTS ? 2e-4 : bf16_gate(2e-3, 2, count);
    }
    return once;
}

static const kg_variant variants[] = {
    {"baseline", "a BF16 Conv3d, which falls back to a loop over patches", patch_embed_baseline,
     patch_embed_prepare_baseline},
    {"optimized", "the same weights as one linear layer", patch_embed_optimized},
    {"fused", "cast, product and bias in one kernel on tensor cores", patch_embed_run_fused},
    {"channels-last", "control: the Conv3d in channels-last, which cuDNN takes",
     patch_embed_channels_last, patch_embed_prepare_channels_last},
    {"fp32", "control: the Conv3d in FP32, which cuDNN takes", patch_embed_fp32,
     patch_embed_prepare_fp32},
    {0},
};

const kg_suite patch_embed_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "patch-embed",
    .summary = "InternVideo3's Conv3d, which is really a matrix product",
    .params = params,
    .variants = variants,
    .setup = setup,
    .reference = patch_embed_reference,
    .tolerance = tolerance,
    .published =
        {
            .source = "https://github.com/OpenGVLab/InternVideo/pull/326",
            .hardware = "NVIDIA RTX 4090",
            .result = "whole requests, measured once: 73.79 s to 2.08 s for one frame (35x), and "
                      "138.22 s to 3.03 s for 64 frames (46x)",
        },
};
