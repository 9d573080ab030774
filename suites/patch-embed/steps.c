#include "elementwise.h"
#include "patch_embed_suite.h"

kg_bf16 *patch_embed_cast_x(kg_case *c, const patch_embed_state *p) {
    kg_bf16 *x = kg_alloc(c, p->patches * p->depth, sizeof *x);
    launch_cast(c, x, KG_BF16, p->x, KG_F32, p->patches * p->depth);
    return x;
}

void patch_embed_project(kg_case *c, const patch_embed_state *p, kg_dtype dtype,
                         projection *project) {
    void *y = kg_alloc(c, p->patches * p->embed_dim, kg_dtype_bytes(dtype));
    if (p->patches > 0) {
        project(c, p, y);
    }
    kg_output(c, "y", (kg_view){y, dtype, KG_SHAPE(p->patches, p->embed_dim)});
    kg_free(c, y);
}
