/* InternVideo3's patch projection as published: a contiguous BF16 Conv3d. */
#include <inttypes.h>

#include "patch_embed_suite.h"

/* Each is a record in the trace, and a microsecond or more in every timed round. */
enum { MOST_BIAS_COPIES = 1500000 };

bool patch_embed_baseline_runs(const patch_embed_state *p) {
    return !conv3d_falls_back(p, KG_BF16, KG_CHANNELS_FIRST) || !p->host_bias ||
           p->patches * p->embed_dim <= MOST_BIAS_COPIES;
}

void patch_embed_prepare_baseline(kg_case *c, void *state) {
    const patch_embed_state *p = state;
    if (!patch_embed_baseline_runs(p)) {
        kg_skip(c,
                "the fallback would make %" PRId64 " copies an iteration; --set patches=%" PRId64
                " would fit",
                p->patches * p->embed_dim, MOST_BIAS_COPIES / p->embed_dim);
    }
}

static void project(kg_case *c, const patch_embed_state *p, void *y) {
    kg_bf16 *x = patch_embed_cast_x(c, p);
    conv3d(c, p, (conv3d_operands){KG_BF16, KG_CHANNELS_FIRST, x, p->weight, p->bias}, y);
    kg_free(c, x);
}

void patch_embed_baseline(kg_case *c, void *state) {
    patch_embed_project(c, state, KG_BF16, project);
}
