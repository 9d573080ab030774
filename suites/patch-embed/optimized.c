/* InternVideo's pull request 326: the same weights, viewed as a matrix, in one linear layer. */
#include "patch_embed_suite.h"

static void project(kg_case *c, const patch_embed_state *p, void *y) {
    kg_bf16 *x = patch_embed_cast_x(c, p);
    kg_gemm(c, &(kg_gemm_args){.dtype = KG_BF16,
                               .out_dtype = KG_BF16,
                               .m = p->patches,
                               .n = p->embed_dim,
                               .k = p->depth,
                               .a = x,
                               .b = p->weight,
                               .out = y,
                               .bias = p->bias,
                               .b_transposed = true});
    kg_free(c, x);
}

void patch_embed_optimized(kg_case *c, void *state) {
    patch_embed_project(c, state, KG_BF16, project);
}
