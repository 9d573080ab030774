/* The VAE's blocks in float64 on the host, with no rounding and no code in common with the kernels.
 *
 * A function that returns a tensor allocates it, and the caller frees `data`. After a failure that
 * is NULL and every function here does nothing. */
#ifndef KGATE_SUITES_VAE_REFERENCE_H
#define KGATE_SUITES_VAE_REFERENCE_H

#include "model.h"

typedef struct {
    double *data; /* channels-last */
    int64_t batch, channels, height, width;
} exact_tensor;

/* Zeros. */
exact_tensor exact_new(kg_case *c, int64_t batch, int64_t channels, int64_t height, int64_t width);
exact_tensor exact_input(kg_case *c, const vae_parameter *input);
/* Frees *x and puts `next` in its place. */
void exact_replace(exact_tensor *x, exact_tensor next);

typedef struct {
    int64_t image, row, column;
} exact_position;

/* Pixels are numbered through the whole batch. An empty tensor has none. */
int64_t exact_pixel_count(exact_tensor x);
exact_position exact_position_of(exact_tensor x, int64_t pixel);
double *exact_pixel(exact_tensor x, int64_t image, int64_t row, int64_t column);

/* Writes x into room from kg_expected. */
void exact_store(exact_tensor x, double *expected);
void exact_expect(kg_case *c, const char *name, exact_tensor x);

/* These replace *x. A stride of 2 has zeros below and on the right only. */
void exact_conv(kg_case *c, const vae_conv *conv, exact_tensor *x);
void exact_act(const vae_parameter *gamma, exact_tensor *x);
void exact_mid(kg_case *c, const vae_model *model, exact_tensor *x);

exact_tensor exact_res_blocks(kg_case *c, const vae_model *model, const vae_level *level,
                              exact_tensor x);

#endif
