/* The Qwen-Image 2.1 VAE as data: its sizes, its layers and their weights. The decoder and the
 * encoder are built from the same parts. The case owns every pointer here. */
#ifndef KGATE_SUITES_VAE_MODEL_H
#define KGATE_SUITES_VAE_MODEL_H

#include "kgate.h"

#define VAE_MOST_LEVELS 8
#define VAE_MOST_RES_BLOCKS 8
#define VAE_NAME_BYTES 48

typedef struct {
    kg_dtype dtype;
    bool opens_gate; /* the quality asked for allows the fast path */
    int64_t batch, latent_h, latent_w;
    int64_t z_dim, base_dim, image_channels, res_blocks;
    int levels;
    int64_t dim_mult[VAE_MOST_LEVELS];
    int64_t time_factors[VAE_MOST_LEVELS]; /* the last level's is 1 */
} vae_config;

/* The forms in which the device holds a parameter. */
typedef enum {
    VAE_AS_LOADED,
    VAE_REORDERED, /* channels-last; only a 3x3 filter differs */
    VAE_WIDENED,   /* FP32, while the device computes the reference */
    VAE_FORM_COUNT,
} vae_form;

typedef struct vae_parameter {
    char name[VAE_NAME_BYTES];
    kg_shape shape;
    kg_fill fill;
    bool is_spatial_filter;
    const kg_tensor *host;
    void *device[VAE_FORM_COUNT];
    struct vae_parameter *next;
} vae_parameter;

typedef struct {
    int64_t in_channels, out_channels, filter, stride;
    vae_parameter weight, bias;
} vae_conv;

typedef struct {
    vae_parameter norm1, norm2;
    vae_conv conv1, conv2, skip;
    bool has_skip;
} vae_res;

typedef struct {
    vae_parameter norm;
    vae_conv qkv, proj;
} vae_attention;

typedef struct {
    char name[VAE_NAME_BYTES];
    vae_res res[VAE_MOST_RES_BLOCKS];
    bool resamples; /* all but the last level do, with `conv` */
    vae_conv conv;
    int64_t time_factor;
    int64_t group; /* of the shortcut: how often a value is repeated, or how many are averaged */
    int64_t in_channels, height, width; /* of the level's input */
    bool folds;                         /* `fused` takes the upsampling into `conv` */
    double fused_drift; /* how far it may lie from `optimized` after this level: a relative L2 */
} vae_level;

/* In doubles, since it is worked out before the sizes are known to be sane. */
typedef struct {
    double flops;
    double foldable_flops;     /* those of them that folding the upsamplings saves */
    double parameter_elements; /* the input's too */
    double conv_in_elements, conv_out_elements;
    double largest_image_elements; /* the largest activation of one image */
} vae_cost;

typedef struct vae_network vae_network;
typedef struct vae_path vae_path;

typedef struct {
    const vae_network *network;
    vae_config config;
    vae_cost cost;
    bool checks_stages; /* there are expected values for more than the final output */

    vae_parameter input;
    vae_conv latent_conv; /* the decoder's first layer and the encoder's last */
    vae_conv conv_in, conv_out;
    vae_res mid_res[2];
    vae_attention mid_attention;
    vae_level levels[VAE_MOST_LEVELS];
    vae_parameter norm_out;
    vae_parameter *parameters; /* all of the above, as a list */
    int64_t padded_channels;   /* what `fused` widens conv_out's output to, or 0 */
    double fused_drift;        /* as a level's, for the final output */

    const vae_path *open_path; /* the quality gate: NULL when it is shut */
} vae_model;

/* How many pixels of the image lie along one of the latent. */
int64_t vae_scale(const vae_config *config);

/* Describing a model names its parameters and adds up its cost. It allocates nothing. Layers are
 * added in the order that they run; the builder follows the activation's shape through them. */

typedef struct {
    vae_model *model;
    int64_t channels, height, width;
} vae_builder;

/* Forgets the model's earlier description. */
vae_builder vae_begin(vae_model *model, const char *input, kg_shape shape, kg_fill fill);
/* A layer's full name is `prefix` followed by `name`. */
void vae_add_conv(vae_builder *builder, vae_conv *conv, const char *prefix, const char *name,
                  int64_t out_channels, int64_t filter, int64_t stride);
void vae_add_norm(vae_builder *builder, vae_parameter *gamma, const char *prefix, const char *name);
void vae_add_mid(vae_builder *builder);
/* Adds the level's res blocks. Its resampling and its shortcut are the caller's to add. */
vae_level *vae_add_level(vae_builder *builder, const char *stem, int number, int64_t out_channels);
/* For an activation that no layer above accounts for. */
void vae_note_activation(vae_builder *builder, int64_t channels, int64_t height, int64_t width);

#endif
