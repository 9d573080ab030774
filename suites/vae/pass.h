/* One pass through a network on the device. A network is walked in one place, and a path says how
 * each of its steps is carried out. As in tensor.h, a step returns a new tensor and keeps x. */
#ifndef KGATE_SUITES_VAE_PASS_H
#define KGATE_SUITES_VAE_PASS_H

#include "model.h"
#include "tensor.h"

typedef struct {
    kg_case *c;
    const vae_model *model;
    const vae_path *path;
    vae_form form;     /* of the parameters */
    bool gives_stages; /* hands each stage's output to the harness */
} vae_pass;

/* The steps that the decoder and the encoder share. */
typedef struct {
    kg_layout layout;
    /* The model's "causal" convolution: a zero border, the convolution and its bias. */
    vae_tensor (*conv)(const vae_pass *pass, const vae_conv *conv, vae_tensor x);
    /* Norm, then SiLU. */
    vae_tensor (*act)(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x);
    vae_tensor (*res)(const vae_pass *pass, const vae_res *res, vae_tensor x);
    vae_tensor (*attention)(const vae_pass *pass, const vae_attention *attention, vae_tensor x);
} vae_blocks;

extern const vae_blocks vae_baseline_blocks, vae_optimized_blocks, vae_fused_blocks;

struct vae_path {
    const vae_blocks *blocks;
    vae_tensor (*level)(const vae_pass *pass, const vae_level *level, vae_tensor x);
    /* What follows the last norm. */
    vae_tensor (*finish)(const vae_pass *pass, vae_tensor x);
};

const void *vae_values(const vae_pass *pass, const vae_parameter *parameter);
/* A view of a parameter of rank 4. */
vae_tensor vae_parameter_tensor(const vae_parameter *parameter, vae_form form);
void vae_give(kg_case *c, const char *name, vae_tensor x);

/* The library's convolution, in x's layout and without the bias. */
vae_tensor vae_convolve(const vae_pass *pass, const vae_conv *conv, vae_tensor x, int64_t padding);
/* The same for a stride of 1, with the size kept by the library's own padding. */
vae_tensor vae_convolve_same(const vae_pass *pass, const vae_conv *conv, vae_tensor x);
/* That, and then a pass for the bias. */
vae_tensor vae_library_conv(const vae_pass *pass, const vae_conv *conv, vae_tensor x);
/* `qkv` and the result are channels-last. */
vae_tensor vae_attend(kg_case *c, vae_tensor qkv);
/* A res block from the path's conv and act, with a pass for the residual. */
vae_tensor vae_stepwise_res(const vae_pass *pass, const vae_res *res, vae_tensor x);

/* Brings the model's input into the path's layout, and applies the first layer. */
vae_tensor vae_run_first(const vae_pass *pass, const vae_conv *conv);
/* The first `count` res blocks of a level; `count` is at least 1. */
vae_tensor vae_run_res_blocks(const vae_pass *pass, const vae_level *level, int64_t count,
                              vae_tensor x);
/* These replace *x. */
void vae_run_mid(const vae_pass *pass, vae_tensor *x);
void vae_run_levels(const vae_pass *pass, vae_tensor *x);
void vae_run_last(const vae_pass *pass, vae_tensor *x);

#endif
