/* One kernel on tensor cores. It rounds x on the way out of shared memory, so no BF16 copy of x is
 * ever stored. */
#include "grids.h"
#include "patch_embed_suite.h"

/* About one for each multiprocessor of a large GPU. */
enum { ENOUGH_BLOCKS = 128 };

static kg_grid grid_for(const patch_embed_state *p, block_layout layout) {
    return (kg_grid){
        .blocks = {(unsigned)divide_up(p->embed_dim, block_columns(layout)),
                   (unsigned)divide_up(p->patches, block_rows(layout)), 1},
        .threads = {block_threads(layout), 1, 1},
        .shared_bytes = layout.stages * stage_bytes(layout),
    };
}

static void project(kg_case *c, const patch_embed_state *p, void *y) {
    patch_embed_fused_args args = {
        y,
        p->x,
        p->weight,
        p->bias,
        (uint32_t)p->patches,
        (uint32_t)p->embed_dim,
        (uint32_t)p->depth,
    };
    kg_grid small = grid_for(p, (block_layout)SMALL_BLOCKS);
    kg_grid large = grid_for(p, (block_layout)LARGE_BLOCKS);
    if (p->depth % PACK_SIZE != 0) {
        patch_embed_fused_unaligned(c, small, args);
    } else if (large.blocks.x * large.blocks.y >= ENOUGH_BLOCKS) {
        patch_embed_fused_large(c, large, args);
    } else {
        patch_embed_fused(c, small, args);
    }
}

void patch_embed_run_fused(kg_case *c, void *state) {
    patch_embed_project(c, state, KG_BF16, project);
}
