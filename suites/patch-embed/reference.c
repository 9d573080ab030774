/* y[n,e] = bias[e] + sum over k of x[n,k] weight[e,k], in float64. */
#include "patch_embed_suite.h"

/* Independent sums keep a CPU's adders busy. */
enum { SUMS = 8 };

static double dot(const float *a, const float *b, int64_t count) {
    double sums[SUMS] = {0}, total = 0;
    int64_t k = 0;
    for (; k + SUMS <= count; k += SUMS) {
        for (int i = 0; i < SUMS; i++) {
            sums[i] += (double)a[k + i] * b[k + i];
        }
    }
    for (; k < count; k++) {
        total += (double)a[k] * b[k];
    }
    for (int i = 0; i < SUMS; i++) {
        total += sums[i];
    }
    return total;
}

void patch_embed_reference(kg_case *c, void *state) {
    const patch_embed_state *p = state;
    const float *x = p->host_x->data, *weight = p->host_weight->data;
    double *y = kg_expected(c, "y", KG_SHAPE(p->patches, p->embed_dim));
    for (int64_t n = 0; y && n < p->patches; n++) {
        for (int64_t e = 0; e < p->embed_dim; e++) {
            double bias = p->host_bias ? kg_tensor_get(p->host_bias, e) : 0;
            y[n * p->embed_dim + e] = bias + dot(x + n * p->depth, weight + e * p->depth, p->depth);
        }
    }
}
